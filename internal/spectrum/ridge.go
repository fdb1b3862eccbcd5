package spectrum

import (
	"context"
	"math"
	"slices"

	"richex/internal/kernel"
	"richex/internal/matrix"
	"richex/internal/parallel"
)

// Ridge is the eigendecomposition of the smaller of AᵀA/n and AAᵀ/n. It is safe for concurrent use.
type Ridge struct {
	pool   *parallel.Pool
	op     *matrix.Operator
	n, d   int
	byRows bool // whether it is that of AAᵀ/n
	q      reflectors
	tree   *tree
	values []float64 // in the tree's order
	order  []int     // of the values, largest first
}

// FactorBytes is the memory that Factor takes for an n × d matrix. If d > n, it also holds a transposed copy for a while.
func FactorBytes(n, d int) float64 {
	size := float64(min(max(n, maxGradedWidth), d))
	return 8 * (3.5*size*size + 200*size + 2*width*float64(d))
}

// Factor decomposes a. If ctx ends first, the result means nothing.
func Factor(ctx context.Context, pool *parallel.Pool, a matrix.Matrix, op *matrix.Operator) *Ridge {
	n, d := a.Dims()
	careful := d <= max(n, maxGradedWidth) && graded(a)
	r := &Ridge{pool: pool, op: op, n: n, d: d, byRows: d > n && !careful}
	if r.byRows {
		a = a.Transpose()
	}
	gram := matrix.Gram(ctx, pool, a, nil)
	size, scale := gram.Rows, 0x1p-1000
	for i := range size {
		scale = max(scale, gram.Data[i*size+i])
	}
	kernel.Combine(gram.Data, kernel.Splat(1/scale), gram.Data, kernel.Zero, gram.Data)
	noise, lost := eps*(8+math.Sqrt(float64(max(n, d)))), 0.0
	if careful {
		r.values, r.tree = jacobi(ctx, gram, noise)
	} else {
		var off []float64
		r.q, r.values, off = tridiagonalise(ctx, pool, gram)
		r.tree = divide(ctx, pool, r.values, off, make([]float64, size*width))
		lost = noise * slices.Max(r.values)
	}
	for i, e := range r.values {
		if r.values[i] = e * (scale / float64(n)); e <= lost {
			r.values[i] = 0
		}
	}
	r.order = ascending(r.values)
	slices.Reverse(r.order)
	r.order = r.order[:min(n, d)]
	return r
}

// Eigenvalues returns the min(n, d) largest eigenvalues of AᵀA/n, in decreasing order. Those lost in rounding are 0.
func (r *Ridge) Eigenvalues() []float64 {
	return r.sorted(func(i int) float64 { return r.values[i] })
}

func (r *Ridge) sorted(value func(i int) float64) []float64 {
	sorted := make([]float64, len(r.order))
	for k, i := range r.order {
		if r.values[i] > 0 {
			sorted[k] = value(i)
		}
	}
	return sorted
}

// A Path gives the ridge solutions for one vector of targets b. It is safe for concurrent use.
type Path struct {
	r     *Ridge
	along []float64 // Aᵀb/n, or b/n if byRows, along each eigenvector
}

// Path prepares the solutions for the targets b.
func (r *Ridge) Path(b []float64) *Path {
	if !r.byRows {
		moments := kernel.Make(r.d)
		r.op.MulTransposed(r.pool, moments, b)
		b = moments
	}
	panel := kernel.Make(len(b) * width)
	for i, v := range b {
		panel[i*width] = v / float64(r.n)
	}
	for _, v := range slices.Backward(r.q) {
		reflect(panel, v)
	}
	r.tree.analyse(panel)
	return &Path{r, lane(panel, 0)}
}

// Coordinates returns uᵢ·b/√n for the left singular vector uᵢ of each of Eigenvalues, and 0 where that is 0.
// For b = A·w their squares sum to ‖A·w‖²/n.
func (p *Path) Coordinates() []float64 {
	return p.r.sorted(func(i int) float64 {
		if p.r.byRows {
			return p.along[i] * math.Sqrt(float64(p.r.n))
		}
		return p.along[i] / math.Sqrt(p.r.values[i])
	})
}

// At returns, for each λ, the x that minimises ‖Ax − b‖²/2n + λ‖x‖²/2; it has no part along an eigenvalue of 0.
// kernel.Width of them cost as much as one, and more are shared among the workers.
func (p *Path) At(lambdas ...float64) [][]float64 {
	r, solutions := p.r, make([][]float64, len(lambdas))
	r.pool.Do(kernel.Padded(len(lambdas))/width, func(task int) {
		mine := lambdas[task*width : min(task*width+width, len(lambdas))]
		panel := kernel.Make(len(r.values) * width)
		for i, e := range r.values {
			for t := 0; t < len(mine) && e > 0; t++ {
				panel[i*width+t] = p.along[i] / (e + mine[t])
			}
		}
		r.tree.synthesise(panel)
		for _, v := range r.q {
			reflect(panel, v)
		}
		if r.byRows {
			short := panel
			panel = kernel.Make(r.d * width)
			r.op.Pass(r.pool, width, panel, nil, func(b matrix.Block) { copy(b.U, short[b.First*width:]) })
		}
		for t := range mine {
			solutions[task*width+t] = lane(panel, t)
		}
	})
	return solutions
}

func lane(panel []float64, t int) []float64 {
	v := kernel.Make(len(panel) / width)
	kernel.Lane(v, panel, width, t)
	return v
}
