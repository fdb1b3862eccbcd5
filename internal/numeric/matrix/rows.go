package matrix

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// RowsTimesPanel sets the panel u to the rows of A·x from first on.
func (op *Operator) RowsTimesPanel(u []float64, first int, x []float64) {
	op.a.product(u, first, x, kernel.Width)
}

// RowsTimesPanels is RowsTimesPanel for several panels u, which must hold zeros.
func (op *Operator) RowsTimesPanels(u [][]float64, first int, x [][]float64) {
	if dense, ok := op.a.(*Dense); ok {
		kernel.AddProducts(u, dense.Data[first*dense.Cols:], dense.Cols, 1, x)
		return
	}
	for p := range u {
		op.RowsTimesPanel(u[p], first, x[p])
	}
}

// AddRowsToPanel sets the panel g += Aᵀ·u, for the rows from first on.
func (op *Operator) AddRowsToPanel(g []float64, first int, u []float64) {
	op.a.addTransposed(g, first, u, kernel.Width)
}

// rowSquares returns the mean and the largest of ‖aᵢ‖² over the rows.
func rowSquares(pool *parallel.Pool, a Matrix) (mean, largest float64) {
	const partEntries = 100_000
	rows, _ := a.Dims()
	parts := min(a.Entries()/partEntries+1, MaxParts)
	sums, maxima := make([]float64, parts), make([]float64, parts)
	pool.Do(parts, func(part int) {
		var sum kernel.Sum
		most := 0.0
		for i := part * rows / parts; i < (part+1)*rows/parts; i++ {
			_, values := a.Row(i)
			square := kernel.Dot(values, values)
			sum.Add(square)
			most = max(most, square)
		}
		sums[part], maxima[part] = sum.Value(), most
	})
	return floats.SumCompensated(sums) / float64(rows), slices.Max(maxima)
}

// RowNorms returns ‖aᵢ‖ for each row. They must not be changed.
func (op *Operator) RowNorms() []float64 { return op.norms() }

func rowNorms(a Matrix) []float64 {
	rows, _ := a.Dims()
	norms := kernel.Make(rows)
	for i := range norms {
		_, values := a.Row(i)
		norms[i] = kernel.Norm(values)
	}
	return norms
}
