package extrap

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Richardson is the name of Richardson's estimator.
const Richardson = "richardson"

// richardson cancels the first powers of the knob in the error, one for each order.
var richardson = Estimator{
	Name:     Richardson,
	HasOrder: true,
	Reads:    func(order int) int { return order + 1 },
	halves:   true,
	at: func(r Rule, knobs []float64) Formula {
		var weights []float64
		if r.Logs > 0 {
			weights = r.FitWeights(knobs, nil, 0)
		} else {
			weights = Weights(knobs, r.Exponent, r.ExponentStep)
		}
		return Formula{weights, func(dst []float64, terms [][]float64) { Combine(dst, weights, terms) }}
	},
}

// Weights returns Richardson's weights for values at distinct positive nodes t, whose error is a series
// in t^p, t^(p+q), …: they solve Σwᵢ = 1 and Σwᵢtᵢ^(p+jq) = 0 for j < len(nodes)−1.
//
// With s = t^q, wᵢ is proportional to tᵢ^(q−p) ∏_{j≠i} sⱼ/(sⱼ − sᵢ). Unlike a solver for the Vandermonde
// system, this product loses no digits as the order rises.
func Weights(nodes []float64, p, q float64) []float64 {
	weights, s := make([]float64, len(nodes)), make([]float64, len(nodes))
	for i, t := range nodes {
		weights[i], s[i] = math.Pow(t/nodes[0], q-p), math.Pow(t/nodes[0], q)
	}
	return CompleteWeights(weights, s)
}

// CompleteWeights turns weights from tᵢ^(q−p) into wᵢ, in place, for callers that already have the powers sᵢ = tᵢ^q.
func CompleteWeights(weights, s []float64) []float64 {
	sum := 0.0
	for i, w := range weights {
		for j := range s {
			if j != i {
				w *= s[j] / (s[j] - s[i])
			}
		}
		weights[i] = w
		sum += w
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

// Multiples are the factors of a step or λ at which an order is evaluated: 1, 2, 3, …, or 1, 2, 4, ….
func Multiples(order int, doubling bool) []float64 {
	factors := make([]float64, order+1)
	for i := range factors {
		factors[i] = float64(i + 1)
		if doubling {
			factors[i] = math.Ldexp(1, i)
		}
	}
	return factors
}

// Amplification is Σ|wᵢ|, the factor by which the weights can enlarge errors in the points.
func Amplification(weights []float64) float64 {
	sum := 0.0
	for _, w := range weights {
		sum += math.Abs(w)
	}
	return sum
}

// Combine sets dst to Σwᵢ·pointsᵢ, for weights that sum to 1. It adds differences from the point of largest weight,
// so that equal points give exactly their value, and a far point of little weight costs no digits.
// dst must not be one of the points.
func Combine(dst, weights []float64, points [][]float64) {
	base := points[floats.MaxIdx(weights)][:len(dst)]
	clear(dst)
	for i, w := range weights {
		point := points[i][:len(dst)]
		for j := range dst {
			dst[j] += w * (point[j] - base[j])
		}
	}
	for j := range dst {
		dst[j] += base[j]
	}
}
