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

// readsOnePoint reports whether the reading is a trajectory's own iterate or average, and not a combination of several.
func (r *reading) readsOnePoint() bool { return len(r.Weights) == 1 }

// trajectory is the index of the trajectory at one of the reading's nodes.
func (rec *recorder) trajectory(r *reading, node int) int {
	return r.repeat*len(rec.nodes) + r.nodes[node]
}

// readings returns a reading, not yet measured, for each repeat and each of the estimates that exists at k.
func (rec *recorder) readings(estimates []estimate, k int) []reading {
	type kind struct {
		estimator string
		order     int
	}
	recipes := map[kind]*recipe{} // they do not depend on the parameter or the repeat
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

// measuredTogether is how many points are measured in one pass over the data. A panel holds kernel.Width of them.
func measuredTogether(p problems.Objective) int {
	const (
		longestInPanel    = 1 << 19 // coordinates, or 32 MB a panel. Longer points are measured singly, to save memory
		cachedCoordinates = 1 << 13 // of all the panels together, or 512 kB, so that they stay in a core's cache
		mostPanels        = 4
	)
	if p.Dim() > longestInPanel {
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
		estimates := make([]measure.Estimate, len(groups[i]))
		points := kernel.Make(d * len(estimates))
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

// savesIterates reports whether each row's point is kept. In the plane it always is, so that paths can be drawn.
func savesIterates(cfg *config.Config, in *instance) bool {
	return cfg.SaveIterates || in.problem.Dim() == 2
}

// chooseSolution keeps the best reading as the run's solution, among those that are feasible and read no diverged trajectory.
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
