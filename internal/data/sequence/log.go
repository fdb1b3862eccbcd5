package sequence

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"richex/internal/data/table"
	"richex/internal/system/parallel"
)

// readLog reads a source that lists its columns.
func readLog(ctx context.Context, src *table.Source, r Request, pool *parallel.Pool) (*grid, error) {
	named, err := findRoles(src.Heading, r)
	if err != nil {
		return nil, err
	}
	var columns, opaque []table.Column
	uses := map[int]table.Use{}
	for i, column := range src.Listed {
		uses[i] = table.Skip
		_, isCoordinate := slices.BinarySearch(named.coordinates, i)
		if isCoordinate && r.Columns == nil && column.Opaque != "" {
			opaque = append(opaque, column)
		} else if isCoordinate || i == named.index || i == named.stderr {
			columns, uses[i] = append(columns, column), table.AsNumber
		}
	}
	if columns == nil {
		return nil, errors.New("it has no column of numbers")
	}
	t, err := src.Read(ctx, table.Selection{Uses: uses, Mode: table.Log}, pool)
	if err != nil {
		return nil, err
	}
	a := t.Dense()
	g := &grid{
		rows: a.Rows, heading: table.HeadingOf(columns), shape: []int{a.Cols},
		row:   func(i int) []float64 { return a.Data[i*a.Cols:][:a.Cols] },
		where: t.Where, notes: t.Notes, doubt: src.HeaderNote,
	}
	if opaque != nil {
		g.notes.Addf("Left out as neither numbers nor words: %s.", table.Names(opaque))
	}
	return g, g.settleLog(t, r)
}

// settleLog gives the columns their roles, and refuses words in those that are used.
func (g *grid) settleLog(t *table.Table, r Request) error {
	cells := g.replaceWords(t)
	for g.rows > 1 && !slices.ContainsFunc(g.row(g.rows-1), func(v float64) bool { return !math.IsNaN(v) }) &&
		len(r.At) < g.rows {
		g.rows-- // empty rows at the end are not missing terms
	}
	width := g.heading.Width
	if err := g.assignRoles(r); err != nil {
		return err
	}
	if g.heading.Width < width { // the single row has become a column
		for _, c := range cells {
			if c.fault != nil {
				return c.fault
			}
		}
		return nil
	}
	if r.Columns == nil {
		g.leaveOutColumns(cells, r.Index != NoIndex)
	}
	for _, j := range append([]int{g.index, g.stderr}, g.coordinates...) {
		switch {
		case j == absent:
		case cells[j].fault != nil && r.Columns == nil && len(g.coordinates) > 1:
			return fmt.Errorf("%w; to leave a column out, name the others with --columns", cells[j].fault)
		case cells[j].fault != nil:
			return cells[j].fault
		case cells[j].numbers+cells[j].booleans == 0:
			return fmt.Errorf("%v has no values", g.heading.Column(j))
		}
	}
	if line := t.FirstSkippedLine(); line > 0 && g.index == absent && r.At == nil {
		g.notes.Addf("Line %d is not counted as a term; to keep the place of a missing one, write NA there.", line)
	}
	return nil
}

// cellCounts say what one column of a log holds.
type cellCounts struct {
	numbers, booleans, words int
	fault                    error // why it cannot be used, if so

	nans, mostNaNs, firstNaN int // the NaNs since the last number, the most between two, and the row that began them
}

// replaceWords turns booleans into 0 and 1, and any other word into a gap.
func (g *grid) replaceWords(t *table.Table) []cellCounts {
	cells := make([]cellCounts, g.heading.Width)
	for i := range g.rows {
		row := g.row(i)
		for j, v := range row {
			c := &cells[j]
			code, isWord := table.WordCode(v)
			if !isWord {
				c.numbers, c.mostNaNs, c.nans = c.numbers+1, max(c.mostNaNs, c.nans), 0
				continue
			}
			word := t.Words[j].Words[code]
			if value, ok := table.Boolean(word); ok {
				row[j], c.booleans = value, c.booleans+1
				continue
			}
			g.gaps = true
			switch {
			case strings.EqualFold(strings.TrimPrefix(word, "-"), "nan"):
				c.nans++
				if c.nans == 1 {
					c.firstNaN = i
				}
			case !table.IsMissing(word):
				c.words++
				if c.fault == nil {
					c.fault = fmt.Errorf("%s: %v holds %s, which is %w",
						g.where(i), g.heading.Column(j), table.Quote(word), table.Fault(word))
				}
			}
		}
	}
	for j := range cells {
		if c := &cells[j]; c.fault == nil && c.numbers > 0 && c.nans > c.mostNaNs {
			c.fault = fmt.Errorf("%s: %v is NaN from here to the end, as in a run that diverged; "+
				"to extrapolate what came before, remove those rows", g.where(c.firstNaN), g.heading.Column(j))
		}
	}
	return cells
}
