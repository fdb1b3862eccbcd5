package optimum

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// positiveBox is 0 ≤ xⱼ ≤ Radius. It borrows the name and the methods of a set that the solver knows.
type positiveBox struct{ problems.Box }

func (s positiveBox) Project(x []float64) {
	for j, v := range x {
		x[j] = min(max(v, 0), s.Radius)
	}
}

// norm is the penalty ‖x‖₂, on single points.
type norm struct{}

func (norm) Prox(x []float64, _ int, step *kernel.Lanes, _ []float64) {
	shrink := max(1-step[0]/kernel.Norm(x), 0)
	for j := range x {
		x[j] *= shrink
	}
}

// bareLoss is neither smooth nor kinked.
type bareLoss struct{ problems.Loss }

// The certificate rests on these. The tests of package problems check the derivatives and the conjugates.
func TestEveryLossIsConvexAndNotNegative(t *testing.T) {
	for _, loss := range problems.Losses {
		for _, b := range []float64{-1, 1} {
			u := floats.Span(make([]float64, 601), -30, 30)
			targets, values, slopes := slices.Repeat([]float64{b}, len(u)), kernel.Make(len(u)), kernel.Make(len(u))
			loss.Values(values, u, targets)
			loss.Slopes(slopes, u, targets)
			if !(slices.Min(values) >= 0) || !slices.IsSorted(slopes) {
				t.Errorf("%s is negative or not convex for b = %g", loss.Name(), b)
			}
			if kinked, ok := loss.(problems.Kinked); ok {
				low, high := kinked.Sides(b)
				if !slices.IsSorted([]float64{-1, low, 0, high, 1}) {
					t.Errorf("%s has the sides %g and %g", loss.Name(), low, high)
				}
			}
		}
	}
}

func TestUnknownKindsAreRefused(t *testing.T) {
	for want, p := range map[string]problems.Linear{
		"the set optimum.positiveBox": {Loss: squared, Penalty: problems.Indicator{Set: positiveBox{problems.Box{Radius: 1}}}},
		"the penalty optimum.norm":    {Loss: squared, Penalty: norm{}},
		"the loss optimum.bareLoss":   {Loss: bareLoss{squared}},
	} {
		posed := pose(rowsOf([]float64{1, 0}, []float64{0, 1}), []float64{3, -1}, p.Loss)
		posed.Penalty = p.Penalty
		if o, err := Solve(t.Context(), nil, posed, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v and %v, want an error about %s", o, err, want)
		}
	}
}

// pinball is the loss whose minimiser is the lower quartile.
type pinball struct{ problems.Absolute }

func (pinball) Sides(float64) (low, high float64) { return -0.25, 0.75 }

func (pinball) Values(dst, u, b []float64) {
	for i := range dst {
		dst[i] = max(-0.25*(u[i]-b[i]), 0.75*(u[i]-b[i]))
	}
}

func TestANewLossOfAKnownKindIsSolved(t *testing.T) {
	p := pose(rowsOf(slices.Repeat([][]float64{{1}}, 5)...), []float64{1, 2, 3, 4, 9}, pinball{})
	const want = (0.75*1 + 0.25*(1+2+7)) / 5
	if o := mustSolve(t, p); math.Abs(o.Value-want) > o.Floor || o.Floor > 1e-14 || math.Abs(o.X[0]-2) > 1e-12 {
		t.Errorf("got %+v, want %v at 2", o, want)
	}
}

func TestProgressRisesToOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	p := with(planted(rng, gaussian(rng, 30, 1500, 1), hinge, 1), 0.003, 0, nil)
	var shares []float64
	_, err := Solve(t.Context(), nil, p, func(done float64) { shares = append(shares, done) })
	if err != nil || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("%v, %v", shares, err)
	}

	// The reports come by the clock, so the shares on the way are read from the meter.
	s := solverFor(t, p)
	s.meter.budget, s.outermost = s.budget, true
	before := s.meter.done()
	s.solveByMultipliers(s.assess(p.Start()))
	if after := s.meter.done(); before != 0 || after < 0.5 || after >= 1 {
		t.Errorf("the share went from %v to %v", before, after)
	}
}
