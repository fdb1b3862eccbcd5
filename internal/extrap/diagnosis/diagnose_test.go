package diagnosis

import (
	"math"
	"slices"
	"strings"
	"testing"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"

	"gonum.org/v1/gonum/floats"
)

// bothWays diagnoses all the terms, as richex extrapolate does, and the probes alone, as richex run does.
func bothWays(t *testing.T, terms [][]float64) (*Result, Diagnosis) {
	var indices []float64
	var probed [][]float64
	for _, k := range Probes(len(terms)) {
		indices, probed = append(indices, float64(k)), append(probed, terms[k-1])
	}
	return extrapolate(t, upTo(len(terms)), terms, Options{}), Diagnose(indices, probed)
}

func TestRecommendations(t *testing.T) {
	for seed := range uint64(3) {
		p := newRegression(seed, 80, 20, 1)

		averaged := p.averaged(3000)
		r, probed := bothWays(t, averaged)
		requireGain(t, r, averaged[2999], p.solution, 3)
		for _, d := range []Diagnosis{r.Diagnosis, probed} {
			if r.Estimator != extrap.Richardson || d.Exponent != 1 || !strings.Contains(d.Advice, "use Richardson") {
				t.Errorf("averaged descent: %s, %+v", r.Estimator, d)
			}
		}

		r, probed = bothWays(t, p.accelerated(500))
		for _, d := range []Diagnosis{r.Diagnosis, probed} {
			if r.Estimator == extrap.Richardson || d.Behaviour != Oscillating || strings.Contains(d.Advice, "use Richardson") {
				t.Errorf("accelerated descent: %s, %+v", r.Estimator, d)
			}
		}

		r, probed = bothWays(t, p.frankWolfe(4000))
		for _, d := range []Diagnosis{r.Diagnosis, probed} {
			if r.LastError > usefulGain*r.Error || d.Exponent != 1 || !strings.Contains(d.Advice, "only a modest gain") {
				t.Errorf("Frank-Wolfe: a gain of %v, %+v", r.LastError/r.Error, d)
			}
		}

		for want, terms := range map[string][][]float64{Geometric: p.descent(1000), Noisy: p.sgd(3000)} {
			r, probed = bothWays(t, terms)
			if r.Behaviour != want || probed.Behaviour != want {
				t.Errorf("got %s, and %s from the probes; want %s", r.Behaviour, probed.Behaviour, want)
			}
		}
	}
}

func TestFrankWolfeOnOtherProblems(t *testing.T) {
	for seed := range uint64(40) {
		terms := newRegression(seed, 100, 10+int(seed)/2, float64(seed%3)/2).frankWolfe(200 + 40*int(seed))
		if r := extrapolate(t, upTo(len(terms)), terms, Options{}); r.Behaviour != Power || !strings.Contains(r.Advice, "only a modest gain") {
			t.Errorf("seed %d: %+v", seed, r.Diagnosis)
		}
	}
}

func TestAveragedSGDIsNoisy(t *testing.T) {
	for seed := range uint64(5) {
		terms := newRegression(seed, 80, 20, 0).sgd(50000)
		for i := 1; i < len(terms); i++ {
			floats.AddScaledTo(terms[i], terms[i-1], 1/float64(i+1), vector.Difference(terms[i], terms[i-1]))
		}
		// The start is forgotten like 1/k, which may still outweigh the noise.
		r, probed := bothWays(t, terms)
		for _, d := range []Diagnosis{r.Diagnosis, probed} {
			if d.Behaviour != Noisy && d.Behaviour != Power {
				t.Errorf("%+v", d)
			}
		}
	}
}

func TestDescentThatConvergedLongAgo(t *testing.T) {
	r, probed := bothWays(t, newRegression(1, 30, 3, 0).descent(20000))
	for _, d := range []Diagnosis{r.Diagnosis, probed} {
		if d.Behaviour != Geometric || !strings.Contains(d.Advice, "nothing to add") {
			t.Errorf("%+v", d)
		}
	}
}

func TestSlowDescentIsNotDivergent(t *testing.T) {
	p := newRegression(1, 100, 40, 2)
	for _, terms := range [][][]float64{p.descent(300), p.averaged(1000), p.averaged(20)} {
		if r := extrapolate(t, upTo(len(terms)), terms, Options{}); r.Limit == nil || vector.Distance(r.Limit, p.solution) > 10*r.Error {
			t.Errorf("%+v with the error %v", r.Diagnosis, r.Error)
		}
	}
}

func TestProbes(t *testing.T) {
	for _, last := range []int{1, 2, 13, 100, 12345, 1e9} {
		probes := Probes(last)
		if len(probes) > 24 || !slices.IsSorted(probes) || probes[0] < 1 || probes[0] > 2 || probes[len(probes)-1] != last {
			t.Errorf("up to %d: %v", last, probes)
		}
	}
}

func TestExponentOfAKnob(t *testing.T) {
	for _, knobs := range [][]float64{{0.01, 0.02, 0.04, 0.08}, {0.04, 0.03, 0.02, 0.01}, {0.01, 0.02, 0.04, 0.08, 0.16}} {
		for _, p := range []float64{0.5, 1, 2} {
			d := DiagnoseToZero(knobs, values(knobs, func(t float64) float64 { return math.Pi + math.Pow(t, p)*math.Exp(t) }))
			if d.Behaviour != Power || math.Abs(d.Exponent-p) > 0.01 {
				t.Errorf("t^%v at %v: %+v", p, knobs, d)
			}
		}
	}
}

func TestDiagnoseTakesAnyTerms(t *testing.T) {
	if d := Diagnose(upTo(3), [][]float64{{1}, {1e300}, {math.Inf(1)}}); d.Behaviour != Divergent {
		t.Errorf("overflow: %+v", d)
	}
	if d := Diagnose(upTo(1), [][]float64{{1}}); !strings.Contains(d.Advice, "too few terms") {
		t.Errorf("one term: %+v", d)
	}
}

// Descent with too long a step grows along several directions, and turns as the fastest takes over.
func TestGrowthThatTurnsHasNoLimit(t *testing.T) {
	for _, n := range []int{12, 20, 40} {
		var terms [][]float64
		for _, k := range upTo(n) {
			terms = append(terms, []float64{10 * math.Pow(1.02, k), math.Pow(1.1, k), math.Pow(1.2, k) / 100})
		}
		if r := extrapolate(t, upTo(n), terms, Options{}); r.Limit != nil {
			t.Errorf("%d terms: %v ± %v", n, r.Limit, r.Error)
		}
	}
}
