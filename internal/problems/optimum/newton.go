package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// The constants here are empirical, unless a source is named. They change the work, and not what a certificate proves.
const (
	maxSteps = 400 // of a round
	maxStall = 8   // steps too small to show in f that may fail to halve the gradient
	// driftShare ends a round once a step gains this little, beside how far the multipliers have moved.
	// That is criterion B of Rockafellar (1976).
	driftShare  = 0.03
	unseenShare = 1e-3 // of the rounding in f, below which a step's gain counts towards a stall

	// minDamping, a share of the typical curvature, keeps the Hessian definite.
	minDamping                       = 1e-20
	minDampingScale, maxDampingScale = 1e-10, 100
	// Going more than longStep of a Newton step lowers the damping, and less than shortStep raises it.
	longStep, shortStep = 0.7, 0.3
	dampingChange       = 4 // the usual factor of either, as for a trust region (Nocedal and Wright, algorithm 4.1)

	// Conjugate gradients stop at these shares of the gradient. A loose step would run into the wrong kinks.
	kinkedForcing, smoothForcing = 0.003, 0.1
	finalResidual                = 0.5 // in units of the gradient's noise: no step is solved for more exactly
	// A line search stops at these shares of its first derivative.
	kinkedSearch, smoothSearch = 0.01, 0.1
	maxSearches                = 60
)

// A newton minimises a lagrangian by the damped Newton method, with a line search.
type newton struct {
	*lagrangian
	hessian      *hessian
	step, change []float64 // H⁻¹·g, and A·step
	trial        []float64 // an offset that the line search tries
	dampingScale float64   // the damping is dampingScale·steepness, as a share of the typical curvature
}

func newNewton(h *hessian) *newton {
	return &newton{
		lagrangian: h.lagrangian, hessian: h, dampingScale: 1,
		step: kernel.Make(h.d), change: h.newScores(), trial: kernel.Make(h.d),
	}
}

// minimise takes Newton steps until one gains less than a share of the multipliers' drift, or until
// rounding stops all progress, which it reports as settled.
func (nt *newton) minimise(share float64) (settled bool) {
	l, leastExcess, stall := nt.loss, math.Inf(1), 0
	for steps := 0; steps < maxSteps && !nt.spent(); steps++ {
		excess := nt.differentiate(l.slopeError)
		if nt.isSmooth() {
			nt.noteError(excess)
		}
		if excess <= 1 || stall > maxStall || l.vanished() {
			return true
		}
		decrement := nt.findStep(excess)
		if !(decrement > 0) {
			return false
		}
		length := nt.searchLine(decrement)
		nt.adaptDamping(length)
		if max(length, 1)*decrement <= share*nt.drift() {
			return false
		}
		if excess < leastExcess/2 {
			leastExcess, stall = excess, 0
		} else if decrement < unseenShare*eps*l.slopeSize*l.slopeSize/l.typicalCurvature { // slope²/curvature is the scale of f
			stall++
		}
	}
	return false
}

// adaptDamping follows a line search that went so many steps.
func (nt *newton) adaptDamping(length float64) {
	if length > longStep {
		nt.dampingScale = max(nt.dampingScale/max(dampingChange, length), minDampingScale)
	} else if length < shortStep {
		nt.dampingScale = min(nt.dampingScale*min(0.5/length, dampingChange), maxDampingScale)
	}
}

// findStep sets step to H⁻¹·g, for a gradient g that is excess times its noise, and returns g·step.
// Damping H in proportion to g keeps the convergence fast (Li, Fukushima, Qi and Yamashita, 2004).
func (nt *newton) findStep(excess float64) (decrement float64) {
	steepness := nt.steepness()
	damping := max(nt.loss.typicalCurvature*nt.dampingScale*steepness, nt.leastDamping())
	if nt.kinked { // a long step's rounding, magnified by the kinks, must stay a hundredth of the gradient
		damping += 100 * eps * nt.loss.meanCurvature / excess
	}
	forcing := kinkedForcing
	if nt.isSmooth() { // this gives superlinear convergence (Nocedal and Wright, algorithm 7.1)
		forcing = min(smoothForcing, math.Sqrt(steepness))
	}
	if nt.isSmooth() && nt.p.L2 > 0 && nt.p.Loss == (problems.Squared{}) { // Newton's model is f, so one exact step ends it
		forcing, damping = 0, nt.leastDamping()
	}
	nt.soften()
	nt.hessian.update(nt.loss.curvatures, damping)
	nt.hessian.solve(nt.step, nt.gradient, max(forcing*excess, finalResidual))
	return kernel.Dot(nt.step, nt.gradient)
}

