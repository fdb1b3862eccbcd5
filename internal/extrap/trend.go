package extrap

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A trend compares the last moves of a sequence, each over a doubling of k where the indices allow.
type trend struct {
	move       float64 // the length of the last one
	exponent   float64 // the p for which k^−p shrinks from one to the next as they do; negative if they grow
	earlier    float64 // the same, one move earlier; NaN if there is none
	earliest   float64 // and one before that
	eventual   float64 // the exponent's own limit, if it nears that like 1/k
	steadiness float64 // the cosine of the angle between the last two
	clear      bool    // they stand out from the noise
	winding    float64 // the length of the terms' path in the last move, over the distance that it covers
}

// steady says whether the terms travel along a direction.
func (t trend) steady() bool { return t.clear && t.steadiness > 0.7 }

// straight says whether they do so without turning back.
func (t trend) straight() bool { return t.winding < 1.3 }

// lawful says whether the moves shrink like a power of k.
func (t trend) lawful() bool {
	return t.steady() && t.exponent > leastExponent && t.exponent < greatestExponent &&
		!(math.Abs(t.exponent-t.earlier) > 0.1+0.25*t.exponent)
}

// meanExponent is steadier than the last one when the terms scatter.
func (t trend) meanExponent() float64 {
	known := slices.DeleteFunc([]float64{t.exponent, t.earlier, t.earliest}, math.IsNaN)
	return floats.Sum(known) / float64(len(known))
}

// runsOn says whether the terms keep travelling with moves that do not shrink.
func (t trend) runsOn() bool {
	return t.steady() && t.exponent < leastExponent && !(t.earlier > leastExponent) &&
		(t.straight() || t.earlier < leastExponent && !(t.earliest > leastExponent))
}

// maySettle says whether moves that do not shrink yet look like the start of a slow convergence: their exponent
// heads above 0, or rises from −1 in proportion to k as that of ρ^k does, or their direction turns as one mode after another dies.
func (t trend) maySettle() bool {
	return t.straight() && (t.eventual > 0.1 || t.exponent > -0.998 && 1+t.eventual > 1.5*(1+t.exponent)) ||
		t.steadiness < 0.98 && t.exponent > -0.7
}

func (s *series) trend() trend {
	last := s.len() - 1
	reach := s.logK[last] - s.logK[0]
	v := view{ratio: min(2, math.Exp(reach/4))}
	from := min(s.nearest(s.k[last]/v.ratio), max(last-3, 0))
	path := 0.0
	for i := from; i < last; i++ {
		path += max(0, distance(s.term(i+1), s.term(i))-2*s.rounding[i])
	}
	// Sparse indices hide the path, but close ones at the end show its speed.
	if n := s.evenTail(); n > 3 && n <= last-from {
		path = max(path, (rootMeanSquare(s.lateSteps(1))-2*s.rounding[last])*(s.k[last]-s.k[from])/(s.k[last]-s.k[last-1]))
	}
	t := trend{earlier: math.NaN(), earliest: math.NaN(), eventual: math.NaN()}
	t.winding = path / max(distance(s.last(), s.term(from)), s.rounding[last])

	if t.straight() && !s.noise.rough { // a short, smooth series says most near its end
		v.ratio = min(2, math.Exp(reach/8))
	}
	w := &window{series: s, view: v, end: last}
	if smooth := (&window{series: s, view: view{ratio: v.ratio, smooth: true}, end: last}); !t.straight() && smooth.take(3) != nil {
		w = smooth
	}
	if w.take(3) == nil {
		w = &window{series: s, view: consecutive, end: last}
	}
	nodes := w.take(3)
	if nodes == nil {
		return t
	}
	late, early := difference(nodes[2].x, nodes[1].x), difference(nodes[1].x, nodes[0].x)
	t.move, t.exponent, t.steadiness = norm(late), exponentOf(nodes), cosine(late, early)
	t.clear = max(t.move, norm(early)) > 4*nodes[1].noise
	if nodes = w.take(4); nodes != nil {
		t.earlier = exponentOf(nodes[:3])
		t.eventual = t.exponent + (t.exponent-t.earlier)/(nodes[2].k/nodes[1].k-1)
	}
	if nodes = w.take(5); nodes != nil {
		t.earliest = exponentOf(nodes[:3])
	}
	return t
}

// exponentOf solves ‖x₁ − x₀‖/‖x₂ − x₁‖ = (k₀^−p − k₁^−p)/(k₁^−p − k₂^−p) for p, by bisection.
func exponentOf(n []node) float64 {
	ratio := distance(n[1].x, n[0].x) / distance(n[2].x, n[1].x)
	early, late := math.Log(n[1].k/n[0].k), math.Log(n[2].k/n[1].k)
	low, high := -63.0, 64.1 // no midpoint is 0
	for range 50 {
		if p := (low + high) / 2; -math.Expm1(p*early)/math.Expm1(-p*late) > ratio {
			high = p
		} else {
			low = p
		}
	}
	return low
}

// slowest is the least power of 1/k at which the error of an estimate is assumed to fall.
func (t trend) slowest() float64 {
	if t.runsOn() { // ρ^k starts with the exponent −1 + k(1 − ρ)/2, and falls like the power k(1 − ρ)
		return clamp(1+t.exponent, 0.002, 0.1)
	}
	if t.steady() {
		return clamp(t.exponent, 0.1, 0.5)
	}
	return 0.5
}

// approach is the distance of the last half of the terms from x, over that of the half of the rest before them.
func (s *series) approach(x []float64) float64 {
	n := s.len()
	length := max(n*2/5, min(2, n/2))
	spread := func(first int) float64 {
		total := 0.0
		for i := range length {
			total = math.Hypot(total, math.Sin(math.Pi*(float64(i)+0.5)/float64(length))*distance(s.term(first+i), x))
		}
		return total
	}
	return spread(n-length) / spread(n-2*length)
}

// explodes says whether the later half of the terms spreads far wider than the first, and still with its longest steps.
func (s *series) explodes() bool {
	n := s.len()
	var early, late, longest, recent float64
	for i := 1; i < n; i++ {
		step, reach := distance(s.term(i), s.term(i-1)), distance(s.term(i), s.term(0))
		if longest = max(longest, step); i >= n-2-n/10 {
			recent = max(recent, step)
		}
		if late = max(late, reach); i <= n/2 {
			early = late
		}
	}
	return n >= 6 && late > 4*early && recent > longest/2
}

// moving counts the terms up to the point from which they stay within rounding of the last.
func (s *series) moving() int {
	piledUp := float64(s.len()) * unitRoundoff * norm(s.origin) / s.unit
	for i := range slices.Backward(s.k) {
		if distance(s.term(i), s.last()) > 16*s.rounding[i]+piledUp {
			return i + 1
		}
	}
	return 0
}
