package experiment

import (
	"context"
	"math"
	"slices"
	"strings"

	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/problems/measure"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// A recorder turns the points of a task's trajectories into its outcome.
// Trajectory repeat·len(nodes) + i is that repeat's node i.
type recorder struct {
	*task
	*layout
	*Outcome
	in      *instance
	repeats int
	// form sets dst to a reading's point.
	form func(dst []float64, r *reading)
}

// A reading is one estimate of one repeat at one checkpoint.
type reading struct {
	*estimate
	*recipe
	repeat  int
	listed  bool // it gets a row
	spoiled bool // it reads a trajectory that has diverged
	row     results.Row
}

func (rec *recorder) trajectory(r *reading, node int) int {
	return r.repeat*len(rec.nodes) + r.nodes[node]
}

// readings lists those of some estimates that exist at k, in the order of their rows.
func (rec *recorder) readings(estimates []estimate, k int) []reading {
	type kind struct {
		estimator string
		order     int
	}
	recipes := map[kind]*recipe{}
	readings := make([]reading, 0, rec.repeats*len(estimates))
	for repeat := range rec.repeats {
		for i := range estimates {
			e := &estimates[i]
			recipe, known := recipes[kind{e.estimator, e.order}]
			if !known {
				recipe = rec.recipeAt(e, k)
				recipes[kind{e.estimator, e.order}] = recipe
			}
			if recipe == nil {
				continue
			}
			readings = append(readings, reading{estimate: e, recipe: recipe, repeat: repeat, listed: i < rec.listed, row: results.Row{
				Estimator: e.estimator, Order: e.order, Parameter: rec.reported(e.parameter),
				Repeat: rec.in.repeat + repeat, K: k, Values: measure.Unknown,
			}})
		}
	}
	return readings
}

// combine sets dst to the reading's estimate, from each trajectory's point at the iterations of its recipe.
func (rec *recorder) combine(dst []float64, r *reading, points map[int][][]float64) {
	terms := make([][]float64, 0, extrap.MaxOrder+1)
	for _, k := range r.iterations {
		for node := range r.nodes {
			terms = append(terms, points[k][rec.trajectory(r, node)])
		}
	}
	r.Estimate(dst, terms)
}

// measuredTogether is how many points share a reading of the data.
func measuredTogether(p problems.Objective) int {
	const widestPanel = 1 << 19 // coordinates. Beyond it, a panel only takes memory
	const mostPanels, cachedCoordinates = 4, 1 << 13
	if p.Dim() > widestPanel {
		return 1
	}
	return kernel.Width * min(max(cachedCoordinates/p.Dim(), 1), mostPanels)
}

// measure fills in the readings' rows, unless ctx ends first.
func (rec *recorder) measure(ctx context.Context, pool *parallel.Pool, readings []reading) error {
	in, d := rec.in, rec.in.problem.Dim()
	setting := &measure.Setting{Pool: pool, Problem: in.problem, Test: in.test, Optimum: in.optimum}
	groups := slices.Collect(slices.Chunk(readings, measuredTogether(in.problem)))
	pool.Do(len(groups), func(i int) {
		if ctx.Err() != nil {
			return
		}
		estimates, points := make([]measure.Estimate, len(groups[i])), kernel.Make(d*len(groups[i]))
		for lane := range estimates {
			r, x := &groups[i][lane], points[lane*d:][:d]
			rec.form(x, r)
			estimates[lane] = measure.Estimate{X: x, Amplification: max(extrap.Amplification(r.Weights), 1), Values: &r.row.Values}
		}
		setting.Fill(estimates, points)
	})
	return ctx.Err()
}

// keep adds the rows of the readings that are listed and finite, and returns those readings.
func (rec *recorder) keep(readings []reading) []reading {
	readings = slices.DeleteFunc(readings, func(r reading) bool { return !r.listed || math.IsNaN(rec.in.errorOf(&r.row)) })
	for i := range readings {
		rec.Rows = append(rec.Rows, readings[i].row)
		if d := rec.in.problem.Dim(); savesIterates(rec.config, rec.in) {
			rec.iterates = append(rec.iterates, make([]float64, d)...)
			rec.form(rec.iterates[len(rec.iterates)-d:], &readings[i])
		}
	}
	return readings
}

// savesIterates is always so with two coordinates, whose paths are drawn.
func savesIterates(cfg *config.Config, in *instance) bool {
	return cfg.SaveIterates || in.problem.Dim() == 2
}

// chooseSolution keeps the best of the readings that is feasible and sound.
func (rec *recorder) chooseSolution(readings []reading) {
	rec.Solutions, rec.Found.Best = nil, nil
	var best *reading
	var by *measure.Quantity
	for i := range readings {
		r := &readings[i]
		if r.row.Violation > 0 || r.spoiled {
			continue
		}
		if by == nil {
			by = measure.Criterion(&r.row.Values)
		}
		if best == nil || by.Of(&r.row.Values) < by.Of(&best.row.Values) {
			best = r
		}
	}
	if best == nil {
		return
	}
	rec.addSolution("", best)
	rec.Found.Best = &results.Best{
		Estimator: best.estimator, Order: best.order, Parameter: results.Known(best.row.Parameter), Repeat: best.row.Repeat,
		By: strings.Replace(by.Name, "gap", "objective", 1),
	}
}

// addSolution adds a column to solution.csv. The suffix follows the run's name.
func (rec *recorder) addSolution(suffix string, r *reading) {
	x := make([]float64, rec.in.problem.Dim())
	rec.form(x, r)
	rec.Solutions = append(rec.Solutions, results.Solution{Name: suffix, X: x})
}
