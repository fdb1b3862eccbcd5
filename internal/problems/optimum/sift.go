package optimum

import (
	"cmp"
	"math"
	"slices"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

const (
	wideRatio     = 8 // of columns to rows, from which a working set pays
	minWorkingSet = 50
	nearLevel     = 0.9 // the share of the merit that it needs, from which a column enters early
)

// sifts reports whether most columns should end at 0: a sparse solution keeps at most about as many as there are rows,
// and in sparse data most columns are too rare to pay their penalty. With a kinked loss, coordinate ascent shows which.
func sifts(p *problems.Linear, g penalty) bool {
	n, d := p.A.Dims()
	_, sparse := p.A.(*matrix.Sparse)
	rare := sparse && g.thresholds && min(n, d) >= minAscentSide
	return g.merit != nil && (d >= wideRatio*max(n, minWorkingSet) || rare)
}

// A workingSet is the problem on some columns.
type workingSet struct {
	*solver
	kept matrix.Columns
}

func (w *workingSet) takeMultipliers(whole *solver) {
	copy(w.loss.slopes, whole.loss.slopes)
	w.envelope.dual = w.kept.Narrow(whole.envelope.dual)
}

// holdsOutside reports whether the envelope holds every coordinate outside the working set at 0.
func (s *solver) holdsOutside(w *workingSet) bool {
	place := w.kept.Places()
	for j, curvature := range s.envelope.curvatures {
		if curvature == 0 && place[j%s.columns] == 0 {
			return false
		}
	}
	return true
}

// sift solves the problem on a growing working set of columns, until no other column wants to enter or the
// set is no longer small. It leaves the solver at that solution, with its multipliers.
func (s *solver) sift(start candidate) candidate {
	if s.loss.smooth == nil && !ascends(s.p, s.penalty) {
		s.p.Loss.Slopes(s.loss.slopes, s.loss.u, s.p.B)
	}
	var working []int
	for column := range s.columns {
		used := s.p.Intercept && column == s.columns-1
		for j := column; j < s.d; j += s.columns {
			used = used || start.x[j] != 0
		}
		if used {
			working = append(working, column)
		}
	}
	x, level, stiffness := start.x, s.envelope.level, s.stiffness // a column enters if its merit is above level
	if level == 0 {                                               // that of a set is not known yet
		level = math.Inf(-1)
	}
	for solved := false; ; solved = true {
		merits := s.price(working)
		var entering []int
		for column, merit := range merits {
			if merit > level-(1-nearLevel)*math.Abs(level) {
				entering = append(entering, column)
			}
		}
		if solved && !(slices.Max(merits) > level) || len(working)+len(entering) == 0 {
			s.stiffness = stiffness
			return s.assess(x)
		}
		if len(working) > s.columns/4 || s.spent() {
			return s.assess(x)
		}
		slices.SortStableFunc(entering, func(i, j int) int { return cmp.Compare(merits[j], merits[i]) })
		working = append(working, entering[:min(len(entering), max(s.n, minWorkingSet, len(working)/2))]...)
		slices.Sort(working)

		columns := matrix.Columns{Kept: slices.Clone(working), Of: s.columns}
		s.working = nil // the last one may be collected first
		part := s.newSolver(restrict(s.pool, s.p, columns))
		s.working = &workingSet{part, columns}
		part.budget, part.stiffness = s.budget-s.work, min(stiffness, warmStiffness)
		s.working.takeMultipliers(s)
		x = columns.Widen(part.improve(part.assess(columns.Narrow(x))).x, s.classes)
		s.work, stiffness = s.work+part.work+4*s.pass, part.stiffness
		s.metered += part.metered
		s.envelope.dual = columns.Widen(part.envelope.dual, s.classes)
		copy(s.loss.slopes, part.loss.slopes)
		level = part.envelope.level
	}
}

// price returns the merit of each column's best class, or −Inf in the working set. Outside it, it sets the multipliers.
func (s *solver) price(working []int) []float64 {
	s.p.Stack().MulTransposed(s.pool, s.gradient, s.loss.slopes)
	merits := slices.Repeat([]float64{math.Inf(-1)}, s.columns)
	for column := range merits {
		if len(working) > 0 && working[0] == column {
			working = working[1:]
			continue
		}
		for j := column; j < s.d; j += s.columns {
			gradient := s.gradient[j] / float64(s.n)
			s.envelope.dual[j], merits[column] = -gradient, max(merits[column], s.penalty.merit(gradient))
		}
	}
	return merits
}
