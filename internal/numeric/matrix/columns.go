package matrix

import (
	"slices"

	"richex/internal/numeric/kernel"
)

// Columns are some of a matrix's columns.
type Columns struct {
	Kept []int // increasing
	Of   int   // how many the matrix has
}

// UsedColumns returns the columns in which any of some matrices has an entry, and reports whether leaving out
// the others pays. Two empty ones stay: they show whether such weights are free, and keep the data out of the plane.
func UsedColumns(parts ...Matrix) (used Columns, pays bool) {
	const manyColumns = 10_000 // below which empty ones cost too little to matter
	const bytesPerColumn = 100 // that leaving one out saves, at least
	_, used.Of = parts[0].Dims()
	isDense := func(a Matrix) bool { _, dense := a.(*Dense); return dense }
	if used.Of < manyColumns || slices.ContainsFunc(parts, isDense) {
		return used, false
	}
	seen := make([]bool, used.Of)
	for _, a := range parts {
		for _, j := range a.(*Sparse).Columns {
			seen[j] = true
		}
	}
	spare := 2
	for j, ok := range seen {
		if !ok && spare > 0 {
			ok, spare = true, spare-1
		}
		if ok {
			used.Kept = append(used.Kept, j)
		}
	}
	return used, len(used.Kept) > 2 && bytesPerColumn*int64(used.Of-len(used.Kept)) >= parts[0].Bytes()
}

// From returns a copy of these columns of a.
func (c Columns) From(a Matrix) Matrix {
	sparse, ok := a.(*Sparse)
	if !ok {
		dense := a.(*Dense)
		return &Dense{Rows: dense.Rows, Cols: len(c.Kept), Data: c.Narrow(dense.Data)}
	}
	kept := &Sparse{Rows: sparse.Rows, Cols: len(c.Kept), Starts: make([]int, sparse.Rows+1)}
	place, entries := c.Places(), 0
	for _, j := range sparse.Columns {
		entries += int(min(place[j], 1))
	}
	kept.Columns, kept.Values = make([]int32, 0, entries), make([]float64, 0, entries)
	for i := range sparse.Rows {
		kept.Columns, kept.Values = sparse.AppendPlaced(kept.Columns, kept.Values, i, place)
		kept.Starts[i+1] = len(kept.Values)
	}
	return kept
}

// Places returns where each of the matrix's columns stands among these, from 1, or else 0.
// The system need not provide the pages that stay 0.
func (c Columns) Places() []int32 {
	place := make([]int32, c.Of)
	for k, j := range c.Kept {
		place[j] = int32(k + 1)
	}
	return place
}

// AppendPlaced appends the entries of row i that have a place.
func (a *Sparse) AppendPlaced(places []int32, kept []float64, i int, place []int32) ([]int32, []float64) {
	columns, values := a.Row(i)
	for e, j := range columns {
		if place[j] > 0 {
			places, kept = append(places, place[j]-1), append(kept, values[e])
		}
	}
	return places, kept
}

// Narrow returns these columns of x, which is rows of the matrix's length, such as each class's weights.
func (c Columns) Narrow(x []float64) []float64 {
	part := kernel.Make(len(x) / c.Of * len(c.Kept))[:0]
	for row := range slices.Chunk(x, c.Of) {
		for _, j := range c.Kept {
			part = append(part, row[j])
		}
	}
	return part
}

// Widen undoes Narrow, with zeros in the other columns.
func (c Columns) Widen(part []float64, rows int) []float64 {
	x := make([]float64, rows*c.Of)
	for i := range rows {
		for k, j := range c.Kept {
			x[i*c.Of+j] = part[i*len(c.Kept)+k]
		}
	}
	return x
}
