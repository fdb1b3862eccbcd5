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
func (m *model) stronglyConvex() bool { return m.p.L2 > 0 && m.intercepts == nil }

// withoutIntercepts returns v with zeros for the intercepts. That is v itself if there are none, and otherwise a copy.
func (m *model) withoutIntercepts(v []float64) []float64 {
	if m.intercepts == nil {
		return v
	}
	v = slices.Clone(v)
	for _, j := range m.intercepts {
		v[j] = 0
	}
	return v
}

// balanced returns the slopes, shrunk so that each class's sum to 0: an intercept allows no other dual point.
// Rows shrink in groups: by their true class or, for a loss of one score, by the sign of their slope.
// The slopes move probability from each group to the others, as in a Markov chain, whose stationary weights balance them.
func (m *model) balanced(slopes []float64) []float64 {
	groups, y := max(m.classes, 2), slices.Clone(slopes)
	for _, c := range m.absentClasses() { // none of a row's probability may go there
		for i, truth := range m.p.B {
			y[int(truth)*m.n+i], y[c*m.n+i] = y[int(truth)*m.n+i]+y[c*m.n+i], 0
		}
	}
	group := func(i int) int {
		switch {
		case m.classes > 1:
			return int(m.p.B[i])
		case y[i] > 0:
			return 1
		}
		return 0
	}
	sums := make([]kernel.Sum, groups*groups)
	for c := range m.classes {
		for i, slope := range y[c*m.n:][:m.n] {
			from, to := group(i), c
			if m.classes == 1 {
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
	shares := stationaryWeights(flows)
	for c := range m.classes {
		for i, slope := range y[c*m.n:][:m.n] {
			y[c*m.n+i] = shares[group(i)] * slope
		}
	}
	return y
}

// absentClasses returns those of several classes that have no row.
func (m *model) absentClasses() (absent []int) {
	for c := range m.p.Classes {
		if !slices.Contains(m.p.B, float64(c)) {
			absent = append(absent, c)
		}
	}
	return absent
}

// stationaryWeights returns the weights, the largest 1, at which as much flows into each state of a Markov chain as out of
// it. It overwrites the flows, and ignores their diagonal. Nothing is subtracted, so every weight has all its
// digits (Grassmann, Taksar and Heyman, 1985).
func stationaryWeights(flows *matrix.Dense) []float64 {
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

// centredFeatures returns the columns before the intercept's less their means, and those means.
func (m *model) centredFeatures() (centred *matrix.Dense, means []float64) {
	features, row := m.columns-1, kernel.Make(m.columns)
	centred, means = matrix.NewDense(m.n, features), m.columnMeans
	for i := range m.n {
		floats.ScaleTo(row, -1, means)
		m.p.A.AddRow(row, 1, i)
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
