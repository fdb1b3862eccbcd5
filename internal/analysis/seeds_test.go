package analysis

import (
	"math"
	"slices"
	"testing"

	"richex/internal/problems/measure"
	"richex/internal/results"
)

// seedResults has one run, whose gap is level/k for k = 1, …, last, in each repeat and at each step.
func seedResults(status string, last int, steps []float64, levels ...float64) *results.Results {
	res := &results.Results{Summary: results.Summary{Runs: []results.Run{{Name: "r", Status: status, Reached: last}}}}
	for k := 1; k <= last; k++ {
		for repeat, level := range levels {
			for _, step := range steps {
				row := results.Row{Run: "r", Estimator: results.Plain, Parameter: step, Repeat: repeat, K: k, Values: measure.Unknown}
				row.Gap, row.Objective = level/float64(k), level/float64(k)
				res.Rows = append(res.Rows, row)
			}
		}
	}
	return res
}

func pooledRun(mostRows int, all ...*results.Results) (*Run, results.Curve) {
	var seeds []Seed
	for _, res := range all {
		seeds = append(seeds, SeedOf(res, mostRows))
	}
	pooled := PoolSeeds(seeds)
	return Arrange(pooled)[0], pooled.Summary.Curves[0]
}

var oneStep = []float64{0.5}

func TestEachSeedIsOneRepeat(t *testing.T) {
	run, end := pooledRun(100, seedResults(results.Complete, 4, oneStep, 2, 6), seedResults(results.Complete, 4, oneStep, 10, 14))
	// The seeds end at 1 and 3.
	if run.Repeats != 2 || *end.Final != 2 || math.Abs(end.StandardErrors["gap"]-1) > 1e-15 {
		t.Errorf("%d repeats end at %v ± %v", run.Repeats, *end.Final, end.StandardErrors)
	}
}

func TestEqualSeedsAreNotRepeats(t *testing.T) {
	run, end := pooledRun(100, seedResults(results.Complete, 4, oneStep, 1), seedResults(results.Complete, 4, oneStep, 1))
	if run.Repeats != 1 || end.StandardErrors != nil {
		t.Errorf("%d repeats, with the errors %v", run.Repeats, end.StandardErrors)
	}
}

func TestSeedsWithOtherStepsShareOneGrid(t *testing.T) {
	run, _ := pooledRun(100, seedResults(results.Complete, 2, []float64{1, 2}, 1), seedResults(results.Complete, 2, []float64{3, 6}, 2))
	if !slices.Equal(run.Parameters, []float64{2, 4}) {
		t.Error("the grid is", run.Parameters)
	}
}

func TestSeedsArePooledAtTheCheckpointsThatTheyShare(t *testing.T) {
	other := seedResults(results.Complete, 4, oneStep, 3)
	other.Rows = slices.Delete(other.Rows, 1, 2) // k = 2
	run, _ := pooledRun(100, seedResults(results.Complete, 4, oneStep, 1), other)
	line := run.Estimates[0].Line(K, Gap, Best)
	if len(line) != 3 || slices.ContainsFunc(line, func(p Point) bool { return !near(p.Y, 2/p.X) }) {
		t.Errorf("the mean is not 2/k at three checkpoints: %+v", line)
	}
}

func TestASeedThatEndsEarly(t *testing.T) {
	whole := seedResults(results.Complete, 8, oneStep, 8)
	if _, end := pooledRun(100, seedResults(results.Stopped, 2, oneStep, 6), whole); end.K != 8 || *end.Final != 2 {
		t.Errorf("a seed that stopped at 3 and one that ends at 1 give %+v", end)
	}
	diverged := seedResults(results.Diverged, 2, oneStep, 6)
	diverged.Summary.Runs[0].Divergences = []results.Divergence{{K: 3, Spoils: []results.Spoilt{{Parameter: &oneStep[0]}}}}
	if _, end := pooledRun(100, whole, diverged); end.Status != results.Diverged || end.Final != nil {
		t.Errorf("the seed that survived speaks for both: %+v", end)
	}
}

func TestManySeedsKeepTheirLastCheckpoint(t *testing.T) {
	run, end := pooledRun(10, seedResults(results.Complete, 101, oneStep, 101), seedResults(results.Complete, 101, oneStep, 303))
	line := run.Estimates[0].Line(K, Gap, Best)
	if len(line) > 11 || len(line) < 5 || end.K != 101 || *end.Final != 2 || math.Abs(*end.Slope+1) > 1e-12 {
		t.Errorf("%d points end in %+v", len(line), end)
	}
}

func TestMomentsAreTheSeedsMeans(t *testing.T) {
	var seeds []Seed
	for _, level := range []float64{1, 3} {
		res := seedResults(results.Complete, 1, oneStep, level, level)
		res.Moments = []results.Moment{{Run: "r", Estimator: results.Plain, Parameter: 0.5, K: 1, Repeats: 2, Bias: level, Variance: 2 * level}}
		seeds = append(seeds, SeedOf(res, 100))
	}
	want := []results.Moment{{Run: "r", Estimator: results.Plain, Parameter: 0.5, K: 1, Repeats: 2, Bias: 2, Variance: 4}}
	if got := PoolSeeds(seeds).Moments; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
