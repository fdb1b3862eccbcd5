package main

import "testing"

func TestPlotGivesOnlyTheAdviceThatApplies(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", someRows+"problem: squared\niterations: 20\nruns: [gradient]")
	w.run(0, "run", "c.yaml", "-q")
	missing := w.run(2, "plot", "results/c", "--only", "nothing").stderr
	mentions(t, missing, `no figure is named "nothing"`, `"gap-vs-k"`, "--together")
	lacks(t, missing, "variance")
	lacks(t, w.run(2, "plot", "results/c", "--only", "nothing", "--together").stderr, "--together")
	lacks(t, w.run(2, "plot", "results/c", "--x-range", "1e9:").stderr, "variance")
	mentions(t, w.run(2, "plot", "results/c", "--y", "variance").stderr, "repeats of 2 or more")
	mentions(t, w.run(2, "plot", "results/c", "--x", "seconds").stderr, "timed: true")
}

func TestAProblemWithoutDataCountsGradients(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", "problem: {objective: sum((x - 1)^2), start: zeros(3)}\niterations: 100\n"+
		"runs: [{method: gradient, step: 0.1, average: true, extrapolate: {over: iterations}}]")
	table := w.run(0, "run", "c.yaml").stdout
	w.run(0, "plot", "results/c", "--x", "gradients", "--format", "svg", "--out", "cost")
	figure := w.read("cost/gap-vs-gradients.svg")
	mentions(t, table, "overtakes at")
	mentions(t, figure, "gradient evaluations")
	lacks(t, table+figure+w.read("results/c/report.html"), "passes over the data")
}
