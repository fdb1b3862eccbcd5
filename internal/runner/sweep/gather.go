package sweep

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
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

	csv      bytes.Buffer    // the TableFile
	settings []*setting      // in order of appearance
	bySeed   []plotting.Tick // each finished cell, if only the seed is swept
	sketches []chart.Sketch  // by cell, in a sweep that is not small
	states   []string        // by cell
	mixed    string          // a data file whose contents changed between one cell and another
	troubles []string        // the first few cells that failed
	axes     [][]int         // of the sweep's keys, without the seed's
	seeds    []int           // the seed's axis, or nil
}

// HasSeeds reports whether the seed is swept, by itself.
func (s Study) HasSeeds() bool {
	if s.Config.Sweep == nil {
		return false
	}
	seeds, _ := s.splitAxes()
	return seeds != nil
}

// splitAxes divides the sweep's axes into the seed's, which may be nil, and the others. Each lists the keys that vary together.
func (s Study) splitAxes() (seeds []int, others [][]int) {
	keys := s.Config.Sweep.Keys()
	for _, axis := range s.Config.Sweep.Axes() {
		if len(axis) == 1 && strings.EqualFold(keys[axis[0]], "seed") {
			seeds = axis
		} else {
			others = append(others, axis)
		}
	}
	return seeds, others
}

// Gather reads every cell, and pools those that differ only in their seed.
func (s Study) Gather(ctx context.Context, pool *parallel.Pool) (*Overview, error) {
	if s.Config.Sweep == nil {
		return nil, fmt.Errorf("%s holds no sweep", s.Dir)
	}
	o := &Overview{Study: s, Counts: Counts{}, states: make([]string, s.Len())}
	o.seeds, o.axes = s.splitAxes()
	table := csv.NewWriter(&o.csv) // which cannot fail on a buffer
	_ = table.Write(slices.Concat([]string{"cell"}, asCells(s.Config.Sweep.Keys()), curveColumns))
	settings := map[string]*setting{}
	dataHashes := map[string]string{} // by how a data file is read, what the first such cell got from it
	err := s.Survey(ctx, pool, func(i int, cell Cell) {
		if err := o.score(i, cell); err != nil {
			cell = Cell{State: Failed, Detail: err.Error(), config: cell.config}
			_ = o.score(i, cell) // it now reads no results, and counts as inconclusive
		}
		o.count(i, cell)
		values := s.Config.Sweep.Values(i)
		// Each row starts with the cell's name and values. An unfinished cell has one row, with its state.
		start := asCells(append([]string{s.Name(i)}, values...))
		if !cell.Finished() {
			_ = table.Write(slices.Concat(start, []string{cell.State}, make([]string, len(curveColumns)-1)))
			return
		}
		for _, c := range cell.summary.Curves {
			_ = table.Write(slices.Concat(start, curveCells(c, cell.summary.Optimum)))
		}
		if cfg, hash := cell.config, cell.summary.Data.Hash; cfg.Data.File != "" {
			read := fmt.Sprint(dataOf(cfg), cfg.Problem.Loss)
			dataHashes[read] = cmp.Or(dataHashes[read], hash)
			if dataHashes[read] != hash {
				o.mixed = cfg.Data.File
			}
		}
		name := joinedValues(values, slices.Concat(o.axes...))
		if settings[name] == nil {
			settings[name] = &setting{values: values, statuses: map[curveKey]map[string]int{}}
			o.settings = append(o.settings, settings[name])
		}
		settings[name].add(i, cell)
		if len(o.axes) == 0 {
			ends := &results.Summary{Runs: cell.summary.Runs, Curves: cell.summary.Curves}
			o.bySeed = append(o.bySeed, plotting.Tick{Values: values, Summary: ends})
		}
	})
	table.Flush()
	if err != nil {
		return o, err
	}
	return o, o.poolSettings(ctx, pool)
}

func (o *Overview) count(i int, cell Cell) {
	o.states[i] = cell.State
	o.Counts[cell.State]++
	if cell.State == Failed && len(o.troubles) < faultsShown {
		o.troubles = append(o.troubles, o.Name(i)+" failed: "+cell.Detail)
	}
}

// curveColumns follow the cell's name and values in the TableFile.
var curveColumns = strings.Fields(
	"status run estimator order parameter k final_gap by final slope gain gain_bound overtakes_at optimum test_loss effect speedup")

func curveCells(c results.Curve, optimum results.Optimum) []string {
	value := exact(&optimum.Value)
	if optimum.NoValue {
		value = ""
	}
	return []string{
		c.Status, escape.Cell(c.Run), c.Estimator, strconv.Itoa(c.Order), exact(c.Parameter), strconv.Itoa(c.K), exact(c.FinalGap),
		c.By, exact(c.Final), exact(c.Slope), exact(c.Gain), c.GainBound, exact(c.OvertakesAt), value, exact(c.TestLoss),
		c.Effect, exact(c.Speedup),
	}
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
