package sweep

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/plotting"
	"richex/internal/results"
)

const tiny = `
data: {synthetic: {samples: 30, features: 3}}
problem: {loss: squared}
iterations: 16
runs: [{method: gradient, average: true, extrapolate: iterations}]
sweep: `

func planOf(t *testing.T, sweep string) *Plan {
	t.Helper()
	cfg, err := config.Parse([]byte(tiny+sweep), "c.yaml", nil, experiment.Catalogue())
	equal(t, err, nil)
	plan, err := Study{Config: cfg, Dir: t.TempDir()}.Plan(t.Context(), Shard{}, nil)
	equal(t, err, nil)
	return plan
}

func silent(t testing.TB, plan *Plan, cores int) Options {
	ignore := func(string) {}
	store, err := plan.Join(t.Context(), ignore)
	equal(t, err, nil)
	t.Cleanup(store.Leave)
	return Options{Store: store, Cores: cores, Progress: func(float64) {}, Note: ignore, Warn: ignore}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestNames(t *testing.T) {
	equal(t, nameOf([]string{"seed", "problem.l1", "runs.*.step"}, []string{"3", "1e-05", "0.5/L"}, results.FileName), "problem.l1=1e-05,runs.all.step=0.5-over-L,seed=3")
	seen := map[string]bool{}
	for _, value := range []string{"a", "A", "a.", "../a", "..", "", "a/b", `a\b`, "a b", "a,b", "=1+1", "数据", "%a", strings.Repeat("a", 300), strings.Repeat("a", 301)} {
		name := nameOf([]string{"title"}, []string{value}, results.FileName)
		if seen[strings.ToLower(name)] || len(name) > 150 || !filepath.IsLocal(name) || strings.ContainsAny(name, `/\ %`) || strings.HasSuffix(name, ".") {
			t.Errorf("%q is named %q", value, name)
		}
		seen[strings.ToLower(name)] = true
	}
}

func TestShardsCountFromZeroOrOne(t *testing.T) {
	for _, texts := range [][]string{{"0/3", "1/3", "2/3"}, {"1/3", "2/3", "3/3"}} {
		owners := make([]int, 7)
		for _, text := range texts {
			shard, err := ParseShard(text)
			equal(t, err, nil)
			for cell := range owners {
				if shard.has(cell) {
					owners[cell]++
				}
			}
		}
		equal(t, owners, slices.Repeat([]int{1}, 7))
	}
	for _, text := range []string{"1", "4/3", "-1/3", "0/0", "a/b"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("accepted %s", text)
		}
	}
}

func TestCellsThatShareWorkAreNeighbours(t *testing.T) {
	equal(t, planOf(t, "{iterations: [8, 16], problem.l2: [0, 1], seed: [1, 2]}").Cells, []int{0, 4, 2, 6, 1, 5, 3, 7})
}

func TestLargeDataTakesFewerWorkers(t *testing.T) {
	plan := planOf(t, "{seed: {from: 1, to: 9}}")
	plan.dataBytes = smallData
	equal(t, []int{plan.Workers(4), plan.Workers(64)}, []int{4, 9})
	plan.dataBytes = float64(memoryBudget()) / 5
	equal(t, plan.Workers(4), 2)
}

func TestRunningAndStoppedCells(t *testing.T) {
	plan := planOf(t, "{iterations: [1e12]}")
	ctx, stop := context.WithCancel(t.Context())
	opts, during := silent(t, plan, 1), ""
	opts.Progress = func(done float64) {
		if during == "" && done > 0 {
			during = plan.Inspect(0).State
			stop()
		}
	}
	equal(t, plan.Run(ctx, opts), Tally{})
	equal(t, []string{during, plan.Inspect(0).State}, []string{Running, Missing})
}

func TestFiguresShowTheMeanAndRangeOfTheSeeds(t *testing.T) {
	plan := planOf(t, "{problem.l2: [0.1, 0.001, 0.01], seed: {from: 1, to: 5}}")
	equal(t, plan.Run(t.Context(), silent(t, plan, 4)), Tally{Computed: 15})
	overview, err := plan.Gather(t.Context(), nil)
	equal(t, err, nil)
	_, figures, err := overview.figures(t.Context(), plotting.Options{}, nil)
	equal(t, err, nil)
	var names []string
	for _, figure := range figures {
		names = append(names, figure.Name)
	}
	equal(t, names, []string{"gap-vs-problem.l2", "gain-vs-problem.l2", "gap-vs-k-at-problem.l2=0.1", "gap-vs-k-at-problem.l2=0.001", "gap-vs-k-at-problem.l2=0.01"})

	var plain, gaps []float64 // of the five seeds at 0.001
	for cell := 5; cell < 10; cell++ {
		summary, err := results.ReadSummary(plan.CellDir(cell))
		equal(t, err, nil)
		plain, gaps = append(plain, *summary.Curves[1].FinalGap), append(gaps, *summary.Curves[2].FinalGap)
	}
	mean := stat.Mean(gaps, nil)
	final, gain, curve := figures[0].Series[2], figures[1].Series[0], figures[3].Series[2]
	equal(t, final.X, []float64{0.001, 0.01, 0.1})
	last := len(curve.Y) - 1
	got := []float64{final.Low[0], final.Y[0], final.High[0], curve.Low[last], curve.Y[last], curve.High[last], gain.Y[0]}
	want := []float64{slices.Min(gaps), mean, slices.Max(gaps), slices.Min(gaps), mean, slices.Max(gaps), stat.Mean(plain, nil) / mean}
	if !floats.EqualFunc(got, want, func(a, b float64) bool { return scalar.EqualWithinRel(a, b, 1e-12) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
