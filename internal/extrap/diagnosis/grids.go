package diagnosis

import (
	"math"

	"richex/internal/extrap/vector"
)

// judgeGrids treats three or four terms, which have at most one value to spare for a test.
func (v *verdict) judgeGrids() {
	n := v.len()
	if n < FewestTerms || n > fewGrids || !v.meshes && v.stride(n-1) < equalWithin*v.roundingAt(n-1) {
		return
	}
	if n > FewestTerms && len(v.choice.nodes) < n && v.gain(v.choice) > provenGain {
		return // it was fitted to three values, and has predicted the fourth
	}
	nodes := v.windows[consecutive][0].take(n)
	tested := n > FewestTerms && v.gain(v.choice) > usefulGain
	if !tested && v.stride(n-1) > equalWithin*v.roundingAt(n-1) {
		v.observeOrder(nodes)
	}
	correction := vector.Distance(v.choice.limit, v.last())
	least := gridSafety * correction
	if v.meshes || v.observed {
		least = max(least, v.convergenceIndex(nodes[n-FewestTerms:]))
	}
	if n > FewestTerms { // the fourth value lowers the error if the three coarser meshes give the same limit
		coarse, fine := v.threeGridLimit(nodes), v.threeGridLimit(nodes[1:])
		disagreement := max(vector.Distance(coarse, fine), vector.Distance(coarse, v.choice.limit))
		least = min(least, spareSafety*(disagreement+v.choice.noise))
	}
	if v.observed {
		v.choice.error, v.final.error = least, max(correction, least)
	}
	v.choice.error = max(v.choice.error, least)
}

// observeOrder takes Richardson's estimate at the order that the last three values show, if that is plausible.
func (v *verdict) observeOrder(nodes []node) {
	n := len(nodes)
	p, earlier, ratio := exponentOf(nodes[n-FewestTerms:]), exponentOf(nodes), v.k[n-1]/v.k[n-2]
	cosine := vector.Cosine(v.stepTo(n-1), v.stepTo(n-2))
	oscillates := v.meshes && n == FewestTerms && cosine < -fixedDirection
	if oscillates {
		p = oscillatingOrder(nodes)
	}
	if p < lowestOrder || p > highestOrder || cosine < fixedDirection && !oscillates {
		return
	}
	// Terms at counts may be the checkpoints of a geometric decay, which looks like a high and rising order.
	if !v.meshes && (p > 2+nearOrder || ratio < closeRatio || math.Abs(earlier/p-1) > nearOrder) {
		return
	}
	c := v.at(richardson(p, 0), consecutive, 1)
	if whole, q := wholeOrder(p, earlier, ratio); whole > 0 && !oscillates { // then every value can cancel a term
		c = v.at(richardson(whole, q), consecutive, n-1)
	}
	v.choice, v.rival, v.observed = c, c, true
}

// oscillatingOrder is the apparent order of three values that turn back (Celik and others, 2008):
// the p with ‖x₁ − x₀‖/‖x₂ − x₁‖ = (k₀^−p + k₁^−p)/(k₁^−p + k₂^−p).
func oscillatingOrder(n []node) float64 {
	ratio := vector.Distance(n[1].x, n[0].x) / vector.Distance(n[2].x, n[1].x)
	return bisect(0, largestExponent, func(p float64) bool {
		return (math.Pow(n[1].k/n[0].k, p)+1)/(math.Pow(n[1].k/n[2].k, p)+1) > ratio
	})
}

// wholeOrder returns the whole number that the observed order p stands for, or 0, and the step q to the next power.
// Observed orders near it like the q-th power of the step size; earlier is the one at a step so many times larger.
func wholeOrder(p, earlier, ratio float64) (whole, q float64) {
	whole = math.Round(p)
	q = math.Round(math.Log((earlier-whole)/(p-whole)) / math.Log(ratio))
	switch off := math.Abs(p - whole); {
	case off < nearOrder && (q == 1 || q == 2):
		return whole, q
	case off < 2*sameExponent: // an even order usually comes from a symmetry, which leaves only even powers
		return whole, 2 - math.Mod(whole, 2)
	}
	return 0, 0
}

// threeGridLimit is Richardson's estimate from the first three nodes, at the order that they show.
func (s *series) threeGridLimit(nodes []node) []float64 {
	limit, _ := richardson(max(exponentOf(nodes), leastExponent), 0).apply(1, nodes[1:FewestTerms])
	return limit
}

// convergenceIndex is Roache's, for the finest of three meshes: 1.25·‖x₂ − x₁‖/(r^p − 1).
// The order p is the least that rounding allows of a real scheme. It is at most 2, since a step that is short by chance
// shows too high an order. Values that turn back may lie anywhere about their limit, so their whole range counts too.
func (s *series) convergenceIndex(n []node) float64 {
	first, second := vector.Difference(n[1].x, n[0].x), vector.Difference(n[2].x, n[1].x)
	rounding := 2 * max(n[2].noise, s.rounding.doubt)
	early, late := vector.Norm(first)-rounding, vector.Norm(second)+rounding
	p, span := exponentOfRatio(n, early/late), 0.0
	if vector.Cosine(first, second) <= 0 {
		p, span = oscillatingOrder(n), max(vector.Norm(first), late)
	}
	lowest := lowestOrder
	if observed := exponentOf(n); observed > leastExponent {
		lowest = min(lowest, observed)
	}
	return gridSafety * max(late/(math.Pow(n[2].k/n[1].k, clamp(p, lowest, 2))-1), span)
}
