package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"richex/internal/results"
)

const someRows = "data: {synthetic: {samples: 60, features: 5}}\n"

func lastRow(res *results.Results, estimator string) (last results.Row) {
	for _, row := range res.Rows {
		if row.Estimator == estimator {
			last = row
		}
	}
	return last
}

func TestALossWrittenAsAnObjectiveGivesTheBuiltInsCurves(t *testing.T) {
	w := newWorkspace(t)
	rows := "dose,weight,age,cured\n"
	for i := range 40 {
		rows += fmt.Sprintf("%.3f,%.3f,%.3f,%s\n", math.Sin(float64(i)), math.Cos(float64(3*i)), float64(i%7)/7, []string{"no", "yes"}[i*i%7%2])
	}
	w.write("rows.csv", rows)
	methods := `
  - {method: gradient, step: [0.1, 0.2, 0.5], average: tail, extrapolate: {over: iterations, orders: [1, 2]}}
  - {method: accelerated, step: 0.5}
  - {method: restarted, step: 0.5}
  - {method: subgradient, step: 0.5}
  - {method: heavy-ball, step: 0.05, batch: 3, sampling: reshuffle}
  - {method: svrg, step: 0.1}
  - {method: sgd, step: 0.1, average: true, extrapolate: {over: step, orders: [3]}}
  - {method: sgd, step: 0.5/sqrt(k), batch: 2, sampling: independent}
`
	for terms, more := range map[string]string{
		"l2: 0.01": "  - {method: adam}\n",
		"l1: 0.02": "  - {method: gradient, step: 0.1, smoothing: entropic, lambda: 0.1, extrapolate: lambda}\n",
		"constraint: {set: l1-ball, radius: 0.4}": "  - {method: frank-wolfe, step: 2/(k+1)}\n",
	} {
		var both [2]*results.Results
		for i, problem := range []string{"loss: logistic", "objective: mean(softplus(-b*(A@x)))"} {
			w.write("c.yaml", fmt.Sprintf("data: rows.csv\nproblem: {%s, %s}\niterations: 200\ncheckpoints: 8\nrepeats: 3\nruns:%s%s", problem, terms, methods, more))
			w.run(0, "run", "c.yaml", "-q", "--out", fmt.Sprint(i))
			both[i] = w.results(fmt.Sprint(i))
		}
		if len(both[0].Rows) != len(both[1].Rows) || both[1].Summary.Optimum.Source != "searched" {
			t.Fatalf("%s: %d rows against %d, or the optimum is not marked", terms, len(both[1].Rows), len(both[0].Rows))
		}
		for i, want := range both[0].Rows {
			got := both[1].Rows[i]
			if !(math.Abs(got.Gap-want.Gap) < 1e-13 && math.Abs(got.Distance-want.Distance) < 1e-9) || got.Gradients != want.Gradients {
				t.Fatalf("%s:\n%+v\n%+v", terms, got, want)
			}
		}
	}
}

func TestTheSearchFindsTheCertifiedOptimumAtKinksToo(t *testing.T) {
	for builtIn, own := range map[string]string{
		"loss: absolute":                            `objective: "mean(max(A@x - b, b - A@x))"`,
		"loss: absolute, l1: 0.03":                  "objective: mean(abs(A@x - b)), l1: 0.03",
		"loss: squared, l1: 0.05":                   `objective: "mean((A@x - b)^2)/2 + 0.05*sum(norm(x[:, None], axis=1))"`,
		"loss: squared, constraint: {set: simplex}": "objective: mean((A@x - b)^2)/2, constraint: simplex",
	} {
		var optima []results.Optimum
		for _, problem := range []string{builtIn, own} {
			_, res := runConfig(t, someRows+"problem: {"+problem+"}\niterations: 2\nruns: [{method: subgradient, step: 0.1}]")
			optima = append(optima, res.Summary.Optimum)
		}
		if got, want := optima[1], optima[0]; math.Abs(got.Value-want.Value) > got.Floor+want.Floor || got.Floor > 1e-12 {
			t.Errorf("%s: %+v, want %+v", own, got, want)
		}
	}
}

