package analysis

import (
	"math"
	"strings"
	"testing"

	made "richex/internal/analysis/analysistest"
	"richex/internal/results"
)

// geometric reaches ten times the floor at k = 14/rate.
func geometric(rate float64) func(float64) float64 {
	return func(k float64) float64 { return math.Pow(10, -rate*k) }
}

// everyK has a checkpoint at each of the first 400 iterations.
func everyK(run made.Run) made.Run {
	for k := range 400 {
		run.Ks = append(run.Ks, k+1)
	}
	return run
}

// only gives a run these checkpoints.
func only(run made.Run, ks ...int) made.Run {
	run.Ks = ks
	return run
}

// overStep makes order 1 cost twice as much.
func overStep(run made.Run) made.Run {
	run.Over = "step"
	return run
}

// uncounted leaves a run's gradients unknown.
func uncounted(run made.Run) made.Run {
	gap := run.Gap
	run.Gap = func(row *results.Row) float64 {
		row.Gradients = math.NaN()
		return gap(row)
	}
	return run
}

// repeated multiplies the gap of order 1 by a factor in each repeat.
func repeated(factors ...float64) made.Run {
	run := orders(law(1, -1), law(1, -1))
	run.Repeats = len(factors)
	run.Gap = func(row *results.Row) float64 {
		return math.Pow(factors[row.Repeat], float64(row.Order)) * float64(1+10*row.Repeat) / float64(row.K)
	}
	return run
}

func summaryOf(runs ...made.Run) *results.Summary {
	res := made.Make(runs...)
	res.Summary.Curves = Summarise(res)
	return &res.Summary
}

func words(settings ...*results.Summary) (text string) {
	for _, f := range Findings(settings...) {
		text += f.Verdict + " " + strings.Join(f.Evidence, " ") + "\n"
	}
	return text
}

func TestEffects(t *testing.T) {
	// at gives a curve another value at one k.
	at := func(k0, value float64, f func(float64) float64) func(float64) float64 {
		return func(k float64) float64 {
			if k == k0 {
				return value
			}
			return f(k)
		}
	}
	diverging := orders(law(1, -1), law(1, -2))
	diverging.Divergences = []results.Divergence{{K: 64, Spoils: []results.Spoilt{{FromOrder: 1}}}}
	for name, c := range map[string]struct {
		run          made.Run
		effect, says string
	}{
		"lower":                      {orders(law(1, -1), law(0.2, -1)), results.Helped, "helped. Richardson of order 1 made the final gap 5.00 times lower."},
		"higher":                     {orders(law(1, -1), law(4, -1)), results.Harmed, "harmed. Richardson of order 1 made the final gap 4.00 times higher."},
		"close":                      {orders(law(1, -1), law(0.95, -1)), results.Tied, "no clear difference"},
		"only one at the floor":      {everyK(orders(geometric(0.1), law(1, -1))), results.Harmed, "at least 2.5e12 times higher"},
		"sooner at the floor":        {everyK(orders(geometric(0.1), geometric(0.3))), results.Helped, "floor 3.00 times sooner"},
		"later at the floor":         {everyK(orders(geometric(0.1), geometric(0.05))), results.Harmed, "floor 2.00 times later"},
		"together at the floor":      {everyK(orders(geometric(0.1), geometric(0.102))), results.Tied, "about the same cost"},
		"as soon, at twice the cost": {overStep(everyK(orders(geometric(0.1), geometric(0.1)))), results.Harmed, "2.00 times later"},
		"the plain one leaves the floor by chance": {
			everyK(orders(at(400, 1e-3, geometric(0.1)), geometric(0.05))), results.Harmed, "2.00 times later",
		},
		"the estimate leaves the floor": {everyK(orders(geometric(0.1), at(400, 1e-3, geometric(0.3)))), results.Harmed, "times higher"},
		"at the floor from the first checkpoint": {
			only(overStep(orders(geometric(1), geometric(1))), 100, 200), results.Undecided, "cannot be judged",
		},
		"at the floor between two checkpoints": {
			only(overStep(orders(geometric(0.1), geometric(0.5))), 10, 200), results.Undecided, "do not show which was first",
		},
		"few checkpoints that do show it": {only(orders(geometric(0.1), geometric(1)), 20, 100, 200), results.Helped, "times sooner"},
		"worth its cost":                  {overStep(orders(law(1, -1), law(0.1, -1))), results.Helped, "10 times lower (at equal cost, a gain of 5.00)"},
		"not worth its cost":              {overStep(orders(law(1, -2), law(0.5, -2))), results.HelpedAtEqualK, "did not repay its cost"},
		"nor if gradients are not counted": {
			uncounted(overStep(orders(law(1, -2), law(0.5, -2)))), results.HelpedAtEqualK, "a gain of only 0.5).",
		},
		"a lucky last checkpoint": {orders(law(1, -1), at(4096, 1e-6, law(2, -1))), results.Unsteady, "and higher at others"},
		"repeats that agree":      {repeated(0.5, 0.4, 0.5, 0.6), results.Helped, "times lower"},
		"repeats that disagree":   {repeated(3, 0.1, 2, 0.1), results.WithinNoise, "no more than the noise"},
		"diverged":                {diverging, results.Harmed, "diverged, where the plain estimate did not"},
		"infeasible":              {infeasible(), "", "cannot be judged"},
	} {
		summary := summaryOf(c.run)
		if effect, text := summary.Curves[1].Effect, words(summary); effect != c.effect || !strings.Contains(text, c.says) {
			t.Errorf("%s: %q, want %q; %s", name, effect, c.effect, text)
		}
	}
}

