// Package extrap has the formulas that estimate the limit of a sequence of vectors from its terms.
// It knows no optimiser. Choosing among the formulas is the job of its package diagnosis.
package extrap

import (
	"slices"

	"richex/internal/numeric/kernel"
)

// MaxOrder is the highest order of any estimator.
const MaxOrder = 12

// An Estimator is a family of formulas for the limit, one for each order.
type Estimator struct {
	Name     string
	HasOrder bool
	Reads    func(order int) int // how many terms an estimate of that order needs

	// ByCoordinate marks an estimate that is not a weighted sum of the terms.
	ByCoordinate bool
	// halves marks an estimator that reads the iterations k, k/2, k/4, …, and not the last ones in a row.
	// Richardson does, since consecutive iterates would amplify errors about 10⁹ times at order 3.
	halves bool
	// forNumbers marks one that breaks down where a coordinate turns, as those of a solver's iterates do.
	forNumbers bool
	at         func(r Rule, knobs []float64) Formula
}

// estimators lists them all.
var estimators = []Estimator{
	richardson,
	aitken,
	epsilon,
	anderson,
	levin,
	rho,
}

// AllNames lists every estimator, those for sequences of numbers too.
func AllNames() (names []string) {
	for _, e := range estimators {
		names = append(names, e.Name)
	}
	return names
}

// Lookup returns the estimator of that name.
func Lookup(name string) (Estimator, bool) {
	i := slices.IndexFunc(estimators, func(e Estimator) bool { return e.Name == name })
	if i < 0 {
		return Estimator{}, false
	}
	return estimators[i], true
}

// fromTerms makes a formula that needs no knobs. Where it breaks down, its estimate is the last term.
func fromTerms(estimate func(dst []float64, terms [][]float64)) func(Rule, []float64) Formula {
	formula := Formula{Estimate: func(dst []float64, terms [][]float64) {
		estimate(dst, terms)
		if !kernel.AllFinite(dst) {
			copy(dst, terms[len(terms)-1])
		}
	}}
	return func(Rule, []float64) Formula { return formula }
}
