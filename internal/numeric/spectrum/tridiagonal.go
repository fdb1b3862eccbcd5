package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// pendingRank is how many vectors wait before they are applied to the matrix together.
const pendingRank = 32

// A reduction holds the matrix G − Σ (v·wᵀ + w·vᵀ), with the pairs v, w as rows of pending.
type reduction struct {
	g       *matrix.Dense // its lower triangle
	stride  int
	pending []float64
	rank    int
	partial []float64 // each part's share of a product
}

const (
	maxParts      = 8
	updateRows    = 32     // of a task
	negligibleRow = 1e-100 // a row of lower norm needs no reflection, and its square could underflow
)

// tridiagonalise reduces g, whose entries are at most 1, by Householder's method from the last row up,
// with delayed updates (Dongarra, Hammarling and Sorensen, 1989). The reflectors take over g's memory.
func tridiagonalise(ctx context.Context, pool *parallel.Pool, g *matrix.Dense) (q reflectors, diagonal, off []float64) {
	size, stride := g.Rows, kernel.Padded(g.Rows)
	r := reduction{g: g, stride: stride}
	r.pending, r.partial = kernel.Make(pendingRank*stride), kernel.Make(maxParts*stride)
	diagonal, off = make([]float64, size), make([]float64, size)
	for i := size - 1; i >= 0 && ctx.Err() == nil; i-- {
		r.update(i, i+1)
		v := g.Data[i*size:][:i]
		diagonal[i] = g.Data[i*size+i]
		if norm := kernel.Norm(v); norm > negligibleRow {
			off[i-1] = -math.Copysign(norm, v[i-1])
			v[i-1] -= off[i-1]
			floats.Scale(1/math.Sqrt(norm*math.Abs(v[i-1])), v)
			r.push(pool, v)
		} else {
			clear(v)
		}
		clear(g.Data[i*size:][i:size])
		if r.rank == pendingRank {
			pool.Do((i+updateRows-1)/updateRows, func(task int) { r.update(task*updateRows, min((task+1)*updateRows, i)) })
			r.rank = 0
		}
	}
	return newReflectors(pool, g), diagonal, off
}

// update applies the pending pairs to up to updateRows rows.
func (r *reduction) update(first, end int) {
	const span = 96 // columns, whose part of the pairs stays in the first-level cache
	var c [updateRows][pendingRank]float64
	for i := first; i < end; i++ {
		for k := range r.rank {
			c[i-first][k^1] = -r.pending[k*r.stride+i]
		}
	}
	for j := 0; j < end; j += span {
		for i := max(first, j); i < end; i++ {
			kernel.AddRows(r.g.Data[i*r.g.Cols:][j:min(j+span, i+1)], r.pending[j:], r.stride, c[i-first][:r.rank])
		}
	}
}

// push adds the pair that reflects both sides of the matrix in v: w = G·v − (vᵀG·v/2)·v.
func (r *reduction) push(pool *parallel.Pool, v []float64) {
	copy(r.pending[r.rank*r.stride:], v)
	w := r.pending[(r.rank+1)*r.stride:][:len(v)]
	r.multiply(pool, w, v)
	var c [pendingRank]float64
	for k := range r.rank {
		c[k^1] = -kernel.Dot(v, r.pending[k*r.stride:])
	}
	kernel.AddRows(w, r.pending, r.stride, c[:r.rank])
	kernel.Add(w, kernel.Splat(-kernel.Dot(w, v)/2), v)
	r.rank += 2
}

// multiply sets w = G·v without the pending pairs, reading the lower triangle once.
func (r *reduction) multiply(pool *parallel.Pool, w, v []float64) {
	const band = 4 // rows: a block of kernel.AddAndDotRows
	size, cols := len(v), r.g.Cols
	parts := min(max(size/256*2, 1), maxParts)
	edge := func(part int) int { return int(float64(size) * math.Sqrt(float64(part)/float64(parts))) }
	pool.Do(parts, func(part int) {
		sum, end := r.partial[part*r.stride:][:size], edge(part+1)
		clear(sum)
		for first := edge(part); first < end; first += band {
			last := min(first+band, end)
			copy(sum[first:last], v[first:])
			kernel.AddAndDotRows(sum[:first], r.g.Data[first*cols:], cols, sum[first:last], v)
			for i := first; i < last; i++ { // the band's square on the diagonal
				row := r.g.Data[i*cols:][:i+1]
				sum[i] += row[i] * v[i]
				for j := first; j < i; j++ {
					sum[i] += row[j] * v[j]
					sum[j] += row[j] * v[i]
				}
			}
		}
	})
	clear(w)
	kernel.AddRows(w, r.partial, r.stride, kernel.One[:parts])
}
