// Package measure defines the quantities that are recorded for each estimate.
// Configs, the results' files, claims and figures all take them from the list here.
package measure

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/problems/optimum"
	"richex/internal/system/parallel"
)

// Values holds the quantities of one estimate. NaN stands for one that does not apply.
type Values struct {
	Gradients, Seconds     float64
	Objective, Gap         float64
	Distance               float64
	Violation              float64 // exactly 0 for a point that is feasible to rounding
	TestLoss, TestAccuracy float64
	Bias, Variance         float64
	LeaveOneOut            float64
}

// Quantities lists them in the order in which they are measured and written.
var Quantities = []Quantity{
	{Name: "gradients", Field: func(v *Values) *float64 { return &v.Gradients }},
	{Name: "objective", Field: func(v *Values) *float64 { return &v.Objective }, OfPoints: objective},
	{Name: "gap", Label: "gap $f(x) - f^{*}$", Field: func(v *Values) *float64 { return &v.Gap }, OfPoint: gap, ChoosesItself: true},
	{
		Name:          "distance",
		Label:         "distance $||x - x^{*}||$",
		Field:         func(v *Values) *float64 { return &v.Distance },
		OfPoint:       distance,
		ChoosesItself: true,
	},
	{Name: "violation", Label: "distance to the feasible set", Field: func(v *Values) *float64 { return &v.Violation }, OfPoint: violation},
	{Name: "test_loss", Label: "held-out loss", Field: func(v *Values) *float64 { return &v.TestLoss }, OfPoints: testLoss},
	{
		Name:     "test_accuracy",
		Label:    "held-out accuracy",
		Field:    func(v *Values) *float64 { return &v.TestAccuracy },
		OfPoints: testAccuracy,
		Linear:   true,
	},
	{Name: "bias", Label: "squared bias", Field: func(v *Values) *float64 { return &v.Bias }},
	{Name: "variance", Label: "variance", Field: func(v *Values) *float64 { return &v.Variance }},
	{Name: "risk", Label: "risk = squared bias + variance", Derive: func(v *Values) float64 { return v.Bias + v.Variance }},
	{Name: "loo_loss", Label: "leave-one-out loss", Field: func(v *Values) *float64 { return &v.LeaveOneOut }, File: "leave-one-out.csv"},
}

// A Quantity is a number that describes an estimate.
type Quantity struct {
	Name   string
	Label  string // on an axis, with formulas between $; a quantity without one is not drawn
	Linear bool   // its axis is not logarithmic
	// ChoosesItself makes a best-parameter curve of it pick by this quantity, and not by the run's criterion.
	ChoosesItself bool
	File          string // that holds it, if not curves.csv

	// It is either kept in a Field, or derived from the others when it is read.
	Field  func(*Values) *float64
	Derive func(*Values) float64

	// One of these measures it, unless the source of the iterates does. OfPoints is for one that reads the data,
	// and returns nil if it does not apply.
	OfPoint  func(*Setting, *Estimate) float64
	OfPoints func(s *Setting, points []float64) []float64
}

// Find returns the quantity of that name, or nil.
func Find(name string) *Quantity {
	if i := slices.IndexFunc(Quantities, func(q Quantity) bool { return q.Name == name }); i >= 0 {
		return &Quantities[i]
	}
	return nil
}

// Drawn names the quantities that figures and claims can show.
func Drawn() (names []string) {
	for _, q := range Quantities {
		if q.Label != "" {
			names = append(names, q.Name)
		}
	}
	return names
}

// Of reads the quantity.
func (q *Quantity) Of(v *Values) float64 {
	if q.Derive != nil {
		return q.Derive(v)
	}
	return *q.Field(v)
}

// Unknown is the Values of which none applies.
var Unknown = func() Values {
	v := Values{Seconds: math.NaN()}
	for _, q := range Quantities {
		if q.Field != nil {
			*q.Field(&v) = math.NaN()
		}
	}
	return v
}()

// Criterion is the quantity by which one estimate of a run is better than another. Held-out rows never choose.
func Criterion(v *Values) *Quantity {
	for _, name := range []string{"risk", "loo_loss"} {
		if q := Find(name); !math.IsNaN(q.Of(v)) {
			return q
		}
	}
	if math.IsNaN(v.Gap) && !math.IsNaN(v.Distance) && math.IsNaN(v.Objective) {
		return Find("distance")
	}
	return Find("gap")
}

// A Setting is what estimates are measured against.
type Setting struct {
	Pool    *parallel.Pool
	Problem problems.Objective
	Test    *problems.Linear // the loss on held-out rows, or nil
	Optimum *optimum.Optimum
}

// An Estimate is a point, and what has been measured of it so far.
type Estimate struct {
	X             []float64
	Amplification float64 // the factor by which forming X has grown its rounding
	*Values
}

// Fill measures some estimates with one pass over the data. points holds their X, one after another.
// A value that is not finite becomes NaN.
func (s *Setting) Fill(estimates []Estimate, points []float64) {
	for _, q := range Quantities {
		if q.OfPoints == nil && q.OfPoint == nil {
			continue
		}
		var values []float64
		if q.OfPoints != nil {
			values = q.OfPoints(s, points)
		}
		for i := range estimates {
			value := math.NaN()
			if q.OfPoint != nil {
				value = q.OfPoint(s, &estimates[i])
			} else if values != nil {
				value = values[i]
			}
			if math.IsInf(value, 0) {
				value = math.NaN()
			}
			*q.Field(estimates[i].Values) = value
		}
	}
}

func objective(s *Setting, points []float64) []float64 {
	return s.Problem.Values(s.Pool, 1, points)
}

// gap is NaN for a point that is not finite, even where no row of the data reads the coordinate.
// It also corrects the objective of a point that lies below f* only by leaving the set within rounding.
func gap(s *Setting, e *Estimate) float64 {
	if e.Objective < s.Optimum.Value && violation(s, e) == 0 {
		e.Objective = s.Optimum.FeasibleValue(s.Pool, s.Problem, e.X, e.Objective)
	}
	if !kernel.Finite(kernel.Dot(e.X, e.X)) {
		return math.NaN()
	}
	return e.Objective - s.Optimum.Value
}

func distance(s *Setting, e *Estimate) float64 {
	if !s.Optimum.Unique {
		return math.NaN()
	}
	return kernel.Distance(e.X, s.Optimum.X)
}

func violation(s *Setting, e *Estimate) float64 {
	if s.Problem.Set() == nil {
		return math.NaN()
	}
	return problems.Violation(s.Problem.Set(), e.X, e.Amplification)
}

func testLoss(s *Setting, points []float64) []float64 {
	if s.Test == nil {
		return nil
	}
	return s.Test.Means(s.Pool, 1, points, s.Test.Loss.Values)
}

func testAccuracy(s *Setting, points []float64) []float64 {
	if s.Test == nil || !s.Test.Loss.Classifies() {
		return nil
	}
	return s.Test.Means(s.Pool, 1, points, problems.Correct)
}
