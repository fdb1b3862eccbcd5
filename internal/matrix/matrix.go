// Package matrix holds a data matrix, dense or sparse, and multiplies by it.
package matrix

// A Matrix is a *Dense or a *Sparse. It is never changed once products are taken with it.
type Matrix interface {
	Dims() (rows, cols int)
	// Entries counts the stored values.
	Entries() int
	// Bytes is the memory that the entries take.
	Bytes() int64
	// Row returns views of row i. For a dense matrix, columns is nil and values is the whole row.
	Row(i int) (columns []int32, values []float64)
}

// Dense is a matrix in row-major order, without padding.
type Dense struct {
	Rows, Cols int
	Data       []float64
}

// NewDense returns a matrix of zeros.
func NewDense(rows, cols int) *Dense {
	return &Dense{Rows: rows, Cols: cols, Data: make([]float64, rows*cols)}
}

// Dims implements Matrix.
func (a *Dense) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Entries implements Matrix.
func (a *Dense) Entries() int { return len(a.Data) }

// Bytes implements Matrix.
func (a *Dense) Bytes() int64 { return 8 * int64(len(a.Data)) }

// Row implements Matrix.
func (a *Dense) Row(i int) (columns []int32, values []float64) {
	return nil, a.Data[i*a.Cols : (i+1)*a.Cols]
}

// Sparse is a matrix in compressed rows: row i is at Starts[i]:Starts[i+1] of Columns
// and Values, with its columns increasing.
type Sparse struct {
	Rows, Cols int
	Starts     []int
	Columns    []int32
	Values     []float64
}

// Dims implements Matrix.
func (a *Sparse) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Entries implements Matrix.
func (a *Sparse) Entries() int { return len(a.Values) }

// Bytes implements Matrix.
func (a *Sparse) Bytes() int64 { return 12*int64(len(a.Values)) + 8*int64(len(a.Starts)) }

// Row implements Matrix.
func (a *Sparse) Row(i int) (columns []int32, values []float64) {
	from, to := a.Starts[i], a.Starts[i+1]
	return a.Columns[from:to], a.Values[from:to]
}
