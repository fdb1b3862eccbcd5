package problems

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"richex/internal/formula"
	"richex/internal/numeric/random"
)

const (
	pairsTried    = 32   // enough to meet a row with a gradient, where most have none, as beyond a hinge
	meanTolerance = 1e-9 // relative: far above rounding, and below the 1/n that a sum over n rows gives
)

// probeDistances are relative to the start. The shorter ones are for data in large units, on which the first overflows.
var probeDistances = []float64{1e-2, 1e-6, 1e-10, 1e-14}

// IsMeanOverRows reports whether the objective is a mean of one term for each row, plus terms that read no row.
// Only then is a batch's gradient an unbiased estimate of the whole one.
// It tests that the gradient on rows i and j is the mean of the gradients on i and on j.
func (p *Own) IsMeanOverRows() bool {
	single, fault := p.compile(formula.Request{Gradient: true, Width: 1, Batch: 1})
	if fault != nil { // it needs several rows at once, as b[1:] does
		return false
	}
	pair, fault := p.compile(formula.Request{Gradient: true, Width: 1, Batch: 2})
	if fault != nil {
		return false
	}
	rng := rand.New(random.Source(0, "mean over rows"))
	x := p.pointNearStart(rng)
	if x == nil { // nothing can be told, and a run says where its gradient is not finite
		return true
	}
	onOne, onTwo := single.NewFunction(), pair.NewFunction()
	g, difference := make([]float64, len(x)), make([]float64, len(x))
	var mismatch, size float64
	for range pairsTried {
		rows := []float64{float64(rng.IntN(p.rows)), float64(rng.IntN(p.rows))}
		copy(onTwo.Rows(), rows)
		onTwo.Call(nil, difference, x)
		for _, row := range rows {
			onOne.Rows()[0] = row
			onOne.Call(nil, g, x)
			floats.AddScaled(difference, -0.5, g)
			size += floats.Norm(g, 2)
		}
		mismatch += floats.Norm(difference, 2)
	}
	return mismatch <= meanTolerance*size // false for NaN too: the terms of a finite mean are finite
}

// pointNearStart returns a random point at which the gradient is finite, or nil.
// The start itself will not do, as every row's gradient may vanish there.
func (p *Own) pointNearStart(rng *rand.Rand) []float64 {
	for _, distance := range probeDistances {
		x := p.Start()
		for j := range x {
			x[j] += distance * (1 + math.Abs(x[j])) * rng.Float64() // upwards, which keeps log(x) finite
		}
		if p.Explain(x, true) == nil {
			return x
		}
	}
	return nil
}
