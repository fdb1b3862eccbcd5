package config

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var (
	descent   = []string{"step", "average", "smoothing", "lambda", "schedule"}
	catalogue = Catalogue{
		Losses: []Loss{
			{Name: "squared", Smooth: true}, {Name: "logistic", Smooth: true}, {Name: "huber", Smooth: true},
			{Name: "hinge"}, {Name: "absolute"},
			{Name: "softmax", Smooth: true, Multiclass: true}, {Name: "max-margin", Multiclass: true, Costs: true},
		},
		Methods: []Method{
			{Name: "gradient", Keys: descent, DefaultStep: always(Step{Factor: 1, Unit: UnitL}), L1: true, Set: true},
			{Name: "accelerated", Keys: descent, DefaultStep: always(Step{Factor: 1, Unit: UnitL}), L1: true, Set: true},
			{Name: "subgradient", Keys: []string{"step", "average"}, DefaultStep: always(Step{Factor: 1, Unit: UnitL}), Kinks: true, L1: true, Set: true},
			{Name: "sgd", Keys: []string{"step", "average", "batch", "sampling"}, Batch: 1, DefaultStep: always(Step{Factor: 1, Unit: UnitR2}), Decaying: true, Kinks: true, L1: true, Set: true},
			{Name: "frank-wolfe", Keys: []string{"step", "average"}, DefaultStep: always(Step{Rule: "1/k"}), StepRules: []string{"1/k", "2/(k+1)", "line-search"}, Set: true, NeedsSet: true},
			{Name: "ridge", Keys: []string{"lambda"}, OnlyLoss: "squared", Direct: true, OwnLambda: true},
		},
		Sets:       []string{"l1-ball", "l2-ball", "box", "simplex"},
		Smoothings: []string{"quadratic", "entropic"},
		Estimators: []string{"richardson", "anderson", "aitken", "epsilon"},
		Quantities: []string{"gap", "distance", "violation", "test_loss", "test_accuracy", "bias", "variance", "risk"},
		Formulas:   func(*Config) (Formulas, *Flaw) { return Formulas{}, nil },
		Own: func(*Config, *Run) (Method, *Flaw) {
			keys := append([]string{"start", "params", "at", "batch", "sampling"}, descent...)
			return Method{Name: "it", Keys: keys, DefaultStep: always(Step{Factor: 1}), Kinks: true, L1: true, Set: true}, nil
		},
	}
)

// Shipped is the real catalogue, which the shipped configs need. Only a test outside this package can import it.
var Shipped Catalogue

func always(step Step) func(*Run, Problem) Step { return func(*Run, Problem) Step { return step } }

func checkpointsOf(c *Config) []int { return c.CheckpointList(c.Iterations) }

// examples are the shipped configs, and the reference's cases if they are there.
func examples(t testing.TB) []string {
	shipped, _ := filepath.Glob("../../configs/*.yaml")
	if len(shipped) == 0 {
		t.Fatal("no shipped configs")
	}
	cases, _ := filepath.Glob("../../../shared/reference/cases/*.yaml")
	return append(shipped, cases...)
}

// reread saves c in dir and loads it from there.
func reread(t *testing.T, c *Config, dir string, cat Catalogue) *Config {
	t.Helper()
	text, err := c.YAML(dir)
	if err != nil {
		t.Fatal(err)
	}
	again, err := Parse(text, filepath.Join(dir, "config.yaml"), nil, cat)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return again
}

