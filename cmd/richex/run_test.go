package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"richex/internal/data/npy"
	"richex/internal/results"
)

func (w workspace) results(dir string) *results.Results {
	w.t.Helper()
	res, err := results.Read(w.path(dir))
	if err != nil {
		w.t.Fatal(err)
	}
	return res
}

// runOn runs a config on a LIBSVM file whose lines are separated by " / ", into out.
func (w workspace) runOn(status int, data, config string) (outcome, *results.Results) {
	w.t.Helper()
	w.write("data.svm", strings.ReplaceAll(data, " / ", "\n"))
	w.write("case.yaml", "data: {file: data.svm}\n"+config)
	return w.run(status, "run", "case.yaml", "--out", "out"), w.results("out")
}

// everyMethod is large enough for each kind of work to be shared among cores.
const everyMethod = `data: {synthetic: {samples: 3000, features: 60}, test_fraction: 0.1}
problem: {loss: logistic, constraint: {set: l1-ball, radius: 3}}
iterations: 150
checkpoints: 12
repeats: 3
runs:
  - {method: gradient, average: true, extrapolate: {orders: [1, 2], with: [richardson, anderson]}}
  - {method: accelerated, step: {from: 0.1/L, to: 1/L, points: 11}}
  - {method: frank-wolfe, step: line-search, extrapolate: iterations}
  - {method: sgd, average: true, sampling: independent, extrapolate: {over: step, orders: [1, 2]}}
`

func TestCurvesAreTheSameForAnyJobsAndFromTheSavedConfig(t *testing.T) {
	w := newWorkspace(t)
	w.write("all.yaml", everyMethod)
	first := w.run(0, "run", "all.yaml", "--jobs", "1", "--set", "seed=7")
	mentions(t, first.stdout, "final gap", "slope", "gain")
	if strings.ContainsAny(first.stdout+first.stderr, "\r\x1b") {
		t.Errorf("a progress bar went into a pipe: %q", first.stderr)
	}
	for _, jobs := range []string{"2", "3", "7"} {
		cmd := w.command("run", "results/all/config.yaml", "--jobs", jobs, "--out", jobs, "--quiet")
		cmd.Env = append(cmd.Environ(), "GOMAXPROCS=8")
		if out := w.finish(0, cmd); out.stdout+out.stderr != "" {
			t.Errorf("--quiet printed %+v", out)
		}
		if w.read(jobs+"/curves.csv") != w.read("results/all/curves.csv") {
			t.Errorf("--jobs %s gives other bytes", jobs)
		}
	}
}

func TestOneMatrixInThreeFormatsGivesTheSameCurves(t *testing.T) {
	w := newWorkspace(t)
	table := []float64{0.5, 0, 0, 1, 0, -1.25, 0, -1, 2, 0, 0, -1, 0, 0, 3, 1, 0, 1, 0, -1, 0, 0, 0.5, -1}
	var array strings.Builder
	if err := npy.Write(&array, []int{6, 4}, table); err != nil {
		t.Fatal(err)
	}
	w.write("a.npy", array.String())
	w.write("a.csv", "0.5,0,0,1\n0,-1.25,0,-1\n2,0,0,-1\n0,0,3,1\n0,1,0,-1\n0,0,0.5,-1\n")
	w.write("a.svm", "1 1:0.5\n-1 2:-1.25\n-1 1:2\n1 3:3\n-1 2:1\n-1 3:0.5\n")
	w.write("a.yaml", "data: a.svm\nproblem: logistic\niterations: 50\nruns: [{method: gradient, average: true, extrapolate: iterations}, {method: sgd}]")
	w.run(0, "run", "a.yaml")
	for _, file := range []string{"a.csv", "a.npy"} {
		w.run(0, "run", "a.yaml", "--set", "data.file="+file, "--out", "other")
		if !slices.EqualFunc(w.results("other").Rows, w.results("results/a").Rows, func(a, b results.Row) bool { return math.Abs(a.Gap-b.Gap) < 1e-14 }) {
			t.Errorf("%s gives other curves", file)
		}
	}
}

func TestNoMinimiser(t *testing.T) {
	out, res := newWorkspace(t).runOn(0, "1 1:1 / -1 1:-1", "problem: logistic\niterations: 100\nruns: [gradient]")
	mentions(t, out.stderr, "no minimiser", "problem.l2")
	if best := res.Summary.Optimum; best.Attained || best.Value > 1e-14 {
		t.Errorf("%+v", best)
	}
}

func TestDivergenceIsReportedAndSpoilsNothingElse(t *testing.T) {
	for _, iterations := range []int{10, 200} {
		w := newWorkspace(t)
		out, res := w.runOn(1, "1 1:1000 / 2 1:2000", fmt.Sprintf(`problem: squared
iterations: %d
runs: [{name: wild, method: sgd, step: 0.01}, {name: tame, method: gradient, step: 0.5/L}]`, iterations))
		mentions(t, out.stderr, `"wild" diverged by iteration 1`, "too large")
		if runs := res.Summary.Runs; runs[0].Status != results.Diverged || runs[1].Status != results.Complete || res.Rows[0].Run != "wild" || res.Rows[len(res.Rows)-1].K != iterations {
			t.Errorf("%+v", runs)
		}
		w.read("out/gap-vs-k.png")
	}
}

