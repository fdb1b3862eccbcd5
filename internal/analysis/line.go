package analysis

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"richex/internal/numeric/kernel"
)

// A Line is points by increasing X.
type Line []Point

// A Choice picks a parameter from a run's grid at each k.
type Choice struct {
	Schedule bool // the nearest to c·k^(−2/(m+2))
	Fixed    bool // the nearest to Value
	Value    float64
}

// At is the Choice of the parameter nearest to a value.
func At(value float64) Choice { return Choice{Fixed: true, Value: value} }

// Best is the Choice of the parameter that does best at each k.
var Best Choice

// Line traces q along K, Gradients or Seconds, or along Parameter, for which choice does not matter.
// It ends at the first checkpoint at which the choice has diverged.
func (s *Estimate) Line(x string, q Quantity, choice Choice) Line {
	var line Line
	var cells [][]int32
	rows := s.Run.rows
	for checkpoint := range groups(s.rows, func(i, j int32) bool { return rows[i].K == rows[j].K }) {
		if x == Parameter && rows[checkpoint[0]].K != s.Run.LastK {
			continue
		}
		cells = slices.AppendSeq(cells[:0], groups(checkpoint, func(i, j int32) bool {
			return cmp.Compare(rows[i].Parameter, rows[j].Parameter) == 0
		}))
		if x == Parameter {
			for _, cell := range cells {
				line = append(line, s.point(cell, x, q))
			}
			break
		}
		cell, atEdge := s.choose(cells, q, choice)
		if cell == nil {
			continue
		}
		p := s.point(cell, x, q)
		p.AtEdge = atEdge && !p.AtFloor
		line = append(line, p)
		if p.Diverged {
			break
		}
	}
	line = slices.DeleteFunc(line, func(p Point) bool { return !kernel.Finite(p.X) || !kernel.Finite(p.Y) })
	if last := line.Last(); last != nil && x != Parameter {
		// A trajectory that is no longer finite leaves no row.
		_, diverges := s.divergesAt(last.Parameter)
		last.Diverged = last.Diverged || diverges
	}
	return line
}

// WithDivergences adds to a line along the Parameter a point at infinity wherever a divergence has left no row.
func (s *Estimate) WithDivergences(line Line) Line {
	for i := range s.divergences {
		parameter := s.Run.Parameters[i]
		if at, found := line.search(parameter); !found {
			line = slices.Insert(line, at, Point{X: parameter, Y: math.Inf(1), Parameter: parameter, Diverged: true})
		}
	}
	return line
}

// search is the place of the first point whose X is at least x, and whether it is x.
func (l Line) search(x float64) (int, bool) {
	return slices.BinarySearchFunc(l, x, func(p Point, x float64) int { return cmp.Compare(p.X, x) })
}

// cells yields the rows of the repeats, for each checkpoint and parameter.
func (s *Estimate) cells() iter.Seq[[]int32] {
	rows := s.Run.rows
	return groups(s.rows, func(i, j int32) bool {
		return rows[i].K == rows[j].K && sameNumber(rows[i].Parameter, rows[j].Parameter)
	})
}

// groups yields the stretches of rows that are the same.
func groups(rows []int32, same func(i, j int32) bool) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for first, end := 0, 1; end <= len(rows); end++ {
			if end < len(rows) && same(rows[first], rows[end]) {
				continue
			}
			if !yield(rows[first:end]) {
				return
			}
			first = end
		}
	}
}

// choose picks among the cells of one checkpoint. It returns nil if the parameter wanted has no row there.
func (s *Estimate) choose(cells [][]int32, q Quantity, choice Choice) (cell []int32, atEdge bool) {
	grid, rows := s.Run.Parameters, s.Run.rows
	if !s.Run.Grid() {
		return cells[0], false
	}
	lowest, highest := grid[0], grid[len(grid)-1]
	if choice == Best {
		if !q.Definition().ChoosesItself {
			q = s.Run.criterion()
		}
		cell = s.best(cells, q)
		parameter := rows[cell[0]].Parameter
		return cell, parameter == lowest || parameter == highest
	}
	wanted := choice.Value
	if choice.Schedule {
		wanted = cmp.Or(s.Run.Schedule, 1) * math.Pow(float64(rows[cells[0][0]].K), -2/float64(s.Order+2))
		atEdge = wanted < lowest*(1-1e-9) || wanted > highest*(1+1e-9)
	}
	parameter := s.Run.Nearest(wanted)
	if i := slices.IndexFunc(cells, func(cell []int32) bool { return rows[cell[0]].Parameter == parameter }); i >= 0 {
		cell = cells[i]
	}
	return cell, atEdge
}

