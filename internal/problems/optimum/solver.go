package optimum

import (
	"math"
	"sync"

	"richex/internal/problems"
)

// A solver chooses among the methods, and runs the method of multipliers.
// The methods hand a point to one another through the lagrangian, which holds it with its multipliers.
type solver struct {
	*lagrangian
	hessian    *hessian
	newton     *newton
	working    *workingSet       // the last that sift solved, or nil
	dependence func() dependence // of the columns, which the first call examines
}

func (shared job) newSolver(p *problems.Linear) *solver {
	lg := newLagrangian(newModel(shared, p))
	h := newHessian(lg)
	return &solver{lagrangian: lg, hessian: h, newton: newNewton(h), dependence: sync.OnceValue(lg.examineColumns)}
}

// search goes from the start, just assessed, to the best candidate, by the methods that suit the problem.
func (s *solver) search(start candidate) candidate {
	last, best, canFinish := s.headStart(start)
	s.keepMultipliers()
	if canFinish && !last.converged {
		last = s.solveByMultipliers(last)
	}
	if last.converged {
		return last
	}
	best = last.with(best)
	if s.kinked && best.gap > max(usefulGap*best.value, best.rounding) && !s.willSolveAgain() {
		return s.newton.repair(best)
	}
	return best
}

// headStart runs the methods that get near the solution of a large problem sooner than the method of multipliers.
// It returns the candidate at which it leaves the lagrangian, the best one, and whether that method can go on.
func (s *solver) headStart(start candidate) (last, best candidate, canFinish bool) {
	last, best = start, start
	if usesInteriorPoints(s.p, s.penalty) {
		last, canFinish = solveByInteriorPoints(s.hessian)
		return last, best, canFinish
	}
	if ascends(s.p, s.penalty) {
		last, best = ascend(s.lagrangian, start)
		if !last.converged && s.penalty.thresholds && best.gap > roughGap*best.value {
			last, best = solveByPrimalDual(s.lagrangian, best)
		}
	}
	if !last.converged && sifts(s.p, s.penalty) && !s.spent() {
		last = s.sift(last)
	}
	return last, best, true
}

const (
	stiffening    = 10   // from one round to the next: the usual factor (Nocedal and Wright, section 17.4)
	maxStiffness  = 1e11 // leaves a Newton step about five of its sixteen digits
	warmStiffness = 1e3  // the most with which to go on from a point that is only near the solution
	minProgress   = 4    // the factor by which a round must cut the gap, or else it has stalled
	maxIdle       = 5    // rounds that may stall, once stiffening cannot help
	maxRounds     = 60   // a safeguard: eleven reach maxStiffness
)

// solveByMultipliers runs the method of multipliers (Hestenes and Powell, 1969) from the candidate just assessed.
// A round minimises the lagrangian, and takes its slopes as the next multipliers. Each round is stiffer than the last.
func (s *solver) solveByMultipliers(start candidate) candidate {
	last, best := start, start
	lowerBound, idle := start.lowerBound(), 0
	for round := 0; round < maxRounds && idle < maxIdle && !s.spent(); round++ {
		next, stationary := s.round(last.x)
		if s.loss.vanished() {
			next.gap, next.strict = next.value, next.value
			return next
		}
		if !s.isSmooth() {
			s.noteError(next.gap / next.rounding)
		}
		stalled := next.gap >= last.gap/minProgress
		if stationary && (next.gap <= next.rounding || stalled && next.gap <= next.gapError) {
			next.converged = true
			return next
		}
		stiffeningIsVain := s.stiffness == maxStiffness || next.gap <= next.gapError || s.isSmooth()
		if stalled && next.excess >= last.excess/minProgress && stiffeningIsVain {
			idle++
		}
		if next.value <= best.value+best.rounding {
			best = next
		}
		if next.lowerBound() > lowerBound {
			lowerBound = next.lowerBound()
		}
		last = next
		s.stiffness = min(stiffening*s.stiffness, maxStiffness)
	}
	best.strict = min(best.strict, max(best.value-lowerBound, 0))
	best.gap = best.strict
	return best
}

// round minimises the lagrangian from x. It reports whether only rounding is left of the gradient.
func (s *solver) round(x []float64) (next candidate, stationary bool) {
	s.recentre(x)
	settled := s.newton.minimise(driftShare)
	next = s.assess(s.feasible())
	stationary = next.excess <= maxExcess
	if s.isSmooth() {
		stationary = settled
	}
	if stationary {
		next.gap = s.newton.decrementGap(next)
	}
	return next, stationary
}

// conclude describes the candidate at which the solver was left.
// It reports whether a flat direction puts its certificate in doubt.
func (s *solver) conclude(best candidate) (o *Optimum, doubtful bool) {
	o = &Optimum{X: best.x, Value: best.value, Certificate: best.gap, Attained: true}
	doubtful = best.strict > best.rounding && !s.loss.vanished()
	curvature := 0.0
	if doubtful || !s.hasFreeShift() {
		var distance float64
		distance, curvature = newSensitivity(s).distanceFloor(best)
		if distance < math.Inf(1) && !s.hasFreeShift() {
			o.Unique, o.DistanceFloor = true, distance
		}
	}
	if tail, found := findRecession(s.hessian, best.x); found {
		// Along an exponential tail, Newton's model sees half of what is left.
		o = &Optimum{X: best.x, Value: best.value, Certificate: min(max(2*best.gap, tail), best.value)}
	}
	o.Floor = max(o.Certificate, best.rounding)
	return o, doubtful && curvature < wellConditioned
}