func TestADivergedNodeSpoilsOnlyTheOrdersThatUseIt(t *testing.T) {
	_, res := newWorkspace(t).runOn(1, "1 1:1", "problem: squared\niterations: 5000\nruns: [{method: gradient, step: 0.9, extrapolate: {over: step, orders: [1, 2]}}]")
	for _, curve := range res.Summary.Curves {
		if (curve.Status == results.Diverged) != (curve.Order == 2) {
			t.Errorf("order %d is %s", curve.Order, curve.Status)
		}
	}
}

func TestAZeroGradientOverABall(t *testing.T) {
	_, res := newWorkspace(t).runOn(0, "1 1:1 / -1 1:1", "problem: {loss: squared, constraint: {set: l2-ball, radius: 1}}\niterations: 20\nruns: [frank-wolfe]")
	if last := res.Rows[len(res.Rows)-1]; res.Summary.Optimum.Value != 0.5 || last.K != 20 || last.Gap != 0 {
		t.Errorf("%+v, %+v", res.Summary.Optimum, last)
	}
}

func TestTheLastGapIsToTheTrueOptimum(t *testing.T) {
	_, res := newWorkspace(t).runOn(0, "1 1:1", "problem: squared\niterations: 10\nruns: [{method: gradient, step: 0.01}]")
	if gap := res.Rows[len(res.Rows)-1].Gap; math.Abs(gap-0.5*math.Pow(0.99, 20)) > 1e-15 {
		t.Errorf("the last gap is %v", gap)
	}
}

func TestRidgeSlopesLeaveOutTheFloor(t *testing.T) {
	w := newWorkspace(t)
	w.runOn(0, "1 1:1", `problem: squared
runs: [{method: ridge, lambda: {from: 1e-20, to: 0.1, points: 39}, extrapolate: lambda}]
expect:
  - {claim: plain, y: distance, of: {order: 0}, at_least: 0.98, at_most: 1.02}
  - {claim: order 1, y: distance, of: {order: 1}, at_least: 1.96, at_most: 2.04}`)
	w.run(0, "check", "out")
}

func TestLimitsAreRefusedBeforeAnyWork(t *testing.T) {
	w := newWorkspace(t)
	w.write("wide.svm", "1 100000000:1\n-1 1:1")
	w.write("wider.svm", "1 200000000:1\n-1 1:1")
	for config, cause := range map[string]string{
		"data: wide.svm\nruns: [{method: gradient, extrapolate: {orders: 19}}]":                              "12",
		"data: wider.svm\nruns: [gradient]":                                                                  "wider.svm",
		"data: wide.svm\nruns: [{update: x = x + step, step: {from: 1e-3, to: 1, points: 9000}}]":            "memory",
		"data: {synthetic: {samples: 1e9, features: 1e5}}\nruns: [gradient]":                                 "memory",
		"data: {synthetic: {}}\nrepeats: 1e5\nruns: [{method: sgd, step: {from: 0.1, to: 1, points: 9000}}]": "memory",
	} {
		w.write("large.yaml", "problem: squared\n"+config)
		mentions(t, w.run(2, "run", "large.yaml").stderr, cause)
	}
	if written, _ := filepath.Glob(w.path("results*")); written != nil {
		t.Error("a refused run wrote", written)
	}
}

func TestADryRunOnlyPrintsThePlan(t *testing.T) {
	w := newWorkspace(t)
	w.write("all.yaml", everyMethod)
	mentions(t, w.run(0, "run", "all.yaml", "--dry-run").stdout, "Trajectories in all: 22", "memory", "curves.csv")
	if written, _ := filepath.Glob(w.path("results*")); written != nil {
		t.Error("a dry run wrote", written)
	}
}

func TestNamesStayText(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.csv", "=cmd(),<b>,y\n1,2,3\n2,1,0\n0,1,1\n")
	w.write("a.yaml", "title: <b>日本語\ndata: a.csv\nproblem: squared\niterations: 9\nruns: [{name: ../../../x, method: gradient}, {name: =1+1, method: accelerated}]")
	w.run(0, "run", "a.yaml", "--out", "deep/out")
	mentions(t, w.read("deep/out/curves.csv")+w.read("deep/out/solution.csv"), "\n'=1+1,", "\n'=cmd(),")
	if strings.Contains(w.read("deep/out/report.html"), "<b>日本語") {
		t.Error("the title became markup")
	}
	if outside, _ := filepath.Glob(w.path("*/*")); len(outside) != 1 {
		t.Error("files left their folder:", outside)
	}
}