// searchLine moves to x − t·step, near the lowest point on that line, and returns t.
// It reads only derivatives, which stay accurate after differences in f are lost in rounding.
func (nt *newton) searchLine(decrement float64) float64 {
	nt.p.Stack().Mul(nt.pool, nt.change, nt.step)
	nt.work += nt.pass
	nt.forecast(nt.step, nt.change)
	tolerance := nt.searchTolerance(decrement)

	// Along the line, the l2 term falls at the rate l2·(start − t·squares).
	penalised := nt.withoutIntercepts(nt.step)
	start := kernel.Dot(penalised, nt.centre) + kernel.Dot(penalised, nt.offset)
	squares := kernel.Dot(penalised, penalised)

	t, low, high := 1.0, 0.0, math.Inf(1)
	for try := 0; ; try++ {
		descent, curvature := nt.loss.along(-t, nt.change)
		descent += nt.p.L2 * (start - t*squares)
		curvature += nt.p.L2 * squares
		kernel.Combine(nt.trial, kernel.Splat(-t), nt.step, kernel.One, nt.offset)
		if nt.envelope != nil {
			nt.envelope.evaluate(nt.centre, nt.trial)
			slope, penaltyCurvature := nt.envelope.along(nt.step)
			descent, curvature = descent+slope, curvature+penaltyCurvature
			nt.work += proxWork * float64(nt.d)
		}
		if math.Abs(descent) <= tolerance || try == maxSearches || nt.ctx.Err() != nil {
			break
		}
		if descent > 0 {
			low = t
		} else {
			high = t
		}
		t = safeguard(t+descent/curvature, low, high)
	}
	copy(nt.offset, nt.trial)
	kernel.Add(nt.loss.u, kernel.Splat(-t), nt.change)
	nt.loss.update()
	return t
}

// searchTolerance is the derivative along the line at which its search may stop.
func (nt *newton) searchTolerance(decrement float64) float64 {
	tolerance := kinkedSearch * decrement
	if nt.isSmooth() {
		tolerance = smoothSearch * decrement
	}
	for j, v := range nt.step { // the derivative is no better known than the gradient
		tolerance += nt.noise[j] * math.Abs(v)
	}
	return tolerance
}

// safeguard keeps a guess t at a root inside its bracket, which it otherwise bisects on a log scale.
func safeguard(t, low, high float64) float64 {
	const mostGrowth, mostShrinking = 10, 8
	switch {
	case math.IsInf(high, 1):
		return min(t, mostGrowth*low)
	case low < t && t < high:
		return t
	}
	return max(math.Sqrt(low*high), high/mostShrinking)
}

// decrementGap returns the gap of the stationary candidate just assessed, or ½·gᵀH⁺g on its active face if less.
// A duality gap is linear in the rounding of g, and there is none without a penalty or a set.
func (nt *newton) decrementGap(c candidate) float64 {
	enough := c.gap <= c.rounding && (nt.envelope != nil || nt.p.L2 > 0)
	noiseFree := c.value < nearRounding*c.rounding // then g is too near its noise to measure anything
	if nt.kinked || enough || noiseFree {
		return c.gap
	}
	nt.hessian.update(nt.loss.curvatures, nt.leastDamping())
	target := finalResidual
	if nt.p.L2 > 0 { // a faint part of g may lie where only l2 curves f
		target = faintShare * c.excess
	}
	if !nt.hessian.solve(nt.step, nt.gradient, target) {
		return c.gap
	}
	return min(c.gap, math.Abs(kernel.Dot(nt.step, nt.gradient))/2)
}
