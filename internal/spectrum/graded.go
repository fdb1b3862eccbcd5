package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/kernel"
	"richex/internal/matrix"
)

const (
	// maxSpread is the ratio between columns' squared norms past which rounding in the large ones would drown the small.
	maxSpread = 1e9
	// maxGradedWidth is the most columns for which AᵀA is formed although AAᵀ is smaller.
	maxGradedWidth = 1500
)

// graded reports whether the columns of a are in very different units.
func graded(a matrix.Matrix) bool {
	n, d := a.Dims()
	squares := make([]float64, d)
	for i := range n {
		columns, values := a.Row(i)
		for j, v := range values {
			if columns != nil {
				j = int(columns[j])
			}
			squares[j] += v * v
		}
	}
	least := math.Inf(1)
	for _, s := range squares {
		if s > 0 {
			least = min(least, s)
		}
	}
	return floats.Max(squares) > maxSpread*least
}

// jacobi finds the eigenpairs of g with an accuracy that no scaling of its columns affects, by rotating the rows of
// its Cholesky factor until they are orthogonal (Demmel and Veselić, 1992). It is several times slower than divide.
func jacobi(ctx context.Context, g *matrix.Dense, noise float64) (values []float64, t *tree) {
	size := g.Rows
	values, t = make([]float64, size), &tree{size: size, vectors: kernel.Make(size * size)}
	row := func(i int) []float64 { return t.vectors[i*size:][:size] }
	rank, old := pivotedCholesky(ctx, t.vectors, g, noise), kernel.Make(size)
	for sweep, unsettled := 0, true; unsettled && sweep < 40; sweep++ {
		unsettled = false
		for i := 0; i < rank && ctx.Err() == nil; i++ {
			x := row(i)
			values[i] = kernel.Dot(x, x)
			for j := range i {
				y := row(j)
				cross := kernel.Dot(x, y)
				// Even a tiny share of a long row matters in a short one, so those turn too, but without asking for another sweep.
				if math.Abs(cross) <= eps*min(values[i], values[j]) {
					continue
				}
				unsettled = unsettled || math.Abs(cross) > noise*math.Sqrt(values[i])*math.Sqrt(values[j])
				zeta := (values[j] - values[i]) / (2 * cross)
				tangent := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Hypot(1, zeta))
				c := 1 / math.Sqrt(1+tangent*tangent)
				copy(old, x)
				kernel.Combine(x, kernel.Splat(c), old, kernel.Splat(-c*tangent), y)
				kernel.Combine(y, kernel.Splat(c*tangent), old, kernel.Splat(c), y)
				values[i], values[j] = kernel.Dot(x, x), kernel.Dot(y, y)
			}
		}
	}
	for i, e := range values {
		if t.mixed = append(t.mixed, i); e > 0 {
			floats.Scale(1/math.Sqrt(e), row(i))
		}
	}
	return values, t
}

// pivotedCholesky sets the first rank rows of r so that rᵀr = g. A column is finished once
// what is left of it is noise, as a share of its own size.
func pivotedCholesky(ctx context.Context, r []float64, g *matrix.Dense, noise float64) (rank int) {
	size := g.Rows
	left, shares := make([]float64, size), make([]float64, size)
	for j := range left {
		left[j] = g.Data[j*size+j]
	}
	for ; rank < size && ctx.Err() == nil; rank++ {
		pivot := floats.MaxIdx(left)
		if left[pivot] == 0 {
			break
		}
		row, root := r[rank*size:][:size], math.Sqrt(left[pivot])
		copy(row, g.Data[pivot*size:])
		for k := range rank {
			shares[k] = -r[k*size+pivot]
		}
		kernel.AddRows(row, r, size, shares[:rank])
		for j := range row {
			if row[j] /= root; left[j] == 0 {
				row[j] = 0
			}
			if left[j] -= row[j] * row[j]; j == pivot || left[j] <= 16*noise*g.Data[j*size+j] {
				left[j] = 0
			}
		}
	}
	return rank
}
