package extrap

import (
	"cmp"
	"math"

	"richex/internal/numeric/kernel"
)

// rho is Wynn's ρ-algorithm (1956), coordinate by coordinate: with u = t^−p,
// ρ_{j+1}(i) = ρ_{j−1}(i+1) + (u_{i+j+1} − uᵢ)/(ρ_j(i+1) − ρ_j(i)), from ρ₋₁ = 0 and ρ₀ = x.
// The estimate ρ_{2m} is exact for a ratio of two polynomials in u of degree m, however u is shifted.
var rho = Estimator{
	Name:         "rho",
	HasOrder:     true,
	Reads:        func(order int) int { return 2*order + 1 },
	ByCoordinate: true,
	forNumbers:   true,
	at: func(r Rule, knobs []float64) Formula {
		u := make([]float64, len(knobs))
		for i, t := range knobs {
			u[i] = math.Pow(t, -cmp.Or(r.Exponent, 1))
		}
		return Formula{Estimate: func(dst []float64, terms [][]float64) { reciprocalDifferences(dst, u, terms) }}
	},
}

// reciprocalDifferences leaves in dst the newest entry of the last even column that is finite.
func reciprocalDifferences(dst, u []float64, terms [][]float64) {
	n := len(terms)
	for c, last := range terms[n-1] {
		column, previous := make([]float64, n), make([]float64, n)
		for i, term := range terms {
			column[i] = term[c] - last
		}
		dst[c] = last
		for j := 1; j < n; j++ {
			for i := range n - j {
				previous[i] = previous[i+1] + (u[i+j]-u[i])/(column[i+1]-column[i])
			}
			column, previous = previous, column
			if estimate := last + column[n-j-1]; j%2 == 0 && kernel.Finite(estimate) {
				dst[c] = estimate
			}
		}
	}
}
