// Package analysis derives curves, slopes, the closing table and verdicts from saved rows.
package analysis

import (
	"math"

	"richex/internal/results"
)

// A Quantity is something measured at each estimate.
type Quantity string

// The quantities. All but Risk are columns of curves.csv.
const (
	Gap          Quantity = "gap"
	Distance     Quantity = "distance"
	Violation    Quantity = "violation"
	TestLoss     Quantity = "test_loss"
	TestAccuracy Quantity = "test_accuracy"
	Bias         Quantity = "bias"
	Variance     Quantity = "variance"
	Risk         Quantity = "risk" // bias + variance
)

// Ys names them all.
var Ys = []string{"gap", "distance", "violation", "test_loss", "test_accuracy", "bias", "variance", "risk"}

// What a curve can run along.
const (
	K         = "k"
	Gradients = "gradients"
	Parameter = "parameter" // at the last k
)

// Xs names them all.
var Xs = []string{K, Gradients, Parameter}

func (q Quantity) of(r *results.Row) float64 {
	switch q {
	case Gap:
		return r.Gap
	case Distance:
		return r.Distance
	case Violation:
		return r.Violation
	case TestLoss:
		return r.TestLoss
	case TestAccuracy:
		return r.TestAccuracy
	case Bias:
		return r.Bias
	case Variance:
		return r.Variance
	case Risk:
		return r.Bias + r.Variance
	}
	return math.NaN()
}

// judge is the quantity that picks the best parameter for q. A part of the error would pick a useless one.
func (q Quantity) judge() Quantity {
	switch q {
	case Violation:
		return Gap
	case Bias, Variance:
		return Risk
	}
	return q
}

// floors gives the level below which each quantity is not known; 0 for those that are left out.
func floors(res *results.Results) map[Quantity]float64 {
	gap, distance := res.Summary.Optimum.Floor, res.Summary.Optimum.DistanceFloor
	for _, optimum := range res.Summary.Optima {
		gap, distance = max(gap, optimum.Floor), max(distance, optimum.DistanceFloor)
	}
	// The bias is a squared norm of differences that are good to about 14 digits of the signal.
	signal := 0.0
	for i := range res.Rows {
		if bias := res.Rows[i].Bias; bias > signal && finite(bias) {
			signal = bias
		}
	}
	return map[Quantity]float64{Gap: gap, Distance: distance, Bias: 1e-28 * signal}
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// near reports whether a and b are the same number, as a person would type it.
func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }
