package optimum

import (
	"cmp"
	"math"
	"slices"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// Sifting (Bixby and others, 1992) solves a problem on a working set of columns, and then prices the others:
// a column's merit is how steeply the loss falls as it leaves 0, and it enters if that beats the penalty's level.

const (
	wideRatio       = 8 // of columns to rows, from which a working set pays
	minWorkingSet   = 50
	maxWorkingShare = 0.25 // of the columns, beyond which the whole problem is about as quick
	nearLevel       = 0.9  // the share of the merit that it needs, from which a column enters early
)

// sifts reports whether most columns should end at 0: a sparse solution keeps at most about as many as there are rows,
// and in sparse data most columns are too rare to pay their penalty. With a kinked loss, coordinate ascent shows which.
func sifts(p *problems.Linear, g penalty) bool {
	n, d := p.A.Dims()
	rare := isSparse(p.A) && g.thresholds && min(n, d) >= minAscentSide
	return g.merit != nil && (d >= wideRatio*max(n, minWorkingSet) || rare)
}

// A workingSet is the problem on some columns.
type workingSet struct {
	*solver
	kept matrix.Columns
}

func (w *workingSet) takeMultipliers(whole *lagrangian) {
	copy(w.loss.slopes, whole.loss.slopes)
	w.envelope.dual = w.kept.Narrow(whole.envelope.dual)
}

// coversFreeCoordinates reports whether the whole problem's envelope holds every coordinate outside the working set at 0.
func (w *workingSet) coversFreeCoordinates(whole *lagrangian) bool {
	place := w.kept.Places()
	for j, curvature := range whole.envelope.curvatures {
		if curvature == 0 && place[j%whole.columns] == 0 {
			return false
		}
	}
	return true
}

// sift solves the problem on a growing working set of columns, until no other column wants to enter or the
// set is no longer small. It leaves the solver at that solution, with its multipliers.
func (s *solver) sift(start candidate) candidate {
	if s.kinked && !ascends(s.p, s.penalty) { // there are no multipliers yet
		s.p.Loss.Slopes(s.loss.slopes, s.loss.u, s.p.B)
	}
	x, working := start.x, s.support(start.x)
	level, stiffness := s.envelope.level, s.stiffness
	if level == 0 { // that of a set is not known yet
		level = math.Inf(-1)
	}
	for solved := false; ; solved = true {
		merits := s.price(working)
		entering := enteringColumns(merits, level)
		if solved && !(slices.Max(merits) > level) || len(working)+len(entering) == 0 {
			s.stiffness = stiffness
			return s.assess(x)
		}
		if float64(len(working)) > maxWorkingShare*float64(s.columns) || s.spent() {
			return s.assess(x)
		}
		room := max(s.n, minWorkingSet, len(working)/2)
		working = append(working, entering[:min(len(entering), room)]...)
		slices.Sort(working)
		x = s.solveOnColumns(working, x, stiffness)
		level, stiffness = s.working.envelope.level, s.working.stiffness
	}
}

// support returns the intercept's column, and those on which x has a weight.
func (m *model) support(x []float64) (columns []int) {
	for column := range m.columns {
		used := m.p.Intercept && column == m.columns-1
		for j := column; j < m.d; j += m.columns {
			used = used || x[j] != 0
		}
		if used {
			columns = append(columns, column)
		}
	}
	return columns
}

// enteringColumns returns those whose merit is above or near the level, the best first.
func enteringColumns(merits []float64, level float64) (entering []int) {
	for column, merit := range merits {
		if merit > level-(1-nearLevel)*math.Abs(level) {
			entering = append(entering, column)
		}
	}
	slices.SortStableFunc(entering, func(i, j int) int { return cmp.Compare(merits[j], merits[i]) })
	return entering
}

// solveOnColumns makes these columns the working set, and returns its solution from x. It takes over the multipliers.
func (s *solver) solveOnColumns(working []int, x []float64, stiffness float64) []float64 {
	const setUpPasses = 4 // to price the columns, copy them and measure them
	columns := matrix.Columns{Kept: slices.Clone(working), Of: s.columns}
	s.working = nil // the last one may be collected first
	part := s.newSolver(restrict(s.pool, s.p, columns))
	part.budget, part.stiffness = s.budget-s.work, min(stiffness, warmStiffness)
	s.working = &workingSet{part, columns}
	s.working.takeMultipliers(s.lagrangian)

	best := part.solveByMultipliers(part.assess(columns.Narrow(x)))

	s.work += part.work + setUpPasses*s.pass
	s.metered += part.metered
	s.envelope.dual = columns.Widen(part.envelope.dual, s.classes)
	copy(s.loss.slopes, part.loss.slopes)
	return columns.Widen(best.x, s.classes)
}

// price returns the merit of each column's best class, or −Inf in the working set. Outside it, it sets the multipliers.
func (lg *lagrangian) price(working []int) []float64 {
	lg.p.Stack().MulTransposed(lg.pool, lg.gradient, lg.loss.slopes)
	merits := slices.Repeat([]float64{math.Inf(-1)}, lg.columns)
	for column := range merits {
		if len(working) > 0 && working[0] == column {
			working = working[1:]
			continue
		}
		for j := column; j < lg.d; j += lg.columns {
			gradient := lg.gradient[j] / float64(lg.n)
			lg.envelope.dual[j], merits[column] = -gradient, max(merits[column], lg.penalty.merit(gradient))
		}
	}
	return merits
}
