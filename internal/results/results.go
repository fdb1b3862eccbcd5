// Package results reads and writes the results folder.
package results

import (
	"richex/internal/numeric/kernel"
	"richex/internal/problems/measure"
)

// Format is the version of the folder's layout.
const Format = 2

// Results is all that an experiment yields.
type Results struct {
	Summary Summary
	// Rows are ordered by run, then k, then repeat, parameter, estimator and order.
	Rows []Row
	// Moments are ordered in the same way.
	Moments []Moment
	// Features names the rows of a solution, or of each class's part, but the intercept; nil stands for x1, x2, ….
	Features  []string
	Solutions []Solution
	// Iterates, if saved, holds for each run's name one point for each of its Rows, back to back.
	Iterates map[string][]float64
	// Config is the text of config.yaml.
	Config []byte
}

// Estimators that are not extrapolations.
const (
	Plain = "plain"
	Last  = "last" // the raw iterate of an averaged run
)

// Row is one estimate: a line of curves.csv. NaN stands for a cell that does not apply.
type Row struct {
	Run, Estimator string
	Order          int
	Parameter      float64
	Repeat, K      int
	measure.Values
}

// Solution is a run's best feasible final estimate: a column of solution.csv.
type Solution struct {
	Name string // the run's name, with λ if the run gives several
	X    []float64
}

// Known is v as JSON holds it: nil unless it is finite.
func Known(v float64) *float64 {
	if !kernel.Finite(v) {
		return nil
	}
	return &v
}