func TestExamplesSurviveSaving(t *testing.T) {
	for _, path := range examples(t) {
		c, err := Load(path, nil, Shipped)
		if err != nil {
			t.Error(err)
			continue
		}
		again := reread(t, c, t.TempDir(), Shipped)
		if c.Fingerprint() != again.Fingerprint() || !slices.Equal(c.RunIdentities(), again.RunIdentities()) {
			t.Errorf("%s changed:\n%+v\n%+v", path, c, again)
		}
		if _, err := os.Stat(again.Data.File); c.Data.File != "" && err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

const (
	header  = "data: {file: a.svm}\nproblem: {loss: squared}\n" // lines 1 and 2
	lasso   = "data: {file: a.svm}\nproblem: {loss: squared, l1: 0.1}\n"
	ball    = "data: {file: a.svm}\nproblem: {loss: squared, constraint: {set: l1-ball, radius: 1}}\n"
	hinge   = "data: {file: a.svm}\nproblem: {loss: hinge}\n"
	minimal = header + "runs: [gradient]\n" // line 3
)

func parse(text string, overrides ...string) (*Config, error) {
	return Parse([]byte(text), "c.yaml", overrides, catalogue)
}

func mustParse(t *testing.T, text string, overrides ...string) *Config {
	t.Helper()
	c, err := parse(text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	for _, v := range []any{got, want} {
		if c, ok := v.(*Config); ok {
			c.written = reader{} // the same config may be written in many ways
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	c := mustParse(t, `
data: {synthetic: {features: 7}}
problem: {loss: absolute, constraint: simplex}
runs:
  - {method: sgd, extrapolate: step}
  - {method: sgd, extrapolate: {exponent: auto}}
  - {name: sgd-2, method: gradient, smoothing: entropic, lambda: 0.5, extrapolate: {exponent: 1/2}}
expect: [{claim: falls, of: {run: sgd, order: 1}, against: {order: 0}, at_most: -1}]`)
	text, err := c.YAML(".")
	equal(t, err, nil)
	equal(t, string(text), `title: ""
seed: 1
repeats: 1
iterations: 10000
checkpoints: 100
save_iterates: false
data:
  missing: refuse
  scale: none
  bias_column: false
  test_fraction: 0
  synthetic: {samples: 100, features: 7, nonzeros: 7, decay: 1, signal: 1, signal_decay: 0, noise: 0.5}
problem:
  loss: absolute
  l1: 0
  l2: 0
  constraint: {set: simplex, radius: 1}
runs:
  - name: sgd
    method: sgd
    step: 1/R2
    average: false
    batch: 1
    sampling: shared
    extrapolate: {over: step, orders: [1], exponent: 1, exponent_step: 1, nodes: multiples, with: [richardson]}
  - name: sgd-3
    method: sgd
    step: 1/R2
    average: false
    batch: 1
    sampling: shared
    extrapolate: {over: iterations, orders: [1], exponent: auto, exponent_step: auto, with: [richardson]}
  - name: sgd-2
    method: gradient
    step: 1/L
    average: false
    smoothing: entropic
    lambda: 0.5
    schedule: 1
    extrapolate: {over: lambda, orders: [1], exponent: 0.5, exponent_step: 0.5, nodes: multiples, with: [richardson]}
expect:
  - claim: falls
    measure: slope
    of: {run: sgd, estimator: richardson, order: 1}
    against: {run: sgd, estimator: plain, order: 0}
    x: k
    "y": gap
    at_most: -1
`)
	equal(t, reread(t, c, ".", catalogue), c)
}

func TestSpellingsMeanTheSame(t *testing.T) {
	run := func(keys string) string { return header + "runs: [{" + keys + "}]\n" }
	for _, forms := range [][]string{
		{minimal + "iterations: 10", minimal + "iterations: 010", minimal + "iterations: 1e1", minimal + `Iterations: "10.0"`, minimal + "iterations: 1_0"},
		{minimal + "save_iterates: true", minimal + "save-iterates: Yes", minimal + "save_iterates: ON"},
		{minimal, run("method: Gradient"), run("method: gradient, step: 1 / l, average: "), "\ufeff---\n" + minimal + "---\n", strings.ReplaceAll(minimal, "\n", "\r\n"),
			"data: a.svm\nproblem: squared\nruns:\n  method: gradient\nsweep: {}\nexpect: []",
			"{\n\t\"data\": {\"file\": \"a.svm\"},\n\t\"problem\":{\"loss\":\"squared\"},\"runs\":[{\"method\":\"gradient\"}]}"},
		{run("method: sgd, step: 0.1"), run(`method: sgd, step: "0.1"`), run("method: sgd, step: [1e-1]"), run("method: sgd, step: 10^-1"), run("method: sgd, step: 1/10")},
		{run("method: sgd, step: 0.25/R2"), run("method: sgd, step: 2^-2/R^2"), run("method: sgd, step: 1/(4 R2)"), run("method: sgd, step: 2**−2/r2")},
		{run("method: sgd, extrapolate: {orders: [2]}"), run("method: sgd, extrapolate: {orders: 2}"), run("method: sgd, extrapolate: {orders: [2, 2]}")},
		{ball + "runs: [{method: frank-wolfe, step: 2/(k+1)}]", ball + "runs: [{method: Frank_Wolfe, step: 2 / (k + 1)}]"},
		{header + "runs: [{method: sgd, batch: 3}, {method: sgd, batch: 3, step: 2}]", header + "runs: [&a {method: sgd, batch: 3, step: 1/R2}, {step: 2, <<: *a}]"},
	} {
		for _, form := range forms[1:] {
			equal(t, mustParse(t, form), mustParse(t, forms[0]))
		}
	}
}

func TestSteps(t *testing.T) {
	for text, want := range map[string]Steps{
		"3/sqrt(k)":                          {{Factor: 3, Decays: true}},
		"0.5/R2/sqrt(k)":                     {{Factor: 0.5, Unit: "R2", Decays: true}},
		"[0.1, 2/L]":                         {{Factor: 0.1}, {Factor: 2, Unit: "L"}},
		"{from: 0.25/L, to: 2/L, points: 4}": {{Factor: 0.25, Unit: "L"}, {Factor: 0.5, Unit: "L"}, {Factor: 1, Unit: "L"}, {Factor: 2, Unit: "L"}},
	} {
		c := mustParse(t, header+"runs: [{method: sgd, step: "+text+"}]")
		equal(t, c.Runs[0].Step, want)
		equal(t, reread(t, c, ".", catalogue).Runs[0].Step, want)
	}
}

func TestGrids(t *testing.T) {
	grid := geometric(0x1p-18, 2, 96)
	for i := range 91 {
		if math.Abs(2*grid[i]/grid[i+5]-1) > 1e-14 || i%5 == 0 && grid[i] != math.Ldexp(1, i/5-18) {
			t.Errorf("points %d and %d are %v and %v", i, i+5, grid[i], grid[i+5])
		}
	}
	equal(t, geometric(10, 1e-4, 6), []float64{10, 1, 0.1, 0.01, 1e-3, 1e-4})

	text, _ := mustParse(t, header+"runs: [{method: ridge, lambda: {from: 2^-18, to: 2, points: 96}}]").YAML(".")
	if !strings.Contains(string(text), "lambda: {from: 3.814697265625e-06, to: 2, points: 96}") {
		t.Errorf("the grid is not compact:\n%s", text)
	}
}

func TestCheckpoints(t *testing.T) {
	for keys, want := range map[string][]int{
		"iterations: 1000\ncheckpoints: 7":    {1, 3, 10, 32, 100, 316, 1000},
		"iterations: 3":                       {1, 2, 3},
		"iterations: 9\ncheckpoints: 1":       {9},
		"checkpoints: [30, 1e1, 30]":          {10, 30},
		"iterations: 50\ncheckpoints: [2, 1]": {1, 2, 50},
	} {
		equal(t, checkpointsOf(mustParse(t, minimal+keys)), want)
	}
	equal(t, checkpointsOf(mustParse(t, minimal+"checkpoints: [1, 10, 100]", "iterations=20")), []int{1, 10, 20})
}

func TestOverrides(t *testing.T) {
	text := "data: {synthetic: {}}\nproblem: squared\nruns: [gradient, gradient, {name: v1.5, method: sgd, extrapolate: step}]"
	c := mustParse(t, text, "seed=9007199254740993", "title=a: b # c", "problem.l2=2^-3", "runs.*.average=true", "runs.gradient-2.step=[1, 2]",
		"runs[0].extrapolate.orders=3", "runs.v1.5.extrapolate.nodes=doubling", "data.file=x.csv")
	equal(t, c, mustParse(t, `{seed: 9007199254740993, title: "a: b # c", data: x.csv, problem: {loss: squared, l2: 0.125}, runs: [
		{method: gradient, average: true, extrapolate: {orders: 3}},
		{method: gradient, average: true, step: [1, 2]},
		{name: v1.5, method: sgd, average: true, extrapolate: {over: step, nodes: doubling}}]}`))
	equal(t, c.Seed, 9007199254740993)
	equal(t, mustParse(t, text, "runs.2.extrapolate=null").Runs[2].Extrapolate, nil)

	shared := mustParse(t, header+"runs: [&a {method: sgd}, *a]", "runs.0.batch=5")
	equal(t, []int{shared.Runs[0].Batch, shared.Runs[1].Batch}, []int{5, 1})
}

func TestPaths(t *testing.T) {
	top := physical(t.TempDir())
	t.Chdir(top)
	if err := errors.Join(os.MkdirAll("deep/down", 0o777), os.Symlink("deep/down", "link")); err != nil {
		t.Skip(err)
	}
	c, err := Parse([]byte(minimal), "deep/c.yaml", []string{"data.test_file=b.svm"}, catalogue)
	equal(t, err, nil)
	equal(t, []string{c.Data.File, c.Data.TestFile}, []string{filepath.Join("deep", "a.svm"), "b.svm"})

	for _, dir := range []string{".", "results/not yet", "link", "link/new"} {
		again := reread(t, c, dir, catalogue)
		equal(t, physical(again.Data.File), filepath.Join(top, "deep", "a.svm"))
		equal(t, again.Fingerprint(), c.Fingerprint())
	}
}

func TestFingerprintSeesChanges(t *testing.T) {
	seen := map[string]string{}
	for _, override := range []string{"seed=1", "seed=2", "title=x", "data.test_file=b", "problem.l2=1e-300", "runs.0.step=1/R2", "runs.0.name=x",
		"checkpoints=[100]", "runs.0.extrapolate={}", "expect=[{claim: c, at_most: 0}]", "expect=[{claim: c, at_least: 0}]"} {
		fingerprint := mustParse(t, minimal, override).Fingerprint()
		if other, ok := seen[fingerprint]; ok {
			t.Errorf("%s and %s have one fingerprint", override, other)
		}
		seen[fingerprint] = override
	}
}

// FuzzParse requires that nothing panics, and that whatever is accepted means the same once it is saved.
func FuzzParse(f *testing.F) {
	for _, path := range examples(f) {
		text, _ := os.ReadFile(path)
		f.Add(string(text), "seed=2")
	}
	f.Add(study, "runs.*.average=yes")
	f.Add(header+"runs: [&a {method: sgd, step: [1/L, 2]}, {<<: *a}]\nexpect: [{claim: c, of: sgd, at_most: 1}]", "expect.0.of.order=0")
	f.Fuzz(func(t *testing.T, text, override string) {
		c, err := parse(text, override)
		if err != nil {
			return
		}
		if again := reread(t, c, ".", catalogue); again.Fingerprint() != c.Fingerprint() || (c.Sweep == nil) != (again.Sweep == nil) {
			t.Errorf("saving changed\n%+v into\n%+v", c, again)
		}
		if c.Sweep != nil {
			_, _ = c.Sweep.Cell(c.Sweep.Len() - 1)
		}
	})
}
