package dataset

import (
	"slices"
	"sort"

	"richex/internal/numeric/matrix"
)

// Units say how the rows were changed after they were read:
// feature j became (raw − Shift[j])·Factor[j], and the target became raw − TargetShift.
type Units struct {
	Shift, Factor []float64 // nil stands for 0, and for 1
	TargetShift   float64
	Ones          bool // a column of ones was appended
}

// HasIntercept reports whether a model of the raw rows needs a constant term.
func (u Units) HasIntercept() bool { return u.Shift != nil || u.Ones }

// Raw turns weights on the prepared columns into weights on the raw ones, which predict the raw target.
// If HasIntercept, the last entry is the constant term.
func (u Units) Raw(x []float64) []float64 {
	intercept := u.TargetShift
	if u.Ones {
		intercept += x[len(x)-1]
		x = x[:len(x)-1]
	}
	raw := append(make([]float64, 0, len(x)+1), x...)
	for j, factor := range u.Factor {
		raw[j] *= factor
	}
	for j, shift := range u.Shift {
		intercept -= raw[j] * shift
	}
	if u.HasIntercept() {
		raw = append(raw, intercept)
	}
	return raw
}

// dropEmptyColumns leaves out the columns in which no row has an entry, if they are many.
func (d *Dataset) dropEmptyColumns() {
	var matrices []matrix.Matrix
	for _, part := range d.parts() {
		matrices = append(matrices, part.A)
	}
	used, pays := matrix.UsedColumns(matrices...)
	if !pays || d.Truth != nil {
		return
	}
	for _, part := range d.parts() {
		part.replace(used.From(part.A))
	}
	if factors := d.Units.Factor; factors != nil { // they do not count a column of ones
		scaled := matrix.Columns{Kept: used.Kept[:sort.SearchInts(used.Kept, len(factors))], Of: len(factors)}
		d.Units.Factor = scaled.Narrow(factors)
	}
	d.Used = &used
}

// Width is the number of columns, with any that were left out.
func (d *Dataset) Width() int {
	if d.Used != nil {
		return d.Used.Of
	}
	_, cols := d.A.Dims()
	return cols
}

// RawLength is how many weights Raw gives for each class.
func (d *Dataset) RawLength() int {
	if d.Units.HasIntercept() && !d.Units.Ones {
		return d.Width() + 1
	}
	return d.Width()
}

// Raw turns a point into weights on the file's own columns, one class after another.
func (d *Dataset) Raw(x []float64) (weights []float64) {
	_, cols := d.A.Dims()
	for class := range slices.Chunk(x, cols) {
		weights = append(weights, d.Units.Raw(class)...)
	}
	if d.Used != nil { // sparse rows are never centred, so an intercept is the weight of a column of ones
		return d.Used.Widen(weights, len(x)/cols)
	}
	return weights
}
