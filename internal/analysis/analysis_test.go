package analysis

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	made "richex/internal/analysis/analysistest"
	"richex/internal/analysis/tabulate"
	"richex/internal/config"
	"richex/internal/results"
)

// with returns a run of orders 0 and 1 over iterations, with the gap given.
func with(gap func(row *results.Row, k float64) float64) made.Run {
	run := made.PowerLaw("r")
	run.Gap = func(row *results.Row) float64 { return gap(row, float64(row.K)) }
	return run
}

// orders returns a run whose orders 0 and 1 have the gaps given.
func orders(gaps ...func(k float64) float64) made.Run {
	return with(func(row *results.Row, k float64) float64 { return gaps[row.Order](k) })
}

func law(factor, exponent float64) func(float64) float64 {
	return func(k float64) float64 { return factor * math.Pow(k, exponent) }
}

func within(t *testing.T, what string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is missing, want %g", what, want)
	} else if !(math.Abs(*got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s is %g, want %g", what, *got, want)
	}
}

func TestSummaryOfPowerLaws(t *testing.T) {
	curves := Summarise(made.Make(orders(law(1, -1), law(20, -2))))
	within(t, "plain slope", curves[0].Slope, -1, 1e-12)
	within(t, "slope", curves[1].Slope, -2, 1e-12)
	within(t, "final gap", curves[1].FinalGap, 20.0/4096/4096, 1e-12)
	within(t, "gain", curves[1].Gain, 4096.0/20, 1e-12)
	within(t, "first checkpoint past 20", curves[1].OvertakesAt, 32, 0)
	if curves[0].Gain != nil || curves[1].GainBound != "" || curves[1].Status != results.Complete {
		t.Errorf("%+v", curves)
	}
}

func TestOvertakingIsAtEqualCostAndForGood(t *testing.T) {
	// At equal cost c, order 1 has 20·(c/2)⁻², which is below 1/c from c = 80.
	costly := orders(law(1, -1), law(20, -2))
	costly.Over = "step"
	within(t, "cost", Summarise(made.Make(costly))[1].OvertakesAt, 128, 0)

	// It gains at equal k, but not at equal cost.
	costly.Gap = orders(law(1, -1), law(0.6, -1)).Gap
	if c := Summarise(made.Make(costly))[1]; c.OvertakesAt != nil || *c.Gain < 1 {
		t.Errorf("%+v", c)
	}

	relapse := func(at float64) *float64 {
		return Summarise(made.Make(orders(law(1, -1), func(k float64) float64 {
			if k == at {
				return 1
			}
			return 0.1 / k
		})))[1].OvertakesAt
	}
	within(t, "cost after a relapse", relapse(64), 128, 0)
	if cost := relapse(2048); cost != nil {
		t.Errorf("a lead at one checkpoint overtakes at %g", *cost)
	}
}

func TestGainAgainstTheFloorIsABound(t *testing.T) {
	plunge := func(k float64) float64 { return math.Exp(-k) - 1e-17 }
	res := made.Make(orders(law(1, -2), plunge))
	res.Summary.Curves = Summarise(res)
	c := res.Summary.Curves[1]
	within(t, "gain", c.Gain, 1/(4096*4096*made.Floor), 1e-12)
	if c.GainBound != "lower" || c.Status != results.AtFloor || *c.FinalGap >= 0 || c.SlopeRange[1] != 32 {
		t.Errorf("%+v", c)
	}
	var text strings.Builder
	if err := tabulate.Write(&text, tabulate.Text, SummaryTable(&res.Summary)); err != nil || !strings.Contains(text.String(), "≥ 5.96e7") || !strings.Contains(text.String(), "≤ 1.00e-15") {
		t.Error(err, text.String())
	}
	if c := Summarise(made.Make(orders(plunge, law(1, -2))))[1]; c.GainBound != "upper" {
		t.Errorf("%+v", c)
	}
	if c := Summarise(made.Make(orders(plunge, plunge)))[1]; c.Gain != nil || c.OvertakesAt != nil {
		t.Errorf("%+v", c)
	}
}

func infeasible() made.Run {
	return with(func(row *results.Row, k float64) float64 {
		row.Violation = float64(row.Order) / k
		return math.Pow(k, -float64(1+row.Order))
	})
}

