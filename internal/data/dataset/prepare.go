package dataset

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"

	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/random"
	"richex/internal/system/machine"
	"richex/internal/system/pages"
)

// prepare turns the rows as they were read into those of the problem. It works in place where it can.
func (d *Dataset) prepare(spec config.Data, opts Options) error {
	if err := table.CheckFeatures(d.Width()); err != nil {
		return fmt.Errorf("%s: %w", spec.File, err)
	}
	if err := d.chooseStorage(spec.Scale == "standard"); err != nil {
		return fmt.Errorf("%s: %w", spec.File, err)
	}
	if spec.TestFraction > 0 {
		if err := d.holdOut(spec.TestFraction, rand.New(random.Source(opts.Seed, "test rows"))); err != nil {
			return err
		}
	}
	if err := d.encodeCategories(spec.Scale == "standard"); err != nil {
		return fmt.Errorf("%s: %w", spec.File, err)
	}
	switch spec.Scale {
	case "standard":
		d.standardise()
		if opts.regresses() {
			d.centreTarget()
		}
		if opts.OwnProblem && !spec.BiasColumn {
			d.Notes.Addf("Scaling centred the columns of A, and not b; data.bias_column adds a column for a constant term.")
		}
	case "max-abs":
		d.scaleToUnit()
	}
	if d.Test != nil && !kernel.AllFinite(table.Stored(d.Test.A)) { // scaling bounds only the training rows
		return errors.New("data.scale: a held-out value is so far beyond the training rows' " +
			"that it overflows; correct it or remove its row")
	}
	if !spec.BiasColumn {
		return nil
	}
	// Centring takes the noise's mean out of B. Centred columns cannot tell, but a column of ones can.
	if d.Truth != nil && spec.Scale == "standard" {
		d.Truth = nil
		d.Notes.Addf("Bias and variance are not computed for a centred target with a bias column.")
	}
	return d.addBiasColumn()
}

// parts is the training rows, then the held-out ones if there are any.
func (d *Dataset) parts() []*Dataset {
	if d.Test == nil {
		return []*Dataset{d}
	}
	return []*Dataset{d, d.Test}
}

// replace gives d another matrix, and hands a large old one back to the system at once.
func (d *Dataset) replace(a matrix.Matrix) {
	large := d.A.Bytes() > 32<<20
	d.A = a
	if large {
		debug.FreeOSMemory()
	}
}

// chooseStorage makes sparse rows dense if they must be, or if that takes less memory.
func (d *Dataset) chooseStorage(mustBeDense bool) error {
	a, ok := d.A.(*matrix.Sparse)
	if !ok || !mustBeDense && !matrix.DenseIsSmaller(a.Rows, a.Cols, a.Entries()) {
		return nil
	}
	rows, held := 0, 0.0
	for _, part := range d.parts() {
		rows, held = rows+len(part.B), held+float64(part.A.Bytes())
	}
	need := held + 8*float64(rows+3)*float64(a.Cols)
	if err := machine.Fits(fmt.Sprintf("a dense %d × %d matrix", rows, a.Cols), need); err != nil && mustBeDense {
		return fmt.Errorf("centring fills in the zeros: %w; set data.scale: max-abs, which keeps them", err)
	} else if err != nil {
		return nil //nolint:nilerr // the rows can stay sparse
	}
	for _, part := range d.parts() {
		part.replace(spread(part.A.(*matrix.Sparse)))
	}
	return nil
}

// spread makes a dense, in the memory of its values if that has room.
func spread(a *matrix.Sparse) *matrix.Dense {
	dense := &matrix.Dense{Rows: a.Rows, Cols: a.Cols, Data: resized(a.Values, a.Rows*a.Cols)}
	var saved []float64
	for i := a.Rows - 1; i >= 0; i-- { // backwards, as no row moves towards the start
		columns, values := a.Row(i)
		saved = append(saved[:0], values...)
		_, row := dense.Row(i)
		clear(row)
		for k, j := range columns {
			row[j] = saved[k]
		}
	}
	return dense
}

// resized returns s at length n if it has room, or else a new slice of zeros.
func resized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return pages.Make[T](n, n)
}

// holdOut moves a random share of the rows to d.Test. Both parts keep their order.
func (d *Dataset) holdOut(fraction float64, rng *rand.Rand) error {
	rows := len(d.B)
	wanted := max(1, int(math.Round(fraction*float64(rows))))
	if wanted >= rows {
		return fmt.Errorf("data.test_fraction: %v of %s leaves none to train on; lower it",
			fraction, table.Count(rows, "row"))
	}
	if err := machine.Fits("holding out rows", (1+fraction)*float64(d.A.Bytes())); err != nil {
		return err
	}
	var kept, held []int
	for i := range rows { // selection sampling: every subset is equally likely
		if rng.IntN(rows-i) < wanted-len(held) {
			held = append(held, i)
		} else {
			kept = append(kept, i)
		}
	}
	d.Test = &Dataset{words: d.words}
	d.Test.A, d.Test.B = matrix.Take(d.A, d.B, held, nil)
	d.A, d.B = matrix.Take(d.A, d.B, kept, d.A)
	d.Notes.Addf("Held out %s at random, which leaves %d.", table.Count(wanted, "row"), len(kept))
	return nil
}

func (d *Dataset) addBiasColumn() error {
	if err := machine.Fits("adding the bias column", 2*float64(d.A.Bytes())); err != nil {
		return err
	}
	for _, part := range d.parts() {
		part.replace(withOnes(part.A))
	}
	d.Units.Ones = true
	if d.Truth != nil {
		d.Truth.W = append(d.Truth.W, 0)
	}
	return nil
}

// withOnes appends a column of ones, in a's own memory if that has room.
func withOnes(a matrix.Matrix) matrix.Matrix {
	rows, cols := a.Dims()
	sparse, isSparse := a.(*matrix.Sparse)
	if !isSparse {
		values := appendToRows(table.Stored(a), 1, rows, func(i int) int { return i * cols })
		return &matrix.Dense{Rows: rows, Cols: cols + 1, Data: values}
	}
	start := func(i int) int { return sparse.Starts[i] }
	columns, values := appendToRows(sparse.Columns, int32(cols), rows, start), appendToRows(sparse.Values, 1, rows, start)
	for i := range sparse.Starts {
		sparse.Starts[i] += i
	}
	return &matrix.Sparse{Rows: rows, Cols: cols + 1, Starts: sparse.Starts, Columns: columns, Values: values}
}

// appendToRows puts one more element after each of the rows that lie end to end in s.
func appendToRows[T any](s []T, last T, rows int, start func(row int) int) []T {
	longer := resized(s, len(s)+rows)
	for i := rows - 1; i >= 0; i-- { // backwards, as no row moves towards the start
		copy(longer[start(i)+i:], s[start(i):start(i+1)])
		longer[start(i+1)+i] = last
	}
	return longer
}
