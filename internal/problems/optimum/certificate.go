package optimum

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
)

const (
	// maxExcess is how many times its noise a gradient may be and still count as 0.
	// The noise is a typical error, like a standard deviation, and not a bound.
	maxExcess    = 4
	nearRounding = 1e3  // times its rounding or noise, within which a number is not clear of it
	faintShare   = 1e-6 // of a gradient, that may still matter where f is nearly flat
	usefulGap    = 5e-4 // the share of f* below which the floor leaves a figure readable
)

// A candidate is a feasible point with its certificate.
type candidate struct {
	x         []float64
	value     float64
	gap       float64 // the certificate: strict, or less if the optimality conditions hold to rounding
	strict    float64 // the duality gap, which assumes nothing
	rounding  float64 // in value
	gapError  float64 // the rounding in gap: Σ maxExcess·noiseⱼ·|xⱼ|, and that of a few values
	excess    float64 // the residual of the optimality conditions, in units of its noise
	converged bool
}

// lowerBound is one on f*. It allows for the rounding in both the value and the gap, twice over.
func (c candidate) lowerBound() float64 { return max(c.value-c.strict-4*c.rounding, 0) }

// with returns the lower of two candidates, certified by the higher of their bounds.
func (c candidate) with(other candidate) candidate {
	if other.value < c.value {
		c, other = other, c
	}
	c.strict = min(c.strict, max(c.value-other.lowerBound(), 0))
	c.gap, c.converged = c.strict, false
	return c
}

// assess certifies x with the latest multipliers. It leaves the lagrangian at x, and its gradient is then the
// residual of the optimality conditions.
func (lg *lagrangian) assess(x []float64) candidate {
	l := lg.loss
	lg.centre = x
	clear(lg.offset)
	l.place(x)
	c := candidate{x: x, value: lg.p.Value(lg.pool, x)}
	// Rounding moves each aᵢ·x by about eps times the size of its terms and of their sum.
	productError := eps * (lg.termSize(x) + kernel.Norm(l.u)/math.Sqrt(float64(lg.n)))
	if !l.kinked {
		c.excess = lg.differentiate(l.meanCurvature * productError)
		c.rounding = productError * (l.slopeSize + 2*l.meanCurvature*productError)
	} else {
		c.excess = lg.differentiate(l.slopeError)
		c.rounding = 2 * productError
	}
	c.rounding += 2 * eps * c.value
	leftover := 0.0 // Σ |gⱼ·xⱼ|, the first-order effect of the residual
	for j, v := range x {
		leftover += math.Abs(lg.gradient[j] * v)
		c.gapError += maxExcess * lg.noise[j] * math.Abs(v)
		if lg.penalty.set != nil { // x lies on the boundary only to rounding
			c.rounding += eps * math.Abs(lg.envelope.dual[j]*v)
		}
	}
	c.gapError += 8 * c.rounding
	c.strict = max(lg.dualityGap(x), 0)
	if !(c.strict < c.value) { // no loss is negative
		c.strict = c.value
	}
	c.gap = c.strict
	if c.excess <= maxExcess {
		// The multipliers are exact for a problem tilted by the residual, which is rounding. The strict gap
		// would charge that tilt over the whole set or, without a penalty, over all of space.
		c.gap = min(c.gap, max(l.ownGap()+leftover, 0))
	}
	return c
}

// dualityGap is f(x) minus the dual value at the loss's slopes y. It is summed as the Fenchel-Young gaps of the loss
// and of the penalty, whose terms are never negative, so that nothing cancels.
// Over a set and with a smooth loss, it is the Frank-Wolfe gap.
func (lg *lagrangian) dualityGap(x []float64) float64 {
	l1, l2, g := lg.penalty.l1, lg.p.L2, kernel.Make(lg.d)
	copy(g, lg.gradient)
	if lg.envelope != nil {
		kernel.Add(g, kernel.MinusOne, lg.envelope.dual)
	}
	if lg.penalty.set != nil {
		towards := kernel.Make(lg.d)
		lg.penalty.set.Vertex(towards, g)
		kernel.Add(towards, kernel.MinusOne, x)
		return lg.loss.ownGap() - kernel.Dot(g, towards)
	}
	kernel.Add(g, kernel.Splat(-l2), x) // leaves Aᵀy/n
	y := lg.loss.slopes
	if lg.intercepts != nil {
		y = lg.balanced(y)
		lg.p.Stack().MulTransposed(lg.pool, g, y)
		lg.work += lg.pass
		floats.Scale(1/float64(lg.n), g)
		g, x = lg.withoutIntercepts(g), lg.withoutIntercepts(x)
	}
	// Without an l2 term, y must shrink until ‖Aᵀy/n‖∞ ≤ l1.
	shrink := 1.0
	for _, v := range g {
		if l2 == 0 && shrink*math.Abs(v) > l1 {
			shrink = l1 / math.Abs(v)
		}
	}
	// The l1 term absorbs z = clip(−g, ±l1), and the l2 term the rest: l1·|x| − z·x + (l2·x + g + z)²/(2·l2).
	gap := 0.0
	for j, v := range x {
		absorbed := min(max(-shrink*g[j], -l1), l1)
		gap += l1*math.Abs(v) - absorbed*v
		if l2 > 0 {
			rest := l2*v + g[j] + absorbed
			gap += rest * rest / (2 * l2)
		}
	}
	if shrink == 1 && lg.intercepts == nil {
		return gap + lg.loss.ownGap()
	}
	return gap + lg.loss.gap(shrink, y)
}
