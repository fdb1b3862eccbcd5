package optimum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// A smooth classification loss has no minimiser if it falls for ever along a direction of recession: one that raises
// some margins and lowers none (Albert and Anderson, 1984).

// A recession is the search for such a direction.
type recession struct {
	*lagrangian
	hessian *hessian
	margins []float64 // of the last direction tried
}

// findRecession reports whether f has a direction of recession, given the solver's last point x.
// It also returns the loss that is left on the rows whose margins rise.
func findRecession(h *hessian, x []float64) (tail float64, found bool) {
	if !hasTail(h.p.Loss) || !h.unpenalised() && h.intercepts == nil {
		return 0, false
	}
	r := recession{h.lagrangian, h, h.newScores()}
	if r.unpenalised() {
		return r.alongPoint(x)
	}
	return r.alongIntercepts(x)
}

// hasTail reports whether a loss still falls at a large margin, as the logistic does, so that f may have no minimiser.
func hasTail(loss problems.Loss) bool {
	if problems.IsMulticlass(loss) {
		return loss == problems.Softmax{}
	}
	const largeMargin = 30
	slope := []float64{0}
	loss.Slopes(slope, []float64{largeMargin}, []float64{1})
	return loss.Classifies() && slope[0] < 0
}

// alongPoint looks for the direction in x, which would have gone far along it and left those rows almost no slope.
// The direction is the part of x that the other rows do not see. A row that it harms joins them.
func (r *recession) alongPoint(x []float64) (tail float64, found bool) {
	const (
		faint       = 1e-6  // a slope below this may lie on the tail: it is that of a margin of 14
		unseen      = 1e-13 // a margin below this share of its terms is rounding
		minGain     = 0.1   // in some margin, for the direction to count
		maxAttempts = 12
	)
	r.loss.place(x)
	held, direction := r.unitWeights(), slices.Clone(x)
	for k, slope := range r.loss.slopes {
		if math.Abs(slope) < faint && !r.isTruth(k) {
			held[k] = 0
		}
	}
	for attempt := 0; attempt < maxAttempts && slices.Contains(held, 0) && r.ctx.Err() == nil; attempt++ {
		r.hessian.update(held, flat)
		r.hessian.renew()
		r.hessian.removeSeenPart(direction)
		r.setMargins(direction)
		gain, harm, rounding := 0.0, 0.0, unseen*r.termSize(direction)
		for k, margin := range r.margins {
			gain, harm = max(gain, margin), max(harm, -margin)
			if margin < -rounding {
				held[k] = 1
			}
		}
		if gain < minGain || harm <= rounding+unseen*gain {
			return r.lossOnRising(rounding + unseen*gain), gain >= minGain
		}
	}
	return 0, false
}

// alongIntercepts serves under a penalty, where only an intercept can grow for ever: that of a class without rows.
func (r *recession) alongIntercepts(x []float64) (tail float64, found bool) {
	direction := kernel.Make(r.d)
	if r.classes == 1 && !slices.Contains(r.p.B, -r.p.B[0]) {
		direction[r.d-1], found = r.p.B[0], true
	}
	for _, c := range r.absentClasses() {
		direction[r.intercepts[c]], found = -1, true
	}
	if !found {
		return 0, false
	}
	r.loss.place(x)
	r.setMargins(direction)
	return r.lossOnRising(0), true
}

// isTruth reports whether score k is that of a row's true class, among several.
func (r *recession) isTruth(k int) bool { return r.classes > 1 && float64(k/r.n) == r.p.B[k%r.n] }

// setMargins finds the margins of a direction: b·u, or the lead of the true class over each class.
func (r *recession) setMargins(direction []float64) {
	r.p.Stack().Mul(r.pool, r.margins, direction)
	if r.classes == 1 {
		floats.Mul(r.margins, r.p.B)
		return
	}
	for i, truth := range r.p.B {
		own := r.margins[int(truth)*r.n+i]
		for k := i; k < len(r.margins); k += r.n {
			r.margins[k] = own - r.margins[k]
		}
	}
}

// lossOnRising is the share of f from the margins that rise by more than rounding.
// That of a class in softmax is −log(1 − p), for its probability p.
func (r *recession) lossOnRising(rounding float64) (sum float64) {
	values := r.newScores()
	r.p.Loss.Values(values, r.loss.u, r.p.B)
	for k, margin := range r.margins {
		switch {
		case !(margin > rounding):
		case r.classes > 1:
			sum -= math.Log1p(-min(r.loss.slopes[k], 1))
		default:
			sum += values[k]
		}
	}
	return sum / float64(r.n)
}
