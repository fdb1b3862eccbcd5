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

// A job is what all the solvers of one call of Solve share.
type job struct {
	ctx     context.Context
	pool    *parallel.Pool
	penalty penalty
	meter   *meter
}

// A model is a problem with its sizes and scales. All the methods read it, and change only its account of work.
type model struct {
	job
	account
	p          *problems.Linear
	n, columns int  // of A
	classes    int  // the scores of a row: 1 unless the loss takes several
	d          int  // the coordinates of x: one class's weights after another
	kinked     bool // whether the loss is; if not, it is smooth

	intercepts  []int     // the coordinates that the penalties leave out
	l2          []float64 // the l2 term's weight on each coordinate
	meanSquares []float64 // of each coordinate's column: they make every step independent of the columns' units
	columnMeans []float64
	underflows  bool // whether some column is too small to square
}

func newModel(shared job, p *problems.Linear) *model {
	n, columns := p.A.Dims()
	classes, d := p.Scores(), p.Dim()
	m := &model{
		job: shared, account: newAccount(p), p: p, n: n, columns: columns, classes: classes, d: d, kinked: isKinked(p.Loss),
		intercepts: interceptsOf(p, shared.penalty), l2: slices.Repeat([]float64{p.L2}, d),
		meanSquares: kernel.Make(d), columnMeans: kernel.Make(columns),
	}
	for _, j := range m.intercepts {
		m.l2[j] = 0
	}
	p.Op.MulTransposed(m.pool, m.columnMeans, slices.Repeat([]float64{1 / float64(n)}, n))
	m.columnSquares(m.meanSquares[:columns], func(int) float64 { return 1 })
	for c := 1; c < classes; c++ {
		copy(m.meanSquares[c*columns:], m.meanSquares[:columns])
	}
	m.underflows = m.hasEntriesBelow(1 / maxSquare)
	typical := cmp.Or(floats.Sum(m.meanSquares)/float64(d), 1) // stands in for an empty column's
	for j, square := range m.meanSquares {
		m.meanSquares[j] = cmp.Or(square, typical)
	}
	return m
}

// unpenalised reports whether f is the mean loss alone, over all of space.
func (m *model) unpenalised() bool { return m.penalty.prox == nil && m.p.L2 == 0 }

// newScores returns a 0 for each score of each row.
func (m *model) newScores() []float64 { return kernel.Make(m.n * m.classes) }

// hasEntriesBelow reports whether a column whose mean square is under limit has an entry that is not 0.
func (m *model) hasEntriesBelow(limit float64) bool {
	if floats.Min(m.meanSquares) >= limit {
		return false
	}
	var found atomic.Bool
	m.pool.Do(matrix.MaxParts, func(part int) {
		for i := part * m.n / matrix.MaxParts; i < (part+1)*m.n/matrix.MaxParts; i++ {
			columns, values := m.p.A.Row(i)
			for j, v := range values {
				if v*v > limit*float64(m.n) || v == 0 {
					continue
				}
				if columns != nil {
					j = int(columns[j])
				}
				if m.meanSquares[j] < limit {
					found.Store(true)
				}
			}
		}
	})
	return found.Load()
}

// columnSquares sets dst[j] to the mean of weight(i)·a_ij².
func (m *model) columnSquares(dst []float64, weight func(i int) float64) {
	clear(dst)
	for i := range m.n {
		w := weight(i) / float64(m.n)
		if w == 0 {
			continue
		}
		columns, values := m.p.A.Row(i)
		if columns == nil {
			for j, v := range values {
				dst[j] += w * v * v
			}
		}
		for e, j := range columns {
			dst[j] += w * values[e] * values[e]
		}
		m.work += scalarWork * float64(len(values))
	}
}

// overRows returns the means over the rows of two quantities, which task sums for a chunk of them.
func (m *model) overRows(task func(first, end int) (a, b float64)) (a, b float64) {
	chunk := m.chunk()
	sums := make([][2]float64, (m.n+chunk-1)/chunk)
	m.pool.Do(len(sums), func(i int) { sums[i][0], sums[i][1] = task(i*chunk, min(i*chunk+chunk, m.n)) })
	for _, sum := range sums {
		a, b = a+sum[0], b+sum[1]
	}
	m.work += rowWork * float64(m.n*m.classes)
	return a / float64(m.n), b / float64(m.n)
}

// chunk is the number of rows in a task, whose scores stay in cache.
func (m *model) chunk() int {
	const cachedScores = 2048 // 16 kB, so that a task's few tables stay near the first-level cache
	return max(cachedScores/m.classes/pieceRows, 1) * pieceRows
}

// overScores is overRows for a task that takes each score alone, and sums one quantity for those in [from, to).
func (m *model) overScores(task func(from, to int) float64) float64 {
	mean, _ := m.overRows(func(first, end int) (sum, _ float64) {
		for c := range m.classes {
			sum += task(c*m.n+first, c*m.n+end)
		}
		return sum, 0
	})
	return mean
}

// termSize is √(Σ cⱼ·xⱼ²) for the columns' mean squares c.
// It is the typical size of the terms of aᵢ·x, to which its rounding is proportional.
func (m *model) termSize(x []float64) float64 {
	sum := 0.0
	for j, v := range x {
		sum += m.meanSquares[j] * v * v
	}
	return math.Sqrt(sum)
}

// sumError is the relative rounding in a sum over the rows. Its terms' errors add up as a random walk, like √n.
func (m *model) sumError() float64 { return eps * (1 + math.Sqrt(float64(m.n))/16) }
