package extrap

// A Rule is an estimator of some order, applied along one knob t whose error is a series in t^p, t^(p+q), ….
type Rule struct {
	Estimator              string
	Order                  int
	Exponent, ExponentStep float64
	Logs                   int // so many of the first powers also come with a factor log t
}

// A Formula turns some terms into an estimate.
type Formula struct {
	// Weights are those of the terms, or nil if they depend on the terms themselves.
	Weights []float64
	// Estimate sets dst, which must not be one of the terms.
	Estimate func(dst []float64, terms [][]float64)
}

// EstimatorNames lists the estimators that suit a solver's iterates, Richardson first.
func EstimatorNames() (names []string) {
	for _, e := range estimators {
		if !e.forNumbers {
			names = append(names, e.Name)
		}
	}
	return names
}

// HasOrder reports whether the estimator comes in several orders. One that does not has order 1.
func HasOrder(estimator string) bool {
	e, found := Lookup(estimator)
	return !found || e.HasOrder
}

// estimator is the one that the rule names, and Richardson if it names none that is known.
func (r Rule) estimator() Estimator {
	if e, found := Lookup(r.Estimator); found {
		return e
	}
	return richardson
}

// Iterations lists the iterations whose terms the estimate at k reads, or is nil if k is too early.
func (r Rule) Iterations(k int) []int {
	e := r.estimator()
	iterations := make([]int, e.Reads(r.Order))
	for i := range iterations {
		iterations[i] = k - len(iterations) + 1 + i
		if e.halves {
			iterations[i] = k >> i
		}
		if iterations[i] < 1 {
			return nil
		}
	}
	return iterations
}

// At returns the formula for terms at the given values of the knob.
func (r Rule) At(knobs []float64) Formula { return r.estimator().at(r, knobs) }
