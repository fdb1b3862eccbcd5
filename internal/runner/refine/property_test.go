package refine

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"richex/internal/extrap/diagnosis"
	"richex/internal/numeric/kernel"
)

// Whatever the program and the options, a call keeps to --max-runs, runs nothing twice, reports a finite error,
// and stops for tolerance only within it.
func FuzzRefine(f *testing.F) {
	for seed := range uint64(200) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		among := func(values ...float64) float64 { return values[random.IntN(len(values))] }
		r := Request{
			Command: []string{knobField, []string{"", seedField}[random.IntN(2)]}, Progress: io.Discard, Jobs: 1,
			From: among(1, 2, 7), Ratio: among(1.01, 1.5, 2, 2, 10, 1e4), Tolerance: among(0, 1e-9, 1e-2, 10),
			Repeats: int(among(1, 1, 3)), LadderOnly: random.IntN(5) == 0,
			Options: diagnosis.Options{ToZero: random.IntN(2) == 0},
		}
		r.MaxRuns = r.Repeats * (4 + random.IntN(10))
		switch random.IntN(6) {
		case 0:
			r.Options.With = diagnosis.Names()[random.IntN(len(diagnosis.Names()))]
		case 1:
			r.Options.Exponent, r.Options.Order = among(1, 2), random.IntN(3)
		}
		width, size, noise, p := int(among(1, 1, 2, 130)), among(0, 1, 1, 1e150), among(0, 0, 1e-8, 1), among(-1, 1, 2)
		made := map[point]bool{}
		report, err := r.run(t.Context(), func(_ context.Context, at point) (numbers []float64, _ error) {
			if made[at] {
				t.Errorf("%v was run twice", at)
			}
			made[at] = true
			for range width {
				numbers = append(numbers, size*(1+math.Pow(at.h, p)+noise*random.NormFloat64()))
			}
			return numbers, nil
		})
		if report == nil {
			return
		}
		met := report.Runs.Stopped == byTolerance
		if len(made) != report.Runs.Count || len(made) > r.MaxRuns || !kernel.Finite(report.Error) ||
			met && report.Error > r.Tolerance || r.Tolerance > 0 && met != (err == nil) {
			t.Errorf("%+v: %d runs, %v, the error %v, and %v", r, len(made), report.Runs, report.Error, err)
		}
	})
}
