package main

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withPlotted returns a workspace with results/small, whose data file is gone.
// Its averaged run has gaps that fall like 1/k², and its config has the claims given.
func withPlotted(t *testing.T, claims string) workspace {
	w := newWorkspace(t)
	w.write("rows.svm", "1 1:1 3:1\n2 2:1\n-1 1:1 2:1 3:-1\n3 3:2\n")
	w.write("small.yaml", `
title: A <small> study
data: {file: rows.svm}
problem: {loss: squared}
iterations: 2000
runs:
  - {name: averaged, method: gradient, average: true, extrapolate: {over: iterations, orders: [1, 2]}}
  - {name: "../=1+1", method: accelerated}
expect: [`+claims+`]
`)
	w.run(0, "run", "small.yaml")
	if err := os.Remove(w.path("rows.svm")); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestPlotRedrawsWithoutTheData(t *testing.T) {
	w := withPlotted(t, "")
	before := map[string]string{}
	for _, name := range []string{"gap-vs-k.png", "gap-vs-k-linear.png", "report.html"} {
		path := filepath.Join("results", "small", name)
		before[path] = w.read(path)
		os.Remove(w.path(path))
	}
	listed := w.run(0, "plot").stdout
	for path, want := range before {
		mentions(t, listed, path)
		if w.read(path) != want {
			t.Errorf("%s differs from what run drew", path)
		}
	}
	mentions(t, w.read("results/small/report.html"), "A &lt;small&gt; study", "richardson 2", "iterations: 2000", "richex run config.yaml")
}

func TestPlotOptionsLeaveTheUsualFigures(t *testing.T) {
	w := withPlotted(t, "")
	figure, report := w.read("results/small/gap-vs-k.png"), w.read("results/small/report.html")
	w.run(0, "plot", "results/small", "--runs", "averaged", "--orders", "1", "--width", "10.16cm", "--height", "3", "--dpi", "100", "--x-range", "10:", "--format", "png,svg,pdf")
	w.run(0, "plot", "results/small", "--x", "gradients", "--y", "distance")
	if w.read("results/small/gap-vs-k.png") != figure || w.read("results/small/report.html") != report {
		t.Error("the usual files changed")
	}
	w.read("results/small/distance-vs-gradients.png")
	if size, err := png.DecodeConfig(strings.NewReader(w.read("results/small/custom/gap-vs-k.png"))); err != nil || size.Width != 400 || size.Height != 300 {
		t.Error(size, err)
	}
	svg := w.read("results/small/custom/gap-vs-k.svg")
	mentions(t, svg, "order 1")
	if strings.Contains(svg, "order 2") || strings.Contains(svg, "=1+1") {
		t.Error("a curve that was not chosen is drawn")
	}
	mentions(t, w.read("results/small/custom/gap-vs-k.pdf"), "%PDF", "/MediaBox [0 0 288.00 216.00]")
}

func TestPlotSeveralFolders(t *testing.T) {
	w := withPlotted(t, "")
	if err := os.CopyFS(w.path("results/other"), os.DirFS(w.path("results/small"))); err != nil {
		t.Fatal(err)
	}
	w.run(0, "plot", "--together", "--format", "svg")
	mentions(t, w.read("comparison/gap-vs-k.svg"), "small: averaged, Richardson, order 1", "other: averaged, Richardson, order 1", "other: ../=1+1")
	mentions(t, w.run(0, "plot", "--out", "paper").stdout, filepath.Join("paper", "small", "gap-vs-k.png"), filepath.Join("paper", "other", "gap-vs-k.png"))
}

func TestPlotTables(t *testing.T) {
	w := withPlotted(t, "")
	mentions(t, w.run(0, "plot", "--table", "latex").stdout, `\begin{tabular}`, `$-2.00$`, `\times10^{-`)
	mentions(t, w.run(0, "plot", "--table", "markdown").stdout, `A \<small\> study`, "| averaged")
	var tables []struct{ Rows []struct{ Slope float64 } }
	text := w.run(0, "plot", "--table", "json", "--runs", "averaged", "--orders", "0").stdout
	if err := json.Unmarshal([]byte(text), &tables); err != nil || len(tables[0].Rows) != 2 || fmt.Sprintf("%.2f", tables[0].Rows[1].Slope) != "-2.00" {
		t.Error(err, text)
	}
}

func TestPlotRefusals(t *testing.T) {
	w := withPlotted(t, "")
	for args, cause := range map[string]string{
		"nowhere":               "nowhere is not a folder",
		"small.yaml":            "small.yaml is not a folder",
		"--format jpg":          "png, svg, pdf",
		"--x time":              "gradients",
		"--y loss":              "test_loss",
		"--y risk":              "no run has values",
		"--runs averagd":        `"averaged"`,
		"--orders 7":            "[0 1 2]",
		"--x-range 5:1":         "below",
		"--x-range 1e9:":        "beyond all the data",
		"--y-range 1e9:":        "beyond all the data",
		"--y-range 0:1":         "logarithmic",
		"--width 1200":          "inches",
		"--width 3ft":           "8.5cm",
		"--width 40 --dpi 1200": "million pixels",
		"--label nobody=x":      "the labels are",
		"--label average=$x":    "closing $",
		"--only nothing":        "gap-vs-k-linear",
		"--figures rows.yaml":   "rows.yaml",
		"--panel colour":        "unknown key",
		"--table html":          "markdown",
	} {
		mentions(t, w.run(2, append([]string{"plot"}, strings.Fields(args)...)...).stderr, cause)
	}
}

func TestPlotAndCheckRefuseDamagedFolders(t *testing.T) {
	w := withPlotted(t, "")
	curves, summary := w.read("results/small/curves.csv"), w.read("results/small/summary.json")
	w.write("results/small/curves.csv", curves[:len(curves)/2])
	for _, command := range []string{"plot", "check"} {
		mentions(t, w.run(2, command).stderr, "curves.csv", "cut off")
	}
	w.write("results/small/summary.json", strings.Replace(summary, `"format": 2`, `"format": 3`, 1))
	for _, command := range []string{"plot", "check"} {
		mentions(t, w.run(2, command).stderr, "format 3", "upgrade")
	}
}

func TestPlotAndCheckReadFormat1(t *testing.T) {
	w := newWorkspace(t)
	if err := os.CopyFS(w.path("kept"), os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	mentions(t, w.run(0, "plot", "kept").stdout, "gap-vs-k.png", "report.html")
	mentions(t, w.run(0, "check", "kept").stdout, "Averaging gives 1/k^2", "holds")
}

func TestPlotTakesNamesAsTheyAreTyped(t *testing.T) {
	w := newWorkspace(t)
	w.write("rows.svm", "1 1:1 3:1\n2 2:1\n-1 1:1 2:1 3:-1\n3 3:2\n")
	w.write("ridge.yaml", `
data: {file: rows.svm}
problem: {loss: squared}
runs:
  - {name: path, method: ridge, lambda: [0.001, 0.01, 0.1, 1], extrapolate: {over: lambda, orders: [1]}}
`)
	w.run(0, "run", "ridge.yaml")
	for _, x := range []string{"Lambda", "step", "PARAMETER"} {
		mentions(t, w.run(0, "plot", "--x", x, "--y", "Gap", "--format", "PDF").stdout, "gap-vs-lambda.pdf")
	}
	mentions(t, w.run(0, "plot", "--table", "Text").stdout, "ridge: the gain", "ridge: the slope")
	if plain := w.run(0, "plot", "--table", "text", "--orders", "0").stdout; strings.Contains(plain, "the gain") {
		t.Error("a note explains a column that is not there:", plain)
	}
}
