package sequence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"richex/internal/data/npy"
	"richex/internal/data/table"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

// A grid is the rows of one file, before they are made into terms.
type grid struct {
	roles
	rows    int
	heading table.Heading
	row     func(i int) []float64 // valid until the next call
	err     error                 // the first that reading a row met; the rows then mean nothing
	where   func(i int) string    // names a row in a message
	shape   []int                 // of a row
	gaps    bool                  // the rows are in memory, and NaN in them is a gap
	notes   table.Notes
	doubt   string // what was assumed of the header, if that may be wrong
}

// roles are the positions of the columns that a sequence uses.
type roles struct {
	index, stderr int // or absent
	coordinates   []int
}

const absent = -1

func openRows(ctx context.Context, r Request, pool *parallel.Pool) (s *Sequence, err error) {
	src, err := table.Open(ctx, r.Paths[0], table.Options{Purpose: table.Terms, Header: r.Header, Encoding: r.Encoding})
	if err != nil {
		return nil, err
	}
	var g *grid
	if src.Listed == nil {
		g, err = openArray(src, r)
	} else {
		g, err = readLog(ctx, src, r, pool)
	}
	if err == nil {
		s, err = g.sequence(ctx, src.Name, r)
		err = cmp.Or(g.err, err)
	}
	if err != nil {
		src.Close()
		return nil, src.Named(err)
	}
	s.Close = src.Close
	return s, nil
}

// openArray takes the first axis to count the terms, which stay on disk.
func openArray(src *table.Source, r Request) (*grid, error) {
	if len(src.Shape) == 0 {
		return nil, errors.New("the array is one number, and holds no terms")
	}
	read, err := src.RowReader()
	if err != nil {
		return nil, err
	}
	g := &grid{rows: src.Shape[0], shape: src.Shape[1:], heading: src.Heading, notes: src.Notes}
	g.row = func(i int) []float64 {
		row, err := read(i)
		g.err = cmp.Or(g.err, err)
		return row
	}
	g.where = func(i int) string { return fmt.Sprint("row ", i+1) }
	err = g.assignRoles(r)
	return g, cmp.Or(g.err, err)
}

// findRoles finds the columns that the request names. If it names no coordinates, all the others are.
func findRoles(heading table.Heading, r Request) (found roles, err error) {
	found = roles{index: absent, stderr: absent}
	if r.hasIndex() {
		if found.index, err = heading.Find(r.Index); err != nil {
			return found, fmt.Errorf("--index: %w", err)
		}
	}
	if r.Stderr != "" {
		if found.stderr, err = heading.Find(r.Stderr); err != nil {
			return found, fmt.Errorf("--stderr: %w", err)
		}
		if found.stderr == found.index {
			return found, errors.New("--index and --stderr name the same column")
		}
	}
	if found.coordinates, err = heading.FindAll(r.Columns); err != nil {
		return found, fmt.Errorf("--columns: %w", err)
	}
	if len(r.Columns) == 0 {
		found.coordinates = make([]int, heading.Width)
		for j := range found.coordinates {
			found.coordinates[j] = j
		}
	}
	slices.Sort(found.coordinates)
	found.coordinates = slices.DeleteFunc(slices.Compact(found.coordinates), func(j int) bool {
		return j == found.index || j == found.stderr
	})
	if len(found.coordinates) == 0 {
		return found, errors.New("it has no column of terms beside the index")
	}
	return found, nil
}

// assignRoles sets g.roles, once a single row has become a column: one term alone has no limit to find.
func (g *grid) assignRoles(r Request) (err error) {
	if g.rows == 1 && len(g.shape) == 1 && g.heading.Width > 1 && r.Index == "" && r.Columns == nil {
		row := g.row(0)
		g.rows, g.heading, g.shape = len(row), table.Heading{Width: 1}, nil
		g.row = func(i int) []float64 { return row[i : i+1] }
		g.where = func(i int) string { return fmt.Sprint("number ", i+1) }
		g.notes.Addf("The single row is taken as a sequence of %d numbers.", len(row))
	}
	if g.roles, err = findRoles(g.heading, r); err != nil || r.Index != "" || r.At != nil {
		return err
	}
	return g.refuseUnnamedIndex()
}

func (g *grid) sequence(ctx context.Context, name string, r Request) (*Sequence, error) {
	if err := machine.Fits("the list of indices", 16*float64(g.rows)); err != nil { // a row's number and its index
		return nil, err
	}
	rows, indices := make([]int, g.rows), make([]float64, g.rows)
	for i := range rows {
		rows[i], indices[i] = i, float64(i+1)
	}
	switch {
	case r.At != nil && len(r.At) != g.rows:
		return nil, errors.New(strings.TrimSpace(
			fmt.Sprintf("it has %d terms, but --at lists %d indices. %s", g.rows, len(r.At), g.doubt)))
	case r.At != nil:
		copy(indices, r.At)
	case g.index != absent:
		g.readColumn(ctx, indices, g.index, rows)
	}
	rows, err := g.termRows(rows, indices, r.ToZero)
	if err != nil {
		return nil, err
	}
	for term, i := range rows { // they rise, so none is overwritten before its turn
		indices[term] = indices[i]
	}
	s := &Sequence{Name: name, Indices: indices[:len(rows)], Notes: g.notes, paths: r.Paths, width: len(g.coordinates)}
	if g.index != absent {
		s.IndexName = g.heading.Column(g.index).Name
	}
	if g.stderr != absent {
		s.Stderr = make([]float64, len(rows))
		g.readColumn(ctx, s.Stderr, g.stderr, rows)
	}
	if g.heading.Column(g.coordinates[0]).Name != "" {
		for _, j := range g.coordinates {
			s.Names = append(s.Names, g.heading.Column(j).Label())
		}
	}
	s.read = func(term int, dst []float64) error {
		row := g.row(rows[term])
		for to, from := range g.coordinates {
			dst[to] = row[from]
		}
		return g.err
	}
	s.Locate = func(term, coordinate int) string {
		return fmt.Sprintf("%s: %s, %v", name, g.where(rows[term]), g.heading.Column(g.coordinates[coordinate]))
	}
	shape := g.shape
	if s.width < g.heading.Width || len(shape) == 0 {
		shape = []int{s.width}
	}
	s.extension, s.write = ".npy", func(w io.Writer, limit []float64) error { return npy.Write(w, shape, limit) }
	return s, nil
}

// readColumn sets dst to column j of some rows.
func (g *grid) readColumn(ctx context.Context, dst []float64, j int, rows []int) {
	for k := 0; k < len(rows) && g.err == nil; k++ {
		dst[k] = g.row(rows[k])[j]
		g.err = cmp.Or(g.err, ctx.Err())
	}
}
