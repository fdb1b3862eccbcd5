package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"richex/internal/extrap"
	"richex/internal/problems/measure"
	"richex/internal/results"
)

// A Run is a run's description with its rows arranged.
type Run struct {
	results.Run
	Estimates  []*Estimate // in the order last, plain, then by estimator and order
	Parameters []float64   // increasing; a single NaN if the run has none
	Repeats    int
	LastK      int

	rows       []results.Row
	floors     map[Quantity]float64
	summary    *results.Summary
	hasMoments bool
}

// An Estimate is one estimator of one run, at every checkpoint and parameter.
type Estimate struct {
	Run       *Run
	Estimator string
	Order     int

	rows        []int32     // into Run.rows, by k, then parameter, then repeat
	divergences map[int]int // from the index of a parameter to the k at which it diverges
	moments     map[momentKey]moment
}

// Arrange groups the rows and the moments by run, estimator and order.
func Arrange(res *results.Results) []*Run {
	floors := floors(res)
	runs := make([]*Run, len(res.Summary.Runs))
	byName := map[string]*Run{}
	for i, description := range res.Summary.Runs {
		runs[i] = &Run{Run: description, rows: res.Rows, floors: floors, summary: &res.Summary}
		byName[description.Name] = runs[i]
	}
	var run *Run
	for i := range res.Rows {
		row := &res.Rows[i]
		if run == nil || run.Name != row.Run {
			run = byName[row.Run]
		}
		if run != nil {
			run.add(row, i)
		}
	}
	for _, run := range runs {
		run.finish()
	}
	for _, m := range res.Moments {
		if run := byName[m.Run]; run != nil {
			run.addMoment(m)
		}
	}
	return runs
}

func (r *Run) add(row *results.Row, i int) {
	s := r.Estimate(row.Estimator, row.Order)
	if s == nil {
		s = &Estimate{Run: r, Estimator: row.Estimator, Order: row.Order}
		r.Estimates = append(r.Estimates, s)
	}
	s.rows = append(s.rows, int32(i))
	if at, found := slices.BinarySearch(r.Parameters, row.Parameter); !found {
		r.Parameters = slices.Insert(r.Parameters, at, row.Parameter)
	}
	r.Repeats, r.LastK = max(r.Repeats, row.Repeat+1), max(r.LastK, row.K)
}

func (r *Run) finish() {
	for _, d := range r.Divergences {
		r.Repeats = max(r.Repeats, d.Repeat+1)
	}
	rank := map[string]int{results.Last: -3, results.Plain: -2, Richardson: -1}
	slices.SortFunc(r.Estimates, func(a, b *Estimate) int {
		return cmp.Or(rank[a.Estimator]-rank[b.Estimator], cmp.Compare(a.Estimator, b.Estimator), a.Order-b.Order)
	})
	for _, s := range r.Estimates {
		s.noteDivergences()
		slices.SortFunc(s.rows, func(i, j int32) int {
			a, b := &r.rows[i], &r.rows[j]
			return cmp.Or(a.K-b.K, cmp.Compare(a.Parameter, b.Parameter), a.Repeat-b.Repeat)
		})
	}
}

// Richardson is the estimator that a positive order stands for unless another is named.
const Richardson = extrap.Richardson

// Estimate returns the rows of an estimator, or nil.
func (r *Run) Estimate(estimator string, order int) *Estimate {
	for _, s := range r.Estimates {
		if s.Estimator == estimator && (s.Order == order || orderless(estimator)) {
			return s
		}
	}
	return nil
}

func orderless(estimator string) bool { return !extrap.HasOrder(estimator) }

// Direct reports whether the run solves its problem without iterating, as ridge does.
func (r *Run) Direct() bool { return len(r.Estimates) > 0 && r.LastK == 0 }

// Grid reports whether the run tries several values of its parameter.
func (r *Run) Grid() bool { return len(r.Parameters) > 1 }

