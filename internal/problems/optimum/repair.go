package optimum

import (
	"slices"
)

// Multipliers y that are only near the solution of a linear program give a poor bound. A dual point must satisfy
// ‖Aᵀy/n‖∞ ≤ l1, so the duality gap shrinks all of y for its worst column, and without a penalty to 0.
// This file repairs them, for any kinked loss.
//
// A round of the method of multipliers that is solved exactly gives y⁺ = clip(y + σ·r), for the residuals r at its
// minimiser, and y⁺ is a dual point. It is a proximal step on the dual (Rockafellar, 1976), which for a small σ tends to
// the projection of y. A stiff round is as hard as the problem itself. In a soft one many more rows are between their
// sides, so it is well conditioned and needs no factor. It also moves multipliers that were right, which widens the gap.

// The rounds go from the softest to the stiffest. Each costs up to four times as much, and cuts the gap up to fivefold.
// On thousands of weights, all three take 2% to 20% of the budget.
var repairStiffnesses = []float64{0.001, 0.01, 0.1}

// repair certifies the best candidate of a search that has stopped short.
// It leaves the multipliers that do so as the loss's slopes. Until the gap is useful, it may take a whole budget of its own.
func (nt *newton) repair(best candidate) candidate {
	slopes := slices.Clone(nt.loss.lastDual) // the last round's own may have been cut short
	var penaltyDual []float64
	if nt.envelope != nil {
		penaltyDual = slices.Clone(nt.envelope.lastDual)
	}
	repaired, budget := slopes, nt.budget
	nt.budget = nt.work + budget
	for _, stiffness := range repairStiffnesses {
		if best.gap <= usefulGap*best.value {
			nt.budget = budget
		}
		if nt.spent() {
			break
		}
		copy(nt.loss.slopes, slopes)
		if nt.envelope != nil {
			copy(nt.envelope.dual, penaltyDual)
		}
		next := nt.project(best.x, stiffness)
		best.strict = min(best.strict, next.strict)
		if next.gap < best.gap {
			best.gap, repaired = next.gap, slices.Clone(nt.loss.slopes)
		}
	}
	nt.budget = budget
	copy(nt.loss.slopes, repaired)
	return best
}

// project solves a round from the latest multipliers until only rounding is left, and assesses x with the new ones.
func (nt *newton) project(x []float64, stiffness float64) candidate {
	nt.loss.place(x)
	nt.stiffness, nt.dampingScale = stiffness, 1
	nt.hessian.forget() // a factor of a stiffer Hessian would be worse than none
	nt.recentre(x)
	nt.minimise(0)
	c := nt.assess(x)
	if !nt.unpenalised() { // the penalty's multipliers are a subgradient at the round's minimiser, and not at x
		c.gap = c.strict
	}
	return c
}
