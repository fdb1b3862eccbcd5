package extrap_test

import (
	"fmt"
	"math"

	"richex/internal/extrap"
)

// Romberg's method: the trapezoid rule's error is a series in h², h⁴, ….
func ExampleWeights() {
	fmt.Printf("%.4f\n", extrap.Weights([]float64{1, 0.5, 0.25}, 2, 2))
	// Output: [0.0222 -0.4444 1.4222]
}

// Richardson's estimate from the iterates at k, k/2 and k/4 cancels 1/k and 1/k².
func ExampleRule_At() {
	rule := extrap.Rule{Estimator: extrap.Richardson, Order: 2, Exponent: 1, ExponentStep: 1}
	var knobs []float64
	var terms [][]float64
	for _, k := range rule.Iterations(100) {
		t := 1 / float64(k)
		knobs, terms = append(knobs, t), append(terms, []float64{math.Pow(1+t, 1/t)})
	}
	limit := make([]float64, 1)
	rule.At(knobs).Estimate(limit, terms)
	fmt.Printf("%.4f at k = 100, and %.4f extrapolated\n", terms[0][0], limit[0])
	// Output: 2.7048 at k = 100, and 2.7183 extrapolated
}

// Aitken's process is exact for one geometric term, and needs no knobs.
func ExampleRule_aitken() {
	limit := make([]float64, 1)
	extrap.Rule{Estimator: "aitken", Order: 1}.At(nil).Estimate(limit, [][]float64{{1}, {1.5}, {1.75}})
	fmt.Println(limit)
	// Output: [2]
}
