package experiment

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// addMoments records, for each listed estimate with the mean x̄ over R repeats,
// the bias ‖x̄ − x*‖² and the variance Σ‖xᵣ − x̄‖²/(R − 1). It does nothing unless x* is known.
// The readings are those of one checkpoint, with the same estimates for one repeat after another.
// An estimate that is not finite in some repeat is left out, because the mean of the other repeats would look sound.
func (rec *recorder) addMoments(pool *parallel.Pool, readings []reading) {
	if rec.repeats < 2 || !rec.in.optimum.Unique {
		return
	}
	each := len(readings) / rec.repeats // readings of one repeat
	moments := make([]results.Moment, each)
	pool.Do(each, func(i int) {
		if !readings[i].listed {
			return
		}
		// Welford's recurrence keeps the variance accurate where it is far below ‖x̄‖².
		d := rec.in.problem.Dim()
		x, mean := make([]float64, d), make([]float64, d)
		squares := 0.0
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
	unknown := func(m results.Moment) bool { return m.Repeats == 0 || !kernel.Finite(m.Bias+m.Variance) }
	rec.Moments = append(rec.Moments, slices.DeleteFunc(moments, unknown)...)
}
