package optimum

import (
	"math"

	"richex/internal/kernel"
)

const (
	maxSteps = 400 // of a round
	maxStall = 8   // steps too small to show in f that may fail to shrink the gradient
	// minDamping, a share of the typical curvature, keeps the Hessian definite.
	minDamping = 1e-20
)

// minimise takes Newton steps until the multipliers are worth updating, or until
// rounding stops all progress, which it reports as settled.
func (s *solver) minimise() (settled bool) {
	least, stall := math.Inf(1), 0
	for steps := 0; steps < maxSteps && !s.spent(); steps++ {
		Steps++
		excess := s.differentiate(s.loss.blur)
		if excess <= 1 || stall > maxStall || s.loss.vanished() {
			return true
		}
		steepness := s.steepness()
		if T9 >= 0 {
			s.loss.soften()
		}
		if T9 >= 0 && s.envelope != nil {
			s.envelope.soften()
		}
		damping := max(s.loss.level*s.caution*steepness, s.leastDamping())
		if s.loss.smooth == nil { // a long step's rounding, magnified by the kinks, must not outweigh the gradient
			damping += 100 * eps * s.loss.meanCurvature / excess
		}
		s.hessian.update(s.loss.curvatures, damping)
		tolerance := T3
		if s.plain() {
			tolerance = min(0.1, math.Sqrt(steepness))
		}
		s.hessian.solve(s.step, s.gradient, max(tolerance*excess, 0.5))
		decrement := kernel.Dot(s.step, s.gradient)
		if !(decrement > 0) {
			return false
		}
		length := s.advance(decrement)
		if length > 0.7 {
			s.caution = max(s.caution/max(4, length), 1e-10)
		} else if length < 0.3 {
			s.caution = min(s.caution*min(0.5/length, 4), T5)
		}
		if Trace {
			println("    excess", excess, "dec", decrement, "len", length, "caution", s.caution, "rows", len(s.hessian.rows), "cg", s.CG, s.Factors)
		}
		drift := s.loss.drift()
		if s.envelope != nil {
			drift += s.envelope.drift()
		}
		if max(length, 1)*decrement <= T4*drift {
			return false
		}
		if excess < least/2 {
			least, stall = excess, 0
		} else if decrement < 1e-3*eps*s.loss.slopeSize*s.loss.slopeSize/s.loss.level {
			stall++
		}
	}
	return false
}

// steepness is the gradient's size as a share of what it would be if its terms did not cancel.
// Damping in proportion to it keeps Newton's fast convergence (Li, Fukushima, Qi and Yamashita, 2004).
func (s *solver) steepness() float64 {
	sum := 0.0
	for j, g := range s.gradient {
		sum += g * g / s.columns[j]
	}
	return min(math.Sqrt(sum/float64(s.d))/(s.loss.slopeSize+1e-300), 1)
}

// advance moves against s.step to near the lowest point on that line, and returns by how many steps.
// It reads only derivatives, which stay accurate after differences in f are lost in rounding.
func (s *solver) advance(decrement float64) float64 {
	s.p.Op.Mul(s.pool, s.change, s.step)
	s.work += s.pass
	if s.envelope != nil {
		s.envelope.predict(s.step)
	}
	start := kernel.Dot(s.step, s.centre) + kernel.Dot(s.step, s.offset)
	squares, trial := kernel.Dot(s.step, s.step), s.hessian.direction
	tolerance := 0.01
	if s.plain() {
		tolerance = 0.1
	}
	t, low, high := 1.0, 0.0, math.Inf(1)
	for try := 0; ; try++ {
		descent, curvature := s.loss.along(-t, s.change)
		descent, curvature = descent+s.p.L2*(start-t*squares), curvature+s.p.L2*squares
		kernel.Combine(trial, kernel.Splat(-t), s.step, kernel.One, s.offset)
		if s.envelope != nil {
			s.envelope.evaluate(s.centre, trial)
			slope, bend := s.envelope.along(s.step)
			descent, curvature = descent+slope, curvature+bend
			s.work += 8 * rowWork * float64(s.d)
		}
		if math.Abs(descent) <= tolerance*decrement || try == 60 || s.ctx.Err() != nil {
			break
		}
		if descent > 0 {
			low = t
		} else {
			high = t
		}
		if t += descent / curvature; math.IsInf(high, 1) {
			t = min(t, 10*low)
		} else if !(low < t && t < high) {
			t = max(math.Sqrt(low*high), high/8)
		}
	}
	s.loss.predict(s.change, t)
	if e := s.envelope; e != nil {
		keep := T9 * (1 - min(t, 1))
		kernel.Combine(e.forecast, kernel.Splat(keep), e.forecast, kernel.Splat(1-keep), e.next)
	}
	copy(s.offset, trial)
	kernel.Add(s.loss.u, kernel.Splat(-t), s.change)
	s.loss.update()
	return t
}

// leastDamping keeps the gradient's noise from carrying x far along directions that A ignores.
func (s *solver) leastDamping() float64 {
	return 4*s.summing()*s.loss.slopeSize/(s.loss.unit+s.reach(s.centre)+s.reach(s.offset)) + minDamping*s.loss.level
}
