package analysis

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	made "richex/internal/analysis/analysistest"
	"richex/internal/analysis/tabulate"
	"richex/internal/config"
	"richex/internal/results"
)

func TestBandsAreNumPysAndSciPys(t *testing.T) {
	values := []float64{4, 1, 2, 9, 7, 3}
	for band, want := range map[Band][2]float64{Range: {1, 9}, Quartiles: {2.25, 6.25}, CI95: {1.1044351, 7.5622315}} {
		if low, high := band.Of(values); !(math.Hypot(low-want[0], high-want[1]) < 1e-6) {
			t.Errorf("%s is %v to %v, want %v", band, low, high, want)
		}
	}
}

// With this many trials, a share of 95% is measured with a standard error of 0.15%.
const trials = 20_000

// coverage is how often an interval that is drawn anew each time holds the truth.
func coverage(truth float64, interval func() (low, high float64)) float64 {
	hits := 0
	for range trials {
		if low, high := interval(); low <= truth && truth <= high {
			hits++
		}
	}
	return float64(hits) / trials
}

func normals(rng *rand.Rand, n int, mean float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = mean + rng.NormFloat64()
	}
	return values
}

// drawMoment is that of normal estimates with a variance of 1 in each coordinate, which are off by 1 in the first.
func drawMoment(rng *rand.Rand, repeats, dimension int) moment {
	m := moment{repeats: repeats}
	for j := range dimension {
		mean, variance := stat.MeanVariance(normals(rng, repeats, float64(max(1-j, 0))), nil)
		m.bias, m.variance = m.bias+mean*mean, m.variance+variance
	}
	return m
}

func TestCI95CoversTheMean95TimesIn100(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, repeats := range []int{2, 3, 8, 64} {
		share := coverage(3, func() (float64, float64) { return CI95.Of(normals(rng, repeats, 3)) })
		if math.Abs(share-0.95) > 0.006 {
			t.Errorf("%d repeats: %v", repeats, share)
		}
	}
}

func TestTheIntervalsOfMomentsCover95TimesIn100OrMore(t *testing.T) {
	for _, dimension := range []int{1, 5} {
		for q, truth := range map[Quantity]float64{Bias: 1, Variance: float64(dimension)} {
			rng := rand.New(rand.NewPCG(3, 4))
			share := coverage(truth, func() (float64, float64) { return drawMoment(rng, 16, dimension).interval(q) })
			if share < 0.944 || dimension == 1 && share > 0.956 {
				t.Errorf("the %s in dimension %d: %v", q, dimension, share)
			}
		}
	}
}

func TestNoiseAloneExceedsItsFloorOnceIn20Times(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	share := coverage(0, func() (float64, float64) {
		mean, variance := stat.MeanVariance(normals(rng, 8, 0), nil)
		return mean*mean - moment{variance: variance, repeats: 8}.noiseFloor(), 0
	})
	if math.Abs(share-0.95) > 0.006 {
		t.Error(share)
	}
}

// biased has the squared bias step^(2m+2) at order m, plus what noise adds. Its noise floor is 7.7e-9.
func biased() *results.Results {
	const repeats, variance = 5, 5e-9
	res := made.Make(made.Run{
		Run:    results.Run{Name: "r", ParameterName: "step", Over: "step"},
		Orders: 2, Repeats: repeats, Ks: []int{100}, Parameters: []float64{0.002, 0.004, 0.008, 0.016, 0.032, 0.064},
		Gap: func(row *results.Row) float64 { return row.Parameter * float64(1+row.Repeat) },
	})
	for _, row := range res.Rows {
		if row.Repeat == 0 {
			res.Moments = append(res.Moments, results.Moment{
				Run: row.Run, Estimator: row.Estimator, Order: row.Order, Parameter: row.Parameter, K: row.K, Repeats: repeats,
				Bias: math.Pow(row.Parameter, float64(2*row.Order+2)) + variance/repeats, Variance: variance,
			})
		}
	}
	return res
}

func TestClaimsOnTheBiasStayClearOfTheNoise(t *testing.T) {
	order := func(m int) *config.Curve { return &config.Curve{Run: "r", Order: m} }
	for name, c := range map[string]struct {
		claim config.Claim
		want  string
	}{
		"a slope above the floor": {config.Claim{Measure: "slope", Of: *order(1), AtLeast: new(3.98), AtMost: new(4.0)}, Holds},
		"a slope in the noise":    {config.Claim{Measure: "slope", Of: *order(2), AtLeast: new(0.0)}, Inconclusive},
		"below the floor":         {config.Claim{Measure: "lowest", Of: *order(2), AtMost: new(1e-8)}, Holds},
		"far below the floor":     {config.Claim{Measure: "lowest", Of: *order(2), AtMost: new(1e-10)}, Inconclusive},
		"noise is no bias":        {config.Claim{Measure: "lowest", Of: *order(2), AtLeast: new(1e-10)}, Inconclusive},
		"above the floor":         {config.Claim{Measure: "lowest", Of: *order(2), AtLeast: new(1e-8)}, Fails},
		"a gain of at least":      {config.Claim{Measure: "lowest", Of: *order(0), Against: order(2), AtLeast: new(100.0)}, Holds},
		"a gain of at most":       {config.Claim{Measure: "lowest", Of: *order(0), Against: order(2), AtMost: new(1e4)}, Inconclusive},
		"noise against noise":     {config.Claim{Measure: "lowest", Of: *order(1), Against: order(2), AtMost: new(2.0)}, Inconclusive},
	} {
		c.claim.X, c.claim.Y = Parameter, string(Bias)
		if v := Check(biased(), []config.Claim{c.claim})[0]; v.Outcome != c.want {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestTablesGiveAMeanWithItsStandardError(t *testing.T) {
	res := biased()
	res.Summary.Curves = Summarise(res)
	// The gaps are 0.002 times 1 to 5, so their standard error is 0.002·√(2.5/5).
	for format, cells := range map[string][]string{
		tabulate.Text:  {"6.00e-03 ± 1.4e-03", "4.00e-06 ± 1.3e-07", "≤ 7.71e-09", "5.00e-09"},
		tabulate.LaTeX: {`$6.00\times10^{-3}$ $\pm$ $1.4\times10^{-3}$`},
	} {
		var text strings.Builder
		if err := tabulate.Write(&text, format, SummaryTable(&res.Summary)); err != nil {
			t.Fatal(err)
		}
		for _, cell := range cells {
			if !strings.Contains(text.String(), cell) {
				t.Errorf("%s is not in\n%s", cell, &text)
			}
		}
	}
}
