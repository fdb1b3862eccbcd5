// Package optimum finds a problem's least value with a solver of its own, and certifies it.
//
// A problem that is written as formulas has its own file, own.go. One method serves every linear model:
//   - The method of multipliers (solver.go) rounds off the kinks of the loss (loss.go) and of the penalty (envelope.go).
//     Their sum is the augmented Lagrangian (lagrangian.go).
//   - Newton's method (newton.go) minimises what results, by conjugate gradients (hessian.go) that turn to a
//     Cholesky factor when it pays (precondition.go, cost.go).
//   - The certificate (certificate.go) judges the result without trusting the method.
//   - A large kinked loss without a penalty starts with interior points (interior.go).
//   - If the search stops short on a kinked loss, its certificate comes from repaired multipliers (repair.go).
//   - Several classes (classes.go) and an intercept (intercept.go) fit the same method.
//   - Coordinate ascent (ascent.go) and a working set of columns (sift.go) give it a head start on large data.
//     Where ascent crawls on a linear program, a primal-dual method (primaldual.go) takes its place.
//   - The result is then examined: is the minimum attained (recession.go), and is the minimiser unique (sensitivity.go)?
//     Nearly dependent columns get a second solve (collinear.go), or a stricter certificate (nullspace.go).
//
// model.go holds what all of these read, work.go the budget that they share, and memory.go their limits in bytes.
//
// penalty.go and loss.go list the penalties and losses that it knows. It refuses all else.
package optimum

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	if err := cmp.Or(err, checkLoss(p.Loss)); err != nil {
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

// restrict returns p on some of its columns.
func restrict(pool *parallel.Pool, p *problems.Linear, columns matrix.Columns) *problems.Linear {
	part := *p
	part.A = columns.From(p.A)
	part.Op = matrix.NewOperator(pool, part.A)
	return &part
}

// usedColumns is matrix.UsedColumns, unless empty columns may take weight.
func usedColumns(p *problems.Linear, g penalty) (used matrix.Columns, pays bool) {
	if g.fixesSum {
		return used, false
	}
	return matrix.UsedColumns(p.A)
}

// maxSquare and its inverse bound the mean squares of the columns and the targets, so that no product overflows.
const maxSquare = 1e240

func (shared job) solve(p *problems.Linear) (*Optimum, error) {
	s := shared.newSolver(p)
	s.meter.budget, s.outermost = s.budget, true
	start := s.assess(p.Start())
	if !(start.value+floats.Max(s.meanSquares) < maxSquare) || s.underflows {
		return nil, errors.New("the data is too extreme to find the optimum: " +
			"a column or the targets are beyond 1e±120; rescale the data")
	}
	best := s.search(start)
	o, doubtful := s.conclude(best)
	if doubtful {
		o = review{s, o, best}.reconsider()
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	s.meter.finish()
	return o, nil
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
