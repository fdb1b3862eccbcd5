//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

// Gradient descent converges geometrically here, and Richardson's estimate at k lags as the iterate at k/2 does.
const harmedConfig = `# His settings: the <b>loss. The rest are ours.
title: Harm
data: {synthetic: {samples: 40, features: 3}}
problem: {loss: squared}
iterations: 1000
runs: [{name: descent, method: gradient, extrapolate: iterations}]
`

func TestIndexInABrowser(t *testing.T) {
	w := newWorkspace(t)
	w.write("harm.yaml", harmedConfig)
	w.write("small.yaml", smoothedConfig+reportClaims)
	w.write("steps.yaml", "# The steps are ours."+divergingSweep)
	mentions(t, w.run(1, "run", "harm.yaml", "small.yaml", "steps.yaml").stdout, "speed-up", "harmed")
	w.run(0, "page", "--out", "the #site")

	onScreens(t, func(t *testing.T, b *browser) {
		b.open(w.path("the #site/index.html"))
		b.screenshot("index")
		if ask[bool](b, `one("html").scrollWidth > one("html").clientWidth`) {
			t.Error("the page is wider than the screen")
		}
		mentions(t, ask[string](b, `one(".alerts").innerText`), "It rises", "Steps: It falls")
		b.follow(".alerts a")
		mentions(t, arrivedAt(b), "It rises", "fails")
		b.screenshot("claim")

		b.follow("nav ol li:last-child a")
		mentions(t, arrivedAt(b), "Steps", "The steps are ours.")
		b.follow(":target > .links a")
		b.follow("h1 + .links a")

		b.follow("nav ol a")
		b.press(":target summary")
		mentions(t, ask[string](b, `one(":target").innerText`), "\nHis settings: the <b>loss.", "# His settings", "iterations: 1000")
		b.follow(":target > .links a")
		checkOpening(t, b, "Extrapolation over iterations harmed.", "times later")
		mentions(t, ask[string](b, `document.body.innerText`), "# His settings", "richex check again --against .")
		b.follow("h1 + .links a")
		mentions(t, ask[string](b, `document.title`), "richex results")
	})
}

func TestAReportLinksToItsIndexWhileThatExists(t *testing.T) {
	w := newWorkspace(t)
	w.write("harm.yaml", harmedConfig)
	links := func(when, report, href string, want int) {
		t.Helper()
		if text := w.read(report); strings.Count(text, "All experiments") != want || want > 0 && !strings.Contains(text, `"`+href+`"`) {
			t.Errorf("%s, %s should have %d links to %s", when, report, want, href)
		}
	}
	const report = "results/harm/report.html"
	w.run(0, "run", "harm.yaml")
	links("at first", report, "", 0)
	w.run(0, "page", "--out", "site")
	w.run(0, "page")
	links("after two pages", report, "../index.html", 1)
	w.run(0, "run", "harm.yaml", "--set", "iterations=50")
	links("after another run", report, "../index.html", 1)
	w.run(0, "plot", "results/harm", "--out", "copy")
	links("drawn elsewhere", "copy/report.html", "../results/index.html", 1)
	if err := os.Remove(w.path("results/index.html")); err != nil {
		t.Fatal(err)
	}
	w.run(0, "plot")
	links("without the index", report, "", 0)
	w.write(report, "<h1>Mine</h1>")
	w.run(0, "page")
	links("once the user has changed it", report, "", 0)
}

func TestAnEmptyPanelIsAnErrorThatNamesItsCause(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", `
problem: {start: [0], solution: [1]}
iterations: 50
runs: [{name: noisy, update: "x = x - step*(x - 1 + randn())", step: 0.1}]
sweep: {seed: [1, 2]}
`)
	w.run(0, "run", "a.yaml", "--out", "out")
	for y, cause := range map[string]string{"gap": "no objective", "bias": "repeats of 2 or more", "variance": "repeats of 2 or more"} {
		mentions(t, w.run(2, "run", "a.yaml", "--set", "figures=[{name: f, y: "+y+"}]").stderr, "figures", cause)
		mentions(t, w.run(2, "plot", "out", "--panel", "y: distance", "--panel", "y: "+y).stderr, cause)
	}
	mentions(t, w.run(2, "plot", "out", "--panel", "y: test_loss").stderr, "did not measure test_loss")
	w.run(0, "run", "a.yaml", "--set", "figures=[{name: f, y: bias}]", "--set", "sweep.repeats=[1, 2]")
}