// Its rows are all sound, as a trajectory that is no longer finite leaves none.
func TestARunThatTurnsNaNAfterItsLastRowHasDiverged(t *testing.T) {
	run := only(orders(law(1, -1), law(0.2, -1)), 10, 20, 40)
	run.Divergences = []results.Divergence{{K: 45, Spoils: []results.Spoilt{{}}}}
	for _, c := range summaryOf(run).Curves {
		if c.Status != results.Diverged || c.Final != nil || c.Effect != "" {
			t.Errorf("%+v", c)
		}
	}
}

func TestAFailedRunHasNoGain(t *testing.T) {
	run := orders(law(1, -1), law(0.2, -1))
	run.Status = results.Failed
	if c := summaryOf(run).Curves[1]; c.Gain != nil || c.OvertakesAt != nil || c.Effect != "" {
		t.Errorf("%+v", c)
	}
}

func TestFindingsCountASweepsSettings(t *testing.T) {
	var settings []*results.Summary
	for _, scale := range []float64{0.5, 0.1, 0.25, 8} {
		settings = append(settings, summaryOf(orders(law(1, -1), law(scale, -1))))
	}
	for _, part := range []string{"harmed in others", "In 3 of 4 settings, Richardson of order 1", "2.00 to 10 times lower. In 1 of 4", "8.00 times higher"} {
		if text := words(settings...); !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

func TestFindingsNameABaselineThatIsAsGood(t *testing.T) {
	for scale, want := range map[float64]string{0.01: "It ends lower than every", 0.1: "It ends about as low", 0.5: "\n"} {
		other := made.Run{Run: results.Run{Name: "other"}, Gap: func(row *results.Row) float64 { return scale / float64(row.K) }}
		if text := words(summaryOf(other, orders(law(1, -1), law(0.1, -1)))); !strings.Contains(text, "not extrapolated. "+want) {
			t.Error(scale, text)
		}
	}
}

func TestResultsSavedWithoutEffectsGetThem(t *testing.T) {
	res := made.Make(everyK(orders(geometric(0.1), geometric(0.05))))
	res.Summary.Curves = Summarise(res)
	want := words(&res.Summary)
	res.Summary.Curves[1].Effect, res.Summary.Curves[1].Speedup = "", nil
	if got := words(WithEffects(res)); got != want || words(&res.Summary) == want {
		t.Errorf("got %s, want %s", got, want)
	}
}
