package diagnosis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap/vector"
)

// A Tableau shows one estimator at each order, as more and more terms are known.
type Tableau struct {
	Estimator string
	Indices   []float64 // of the last term that each row knows
	// Rows[i][m] is the estimate of order m, where 0 is the term itself; a row ends where its terms run out.
	// It is the value if the terms are numbers, and its distance from the limit if they are vectors.
	Rows [][]float64
}

const tableauRows = 10

// Tableau is that of the chosen estimator or, if extrapolation did not help, of the one that came closest.
func (r *Result) Tableau() Tableau {
	v := r.verdict
	c := v.choice
	if c.order == 0 && v.rival != nil {
		c = v.rival
	}
	t := Tableau{Estimator: c.method.Estimator}
	for _, end := range v.ladder(tableauRows) {
		w, row := &window{series: v.series, view: c.view, end: end}, []float64{r.show(v.term(end))}
		for order := 1; order <= min(c.order+1, c.method.highest); order++ {
			nodes := w.nodesFor(c.method, order)
			if nodes == nil {
				break
			}
			limit, _ := c.method.apply(order, nodes)
			row = append(row, r.show(limit))
		}
		t.Indices, t.Rows = append(t.Indices, v.index(end)), append(t.Rows, row)
	}
	return t
}

// show is the value of a number, and the distance of a vector from the limit.
func (r *Result) show(x []float64) float64 {
	v := r.verdict
	if v.width == 1 {
		return v.origin[0] + v.unit*x[0]
	}
	return v.unit * vector.Distance(x, v.choice.limit)
}

// ladder picks at most count terms, spread geometrically and ending with the last.
func (s *series) ladder(count int) []int {
	var picks []int
	i := s.len() - 1
	for left := count; left > 0 && i >= 0; left-- {
		picks = append(picks, i)
		ratio := min(2, math.Pow(s.k[i]/s.k[0], 1/float64(max(left-1, 1))))
		i = min(s.nearest(s.k[i]/ratio), i-1)
	}
	slices.Reverse(picks)
	return picks
}

// A Profile is what a diagnosis rests on, at a few hundred of the terms. Its values are the terms' own if they are
// numbers, and distances from the limit if they are vectors; where there is no limit, from the first term.
type Profile struct {
	Indices, Terms []float64
	Used           []bool    // the term lies among those that the verdict counts
	Stderr         []float64 // of the terms; nil if unknown
	Estimates      []float64 // from the terms up to there, at a lower order if they are few; or NaN
	// The curve that leads from the last terms to the limit, for numbers at step sizes. It ends at the step size 0.
	CurveIndices, Curve []float64
}

const profileTerms, curvePoints = 300, 100

// Profile traces the terms and the chosen estimate along the sequence.
func (r *Result) Profile() Profile {
	v, c := r.verdict, r.verdict.choice
	var p Profile
	for _, i := range r.all.ladder(profileTerms) {
		own := i + r.all.skipped - v.skipped
		used := own >= 0 && i < r.all.len()-v.dropped
		term, estimate := r.show(r.all.term(i)), math.NaN()
		if r.Limit == nil && v.width > 1 {
			term = v.unit * vector.Distance(r.all.term(i), r.all.term(0))
		}
		if r.Limit != nil && c.order > 0 && own >= 0 && own < v.len() {
			w := &window{series: v.series, view: c.view, end: own}
			if limit, _ := w.estimate(c.method, c.order); limit != nil {
				estimate = r.show(limit)
			}
		}
		if v.measured != nil {
			p.Stderr = append(p.Stderr, v.unit*v.measured.stderr[i])
		}
		p.Indices, p.Terms = append(p.Indices, r.all.index(i)), append(p.Terms, term)
		p.Used, p.Estimates = append(p.Used, used), append(p.Estimates, estimate)
	}
	if v.toZero && v.width == 1 && r.Limit != nil && c.order > 0 {
		p.CurveIndices, p.Curve = r.curve()
	}
	return p
}

// curve draws the model, from the coarsest of its nodes to the step size 0.
func (r *Result) curve() (indices, values []float64) {
	v := r.verdict
	model := v.model()
	coarsest := floats.Max(model.knobs)
	if v.len() <= fewGrids {
		coarsest = 1 / v.k[0]
	}
	for i := range curvePoints + 1 {
		t := math.Pow(1-float64(i)/curvePoints, 2) * coarsest
		indices, values = append(indices, t), append(values, r.show(model.at(t)))
	}
	return indices, values
}
