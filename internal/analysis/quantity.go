// Package analysis derives curves, slopes, the closing table and verdicts from saved rows.
package analysis

import (
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/problems/measure"
	"richex/internal/results"
)

// A Quantity is something measured at each estimate.
type Quantity string

// The quantities that are treated specially. measure.Quantities lists them all.
const (
	Gap         Quantity = "gap"
	Distance    Quantity = "distance"
	Violation   Quantity = "violation"
	TestLoss    Quantity = "test_loss"
	Bias        Quantity = "bias"
	Variance    Quantity = "variance"
	Risk        Quantity = "risk"
	LeaveOneOut Quantity = "loo_loss"
)

// MainQuantity is how far an estimate is from solving the problem: the gap or, without an objective, the distance to x*.
// Tables, slopes, statuses and figures are of it unless another is asked for.
func MainQuantity(summary *results.Summary) Quantity {
	if summary.Optimum.NoValue {
		return Distance
	}
	return Gap
}

// atStart is the MainQuantity of x₀, or +∞ if that is not known.
func atStart(summary *results.Summary) float64 {
	starts := map[Quantity]*float64{Gap: summary.StartGap, Distance: summary.StartDistance}
	return orElse(starts[MainQuantity(summary)], math.Inf(1))
}

// Ys names all that can be drawn.
var Ys = measure.Drawn()

// What a curve can run along.
const (
	K         = "k"
	Gradients = "gradients"
	Seconds   = "seconds"
	Parameter = "parameter" // at the last k
)

// Xs names them all.
var Xs = []string{K, Gradients, Seconds, Parameter}

// Definition says how the quantity is read and drawn.
func (q Quantity) Definition() *measure.Quantity { return definitions[q] }

var definitions = func() map[Quantity]*measure.Quantity {
	byName := map[Quantity]*measure.Quantity{}
	for i, q := range measure.Quantities {
		byName[Quantity(q.Name)] = &measure.Quantities[i]
	}
	return byName
}()

// along is a row's place on a horizontal axis.
func along(x string, row *results.Row) float64 {
	switch x {
	case Gradients:
		return row.Gradients
	case Seconds:
		return row.Seconds
	case Parameter:
		return row.Parameter
	}
	return float64(row.K)
}

// floors gives the level below which each quantity is not known; 0 for those that are left out.
func floors(res *results.Results) map[Quantity]float64 {
	gap, distance := res.Summary.Optimum.Floor, res.Summary.Optimum.DistanceFloor
	for _, optimum := range res.Summary.Optima {
		gap, distance = max(gap, optimum.Floor), max(distance, optimum.DistanceFloor)
	}
	// Ridge's bias is a squared norm of differences that are good to about 14 digits of the signal.
	signal := 0.0
	for i := range res.Rows {
		if bias := res.Rows[i].Bias; bias > signal && kernel.Finite(bias) {
			signal = bias
		}
	}
	return map[Quantity]float64{Gap: gap, Distance: distance, Bias: 1e-28 * signal}
}

// near reports whether a and b are the same number, as a person would type it.
func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }
