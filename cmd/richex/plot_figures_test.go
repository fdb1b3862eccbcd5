package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"richex/internal/analysis"
	"richex/internal/plotting"
	"richex/internal/results"
)

const smoothedConfig = `
title: A small Lasso
data: {synthetic: {samples: 50, features: 20, nonzeros: 5}}
problem: {loss: squared, l1: 0.01}
iterations: 1000
runs:
  - {name: smoothed, method: accelerated, smoothing: entropic, lambda: {from: 2^-14, to: 2, points: 31},
     extrapolate: {over: lambda, orders: [1, 2]}}
  - {method: subgradient}
  - {name: FISTA, method: accelerated}
`

const twoPanels = `
figures:
  - name: paper
    width: 17cm
    formats: [pdf, svg]
    curves:
      - {run: smoothed, order: 0, label: 'mine, $x_\lambda$'}
      - {run: smoothed, order: 1, label: '$2x_\lambda - x_{2\lambda}$', color: "#123456"}
    panels:
      - {title: (a) Iterations, x: {from: 10}}
      - {title: (b) Smoothing, x: lambda, guides: false}
`

// legendOf gives the texts of the legend's entries in an SVG.
func legendOf(svg string) (entries []string) {
	_, keys, _ := strings.Cut(svg, `<g class="key">`)
	keys, _, _ = strings.Cut(keys, "</g>")
	for _, text := range regexp.MustCompile(`<text.*</text>`).FindAllString(keys, -1) {
		entries = append(entries, regexp.MustCompile(`<.*?>`).ReplaceAllString(text, ""))
	}
	return entries
}

// needs skips a test unless the programs are on PATH.
func needs(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not on PATH")
		}
	}
}

func (w workspace) execute(program string, args ...string) string {
	w.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = w.dir
	return w.finish(0, cmd).stdout
}

