package main

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The mean of visits is 3, and their median 2.
const visits = "age,smokes,visits\n0.2,0,1\n0.5,1,2\n0.9,0,2\n0.7,1,10\n0.1,0,0\n"

func TestAnOwnProblemSeesTheFilesTarget(t *testing.T) {
	w := newWorkspace(t)
	w.write("counts.csv", visits)
	w.write("labels.csv", "age,ill\n0.2,0\n0.5,1\n0.9,0\n0.7,0\n")
	w.write("words.csv", "age,ill\n0.2,no\n0.5,yes\n0.9,no\n0.7,no\n")
	for data, mean := range map[string]float64{
		"file: counts.csv":              3,
		"file: labels.csv":              0.25,
		"file: labels.csv, positive: 0": 0.5,
		"file: words.csv":               -0.5,
		"file: words.csv, positive: no": 0.5,
	} {
		for _, scale := range []string{"none", "standard", "max-abs"} {
			w.write("c.yaml", "data: {"+data+", scale: "+scale+"}\n"+
				"problem: {objective: mean((x - b)^2)/2, start: 0}\niterations: 2\nruns: [{method: gradient, step: 1}, {update: x = mean(b)}]")
			stderr := w.run(0, "run", "c.yaml", "--out", "out").stderr
			if strings.Contains(stderr, "centred the columns of A, and not b") != (scale == "standard") {
				t.Errorf("%s, %s: %s", data, scale, stderr)
			}
			for _, solution := range w.results("out").Solutions {
				if math.Abs(solution.X[0]-mean) > 1e-12 {
					t.Errorf("%s, %s: %s is %v, want %v", data, scale, solution.Name, solution.X, mean)
				}
			}
		}
	}
}

// With a column of ones, scaling the other columns changes the weights and not the model.
func TestScalingLeavesThePoissonOptimumAndTheColumnsNames(t *testing.T) {
	w := newWorkspace(t)
	w.write("counts.csv", visits)
	var optima []float64
	for _, scale := range []string{"none", "standard"} {
		w.write("c.yaml", "data: {file: counts.csv, bias_column: true, scale: "+scale+"}\n"+
			"problem: {objective: mean(exp(A@x) - b*(A@x))}\niterations: 2\nruns: [{method: gradient, step: 0.1}]")
		w.run(0, "run", "c.yaml", "-q", "--out", "out")
		mentions(t, w.read("out/solution.csv"), "\nage,", "\nsmokes,", "\nintercept,")
		res := w.results("out")
		if !slices.Equal(res.Features, []string{"age", "smokes"}) || len(res.Solutions[0].X) != 3 {
			t.Errorf("%s: read back %v and %v", scale, res.Features, res.Solutions)
		}
		optima = append(optima, res.Summary.Optimum.Value)
	}
	if math.Abs(optima[0]-optima[1]) > 1e-12 {
		t.Error(optima)
	}
}

func TestABuiltInLossSaysThatItsTargetIsCentredAndPredictsTheFiles(t *testing.T) {
	w := newWorkspace(t)
	w.write("line.csv", "a,b\n1,12\n2,14\n3,16\n")
	w.write("new.csv", "a\n10\n")
	w.write("c.yaml", "data: {file: line.csv, scale: standard}\nproblem: squared\niterations: 50\nruns: [gradient]")
	mentions(t, w.run(0, "run", "c.yaml", "--out", "out").stderr, "subtracts the target's mean, 14;")
	mentions(t, w.read("out/report.html"), "mean, 14;")
	lines := strings.Fields(w.run(0, "predict", "out", "new.csv").stdout)
	if got, err := strconv.ParseFloat(lines[len(lines)-1], 64); err != nil || math.Abs(got-30) > 1e-12 {
		t.Error(lines, err)
	}
}
