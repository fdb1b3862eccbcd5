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

	"richex/internal/parallel"
	"richex/internal/results"
)

// TableFile has a row for each curve of each cell.
const TableFile = "sweep.csv"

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
	cell, curve         int32
	final, slope, gain  float64
	infeasible, atFloor bool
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
	measures := []string{"run", "estimator", "order", "parameter", "k", "final_gap", "by", "final", "slope", "gain", "gain_bound", "overtakes_at", "optimum"}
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
		for _, c := range cell.summary.Curves {
			o.add(i, cell.summary, c)
			_ = table.Write(append(start, c.Status, results.Cell(c.Run), c.Estimator, strconv.Itoa(c.Order), exact(c.Parameter), strconv.Itoa(c.K),
				exact(c.FinalGap), c.By, exact(c.Final), exact(c.Slope), exact(c.Gain), c.GainBound, exact(c.OvertakesAt), exact(&cell.summary.Optimum.Value)))
		}
	})
	table.Flush()
	return o, err
}

// asCells leaves numbers as they are, and makes other text safe in a spreadsheet.
func asCells(texts []string) []string {
	for i, text := range texts {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			texts[i] = results.Cell(text)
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

func (o *Overview) add(cell int, summary *results.Summary, c results.Curve) {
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
	o.outcomes = append(o.outcomes, outcome{int32(cell), int32(index), final, orNaN(c.Slope), orNaN(c.Gain), c.Status == results.Infeasible, c.Status == results.AtFloor})
}

// A group is the outcomes of the cells that agree on some keys.
type group struct {
	values   []string // of those keys
	outcomes []*outcome
}

func (o *Overview) all() group {
	g := group{outcomes: make([]*outcome, len(o.outcomes))}
	for i := range o.outcomes {
		g.outcomes[i] = &o.outcomes[i]
	}
	return g
}

// split divides a group by the values of some keys, in order of appearance.
func (o *Overview) split(whole group, keys []int) (groups []group) {
	places, cell, place := map[string]int{}, int32(-1), 0
	for _, out := range whole.outcomes {
		if out.cell != cell {
			cell = out.cell
			values := pick(o.Config.Sweep.Values(int(cell)), keys)
			id, known := strings.Join(values, "\x00"), false
			if place, known = places[id]; !known {
				place, places[id], groups = len(groups), len(groups), append(groups, group{values: values})
			}
		}
		groups[place].outcomes = append(groups[place].outcomes, out)
	}
	return groups
}

func pick(texts []string, indices []int) (picked []string) {
	for _, i := range indices {
		picked = append(picked, texts[i])
	}
	return picked
}

// A measure is a number of an outcome.
type measure func(*outcome) float64

func finalOf(out *outcome) float64 {
	if out.infeasible { // its gap may be of either sign, and is no achievement
		return math.NaN()
	}
	return out.final
}

func floorOf(out *outcome) float64 {
	if !out.atFloor {
		return math.NaN()
	}
	return out.final
}

func slopeOf(out *outcome) float64 { return out.slope }
func gainOf(out *outcome) float64  { return out.gain }

// A spread describes the known values among some. If there are none, its numbers are NaN.
type spread struct {
	median, low, high float64 // high is the greatest finite value
	known, diverged   int
}

func (g group) spread(curve int, of measure) spread {
	var values []float64
	for _, out := range g.outcomes {
		if int(out.curve) == curve {
			values = append(values, of(out))
		}
	}
	return spreadOf(values)
}

// spreadOf reorders values.
func spreadOf(values []float64) spread {
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	n := len(values)
	if n == 0 {
		return spread{median: math.NaN(), low: math.NaN(), high: math.NaN()}
	}
	finite, _ := slices.BinarySearch(values, math.Inf(1))
	return spread{values[(n-1)/2]/2 + values[n/2]/2, values[0], values[max(finite-1, 0)], n, n - finite}
}
