package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/results"
)

// rawRows are in very different units, with offsets and one outlying row. The last column is the target.
func rawRows(seed uint64, count int) (rows [][]float64, text string) {
	rng := rand.New(rand.NewPCG(seed, 3))
	text = "year,dose,mass,flat,y\n"
	for i := range count {
		row := []float64{2000 + 10*rng.NormFloat64(), 1e-3 * rng.NormFloat64(), 5e4 + 1e3*rng.NormFloat64(), 7}
		if i == 5 {
			row[1] = 0.02
		}
		row = append(row, 300+0.2*row[0]-900*row[1]+1e-3*row[2]+2*rng.NormFloat64())
		rows, text = append(rows, row), text+strings.Trim(strings.ReplaceAll(fmt.Sprint(row), " ", ","), "[]")+"\n"
	}
	return rows, text
}

func TestTheSolutionAppliesToTheFilesOwnRows(t *testing.T) {
	w := newWorkspace(t)
	rows, text := rawRows(1, 80)
	w.write("a.csv", text)
	for data, intercept := range map[string]bool{
		"scale: standard": true, "scale: standard, bias_column: true": true, "scale: max-abs, bias_column: true": true,
		"scale: max-abs": false, "scale: none": false,
	} {
		w.write("a.yaml", "data: {file: a.csv, "+data+"}\nproblem: squared\nruns: [accelerated]\niterations: 300")
		w.run(0, "run", "a.yaml", "--out", "out")
		res, loss := w.results("out"), 0.0
		weights := res.Solutions[0].X
		if strings.Contains(w.read("out/solution.csv"), "\nintercept,") != intercept || res.Summary.Solution.Intercept != intercept {
			t.Errorf("%s: want an intercept: %v", data, intercept)
		}
		for _, row := range rows {
			features := append(slices.Clone(row[:4]), 1)[:len(weights)]
			loss += math.Pow(floats.Dot(features, weights)-row[4], 2) / 2 / float64(len(rows))
		}
		if want := res.Rows[len(res.Rows)-1].Objective; math.Abs(loss-want) > 1e-9*want {
			t.Errorf("%s: the raw rows have the loss %v, and the run %v", data, loss, want)
		}
	}
}

func TestHeldOutRowsChooseNothing(t *testing.T) {
	w := newWorkspace(t)
	_, train := rawRows(1, 12)
	w.write("train.csv", train)
	w.write("a.yaml", `data: {file: train.csv, scale: standard}
problem: squared
repeats: 5
iterations: 200
runs:
  - {method: ridge, lambda: {from: 1e-3, to: 100, points: 21}, extrapolate: {orders: [1, 2]}}
  - {method: sgd, step: [0.1/Lmax, 1/Lmax], extrapolate: {over: step}}`)
	choices := func(out string, args ...string) (text string) {
		w.run(0, append([]string{"run", "a.yaml", "--out", out}, args...)...)
		res := w.results(out)
		for i, run := range res.Summary.Runs {
			solution := res.Solutions[slices.IndexFunc(res.Solutions, func(s results.Solution) bool { return s.Name == run.Name })]
			text += fmt.Sprintln(run.Best.By, run.Best.Order, *run.Best.Parameter, run.Best.Repeat, solution.X)
			if run.Best.By != []string{"loo_loss", "objective"}[i] {
				t.Errorf("%s was chosen by %s", run.Name, run.Best.By)
			}
		}
		for _, curve := range res.Summary.Curves {
			text += fmt.Sprintln(*curve.Parameter)
		}
		return text
	}
	alone := choices("alone")
	for seed := range uint64(4) {
		_, test := rawRows(10+seed, 3)
		w.write("test.csv", test)
		if got := choices("tested", "--set", "data.test_file=test.csv"); got != alone {
			t.Errorf("held-out rows changed the choices from\n%s to\n%s", alone, got)
		}
	}
	mentions(t, w.run(0, "plot", "tested", "--table", "text").stdout, "leave-one-out", "test loss")
	mentions(t, w.read("tested/leave-one-out.csv"), "run,estimator,order,parameter,repeat,k,loo_loss\nridge,plain,0,0.001,0,0,")
}

func TestTheHintGivesAStepThatWorks(t *testing.T) {
	w := newWorkspace(t)
	_, text := rawRows(2, 200)
	w.write("a.csv", text)
	w.write("a.yaml", "data: {file: a.csv, scale: standard}\nproblem: squared\nruns: [{method: sgd, average: true, extrapolate: {over: step, orders: 3}}]")
	w.run(0, "run", "a.yaml")
	hint := regexp.MustCompile(`try step: (\S+), or (\S+) `).FindStringSubmatch(w.run(1, "run", "a.yaml", "--set", "runs.0.step=1/R2").stderr)
	if hint == nil {
		t.Fatal("no step is named")
	}
	for _, step := range hint[1:] {
		if out := w.run(0, "run", "a.yaml", "--set", "runs.0.step="+step); strings.Contains(out.stdout+out.stderr, "above") {
			t.Errorf("with %s: %+v", step, out)
		}
	}
}

