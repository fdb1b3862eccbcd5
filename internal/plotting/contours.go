package plotting

import (
	"math"
	"slices"

	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// outsideDomain is the gap in a landscape where f has no finite value.
const outsideDomain = math.MaxFloat64

// refinement is the number of parts into which each side of a landscape's cell is cut.
// A valley can pass between two nodes, and contours traced on the nodes alone then break into islands.
const refinement = 4

// contours traces level lines of f. They end at the edge of its domain.
func contours(l *results.Landscape) chart.Series {
	s := chart.Series{Colour: chart.LightGrey, Thin: true, Backdrop: true, Remark: "Grey lines are contours of f."}
	gaps := slices.DeleteFunc(slices.Concat(l.Gap...), func(gap float64) bool { return gap == outsideDomain })
	if len(gaps) == 0 {
		return s
	}
	slices.Sort(gaps)
	heights := refineColumns(refineColumns(l.Gap)) // each transposes, so this is by row again
	width, height := l.X[len(l.X)-1]-l.X[0], l.Y[len(l.Y)-1]-l.Y[0]
	for _, level := range contourLevels(gaps) {
		for _, line := range levelLines(heights, level) {
			if isSpeck(line) {
				continue
			}
			for _, e := range line {
				column, row := e.crossing(heights, level)
				s.X = append(s.X, l.X[0]+width*column/float64(len(heights[0])-1))
				s.Y = append(s.Y, l.Y[0]+height*row/float64(len(heights)-1))
			}
			s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
		}
	}
	return s
}

// contourLevels picks from the sorted gaps, so that the areas within the contours grow like those of evenly spaced circles.
// The contours then cover the picture, however fast f grows.
func contourLevels(gaps []float64) (levels []float64) {
	const count = 12
	for i := range count {
		radius := (float64(i) + 0.5) / count
		levels = append(levels, gaps[int(radius*radius*float64(len(gaps)))])
	}
	return slices.Compact(levels)
}

// refineColumns interpolates each column of a table, and returns them as rows. Outside the domain they hold NaN.
func refineColumns(table [][]float64) (refined [][]float64) {
	column := make([]float64, len(table))
	for i := range table[0] {
		for j, row := range table {
			column[j] = row[i]
			if row[i] == outsideDomain {
				column[j] = math.NaN()
			}
		}
		refined = append(refined, refine(column))
	}
	return refined
}

// refine joins evenly spaced values by cubics, each through four of them. So that none rings at a kink, its curvature
// is held to twice the smaller second difference at its ends, or to 0 if their signs differ: van Leer's MC limiter.
func refine(v []float64) []float64 {
	second := func(i int) float64 {
		if len(v) < 3 {
			return 0
		}
		i = min(max(i, 1), len(v)-2)
		return v[i-1] - 2*v[i] + v[i+1]
	}
	fine := make([]float64, 0, refinement*len(v))
	for i := range len(v) - 1 {
		a, b := second(i), second(i+1)
		limit := 2 * min(math.Abs(a), math.Abs(b))
		fine = append(fine, v[i])
		for part := 1; part < refinement; part++ {
			t := float64(part) / refinement
			bend := 0.0
			if a*b > 0 {
				bend = min(max(((2-t)*a+(1+t)*b)/3, -limit), limit)
			}
			fine = append(fine, v[i]+t*(v[i+1]-v[i])-bend*t*(1-t)/2)
		}
	}
	return append(fine, v[len(v)-1])
}

// A node is a place in a table, and an edge leads from a node below a level to a neighbour that is not.
type (
	node struct{ column, row int }
	edge struct{ below, above node }
)

func (n node) in(table [][]float64) float64 { return table[n.row][n.column] }

// crossing is where the level lies on the edge.
func (e edge) crossing(table [][]float64, level float64) (column, row float64) {
	t := (level - e.below.in(table)) / (e.above.in(table) - e.below.in(table))
	between := func(from, to int) float64 { return float64(from) + t*float64(to-from) }
	return between(e.below.column, e.above.column), between(e.below.row, e.above.row)
}

// levelLines gives the edges that each line of a level crosses, by marching squares. A closed line ends with its first.
func levelLines(table [][]float64, level float64) (lines [][]edge) {
	var starts []edge
	next, follows := map[edge]edge{}, map[edge]bool{}
	for j := range len(table) - 1 {
		for i := range len(table[j]) - 1 {
			a, b, c, d := table[j][i], table[j][i+1], table[j+1][i+1], table[j+1][i]
			if !(min(a, b, c, d) < level && level <= max(a, b, c, d)) { // also if one is NaN
				continue
			}
			// Round the cell, each side that rises through the level is joined to the next that falls through it.
			corners := [4]node{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}
			isBelow := func(corner int) bool { return corners[corner%4].in(table) < level }
			for side := range 4 {
				if !isBelow(side) || isBelow(side+1) {
					continue
				}
				end := side + 2
				for !isBelow(end) {
					end++
				}
				from, to := edge{corners[side], corners[(side+1)%4]}, edge{corners[end%4], corners[(end-1)%4]}
				starts, next[from], follows[to] = append(starts, from), to, true
			}
		}
	}
	// Open lines are followed first, from their beginnings. What is then left is closed.
	beginnings := slices.DeleteFunc(slices.Clone(starts), func(e edge) bool { return follows[e] })
	for _, e := range slices.Concat(beginnings, starts) {
		line := []edge{e}
		for to, found := next[e]; found; to, found = next[e] {
			delete(next, e)
			line, e = append(line, to), to
		}
		if len(line) > 1 {
			lines = append(lines, line)
		}
	}
	return lines
}

// isSpeck reports whether a line closes on no more than one cell of the landscape, which cannot resolve such a shape.
func isSpeck(line []edge) bool { return line[0] == line[len(line)-1] && len(line) <= 4*refinement+1 }
