package diagnosis

import (
	"math"

	"richex/internal/extrap/vector"
)

// A trend compares the last moves of a sequence, each over a doubling of k where the indices allow.
type trend struct {
	move       float64 // the length of the last one
	exponent   float64 // the p for which k^−p shrinks from one to the next as they do; negative if they grow
	earlier    float64 // the same, one move earlier; NaN if there is none
	earliest   float64 // and one before that
	eventual   float64 // the exponent's own limit, if it nears that like 1/k
	steadiness float64 // the cosine of the angle between the last two
	zigzag     float64 // the exponent of a power law about which the terms scatter; 0 if they do not
	clear      bool    // the last two moves stand out from the noise
	winding    float64 // the length of the terms' path in the last move, over the distance that it covers
}

// steady says whether the terms travel along a direction.
func (t trend) steady() bool { return t.clear && t.steadiness > steadyDirection }

// straight says whether they do so without turning back.
func (t trend) straight() bool { return t.winding < bent }

// lawful says whether the moves shrink like a power of k.
func (t trend) lawful() bool {
	return t.steady() && t.exponent > leastExponent && t.exponent < greatestExponent &&
		!(math.Abs(t.exponent-t.earlier) > slowestFall+similarExponent*t.exponent)
}

// runsOn says whether the terms keep travelling with moves that do not shrink.
func (t trend) runsOn() bool {
	return t.steady() && t.exponent < leastExponent && !(t.earlier > leastExponent) &&
		(t.straight() || t.earlier < leastExponent && !(t.earliest > leastExponent))
}

func (s *series) trend() trend {
	last := s.len() - 1
	const moves = FewestTerms + 1 // which give three exponents
	reach := s.logK(last) - s.logK(0)
	v := view{ratio: min(2, math.Exp(reach/moves))}
	t := trend{winding: s.winding(v.ratio), earlier: math.NaN(), earliest: math.NaN(), eventual: math.NaN()}
	if t.straight() && !s.noise.rough { // a short, smooth series is closest to its asymptotic form at its end
		v.ratio = min(2, math.Exp(reach/(2*moves)))
	}
	w := &window{series: s, view: v, end: last}
	smooth := &window{series: s, view: view{ratio: v.ratio, smooth: true}, end: last}
	if !t.straight() && smooth.take(FewestTerms) != nil {
		w = smooth
	}
	if w.take(FewestTerms) == nil {
		w = &window{series: s, view: consecutive, end: last}
	}
	nodes := w.take(FewestTerms)
	if nodes == nil {
		return t
	}
	late, early := vector.Difference(nodes[2].x, nodes[1].x), vector.Difference(nodes[1].x, nodes[0].x)
	t.move, t.exponent, t.steadiness = vector.Norm(late), exponentOf(nodes), vector.Cosine(late, early)
	t.clear = max(t.move, vector.Norm(early)) > equalWithin*nodes[1].noise
	if nodes := w.take(moves); nodes != nil {
		t.earlier = exponentOf(nodes)
		t.eventual = t.exponent + (t.exponent-t.earlier)/(nodes[2].k/nodes[1].k-1)
	}
	if nodes := w.take(moves + 1); nodes != nil {
		t.earliest = exponentOf(nodes)
	}
	t.zigzag = s.zigzag(t)
	return t
}

// winding is the length of the path since k/ratio, over the distance that it covers.
func (s *series) winding(ratio float64) float64 {
	last := s.len() - 1
	from := min(s.nearest(s.k[last]/ratio), max(last-FewestTerms, 0))
	path := 0.0
	for i := from; i < last; i++ {
		path += max(0, s.stride(i+1)-2*s.roundingAt(i))
	}
	// Sparse indices hide the path, but close ones at the end show its speed.
	if n := s.evenTail(); n > FewestTerms && n <= last-from {
		speed := (rootMeanSquare(s.lateSteps()) - 2*s.roundingAt(last)) / (s.k[last] - s.k[last-1])
		path = max(path, speed*(s.k[last]-s.k[from]))
	}
	return path / max(vector.Distance(s.last(), s.term(from)), s.roundingAt(last))
}

// exponentOf solves ‖x₁ − x₀‖/‖x₂ − x₁‖ = (k₀^−p − k₁^−p)/(k₁^−p − k₂^−p) for p, on the first three nodes.
func exponentOf(n []node) float64 {
	return exponentOfRatio(n, vector.Distance(n[1].x, n[0].x)/vector.Distance(n[2].x, n[1].x))
}

func exponentOfRatio(n []node, ratio float64) float64 {
	early, late := math.Log(n[1].k/n[0].k), math.Log(n[2].k/n[1].k)
	// The ends are uneven, so that no midpoint is 0.
	return bisect(-largestExponent, largestExponent+leastExponent, func(p float64) bool {
		return -math.Expm1(p*early)/math.Expm1(-p*late) > ratio
	})
}

// slowest is the least power of 1/k at which the error of an estimate is assumed to fall.
func (t trend) slowest() float64 {
	if t.steady() {
		return clamp(t.exponent, slowestFall, usualFall)
	}
	return usualFall
}
