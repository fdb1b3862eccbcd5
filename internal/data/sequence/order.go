package sequence

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"richex/internal/data/table"
)

// fewestTerms is the least that is worth extrapolating.
const fewestTerms = 3

// termRows returns those of the rows that hold the terms, in the file's order.
func (g *grid) termRows(rows []int, indices []float64, toZero bool) (_ []int, err error) {
	if g.gaps {
		rows = g.leaveOut(rows, "without a value", func(i int) bool { return g.filled(i) == 0 })
		rows = g.leaveOut(rows, "without an index", func(i int) bool { return math.IsNaN(indices[i]) })
	}
	if g.index != absent && !toZero && g.err == nil {
		if rows, err = g.oneForEachIndex(rows, indices); err != nil {
			return nil, err
		}
	}
	if !g.gaps {
		return rows, nil
	}
	withValues := len(rows)
	rows = g.leaveOut(rows, "where only some of the columns have a value", func(i int) bool {
		return g.filled(i) < len(g.coordinates) || g.stderr != absent && math.IsNaN(g.row(i)[g.stderr])
	})
	if len(rows) < min(withValues, fewestTerms) {
		return nil, fmt.Errorf("%s all have a value in %s, which is too few; choose among them with --columns",
			table.Names(g.columns(g.coordinates)), table.Count(len(rows), "row"))
	}
	return rows, nil
}

func (g *grid) columns(positions []int) (columns []table.Column) {
	for _, j := range positions {
		columns = append(columns, g.heading.Column(j))
	}
	return columns
}

// filled counts a row's coordinates that are no gaps.
func (g *grid) filled(i int) (n int) {
	row := g.row(i)
	for _, j := range g.coordinates {
		if !math.IsNaN(row[j]) {
			n++
		}
	}
	return n
}

// leaveOut removes some rows, with a note.
func (g *grid) leaveOut(rows []int, why string, unwanted func(i int) bool) []int {
	first := slices.IndexFunc(rows, unwanted)
	if first < 0 {
		return rows
	}
	place, before := g.where(rows[first]), len(rows)
	rows = slices.DeleteFunc(rows, unwanted)
	g.notes.Addf("Left out %s %s, from %s; the other terms keep their indices.",
		table.Count(before-len(rows), "row"), why, place)
	return rows
}

// longRun is the mean length from which rising stretches of distinct indices are separate runs, and not a shuffle.
const longRun = 5

// oneForEachIndex settles indices that fall or repeat.
func (g *grid) oneForEachIndex(rows []int, indices []float64) ([]int, error) {
	var falls []int // positions in rows
	values := make([]float64, len(rows))
	for k, i := range rows {
		values[k] = indices[i]
		if k > 0 && values[k] < values[k-1] {
			falls = append(falls, k)
		}
	}
	slices.Sort(values)
	switch {
	case len(slices.Compact(values)) < len(rows):
		return g.followResumptions(rows, indices)
	case len(falls) == 0 || len(falls) == len(rows)-1:
		return rows, nil
	}
	before, after := rows[falls[0]-1], rows[falls[0]]
	if len(rows) >= longRun*(len(falls)+1) {
		return nil, g.fallError(before, after, indices)
	}
	g.notes.Addf("The index falls at %s; the rows are taken as one run, in any order.", g.where(after))
	return rows, nil
}

func (g *grid) fallError(before, after int, indices []float64) error {
	return fmt.Errorf("%s: the index falls from %v to %v, as if another run started or the count was reset; "+
		"keep one run, or sort the rows if they are one", g.where(after), indices[before], indices[after])
}

// followResumptions keeps the later row of each index. Where the index falls back to one that has been,
// the run was resumed from there, and what it had done since is void.
func (g *grid) followResumptions(rows []int, indices []float64) ([]int, error) {
	var kept []int
	replaced, firstLater := 0, 0
	for _, i := range rows {
		if len(kept) == 0 || !(indices[i] <= indices[kept[len(kept)-1]]) {
			kept = append(kept, i)
			continue
		}
		last := len(kept) - 1
		at, found := slices.BinarySearchFunc(kept, indices[i], func(k int, index float64) int {
			return cmp.Compare(indices[k], index)
		})
		overlaps, differs := g.merge(i, kept[at])
		if !found || at == 0 && last > 0 && differs {
			return nil, g.fallError(kept[last], i, indices)
		}
		if replaced == 0 {
			firstLater = i
		}
		replaced += last - at
		if overlaps {
			replaced++
		}
		kept = append(kept[:at], i)
	}
	if replaced > 0 {
		g.notes.Addf("The index %v comes again at %s, as in a resumed run: later rows replace %s.",
			indices[firstLater], g.where(firstLater), table.Count(replaced, "earlier one"))
	}
	return kept, nil
}

// merge fills a row's gaps from an earlier row, and tells whether both have a coordinate, and with different values.
func (g *grid) merge(later, earlier int) (overlaps, differs bool) {
	old := slices.Clone(g.row(earlier))
	row := g.row(later)
	for _, j := range g.coordinates {
		if !math.IsNaN(row[j]) && !math.IsNaN(old[j]) {
			overlaps, differs = true, differs || row[j] != old[j]
		}
	}
	for j, v := range row {
		if g.gaps && math.IsNaN(v) {
			row[j] = old[j]
		}
	}
	return overlaps, differs
}
