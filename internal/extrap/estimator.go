package extrap

import "slices"

// An Estimator finds the limit of a linearly convergent sequence from consecutive terms.
type Estimator struct {
	Name     string
	HasOrder bool
	Reads    func(order int) int // how many terms an estimate of that order needs

	// byCoordinate marks a formula whose result is not a weighted sum of the terms.
	byCoordinate bool
	formula      func(dst []float64, terms [][]float64)
}

// Estimators lists them all.
var Estimators = []Estimator{
	aitken,
	epsilon,
	anderson,
}

// Find returns the estimator of that name.
func Find(name string) (Estimator, bool) {
	i := slices.IndexFunc(Estimators, func(e Estimator) bool { return e.Name == name })
	if i < 0 {
		return Estimator{}, false
	}
	return Estimators[i], true
}

// Estimate sets dst from Reads(order) terms, oldest first. Where the formula breaks down, dst is the last term.
// dst must not be one of the terms.
func (e Estimator) Estimate(dst []float64, terms [][]float64) {
	e.formula(dst, terms)
	if !finite(dst) {
		copy(dst, terms[len(terms)-1])
	}
}
