package extrap

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

func TestWeightsOfMultiplesAreBinomial(t *testing.T) {
	for order := range MaxOrder + 1 {
		weights := Weights(Multiples(order, false), 1, 1)
		for i, w := range weights {
			want := float64(combin.Binomial(order+1, i+1) * (1 - 2*(i%2)))
			if math.Abs(w/want-1) > 1e-11 {
				t.Errorf("order %d: weight %d is %v, want %v", order, i, w, want)
			}
		}
		if got, want := Amplification(weights), math.Ldexp(2, order)-1; math.Abs(got/want-1) > 1e-11 {
			t.Errorf("order %d amplifies by %v, want %v", order, got, want)
		}
	}
}

func TestWeightsCancelTheirPowers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		order, p, q := 1+random.IntN(MaxOrder), 0.2+3*random.Float64(), 0.3+2*random.Float64()
		nodes := []float64{math.Pow(10, -8*random.Float64())}
		for i := range order {
			nodes = append(nodes, nodes[i]*(1.2+random.Float64()))
		}
		weights := Weights(nodes, p, q)
		if math.Abs(floats.Sum(weights)-1) > 1e-14*Amplification(weights) {
			t.Fatalf("the weights %v do not sum to 1", weights)
		}
		for j := range order {
			parts := make([]float64, len(nodes))
			for i, node := range nodes {
				parts[i] = weights[i] * math.Pow(node/nodes[0], p+float64(j)*q)
			}
			if left := floats.Sum(parts) / Amplification(parts); !(math.Abs(left) < 1e-13) {
				t.Fatalf("order %d, p %v, q %v: a share %v of power %d is left", order, p, q, left, j)
			}
		}
	}
}

func TestCombineKeepsEqualPoints(t *testing.T) {
	point, got := []float64{0.1, -1e300, 1.0 / 3}, make([]float64, 3)
	Combine(got, Weights(Multiples(12, false), 0.7, 1), slices.Repeat([][]float64{point}, 13))
	if !slices.Equal(got, point) {
		t.Errorf("got %v, want %v", got, point)
	}
}

func TestEstimatorsAreExactOnGeometricTerms(t *testing.T) {
	rates := []float64{0.8, -0.6, 0.3, -0.2}
	for _, e := range []Estimator{aitken, epsilon, anderson} {
		for order := 1; order <= len(rates) && (order == 1 || e.HasOrder); order++ {
			for _, scale := range []float64{1e-200, 1, 1e200} {
				random, terms := rand.New(rand.NewPCG(2, 2)), vector.Zeros(e.Reads(order), 6)
				for _, rate := range rates[:order] {
					for j := range 6 {
						size := random.NormFloat64()
						for i, term := range terms {
							term[j] += size * math.Pow(rate, float64(i+1))
						}
					}
				}
				for _, term := range terms {
					floats.AddConst(3, term)
					floats.Scale(scale, term)
				}
				got, tolerance := make([]float64, 6), 1e-11
				if e.Name == anderson.Name { // its regularisation leaves a bias
					tolerance = 10 * math.Sqrt(andersonEpsilon)
				}
				Rule{Estimator: e.Name}.At(nil).Estimate(got, terms)
				if miss := vector.Distance(got, slices.Repeat([]float64{3 * scale}, 6)) / scale; !(miss < tolerance) {
					t.Errorf("%s of order %d at scale %v misses by %v", e.Name, order, scale, miss)
				}
			}
		}
	}
}

func TestEstimatorsSurviveDegenerateTerms(t *testing.T) {
	for _, e := range []Estimator{aitken, epsilon, anderson} {
		n := e.Reads(3)
		for name, term := range map[string]func(i int) float64{
			"constant":   func(int) float64 { return 0.1 },
			"zero":       func(int) float64 { return 0 },
			"stopped":    func(i int) float64 { return float64(min(i, n-2)) },
			"arithmetic": func(i int) float64 { return float64(i) },
			"huge":       func(i int) float64 { return 1.7e308 * float64(1-2*(i%2)) },
			"tiny":       func(i int) float64 { return 5e-324 * float64(i%3) },
		} {
			terms, got := vector.Zeros(n, 2), make([]float64, 2)
			for i := range terms {
				terms[i][0] = term(i)
			}
			Rule{Estimator: e.Name}.At(nil).Estimate(got, terms)
			if stopped := term(n-1) == term(n-2); !kernel.AllFinite(got) || stopped && !slices.Equal(got, terms[n-1]) {
				t.Errorf("%s of %s terms is %v", e.Name, name, got)
			}
		}
	}
}

func TestEstimatorsAreExactOnTheirModels(t *testing.T) {
	sum := 0.0
	for _, c := range []struct {
		rule  Rule
		term  func(k float64) float64
		limit float64
	}{
		{Rule{Estimator: "levin", Order: 2}, func(k float64) float64 { return 3 + 1/k }, 3},
		{Rule{Estimator: "levin", Order: 2}, func(k float64) float64 { return 3 + math.Pow(-0.9, k) }, 3},
		{Rule{Estimator: "levin", Order: 3}, func(k float64) float64 { sum += 1 / (k * (k + 1)); return sum }, 1},
		{Rule{Estimator: "rho", Order: 2}, func(k float64) float64 { return (3*k*k + k) / (k*k + 7) }, 3},
		{Rule{Estimator: "rho", Order: 1, Exponent: 2}, func(k float64) float64 { return 3 * k * k / (k*k + 7) }, 3},
		{Rule{Richardson, 3, 1, 1, 1}, func(k float64) float64 { return 3 + (math.Log(k)+2)/k + 1/(k*k) }, 3},
		{Rule{Richardson, 4, 2, 1, 2}, func(k float64) float64 { return 3 + math.Log(k)*(1+1/k)/(k*k) }, 3},
	} {
		var knobs []float64
		var terms [][]float64
		for _, k := range Multiples(c.rule.estimator().Reads(c.rule.Order)-1, false) {
			knobs, terms = append(knobs, 1/k), append(terms, []float64{c.term(k)})
		}
		got := make([]float64, 1)
		c.rule.At(knobs).Estimate(got, terms)
		if !(math.Abs(got[0]-c.limit) < 1e-11) {
			t.Errorf("%+v gives %v, want %v", c.rule, got[0], c.limit)
		}
	}
}

func TestFitWeightsAreThoseOfWeightedLeastSquares(t *testing.T) {
	knobs, values, noise := []float64{1, 2, 3, 5, 5}, []float64{2, 1, 4, 3, 7}, []float64{1, 2, 0.5, 1, 3}
	precisions := make([]float64, len(noise))
	for i, size := range noise {
		precisions[i] = 1 / (size * size)
	}
	intercept, slope := stat.LinearRegression(knobs, values, precisions, false)
	for _, at := range []float64{0, 4} {
		weights := Rule{Order: 1, Exponent: 1, ExponentStep: 1}.FitWeights(knobs, noise, at)
		if got := floats.Dot(weights, values); math.Abs(got-intercept-slope*at) > 1e-13 {
			t.Errorf("at %v the fit is %v, want %v", at, got, intercept+slope*at)
		}
	}
}

func TestConfigsAreOfferedOnlyEstimatorsForIterates(t *testing.T) {
	if got := EstimatorNames(); !slices.Equal(got, []string{"richardson", "aitken", "epsilon", "anderson"}) {
		t.Error(got)
	}
}
