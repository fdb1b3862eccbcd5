package main

import (
	"math"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"richex/internal/results"
)

// A chain is a problem for TD(0) with the discount 0.9: four states, with two features each.
type chain struct {
	p      [4][4]float64
	law    [4]float64 // stationary
	reward [4]float64
}

var features = [4][2]float64{{1, 0}, {0.6, 0.4}, {0, 1}, {-0.5, 0.5}}

// mean is that of TD's stationary iterates. With z_t = E[x·1{state = t}] it is Σ z_t, where
// z_t = Σ_s P_st·((I + γ·φ_s(0.9φ_t − φ_s)ᵀ)·z_s + γ·π_s·r_s·φ_s).
func (c chain) mean(t *testing.T, step float64) []float64 {
	system, side := mat.NewDense(8, 8, nil), mat.NewVecDense(8, nil)
	add := func(row, column int, value float64) { system.Set(row, column, system.At(row, column)+value) }
	for row := range 8 {
		to, i := row/2, row%2
		add(row, row, 1)
		for from, phi := range features {
			add(row, 2*from+i, -c.p[from][to])
			for j := range 2 {
				add(row, 2*from+j, -c.p[from][to]*step*phi[i]*(0.9*features[to][j]-phi[j]))
			}
			side.SetVec(row, side.AtVec(row)+c.p[from][to]*step*c.law[from]*c.reward[from]*phi[i])
		}
	}
	var z mat.VecDense
	if err := z.SolveVec(system, side); err != nil {
		t.Fatal(err)
	}
	mean := make([]float64, 2)
	for row := range 8 {
		mean[row%2] += z.AtVec(row)
	}
	return mean
}

// vanishingStep gives the mean without its bias, to about six digits.
const vanishingStep = 1e-7

func TestTheMeansOfTDAreTheExactOnes(t *testing.T) {
	ring := chain{
		p:   [4][4]float64{{0.1, 0.9, 0, 0}, {0, 0.1, 0.9, 0}, {0, 0, 0.1, 0.9}, {0.9, 0, 0, 0.1}},
		law: [4]float64{0.25, 0.25, 0.25, 0.25}, reward: [4]float64{1, 0, 0, 0},
	}
	res := runShipped(t, "td")
	solution := ring.mean(t, vanishingStep)
	holdToExactMeans(t, res, "chain", solution, func(step float64) []float64 { return ring.mean(t, step) })
	holdToExactMeans(t, res, "independent", solution, func(float64) []float64 { return solution })
}

func TestTheMeansOfLangevinAreTheExactOnes(t *testing.T) {
	variances := func(step float64) []float64 {
		at := func(precision float64) float64 { return 1 / (precision * (1 - step*precision/2)) }
		return []float64{at(0.5), at(1)}
	}
	holdToExactMeans(t, runShipped(t, "langevin"), "langevin", variances(0), variances)
}

// runShipped gives the results of a shipped config, cut short.
func runShipped(t *testing.T, name string) *results.Results {
	w := newWorkspace(t)
	path, _ := filepath.Abs("../../configs/" + name + ".yaml")
	w.run(0, "run", path, "--set", "iterations=4e4", "--out", "out")
	res, err := results.Read(filepath.Join(w.dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// holdToExactMeans checks each final average and its extrapolations, in the plane, against the stationary means.
// Both the mean of the repeats and the root of the bias must lie within four of the standard errors in moments.csv.
func holdToExactMeans(t *testing.T, res *results.Results, run string, solution []float64, stationary func(step float64) []float64) {
	weights := [][]float64{{1}, {2, -1}, {3, -3, 1}} // of the step's multiples, by order
	checked := 0
	for _, m := range res.Moments {
		if m.Run != run || m.Estimator == results.Last || m.K != res.Summary.Runs[0].Reached {
			continue
		}
		exact := make([]float64, 2)
		for i, weight := range weights[m.Order] {
			floats.AddScaled(exact, weight, stationary(float64(i+1)*m.Parameter))
		}
		standardError := math.Sqrt(m.Variance / float64(m.Repeats))
		meanMiss := floats.Distance(meanEstimate(res, m), exact, 2)
		biasMiss := math.Abs(math.Sqrt(m.Bias) - floats.Distance(exact, solution, 2))
		if max(meanMiss, biasMiss) > 4*standardError || standardError > 0.05 {
			t.Errorf("%+v: the mean is off by %.2g and the bias's root by %.2g, with an error of %.2g", m, meanMiss, biasMiss, standardError)
		}
		checked++
	}
	if checked < 5 {
		t.Errorf("%s has only %d final moments", run, checked)
	}
}

// meanEstimate averages the saved points behind a moment.
func meanEstimate(res *results.Results, m results.Moment) []float64 {
	mean, points := make([]float64, 2), res.Iterates[m.Run]
	for _, row := range res.Rows {
		if row.Run != m.Run {
			continue
		}
		if row.K == m.K && row.Estimator == m.Estimator && row.Order == m.Order && row.Parameter == m.Parameter {
			floats.AddScaled(mean, 1/float64(m.Repeats), points[:2])
		}
		points = points[2:]
	}
	return mean
}
