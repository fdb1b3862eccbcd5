package optimum

import (
	"math"
	"math/rand/v2"
	"testing"

	"richex/internal/problems"
)

// unpenalisedLPs has one of each kinked loss, on columns of which some are rare.
func unpenalisedLPs(n, d int) []*problems.Linear {
	rng := rand.New(rand.NewPCG(13, 14))
	a := words(rng, n, d, 8)
	return []*problems.Linear{
		planted(rng, a, hinge, 2),
		addIntercept(planted(rng, a, absolute, 1)),
		plantedClasses(rng, a, maxMargin, 3, 2),
		addIntercept(plantedClasses(rng, a, problems.MaxMargin{Costs: problems.OrdinalCosts(5)}, 5, 2)),
	}
}

// The work runs out at many stages. The repaired multipliers must bound f* at each, and closely at the later ones.
func TestALinearProgramThatStopsShortHasAFloor(t *testing.T) {
	for _, p := range unpenalisedLPs(600, 60) {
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

// These problems are small enough that Solve does without interior points.
func TestInteriorPointsAgreeWithTheMethodOfMultipliers(t *testing.T) {
	for _, p := range unpenalisedLPs(600, 60) {
		want, s := mustSolve(t, p), solverFor(t, p)
		c, _ := solveByInteriorPoints(s.hessian)
		s.keepMultipliers()
		c = s.newton.repair(c)
		if c.value-want.Value > c.gap+c.rounding+want.Floor || c.gap > 10*handOverGap*c.value {
			t.Errorf("%s: they end at %v within %v, for %v", p.Loss.Name(), c.value, c.gap, want.Value)
		}
	}
}

func TestRepairedMultipliersBoundTheOptimumUnderAnyPenalty(t *testing.T) {
	tightened := 0
	for seed := range uint64(800) {
		p, name := randomProblem(seed, 30)
		if seed%2 == 1 {
			p, name = randomModel(seed, 16, 6)
		}
		s := solverFor(t, p)
		if !s.kinked {
			continue
		}
		want, budget := mustSolve(t, p), s.budget
		s.budget = s.pass * float64(5+seed%200)
		early := s.solveByMultipliers(s.assess(p.Start()))
		s.budget = budget
		c := s.newton.repair(early)
		if c.value-want.Value > c.gap+c.rounding+want.Floor {
			t.Errorf("%s: off by %v, but certified to %v", name, c.value-want.Value, c.gap)
		}
		if !s.unpenalised() && c.gap < early.gap/2 {
			tightened++
		}
	}
	if tightened < 20 {
		t.Errorf("the repair halved only %d gaps", tightened)
	}
}

func TestMultipliersAreNotRepairedBeforeASecondSolve(t *testing.T) {
	raw, tame := offset(200, 5, 1e8, absolute)
	work := func(p *problems.Linear, reviewed bool) float64 {
		s := solverFor(t, p)
		s.budget, s.outermost = 20*s.pass, reviewed
		s.search(s.assess(p.Start()))
		return s.work
	}
	if work(raw, true) >= work(raw, false) {
		t.Error("nearly dependent columns had a repair, whose result the second solve replaces")
	}
	if work(tame, true) != work(tame, false) {
		t.Error("independent columns had no repair")
	}
}

func TestInteriorPointsTakeFlawedData(t *testing.T) {
	for seed := range uint64(600) {
		p, name := randomProblem(seed, 30)
		if seed%2 == 1 {
			p, name = randomModel(seed, 16, 6)
		}
		if _, smooth := p.Loss.(problems.Curved); smooth {
			continue
		}
		with(p, 0, 0, nil)
		want, s := mustSolve(t, p), solverFor(t, p)
		c, _ := solveByInteriorPoints(s.hessian)
		c = s.solveByMultipliers(c)
		if !(math.Abs(c.value-want.Value) <= 1e-9*(1+want.Value)) {
			t.Errorf("%s: got %v, want %v", name, c.value, want.Value)
		}
	}
}

// The data is too large for its singular vectors, and its last column is empty.
func TestSeveralClassesDoNotHideThatLargeDataIsWellConditioned(t *testing.T) {
	rng := rand.New(rand.NewPCG(17, 18))
	p := plantedClasses(rng, words(rng, 8000, 2000, 30), maxMargin, 3, 1)
	if !(review{solver: solverFor(t, p)}).hasNoEigenvalueBelow(wellConditioned) {
		t.Error("the search for a small eigenvalue did not end")
	}
}