func TestInfeasibleIsNoGain(t *testing.T) {
	if c := Summarise(made.Make(infeasible()))[1]; c.Status != results.Infeasible || c.Gain != nil || c.Slope != nil || c.OvertakesAt != nil {
		t.Errorf("%+v", c)
	}
}

func TestBestAndScheduledLambdaHaveTheRatesOfTheory(t *testing.T) {
	for m, estimate := range Arrange(made.Make(made.Smoothed("r")))[0].Estimates {
		for _, choice := range []Choice{Best, {Schedule: true}} {
			slope, _ := estimate.Line(K, Gap, choice).Within(10, 1e4).Slope()
			within(t, estimate.Name(), &slope, -2*float64(m+1)/float64(m+2), 0.01)
		}
	}
}

func TestFitsLeaveOutTheEdgeOfTheGrid(t *testing.T) {
	run := made.Smoothed("r")
	run.Parameters = run.Parameters[60:] // from 1/64, which order 0 wants at k = 64
	res := made.Make(run)
	line := Arrange(res)[0].Estimates[0].Line(K, Gap, Best)
	for _, p := range line {
		if p.K > 70 && !p.AtEdge || p.K < 55 && p.AtEdge {
			t.Errorf("%+v", p)
		}
	}
	c := Summarise(res)[0]
	within(t, "slope", c.Slope, -1, 0.01)
	if c.Status != results.AtEdge {
		t.Error(c.Status)
	}
}

// diverging has steps 1 to 4, of which 4 blows up in one repeat of two at k = 8. It spoils order 1 at step 2.
func diverging() made.Run {
	run := with(func(row *results.Row, k float64) float64 {
		if row.Parameter*float64(row.Order+1) == 4 && row.Repeat == 1 && k > 8 {
			return math.NaN()
		}
		return 1 / (k * row.Parameter)
	})
	run.Over, run.ParameterName, run.Parameters, run.Repeats = "step", "step", []float64{1, 2, 4}, 2
	run.Status, run.Divergences = results.Diverged, []results.Divergence{{Parameter: new(4.0), Repeat: 1, K: 8, Spoils: []results.Spoilt{
		{Parameter: new(4.0)}, {Parameter: new(2.0), FromOrder: 1},
	}}}
	return run
}

func TestDivergenceSpoilsOnlyWhatUsesIt(t *testing.T) {
	run := diverging()
	curves := Summarise(made.Make(run))
	within(t, "best step of order 0", curves[0].Parameter, 2, 0)
	within(t, "best step of order 1", curves[1].Parameter, 1, 0)

	run.Parameters = []float64{2}
	if curves := Summarise(made.Make(run)); curves[0].Status != results.Complete || curves[1].Status != results.Diverged || curves[1].Gain != nil {
		t.Errorf("%+v", curves)
	}
}

func ridge() made.Run {
	run := with(func(row *results.Row, _ float64) float64 {
		// Each repeat has its least risk elsewhere. Their mean has it at λ = 1.
		row.Bias = row.Parameter * row.Parameter * []float64{0.01, 1.99}[row.Repeat] / float64(1+row.Order)
		row.Variance = math.Pow(row.Parameter, -2) / float64(1+row.Order)
		return math.Pow(row.Parameter, float64(2+2*row.Order))
	})
	run.Over, run.Ks, run.Repeats, run.Parameters = "lambda", []int{0}, 2, []float64{1e-9, 0.1, 0.3, 1, 3, 10}
	return run
}

func TestRidgeIsJudgedByItsMeanRisk(t *testing.T) {
	curves := Summarise(made.Make(ridge()))
	within(t, "λ", curves[0].Parameter, 1, 0)
	within(t, "risk", curves[0].Final, 2, 1e-12)
	within(t, "gain", curves[1].Gain, 2, 1e-12)
	within(t, "slope above the floor", curves[1].Slope, 4, 1e-12)
}

func TestSummaryIsAlwaysJSON(t *testing.T) {
	for _, gap := range []float64{0, -1, 1e308, math.Inf(1), math.NaN()} {
		res := made.Make(orders(law(gap, 0), law(gap, 0)))
		res.Summary.Optimum.Floor = 0
		curves := Summarise(res)
		if _, err := json.Marshal(curves); err != nil || len(curves) == 0 {
			t.Error(gap, curves, err)
		}
	}
}

