package plotting

import (
	"math"
	"slices"
	"strings"
	"testing"

	made "richex/internal/analysis/analysistest"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// repeated has the gaps 1 to 5 over its repeats. Its squared bias is step², and its noise floor 0.077.
func repeated() *results.Results {
	res := made.Make(made.Run{
		Run:     results.Run{Name: "r", ParameterName: "step"},
		Repeats: 5, Ks: []int{10}, Parameters: []float64{0.1, 1, 2},
		Gap: func(row *results.Row) float64 { return float64(1 + row.Repeat) },
	})
	for _, step := range []float64{0.1, 1, 2} {
		res.Moments = append(res.Moments, results.Moment{
			Run: "r", Estimator: results.Plain, Parameter: step, K: 10, Repeats: 5, Bias: step * step, Variance: 0.05,
		})
	}
	return res
}

func TestTheBandIsTheOptionsOrElseTheFigures(t *testing.T) {
	own := config.Figure{Name: "own", Band: "quartiles"}
	for band, want := range map[string]struct {
		low     []float64
		caption string
	}{
		"":      {[]float64{2}, "mean and quartiles of 5 repeats"},
		"range": {[]float64{1}, "mean and range of 5 repeats"},
		"ci95":  {[]float64{1.037}, "mean and its 95% interval from 5 repeats"},
		"none":  {nil, "mean of 5 repeats"},
	} {
		figures, err := Figures([]Source{sourceOf(repeated(), own)}, Options{Band: band})
		if err != nil {
			t.Fatal(err)
		}
		low := figures[0].Panels[0].Series[0].Low
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-3 }
		if !slices.EqualFunc(low, want.low, near) || !strings.Contains(figures[0].Caption, want.caption) {
			t.Errorf("%q starts at %v, under %q", band, low, figures[0].Caption)
		}
	}
	if err := (Options{Band: "wide"}).Validate(); err == nil {
		t.Error("an unknown band passes")
	}
}

func TestARepeatedGridShowsItsBiasAboveTheNoiseFloor(t *testing.T) {
	figures, _ := Figures([]Source{sourceOf(repeated())}, Options{})
	f := figures[len(figures)-1]
	if f.Name != "bias-vs-step" || len(f.Series) != 2 {
		t.Fatalf("%s has %d series", f.Name, len(f.Series))
	}
	bias, floor := f.Series[0], f.Series[1]
	if math.Abs(floor.High[0]-0.0771) > 1e-4 || !slices.Equal(bias.Y, []float64{floor.High[0], 1, 4}) ||
		!slices.Equal(bias.Marks, []chart.Mark{chart.InNoise, chart.Unmarked, chart.Unmarked}) {
		t.Errorf("%+v over %+v", bias, floor)
	}
	render(t, repeated(), nil)
}