func TestTheSearchKeepsToTheSet(t *testing.T) {
	for problem, want := range map[string]float64{
		`objective: "-x@([3, 2, 1]*x)", start: ones(3)/3, constraint: {set: l2-ball, radius: 1}`: -3,
		`objective: -sum(x^2), start: ones(3)/3, constraint: {set: box, radius: 2}`:              -12,
		`objective: "-sum(x^2)", start: [0.3, -0.1], constraint: {set: l1-ball, radius: 2}`:      -4,
		`objective: sum(x*log(x)) + arange(30)@x, start: ones(30)/30, constraint: simplex`:       math.Log((1 - math.Exp(-1)) / (1 - math.Exp(-30))),
	} {
		_, res := runConfig(t, "problem: {"+problem+"}\niterations: 1\nruns: [{update: x = x}]")
		if o := res.Summary.Optimum; math.Abs(o.Value-want) > 10*o.Floor || o.Floor > 1e-12 {
			t.Errorf("%s: %+v, want %v", problem, o, want)
		}
	}
}

func TestTheSearchLeavesASaddleAndClaimsNoPointAmongMany(t *testing.T) {
	_, res := runConfig(t, `problem: {objective: "(x[0]*x[1] - 1)^2 - 3", start: [0, 0]}`+"\niterations: 2\nruns: [{method: gradient, step: 0.1}]")
	if o := res.Summary.Optimum; math.Abs(o.Value+3) > 1e-14 || o.Unique || !math.IsNaN(res.Rows[0].Distance) {
		t.Errorf("%+v", o)
	}
}

func TestARunThatEndsBelowTheOptimumIsNamed(t *testing.T) {
	w := newWorkspace(t)
	for problem, advice := range map[string]string{
		"{objective: sum((x - 1)^2), start: [0, 0, 0], solution: 0.9}": "problem.solution is not the minimiser",
		"{objective: (x^2 - 1)^2 + x/4, start: 1}":                     "a local one",
	} {
		w.write("c.yaml", "problem: "+problem+"\niterations: 100\nruns: [{name: lucky, start: x = -1, update: x = x - 0.1*grad(x)}]")
		for range 2 { // also when it is reused
			mentions(t, w.run(1, "run", "c.yaml").stderr, `"lucky"`, "below f*", advice)
		}
	}
}

const drawing = `problem:
  params: {pull: 0.5}
  define: |
    centre = randn(3)
    P = [[0.9, 0.1],
         [0.5, 0.5]]
  start: zeros(3)
  solution: centre
iterations: 400
checkpoints: 6
repeats: 5
save_iterates: true
runs:
  - name: walk
    start: s = 0
    update: |
      s = choice(P[s])
      x = x - step*(pull*(x - centre) + [-0.2, 1][s] + randn(3))
    step: [0.05, 0.1, 0.2]
    average: tail
    extrapolate: {over: step, orders: [1, 2]}
`

func TestDrawsDependOnTheSeedAndTheRepeatAlone(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", drawing)
	curves := func(out string, args ...string) string {
		w.run(0, append([]string{"run", "c.yaml", "-q", "--out", out}, args...)...)
		return w.read(out+"/curves.csv") + w.read(out+"/moments.csv")
	}
	first := curves("a", "-j", "1")
	w.run(0, "run", "a/config.yaml", "-q", "--out", "saved")
	if first != curves("b", "-j", "3") || w.read("a/curves.csv") != w.read("saved/curves.csv") {
		t.Error("the bytes depend on the cores, or the saved config gives others")
	}
	if first == curves("b", "--set", "seed=2") || first == curves("b", "--set", "runs.0.sampling=independent") {
		t.Error("another seed, or independent draws, gave the same numbers")
	}
	w.run(0, "run", "c.yaml", "-q", "--out", "lone", "--set", "repeats=3", "--set", "runs.0.step=0.1", "--set", "runs.0.extrapolate=null")
	all, lone := w.results("a").Rows, lastRow(w.results("lone"), results.Plain)
	i := slices.IndexFunc(all, func(r results.Row) bool {
		return r.Estimator == results.Plain && r.Parameter == 0.1 && r.Repeat == 2 && r.K == lone.K
	})
	if math.Abs(all[i].Distance-lone.Distance) > 1e-12 || !math.IsNaN(lone.Gap) || !math.IsNaN(lone.Gradients) {
		t.Errorf("alone %+v, and in a grid %+v", lone, all[i])
	}
	mentions(t, w.read("a/summary.json"), `"value": null`)
}

