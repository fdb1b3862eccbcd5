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
// b = +1 with probability 1/(1 + exp(−a·w)). Several classes have weights of their own,
// and b is drawn from the softmax of their scores. Each block of rows has its own streams.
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
	stream := func(name string, index ...uint64) *rand.Rand {
		return rand.New(random.Source(opts.Seed, name, append([]uint64{uint64(opts.Repeat)}, index...)...))
	}
	w := drawWeights(s, spread, stream("weights"))
	a, b := matrix.NewDense(s.Samples, s.Features), make([]float64, s.Samples)
	d := &Dataset{A: a, B: b}
	d.Notes.Addf("Generated %s and %s.", table.Count(a.Rows, "row"), table.Count(a.Cols, "feature"))
	if opts.regresses() {
		d.Truth = &Truth{W: w, Noise: s.Noise}
	}
	var classWeights [][]float64
	for c := 0; opts.Multiclass && c < s.Classes; c++ {
		classWeights = append(classWeights, drawWeights(s, spread, stream("class weights", uint64(c))))
		d.Classes = append(d.Classes, fmt.Sprint(c))
	}
	return d, opts.Pool.Blocks(ctx, a.Rows, a.Cols, func(from, to int) error {
		// Targets have streams of their own, so that the loss does not change the matrix.
		entries := stream("rows", uint64(from))
		targets, classes := stream("targets", uint64(from)), stream("classes", uint64(from))
		scores := make([]float64, len(classWeights))
		for i := from; i < to; i++ {
			_, row := a.Row(i)
			score := 0.0
			for j := range row {
				row[j] = spread[j] * entries.NormFloat64()
				score += row[j] * w[j]
			}
			switch {
			case opts.Multiclass:
				for c, w := range classWeights { // with Gumbel noise, the highest score follows the softmax
					scores[c] = floats.Dot(row, w) - math.Log(classes.ExpFloat64())
				}
				b[i] = float64(floats.MaxIdx(scores))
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
