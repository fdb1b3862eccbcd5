package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// contents is what a file holds, before its labels are mapped.
type contents struct {
	*table.Table
	table.Selection
	schema Schema
	notes  table.Notes // on the selection
}

// fromFiles reads data.file and data.test_file, with the same columns and the same meaning of labels.
func fromFiles(ctx context.Context, spec config.Data, opts Options) (*Dataset, error) {
	target := table.AsQuantity
	if opts.Classify {
		target = table.AsLabel
	}
	train, err := readFile(ctx, spec.File, spec, target, opts.Pool)
	if err != nil {
		return nil, withRemedy(err)
	}
	var test *contents
	if spec.TestFile != "" {
		if train.Labels.Verbatim {
			target = table.AsClass
		}
		if test, err = readFile(ctx, spec.TestFile, spec, target, opts.Pool); err != nil {
			return nil, withRemedy(err)
		}
	}
	if err := align(train, test); err != nil {
		return nil, fmt.Errorf("%s does not match %s: %w", spec.TestFile, spec.File, err)
	}
	if train.schema.Width == 0 {
		return nil, fmt.Errorf("%s: no row has a feature; write them as index:value after the label", spec.File)
	}
	d := &Dataset{
		A: train.Matrix, B: train.Target, Schema: &train.schema, Notes: slices.Clone(train.Notes), words: train.Words,
	}
	if test != nil {
		d.Test = &Dataset{A: test.Matrix, B: test.Target, words: test.Words}
		d.Notes.Addf("Held out %s from %s.", table.Count(test.Rows(), "row"), filepath.Base(spec.TestFile))
		for _, note := range test.Notes {
			if !slices.Contains(train.Notes, note) {
				d.Notes.Addf("%s: %s", filepath.Base(spec.TestFile), note)
			}
		}
	}
	if opts.Classify {
		err = d.encodeClasses(train, test, spec, opts.Multiclass)
	}
	return d, err
}

// noteSize puts first the note on how much data.file held.
func (d *Dataset) noteSize(spec config.Data) {
	rows, features := d.A.Dims()
	if spec.TestFraction > 0 {
		rows += len(d.Test.B)
	}
	if d.Units.Ones {
		features--
	}
	note := fmt.Sprintf("Read %s and %s from %s.",
		table.Count(rows, "row"), table.Count(features, "feature"), filepath.Base(spec.File))
	d.Notes = slices.Insert(d.Notes, 0, note)
}

// SourceOptions are what a data section says of how to open its files.
func SourceOptions(spec config.Data) table.Options {
	return table.Options{Header: spec.Header, Encoding: spec.Encoding, Targets: spec.Target}
}

// readFile reads the columns that spec selects, and the target for the given use.
func readFile(
	ctx context.Context, path string, spec config.Data, target table.Use, pool *parallel.Pool,
) (*contents, error) {
	c := new(contents)
	err := table.With(ctx, path, SourceOptions(spec), func(src *table.Source) (err error) {
		if err := c.choose(src, spec, target); err != nil {
			return err
		}
		c.Table, err = src.Read(ctx, c.Selection, pool)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.Notes = append(c.notes, c.Notes...)
	c.schema.describeFeatures(c.Table)
	return c, nil
}

// withRemedy adds to a fault in a cell the config key that deals with it.
func withRemedy(err error) error {
	switch inTarget := errors.Is(err, table.ErrTarget); {
	case errors.Is(err, table.ErrMissing):
		return fmt.Errorf("%w; fill it in, or set data.missing: drop to leave out such rows", err)
	case errors.Is(err, table.ErrText) && inTarget:
		return fmt.Errorf("%w; "+
			"correct it, choose another data.target, or use a loss for classes, such as logistic or softmax", err)
	case errors.Is(err, table.ErrText):
		return fmt.Errorf("%w; correct it, or list the column in data.categorical or data.ignore", err)
	case errors.Is(err, table.ErrUnusable) && !inTarget:
		return fmt.Errorf("%w; data.ignore leaves a column out", err)
	}
	return err
}

// align gives the training rows and the test rows, if any, the same columns.
func align(train, test *contents) error {
	switch {
	case test != nil && (test.schema.Indexed != train.schema.Indexed || isSparse(test.Matrix) != isSparse(train.Matrix)):
		return errors.New("only one of them is LIBSVM or sparse; save both in one format")
	case train.schema.Indexed:
		return alignIndices(train, test)
	case test == nil:
		return nil
	}
	return train.schema.match(&test.schema)
}

// alignIndices makes LIBSVM's indices count from 0. The files count from 1, unless either has an index 0.
func alignIndices(train, test *contents) (err error) {
	all := []*matrix.Sparse{train.Matrix.(*matrix.Sparse)}
	if test != nil {
		all = append(all, test.Matrix.(*matrix.Sparse))
	}
	first, last := int32(1), int32(0)
	for _, m := range all {
		for _, index := range m.Columns {
			first, last = min(first, index), max(last, index)
		}
	}
	train.schema.FirstIndex, train.schema.Width = int(first), int(last-first+1)
	if first == 0 {
		train.Notes.Addf("Indices count from 0.")
	}
	for _, m := range all {
		err = cmp.Or(err, train.schema.placeIndices(m))
	}
	return err
}

func isSparse(a matrix.Matrix) bool {
	_, sparse := a.(*matrix.Sparse)
	return sparse
}

// ReadArray reads a .npy file or a table of numbers whole, as numpy.load and numpy.loadtxt do.
// The values are finite and in row order. A table of one row or one column is a vector, and one of one cell a scalar.
func ReadArray(ctx context.Context, path string) (values []float64, shape []int, err error) {
	err = table.With(ctx, path, table.Options{}, func(src *table.Source) error {
		if src.Format == table.LIBSVM || src.Format == table.Archive {
			return errors.New("it is neither a .npy file nor a table")
		}
		uses := src.Skipping(func(_ int, c table.Column) bool { return c.RowNames })
		t, err := src.Read(ctx, table.Selection{Uses: uses}, nil)
		if err != nil {
			return err
		}
		values, shape = t.Dense().Data, src.Shape
		if src.Format != table.NumPy {
			shape = slices.DeleteFunc([]int{t.Rows(), t.Dense().Cols}, func(n int) bool { return n == 1 })
		}
		return nil
	})
	return values, shape, err
}
