package optimum

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/random"
)

// How far rounding may have left x from the minimiser is found by perturbing the optimality conditions by their noise,
// with the active kinks and constraints held, and seeing how far the solution moves: δx = H⁻¹·noise.
// If the minimiser is not unique, a free direction takes over that response, and shows in its low curvature.

const (
	// flat is the share of the typical curvature below which a direction counts as free: some 500 roundings.
	flat = 1e-13
	// firm is the share of the data's whole curvature above which l2 alone gives a fair bound on the distance.
	firm = 1e-5
	// responseTolerance is the share of a perturbation along any one direction that conjugate gradients may leave.
	responseTolerance = 1e-3
	// responseMargin widens a response, which is only a sample of the error.
	responseMargin = 4
)

// A sensitivity examines the point at which a solver was left. It overwrites the noise and the curvatures.
type sensitivity struct {
	*lagrangian
	hessian *hessian
	working *workingSet
}

func newSensitivity(s *solver) *sensitivity { return &sensitivity{s.lagrangian, s.hessian, s.working} }

// distanceFloor returns how far rounding may have left c from the only minimiser, or +Inf if there may be others.
// It also estimates the least curvature at c as a share of the typical one, or else returns 0.
func (s *sensitivity) distanceFloor(c candidate) (distance, curvature float64) {
	distance = math.Inf(1)
	if s.stronglyConvex() { // f(x) − f* ≥ l2·‖x − x*‖²/2
		distance = math.Sqrt(2 * max(c.gap, c.rounding) / s.p.L2)
	}
	if c.converged {
		var moved float64
		moved, curvature = s.response(c)
		distance = min(distance, moved)
	}
	return distance + responseMargin*eps*floats.Norm(c.x, 2), curvature
}

// response is how far noise moves the converged candidate c, or +Inf if some direction is free.
// It also returns the curvature that way.
func (s *sensitivity) response(c candidate) (moved, curvature float64) {
	l, w := s.loss, s.working
	s.addResidualsToNoise(c)
	l2IsFirm := s.stronglyConvex() && s.p.L2 > firm*l.typicalCurvature*floats.Sum(s.meanSquares[:s.columns])
	if l2IsFirm && (s.isSmooth() || ascends(s.p, s.penalty)) { // after ascent, a solve would cost more than all else
		return floats.Norm(s.noise, 2) / s.p.L2, firm
	}
	if w != nil {
		w.takeMultipliers(s.lagrangian)
	}
	s.holdActive(c.x)
	if w != nil && w.coversFreeCoordinates(s.lagrangian) { // noise then moves only the working set
		return newSensitivity(w.solver).response(w.assess(w.kept.Narrow(c.x)))
	}
	s.hessian.update(l.curvatures, l.typicalCurvature*flat/10)
	if s.freeCoordinates() > s.hessian.rank+1 { // the rows and a set's normal cannot hold them all
		return math.Inf(1), 0
	}
	return s.perturb()
}

// addResidualsToNoise counts what is left of the optimality conditions at c as noise.
func (s *sensitivity) addResidualsToNoise(c candidate) {
	l := s.loss
	kinkSlope := 0.0 // the slope that the active kinks would gain, were they met exactly
	if l.kinked {
		residuals := slices.Clone(l.u)
		l.subtractTargets(residuals)
		for k, residual := range residuals {
			if l.onKink(k) {
				kinkSlope += l.typicalCurvature * (math.Abs(residual) + c.rounding) / float64(s.n)
			}
		}
	}
	for j, g := range s.gradient {
		s.noise[j] += math.Abs(g) + kinkSlope*math.Sqrt(s.meanSquares[j])
	}
}

// freeCoordinates counts those that no penalty curves, less the classes' common shifts, which the solver keeps off.
func (s *sensitivity) freeCoordinates() (free int) {
	for j, square := range s.meanSquares {
		if s.hessian.diagonal[j] < flat*s.loss.typicalCurvature*square {
			free++
		}
	}
	switch {
	case !s.hasFreeShift():
		return free
	case s.intercepts != nil:
		return free - 1
	}
	return free - s.columns
}

// perturb is response for random perturbations. The curvature along a move δ is δ·H·δ over typicalCurvature·Σ cⱼ·δⱼ².
func (s *sensitivity) perturb() (moved, curvature float64) {
	rng := rand.New(random.Source(0, "shake"))
	perturbation, move := kernel.Make(s.d), kernel.Make(s.d)
	curvature = 1
	const fewDimensions, mostTrials = 300, 4 // in so few, one perturbation may happen to be gentle
	for range min(1+fewDimensions/s.d, mostTrials) {
		for j, noise := range s.noise {
			perturbation[j] = noise * rng.NormFloat64()
		}
		solved := s.hessian.solve(move, perturbation, responseTolerance/math.Sqrt(float64(s.d)))
		energy, size := kernel.Dot(move, perturbation), s.termSize(move)
		if energy < curvature*s.loss.typicalCurvature*size*size {
			curvature = energy / (s.loss.typicalCurvature * size * size)
		}
		if !solved || curvature < flat {
			return math.Inf(1), 0
		}
		moved = max(moved, floats.Norm(move, 2))
	}
	return responseMargin * moved, curvature
}

// holdActive gives a curvature to each kink and constraint at x whose multiplier is clear of its limits,
// and none to the rest.
func (s *sensitivity) holdActive(x []float64) {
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
	// A constraint is held if it stays active when its multiplier is nudged either way. The last turn restores it.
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
