package matrix

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Only large data is read in strands, so the test asks for them by hand.
// The rows come in pairs with different targets, and the columns are centred.
func TestStrandsFollowThePlainLoopOverALongRun(t *testing.T) {
	const n, d, steps, step = 18, 11, 1_000_000, 1.0 / 200
	rng, a, targets := rand.New(rand.NewPCG(1, 2)), NewDense(n, d), make([]float64, n)
	for j := range d {
		column := make([]float64, n/2)
		for i := range column {
			column[i] = rng.NormFloat64()
		}
		for i := range n {
			a.Data[i*d+j], targets[i] = column[i/2]-floats.Sum(column)/(n/2), float64(i%5)
		}
	}
	accelerate := func(gradient func(g, z []float64)) (predictions []float64) {
		x, z, g := make([]float64, d), make([]float64, d), make([]float64, d)
		for k := 1.0; k <= steps; k++ {
			gradient(g, z)
			for j := range x {
				next := z[j] - step*g[j]
				x[j], z[j] = next, next+(k-1)/(k+2)*(next-x[j])
			}
		}
		for i := range n {
			predictions = append(predictions, floats.Dot(a.Data[i*d:][:d], x))
		}
		return predictions
	}
	stack := NewOperator(nil, a).Stack(1)
	stack.inStrands = true
	residuals := func(b Block) { floats.Sub(b.U, b.Of(targets)) }
	got := accelerate(func(g, z []float64) { stack.pass(nil, 1, g, z, residuals) })
	want := accelerate(func(g, z []float64) {
		clear(g)
		for i := range n {
			row := a.Data[i*d:][:d]
			floats.AddScaled(g, floats.Dot(row, z)-targets[i], row)
		}
	})
	if off := floats.Distance(got, want, math.Inf(1)); !(off <= 1e-9) {
		t.Errorf("the predictions are off by %g", off)
	}
}
