// Package optimum finds a problem's least value with a solver of its own, and certifies it.
//
// A problem that is written as formulas has its own file, own.go. One method serves every linear model:
//   - The method of multipliers (this file) rounds off the kinks of the loss (loss.go) and the penalty (envelope.go).
//   - Newton's method (newton.go) minimises what results, by conjugate gradients (hessian.go) that turn to a
//     Cholesky factor when it pays (precondition.go).
//   - The certificate (certificate.go) judges the result without trusting the method.
//   - Several classes (classes.go) and an intercept (intercept.go) fit the same method.
//   - Coordinate ascent (ascent.go) and a working set of columns (sift.go) give it a head start on large data.
//     Where ascent crawls on a linear program, a primal-dual method (primaldual.go) takes its place.
//   - Nearly dependent columns get a second solve (collinear.go).
//
// penalty.go lists the penalties that it knows, and contract.go what it needs of a loss. It refuses all else.
package optimum

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// An Optimum is the best point found, and how far it can be trusted. Every number is finite.
type Optimum struct {
	X           []float64 // feasible
	Value       float64   // f(X)
	Certificate float64   // bounds or estimates f(X) − f*
	Attained    bool      // false if f only tends to f*, as x grows without bound
	Unique      bool      // true if X is the only minimiser, provably or numerically
	// Floor is the level below which f(x) − Value means nothing.
	// DistanceFloor is that for ‖x − X‖, or 0 unless Unique.
	Floor, DistanceFloor float64
	// Source is Given or Searched if the optimum has no certificate.
	Source string
}

// Bytes is the memory that Solve needs beside the problem's own.
func Bytes(f problems.Objective) float64 {
	if own, ok := f.(*problems.Own); ok {
		return ownBytes(own)
	}
	p := f.(*problems.Linear)
	n, d := p.A.Dims()
	g, _ := describe(p) // Solve reports the error
	bytes, classes := 0.0, float64(p.Scores())
	if used, pays := usedColumns(p, g); pays {
		bytes, d = (5+8*classes)*float64(d)+2*float64(p.A.Bytes()), len(used.Kept)
	}
	if sifts(p, g) {
		bytes += float64(p.A.Bytes()) / 2
	}
	if _, sparse := p.A.(*matrix.Sparse); sparse && sifts(p, g) {
		bytes += 2 * float64(p.A.Bytes()) // the working set may have most entries, and its operator copies them
	}
	size := float64(min((n+n/2)*p.Scores(), d*p.Scores(), maxFactorSize(p.A)) + 2*width)
	solver := 8*(13*float64(n)+29*float64(d))*classes + 4*size*size
	if p.Classes > 0 { // a block of the factor, its sides, and the vectors as panels
		solver += 4*size*size + 24*size*classes + 16*float64(d)*(classes+width)
	}
	if ascends(p, g) { // its active rows, and three points
		solver += 104*float64(n) + 24*float64(d)*float64(max(kernel.Padded(p.Classes), 1))
	}
	if ascends(p, g) && g.thresholds { // the primal-dual method's three points, with their products
		solver += 48 * float64(n+d) * classes
	}
	if rotated := rotatedBytes(p, g); rotated > 0 {
		bytes += rotated + solver
	}
	if d > n && spectrumBytes(p) > 0 { // the scaled columns, and their singular vectors
		bytes += float64(p.A.Bytes()) + spectrumBytes(p)
	}
	return bytes + solver + spectrumBytes(p) + 8e6
}

// Solve minimises f, or refuses a loss, penalty or set that it does not know.
// The work is bounded, and the result does not depend on the clock or on the number of workers.
//
// Unless it is nil, progress is called several times a second, never concurrently, with a rough share of the
// job that never falls.
func Solve(ctx context.Context, pool *parallel.Pool, f problems.Objective, progress func(done float64)) (*Optimum, error) {
	if own, ok := f.(*problems.Own); ok {
		return ofOwn(ctx, pool, own, progress)
	}
	p := f.(*problems.Linear)
	g, err := describe(p)
	if err = cmp.Or(err, checkLoss(p.Loss)); err != nil {
		return nil, err
	}
	j := job{ctx: ctx, pool: pool, penalty: g, meter: &meter{}}
	defer j.meter.reportTo(progress)()
	used, pays := usedColumns(p, g)
	if !pays {
		return j.solve(p)
	}
	o, err := j.solve(restrict(pool, p, used))
	if err != nil {
		return nil, err
	}
	o.X = used.Widen(o.X, p.Scores())
	return o, nil
}

// maxSquare and its inverse bound the mean squares of the columns and the targets, so that no product overflows.
const maxSquare = 1e240

