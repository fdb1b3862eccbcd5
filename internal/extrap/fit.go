package extrap

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// ErrorTerms returns, at the knob t, the constant 1 and the first Order terms of the error that the rule assumes:
// t^p, t^(p+q), …, where each of the first Logs powers is followed by its product with log t. At t = 0 they vanish.
func (r Rule) ErrorTerms(t float64) []float64 {
	terms := make([]float64, 1, r.Order+2)
	terms[0] = 1
	for j := 0; len(terms) <= r.Order; j++ {
		power := math.Pow(t, r.Exponent+float64(j)*r.ExponentStep)
		terms = append(terms, power)
		if j < r.Logs {
			terms = append(terms, power*math.Log(max(t, math.SmallestNonzeroFloat64)))
		}
	}
	return terms[:r.Order+1]
}

// FitWeights returns the weights of values at the knobs in the fit of ErrorTerms to them, at the knob t.
// More than Order+1 values are fitted by least squares, each in units of its noise; nil stands for equal noise.
// The weights are NaN if the knobs do not determine the fit.
func (r Rule) FitWeights(knobs, noise []float64, t float64) []float64 {
	// The weights of least variance solve Aᵀw = a(t) with the least ‖noise·w‖.
	largest, scales := floats.Max(knobs), make([]float64, len(knobs))
	system := mat.NewDense(r.Order+1, len(knobs), nil)
	for i, knob := range knobs {
		scales[i] = 1
		if noise != nil {
			scales[i] = noise[0] / noise[i]
		}
		column := r.ErrorTerms(knob / largest)
		system.SetCol(i, floats.ScaleTo(column, scales[i], column))
	}
	weights := make([]float64, len(knobs))
	copy(weights, r.ErrorTerms(t/largest))
	target := blas64.General{Rows: len(weights), Cols: 1, Stride: 1, Data: weights}
	work := make([]float64, 2*len(knobs))
	if !lapack64.Gels(blas.NoTrans, system.RawMatrix(), target, work, len(work)) {
		weights[0] = math.NaN()
	}
	floats.Mul(weights, scales)
	return floats.ScaleTo(weights, 1/floats.Sum(weights), weights)
}