// Nearest is the value of the grid whose ratio to wanted is closest to 1.
func (r *Run) Nearest(wanted float64) float64 { return r.Parameters[r.nearest(wanted)] }

// nearest is the index of the Nearest value.
func (r *Run) nearest(wanted float64) int {
	i, found := slices.BinarySearch(r.Parameters, wanted)
	if found {
		return i
	}
	if i == len(r.Parameters) || i > 0 && wanted/r.Parameters[i-1] < r.Parameters[i]/wanted {
		i--
	}
	return i
}

// best prefers a feasible point to an infeasible one, and that to a diverged one.
// Of equals, such as points at the floor, it takes the largest parameter.
func (s *Estimate) best(cells [][]int32, q Quantity) []int32 {
	best, bestFault, bestLoss := cells[0], math.MaxInt, 0.0
	for _, cell := range cells {
		p := s.point(cell, K, q)
		fault, loss := 0, p.Y
		switch {
		case p.Diverged || !kernel.Finite(p.Y):
			fault = 2
		case p.Infeasible:
			fault, loss = 1, math.Abs(p.Y)
		}
		if fault < bestFault || fault == bestFault && loss <= bestLoss {
			best, bestFault, bestLoss = cell, fault, loss
		}
	}
	return best
}

// Last is the final point, or nil.
func (l Line) Last() *Point {
	if len(l) == 0 {
		return nil
	}
	return &l[len(l)-1]
}

// Where keeps the points that pass a test.
func (l Line) Where(keep func(Point) bool) Line {
	return slices.DeleteFunc(slices.Clone(l), func(p Point) bool { return !keep(p) })
}

// Within keeps the points with X from from to to.
func (l Line) Within(from, to float64) Line {
	return l.Where(func(p Point) bool { return p.within(from, to) })
}

func (p Point) within(from, to float64) bool {
	return (p.X >= from || near(from, p.X)) && (p.X <= to || near(to, p.X))
}

// at interpolates between the neighbours of x, straight on log-log axes.
// It fails outside the line and beside an unsound point.
func (l Line) at(x float64) (p Point, ok bool) {
	i, _ := l.search(x * (1 - 1e-9))
	if i < len(l) && near(l[i].X, x) {
		return l[i], l[i].Sound()
	}
	if i == 0 || i == len(l) {
		return Point{}, false
	}
	a, b := l[i-1], l[i]
	t := math.Log(x/a.X) / math.Log(b.X/a.X)
	p = Point{X: x, Y: math.Pow(a.Y, 1-t) * math.Pow(b.Y, t), AtFloor: a.AtFloor && b.AtFloor}
	return p, a.Sound() && b.Sound()
}

// minPoints is the fewest points from which a slope, a median or a lasting lead is told.
const minPoints = 3

// Slope fits log Y against log X by least squares, on the points that fit.
// It needs minPoints of them, over at least a doubling of X.
func (l Line) Slope() (slope float64, ok bool) {
	l = l.Where(Point.Fits)
	if len(l) < minPoints || l.Last().X < 2*l[0].X*(1-1e-9) {
		return 0, false
	}
	xs, ys := make([]float64, len(l)), make([]float64, len(l))
	for i, p := range l {
		xs[i], ys[i] = math.Log(p.X), math.Log(p.Y)
	}
	_, slope = stat.LinearRegression(xs, ys, nil, false)
	return slope, true
}

// reboundFactor is a rise that neither noise nor the ripples of momentum give between checkpoints.
const reboundFactor = 1e6

// descent is a line along k up to where it first nears the floor, or to the low from which it first rebounds.
// Later spikes, such as Adam's once its gradients vanish, say nothing of the rate.
func (l Line) descent() Line {
	low := -1
	for i, p := range l {
		switch {
		case !p.Sound():
		case p.NearFloor:
			return l[:i+1]
		case low < 0 || p.Y < l[low].Y:
			low = i
		case p.Y > reboundFactor*l[low].Y:
			return l[:low+1]
		}
	}
	return l
}

// rebounds reports whether a line along k ends clear of a floor that it had reached, or far above its low.
func (l Line) rebounds() bool {
	low, end := l.Lowest(), l.Last()
	return low != nil && !end.NearFloor && (low.AtFloor || end.Y > reboundFactor*low.Y)
}

// Lowest is the sound point with the least Y, or nil. Of equals it is the last.
func (l Line) Lowest() (lowest *Point) {
	for i, p := range l {
		if p.Sound() && (lowest == nil || p.Y <= lowest.Y) {
			lowest = &l[i]
		}
	}
	return lowest
}
