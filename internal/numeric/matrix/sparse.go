package matrix

import "richex/internal/numeric/kernel"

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

// Transpose implements Matrix.
func (a *Sparse) Transpose() Matrix {
	t := &Sparse{Rows: a.Cols, Cols: a.Rows}
	t.Columns, t.Values = make([]int32, len(a.Values)), make([]float64, len(a.Values))
	// next[j+1] is where column j's next entry goes, and so ends as where the column ends.
	next := make([]int, a.Cols+2)
	for _, j := range a.Columns {
		next[j+2]++
	}
	for j := range a.Cols {
		next[j+2] += next[j+1]
	}
	for i := range a.Rows {
		columns, values := a.Row(i)
		for e, j := range columns {
			t.Columns[next[j+1]], t.Values[next[j+1]] = int32(i), values[e]
			next[j+1]++
		}
	}
	t.Starts = next[:a.Cols+1]
	return t
}

// DotRows implements Matrix.
func (a *Sparse) DotRows(dst []float64, rows []int, x []float64) {
	for i := range dst {
		columns, values := a.Row(rows[i])
		dst[i] = kernel.SparseDot(columns, values, x)
	}
}

// AddRow implements Matrix.
func (a *Sparse) AddRow(dst []float64, c float64, i int) {
	columns, values := a.Row(i)
	kernel.SparseAdd(dst, c, columns, values)
}

// AddRows implements Matrix.
func (a *Sparse) AddRows(dst []float64, scale float64, c []float64, rows []int) {
	for i, factor := range c {
		a.AddRow(dst, scale*factor, rows[i])
	}
}

// Walk implements Matrix.
func (a *Sparse) Walk(w *kernel.Walkers, from, to []int) {
	kernel.WalkSparse(w, a.Starts, a.Columns, a.Values, from, to)
}

// Prefetch implements Matrix.
func (a *Sparse) Prefetch(rows []int) {
	for _, row := range rows {
		columns, values := a.Row(row)
		kernel.PrefetchSparse(columns, values)
	}
}

// Pick implements Matrix.
func (a *Sparse) Pick(rows []int, room Matrix) Matrix {
	picked, _ := room.(*Sparse)
	if picked == nil {
		entries := 0
		for _, i := range rows {
			entries += a.Starts[i+1] - a.Starts[i]
		}
		picked = &Sparse{
			Cols:    a.Cols,
			Starts:  make([]int, len(rows)+1),
			Columns: make([]int32, entries),
			Values:  make([]float64, entries),
		}
	}
	starts, columns, values := picked.Starts[:1], picked.Columns[:0], picked.Values[:0]
	for _, i := range rows {
		rowColumns, rowValues := a.Row(i)
		columns, values = append(columns, rowColumns...), append(values, rowValues...)
		starts = append(starts, len(values))
	}
	picked.Rows, picked.Starts, picked.Columns, picked.Values = len(rows), starts, columns, values
	return picked
}

func (a *Sparse) product(u []float64, first int, x []float64, width int) {
	if width > 1 {
		kernel.SparseProduct(u, a.Starts[first:], a.Columns, a.Values, x[:a.Cols*width])
		return
	}
	for i := range u {
		columns, values := a.Row(first + i)
		u[i] = kernel.SparseDot(columns, values, x)
	}
}

func (a *Sparse) addTransposed(g []float64, first int, u []float64, width int) {
	if width > 1 {
		kernel.AddSparseTransposed(g[:a.Cols*width], a.Starts[first:], a.Columns, a.Values, u)
		return
	}
	for i, c := range u {
		a.AddRow(g, c, first+i)
	}
}