func TestARunThatEndsAboveItsStartSaysSo(t *testing.T) {
	w := newWorkspace(t)
	out, res := w.runOn(0, "1 1:1", "problem: squared\niterations: 10\nruns: [{name: wide, method: gradient, step: 2.1}, gradient]")
	mentions(t, out.stdout, results.AboveStart)
	mentions(t, w.run(0, "run", "case.yaml", "--quiet").stderr, `Warning: run "wide" ends above f(x0)`, "try step: 1, or 1/L")
	if res.Summary.Curves[1].Status == results.AboveStart {
		t.Error("the run that converged is marked too")
	}
}

func TestFrankWolfeOnALargeSetDoesNotDiverge(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", readFile(t, "testdata/runs/large-radius.yaml"))
	if out := w.run(0, "run", "a.yaml"); strings.Contains(out.stdout+out.stderr, "diverge") {
		t.Errorf("%+v", out)
	}
}

func TestAdviceNeverContradictsTheTable(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", `data: {synthetic: {samples: 300, features: 40, decay: 2}}
problem: {loss: logistic, l2: 1e-4}
runs:
  - {name: averaged, method: gradient, average: true, extrapolate: iterations}
  - {name: plain, method: gradient, extrapolate: iterations}
  - {name: noisy, method: sgd, extrapolate: iterations}
  - {name: idle, method: gradient, average: true}`)
	advised := 0
	for _, iterations := range []string{"30", "300", "3000", "30000"} {
		out := w.run(0, "run", "a.yaml", "--out", "out", "--set", "iterations="+iterations).stdout
		for _, curve := range w.results("out").Summary.Curves {
			if strings.Contains(out, "\n"+curve.Run+": ") {
				advised++
				if curve.Gain != nil && *curve.Gain > 1.2 {
					t.Errorf("%s gains %v, and is advised:\n%s", curve.Run, *curve.Gain, out)
				}
			}
		}
	}
	if advised == 0 {
		t.Error("no run got any advice")
	}
}

func TestRepeatsThatWouldBeIgnoredAreRefused(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.svm", "1 1:1\n2 1:3\n")
	for run, status := range map[string]int{"{method: ridge, lambda: 1}": 2, "gradient": 2, "{method: sgd, sampling: cyclic}": 2, "gradient, sgd": 0} {
		w.write("a.yaml", "data: a.svm\nproblem: squared\niterations: 5\nrepeats: 5\nruns: ["+run+"]")
		if out := w.run(status, "run", "a.yaml"); status == 2 {
			mentions(t, out.stderr, "a.yaml:4: repeats: has no effect")
		}
	}
}

// The folder was written in format 2, from the config in it.
func TestFormat2OpensWhole(t *testing.T) {
	w := newWorkspace(t)
	if err := os.CopyFS(w.dir, os.DirFS("testdata/format2")); err != nil {
		t.Fatal(err)
	}
	mentions(t, w.run(0, "plot", "results").stdout, "gap-vs-seconds", "loo-loss-vs-lambda")
	mentions(t, w.run(0, "check", "results").stdout, "holds")
	if got := w.run(0, "predict", "results", "rows.csv", "--run", "ridge").stdout; strings.Count(got, "\n") != 8 {
		t.Error(got)
	}
	if res := w.results("results"); !res.Summary.Solution.Intercept || !(res.Rows[0].Seconds > 0) {
		t.Errorf("%+v, %+v", res.Summary.Solution, res.Rows[0])
	}
}

// The folders were written by the release of format 1, from the configs in them.
func TestFormat1OpensWhole(t *testing.T) {
	w := newWorkspace(t)
	if err := os.CopyFS(w.dir, os.DirFS("testdata/released")); err != nil {
		t.Fatal(err)
	}
	w.run(0, "plot", "scaled")
	mentions(t, w.read("scaled/report.html"), "after scaling, and not as they were read", "the held-out rows chose lambda")
	if res := w.results("scaled"); res.Summary.Solution.Units != results.PreparedUnits || len(res.Solutions[0].X) != 3 {
		t.Errorf("%+v", res.Summary.Solution)
	}
	verdicts := w.run(1, "check", "diverged").stdout
	mentions(t, verdicts, "holds", "inconclusive: gradient diverged")
	mentions(t, w.run(0, "status", "sweep").stdout, "2 done")
	mentions(t, w.run(0, "plot", "sweep", "--table", "text").stdout, "sgd")
}
