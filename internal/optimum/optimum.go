// Package optimum finds a problem's least value with a solver of its own, and certifies it.
//
// One method serves every problem. The method of multipliers (this file) rounds off the kinks of the loss (loss.go)
// and of the l1 term or the set (envelope.go). Newton's method (newton.go) minimises what results, by
// conjugate gradients (hessian.go) that turn to a Cholesky factor when it pays (precondition.go).
package optimum

import (
	"context"
	"errors"
	"math"
	"slices"

	"richex/internal/parallel"
	"richex/internal/problems"
)

// An Optimum is the best point found, and how far it can be trusted. Every number is finite.
type Optimum struct {
	X           []float64 // feasible
	Value       float64   // f(X)
	Certificate float64   // bounds or estimates f(X) − f*
	Attained    bool      // false if f only tends to f*, as x grows without bound
	Unique      bool      // true if no other point is shown or suspected to be a minimiser
	// Floor is the level below which f(x) − Value means nothing. DistanceFloor is that for ‖x − X‖, or 0 unless Unique.
	Floor, DistanceFloor float64
}

const (
	maxRounds    = 60
	maxIdle      = 6 // rounds at maxStiffness that may pass without progress
	maxStiffness = 1e11
)

// Bytes is the memory that Solve needs beside the problem's own.
func Bytes(p *problems.Problem) float64 {
	n, d := p.A.Dims()
	size := float64(min(n+n/2, d, maxFactorSize(p.A)) + 16)
	return 8*(9*float64(n)+24*float64(d)) + 4*size*size + 2e6
}

// Solve minimises p. The work is bounded, and the result does not depend on the clock or on the number of workers.
func Solve(ctx context.Context, pool *parallel.Pool, p *problems.Problem) (*Optimum, error) {
	s := newSolver(ctx, pool, p)
	best := s.assess(p.Start())
	if math.IsInf(best.value+slices.Max(s.columns), 0) || math.IsNaN(best.value) {
		return nil, errors.New("the data is too large for float64: its squares overflow; scale it down")
	}
	best = s.improve(best)
	o := &Optimum{X: best.x, Value: best.value, Certificate: best.gap, Attained: true}
	if s.plain() && p.L2 == 0 && p.Loss.Classifies() {
		o.Attained = !s.recedes(best.x)
	}
	o.Floor = max(o.Certificate, best.rounding)
	if o.Attained {
		o.Unique, o.DistanceFloor = s.isolation(best)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return o, nil
}

// improve runs the method of multipliers (Hestenes and Powell, 1969), stiffer in each round.
func (s *solver) improve(best candidate) candidate {
	lowest, idle := best.value-best.gap, 0 // lowest is a lower bound on f*
	stiffness := T0
	for last, round := best, 0; round < maxRounds && idle < maxIdle && !s.spent(); round++ {
		s.recentre(last.x, stiffness)
		steps, settled := s.minimise()
		next := s.assess(s.feasible())
		if Trace {
			println("round", round, "steps", steps, settled, "stiff", stiffness, "gap", next.gap, "rounding", next.rounding, "excess", next.excess, "work", s.work, "cg", s.CG, "factors", s.Factors)
		}
		if s.plain() && settled {
			next.gap = s.decrement(next)
			next.converged = true
			return next
		}
		stalled := next.gap > last.gap/4
		if next.excess <= maxExcess && (next.gap <= next.rounding || stalled && next.gap <= next.blur) {
			next.converged = true
			return next
		}
		if stalled && (stiffness == maxStiffness || next.gap <= next.blur) {
			idle++
		}
		if next.value <= best.value+next.rounding {
			best = next
		}
		if bound := next.value - next.gap; bound > lowest {
			lowest = bound
		}
		last, stiffness = next, min(T1*stiffness, maxStiffness)
	}
	best.gap = max(best.value-lowest, 0)
	return best
}

var Trace bool
var T0, T1, T2, T3, T4 = 1.0, 10.0, 1.0, 0.01, 0.01
