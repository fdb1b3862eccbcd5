package main

import (
	"os"
	"path/filepath"
	"testing"
)

const trueClaim = `{claim: Averaging gives 1/k^2, theory: "-2", measure: slope, of: {run: averaged}, from: 200, at_least: -2.1, at_most: -1.9}`

func TestCheckPassesATrueClaim(t *testing.T) {
	w := withPlotted(t, trueClaim)
	mentions(t, w.run(0, "check").stdout, "Averaging gives 1/k^2", "-2.1 to -1.9", "holds")
	mentions(t, w.read("results/small/report.html"), "Averaging gives 1/k^2", "holds")
}

func TestCheckFailsOnAFalseClaim(t *testing.T) {
	w := withPlotted(t, trueClaim+`, {claim: Averaging gives 1/k^3, measure: slope, of: {run: averaged}, from: 200, at_most: -2.9}`)
	out := w.run(1, "check", "results/small", "--table", "json")
	mentions(t, out.stdout, `"verdict": "holds"`, `"verdict": "fails"`)
	mentions(t, out.stderr, "1 of 2 claims")
}

func TestCheckDoesNotPassASlopeAtTheFloor(t *testing.T) {
	w := withPlotted(t, `{claim: Any slope, measure: slope, of: {run: averaged, order: 1}, from: 1000, at_most: 100}`)
	mentions(t, w.run(1, "check").stdout, "inconclusive: too few points")
}

func TestCheckSaysWhenThereAreNoClaims(t *testing.T) {
	mentions(t, withPlotted(t, "").run(0, "check").stderr, "Nothing was checked")
}

func TestPlotAndCheckASweep(t *testing.T) {
	w := newWorkspace(t)
	w.write("study.yaml", `
data: {synthetic: {samples: 40, features: 3}}
problem: {loss: squared}
iterations: 2000
runs: [{name: averaged, method: gradient, average: true, extrapolate: {over: iterations}}]
sweep: {seed: [1, 2], problem.l2: [0.1, 1]}
expect: [`+trueClaim+`]
`)
	w.run(0, "run", "study.yaml")
	mentions(t, w.run(0, "check").stdout, "4 of 4 cells")
	mentions(t, w.run(0, "plot", "--format", "svg").stdout, filepath.Join("results", "study", "report.html"), ".svg")
	mentions(t, w.run(0, "plot", "--table", "markdown").stdout, "problem.l2", "-2.00")

	cell := filepath.Join("results", "study", "cells", "problem.l2=1,seed=2")
	mentions(t, w.run(0, "plot", "--cells").stdout, filepath.Join(cell, "gap-vs-k.png"))
	mentions(t, w.run(0, "plot", cell, "--format", "pdf").stdout, filepath.Join(cell, "gap-vs-k.pdf"))

	if err := os.RemoveAll(w.path(cell)); err != nil {
		t.Fatal(err)
	}
	mentions(t, w.run(1, "check").stdout, "3 of 4 cells", filepath.Base(cell))
}
