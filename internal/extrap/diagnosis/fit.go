package diagnosis

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
)

// leastSquares fits the powers p, p+q, … of 1/k to all the terms so far, each in units of its standard error.
func leastSquares(p, q float64, stderr []float64) method {
	m := richardson(p, q)
	m.lowest, m.stderr = 0, stderr
	m.estimate = func(dst []float64, order int, t []float64, x [][]float64) float64 {
		extrap.Combine(dst, m.fitWeights(order, t, 0), x)
		return p
	}
	return m
}

// fitWeights are those of terms at the knobs in the method's curve, at the knob t.
func (m method) fitWeights(order int, knobs []float64, t float64) []float64 {
	r := m.Rule
	r.Order, r.ExponentStep = order, cmp.Or(r.ExponentStep, r.Exponent)
	return r.FitWeights(knobs, m.stderr, t)
}

// fit judges noisy terms by weighted least squares.
func (s *series) fit(noise *measurements, o Options) verdict {
	c := s.bestFit(noise, cmp.Or(o.Exponent, 1), o)
	// Whole powers include the even ones, but only mimic a square root, and spend an order on it.
	if o.Exponent == 0 {
		if root := s.bestFit(noise, 0.5, o); root.order < c.order {
			root.error = max(root.error, vector.Distance(root.limit, c.limit))
			c = root
		}
	}
	last := s.len() - 1
	final := &candidate{method: plain, view: consecutive, nodes: c.nodes[last:], limit: s.last()}
	final.error = math.Hypot(vector.Distance(c.limit, s.last()), noise.stderr[last])
	v := verdict{search: &search{series: s}, behaviour: Noisy, final: final, rival: c, choice: c, measured: noise}
	v.exponent, v.step = c.exponent, cmp.Or(o.ExponentStep, c.exponent)
	return v
}

// bestFit chooses the order. The error of each is the margin of its noise, with its distance from the order below
// for its bias, and with whatever of its distance from higher orders their noise does not explain (Lepski's rule).
// The order below is the answer if that distance is only noise too.
func (s *series) bestFit(noise *measurements, p float64, o Options) (best *candidate) {
	m := leastSquares(p, o.ExponentStep, noise.stderr)
	nodes := (&window{series: s, view: consecutive, end: s.len() - 1}).take(s.len())
	var fits []*candidate
	var weights [][]float64
	for order := range min(max(highestFit, o.Order+1), s.len()-1) + 1 {
		c := &candidate{method: m, view: consecutive, order: order, nodes: nodes}
		c.limit, c.exponent = m.apply(order, nodes)
		fits, weights = append(fits, c), append(weights, m.fitWeights(order, knobsOf(nodes), 0))
	}
	apart := func(i, j int) float64 { return vector.Distance(fits[i].limit, fits[j].limit) }
	margin := func(i, j int) float64 { return noise.margin(vector.Difference(weights[i], weights[j])) }
	for order := 1; order < len(fits); order++ {
		c := *fits[order]
		if o.Order == 0 && apart(order, order-1) < margin(order, order-1) || o.Order == order-1 && o.Order > 0 {
			c = *fits[order-1]
		}
		excess := make([]float64, len(fits))
		for higher := order + 1; higher < len(fits); higher++ {
			excess[higher] = apart(order, higher) - margin(order, higher)
		}
		c.error = math.Hypot(noise.margin(weights[order]), apart(order, order-1)) + 2*floats.Max(excess)
		if o.Order == 0 || c.order == o.Order {
			best = preferring(best, &c, 1)
		}
	}
	return best
}

// outruns says whether the last two steps stand far out from the noise, so that the terms can show that they diverge.
func (s *series) outruns(noise *measurements) bool {
	last := s.len() - 1
	return s.len() >= FewestTerms && min(s.stride(last), s.stride(last-1)) > 2*equalWithin*noise.stderr[last]
}
