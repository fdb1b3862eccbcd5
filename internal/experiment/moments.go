package experiment

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// addMoments records the bias and the variance of each listed estimate over the repeats, if x* is known.
// The readings are those of one checkpoint, with the same estimates for one repeat after another.
// An estimate that is not finite in some repeat has none: the mean of the others would hide that.
func (rec *recorder) addMoments(pool *parallel.Pool, readings []reading) {
	if rec.repeats < 2 || !rec.in.optimum.Unique {
		return
	}
	each := len(readings) / rec.repeats
	moments := make([]results.Moment, each)
	pool.Do(each, func(i int) {
		if !readings[i].listed {
			return
		}
		// Welford's recurrence keeps the variance accurate where it is far below ‖x̄‖².
		x, mean, squares := make([]float64, rec.in.problem.Dim()), make([]float64, rec.in.problem.Dim()), 0.0
		for repeat := range rec.repeats {
			rec.form(x, &readings[repeat*each+i])
			floats.Sub(x, mean)
			count := float64(repeat + 1)
			squares += kernel.Dot(x, x) * (count - 1) / count
			floats.AddScaled(mean, 1/count, x)
		}
		row, distance := readings[i].row, kernel.Distance(mean, rec.in.optimum.X)
		moments[i] = results.Moment{
			Estimator: row.Estimator, Order: row.Order, Parameter: row.Parameter, K: row.K, Repeats: rec.repeats,
			Bias: distance * distance, Variance: squares / float64(rec.repeats-1),
		}
	})
	unknown := func(m results.Moment) bool { return m.Repeats == 0 || results.Known(m.Bias+m.Variance) == nil }
	rec.Moments = append(rec.Moments, slices.DeleteFunc(moments, unknown)...)
}
