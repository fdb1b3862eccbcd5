package diagnosis

import (
	"context"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// The behaviours of a sequence.
const (
	Power       = "power"
	Geometric   = "geometric"
	Oscillating = "oscillating"
	Noisy       = "noisy"
	Divergent   = "divergent"
	Unsettled   = "unsettled" // the terms have not yet shown whether they converge
)

// A Diagnosis says how a sequence behaves, judged without its limit.
type Diagnosis struct {
	Behaviour string
	// For a power law, the error is a series in k^−Exponent, k^−(Exponent+ExponentStep), …. Otherwise both are 0.
	Exponent, ExponentStep float64
	// Steadiness is the cosine of the angle between the moves over the last two stretches of k: 1
	// along a fixed direction.
	Steadiness float64
	Advice     string
}

// Probes lists, in increasing order, at most 24 iterations up to last from which Diagnose judges well:
// twelve in a row to show oscillation and noise, two a little earlier to test the estimates, four halvings
// to show the exponent, and a ladder down to the start, for sequences that have long since converged.
func Probes(last int) []int {
	var probes []int
	for i := range 12 {
		probes = append(probes, last-i)
	}
	probes = append(probes, last-last/8, last-last/4, last/2, last/4, last/8, last/16)
	for k, left := float64(last/16), 6.0; left > 0; left-- {
		k /= max(2, math.Pow(k/2, 1/left))
		probes = append(probes, int(k))
	}
	slices.Sort(probes)
	return slices.DeleteFunc(slices.Compact(probes), func(k int) bool { return k < 1 })
}

// Diagnose judges terms at distinct positive indices k, which may be unevenly spaced.
func Diagnose(indices []float64, terms [][]float64) Diagnosis { return diagnose(indices, terms, false) }

// DiagnoseToZero is Diagnose for values x(t) at distinct positive t, as t goes to 0.
// Four or more values, each t about twice the one before, show the exponent well.
func DiagnoseToZero(knobs []float64, terms [][]float64) Diagnosis {
	return diagnose(knobs, terms, true)
}

func diagnose(indices []float64, terms Rows, toZero bool) Diagnosis {
	if slices.ContainsFunc(terms, func(term []float64) bool { return !kernel.AllFinite(term) }) {
		return Diagnosis{Behaviour: Divergent, Advice: "The terms overflow, so there is no limit to estimate."}
	}
	r, err := Extrapolate(context.Background(), indices, terms, Options{ToZero: toZero})
	if err != nil {
		return Diagnosis{Behaviour: Noisy, Advice: "There is no telling how the terms converge: " + err.Error() + "."}
	}
	return r.Diagnosis
}
