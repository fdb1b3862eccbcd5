package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"richex/internal/results"
)

// runConfig runs a config into out, beside the files of testdata/numbers.
func runConfig(t *testing.T, config string) (outcome, *results.Results) {
	t.Helper()
	w := newWorkspace(t)
	if err := os.CopyFS(w.dir, os.DirFS("testdata/numbers")); err != nil {
		t.Fatal(err)
	}
	w.write("case.yaml", config)
	return w.run(0, "run", "case.yaml", "--out", "out"), w.results("out")
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestWideDataWithDependentRowsStaysAtTheOptimum(t *testing.T) {
	const long = "problem: squared\ncheckpoints: [1e4, 1e5, 1e6]\nruns: [accelerated]"
	rng := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for range 8 {
		var features string
		for j := range 30 {
			features += fmt.Sprintf(" %d:%v", j+1, rng.NormFloat64())
		}
		rows = append(rows, fmt.Sprint(rng.NormFloat64(), features), fmt.Sprint(5+rng.NormFloat64(), features))
	}
	_, duplicates := newWorkspace(t).runOn(0, strings.Join(rows, " / "), long)
	_, centred := runConfig(t, "data: wide-drift.npz\n"+long)
	for name, res := range map[string]*results.Results{"duplicate rows": duplicates, "centred columns": centred} {
		if last := res.Rows[len(res.Rows)-1]; last.K != 1e6 || last.Gap > res.Summary.Optimum.Floor {
			t.Errorf("%s: the gap is %g at k = %d", name, last.Gap, last.K)
		}
	}
}

const barzilaiBorwein = `data: {synthetic: {samples: 200, features: 20}}
problem: {loss: logistic, l2: 1e-3}
iterations: 500
runs:
  - name: BB
    update: |
      g = grad(x)
      t = where(k > 1, dot(x-xp,x-xp)/dot(x-xp,g-gp), step)
      xp = x
      gp = g
      x = x - t*g
`

func TestAMethodThatBreaksDownAtTheOptimumHasConverged(t *testing.T) {
	for _, steps := range []string{"", "    step: [0.5, 1, 20]\n"} {
		out, res := runConfig(t, barzilaiBorwein+steps)
		mentions(t, out.stderr, `run "BB" stopped early`, "0/0 in line 2 of update at k = ", "it had converged by k = ")
		lacks(t, out.stderr, "too large", "diverged")
		if s := res.Summary; s.Runs[0].Status != results.Stopped || s.Curves[0].Status != results.AtFloor || len(res.Solutions) != 1 {
			t.Errorf("%+v, %+v, and %d solutions", s.Runs, s.Curves, len(res.Solutions))
		}
	}
}

func TestAStepIsBlamedOnlyWithEvidence(t *testing.T) {
	const data = "1 1:1 2:0 3:1 / 2 1:2 2:0 3:-1" // the gradient's second coordinate is always 0
	for run, blamed := range map[string]bool{
		"{method: adam, params: {epsilon: 0}}":                              false,
		"{method: adam, step: 0.1, params: {epsilon: 0}}":                   false,
		"{method: heavy-ball, params: {beta: 1.5}}":                         false,
		"{name: r, step: 1.5/L, update: 'x = x - step*grad(x)*log(9 - k)'}": false,
		"{method: gradient, step: 3/L}":                                     true,
	} {
		out, _ := newWorkspace(t).runOn(1, data, "problem: squared\niterations: 3000\nruns: ["+run+"]")
		if strings.Contains(out.stderr, "too large") != blamed || strings.Contains(out.stderr, "converged") {
			t.Errorf("%s: %s", run, out.stderr)
		}
	}
}

func TestSpikesAfterTheFloorGiveNoSlope(t *testing.T) {
	// Where Adam's own spikes fall depends on rounding, so the second run makes one for certain.
	out, res := runConfig(t, `data: {synthetic: {samples: 200, features: 20}}
problem: {loss: logistic, l2: 1e-4}
iterations: 10000
runs: [adam, {name: kicked, update: 'x = x - step*grad(x) + where(k > 9000, 1e-4, 0)*x'}]`)
	for _, c := range res.Summary.Curves {
		if c.Slope == nil || *c.Slope > -2 || c.SlopeRange[1] > 9000 || c.Status != results.Rebounded && c.Status != results.AtFloor {
			t.Errorf("%+v", c)
		}
	}
	mentions(t, out.stdout, "rebounded: ")
}

// The solver cannot yet certify this optimum, a linear programme with nine classes.
func TestNoRunIsAtTheFloorOfALooseOptimum(t *testing.T) {
	out, res := runConfig(t, `data: no-floor.npz
problem: {loss: max-margin, costs: ordinal, intercept: true}
iterations: 400
runs: [subgradient]`)
	lacks(t, out.stdout, results.AtFloor)
	if s := res.Summary; s.Curves[0].FinalGap != nil && *s.Curves[0].FinalGap <= s.Optimum.Floor {
		mentions(t, out.stdout, results.Unresolved+": ")
		mentions(t, out.stderr, "the optimum is known only to within")
	}
}

func TestTheAnytimeEstimateNeverRisesWhateverTheCheckpoints(t *testing.T) {
	const config = `data: anytime-rises.npz
problem: {loss: hinge, l1: 0.02, intercept: true}
runs: [{method: accelerated, lambda: auto, extrapolate: {orders: [1, 2]}}]
checkpoints: `
	var finals []string
	for _, checkpoints := range []string{"[1000, 2000, 5000, 10000]", "300"} {
		_, res := runConfig(t, config+checkpoints)
		latest := map[int]float64{}
		for _, row := range res.Rows {
			if before, seen := latest[row.Order]; seen && row.Gap > before+res.Summary.Optimum.Floor {
				t.Errorf("order %d rises from %g to %g at k = %d", row.Order, before, row.Gap, row.K)
			}
			latest[row.Order] = row.Gap
		}
		finals = append(finals, fmt.Sprint(latest))
	}
	if finals[0] != finals[1] {
		t.Errorf("the checkpoints change the final gaps: %q", finals)
	}
}

const smallProblem = "data: {synthetic: {samples: 20, features: 3}}\nproblem: squared\niterations: 20\n"

func TestARunWithoutACostIsNamedAgainstGradients(t *testing.T) {
	w := newWorkspace(t)
	w.write("x.csv", "1,0,0\n0,1,0\n0,0,1\n")
	w.write("a.yaml", smallProblem+`runs: [gradient, {name: mine, iterates: x.csv, at: [5, 10, 20]}]
figures: [{name: own, x: gradients, formats: [svg]}]`)
	const note = "mine is not drawn: its passes over the data are not known"
	w.run(0, "run", "a.yaml", "--out", "out")
	mentions(t, w.run(0, "plot", "out", "--x", "gradients", "--format", "svg").stderr, note)
	mentions(t, w.read("out/gap-vs-gradients.svg"), note)
	mentions(t, w.read("out/own.svg"), note)
	lacks(t, w.run(0, "plot", "out", "--x", "k").stderr, note)
}

func TestTogetherGivesEachNumberOfRepeats(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", smallProblem+"runs: [sgd]")
	w.run(0, "run", "a.yaml", "--set", "repeats=5", "--out", "five")
	w.run(0, "run", "a.yaml", "--set", "repeats=4", "--out", "four")
	w.run(0, "plot", "five", "four", "--together", "--format", "svg", "--width", "10")
	mentions(t, w.read("comparison/gap-vs-k.svg"), "4 repeats (four: sgd) and 5 repeats (five: sgd)")
}

func TestAFigureThatIsTooLargeIsRefusedBeforeTheWork(t *testing.T) {
	w := newWorkspace(t)
	for _, size := range []string{"dpi: 1200, width: 20", "dpi: 400, width: 20, height: 20", "dpi: 800, columns: 1, panels: [{}, {}, {}, {}, {}]"} {
		w.write("a.yaml", smallProblem+"runs: [gradient]\nfigures: [{name: big, "+size+"}]")
		mentions(t, w.run(2, "run", "a.yaml", "--out", "out").stderr, "a.yaml:5", "million pixels")
		if _, err := os.Stat(w.path("out")); err == nil {
			t.Errorf("%s: the work was begun", size)
		}
	}
	w.write("a.yaml", smallProblem+"runs: [gradient]\nfigures: [{name: big, dpi: 1200, width: 20, formats: [pdf]}]")
	w.run(0, "run", "a.yaml", "--out", "out")
}
