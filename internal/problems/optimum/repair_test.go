package optimum

import (
	"math/rand/v2"
	"testing"

	"richex/internal/problems"
)

// The work runs out at many stages. The repaired multipliers must bound f* at each, and closely at the later ones.
func TestALinearProgramThatStopsShortHasAFloor(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	a := words(rng, 600, 60, 8)
	for _, p := range []*problems.Linear{
		planted(rng, a, hinge, 2),
		addIntercept(planted(rng, a, absolute, 1)),
		plantedClasses(rng, a, maxMargin, 3, 2),
		addIntercept(plantedClasses(rng, a, problems.MaxMargin{Costs: problems.OrdinalCosts(5)}, 5, 2)),
	} {
		want, useful := mustSolve(t, p), 0
		for passes := 10.0; passes < 1e4; passes *= 1.3 {
			s := solverFor(t, p)
			s.budget = passes * s.pass
			c := s.search(s.assess(p.Start()))
			if c.value-want.Value > c.gap+c.rounding+want.Floor {
				t.Errorf("%s, %.0f passes: off by %v, but certified to %v", p.Loss.Name(), passes, c.value-want.Value, c.gap)
			}
			if !c.converged && c.gap < usefulGap*c.value {
				useful++
			}
		}
		if useful == 0 {
			t.Errorf("%s: no search that stopped short had a useful gap", p.Loss.Name())
		}
	}
}
