package optimum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/problems"
)

// kinkedText draws a problem of each kind that coordinate ascent takes. Some rows are empty, and some are repeated.
func kinkedText(seed uint64, n, d int) (*problems.Linear, string) {
	rng := rand.New(rand.NewPCG(seed, 2))
	dense := denseCopy(words(rng, n, d, 12), 0)
	clear(dense.Data[:2*d])
	copy(dense.Data[2*d:], dense.Data[5*d:8*d])
	a := sparseCopy(dense)
	p := []*problems.Linear{
		planted(rng, a, hinge, 1), planted(rng, a, absolute, 1), plantedClasses(rng, a, maxMargin, 3, 1),
		plantedClasses(rng, a, problems.MaxMargin{Costs: problems.OrdinalCosts(9)}, 9, 1),
	}[seed%4]
	weights := [][2]float64{{0, 0.5}, {0.2, 0}, {0.1, 0.3}}[seed/4%3]
	with(p, weights[0]/float64(n), weights[1]/float64(n), nil)
	switch seed / 12 {
	case 1:
		p = addIntercept(p)
	case 2:
		with(p, 0, p.L2, problems.L1Ball{Radius: float64(n) / 5})
	}
	return p, fmt.Sprintf("seed %d: %s, l1 %g, l2 %g, intercept %v", seed, p.Loss.Name(), p.L1(), p.L2, p.Intercept)
}

func TestAscentAgreesWithNewtonsMethod(t *testing.T) {
	for seed := range uint64(36) {
		p, name := kinkedText(seed, 60, 90)
		want, s := mustSolve(t, p), solverFor(t, p)
		s.work = -3000 * s.pass // or it would soon hand over, on so small a problem
		last, best := ascend(s.lagrangian, s.assess(p.Start()))
		for _, c := range []candidate{last, best} {
			if c.value-want.Value > c.gap+c.rounding+want.Floor {
				t.Errorf("%s: off by %v, but certified to %v", name, c.value-want.Value, c.gap)
			}
		}
		if best.gap > 0.05*want.Value {
			t.Errorf("%s: ascent ends at %v within %v, for %v", name, best.value, best.gap, want.Value)
		}
	}
}

// Dense data gets Newton's method alone.
func TestLargeSparseDataGivesTheOptimumOfItsDenseCopy(t *testing.T) {
	smooth := map[uint64]problems.Loss{5: problems.Squared{}, 6: problems.Softmax{}, 20: problems.Logistic{}, 29: problems.Huber{}}
	for _, seed := range []uint64{0, 1, 2, 4, 8, 16, 28, 5, 6, 20, 29} {
		p, name := kinkedText(seed, minAscentSide, minAscentSide)
		if loss := smooth[seed]; loss != nil { // with a term strong enough that the working set stays small
			p.Loss = loss
			if p.Set() == nil {
				with(p, 20*p.L1(), p.L2, nil)
			} else {
				with(p, 0, p.L2, problems.L1Ball{Radius: 5})
			}
			if s := solverFor(t, p); !s.search(s.assess(p.Start())).converged || s.working == nil {
				t.Errorf("%s: no working set solves it with the %s loss", name, loss.Name())
			}
		}
		dense := with(classify(denseCopy(p.A, 0), p.B, p.Loss, p.Classes), p.L1(), p.L2, p.Set())
		dense.Intercept = p.Intercept
		o, want := mustSolve(t, p), mustSolve(t, dense)
		if math.Abs(o.Value-want.Value) > o.Floor+want.Floor || o.Floor > 1e-13 || o.Unique != want.Unique {
			t.Errorf("%s: got %v within %v, unique %v; want %v, %v", name, o.Value, o.Floor, o.Unique, want.Value, want.Unique)
		}
		if off := floats.Distance(o.X, want.X, 2); o.Unique && off > o.DistanceFloor+want.DistanceFloor {
			t.Errorf("%s: x* is off by %v; the floors are %v and %v", name, off, o.DistanceFloor, want.DistanceFloor)
		}
	}
}

func TestThePrimalDualMethodCertifiesAUsefulGap(t *testing.T) {
	for seed := range uint64(36) {
		p, name := kinkedText(seed, 60, 90)
		if p.Penalty == nil {
			continue
		}
		want, s := mustSolve(t, p), solverFor(t, p)
		_, best := solveByPrimalDual(s.lagrangian, s.assess(p.Start()))
		if best.value-want.Value > best.gap+best.rounding+want.Floor || best.gap > usefulGap*best.value {
			t.Errorf("%s: it ends at %v within %v, for %v", name, best.value, best.gap, want.Value)
		}
	}
}
