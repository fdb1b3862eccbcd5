package optimum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// interceptsOf returns the coordinates that a penalty leaves out. Without a penalty they are like any others.
func interceptsOf(p *problems.Linear, g penalty) (intercepts []int) {
	if _, columns := p.A.Dims(); p.Intercept && g.l1+p.L2 > 0 {
		for c := range p.Scores() {
			intercepts = append(intercepts, (c+1)*columns-1)
		}
	}
	return intercepts
}

// stronglyConvex reports whether the l2 term curves f in every direction.
func (s *solver) stronglyConvex() bool { return s.p.L2 > 0 && s.intercepts == nil }

// balance sets y to the loss's slopes, shrunk so that each class's sum to 0: an intercept allows no other dual point.
// Rows shrink in groups: by their true class or, for a loss of one score, by the sign of their slope.
func (s *solver) balance(y []float64) {
	groups := max(s.classes, 2)
	copy(y, s.loss.slopes)
	for _, c := range s.absentClasses() { // none of a row's probability may go there
		for i, truth := range s.p.B {
			y[int(truth)*s.n+i], y[c*s.n+i] = y[int(truth)*s.n+i]+y[c*s.n+i], 0
		}
	}
	group := func(i int) int {
		switch {
		case s.classes > 1:
			return int(s.p.B[i])
		case y[i] > 0:
			return 1
		}
		return 0
	}
	sums := make([]kernel.Sum, groups*groups)
	for c := range s.classes {
		for i, slope := range y[c*s.n:][:s.n] {
			from, to := group(i), c
			if s.classes == 1 {
				to = 1 - from
			}
			sums[from*groups+to].Add(math.Abs(slope))
		}
	}
	// A flow far below the rounding of the sums links all groups.
	flows, least := matrix.NewDense(groups, groups), eps*eps*floats.Norm(y, 1)+tiny
	for k, sum := range sums {
		flows.Data[k] = sum.Value() + least
	}
	shares := stationary(flows)
	for c := range s.classes {
		for i, slope := range y[c*s.n:][:s.n] {
			y[c*s.n+i] = shares[group(i)] * slope
		}
	}
}

// absentClasses returns those of several classes that have no row.
func (s *solver) absentClasses() (absent []int) {
	for c := range s.p.Classes {
		if !slices.Contains(s.p.B, float64(c)) {
			absent = append(absent, c)
		}
	}
	return absent
}

// stationary returns the weights, the largest 1, at which as much flows into each state of a Markov chain as out of
// it. It overwrites the flows, and ignores their diagonal. Nothing is subtracted, so every weight has all its
// digits (Grassmann, Taksar and Heyman, 1985).
func stationary(flows *matrix.Dense) []float64 {
	states := flows.Rows
	for last := states - 1; last > 0; last-- {
		out := flows.Data[last*states:][:last]
		total := floats.Sum(out)
		for from := range last {
			flows.Data[from*states+last] /= total
			floats.AddScaled(flows.Data[from*states:][:last], flows.Data[from*states+last], out)
		}
	}
	weights := make([]float64, states)
	weights[0] = 1
	for to := 1; to < states; to++ {
		for from := range to {
			weights[to] += weights[from] * flows.Data[from*states+to]
		}
	}
	floats.Scale(1/slices.Max(weights), weights)
	return weights
}

// interceptRecedes is recedes under a penalty, where only an intercept can grow for ever: that of a class without rows.
func (s *solver) interceptRecedes(x []float64) (tail float64, found bool) {
	if s.intercepts == nil {
		return 0, false
	}
	clear(s.step)
	if s.classes == 1 && !slices.Contains(s.p.B, -s.p.B[0]) {
		s.step[s.d-1], found = s.p.B[0], true
	}
	for _, c := range s.absentClasses() {
		s.step[(c+1)*s.columns-1], found = -1, true
	}
	if !found {
		return 0, false
	}
	s.loss.place(x)
	s.setMargins(s.step)
	return s.lossOnRising(0), true
}

// centredFeatures returns the columns before the intercept's less their means, and those means.
func (s *solver) centredFeatures() (centred *matrix.Dense, means []float64) {
	features, row := s.columns-1, kernel.Make(s.columns)
	centred, means = matrix.NewDense(s.n, features), kernel.Make(s.columns)
	for i := range s.n {
		s.p.A.AddRow(means, 1/float64(s.n), i)
	}
	for i := range s.n {
		floats.ScaleTo(row, -1, means)
		s.p.A.AddRow(row, 1, i)
		copy(centred.Data[i*features:], row[:features])
	}
	return centred, means[:features]
}

// withIntercept turns axes for the centred features into axes for all columns, with the intercept's last.
func withIntercept(axes *matrix.Dense, means []float64) *matrix.Dense {
	whole := matrix.NewDense(axes.Rows+1, axes.Cols+1)
	for k := range axes.Rows {
		_, axis := axes.Row(k)
		_, row := whole.Row(k)
		copy(row, axis)
		row[axes.Cols] = -kernel.Dot(axis, means)
	}
	whole.Data[len(whole.Data)-1] = 1
	return whole
}
