package dataset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/random"
	"richex/internal/system/machine"
)

// generate draws a_ij ~ N(0, j^−decay), then b = a·w + noise·N(0, 1), or
// b = +1 with probability 1/(1 + exp(−a·w)). Each block of rows has its own stream.
func generate(ctx context.Context, spec config.Data, opts Options) (*Dataset, error) {
	s := *spec.Synthetic
	fits := machine.Fits(fmt.Sprintf("a %d × %d matrix", s.Samples, s.Features),
		8*(float64(s.Samples+s.Classes)+3)*(float64(s.Features)+1))
	if err := cmp.Or(table.CheckFeatures(s.Features), fits); err != nil {
		return nil, fmt.Errorf("data.synthetic: %w", err)
	}
	spread := make([]float64, s.Features)
	for j := range spread {
		spread[j] = math.Pow(float64(j+1), -s.Decay/2)
	}
	w := drawWeights(s, spread, rand.New(random.Source(opts.Seed, "weights", uint64(opts.Repeat))))
	a, b := matrix.NewDense(s.Samples, s.Features), make([]float64, s.Samples)
	err := opts.Pool.Blocks(ctx, a.Rows, a.Cols, func(from, to int) error {
		// Targets have a stream of their own, so that the loss does not change the matrix.
		entries := rand.New(random.Source(opts.Seed, "rows", uint64(opts.Repeat), uint64(from)))
		targets := rand.New(random.Source(opts.Seed, "targets", uint64(opts.Repeat), uint64(from)))
		for i := from; i < to; i++ {
			_, row := a.Row(i)
			score := 0.0
			for j := range row {
				row[j] = spread[j] * entries.NormFloat64()
				score += row[j] * w[j]
			}
			switch {
			case !opts.Classify:
				b[i] = score + s.Noise*targets.NormFloat64()
			case targets.Float64() < 1/(1+math.Exp(-score)):
				b[i] = 1
			default:
				b[i] = -1
			}
		}
		return nil
	})
	d := &Dataset{A: a, B: b}
	d.Notes.Addf("Generated %s and %s.", table.Count(a.Rows, "row"), table.Count(a.Cols, "feature"))
	if !opts.Classify {
		d.Truth = &Truth{W: w, Noise: s.Noise}
	}
	if err == nil && opts.Multiclass {
		err = d.drawClasses(ctx, s, spread, opts)
	}
	return d, err
}

// drawWeights draws w_j ~ N(0, 1)·j^−signal_decay on nonzeros random coordinates, or on all
// if that is 0, scaled so that a·w has the standard deviation signal.
func drawWeights(s config.Synthetic, spread []float64, rng *rand.Rand) []float64 {
	w := make([]float64, s.Features)
	for j := range w {
		w[j] = rng.NormFloat64() * math.Pow(float64(j+1), -s.SignalDecay)
	}
	if 0 < s.Nonzeros && s.Nonzeros < len(w) {
		for _, j := range rng.Perm(len(w))[s.Nonzeros:] {
			w[j] = 0
		}
	}
	floats.Scale(s.Signal/floats.Norm(floats.MulTo(make([]float64, len(w)), w, spread), 2), w)
	return w
}

// drawClasses gives each class true weights of its own, and draws each row's class from the softmax of its scores.
func (d *Dataset) drawClasses(ctx context.Context, s config.Synthetic, spread []float64, opts Options) error {
	weights := make([][]float64, s.Classes)
	for c := range weights {
		rng := rand.New(random.Source(opts.Seed, "class weights", uint64(opts.Repeat), uint64(c)))
		weights[c] = drawWeights(s, spread, rng)
		d.Classes = append(d.Classes, fmt.Sprint(c))
	}
	a := d.A.(*matrix.Dense)
	return opts.Pool.Blocks(ctx, a.Rows, a.Cols, func(from, to int) error {
		rng := rand.New(random.Source(opts.Seed, "classes", uint64(opts.Repeat), uint64(from)))
		scores := make([]float64, s.Classes)
		for i := from; i < to; i++ {
			_, row := a.Row(i)
			for c, w := range weights { // with Gumbel noise, the highest score follows the softmax
				scores[c] = floats.Dot(row, w) - math.Log(rng.ExpFloat64())
			}
			d.B[i] = float64(floats.MaxIdx(scores))
		}
		return nil
	})
}
