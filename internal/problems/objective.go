// Package problems defines what is minimised: a linear model with one of the built-in losses, or a problem of one's own.
package problems

import (
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// An Objective is a problem as the methods and the measurements see it: a *Linear, or an *Own that is written
// as formulas. A fast path that needs the data's structure asks whether it is a *Linear.
//
// Its methods are safe for concurrent use. Those with a width take a vector if it is 1, and a panel of points
// if it is kernel.Width.
type Objective interface {
	// Dim is the number of coordinates of x.
	Dim() int
	// Start returns a copy of x₀.
	Start() []float64
	// Rows is how many rows of data a full gradient reads. It is 1 where there is no data.
	Rows() int
	// Values returns f at each point of x, which is one panel, or vectors one after another.
	// They are NaN for a problem that has only a solution.
	Values(pool *parallel.Pool, width int, x []float64) []float64
	// NewOracle returns an oracle for f, which is for one goroutine.
	NewOracle(OracleOptions) Oracle

	// L1 is the weight of the l1 term, or 0 if there is none.
	L1() float64
	// Set is the feasible set, or nil if every point is feasible.
	Set() Set
	// Prox is the proximal step of the l1 term or the set, of which there must be one.
	Prox(x []float64, width int, step *kernel.Lanes, scratch []float64)
}

// An Oracle gives values and gradients, at a vector or a panel. scratch is as long as x.
type Oracle interface {
	// Values sets f at each point of x.
	Values(pool *parallel.Pool, values, x []float64)
	// Gradient sets g to the gradient at x.
	Gradient(pool *parallel.Pool, g, x, scratch []float64)
	// SampledGradient is Gradient on the drawn rows alone.
	SampledGradient(g, x, scratch []float64, d *Draws)
}

// Value returns f(x), whether or not x is feasible.
func Value(pool *parallel.Pool, f Objective, x []float64) float64 { return f.Values(pool, 1, x)[0] }

// Violation is the Euclidean distance from x to a set, or 0 if rounding can explain it.
// Amplification is the factor by which forming x has grown the rounding.
func Violation(set Set, x []float64, amplification float64) float64 {
	nearest := slices.Clone(x)
	set.Project(nearest)
	distance := kernel.Distance(x, nearest)
	if distance <= 1e-12*amplification*kernel.Norm(nearest) {
		return 0
	}
	return distance
}

// origin is where methods start by default: 0, or the set's first vertex if 0 lies outside it.
func origin(dim int, set Set) []float64 {
	x := kernel.Make(dim)
	if set != nil && Violation(set, x, 1) > 0 {
		set.Vertex(x, x)
	}
	return x
}
