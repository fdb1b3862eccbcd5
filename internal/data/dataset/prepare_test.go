package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"richex/internal/config"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

func near(t *testing.T, got [][]float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(slices.Concat(got...), want, 1e-14) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func column(d *Dataset, j int) (values []float64) {
	for _, row := range rowsOf(d) {
		values = append(values, row[j])
	}
	return values
}

func TestStandardScalingIsLearntFromTheTrainingRows(t *testing.T) {
	spec := config.Data{
		File:     save(t, "a,constant,huge,tiny,offset,y\n1,0.1,1e308,1e-300,1000000000001,10\n3,0.1,-1e308,3e-300,1000000000003,20\n"),
		TestFile: save(t, "5,7,0,2e-300,1000000000000,10\n"),
		Scale:    "standard", BiasColumn: true,
	}
	d := load(t, spec, regress)
	near(t, rowsOf(d), -1, 0, 1, -1, -1, 1, -5, 1, 0, -1, 1, 1, 1, 5)
	near(t, rowsOf(d.Test), 3, 0, 0, 0, -2, 1, -5)
	mentions(t, fmt.Sprint(d.Features, d.Notes), "[a constant huge tiny offset]", "1 constant column")
	d = load(t, spec, classify)
	if !slices.Equal(d.B, []float64{-1, 1}) {
		t.Error("labels were changed to ", d.B)
	}
	near(t, rowsOf(load(t, config.Data{File: save(t, "0 4:2\n0\n"), Scale: "standard"}, regress)), 0, 0, 0, 1, 0, 0, 0, 0, -1, 0)
}

func TestMaxAbsScalingKeepsSparsity(t *testing.T) {
	d := load(t, config.Data{File: save(t, "7 1:-4\n8 1:2 5:3\n9\n"), TestFile: save(t, "1 1:8 2:5"), Scale: "max-abs", BiasColumn: true}, regress)
	near(t, rowsOf(d), -1, 0, 0, 0, 0, 1, 7, 0.5, 0, 0, 0, 1, 1, 8, 0, 0, 0, 0, 0, 1, 9)
	near(t, rowsOf(d.Test), 2, 5, 0, 0, 0, 1, 1)
	if _, sparse := d.A.(*matrix.Sparse); !sparse || d.A.Entries() != 6 {
		t.Errorf("%+v", d.A)
	}
}

func TestHeldOutRowsAreASeededPartition(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "%d,%d\n", i, i)
	}
	spec := config.Data{File: save(t, text.String()), TestFraction: 0.25}
	d := load(t, spec, Options{Seed: 1})
	all := slices.Sorted(slices.Values(slices.Concat(d.B, d.Test.B)))
	if len(d.Test.B) != 50 || len(slices.Compact(all)) != 200 || !slices.Equal(column(d, 0), d.B) || !slices.Equal(column(d.Test, 0), d.Test.B) {
		t.Fatal(rowsOf(d), rowsOf(d.Test))
	}
	if d.Hash != load(t, spec, Options{Seed: 1}).Hash || d.Hash == load(t, spec, Options{Seed: 2}).Hash {
		t.Error("the split does not follow the seed")
	}
	spec.Scale = "standard"
	if mean, variance := stat.PopMeanVariance(column(load(t, spec, regress), 0), nil); math.Abs(mean) > 1e-14 || math.Abs(variance-1) > 1e-14 {
		t.Error("the training rows have mean and variance ", mean, variance)
	}
	spec.TestFraction = 0.999
	refused(t, spec, regress, "data.test_fraction")
}

func TestSyntheticDataHasItsDistribution(t *testing.T) {
	const n = 40_000 // 5 standard errors of a variance are 3.5%
	spec := config.Data{Synthetic: &config.Synthetic{Samples: n, Features: 6, Nonzeros: 2, Decay: 2, Signal: 3, SignalDecay: 1, Noise: 0.5}}
	d, labelled := load(t, spec, regress), load(t, spec, classify)
	var scores, noise []float64
	var surprise float64 // Σ (b − E b)·score
	for i, row := range rowsOf(d) {
		score := floats.Dot(row[:6], d.Truth.W)
		scores, noise = append(scores, score), append(noise, row[6]-score)
		surprise += (labelled.B[i] - math.Tanh(score/2)) * score
	}
	for want, values := range map[float64][]float64{1: column(d, 0), 1.0 / 36: column(d, 5), 9: scores, 0.25: noise} {
		if got := floats.Dot(values, values) / n; math.Abs(got/want-1) > 0.035 {
			t.Errorf("a mean square is %v, want %v", got, want)
		}
	}
	if math.Abs(surprise) > 5*math.Sqrt(n) || labelled.Truth != nil {
		t.Error("the labels do not follow the logistic model: ", surprise)
	}
	if floats.Count(func(w float64) bool { return w != 0 }, d.Truth.W) != 2 {
		t.Error(d.Truth.W)
	}
	pool := parallel.New(3)
	defer pool.Close()
	if d.Hash != load(t, spec, Options{Pool: pool}).Hash || d.Hash == load(t, spec, Options{Repeat: 1}).Hash || d.Hash == load(t, spec, Options{Seed: 1}).Hash {
		t.Error("the draw must depend on the seed and the repeat, and not on the workers")
	}
}

func TestTruthSurvivesPreparation(t *testing.T) {
	for _, spec := range []config.Data{{Scale: "standard"}, {Scale: "max-abs", BiasColumn: true}} {
		spec.Synthetic, spec.TestFraction = &config.Synthetic{Samples: 30, Features: 4, Decay: 3, Signal: 1}, 0.2
		d := load(t, spec, regress)
		for _, row := range append(rowsOf(d), rowsOf(d.Test)...) {
			if b := row[len(row)-1]; math.Abs(floats.Dot(row[:len(row)-1], d.Truth.W)-b) > 1e-13 {
				t.Fatalf("%s: A·W is not B", spec.Scale)
			}
		}
	}
}

func TestAHeldOutValueThatOverflowsIsRefused(t *testing.T) {
	train, test := save(t, "1e-300,1\n3e-300,2\n"), save(t, "1e300,1\n1,2\n")
	for _, scale := range []string{"standard", "max-abs"} {
		refused(t, config.Data{File: train, TestFile: test, Scale: scale}, regress, "held-out", "overflows")
	}
}