func TestCheck(t *testing.T) {
	plain, first := config.Curve{Run: "r"}, config.Curve{Run: "r", Order: 1}
	laws := orders(law(1, -1), law(8, -2))
	floored := orders(law(1e-20, 0), law(1e-30, 0))
	partial, costly := laws, laws
	partial.Status, costly.Over = results.Partial, "step"
	type claim = config.Claim
	for name, c := range map[string]struct {
		run    made.Run
		claim  claim
		want   float64
		reason string
	}{
		"slope":                {laws, claim{Measure: "slope", Of: first}, -2, ""},
		"difference of slopes": {laws, claim{Measure: "slope", Of: first, Against: &plain}, -1, ""},
		"final in a range":     {laws, claim{Measure: "final", Of: plain, To: new(100.0)}, 1.0 / 64, ""},
		"highest in a range":   {laws, claim{Measure: "highest", Of: plain, From: new(4.0)}, 0.25, ""},
		"ratio of the lowest":  {laws, claim{Measure: "lowest", Of: first, Against: &plain}, 8.0 / 4096, ""},
		"median ratio":         {laws, claim{Measure: "median", Of: first, Against: &plain}, 8.0 / 64, ""},
		"at equal cost":        {costly, claim{Measure: "median", Of: first, Against: &plain, X: Gradients, To: new(8.0)}, 8, ""},
		"the floor":            {floored, claim{Measure: "final", Of: plain}, made.Floor, ""},
		"violation":            {infeasible(), claim{Measure: "slope", Of: first, Y: "violation"}, -1, ""},
		"mean risk":            {ridge(), claim{Measure: "lowest", Of: first, Against: &plain, X: Parameter, Y: "risk"}, 0.5, ""},
		"one parameter":        {diverging(), claim{Measure: "final", Of: config.Curve{Run: "r", Parameter: "1"}}, 1.0 / 4096, ""},
		"range reached":        {partial, claim{Measure: "slope", Of: plain, To: new(1000.0)}, -1, ""},

		"two points":         {laws, claim{Measure: "slope", Of: plain, From: new(2000.0)}, 0, "too few"},
		"empty range":        {laws, claim{Measure: "highest", Of: plain, From: new(1e4)}, 0, "no points"},
		"slope at the floor": {floored, claim{Measure: "slope", Of: plain}, 0, "too few"},
		"floor over floor":   {floored, claim{Measure: "final", Of: first, Against: &plain}, 0, "floor"},
		"infeasible slope":   {infeasible(), claim{Measure: "slope", Of: first}, 0, "too few"},
		"infeasible final":   {infeasible(), claim{Measure: "final", Of: first}, 0, "infeasible"},
		"partial":            {partial, claim{Measure: "slope", Of: plain}, 0, "interrupted"},
		"range not reached":  {partial, claim{Measure: "slope", Of: plain, To: new(1e4)}, 0, "interrupted"},
		"diverged":           {diverging(), claim{Measure: "lowest", Of: config.Curve{Run: "r", Parameter: "4"}}, 0, "diverged"},
		"diverged in a grid": {diverging(), claim{Measure: "highest", Of: plain, X: Parameter}, 0, "diverged"},
		"no such parameter":  {diverging(), claim{Measure: "final", Of: config.Curve{Run: "r", Parameter: "3"}}, 0, "no parameter 3"},
		"no such order":      {laws, claim{Measure: "final", Of: config.Curve{Run: "r", Order: 2}}, 0, "no rows"},
		"no such quantity":   {laws, claim{Measure: "final", Of: plain, Y: "distance"}, 0, "is not measured"},
	} {
		t.Run(name, func(t *testing.T) {
			loose, high, low := c.claim, c.claim, c.claim
			loose.AtMost, high.AtLeast, low.AtMost = new(1e300), new(c.want+1e-3), new(c.want-1e-3)
			verdicts := Check(made.Make(c.run), []claim{loose, high, low})
			if c.reason != "" {
				if v := verdicts[0]; v.Outcome != Inconclusive || !strings.Contains(v.Reason, c.reason) || Unmet(verdicts) != 3 {
					t.Errorf("%+v", v)
				}
				return
			}
			within(t, "measured", verdicts[0].Measured, c.want, 1e-9)
			if verdicts[0].Outcome != Holds || verdicts[1].Outcome != Fails || verdicts[2].Outcome != Fails {
				t.Errorf("%+v", verdicts)
			}
		})
	}
}
