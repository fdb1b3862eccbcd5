package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"richex/internal/data/npy"
	"richex/internal/numeric/matrix"
	"richex/internal/system/machine"
	"richex/internal/system/pages"
)

// scipy.sparse.save_npz writes the arrays format, shape and data, and then
// indices and indptr for CSR and CSC, or row and col for COO.

func isScipy(arrays archive) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(arrays, func(m npy.Member) bool { return m.Name == name })
	}
	return has("data") && has("shape") && (has("format") || has("indptr"))
}

var errScipy = errors.New("its indices do not fit its shape and values; save it again with scipy.sparse.save_npz")

// scipyFormat reads the name of the layout, which is an array of text.
func scipyFormat(m *npy.Member) (string, error) {
	if m == nil {
		return "csr", nil
	}
	r, err := m.Open()
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(r, 1024))
	name := text[bytes.IndexByte(text, '\n')+1:] // the header ends with a line break
	return string(bytes.ReplaceAll(name, []byte{0}, nil)), err
}

// indexArrays name the arrays that place the values, by format.
var indexArrays = map[string][2]string{
	"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"col", "row"},
}

// openScipy takes the arrays of a sparse matrix, and reads its shape.
func (s *Source) openScipy(arrays *archive) error {
	arrays.take("_is_array")
	format, err := scipyFormat(arrays.take("format"))
	if err != nil {
		return err
	}
	names, known := indexArrays[format]
	if !known {
		return fmt.Errorf("its sparse format is %.20q; save matrix.tocsr()", format)
	}
	var parts []*npy.Array
	need := 0.0
	for _, name := range []string{"shape", names[0], names[1], "data"} {
		m := arrays.take(name)
		if m == nil {
			return fmt.Errorf("it lacks the array %q; save it again with scipy.sparse.save_npz", name)
		}
		a, err := m.Array()
		if err != nil {
			return err
		}
		parts = append(parts, a)
		need += 3 * float64(m.Size) // bytes: as float64, and once more as the matrix
	}
	shape, err := parts[0].Values()
	switch {
	case err != nil:
		return err
	case len(shape) != 2 || !(shape[0] >= 1 && shape[1] >= 1):
		return errors.New("the sparse array is empty or not a matrix; save one with one row a sample")
	}
	s.Width = int(min(shape[1], 1<<62))
	s.Shape = []int{int(shape[0]), s.Width}
	s.read = func(_ context.Context, r *request) error { return r.readScipy(format, parts[1:]) }
	return cmp.Or(CheckFeatures(s.Width), machine.Fits("the sparse matrix", need+32*shape[0]))
}

// readScipy unpacks the two arrays of indices and the values side by side, and builds the matrix.
func (r *request) readScipy(format string, parts []*npy.Array) error {
	if r.hasCategories {
		return errors.New("a sparse matrix holds no categories; save a table to use data.categorical")
	}
	read, errs := make([][]float64, len(parts)), make([]error, len(parts))
	r.pool.Do(len(parts), func(i int) { read[i], errs[i] = parts[i].Values() })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	build, rows, cols := compressed, r.source.Shape[0], r.source.Shape[1]
	if format == "coo" {
		build = fromTriplets
	}
	if format != "csr" { // its transpose is built first
		if rows > math.MaxInt32 {
			return errors.New("it has more than 2^31 rows; save matrix.tocsr()")
		}
		rows, cols = cols, rows
	}
	a, err := build(rows, cols, read[0], read[1], read[2])
	if err != nil {
		return err
	}
	if format != "csr" {
		a = a.Transpose().(*matrix.Sparse)
	}
	r.selectEntries(a, parts[2].Type.IsBoolean())
	return nil
}

// compressed makes a matrix from where its rows start, and its entries' columns and values.
func compressed(rows, cols int, starts, columns, values []float64) (*matrix.Sparse, error) {
	n := len(values)
	startsFit := areIndices(starts, rows+1, n+1) && starts[0] == 0 && starts[rows] == float64(n) && slices.IsSorted(starts)
	if !startsFit || !areIndices(columns, n, cols) {
		return nil, errScipy
	}
	return &matrix.Sparse{
		Rows: rows, Cols: cols, Starts: integers[int](starts), Columns: integers[int32](columns), Values: values,
	}, nil
}

// fromTriplets makes a matrix from its entries' rows, columns and values.
func fromTriplets(rows, cols int, row, column, values []float64) (*matrix.Sparse, error) {
	n := len(values)
	if !areIndices(row, n, rows) || !areIndices(column, n, cols) {
		return nil, errScipy
	}
	// Transposing a matrix of one row sorts its entries by the given index, and keeps the order among equals.
	sortedByRow := func(v []float64) *matrix.Sparse {
		oneRow := &matrix.Sparse{Rows: 1, Cols: rows, Starts: []int{0, n}, Columns: integers[int32](row), Values: v}
		return oneRow.Transpose().(*matrix.Sparse)
	}
	a := sortedByRow(values)
	a.Cols, a.Columns = cols, integers[int32](sortedByRow(column).Values)
	return a, nil
}

// areIndices reports whether there are count values, each a whole number in [0, limit).
func areIndices(values []float64, count, limit int) bool {
	outside := func(v float64) bool { return v < 0 || v >= float64(limit) || v != math.Trunc(v) }
	return len(values) == count && !slices.ContainsFunc(values, outside)
}

func integers[T int | int32](values []float64) []T {
	whole := pages.Make[T](len(values), len(values))
	for i, v := range values {
		whole[i] = T(v)
	}
	return whole
}

// selectEntries gives the table the selected columns of a, in a's memory, with each row in order.
// Entries at one place add up as in SciPy, where true + true is true.
func (r *request) selectEntries(a *matrix.Sparse, boolean bool) {
	t := r.table
	if r.target != Apart {
		t.Target = make([]float64, a.Rows)
	}
	kept := &matrix.Sparse{
		Rows: a.Rows, Cols: r.width, Starts: make([]int, a.Rows+1), Columns: a.Columns[:0], Values: a.Values[:0],
	}
	for i := range a.Rows {
		columns, values := a.Row(i)
		if !slices.IsSorted(columns) {
			sortEntries(columns, values)
		}
		for k := 0; k < len(columns); {
			column, sum := int(columns[k]), values[k]
			for k++; k < len(columns) && int(columns[k]) == column; k++ {
				sum += values[k]
			}
			if boolean {
				sum = min(sum, 1)
			}
			if j := t.position(column); j != Apart {
				kept.Columns, kept.Values = append(kept.Columns, int32(j)), append(kept.Values, sum)
			} else if column == r.target {
				t.Target[i] = sum
			}
		}
		kept.Starts[i+1] = len(kept.Values)
	}
	t.Matrix = kept
}
