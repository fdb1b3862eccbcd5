package experiment_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"richex/internal/algos"
	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
)

// A witness is an experiment whose curves are in their asymptotic regime, along x from one value to another.
type witness struct {
	method, config string
	x              string
	from, to       float64
}

const (
	smooth    = "data: {synthetic: {samples: 100, features: 4, decay: 0}}\nproblem: logistic\n"
	lasso     = "data: {synthetic: {samples: 40, features: 40, nonzeros: 4, noise: 0.1}}\nproblem: {loss: squared, l1: 0.02}\n"
	polytope  = "data: {synthetic: {samples: 200, features: 60, signal: 3}}\nproblem: {loss: logistic, constraint: {set: l1-ball, radius: 4}}\n"
	smoothing = "smoothing: entropic, lambda: {from: 2^-17, to: 1, points: 35}, extrapolate: {orders: [1, 2]}}]"
)

var witnesses = []witness{
	{"gradient", smooth + "runs: [{method: gradient, average: true}]", analysis.K, 1e3, 1e4},
	{"gradient", lasso + "runs: [{method: gradient, " + smoothing, analysis.K, 300, 1e4},
	{"accelerated", lasso + "iterations: 3000\nruns: [{method: accelerated, " + smoothing, analysis.K, 100, 3000},
	{"accelerated", lasso + "iterations: 3e4\nruns: [{method: accelerated, smoothing: entropic, lambda: {from: 2^-12, to: 2^-9, points: 4}, extrapolate: lambda}]", analysis.Parameter, 0, 1},
	{"accelerated", lasso + "runs: [accelerated]", analysis.K, 10, 100},
	{"subgradient", lasso + "runs: [subgradient]", analysis.K, 100, 1e4},
	{"frank-wolfe", polytope + "iterations: 3e4\nruns: [{method: frank-wolfe, extrapolate: iterations}, {method: frank-wolfe, step: 2/(k+1)}]", analysis.K, 300, 3e4},
	{"sgd", "data: {synthetic: {samples: 500, features: 8, decay: 0}}\nproblem: squared\nrepeats: 8\niterations: 1e6\nruns: [{method: sgd, average: true, extrapolate: step}]", analysis.K, 1e4, 1e6},
	{"sgd", smooth + "iterations: 2e6\ncheckpoints: 1\nrepeats: 8\nruns: [{method: sgd, average: true, step: [0.25/R2, 0.5/R2, 1/R2]}]", analysis.Parameter, 0, 1},
	{"ridge", "data: {synthetic: {samples: 50, features: 5}}\nproblem: squared\nruns: [{method: ridge, lambda: {from: 1e-3, to: 4e-3, points: 5}, extrapolate: {orders: [1, 2]}}]", analysis.Parameter, 0, 1},
}

func (w witness) run(t *testing.T) *results.Results {
	cfg, err := config.Parse([]byte(w.config), "test.yaml", nil, experiment.Catalogue())
	if err != nil {
		t.Fatal(err)
	}
	e, err := experiment.Load(t.Context(), cfg, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	res, err := e.Run(t.Context(), experiment.Quietly(experiment.NewStore(t)))
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// contradictions holds every rate that is stated for the witness's curves, as changed by alter, against their slopes.
func (w witness) contradictions(res *results.Results, alter func(algos.Rate) algos.Rate) (found []string, stated int) {
	const tolerance = 0.15 // of the exponent
	for _, run := range analysis.Arrange(res) {
		for _, estimate := range run.Estimates {
			for _, name := range analysis.Ys {
				y := analysis.Quantity(name)
				rate := estimate.Rate(w.x, y)
				if rate == (algos.Rate{}) || !run.Has(y) {
					continue
				}
				stated++
				rate = alter(rate)
				slope, fitted := estimate.Line(w.x, y, analysis.Best).Within(w.from, w.to).Slope()
				excess := (slope - rate.Slope()) / math.Abs(rate.Slope())
				if !fitted || excess > tolerance || !rate.Bound && excess < -tolerance {
					found = append(found, fmt.Sprintf("%s, %s: the %s has slope %.2f, and theory says %+v", run.Name, estimate.Name(), y, slope, rate))
				}
			}
		}
	}
	return found, stated
}

func TestStatedRatesAreMeasuredAndFalseOnesAreCaught(t *testing.T) {
	for _, m := range algos.Methods {
		if m.Rate != nil && !slices.ContainsFunc(witnesses, func(w witness) bool { return w.method == m.Name }) {
			t.Errorf("%s states rates, and needs a witness", m.Name)
		}
	}
	for i, w := range witnesses {
		t.Run(fmt.Sprint(i, " ", w.method), func(t *testing.T) {
			t.Parallel()
			res := w.run(t)
			found, stated := w.contradictions(res, func(r algos.Rate) algos.Rate { return r })
			if len(found) > 0 || stated == 0 {
				t.Errorf("of %d rates: %q", stated, found)
			}
			// An exact rate is false if it is off by one. A bound is false only if it is too steep.
			falsified, _ := w.contradictions(res, func(r algos.Rate) algos.Rate {
				switch {
				case r.Bound:
					r.Numerator *= 4
				case r.Numerator == 1:
					r.Numerator = 2
				default:
					r.Numerator--
				}
				return r
			})
			if len(falsified) == 0 {
				t.Error("false rates passed")
			}
		})
	}
}
