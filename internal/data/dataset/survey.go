package dataset

import (
	"context"
	"math"

	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// mostDenseBytes is the largest dense matrix that categories may make before it is better kept sparse.
const mostDenseBytes = 100e6

// A Survey is what it takes to choose a loss and a scaling for a file.
type Survey struct {
	Sparse          bool    // the matrix is best kept without its zeros
	Labels          int     // the distinct values of the target; the count stops past 100,000
	Words           bool    // most rows' targets are no numbers
	Whole           bool    // all are whole numbers
	Lowest, Highest float64 // of those
	Rows            int
	Commonest       string // of the labels
	Gaps            bool   // a row has a missing value
}

// Inspect reads the columns that spec selects, whatever the target holds.
func Inspect(ctx context.Context, spec config.Data, pool *parallel.Pool) (Survey, error) {
	c, err := readFile(ctx, spec.File, spec, table.AsLabel, pool)
	if err != nil {
		return Survey{}, err
	}
	m := findClasses(c.Table)
	commonest, words, whole := m.sorted[0], 0, true
	for _, label := range m.sorted {
		if m.rows[label] > m.rows[commonest] {
			commonest = label
		}
		whole = whole && label.isNumber && label.number == math.Trunc(label.number)
		if !label.isNumber {
			words += m.rows[label]
		}
	}
	rows, cols := c.Dims()
	for _, categories := range c.Words {
		cols += max(len(categories.Words)-1, 0)
	}
	large := 8*float64(rows)*float64(cols) > mostDenseBytes
	return Survey{
		Sparse: (isSparse(c.Matrix) || large) && !matrix.DenseIsSmaller(rows, cols, c.Entries()),
		Labels: len(m.sorted), Words: 2*words > rows, Commonest: commonest.name, Gaps: c.Gaps,
		Whole: whole, Lowest: m.sorted[0].number, Highest: m.sorted[len(m.sorted)-1].number, Rows: rows,
	}, nil
}
