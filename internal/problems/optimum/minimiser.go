package optimum

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/random"
)

// recedes reports whether a smooth classification loss falls for ever along some direction: one
// that raises some margins and lowers none. If so, x has gone far along it, and those rows have almost no slope.
// The direction is the part of x that the other rows do not see; a row that it harms joins them.
// It also returns the loss that is left on the rows whose margins rise.
func (s *solver) recedes(x []float64) (tail float64, found bool) {
	const (
		faint       = 1e-6  // a slope below this may lie on the tail
		unseen      = 1e-13 // a margin below this share of its terms is rounding
		minGain     = 0.1   // in some margin, for the direction to count
		maxAttempts = 12
		tolerance   = 1e-9 // of conjugate gradients
	)
	if !hasTail(s.p.Loss) {
		return 0, false
	}
	if !s.unpenalised() {
		return s.interceptRecedes(x)
	}
	s.loss.place(x)
	held, direction := s.unitWeights(), slices.Clone(x)
	for k, slope := range s.loss.slopes {
		if math.Abs(slope) < faint && !s.isTruth(k) {
			held[k] = 0
		}
	}
	for attempt := 0; attempt < maxAttempts && slices.Contains(held, 0) && s.ctx.Err() == nil; attempt++ {
		s.hessian.update(held, 0)
		s.hessian.multiply(s.gradient, direction)
		if seen := s.excess(s.gradient); seen > 0 {
			s.hessian.update(held, flat)
			s.hessian.renew()
			s.hessian.solve(s.step, s.gradient, tolerance*seen)
			floats.Sub(direction, s.step)
		}
		s.setMargins(direction)
		gain, harm, rounding := 0.0, 0.0, unseen*s.termSize(direction)
		for k, margin := range s.change {
			gain, harm = max(gain, margin), max(harm, -margin)
			if margin < -rounding {
				held[k] = 1
			}
		}
		if gain < minGain || harm <= rounding+unseen*gain {
			return s.lossOnRising(rounding + unseen*gain), gain >= minGain
		}
	}
	return 0, false
}

// isTruth reports whether score k is that of a row's true class, among several.
func (s *solver) isTruth(k int) bool { return s.classes > 1 && float64(k/s.n) == s.p.B[k%s.n] }

// setMargins sets s.change to the margins of a direction: b·u, or the lead of the true class over each class.
func (s *solver) setMargins(direction []float64) {
	s.p.Stack().Mul(s.pool, s.change, direction)
	if s.classes == 1 {
		floats.Mul(s.change, s.p.B)
		return
	}
	for i, truth := range s.p.B {
		own := s.change[int(truth)*s.n+i]
		for k := i; k < len(s.change); k += s.n {
			s.change[k] = own - s.change[k]
		}
	}
}

// lossOnRising is the share of f from the margins that s.change raises by more than rounding.
// That of a class in softmax is −log(1 − p), for its probability p.
func (s *solver) lossOnRising(rounding float64) (sum float64) {
	values := s.loss.curvatures
	s.p.Loss.Values(values, s.loss.u, s.p.B)
	for k, margin := range s.change {
		switch {
		case !(margin > rounding):
		case s.classes > 1:
			sum -= math.Log1p(-min(s.loss.slopes[k], 1))
		default:
			sum += values[k]
		}
	}
	return sum / float64(s.n)
}

const (
	// flat is the share of the typical curvature below which a direction counts as free.
	flat = 1e-13
	// firm is the share of the data's whole curvature above which l2 alone gives a fair bound on the distance.
	firm = 1e-5
	// responseTolerance is the share of a perturbation along any one direction that conjugate gradients may leave.
	responseTolerance = 1e-3
)

