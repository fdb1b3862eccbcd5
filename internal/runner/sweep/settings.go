package sweep

import (
	"context"
	"errors"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/digest"
	"richex/internal/system/parallel"
)

// A setting is the finished cells that differ only in their seed. Together they are one experiment.
type setting struct {
	values  []string // of the sweep's keys, in its first cell
	cells   []int
	problem string // a hash of its cells' data and problems

	summary  *results.Summary
	finals   [][]float64                 // as analysis.Finals gives them
	statuses map[curveKey]map[string]int // for each curve, how many cells end with each status
	pooled   *results.Results            // kept only if there are few settings
}

// A curveKey is one estimate of one run.
type curveKey struct {
	run, estimator string
	order          int
}

func keyOf(c results.Curve) curveKey { return curveKey{c.Run, c.Estimator, c.Order} }

func (s *setting) add(i int, cell Cell) {
	s.cells = append(s.cells, i)
	s.problem = digest.Of(s.problem, cell.summary.Data.Hash, cell.config.Problem)
	for _, c := range cell.summary.Curves {
		if s.statuses[keyOf(c)] == nil {
			s.statuses[keyOf(c)] = map[string]int{}
		}
		s.statuses[keyOf(c)][c.Status]++
	}
}

// mostPooledRows bounds the memory of a setting to about 100 MB. Many seeds give fewer checkpoints each.
const mostPooledRows = 200_000

// poolSettings reads every finished cell once, to summarise its setting and to sketch it. Those that cannot be read count as failed.
func (o *Overview) poolSettings(ctx context.Context, pool *parallel.Pool) error {
	faults := make([]error, o.Len())
	o.sketches = make([]chart.Sketch, o.Len())
	pool.Do(len(o.settings), func(i int) {
		s := o.settings[i]
		res := o.read(ctx, s, pool, func(cell int, res *results.Results, err error) {
			faults[cell] = err
			if err == nil && o.Len() > SmallSweep {
				o.sketches[cell] = plotting.Sketch(o.Name(cell), plotting.Source{Results: res})
			}
		})
		if res == nil {
			return
		}
		s.summary, s.finals = analysis.WithEffects(res), analysis.Finals(res)
		s.summary.Landscape = nil // it is large, and no comparison needs it
		if len(o.settings) <= mostFacets {
			s.pooled = res
		}
	})
	for cell, err := range faults {
		if err != nil {
			o.Counts[o.states[cell]]--
			o.count(cell, Cell{State: Failed, Detail: err.Error()})
		}
	}
	for _, s := range o.settings {
		s.cells = slices.DeleteFunc(s.cells, func(cell int) bool { return faults[cell] != nil })
	}
	o.settings = slices.DeleteFunc(o.settings, func(s *setting) bool { return s.summary == nil })
	return ctx.Err()
}

// read gives a setting's results: those of its only cell, or else its seeds as repeats. It is nil if no cell can be read.
// It calls visit for each cell, several at once.
func (o *Overview) read(
	ctx context.Context, s *setting, pool *parallel.Pool, visit func(cell int, res *results.Results, err error),
) *results.Results {
	var only *results.Results
	seeds := make([]*analysis.Seed, len(s.cells))
	pool.Do(len(s.cells), func(i int) {
		if ctx.Err() != nil {
			return
		}
		res, err := results.Read(o.CellDir(s.cells[i]))
		visit(s.cells[i], res, err)
		if len(s.cells) == 1 {
			only = res
		} else if err == nil {
			seeds[i] = new(analysis.SeedOf(res, mostPooledRows/len(s.cells)))
		}
	})
	var read []analysis.Seed
	for _, seed := range seeds {
		if seed != nil {
			read = append(read, *seed)
		}
	}
	if read == nil {
		return only
	}
	return analysis.PoolSeeds(read)
}

// source is a setting as the figures take it.
func (o *Overview) source(ctx context.Context, s *setting, pool *parallel.Pool) (plotting.Source, error) {
	cfg, err := o.cell(s.cells[0])
	source := plotting.Source{Dir: o.Dir, Results: s.pooled, Config: cfg, Seeds: len(s.cells) > 1}
	if source.Results == nil {
		source.Results = o.read(ctx, s, pool, func(int, *results.Results, error) {})
	}
	if source.Results == nil {
		return source, errors.Join(ctx.Err(), errors.New("the cell "+o.Name(s.cells[0])+" can no longer be read"))
	}
	return source, err
}

// Sources has the first setting's config, against whose runs the user's figures are checked.
func (o *Overview) Sources() []plotting.Source {
	if len(o.settings) == 0 {
		return nil
	}
	cfg, _ := o.cell(o.settings[0].cells[0]) // which has been checked
	return []plotting.Source{{Config: cfg}}
}

// joinedValues is a map key that is equal for cells whose values agree at some of the sweep's keys.
func joinedValues(values []string, keys []int) string {
	return strings.Join(pick(values, keys), "\x00")
}

func pick(texts []string, indices []int) (picked []string) {
	for _, i := range indices {
		picked = append(picked, texts[i])
	}
	return picked
}
