package diagnosis

import (
	"math"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"
)

// A model is a curve that leads from the last terms to the limit, as a function of the knob t = 1/k.
type model struct {
	method method
	order  int
	knobs  []float64
	x      [][]float64
}

// model is Richardson's fit. Other estimators have no curve of their own. They get the observed power of t,
// times a polynomial in √t, through their limit and the last terms.
func (v verdict) model() model {
	c := v.choice
	m, nodes := model{method: c.method, order: c.order}, c.nodes
	switch {
	case c.method.Estimator != extrap.Richardson:
		nodes = v.windows[consecutive][0].take(min(fewGrids, v.len()))
		m.method, m.order = richardson(clamp(v.trend.exponent, leastExponent, greatestExponent), usualFall), len(nodes)
		m.knobs, m.x = []float64{0}, [][]float64{c.limit}
	case v.measured == nil:
		m.method.Exponent, nodes = c.exponent, nodes[len(nodes)-c.order-1:]
	}
	for _, n := range nodes {
		m.knobs, m.x = append(m.knobs, 1/n.k), append(m.x, n.x)
	}
	return m
}

// at is the last term where the knobs are too far apart for float64 to determine the curve.
func (m model) at(t float64) []float64 {
	y := make([]float64, len(m.x[0]))
	extrap.Combine(y, m.method.fitWeights(m.order, m.knobs, t), m.x)
	if !kernel.AllFinite(y) {
		return m.x[len(m.x)-1]
	}
	return y
}

// isAsymptotic says whether the terms are in the asymptotic range of the chosen model:
// they move one way, at an order that is steady and is not below the model's.
// Outside that range a model may fit many digits, and yet lead to another limit than the terms do.
func (v verdict) isAsymptotic() bool {
	c, last := v.choice, v.len()-1
	if c.order == 0 || v.len() < fewGrids {
		return false
	}
	nodes := v.windows[consecutive][0].take(fewGrids)
	p, earlier := exponentOf(nodes[1:]), exponentOf(nodes)
	if vector.Cosine(v.stepTo(last), v.stepTo(last-1)) < steadyDirection || math.Abs(p-earlier) > similarExponent*p {
		return false
	}
	if c.method.Logs > 0 { // a logarithm keeps the order below the model's, and rising
		return p > earlier
	}
	if c.method.Estimator == extrap.Richardson || v.len() == fewGrids {
		return p > (1-similarExponent)*c.exponent
	}
	// Other estimators can absorb a term that grows, as that of a layer which is coming into view does.
	change, before := math.Abs(v.rate(last)-v.rate(last-1)), math.Abs(v.rate(last-1)-v.rate(last-2))
	return change <= abrupt*before+clearBeyond*v.roundingAt(last)/v.stride(last)
}

// Miss tests the result on a term that it has not seen, at an index near To. It is the term's distance from the
// curve that leads to the limit, less what rounding explains.
func (r *Result) Miss(index float64, term []float64) float64 {
	v := r.verdict
	knob := index
	if !v.toZero { // the verdict may count from another origin
		knob = 1 / (index + v.k[v.len()-1] - v.index(v.len()-1))
	}
	image := make([]float64, v.width)
	v.project(image, term)
	return v.unit * max(0, vector.Distance(image, v.model().at(knob))-clearBeyond*v.roundingFloor())
}
