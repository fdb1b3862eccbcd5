package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"richex/internal/results"
)

// The bias ‖x̄ − x*‖² and the variance describe all R repeats at once, so their errors come from formulas.
// These take all the noise to lie along one direction. That is exact for one coordinate, and errs on the wide side
// for more. With s² = variance/R and Student's t, the mean x̄ then lies within t·s of its expectation 19 times in 20.

// A moment is the bias and the variance of an estimate at one checkpoint and parameter.
type moment struct {
	bias, variance float64
	repeats        int
}

// A momentKey is a checkpoint, and the index of a parameter.
type momentKey struct{ k, parameter int }

// addMoment files a moment under its estimate.
func (r *Run) addMoment(m results.Moment) {
	s := r.Estimate(m.Estimator, m.Order)
	if s == nil {
		return
	}
	if s.moments == nil {
		s.moments, r.hasMoments = map[momentKey]moment{}, true
	}
	s.moments[momentKey{m.K, r.nearest(m.Parameter)}] = moment{m.Bias, m.Variance, m.Repeats}
}

// Pools reports whether q is measured of the run's repeats as a whole. Ridge's bias and variance are not: they are exact.
func (r *Run) Pools(q Quantity) bool { return (q == Bias || q == Variance) && r.hasMoments }

// momentAt is the moment behind a point. Its numbers are NaN if there is none.
func (s *Estimate) momentAt(p Point) moment {
	if m, found := s.moments[momentKey{p.K, s.Run.nearest(p.Parameter)}]; found {
		return m
	}
	return moment{bias: math.NaN(), variance: math.NaN()}
}

// of gives the bias or the variance, and the floor that noise sets for it.
func (m moment) of(q Quantity) (value, noiseFloor float64) {
	if q == Variance {
		return m.variance, 0
	}
	return m.bias, m.noiseFloor()
}

// noiseFloor is (t·s)², which the bias of an unbiased estimate exceeds at most once in 20 times.
func (m moment) noiseFloor() float64 {
	t := student(m.repeats)
	return t * t * m.variance / float64(m.repeats)
}

// biasError is the standard deviation of (b + s·Z)² for a normal Z, with the measured bias for b².
func (m moment) biasError() float64 {
	noise := m.variance / float64(m.repeats)
	return math.Sqrt(4*m.bias*noise + 2*noise*noise)
}

// interval is a 95% confidence interval: (‖x̄ − x*‖ ± t·s)² for the bias, and that of χ² for the variance.
func (m moment) interval(q Quantity) (low, high float64) {
	if q == Variance {
		law := distuv.ChiSquared{K: float64(m.repeats - 1)}
		return m.variance * law.K / law.Quantile(1-tailShare), m.variance * law.K / law.Quantile(tailShare)
	}
	distance, reach := math.Sqrt(m.bias), math.Sqrt(m.noiseFloor())
	nearest, farthest := max(distance-reach, 0), distance+reach
	return nearest * nearest, farthest * farthest
}
