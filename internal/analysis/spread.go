package analysis

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// A Spread describes one quantity over the repeats of a run.
// Among its values NaN is unknown, and +∞ stands for divergence.
type Spread struct {
	Mean      float64 // of all values: it is not finite unless they all are
	Low, High float64 // the extremes of the finite values, or NaN if there are none
}

// SpreadOf describes some values. The mean is the sum of value/n in their order, which cannot overflow.
func SpreadOf(values []float64) Spread {
	s := Spread{Low: math.Inf(1), High: math.Inf(-1)}
	for _, value := range values {
		s.Mean += value / float64(len(values))
		if kernel.Finite(value) {
			s.Low, s.High = min(s.Low, value), max(s.High, value)
		}
	}
	if s.Low > s.High {
		s.Low, s.High = math.NaN(), math.NaN()
	}
	return s
}

// A Bound says on which side of the truth a number lies. It is empty if the number is the truth.
type Bound string

// The bounds, as results.Curve names them.
const (
	LowerBound Bound = "lower"
	UpperBound Bound = "upper"
)

// Sign is what a table writes before the number.
func (b Bound) Sign() string { return map[Bound]string{LowerBound: "≥ ", UpperBound: "≤ "}[b] }

// Median is the median of the values that are not NaN, or NaN if there are none. Divergence counts as the worst.
func Median(values []float64) float64 {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	n := len(known)
	if n == 0 {
		return math.NaN()
	}
	slices.Sort(known)
	return known[(n-1)/2]/2 + known[n/2]/2
}
