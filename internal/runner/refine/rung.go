package refine

import (
	"math"
	"slices"

	"richex/internal/extrap"
	"richex/internal/extrap/diagnosis"
	"richex/internal/extrap/vector"
)

// A rung is one value of the knob on the ladder, with the limit that the values up to it give.
type rung struct {
	h                 float64
	value             []float64 // the mean of the repeats
	*diagnosis.Result           // nil while the values are too few
	scatter           float64   // the least error, if no curve explains the values
	doubt             float64   // the least error that the runs off the ladder allow
	confirmed         bool      // those runs were made for this rung, and the doubt is not handed down from an earlier one
}

func (r *rung) hasLimit() bool { return r.Result != nil && r.Limit != nil }

// error is the one to report. It is infinite if there is no limit.
func (r *rung) error() float64 {
	if !r.hasLimit() {
		return math.Inf(1)
	}
	return max(r.Error, r.scatter, r.doubt)
}

// errorGiven is the error that the search claimed at this rung, or more if a later limit lies further away.
func (r *rung) errorGiven(later *rung) float64 {
	if !r.hasLimit() || !later.hasLimit() {
		return math.Inf(1)
	}
	return max(r.Error, vector.Distance(r.Limit, later.Limit))
}

// isRefutedBy says whether the next value shows that this rung's error was far too small. It may move the limit,
// or leave the curve, as the first sign of a layer or a peak does. Only Richardson has a curve that is sharp enough.
func (r *rung) isRefutedBy(next *rung) bool {
	if !r.hasLimit() || !next.hasLimit() || next.To != next.h {
		return false
	}
	miss := vector.Distance(r.Limit, next.Limit)
	if r.Estimator == extrap.Richardson {
		miss = max(miss, r.Miss(next.h, next.value))
	}
	return miss > max(refutedBeyond*r.Error, lastDigits*vector.Norm(next.value))
}

// stepsOf lists the distances from each rung's value to the next.
func stepsOf(rungs []*rung) (steps []float64) {
	for i, r := range rungs[1:] {
		steps = append(steps, vector.Distance(r.value, rungs[i].value))
	}
	return steps
}

// meanOf gives equal terms exactly their value.
func meanOf(terms [][]float64) []float64 {
	mean := slices.Clone(terms[0])
	for _, term := range terms[1:] {
		for j, v := range term {
			mean[j] += (v - terms[0][j]) / float64(len(terms))
		}
	}
	return mean
}
