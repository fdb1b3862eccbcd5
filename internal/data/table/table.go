package table

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// The faults in a cell for which a caller may know a remedy of its own.
var (
	ErrMissing  = errors.New("a missing value")
	ErrText     = errors.New("not a number")
	ErrUnusable = errors.New("unusable")   // any other fault that leaving out the column avoids
	ErrTarget   = errors.New("the target") // marks, besides, a fault in the target's column
)

// A Table is what has been read of a source.
type Table struct {
	matrix.Matrix              // sparse for LIBSVM and SciPy. A column of categories holds indices into its Words
	Words         []Dictionary // by column; nil if none can hold words
	Target        []float64    // if asked for: numbers, or indices into Labels if that has words
	Labels        Dictionary
	Gaps          bool // a row that was left out had a missing value
	Notes         Notes

	heading Heading // of the source
	omitted []int   // the source's columns that are no features, in order. The features may be millions
	target  Column
	lines   []int // of each row, for text that is read as Mixed or as a Log
}

// position returns the index j in the table of the source's i-th column, or Apart if that is not a feature.
func (t *Table) position(i int) int {
	before, isOmitted := slices.BinarySearch(t.omitted, i)
	if isOmitted {
		return Apart
	}
	return i - before
}

// Column describes the table's j-th column, or with Apart its target.
func (t *Table) Column(j int) Column {
	if j == Apart {
		return t.target
	}
	// The k-th omitted column comes after omitted[k] − k features.
	before := sort.Search(len(t.omitted), func(k int) bool { return t.omitted[k]-k > j })
	return t.heading.Column(j + before)
}

// HasWords tells whether column j has any words.
func (t *Table) HasWords(j int) bool { return t.Words != nil && t.Words[j].Words != nil }

// Rows counts the rows.
func (t *Table) Rows() int {
	rows, _ := t.Dims()
	return rows
}

// Dense is the matrix, of any format but LIBSVM and SciPy's.
func (t *Table) Dense() *matrix.Dense { return t.Matrix.(*matrix.Dense) }

// Stored is the values of all of a matrix's rows, end to end.
func Stored(a matrix.Matrix) []float64 {
	if sparse, ok := a.(*matrix.Sparse); ok {
		return sparse.Values
	}
	return a.(*matrix.Dense).Data
}

// values finds column j of a dense table, or with Apart its target: row i has values[i*stride].
func (t *Table) values(j int) (values []float64, stride int) {
	if j == Apart {
		return t.Target, 1
	}
	a := t.Dense()
	return a.Data[min(j, len(a.Data)):], a.Cols
}

// Where names a row in a message.
func (t *Table) Where(row int) string {
	if t.lines == nil {
		return fmt.Sprint("row ", row+1)
	}
	return fmt.Sprint("line ", t.lines[row])
}

// FirstSkippedLine is the first line between two rows of a Log that is not a row itself, or 0.
func (t *Table) FirstSkippedLine() int {
	for i := 1; i < len(t.lines); i++ {
		if t.lines[i] > t.lines[i-1]+1 {
			return t.lines[i-1] + 1
		}
	}
	return 0
}

// settleGaps refuses infinities, and refuses, drops or keeps the rows with NaN.
// The readers of text refuse such cells as they come to them, to name the line.
func (t *Table) settleGaps(mode Mode) error {
	if mode.keepsWords() || kernel.AllFinite(Stored(t.Matrix)) && kernel.AllFinite(t.Target) {
		return nil
	}
	rows := t.Rows()
	complete := make([]int, 0, rows)
	lacking := map[Column]bool{} // the listed columns with a gap
	for i := range rows {
		columns, values := t.Row(i)
		target := t.Target[min(i, len(t.Target)):min(i+1, len(t.Target))] // empty if there is none
		if kernel.AllFinite(values) && kernel.AllFinite(target) {
			complete = append(complete, i)
			continue
		}
		for k, v := range slices.Concat(values, target) {
			j := Apart
			if k < len(values) {
				j = matrix.ColumnOf(columns, k)
			}
			switch {
			case math.IsInf(v, 0):
				return fmt.Errorf("row %d, %v is %v; correct the value or remove the row", i+1, t.Column(j), v)
			case math.IsNaN(v) && mode == Strict:
				return fmt.Errorf("row %d, %v is NaN, %w", i+1, t.Column(j), ErrMissing)
			case math.IsNaN(v) && t.heading.Listed != nil:
				lacking[t.Column(j)] = true
			}
		}
	}
	if mode == KeepGaps {
		return nil
	}
	if len(complete) == 0 {
		return fmt.Errorf("each of its %d rows has a missing value; leave out the columns that are mostly empty", rows)
	}
	t.Matrix, t.Target = matrix.Take(t.Matrix, t.Target, complete, t.Matrix)
	t.Gaps = true
	within := ""
	if len(lacking) > 0 {
		within = " in " + Names(slices.SortedFunc(maps.Keys(lacking), func(a, b Column) int { return a.Place - b.Place }))
	}
	t.Notes.Addf("Left out %s with missing values%s.", Count(rows-len(complete), "row"), within)
	return nil
}
