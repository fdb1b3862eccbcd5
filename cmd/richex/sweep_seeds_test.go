//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// noisyMean has no data and no objective: only a solution.
const noisyMean = `
problem: {params: {a: 1}, start: zeros(3), solution: a*ones(3)}
iterations: 200
runs: [{name: noisy, update: x = x - step*(x - a + randn(3)), step: 0.1, average: true, extrapolate: iterations}]
figures: [{name: mine, band: ci95}]
expect: [{claim: It falls, at_most: 0}]
`

func TestASweepsTableHasTheMeanAndStandardErrorOfItsSeeds(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", noisyMean+"repeats: 3\nsweep: {seed: [1, 2, 3, 4]}")
	table := w.run(0, "run", "a.yaml", "--out", "out").stdout
	var finals []float64
	for seed := 1; seed <= 4; seed++ {
		finals = append(finals, *w.results(fmt.Sprint("out/cells/seed=", seed)).Summary.Curves[1].Final)
	}
	mean, standardError := stat.Mean(finals, nil), stat.StdDev(finals, nil)/2
	mentions(t, table, "final distance", fmt.Sprintf("%.2e ± %.1e", mean, standardError), "variance")
	mentions(t, w.run(0, "plot", "out", "--table", "latex").stdout, `$\pm$`)
	var tables []struct {
		Rows []struct {
			Final  float64
			Errors map[string]float64 `json:"standard_errors"`
		}
	}
	if err := json.Unmarshal([]byte(w.run(0, "plot", "out", "--table", "json").stdout), &tables); err != nil {
		t.Fatal(err)
	}
	if row := tables[0].Rows[1]; math.Abs(row.Final/mean-1) > 1e-12 || math.Abs(row.Errors["distance"]/standardError-1) > 1e-9 {
		t.Errorf("got %+v, want %v ± %v", row, mean, standardError)
	}
}

func TestFiguresPoolASweepsSeeds(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", noisyMean+"repeats: 2\nsweep: {seed: [1, 2, 3], problem.params.a: [1, 2]}")
	w.run(0, "run", "a.yaml", "--out", "out")
	if got := w.glob("out/mine*"); len(got) != 2 {
		t.Error("want one figure for each a, got", got)
	}
	mentions(t, w.read("out/report.html"), "mine-at-problem.params.a=2", "95% interval from 3 seeds", "distance-vs-problem.params.a")
	for _, flags := range [][]string{{"--y", "variance"}, {"--figures", "a.yaml"}, {"--panel", "y: bias"}} {
		written := strings.Fields(w.run(0, append([]string{"plot", "out"}, flags...)...).stdout)
		if len(written) != 2 || slices.ContainsFunc(written, func(name string) bool { return strings.Contains(name, "seed=") }) {
			t.Errorf("%v wrote %v", flags, written)
		}
	}
	mentions(t, w.run(2, "plot", "out", "--y", "gap").stderr, "no run has values")
	mentions(t, w.run(0, "plot", "out", "--y", "variance", "--cells").stdout, "seed=3")

	w.run(0, "run", "a.yaml", "--out", "unseeded", "--set", "sweep=null", "--set", "sweep.problem.params.a=[1, 2]")
	mentions(t, w.run(0, "plot", "unseeded", "--y", "variance").stdout, "cells/problem.params.a=2/variance-vs-k.png")
}

func TestADamagedCellIsLeftOutOfItsSeeds(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", studyBase+"sweep: {seed: [1, 2, 3]}")
	w.run(0, "run", "a.yaml", "--out", "out")
	w.write("out/cells/seed=2/curves.csv", "run")
	mentions(t, w.run(1, "gather", "out").stdout, "2 done, 0 running, 1 failed")
	mentions(t, w.read("out/report.html"), "seed=2 failed", "2 seeds")
}

func TestAPageTakesASweepAsOneExperiment(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", noisyMean+"sweep: {seed: [1, 2, 3]}")
	w.run(0, "run", "a.yaml", "--out", "results/group/a")
	for _, c := range [][2]string{{"results", "results"}, {"results/group/a/", "results/group"}} {
		mentions(t, w.run(0, "page", c[0]).stdout, c[1]+"/index.html")
	}
	page := w.read("results/index.html")
	mentions(t, page, `id="a/mine"`, "3 of 3 cells", "1 of 1 claims hold", `href="group/a/report.html"`)
	if count := strings.Count(page, "<figure"); count != 1 {
		t.Errorf("the page has %d figures", count)
	}
}
