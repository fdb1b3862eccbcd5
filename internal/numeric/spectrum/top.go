// Package spectrum finds eigenvalues of AᵀA/n: the top one for step sizes, and all of them for ridge regression.
package spectrum

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/random"
	"richex/internal/system/parallel"
)

const (
	eps = 0x1p-52
	// topResidual bounds ‖Gv − θv‖/θ. Its square would do for a lone eigenvalue, but not for a cluster.
	topResidual = 1e-13
	maxLanczos  = 20_000
	maxSquares  = 1e100 // ends a growing recurrence before it overflows
)

// Top returns the top eigenvalue of AᵀA/n by Lanczos' method, which needs three vectors.
// If ctx ends first, the result is too low.
func Top(ctx context.Context, pool *parallel.Pool, a matrix.Matrix, op *matrix.Operator) float64 {
	n, d := a.Dims()
	scale := entryScale(a, op)
	if scale == 0 {
		return 0
	}
	// Dividing by the scale between the two products keeps every square in range.
	shrink := func(u []float64) {
		kernel.Combine(u, kernel.Splat(1/scale), u, kernel.Zero, u)
		kernel.Combine(u, kernel.Splat(1/scale), u, kernel.Zero, u)
	}
	size, multiply := d, func(dst, v []float64) { op.Pass(pool, 1, dst, v, func(b matrix.Block) { shrink(b.U) }) }
	if d > max(n, 1<<18) { // AAᵀ has the same top eigenvalue, and shorter vectors
		long := kernel.Make(d)
		size, multiply = n, func(dst, v []float64) {
			op.MulTransposed(pool, long, v)
			shrink(long)
			op.Mul(pool, dst, long)
		}
	}
	return lanczos(ctx, size, multiply) / float64(n) * scale * scale
}

// entryScale is a power of two near the largest entry, or 0 if all are 0.
func entryScale(a matrix.Matrix, op *matrix.Operator) float64 {
	n, _ := a.Dims()
	largest := math.Sqrt(op.MaxRowSquare)
	if largest == 0 || math.IsInf(largest, 0) {
		largest = 0
		for i := range n {
			_, values := a.Row(i)
			largest = max(largest, floats.Norm(values, math.Inf(1)))
		}
	}
	if largest < 0x1p-1000 {
		return 0
	}
	return math.Ldexp(1, math.Ilogb(largest))
}

// lanczos returns the top eigenvalue of a semidefinite matrix. It does not reorthogonalise:
// lost orthogonality only repeats eigenvalues that have converged (Paige, 1980).
func lanczos(ctx context.Context, size int, multiply func(dst, v []float64)) (top float64) {
	previous, v, next := kernel.Make(size), kernel.Make(size), kernel.Make(size)
	source := random.Source(0, "lanczos")
	for j := range v {
		v[j] = float64(int64(source.Uint64()))
	}
	floats.Scale(1/kernel.Norm(v), v)
	var diagonal, off []float64
	beta, halfway := 0.0, 0.0
	for k := 1; k <= maxLanczos && ctx.Err() == nil; k++ {
		multiply(next, v)
		kernel.Add(next, kernel.Splat(-beta), previous)
		alpha := kernel.Dot(next, v)
		kernel.Add(next, kernel.Splat(-alpha), v)
		beta = kernel.Norm(next)
		diagonal, off = append(diagonal, alpha), append(off, beta)
		if k < 64 || k%16 == 0 || beta <= topResidual*top {
			top = topOfTridiagonal(diagonal, off)
			if !(beta*lastComponent(diagonal, off, top) > topResidual*top) {
				break
			}
		}
		if k >= 64 && k&(k-1) == 0 { // copies of the top eigenvalue can hide its residual
			if top-halfway <= topResidual*top {
				break
			}
			halfway = top
		}
		kernel.Combine(previous, kernel.Splat(1/beta), next, kernel.Zero, next)
		previous, v = v, previous
	}
	return top
}

// topOfTridiagonal bisects for the least θ that makes θ − T positive definite.
func topOfTridiagonal(diagonal, off []float64) float64 {
	low := slices.Max(diagonal)
	high := low + 2*slices.Max(off)
	for {
		middle := (low + high) / 2
		if !(low < middle && middle < high) {
			return low
		}
		pivot := middle - diagonal[0]
		for i := 1; i < len(diagonal) && pivot > 0; i++ {
			pivot = middle - diagonal[i] - off[i-1]*off[i-1]/pivot
		}
		if pivot >= 0 {
			high = middle
		} else {
			low = middle
		}
	}
}

// lastComponent is the size of the last component of T's unit eigenvector for top.
// The recurrence runs upwards, where it grows.
func lastComponent(diagonal, off []float64, top float64) float64 {
	below, here, squares := 0.0, 1.0, 1.0
	for i := len(diagonal) - 1; i > 0 && squares < maxSquares; i-- {
		below, here = here, ((top-diagonal[i])*here-off[i]*below)/off[i-1]
		squares += here * here
	}
	return 1 / math.Sqrt(squares)
}
