package dataset

import (
	"context"
	"slices"

	"richex/internal/config"
	"richex/internal/data/npy"
	"richex/internal/data/table"
)

// ReadArray reads a .npy file or a table of numbers whole, as numpy.load and numpy.loadtxt do.
// The values are finite and in row order. A table of one row or one column is a vector, and one of one cell a scalar.
func ReadArray(ctx context.Context, path string) (values []float64, shape []int, err error) {
	f, format, err := open(path, config.Data{})
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if format == arrayFormat {
		h, values, err := npy.Read(f)
		if err != nil {
			return nil, nil, f.Errorf(0, "%w", err)
		}
		if !allFinite(values) {
			return nil, nil, f.Errorf(0, "it holds NaN or an infinity")
		}
		return values, h.Shape, nil
	}
	if format != tableFormat {
		return nil, nil, f.Errorf(0, "it is neither a .npy file nor a table")
	}
	r, err := table.NewReader(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(r.Columns), func(c table.Column) bool { return c.RowNames })
	t, err := r.Read(ctx, table.Selection{Columns: columns}, nil)
	if err != nil {
		return nil, nil, err
	}
	return t.Data, slices.DeleteFunc([]int{t.Rows, t.Cols}, func(n int) bool { return n == 1 }), nil
}
