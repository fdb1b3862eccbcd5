package extrap

import "math"

// aitken is Aitken's Δ² process (1926), coordinate by coordinate: x₂ − (x₂ − x₁)²/(x₂ − 2x₁ + x₀).
var aitken = Estimator{
	Name:         "aitken",
	Reads:        func(int) int { return 3 },
	byCoordinate: true,
	formula: func(dst []float64, terms [][]float64) {
		for j, last := range terms[2] {
			step := last - terms[1][j]
			bend := step - (terms[1][j] - terms[0][j])
			dst[j] = last
			if math.Abs(bend) > 4*unitRoundoff*math.Abs(last) {
				dst[j] -= step * (step / bend)
			}
		}
	},
}
