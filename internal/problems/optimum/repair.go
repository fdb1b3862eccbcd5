package optimum

import (
	"slices"
)

// A kinked loss without a penalty is a linear program whose dual points must satisfy Aᵀy = 0, so multipliers that are
// only near the solution bound nothing. This file repairs them.
//
// A round of the method of multipliers that is solved exactly gives y⁺ = clip(y + σ·r) with Aᵀy⁺ = 0, for the residuals
// r at its minimiser. That is the projection of y + σ·r onto the dual points, whatever x the residuals are taken at
// (Rockafellar, 1976). A stiff round is as hard as the problem itself. In a soft one many more rows are between their
// sides, so it is well conditioned and needs no factor. It moves multipliers that were right, which widens the gap.

// repairShare of the budget is kept for the repair. On sparse data with thousands of weights, it takes 2% to 20%.
const repairShare = 0.25

// The rounds go from the softest to the stiffest. Each costs up to four times as much, and cuts the gap about fivefold.
var repairStiffnesses = []float64{0.001, 0.01, 0.1}

// repair certifies the best candidate of a search that has stopped short.
// It leaves the multipliers that do so as the loss's slopes. Until the gap is useful, it may take a whole budget of its own.
func (nt *newton) repair(best candidate) candidate {
	multipliers := slices.Clone(nt.loss.lastDual) // those from which the last round started, as it may have been cut short
	repaired, budget := multipliers, nt.budget
	nt.budget = nt.work + budget
	for _, stiffness := range repairStiffnesses {
		if best.gap <= usefulGap*best.value {
			nt.budget = budget
		}
		if nt.spent() {
			break
		}
		next := nt.project(multipliers, best.x, stiffness)
		if next.gap < best.gap {
			best.gap, repaired = next.gap, slices.Clone(nt.loss.slopes)
		}
	}
	nt.budget = budget
	copy(nt.loss.slopes, repaired)
	return best
}

// project solves a round from the multipliers y until only rounding is left, and assesses x with the new ones.
func (nt *newton) project(y, x []float64, stiffness float64) candidate {
	copy(nt.loss.slopes, y)
	nt.loss.place(x)
	nt.stiffness, nt.dampingScale = stiffness, 1
	nt.hessian.forget() // a factor of a stiffer Hessian would be worse than none
	nt.recentre(x)
	nt.minimise(0)
	return nt.assess(x)
}
