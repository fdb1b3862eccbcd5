package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"richex/internal/analysis"
	"richex/internal/results"
	"richex/internal/system/digest"
	"richex/internal/system/escape"
	"richex/internal/system/parallel"
)

// TableFile has a row for each curve of each cell.
const TableFile = results.SweepFile

// An Overview is the outcome of all cells.
type Overview struct {
	Study
	Counts Counts
	Scores []*Score // of the claims

	csv      bytes.Buffer
	curves   []curve   // each once, in order of appearance
	outcomes []outcome // by cell
	mixed    string    // a data file whose contents changed between one cell and another
	troubles []string  // the first few cells that failed
	axes     [][]int   // of the sweep's keys, without the seed's
	seeds    []int     // the seed's axis, or nil
}

// A curve is one estimate of one run, in any cell.
type curve struct {
	run, estimator string
	order          int
	by             string
	average        bool
}

// An outcome is where a curve ended in a cell. NaN stands for unknown; a diverged curve's final value is +Inf.
type outcome struct {
	cell, curve        int32
	final, slope, gain float64
	testLoss           float64
	problem            string  // a hash of the cell's data and problem
	rounding           float64 // of f* in the cell
	gainBound          analysis.Bound
	status             string
	plainAtEdge        bool // the plain estimate, on which the gain rests, is best at the grid's edge
}

// Gather reads every cell's summary.
func (s Study) Gather(ctx context.Context, pool *parallel.Pool) (*Overview, error) {
	if s.Config.Sweep == nil {
		return nil, fmt.Errorf("%s holds no sweep", s.Dir)
	}
	o := &Overview{Study: s, Counts: Counts{}}
	keys := s.Config.Sweep.Keys()
	for _, axis := range s.Config.Sweep.Axes() {
		if len(axis) == 1 && strings.EqualFold(keys[axis[0]], "seed") {
			o.seeds = axis
		} else {
			o.axes = append(o.axes, axis)
		}
	}
	table := csv.NewWriter(&o.csv) // which cannot fail on a buffer
	measures := []string{
		"run",
		"estimator",
		"order",
		"parameter",
		"k",
		"final_gap",
		"by",
		"final",
		"slope",
		"gain",
		"gain_bound",
		"overtakes_at",
		"optimum",
		"test_loss",
	}
	_ = table.Write(slices.Concat([]string{"cell"}, asCells(keys), []string{"status"}, measures))
	contents := map[string]string{}
	err := s.Survey(ctx, pool, func(i int, cell Cell) {
		if err := o.score(i, cell); err != nil {
			cell = Cell{State: Failed, Detail: err.Error(), config: cell.config}
			_ = o.score(i, cell) // which reads nothing now
		}
		o.Counts[cell.State]++
		if cell.State == Failed && len(o.troubles) < faultsShown {
			o.troubles = append(o.troubles, s.Name(i)+" failed: "+cell.Detail)
		}
		start := asCells(append([]string{s.Name(i)}, s.Config.Sweep.Values(i)...))
		if !cell.Finished() {
			_ = table.Write(slices.Concat(start, []string{cell.State}, make([]string, len(measures))))
			return
		}
		if cfg, hash := cell.config, cell.summary.Data.Hash; cfg.Data.File != "" {
			read := fmt.Sprint(dataOf(cfg), cfg.Problem.Loss)
			if contents[read] = cmp.Or(contents[read], hash); contents[read] != hash {
				o.mixed = cfg.Data.File
			}
		}
		problem := digest.Of(cell.summary.Data.Hash, cell.config.Problem)
		for _, c := range cell.summary.Curves {
			o.add(i, problem, cell.summary, c)
			_ = table.Write(
				append(
					start,
					c.Status,
					escape.Cell(c.Run),
					c.Estimator,
					strconv.Itoa(c.Order),
					exact(c.Parameter),
					strconv.Itoa(c.K),
					exact(
						c.FinalGap,
					),
					c.By,
					exact(c.Final),
					exact(c.Slope),
					exact(c.Gain),
					c.GainBound,
					exact(c.OvertakesAt),
					exact(&cell.summary.Optimum.Value),
					exact(c.TestLoss),
				),
			)
		}
	})
	table.Flush()
	return o, err
}

// asCells leaves numbers as they are, and makes other text safe in a spreadsheet.
func asCells(texts []string) []string {
	for i, text := range texts {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			texts[i] = escape.Cell(text)
		}
	}
	return texts
}

func exact(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'g', -1, 64)
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

func (o *Overview) add(cell int, problem string, summary *results.Summary, c results.Curve) {
	average := slices.ContainsFunc(summary.Runs, func(run results.Run) bool { return run.Name == c.Run && run.Average })
	id := curve{c.Run, c.Estimator, c.Order, c.By, average}
	index := slices.Index(o.curves, id)
	if index < 0 {
		index, o.curves = len(o.curves), append(o.curves, id)
	}
	final := orNaN(c.Final)
	if c.Final == nil && c.Status == results.Diverged {
		final = math.Inf(1)
	}
	plainAtEdge := slices.ContainsFunc(summary.Curves, func(other results.Curve) bool {
		return other.Run == c.Run && other.Estimator == results.Plain && other.Status == results.AtEdge
	})
	o.outcomes = append(o.outcomes, outcome{
		cell: int32(cell), curve: int32(index), final: final, slope: orNaN(c.Slope),
		gain: orNaN(c.Gain), gainBound: analysis.Bound(c.GainBound), status: c.Status, plainAtEdge: plainAtEdge,
		testLoss: orNaN(c.TestLoss), problem: problem, rounding: summary.Optimum.Floor,
	})
}