// Floor is the level below which q is not known, however many repeats there are.
func (r *Run) Floor(q Quantity) float64 {
	if r.Pools(q) {
		return r.floors[Distance] * r.floors[Distance]
	}
	return r.floors[q]
}

// Floor is the run's floor, or the higher one that the estimate's weights give it by amplifying rounding.
func (s *Estimate) Floor(q Quantity) float64 {
	var amplified results.OrderFloor
	for _, floor := range s.Run.Floors {
		if s.Estimator == Richardson && floor.Order == s.Order {
			amplified = floor
		}
	}
	switch {
	case q == Gap:
		return max(s.Run.Floor(q), amplified.Gap)
	case q == Distance:
		return max(s.Run.Floor(q), amplified.Distance)
	case s.Run.Pools(q):
		return max(s.Run.Floor(q), amplified.Distance*amplified.Distance)
	}
	return s.Run.Floor(q)
}

// Has reports whether q was measured.
func (r *Run) Has(q Quantity) bool {
	return r.Pools(q) || r.any(func(row *results.Row) float64 { return q.Definition().Of(&row.Values) })
}

// Spans reports whether the run has places on a horizontal axis.
func (r *Run) Spans(x string) bool {
	if x == K {
		return !r.Direct()
	}
	return r.any(func(row *results.Row) float64 { return along(x, row) })
}

// any reports whether some estimate's first row has a value.
func (r *Run) any(value func(*results.Row) float64) bool {
	return slices.ContainsFunc(r.Estimates, func(s *Estimate) bool { return !math.IsNaN(value(&r.rows[s.rows[0]])) })
}

// Main is the MainQuantity of the run's problem.
func (r *Run) Main() Quantity { return MainQuantity(r.summary) }

// criterion is what the run's estimates are judged by. Ridge's gap only says that the least λ is the least.
func (r *Run) criterion() Quantity {
	if len(r.Estimates) == 0 {
		return r.Main()
	}
	return Quantity(measure.Criterion(&r.rows[r.Estimates[0].rows[0]].Values).Name)
}

// Multiples are the factors of the step or λ at which an order is evaluated.
func (r *Run) Multiples(order int) []float64 { return extrap.Multiples(order, r.Nodes == "doubling") }

// Extrapolates reports whether the estimate holds an extrapolation.
func (s *Estimate) Extrapolates() bool { return extrapolated(s.Estimator) }

func extrapolated(estimator string) bool {
	return estimator != results.Plain && estimator != results.Last
}

// Name says what the estimate is.
func (s *Estimate) Name() string { return NameIn(s.Run.Run, s.Estimator, s.Order) }

// NameIn says what an estimate of a run is.
func NameIn(run results.Run, estimator string, order int) string {
	switch {
	case estimator == results.Last:
		return "last iterate"
	case estimator == results.Plain && run.Tail:
		return "tail average"
	case estimator == results.Plain && run.Average:
		return "average"
	case estimator == results.Plain, orderless(estimator):
		return estimator
	}
	return fmt.Sprintf("%s %d", estimator, order)
}

// noteDivergences finds the parameters at which the estimate uses a trajectory that blew up.
func (s *Estimate) noteDivergences() {
	s.divergences = map[int]int{}
	for _, d := range s.Run.Divergences {
		for _, spoilt := range d.Spoils {
			parameter := orElse(spoilt.Parameter, math.NaN())
			i, listed := slices.BinarySearch(s.Run.Parameters, parameter)
			if k, noted := s.divergences[i]; listed && s.Order >= spoilt.FromOrder && (!noted || d.K < k) {
				s.divergences[i] = d.K
			}
		}
	}
}

// divergesAt is the first k at which a trajectory behind the estimate at a parameter had blown up.
func (s *Estimate) divergesAt(parameter float64) (k int, diverges bool) {
	if len(s.divergences) > 0 {
		k, diverges = s.divergences[s.Run.nearest(parameter)]
	}
	return k, diverges
}
