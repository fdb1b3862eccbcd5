package optimum

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

const (
	eps  = 0x1p-52
	tiny = 1e-300 // keeps a divisor positive
)

// Work is counted in readings of one dense entry, some ten billion a second.
const (
	minBudget = 6e10
	minPasses = 4000 // over the data, that the budget always allows
	rowWork   = 8    // of a scalar operation on one row or column
	callWork  = 5000 // of starting any product
)

// A solver holds the point x = centre + offset.
// Keeping the two apart lets stiff terms see steps far below the rounding of x.
type solver struct {
	job
	p          *problems.Linear
	n, columns int // of A
	classes    int // the scores of a row: 1 unless the loss takes several
	d          int // the coordinates of x: one class's weights after another

	intercepts []int     // the coordinates that the penalties leave out
	l2         []float64 // the l2 term's weight on each coordinate

	work, budget float64
	pass         float64 // the work of one product with A
	metered      float64 // the part of work that the meter has counted
	leads        bool    // whether its accuracy is that of the whole job

	meanSquares []float64 // of each coordinate's column: they make every step independent of the columns' units
	underflows  bool      // whether some column is too small to square

	centre, offset []float64
	stiffness      float64 // the augmented Lagrangian's σ, in units of the typical curvature
	loss           *lossTerm
	envelope       *envelope   // nil without an l1 term or a set
	working        *workingSet // the last that sift solved, or nil
	gradient       []float64
	noise          []float64 // the rounding in gradient
	hessian        *hessian
	step, change   []float64 // in x, and in A·x
	dampingScale   float64   // the damping is dampingScale·steepness, as a share of the typical curvature
}

// A job is what all the solvers of one call of Solve share.
type job struct {
	ctx     context.Context
	pool    *parallel.Pool
	penalty penalty
	meter   *meter
}

func (shared job) newSolver(p *problems.Linear) *solver {
	n, columns := p.A.Dims()
	classes, d := p.Scores(), p.Dim()
	s := &solver{
		job: shared, p: p, n: n, columns: columns, classes: classes, d: d, stiffness: 1, dampingScale: 1,
		intercepts: interceptsOf(p, shared.penalty), l2: slices.Repeat([]float64{p.L2}, d),
		meanSquares: kernel.Make(d), offset: kernel.Make(d), gradient: kernel.Make(d), noise: kernel.Make(d),
		step: kernel.Make(d), change: kernel.Make(n * classes),
	}
	for _, j := range s.intercepts {
		s.l2[j] = 0
	}
	const classesPerReading = 3 // that the vector lanes serve in the time of one
	readings := max(float64(classes)/classesPerReading, 1)
	s.pass = float64(p.A.Entries())*entryWork(p.A)*readings + rowWork*float64(n*classes+d) + callWork
	s.budget = max(minBudget, minPasses*s.pass)
	s.columnSquares(s.meanSquares[:columns], func(int) float64 { return 1 })
	for c := 1; c < classes; c++ {
		copy(s.meanSquares[c*columns:], s.meanSquares[:columns])
	}
	s.underflows = s.hasEntriesBelow(1 / maxSquare)
	typical := cmp.Or(floats.Sum(s.meanSquares)/float64(d), 1)
	for j, c := range s.meanSquares {
		s.meanSquares[j] = cmp.Or(c, typical)
	}
	s.loss, s.hessian = newLossTerm(s), newHessian(s)
	if s.penalty.prox != nil {
		s.envelope = newEnvelope(s.penalty, d, s.intercepts)
	}
	return s
}

// hasEntriesBelow reports whether a column whose mean square is under limit has an entry that is not 0.
func (s *solver) hasEntriesBelow(limit float64) bool {
	if floats.Min(s.meanSquares) >= limit {
		return false
	}
	var found atomic.Bool
	s.pool.Do(matrix.MaxParts, func(part int) {
		for i := part * s.n / matrix.MaxParts; i < (part+1)*s.n/matrix.MaxParts; i++ {
			columns, values := s.p.A.Row(i)
			for j, v := range values {
				if v*v > limit*float64(s.n) || v == 0 {
					continue
				}
				if columns != nil {
					j = int(columns[j])
				}
				if s.meanSquares[j] < limit {
					found.Store(true)
				}
			}
		}
	})
	return found.Load()
}

func entryWork(a matrix.Matrix) float64 {
	if _, sparse := a.(*matrix.Sparse); sparse {
		return 4
	}
	return 1
}

// plain reports whether f is smooth and has no set, so that Newton's method needs no multipliers.
func (s *solver) plain() bool { return s.envelope == nil && s.loss.smooth != nil }