// isolation returns how far rounding may have left c from the only minimiser, or +Inf if there may be others.
// It also estimates the least curvature at c as a share of the typical one, or else returns 0.
//
// It perturbs the optimality conditions by their noise, with the active kinks and constraints held, and sees
// how far the solution moves. A free direction takes over that response, and shows in its low curvature.
func (s *solver) isolation(c candidate) (distance, curvature float64) {
	l2, size := s.p.L2, floats.Norm(c.x, 2)
	distance = math.Inf(1)
	if s.stronglyConvex() {
		distance = math.Sqrt(2 * max(c.gap, c.rounding) / l2)
	}
	if c.converged {
		var moved float64
		moved, curvature = s.response(c)
		distance = min(distance, moved)
	}
	return distance + 4*eps*size, curvature
}

// response is how far noise moves the converged candidate c, or +Inf if some direction is free.
// It also returns the curvature that way.
func (s *solver) response(c candidate) (moved, curvature float64) {
	l, h, perturbation := s.loss, s.hessian, s.gradient
	kinkSlope := 0.0 // the slope that the active kinks would gain, were they met exactly
	if l.smooth == nil {
		copy(s.change, l.u)
		l.subtractTargets(s.change)
		for k, residual := range s.change {
			if l.onKink(k) {
				kinkSlope += l.level * (math.Abs(residual) + c.rounding) / float64(s.n)
			}
		}
	}
	for j, g := range perturbation {
		s.noise[j] += math.Abs(g) + kinkSlope*math.Sqrt(s.meanSquares[j])
	}
	l2IsFirm := s.stronglyConvex() && s.p.L2 > firm*l.level*floats.Sum(s.meanSquares[:s.columns])
	if l2IsFirm && (s.plain() || ascends(s.p, s.penalty)) { // after ascent, a solve would cost more than all else
		return floats.Norm(s.noise, 2) / s.p.L2, firm
	}
	w := s.working
	if w != nil {
		w.takeMultipliers(s)
	}
	if s.holdActive(c.x); w != nil && s.holdsOutside(w) { // noise then moves only the working set
		return w.response(w.assess(w.kept.Narrow(c.x)))
	}
	h.update(l.curvatures, l.level*flat/10)
	free := 0
	for j, c := range s.meanSquares {
		if h.diagonal[j] < flat*l.level*c {
			free++
		}
	}
	if s.hasFreeShift() { // the solver keeps off those directions
		free -= cmp.Or(min(len(s.intercepts), 1), s.columns)
	}
	if free > h.rank+1 {
		return math.Inf(1), 0
	}
	rng, curvature := rand.New(random.Source(0, "shake")), 1.0
	for range min(1+300/s.d, 4) { // in few dimensions, one perturbation may happen to be gentle
		for j, noise := range s.noise {
			perturbation[j] = noise * rng.NormFloat64()
		}
		solved := h.solve(s.step, perturbation, responseTolerance/math.Sqrt(float64(s.d)))
		size := s.termSize(s.step)
		if work := kernel.Dot(s.step, perturbation); work < curvature*l.level*size*size {
			curvature = work / (l.level * size * size)
		}
		if !solved || curvature < flat {
			return math.Inf(1), 0
		}
		moved = max(moved, floats.Norm(s.step, 2))
	}
	return 4 * moved, curvature
}

// holdActive gives a curvature to each kink and constraint at x whose multiplier is clear of its limits,
// and none to the rest.
func (s *solver) holdActive(x []float64) {
	l, e := s.loss, s.envelope
	s.stiffness = 1
	s.recentre(x)
	for i := range l.lastDual {
		if !l.onKink(i) {
			l.curvatures[i] = 0
		}
	}
	if e == nil {
		return
	}
	held, dual, pressed := slices.Clone(e.curvatures), slices.Clone(e.lastDual), false
	for _, nudge := range []float64{nearRounding, -nearRounding, 0} {
		for j, z := range dual {
			e.lastDual[j] = z
			if held[j] > 0 {
				e.lastDual[j] += nudge * s.noise[j]
			}
			pressed = pressed || math.Abs(z) > nearRounding*s.noise[j]
		}
		e.evaluate(x, s.offset)
		for j, c := range e.curvatures {
			held[j] = min(held[j], c)
		}
	}
	copy(e.curvatures, held)
	if !pressed && !e.fixesSum {
		e.normalCurvature = 0
	}
}