func TestMomentsAreThoseOfTheSavedEstimates(t *testing.T) {
	_, res := runConfig(t, strings.Replace(drawing, "randn(3)\n    P", "[1, 2, 3]\n    P", 1))
	for _, m := range res.Moments {
		var points [][]float64
		for i, row := range res.Rows {
			if row.Estimator == m.Estimator && row.Order == m.Order && row.Parameter == m.Parameter && row.K == m.K {
				points = append(points, res.Iterates["walk"][3*i:][:3])
			}
		}
		bias, variance := 0.0, 0.0
		for j := range 3 {
			mean := 0.0
			for _, x := range points {
				mean += x[j] / 5
			}
			bias += (mean - float64(j+1)) * (mean - float64(j+1))
			for _, x := range points {
				variance += (x[j] - mean) * (x[j] - mean) / 4
			}
		}
		if m.Repeats != len(points) || math.Abs(m.Bias-bias) > 1e-12 || math.Abs(m.Variance-variance) > 1e-12 {
			t.Fatalf("%+v, want %v and %v", m, bias, variance)
		}
	}
	if 5*len(res.Moments) != len(res.Rows) {
		t.Errorf("%d moments for %d rows", len(res.Moments), len(res.Rows))
	}
}

func TestTheTailAverageIsThatOfTheLaterHalf(t *testing.T) {
	_, res := runConfig(t, "problem: {start: 0, solution: 0}\ncheckpoints: [1, 2, 7, 100]\nruns: [{update: x = x + 1, average: tail}]")
	for _, row := range res.Rows {
		if want := float64(row.K/2+row.K-1) / 2; row.Estimator == results.Plain && row.Distance != want {
			t.Errorf("at k = %d it is %v, want %v", row.K, row.Distance, want)
		}
	}
}

func TestALoadedFileCountsInTheKeyAndIsFoundFromTheSavedConfig(t *testing.T) {
	w := newWorkspace(t)
	w.write("study/c.yaml", `problem:
  define: M = load("m.csv")
  objective: sum((M@x - 1)^2)
  start: zeros(2)
  solution: solve(M, ones(2))
iterations: 1
runs: [{method: gradient, step: 1e-9}]
`)
	for _, scale := range []float64{1, 2} {
		w.write("study/m.csv", fmt.Sprintf("%v,0\n0,%[1]v\n", scale))
		w.run(0, "run", "study/c.yaml", "-q")
		w.run(0, "run", "results/c/config.yaml", "-q", "--out", "again")
		for _, dir := range []string{"results/c", "again"} {
			if got := w.results(dir).Rows[0].Distance; math.Abs(got-math.Sqrt2/scale) > 1e-6 {
				t.Errorf("%s: the distance is %v at the scale %v", dir, got, scale)
			}
		}
	}
}

