package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	made "richex/internal/analysis/analysistest"
	"richex/internal/results"
)

// changed adds something to the gap of order 1, which ends at the floor.
func changed(by func(k float64) float64) *results.Results {
	return made.Make(everyK(orders(law(1, -1), func(k float64) float64 { return geometric(0.1)(k) + by(k) })))
}

func TestCompareSeesEveryCheckpointButNotTheFloor(t *testing.T) {
	original := changed(law(0, 0))
	if d := Compare(original, changed(law(3*made.Floor, 0)), false); d.Largest != 0 || d.Values != 800 {
		t.Errorf("rounding: %+v", d)
	}
	// Both end at the floor, so their closing tables are alike.
	d := Compare(original, changed(func(k float64) float64 { return map[float64]float64{10: 0.1}[k] }), false)
	if got := fmt.Sprintf("%.3f at %s", d.Largest, d.Where); d.Differing != 1 || !strings.HasPrefix(got, "0.500") || !strings.HasSuffix(got, "k = 10") {
		t.Error(got)
	}
}

func TestCompareTakesOtherCheckpointsButNotAnEarlierEnd(t *testing.T) {
	original := changed(law(0, 0))
	for name, c := range map[string]struct {
		drop              func(results.Row) bool
		values, differing int
	}{
		"other checkpoints": {func(row results.Row) bool { return row.K%2 == 1 }, 400, 0},
		"an earlier end":    {func(row results.Row) bool { return row.K > 350 }, 800, 100},
		"a missing order":   {func(row results.Row) bool { return row.Order == 1 }, 800, 400},
	} {
		other := changed(law(0, 0))
		other.Rows = slices.DeleteFunc(other.Rows, c.drop)
		for _, d := range []Difference{Compare(original, other, true), Compare(other, original, true)} {
			if d.Values != c.values || d.Differing != c.differing {
				t.Errorf("%s: %+v", name, d)
			}
		}
	}
}

func TestOnlyCurvesThatStartAlikeMayDrift(t *testing.T) {
	// growing gives each order a relative error that doubles at each step, until it is as large as the gap.
	growing := func(plain, extrapolated float64) *results.Results {
		from := func(start float64) func(float64) float64 {
			return func(k float64) float64 { return (1 + min(start*math.Exp2(k), 1)) / k }
		}
		run := everyK(orders(from(plain), from(extrapolated)))
		run.Average = true
		return made.Make(run)
	}
	for name, c := range map[string]struct {
		other                 *results.Results
		otherRounding, agrees bool
	}{
		"amplified rounding":             {growing(1e-15, 1e-15), true, true},
		"an ill-conditioned estimator":   {growing(1e-15, 1e-7), true, true},
		"the same kernels":               {growing(1e-15, 1e-15), false, false},
		"data that is slightly off":      {growing(1e-7, 1e-7), true, false},
		"an estimator that is different": {growing(1e-15, 1e-2), true, false},
	} {
		if d := Compare(growing(0, 0), c.other, c.otherRounding); (d.Differing == 0) != c.agrees || d.Differing+d.Drifted == 0 {
			t.Errorf("%s: %+v", name, d)
		}
	}
}