func (shared job) solve(p *problems.Linear) (*Optimum, error) {
	s := shared.newSolver(p)
	s.meter.budget = s.budget
	start := candidate{x: p.Start()}
	start.value = p.Value(s.pool, start.x)
	start.gap, start.strict = start.value, start.value // no loss is negative
	if !(start.value+floats.Max(s.meanSquares) < maxSquare) || s.underflows {
		return nil, errors.New("the data is too extreme to find the optimum: " +
			"a column or the targets are beyond 1e±120; rescale the data")
	}
	best := s.search(start)
	o, doubtful := s.conclude(best)
	if doubtful {
		o = s.reconsider(o, best)
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	s.meter.finish()
	return o, nil
}

// search goes from the start to the best candidate, by the methods that suit the problem.
func (s *solver) search(start candidate) candidate {
	s.leads = true
	last, best := start, start
	if ascends(s.p, s.penalty) {
		if last, best = s.ascend(start); last.converged {
			return last
		}
		if s.penalty.thresholds && best.gap > roughGap*best.value {
			last, best = s.solveByPrimalDual(best)
		}
	} else {
		last = s.assess(start.x)
	}
	if sifts(s.p, s.penalty) && !s.spent() {
		last = s.sift(last)
	}
	if last = s.improve(last); last.converged {
		return last
	}
	return last.with(best)
}

// FeasibleValue is f at a point x that counts as feasible, given value = f(x).
//
// Such a point may lie outside the set by rounding, and where the gradient is large that takes f below f* by
// more than the floor. The value is then that of the nearest point of the set.
func (o *Optimum) FeasibleValue(pool *parallel.Pool, p problems.Objective, x []float64, value float64) float64 {
	if !(value < o.Value-o.Floor) || p.Set() == nil {
		return value
	}
	nearest := slices.Clone(x)
	p.Set().Project(nearest)
	return problems.Value(pool, p, nearest)
}

// conclude describes the candidate that improve returned.
// It reports whether a flat direction puts its certificate in doubt.
func (s *solver) conclude(best candidate) (o *Optimum, doubtful bool) {
	o = &Optimum{X: best.x, Value: best.value, Certificate: best.gap, Attained: true}
	doubtful = best.strict > best.rounding && !s.loss.vanished()
	curvature := 0.0
	if doubtful || !s.hasFreeShift() {
		var distance float64
		if distance, curvature = s.isolation(best); distance < math.Inf(1) && !s.hasFreeShift() {
			o.Unique, o.DistanceFloor = true, distance
		}
	}
	if tail, found := s.recedes(best.x); found {
		// Along an exponential tail, Newton's model sees half of what is left.
		o = &Optimum{X: best.x, Value: best.value, Certificate: min(max(2*best.gap, tail), best.value)}
	}
	o.Floor = max(o.Certificate, best.rounding)
	return o, doubtful && curvature < wellConditioned
}

const (
	maxRounds     = 60
	maxIdle       = 5 // rounds that may gain nothing, once stiffening cannot help
	maxStiffness  = 1e11
	warmStiffness = 1e3 // the most with which to go on from a point that is only near the solution
	stiffening    = 10  // from one round to the next
	minProgress   = 4   // the factor by which a round must cut the gap, or else it has stalled
)

// improve runs the method of multipliers (Hestenes and Powell, 1969) from the candidate just assessed.
// Each round is stiffer than the last.
func (s *solver) improve(best candidate) candidate {
	lowest, idle := best.bound(), 0 // lowest is a lower bound on f*
	for last, round := best, 0; round < maxRounds && idle < maxIdle && !s.spent(); round++ {
		s.recentre(last.x)
		settled := s.minimise()
		next := s.assess(s.feasible())
		stationary := next.excess <= maxExcess
		if s.plain() {
			stationary = settled
		}
		if stationary {
			next.gap = s.sharpen(next)
		}
		if s.loss.vanished() {
			next.gap, next.strict = next.value, next.value
			return next
		}
		if !s.plain() {
			s.noteError(next.gap / next.rounding)
		}
		stalled := next.gap >= last.gap/minProgress
		if stationary && (next.gap <= next.rounding || stalled && next.gap <= next.gapError) {
			next.converged = true
			return next
		}
		stiffeningIsVain := s.stiffness == maxStiffness || next.gap <= next.gapError || s.plain()
		if stalled && next.excess >= last.excess/minProgress && stiffeningIsVain {
			idle++
		}
		if next.value <= best.value+best.rounding {
			best = next
		}
		if next.bound() > lowest {
			lowest = next.bound()
		}
		last, s.stiffness = next, min(stiffening*s.stiffness, maxStiffness)
	}
	best.strict = min(best.strict, max(best.value-lowest, 0))
	best.gap = best.strict
	return best
}