func TestASweepVariesAProblemsParams(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", `problem: {params: {size: 1}, objective: sum((x - 1)^2), start: zeros(size), L: 4}
iterations: 1
runs: [gradient]
sweep: {problem.params.size: [3, 12]}
`)
	w.run(0, "run", "c.yaml", "-q")
	cells, _ := os.ReadDir(w.path("results/c/cells"))
	var gaps []float64
	for _, cell := range cells {
		gaps = append(gaps, math.Round(1e9*w.results("results/c/cells/" + cell.Name()).Rows[0].Gap)/1e9)
	}
	slices.Sort(gaps)
	if !slices.Equal(gaps, []float64{0.75, 3}) {
		t.Error(gaps)
	}
}

func TestAProblemsParamThatNothingReadsIsRefused(t *testing.T) {
	const unread = "problem:\n  params: {c: 2}\n  start: 1\n  solution: 0\n"
	w := newWorkspace(t)
	for _, config := range []string{
		unread + "runs: [{update: x = x/2}]",
		unread + "runs: [{update: x = x/c, params: {c: 3}}]",
		someRows + "problem: {loss: squared, params: {c: 2}}\nruns: [gradient]",
		"problem: {params: {cc: 2}, start: 1, solution: 0}\nruns: [{update: x = x/cc}]\nsweep: {problem.params.c: [2, 3]}",
	} {
		w.write("c.yaml", config)
		mentions(t, w.run(2, "run", "c.yaml").stderr, "c.yaml:", "problem.params.c: no line reads c")
	}
	for _, config := range []string{
		unread + "runs: [{update: x = x/2}, {update: x = x/c}]",
		unread + "runs: [{start: y = c, update: x = x/y}]",
		unread + "runs: [{command: [sh, solve]}]",
		"problem: {params: {p: 1, q: 2, r: 3, s: 4}, define: u = p, start: q, solution: r, objective: (x - s)^2}\n" +
			"runs: [{method: gradient, step: 0.1}]",
	} {
		w.write("c.yaml", config)
		w.run(0, "run", "c.yaml", "--dry-run")
	}
}

func TestAProgramAndAFileTakeAnOwnProblem(t *testing.T) {
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if _, err := exec.LookPath(python); err != nil {
		t.Skip("this needs Python")
	}
	w := newWorkspace(t)
	w.write("halve.py", `import json, shutil, struct, sys
shutil.copy(sys.argv[-1], "task.json")
task = json.load(open(sys.argv[-1]))
with open(task["out"], "ab") as out:
    for k in task["at"]:
        out.write(struct.pack("<3d", k, 0, task["start"][0] * task["params"]["rate"] ** k))
`)
	w.write("saved.csv", "4\n2\n1\n")
	w.write("c.yaml", fmt.Sprintf(`problem: {params: {rate: 0.5}, start: 8, solution: 0}
checkpoints: [1, 2, 3]
runs: [{command: [%q, halve.py], params: {own: 1}}, {iterates: saved.csv}, {update: x = rate*x}]
`, python))
	w.run(0, "run", "c.yaml", "-q")
	rows := w.results("results/c").Rows
	for _, row := range rows {
		if row.Distance != 8/math.Exp2(float64(row.K)) || len(rows) != 9 {
			t.Errorf("%+v", row)
		}
	}
	var task map[string]any
	if err := json.Unmarshal([]byte(w.read("task.json")), &task); err != nil || task["A"] != nil || task["step"] != nil || len(task["params"].(map[string]any)) != 2 {
		t.Error(err, task)
	}
}

func TestPredictRefusesAnOwnProblem(t *testing.T) {
	w := newWorkspace(t)
	w.write("rows.csv", "a,b\n1,2\n2,3\n3,5\n")
	w.write("c.yaml", "data: rows.csv\nproblem: {objective: mean((A@x - b)^2)}\niterations: 2\nruns: [{method: gradient, step: 0.1}]")
	w.run(0, "run", "c.yaml", "-q")
	mentions(t, w.run(2, "predict", "results/c", "rows.csv").stderr, "formulas")
}

func TestAFaultyProblemIsRefusedAtItsLineBeforeAnyWork(t *testing.T) {
	const bowl, descent = "problem: {objective: sum(x^2), start: ones(3)}\n", "runs: [{method: gradient, step: 0.1}]\n"
	w := newWorkspace(t)
	for config, want := range map[string]string{
		"problem:\n  start: ones(3)\n  objective: |\n    M = eye(2)\n    sum(M@x)\n" + descent:                    "c.yaml:5: problem.objective: line 2, column 6|a 2 x 2 matrix and a vector of 3",
		"problem:\n  define: |\n    a = 1\n    c = log(-a)\n  start: 1\n  solution: c\nruns: [{update: x = c}]\n": "c.yaml:4: problem.define: line 2|NaN",
		"problem: {define: M = eye(2e4), start: 1, solution: 1}\nruns: [{update: x = 1}]\n":                       "at most 1e+08 numbers",
		"problem: {define: 'v = solve(ones((2, 2)), ones(2))', start: v, solution: v}\nruns: [{update: x = 1}]\n": "singular",
		"problem: {define: v = load('gone.npy'), start: v, solution: v}\nruns: [{update: x = 1}]\n":               "problem.define: line 1, column 5|gone.npy",
		"problem: {objective: x^2, start: ones(3)}\n" + descent:                                                   "must be a number, and this is a vector of 3",
		"problem: {objective: sum(log(x)), start: zeros(3)}\n" + descent:                                          "at the start there is the logarithm of 0",
		"problem: {objective: sum(x), start: zeros(3)}\n" + descent:                                               "without bound",
		"problem: {objective: sum(x*randn(3)), start: zeros(3)}\n" + descent:                                      "randn cannot be used in objective",
		"problem: {objective: sum(A@x), start: zeros(3)}\n" + descent:                                             "A describes the data, and this config has none",
		"problem: {objective: sum(x^2)}\n" + descent:                                                              "problem.start: is missing",
		"problem: {start: ones(3), solution: [1, 2]}\nruns: [{update: x = x}]\n":                                  "x is a vector of 3, and cannot take a vector of 2",
		"problem: {start: 1, solution: 0}\n" + descent:                                                            "gradient needs gradients",
		"problem: {start: 1, solution: 0}\nruns: [{update: x = grad(x)}]\n":                                       "grad needs problem.objective",
		someRows + "problem: {loss: squared, objective: sum(x^2)}\n" + descent:                                    "stands in place of loss",
		someRows + "problem: squared\nruns: [{start: b = b - mean(b), update: x = x + mean(b)}]\n":                "here it is 0, and not the data's",
		bowl + "runs: [gradient]\n":                                                                                 "runs.0.step: is missing|problem.L",
		bowl + "runs: [{method: gradient, step: 1/L}]\n":                                                            "needs problem.L",
		bowl + "runs: [{method: sgd, step: 0.1}]\n":                                                                 "draws rows of the data",
		bowl + "runs: [{method: ridge, lambda: 1}]\n":                                                               "only the squared loss",
		bowl + "runs:\n  - update: |\n      y = x\n      x = y[3]\n":                                                "c.yaml:5: runs.0.update: line 2, column 7|out of range",
		bowl + "repeats: 1e5\nruns: [{start: G = zeros(9e7), update: \"G[k] = rand()\\nx = x + G[0]\"}]\n":          "of memory",
		someRows + "problem: {define: w = b^2, objective: mean(w*(A@x - b)^2)}\nruns: [{method: sgd, step: 0.1}]\n": "A and b are the drawn rows",
	} {
		w.write("c.yaml", config)
		mentions(t, w.run(2, "run", "c.yaml").stderr, strings.Split(want, "|")...)
		if _, err := os.Stat(w.path("results/c/curves.csv")); err == nil {
			t.Fatal("there are results of", config)
		}
	}
}

func TestAFaultInAStepNamesItsLineAndK(t *testing.T) {
	w := newWorkspace(t)
	const point = "problem: {start: zeros(3), solution: 1}\niterations: 1000\n"
	for config, want := range map[string]string{
		point + "runs: [{update: \"y = x\\nx[k*m - 1] = 1\", params: {m: {from: 1, to: 256, points: 9}}}]": "line 2|at k = 1|out of range",
		point + "runs: [{update: \"j = where(k < 77, 0, 0.5)\\nx[j] = 1\"}]":                               "line 2|at k = 77|0.5 is not a whole number",
		point + "runs: [{update: \"r = sqrt(500.5 - k)\\nx = x + r/1e6\"}]":                                "the root of a negative number in line 1 of update at k = 501",
		"problem: {objective: \"y = 2*x\\ny - log(x)\", start: 5}\nruns: [{method: gradient, step: 10}]":   "the logarithm of a negative number in line 2 of objective at k = 1",
	} {
		w.write("c.yaml", config)
		mentions(t, w.run(1, "run", "c.yaml", "--force").stderr, strings.Split(want, "|")...)
	}
}

func TestADryRunCountsTheArrays(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", "problem: {start: 0, solution: 0}\nrepeats: 16\nruns: [{start: G = zeros(1e6), update: \"G[k] = rand()\\nx = G[0]\"}]")
	mentions(t, w.run(0, "run", "c.yaml", "--dry-run").stdout, " 13") // 16 tables of 8 MB, and the zeros that they start from
}

func TestAFormulaMayKeepToTheSetByItself(t *testing.T) {
	_, res := runConfig(t, someRows+`problem: {loss: squared, constraint: simplex}
iterations: 5000
runs:
  - {name: mirror, start: x = ones(d)/d, update: [w = x*exp(-step*grad(x)), x = w/sum(w)]}
  - {name: careless, update: x = x - step*grad(x)}
`)
	ends := map[string]results.Row{}
	for _, row := range res.Rows {
		ends[row.Run] = row
	}
	if ends["mirror"].Violation != 0 || ends["mirror"].Gap > 1e-8 || !(ends["careless"].Violation > 0) {
		t.Errorf("%+v", ends)
	}
}