func TestTwoPanelsGoIntoLaTeXAsTheyAre(t *testing.T) {
	w := newWorkspace(t)
	w.write("small.yaml", smoothedConfig+twoPanels)
	w.run(0, "run", "small.yaml")
	svg := w.read("results/small/paper.svg")
	mentions(t, svg, "#123456", "An oracle picks")
	if got := legendOf(svg); !slices.Equal(got, []string{"mine, xλ †", "2xλ − x2λ †", "at the grid’s edge"}) {
		t.Errorf("the legend is %q", got)
	}

	needs(t, "pdflatex", "pdftotext")
	w.write("article.tex", `\documentclass{article}\usepackage{graphicx}\textwidth=17cm\parindent=0pt\begin{document}
\setbox0=\hbox{\includegraphics{results/small/paper.pdf}}\typeout{width \the\wd0}\box0\end{document}`)
	log := w.execute("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "article.tex")
	mentions(t, log, "width 483.69")
	if strings.Contains(log, "Overfull") || strings.Contains(log, "arning") {
		t.Error(log)
	}
	mentions(t, w.execute("pdftotext", "article.pdf", "-"), "(a) Iterations", "(b) Smoothing", "mine, x", "λ")
}

func TestEditingFiguresComputesNothing(t *testing.T) {
	w := newWorkspace(t)
	// The times of a timed run differ whenever it is computed.
	w.write("small.yaml", smoothedConfig+"timed: true")
	w.run(0, "run", "small.yaml")
	timings := w.read("results/small/timings.csv")
	w.write("small.yaml", smoothedConfig+"timed: true"+twoPanels)
	w.run(0, "plot", "results/small", "--figures", "small.yaml")
	w.run(0, "run", "small.yaml")
	if w.read("results/small/timings.csv") != timings {
		t.Error("the runs were computed again")
	}
	drawn := w.read("results/small/paper.pdf")
	os.Remove(w.path("results/small/paper.pdf"))
	if w.read("results/small/custom/paper.pdf") != drawn {
		t.Error("plot --figures draws another figure than run")
	}
	w.run(0, "plot", "results/small")
	if w.read("results/small/paper.pdf") != drawn {
		t.Error("the saved config gives another figure")
	}
}

func TestPanelsAndLabelsFromTheCommandLine(t *testing.T) {
	w := newWorkspace(t)
	w.write("small.yaml", smoothedConfig)
	w.run(0, "run", "small.yaml")
	w.run(0, "plot", "--panel", "runs: smoothed, x: lambda", "--panel", "curves: [FISTA, subgradient], x: gradients",
		"--label", `plain=$\lambda = 1$ only`, "--no-guides", "--format", "svg")
	svg := w.read("results/small/custom/figure.svg")
	want := []string{"λ = 1 only", "Richardson, order 1", "Richardson, order 2", "FISTA", "subgradient"}
	if got := legendOf(svg); !slices.Equal(got, want) || strings.Contains(svg, `class="guide`) {
		t.Errorf("the legend is %q", got)
	}
	w.run(0, "plot", "--only", "gap-vs-k", "--no-title", "--format", "svg")
	mentions(t, w.read("results/small/custom/gap-vs-k.svg"), "An oracle picks", `class="guide`)
	mentions(t, w.run(0, "plot", "--table", "text").stdout, "oracle:", "slope over")
}

func TestFaultsOfFiguresAreFoundBeforeAnyWork(t *testing.T) {
	w := newWorkspace(t)
	for keys, cause := range map[string]string{
		"runs: smothed":                             "did you mean smoothed",
		"curves: {order: 7}":                        "such a curve",
		"panels: {runs: FISTA, curves: {order: 1}}": "such a curve",
		"curves: {run: FISTA, parameter: schedule}": "such a curve",
		"curves: {color: mauve}":                    "#rrggbb",
		"curves: {guide: steep}":                    "-4/3",
		`title: '$\lamda$'`:                         `\lamda is unknown`,
		"width: 1700":                               "inches",
		"y: {from: 0}":                              "logarithmic",
		"x: {from: 9, to: 1}":                       "below to",
		"draw: path, y: gap":                        "axes of its own",
		"name: ../up":                               "names a file",
	} {
		if !strings.HasPrefix(keys, "name") {
			keys = "name: f, " + keys
		}
		w.write("bad.yaml", smoothedConfig+"figures: [{"+keys+"}]")
		mentions(t, w.run(2, "run", "bad.yaml").stderr, "bad.yaml:11: ", cause)
	}
	if _, err := os.Stat(w.path("results")); err == nil {
		t.Error("work began")
	}
}

func TestTogetherWarnsOfOtherObjectives(t *testing.T) {
	w := newWorkspace(t)
	w.write("small.yaml", smoothedConfig)
	w.run(0, "run", "small.yaml", "--out", "first")
	for change, warning := range map[string]string{
		"iterations=500": "", "problem.l1=0.1": "different problems", "seed=2": "different data",
	} {
		w.run(0, "run", "small.yaml", "--out", "second", "--set", change)
		said := w.run(0, "plot", "first", "second", "--together", "--no-title", "--format", "svg").stderr
		mentions(t, said, warning)
		noted := strings.Contains(w.read("comparison/gap-vs-k.svg"), "objectives differ")
		if noted != (warning != "") || (said == "") != (warning == "") {
			t.Errorf("%s: %q, and in the figure: %t", change, said, noted)
		}
	}
}

// The shipped experiments are cut short: the figures' legends and the claims' places do not depend on their length.
func TestThePageOfTheTalk(t *testing.T) {
	const mostEntries = 7
	w := newWorkspace(t)
	outlineFile, _ := filepath.Abs("../../configs/page/talk.yaml")
	outline, err := plotting.ParseOutline([]byte(readFile(t, outlineFile)))
	if err != nil {
		t.Fatal(err)
	}
	listed := slices.Concat(outline.Sections[0].Figures, outline.Sections[1].Figures)
	for _, name := range append(slices.Clone(listed), "svm/") {
		experiment, figure, _ := strings.Cut(name, "/")
		config, _ := filepath.Abs("../../configs/" + experiment + ".yaml")
		w.run(0, "run", config, "--set", "iterations=500")
		if figure == "" {
			continue
		}
		w.run(0, "plot", "results/"+experiment, "--only", figure, "--format", "svg")
		if entries := legendOf(w.read("results/" + name + ".svg")); len(entries) > mostEntries || len(entries) < 2 {
			t.Errorf("%s has the legend %q", name, entries)
		}
	}
	w.run(0, "page", "--outline", outlineFile)
	sections := strings.Split(w.read("results/index.html"), "<h3>")[1:]
	if len(sections) <= len(listed) {
		t.Fatalf("%d sections", len(sections))
	}
	for i, name := range listed {
		mentions(t, sections[i], `id="`+name+`"`, `data-name="verdict"`)
		if strings.Contains(sections[i], "badge") {
			t.Errorf("%s is marked as ours", name)
		}
	}
	mentions(t, sections[len(sections)-1],
		`class="badge">ours`, `id="svm/gap-vs-k-quadratic"`, `href="svm/report.html"`)
	if claims := strings.Count(w.run(1, "check", "--table", "json").stdout, `"claim"`); claims !=
		strings.Count(strings.Join(sections, ""), `data-name="claim"`) {
		t.Errorf("the page does not show each of the %d claims once", claims)
	}
	mentions(t, w.run(2, "page", "results/svm", "--outline", outlineFile).stderr, listed[0])
}

// Order 12 sums its 13 solutions with weights of 8191 in all, and ends well above the floor of the plain one.
func TestTheFloorCoversTheRoundingThatWeightsAmplify(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", `data: {synthetic: {samples: 100, features: 30, decay: 0, noise: 0}}
problem: squared
runs: [{method: ridge, lambda: {from: 1e-20, to: 0.1, points: 39}, extrapolate: {over: lambda, orders: [1, 5, 8, 12]}}]`)
	w.run(0, "run", "c.yaml", "--out", "out")
	res := w.results("out")
	run := analysis.Arrange(res)[0]
	for _, q := range []analysis.Quantity{analysis.Gap, analysis.Distance} {
		for _, e := range run.Estimates[2:] {
			highest := 0.0
			for _, point := range e.Line(analysis.Parameter, q, analysis.Best).Within(0, 1e-9) {
				highest = max(highest, point.Mean)
			}
			if floor := e.Floor(q); highest > floor || highest < floor/1000 {
				t.Errorf("rounding gives order %d a %s of %g, and its floor is %g", e.Order, q, highest, floor)
			}
		}
		if plain := run.Estimates[0]; plain.Floor(q) != run.Floor(q) {
			t.Errorf("the plain %s has the floor %g", q, plain.Floor(q))
		}
	}
	if report := w.read("out/report.html"); !strings.Contains(report, "amplified rounding") {
		t.Error("no figure shows the higher floors")
	}
}

func TestFileNamesCarryNoHash(t *testing.T) {
	w := newWorkspace(t)
	w.write("c.yaml", `data: {synthetic: {samples: 20, features: 2}}
problem: squared
iterations: 30
runs:
  - {name: Halpern, update: x = x - step*grad(x)/H, params: {H: 1}, extrapolate: {orders: [1, 2, 3]}}
  - {name: "../two words", method: gradient, extrapolate: iterations}`)
	w.run(0, "run", "c.yaml", "--out", "out")
	mentions(t, strings.Join(w.glob("out/*"), " "), "gap-vs-k-halpern.png", "path-two_words.png", "iterates-two_words.npy")
	w.write("s.yaml", w.read("c.yaml")+"\nsweep: {runs.Halpern.params.H: [1, 2], title: [A b, C]}")
	w.run(0, "run", "s.yaml", "--out", "sweep")
	mentions(t, strings.Join(w.glob("sweep/*"), " "), "gap-vs-runs.halpern.params.h-at-title=a_b.png")

	// A folder of an earlier release does not name its files of iterates.
	w.write("out/summary.json", regexp.MustCompile(`"iterates_file": *"[^"]*",`).ReplaceAllString(w.read("out/summary.json"), ""))
	for name, earlier := range map[string]string{"halpern": "halpern_f9d193", "two_words": results.FileName("../two words")} {
		if err := os.Rename(w.path("out/iterates-"+name+".npy"), w.path("out/iterates-"+earlier+".npy")); err != nil {
			t.Fatal(err)
		}
	}
	if iterates := w.results("out").Iterates; len(iterates["Halpern"]) == 0 || len(iterates["../two words"]) == 0 {
		t.Errorf("the iterates are %v", iterates)
	}
}
