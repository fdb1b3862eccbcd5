// Package optimum finds a problem's least value with a solver of its own, and certifies it.
//
// One method serves every problem. The method of multipliers (this file) rounds off the kinks of the loss (loss.go)
// and of the l1 term or the set (envelope.go). Newton's method (newton.go) minimises what results, by
// conjugate gradients (hessian.go) that turn to a Cholesky factor when it pays (precondition.go).
package optimum

import (
	"context"
	"errors"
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

// Bytes is the memory that Solve needs beside the problem's own.
func Bytes(p *problems.Problem) float64 {
	n, d := p.A.Dims()
	bytes := 0.0
	if used := usedColumns(p); used != nil {
		bytes, d = 13*float64(d)+2*float64(p.A.Bytes()), len(used)
	}
	size := float64(min(n+n/2, d, maxFactorSize(p.A)) + 2*width)
	return bytes + 8*(10*float64(n)+28*float64(d)) + 4*size*size + 2e6
}

// Solve minimises p. The work is bounded, and the result does not depend on the clock or on the number of workers.
func Solve(ctx context.Context, pool *parallel.Pool, p *problems.Problem) (*Optimum, error) {
	used := usedColumns(p)
	if used == nil {
		return solve(ctx, pool, p)
	}
	o, err := solve(ctx, pool, restrict(pool, p, used))
	if err != nil {
		return nil, err
	}
	o.X = widen(p, used, o.X)
	o.Value = p.Value(pool, o.X)
	return o, nil
}

func solve(ctx context.Context, pool *parallel.Pool, p *problems.Problem) (*Optimum, error) {
	s := newSolver(ctx, pool, p)
	best := s.assess(p.Start())
	if !(best.value+slices.Max(s.columns) < 1e280) {
		return nil, errors.New("the data is too large to find the optimum: its squares overflow; scale it down")
	}
	s.stiffness = T0
	if s.wide() {
		best = s.sift(best)
	}
	best = s.improve(best)
	o := &Optimum{X: best.x, Value: best.value, Certificate: best.gap, Attained: true}
	if s.plain() && p.L2 == 0 && p.Loss.Classifies() && s.recedes(best.x) {
		// Along an exponential tail, Newton's model sees half of what is left.
		o.Attained, o.Certificate = false, min(2*best.gap, best.value)
	} else {
		o.Unique, o.DistanceFloor = s.isolation(best)
	}
	o.Floor = max(o.Certificate, best.rounding)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return o, nil
}

const (
	maxRounds    = 60
	maxIdle      = 5 // rounds that may gain nothing, once stiffening cannot help
	maxStiffness = 1e11
)

// improve runs the method of multipliers (Hestenes and Powell, 1969) from the candidate just assessed, stiffer in each round.
func (s *solver) improve(best candidate) candidate {
	lowest, idle := best.value-best.gap, 0 // lowest is a lower bound on f*
	for last, round := best, 0; round < maxRounds && idle < maxIdle && !s.spent(); round++ {
		s.recentre(last.x)
		settled := s.minimise()
		next := s.assess(s.feasible())
		stationary := next.excess <= maxExcess || s.plain() && settled
		if stationary && s.loss.smooth != nil && next.gap > next.rounding {
			next.gap = min(next.gap, s.decrement())
		}
		if Trace {
			println("round", round, "steps", Steps, settled, "stiff", s.stiffness, "gap", next.gap, "rounding", next.rounding, "excess", next.excess, "work", s.work, "cg", s.CG, "factors", s.Factors)
		}
		if s.loss.vanished() {
			return next
		}
		stalled := next.gap >= last.gap/4
		if stationary && (next.gap <= next.rounding || stalled && next.gap <= next.blur) {
			next.converged = true
			return next
		}
		if stalled && (s.stiffness == maxStiffness || next.gap <= next.blur || s.plain()) {
			idle++
		}
		if next.value <= best.value+best.rounding {
			best = next
		}
		if bound := next.value - next.gap; bound > lowest {
			lowest = bound
		}
		last, s.stiffness = next, min(T1*s.stiffness, maxStiffness)
	}
	best.gap = max(best.value-lowest, 0)
	return best
}

var Trace bool
var T9 float64
var T5, T6, T7, T8 = 1e12, 1e9, 0.0, 0.0
var Steps, Work float64
var T0, T1, T2, T3, T4 = 1.0, 10.0, 1.0, 0.01, 0.01