func (s *solver) unpenalised() bool { return s.envelope == nil && s.p.L2 == 0 }

func (s *solver) spent() bool { return s.work > s.budget || s.ctx.Err() != nil }

// columnSquares sets dst[j] to the mean of weight(i)·a_ij².
func (s *solver) columnSquares(dst []float64, weight func(i int) float64) {
	clear(dst)
	for i := range s.n {
		w := weight(i) / float64(s.n)
		if w == 0 {
			continue
		}
		columns, values := s.p.A.Row(i)
		if columns == nil {
			for j, v := range values {
				dst[j] += w * v * v
			}
		}
		for e, j := range columns {
			dst[j] += w * values[e] * values[e]
		}
		s.work += 4 * float64(len(values))
	}
}

// overRows returns the means over the rows of two quantities, which task sums for a chunk of them.
func (s *solver) overRows(task func(first, end int) (a, b float64)) (a, b float64) {
	chunk := s.chunk()
	sums := make([][2]float64, (s.n+chunk-1)/chunk)
	s.pool.Do(len(sums), func(i int) { sums[i][0], sums[i][1] = task(i*chunk, min(i*chunk+chunk, s.n)) })
	for _, sum := range sums {
		a, b = a+sum[0], b+sum[1]
	}
	s.work += rowWork * float64(s.n*s.classes)
	return a / float64(s.n), b / float64(s.n)
}

// chunk is the number of rows in a task, whose scores stay in cache.
func (s *solver) chunk() int { return max(2048/s.classes/pieceRows, 1) * pieceRows }

// overScores is overRows for a task that takes each score alone, and sums one quantity for those in [from, to).
func (s *solver) overScores(task func(from, to int) float64) float64 {
	mean, _ := s.overRows(func(first, end int) (sum, _ float64) {
		for c := range s.classes {
			sum += task(c*s.n+first, c*s.n+end)
		}
		return sum, 0
	})
	return mean
}

// recentre starts a round at x, with the latest multipliers. The loss must hold A·x, as assess leaves it.
func (s *solver) recentre(x []float64) {
	s.centre = x
	clear(s.offset)
	s.loss.recentre(s.stiffness)
	if e := s.envelope; e != nil {
		copy(e.lastDual, e.dual)
		copy(e.forecast, e.dual)
		for j, c := range s.meanSquares {
			e.stiffness[j] = s.stiffness * (s.loss.level*c + s.l2[j])
		}
		e.evaluate(s.centre, s.offset)
	}
}

// feasible returns the point of the set that the current one stands for, with exact zeros.
func (s *solver) feasible() []float64 {
	x := kernel.Make(s.d)
	if s.envelope == nil {
		return floats.AddTo(x, s.centre, s.offset)
	}
	copy(x, s.envelope.nearest)
	s.penalty.restore(x)
	return x
}

// differentiate sets the gradient and its noise from the loss's slopes, whose own error is slopeError.
// It returns the gradient's size in units of its noise.
func (s *solver) differentiate(slopeError float64) (excess float64) {
	s.p.Stack().MulTransposed(s.pool, s.gradient, s.loss.slopes)
	s.work += s.pass
	sumError := s.sumError()
	for j, c := range s.meanSquares {
		ridge, dual := s.l2[j]*(s.centre[j]+s.offset[j]), 0.0
		if s.envelope != nil {
			dual = s.envelope.dual[j]
		}
		s.gradient[j] = s.gradient[j]/float64(s.n) + ridge + dual
		s.noise[j] = math.Sqrt(c)*(sumError*s.loss.slopeSize+slopeError) +
			2*eps*(math.Abs(ridge)+math.Abs(dual)) + tiny
	}
	s.removeShift(s.gradient)
	return s.excess(s.gradient)
}

// excess is √mean((gⱼ/noiseⱼ)²): the size of g in units of the gradient's noise.
func (s *solver) excess(g []float64) float64 {
	sum := 0.0
	for j, v := range g {
		v /= s.noise[j]
		sum += v * v
	}
	return math.Sqrt(sum / float64(s.d))
}

// termSize is √(Σ cⱼ·xⱼ²) for the columns' mean squares c.
// It is the typical size of the terms of aᵢ·x, to which its rounding is proportional.
func (s *solver) termSize(x []float64) float64 {
	sum := 0.0
	for j, v := range x {
		sum += s.meanSquares[j] * v * v
	}
	return math.Sqrt(sum)
}

// sumError is the relative rounding in a sum over the rows.
func (s *solver) sumError() float64 { return eps * (1 + math.Sqrt(float64(s.n))/16) }
