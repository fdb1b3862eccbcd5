package spectrum

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// A tier reaches down to a share of its top eigenvalue. The first keeps nine digits, and is all that most data needs.
const firstShare, laterShare = 1e-7, 1e-4

// Ridge is the eigendecomposition of the smaller of AᵀA/n and AAᵀ/n, as accurate as an SVD of A.
// It is safe for concurrent use.
//
// A Gram matrix loses its small eigenvalues to rounding. So it gives only the first tier of eigenpairs. The next tier
// comes from the Gram matrix of A on the span of the other eigenvectors, formed from A itself, and so on.
type Ridge struct {
	pool   *parallel.Pool
	op     *matrix.Operator
	n, d   int
	byRows bool // whether it is that of AAᵀ/n

	values []float64 // in no order; 0 where A·v is only rounding
	tiers  [][]int   // the places of the positive values, largest tier first

	first   eigenvectors
	small   []int     // the places that the first tier leaves
	vectors []float64 // by rows, the eigenvectors for those

	// Cancellation is the most by which the terms of A·v outweigh their sum, for a v after the first tier.
	// It is large if columns are nearly, but not exactly, dependent.
	Cancellation float64
}

// eigenvectors are those of one symmetric matrix.
type eigenvectors struct {
	q    reflectors
	tree *tree
}

// decompose returns the eigenpairs of g/n, and takes over g's memory.
func decompose(ctx context.Context, pool *parallel.Pool, g *matrix.Dense, n int) ([]float64, eigenvectors) {
	scale := 0x1p-1000
	for j := range g.Rows { // the largest entry of a Gram matrix is on its diagonal
		scale = max(scale, math.Abs(g.Data[j*g.Cols+j]))
	}
	kernel.Combine(g.Data, kernel.Splat(1/scale), g.Data, kernel.Zero, g.Data)
	q, values, off := tridiagonalise(ctx, pool, g)
	t := divide(ctx, pool, values, off, make([]float64, g.Rows*width))
	floats.Scale(scale/float64(n), values)
	return values, eigenvectors{q, t}
}

func (e eigenvectors) analyse(panel []float64) {
	e.q.applyTransposed(panel)
	e.tree.analyse([][]float64{panel}, 0)
}

// Factor decomposes a. If ctx ends first, the result means nothing.
func Factor(ctx context.Context, pool *parallel.Pool, a matrix.Matrix, op *matrix.Operator) *Ridge {
	n, d := a.Dims()
	r := &Ridge{pool: pool, op: op, n: n, d: d, byRows: d > n}
	if r.byRows {
		a = a.Transpose()
	}
	gram := matrix.Gram(ctx, pool, a)
	size := gram.Rows
	units, least := make([]float64, size), math.Inf(1)
	for j := range units {
		units[j] = gram.Data[j*size+j] / float64(r.n)
		if units[j] > 0 {
			least = min(least, units[j])
		}
	}
	r.values, r.first = decompose(ctx, pool, gram, r.n)
	r.tiers = make([][]int, 1)
	var small []int
	limit := firstShare * slices.Max(r.values)
	for i, e := range r.values {
		if e > limit && least < math.Inf(1) {
			r.tiers[0] = append(r.tiers[0], i)
		} else {
			r.values[i], small = 0, append(small, i)
		}
	}
	if len(r.tiers[0]) == 0 {
		return r
	}
	vectors := kernel.Make(len(small) * size)
	r.inSheaves(ctx, len(small), func(first, end int) {
		unpack(vectors, first, end, r.synthesise(unitPanels(size, small[first:end])...)...)
	})
	r.small, r.vectors = small, vectors
	for j := range units {
		units[j] = max(units[j], least)
	}
	for open := len(small); open > 0 && ctx.Err() == nil; {
		open = r.addTier(ctx, open, units)
	}
	return r
}

func (r *Ridge) vector(k int) []float64 { return r.vectors[k*len(r.values):][:len(r.values)] }

// addTier turns the first open rows of r.vectors into eigenvectors. It moves those that are still not resolved to the
// front, and counts them. units are the mean squares of the entries that each coordinate multiplies.
func (r *Ridge) addTier(ctx context.Context, open int, units []float64) (left int) {
	r.purify(ctx, open)
	size, gram := len(r.values), matrix.NewDense(open, open)
	r.inPanels(ctx, open, func(first, end int) {
		products := kernel.Make(open * width)
		kernel.AddProduct(products, r.vectors, size, 1, r.gramTimes(r.panel(first, end)))
		unpack(gram.Data, first, end, products)
	})
	values, rotation := decompose(ctx, r.pool, gram, r.n)
	order := ascending(values)
	r.inPanels(ctx, size, func(first, end int) {
		panel := kernel.Make(open * width)
		for k := range open {
			copy(panel[k*width:], r.vector(k)[first:end])
		}
		rotation.analyse(panel)
		for k, i := range order {
			copy(r.vector(k)[first:end], panel[i*width:])
		}
	})
	r.purify(ctx, open)
	var tier []int
	limit, noise := laterShare*slices.Max(values), eps*(8+math.Sqrt(float64(size)))
	for k, i := range order {
		terms := 0.0
		for j, v := range r.vector(k) {
			terms += units[j] * v * v
		}
		switch e := values[i]; {
		case max(e, limit) <= noise*noise*terms: // A·v is 0, but for rounding
		case e > limit:
			r.values[r.small[k]], tier = e, append(tier, r.small[k])
			r.Cancellation = max(r.Cancellation, math.Sqrt(terms/e))
		default:
			for j, v := range r.vector(k) {
				r.vector(k)[j], r.vector(left)[j] = r.vector(left)[j], v
			}
			left++
		}
	}
	if tier != nil {
		r.tiers = append(r.tiers, tier)
	}
	return left
}

// purify removes from the first open rows of r.vectors the trace of earlier tiers that rounding has left,
// and that A would magnify.
func (r *Ridge) purify(ctx context.Context, open int) {
	pure, known := kernel.Make(open*len(r.values)), slices.Concat(r.tiers...)
	r.inPanels(ctx, open, func(first, end int) {
		panel := r.panel(first, end)
		kernel.Add(panel, kernel.Splat(-1/float64(r.n)), r.solve(r.analyse(r.gramTimes(panel)), known, kernel.Zero))
		unpack(pure, first, end, panel)
	})
	copy(r.vectors, pure)
}
