// Package matrix holds a data matrix, dense or sparse, and multiplies by it.
package matrix

import "richex/internal/numeric/kernel"

// A Matrix is a *Dense or a *Sparse. It is never changed once products are taken with it.
type Matrix interface {
	Dims() (rows, cols int)
	// Entries counts the stored values.
	Entries() int
	// Bytes is the memory that the entries take.
	Bytes() int64
	// Row returns views of row i. For a dense matrix, columns is nil and values is the whole row.
	Row(i int) (columns []int32, values []float64)
	// Transpose returns a transposed copy.
	Transpose() Matrix
	// Pick returns a copy of some rows. Unless room is nil, the copy takes over that matrix of as many columns.
	// It may be this one, if the rows increase.
	Pick(rows []int, room Matrix) Matrix
	// DotRows sets dst[i] = x·(row rows[i]).
	DotRows(dst []float64, rows []int, x []float64)
	// AddRow sets dst += c·(row i).
	AddRow(dst []float64, c float64, i int)
	// AddRows sets dst += Σ scale·c[i]·(row rows[i]).
	AddRows(dst []float64, scale float64, c []float64, rows []int)
	// Walk is kernel.Walk on these rows.
	Walk(w *kernel.Walkers, from, to []int)
	// Prefetch starts to load the rows into cache.
	Prefetch(rows []int)

	// product sets u to the rows of A·x from first on; addTransposed sets g += Aᵀ·u for those rows.
	product(u []float64, first int, x []float64, width int)
	addTransposed(g []float64, first int, u []float64, width int)
}
