package extrap

import "richex/internal/numeric/kernel"

// levin is Levin's u transformation (1973), coordinate by coordinate. With k = 1/t, it is exact when the error is
// ω times a polynomial in t of degree below the order, where ω = k·Δx/Δk. That is nearly so for most series:
// alternating ones, power series, and sums of any power of k.
var levin = Estimator{
	Name:         "levin",
	HasOrder:     true,
	Reads:        func(order int) int { return order + 2 },
	ByCoordinate: true,
	forNumbers:   true,
	at: func(_ Rule, knobs []float64) Formula {
		return Formula{Estimate: func(dst []float64, terms [][]float64) { levinU(dst, knobs, terms) }}
	},
}

// levinU takes Σ(wᵢxᵢ/ωᵢ)/Σ(wᵢ/ωᵢ), where w are the weights of the divided difference in t, which
// cancels the polynomial.
func levinU(dst, t []float64, terms [][]float64) {
	weights := make([]float64, len(t))
	for i := 1; i < len(t); i++ {
		weights[i] = 1 - t[i]/t[i-1] // Δk/k
		for j := 1; j < len(t); j++ {
			if j != i {
				weights[i] /= t[i] - t[j]
			}
		}
	}
	for c, last := range terms[len(t)-1] {
		var above, below float64
		for i := 1; i < len(t); i++ {
			w := weights[i] / (terms[i][c] - terms[i-1][c])
			above, below = above+w*(terms[i][c]-last), below+w
		}
		dst[c] = last + above/below
		if !kernel.Finite(dst[c]) {
			dst[c] = last
		}
	}
}
