//go:build unix

package main

import (
	"encoding/xml"
	"fmt"
	"html"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const reportClaims = `
expect:
  - {claim: <b>Order 1 falls, of: {run: smoothed, order: 1}, from: 30, to: 300, at_most: -1}
  - {claim: It rises, of: {run: smoothed, order: 1}, from: 30, at_least: 1}
`

const divergingSweep = `
title: Steps
data: {synthetic: {samples: 40, features: 5}}
problem: {loss: squared}
iterations: 30
runs: [{name: descent, method: gradient, average: true, extrapolate: iterations}]
sweep: {runs.descent.step: [0.1/L, 1/L, 10/L]}
expect: [{claim: It falls, at_most: 0}]
`

func TestReportInABrowser(t *testing.T) {
	w := newWorkspace(t)
	w.write("small.yaml", smoothedConfig+reportClaims+twoPanels)
	w.write("steps.yaml", divergingSweep)
	w.run(0, "run", "small.yaml")
	w.run(0, "init", "frank-wolfe")
	w.run(0, "run", "frank-wolfe.yaml", "--set", "iterations=2000")
	w.run(1, "run", "steps.yaml")

	onScreens(t, func(t *testing.T, b *browser) {
		b.open(w.path("results/small/report.html"))
		checkLayout(t, b)
		checkClaims(t, b)
		checkReadings(t, b)
		checkHiding(t, b)
		checkSaving(t, b)

		b.open(w.path("results/frank-wolfe/report.html"))
		mentions(t, b.readAt(b.curve("step-2-over-k", "Richardson"), 1), "f*: −", "infeasible")

		b.open(w.path("results/steps/report.html"))
		checkLayout(t, b)
		checkSweep(t, b)
	})
}

func checkLayout(t *testing.T, b *browser) {
	t.Helper()
	for fault, present := range map[string]string{
		"the page is wider than the screen": `one("html").scrollWidth > one("html").clientWidth`,
		"it asks for other files":           `performance.getEntriesByType("resource").length > 0`,
		"a label is cut":                    `all("svg text").some(text => text.textContent.includes("…"))`,
		"a legend is too small to read": `all(".key text").some(text =>
			text.firstChild.getAttribute("font-size") * text.getScreenCTM().a < 12)`,
		"a gain cannot be seen with its row's name": `all("td[data-name=gain]:not(:empty)")
			.map(gain => [gain, gain.parentNode.firstChild].map(cell => cell.getBoundingClientRect()))
			.reduce((bad, [gain, name]) => !!bad || name.left < 0 || gain.top - name.top > 100 ||
				gain.right > document.documentElement.clientWidth, null) ?? true`,
	} {
		if ask[bool](b, "%s", present) {
			t.Error(fault)
		}
	}
}

func checkClaims(t *testing.T, b *browser) {
	looks := ask[[]string](b, `all("td[data-name=verdict]").map(cell => getComputedStyle(cell).color)`)
	if len(looks) != 2 || looks[0] == looks[1] {
		t.Error("a failed claim looks like one that holds:", looks)
	}
	mentions(t, ask[string](b, `document.body.innerText`), "1 of 2 claims failed", "<b>Order 1", "slope, k 30 to 300")
	if ask[bool](b, `all("td[data-name=slope]:not(:empty)")
		.some(cell => !/k \d+ to \d+/.test(cell.nextSibling.innerText))`) {
		t.Error("a slope has no range")
	}
}

func checkReadings(t *testing.T, b *browser) {
	// Against λ the subgradient method is a level line, which the other curves cross.
	const places, crossings = 20, 2
	line, read := b.curve("gap-vs-lambda", "subgradient"), 0
	for i := range places {
		if strings.HasPrefix(b.readAt(line, (float64(i)+0.5)/places), "subgradient\n") {
			read++
		}
	}
	if read < places-crossings {
		t.Errorf("%d of %d places along a line read it", read, places)
	}
	mentions(t, b.readAt(b.curve("gap-vs-k", "Richardson, order 1"), 1), "order 1", "iteration k: 1000", "λ = ")
}

func checkHiding(t *testing.T, b *browser) {
	// lowest is the least exponent on the y axis, and shown the number of curves.
	view := func() (v struct{ Lowest, Shown int }) {
		v.Lowest = ask[int](b, `Math.min(...all("#gap-vs-k .panels text[text-anchor=end]").filter(seen)
			.map(text => Number(text.lastChild.textContent.replace("−", "-"))))`)
		v.Shown = ask[int](b, `new Set(all("#gap-vs-k .curve").filter(seen).map(curve => curve.classList[1])).size`)
		return v
	}
	first := view()
	b.press(`#gap-vs-k .only[aria-label="only FISTA"]`)
	if alone := view(); alone.Shown != 1 || alone.Lowest > -14 || first.Lowest < -11 {
		t.Errorf("from %+v to FISTA alone: %+v", first, alone)
	}
	mentions(t, b.readAt(b.curve("gap-vs-k", "FISTA"), 1), "FISTA", "f*: ≤ ")
	b.press(`#gap-vs-k .all`)
	if again := view(); again != first {
		t.Errorf("from %+v back to %+v", first, again)
	}
	b.press(`#gap-vs-k .key[aria-label^="Richardson, order 1"]`)
	b.press(`#gap-vs-k .key[aria-label^="Richardson, order 2"]`)
	if fewer := view(); fewer.Shown != first.Shown-2 || fewer.Lowest <= first.Lowest {
		t.Errorf("from %+v to fewer curves: %+v", first, fewer)
	}
}

// checkSaving expects two curves of gap-vs-k to be hidden.
func checkSaving(t *testing.T, b *browser) {
	saved := func(format string) string {
		name, contents := b.download("#gap-vs-k [data-save=" + format + "]")
		if name != "gap-vs-k."+format {
			t.Error("the figure was saved as", name)
		}
		return contents
	}
	svg := saved("svg")
	if mentions(t, svg, "subgradient", "oracle"); xml.Unmarshal([]byte(svg), new(struct{})) != nil ||
		strings.Contains(svg, "Richardson") {
		t.Error("the SVG is not the figure as it was shown")
	}
	if size, err := png.DecodeConfig(strings.NewReader(saved("png"))); err != nil || size.Width < 1000 {
		t.Error("the PNG:", size, err)
	}
}

func checkSweep(t *testing.T, b *browser) {
	// The cross is the last shape of the first curve.
	for _, figure := range []string{"gap", "gain"} {
		cross := `[id="` + figure + `-vs-runs.descent.step"] .curve.s0 path`
		mentions(t, b.readAt(cross, 0), "diverged", ": 10\n")
	}
	mentions(t, ask[string](b, `one("tr.best").innerText`), "runs.descent.step=1-over-L")
	b.follow("tr.best a")
	mentions(t, ask[string](b, `one("h1").innerText`), "Steps: runs.descent.step = 1/L")
	b.follow("h1 + .links a")
	mentions(t, ask[string](b, `document.body.innerText`), "Each of the 3 folders")
}

func TestEveryCellsCurvesAreOneClickAway(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", strings.Replace(noisyMean, "name: noisy", "name: </script><b>", 1)+"sweep: {seed: {from: 1, to: 14}}")
	w.run(0, "run", "a.yaml", "--out", "out")
	onScreens(t, func(t *testing.T, b *browser) {
		b.open(w.path("out/report.html"))
		b.follow(`section > .links a[href$="=13"]`)
		mentions(t, ask[string](b, `one("#name").innerText`), "seed=13")
		final := *w.results("out/cells/seed=13").Summary.Curves[1].Final
		mentions(t, ask[string](b, `one("#sketch").innerText`), "</script><b>", fmt.Sprintf("average: %.4g", final))
		if lines := ask[int](b, `all("polyline").filter(seen).length`); lines != 3 {
			t.Errorf("%d curves are drawn", lines)
		}
		b.follow("#next")
		mentions(t, ask[string](b, `one("#name").innerText`), "seed=14")
	})
}

// zsh takes what is pasted from its input, as an interactive shell does. There, # starts no comment.
func TestTheReportsCommandsCanBePastedIntoZsh(t *testing.T) {
	needs(t, "zsh")
	w := newWorkspace(t)
	w.write("small.yaml", smoothedConfig+"expect: [{claim: It falls, of: smoothed, at_most: 0}]")
	w.write("steps.yaml", strings.Replace(divergingSweep, ", 10/L", "", 1))
	w.run(0, "run", "small.yaml", "steps.yaml")
	for _, dir := range []string{"results/small", "results/steps", "results/steps/cells/runs.descent.step=1-over-L"} {
		blocks := regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindAllStringSubmatch(w.read(dir+"/report.html"), -1)
		commands := html.UnescapeString(blocks[len(blocks)-1][1])
		zsh := exec.Command("zsh", "--no-rcs", "--interactive", "--err-exit", "--no-zle")
		zsh.Dir, zsh.Stdin = w.path(dir), strings.NewReader(commands+"\n")
		zsh.Env = append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
		zsh.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it cannot read from a terminal instead
		mentions(t, w.finish(0, zsh).stderr, "1 of 1 claims hold")
		w.read(dir + "/again/report.html")
	}
}

func TestTheManualsCommandsHaveNoComments(t *testing.T) {
	quoted, comment := regexp.MustCompile(`'[^']*'|"[^"]*"`), regexp.MustCompile(`(?m)^(.*\s)?#.*`)
	for _, page := range manualPages() {
		for _, block := range fencedBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			language, file, body := block[1], block[2], block[3]
			pasted := slices.Contains([]string{"sh", "console", "bash", "zsh", "shell"}, language) && file == ""
			if line := comment.FindString(quoted.ReplaceAllString(body, "''")); pasted && line != "" {
				t.Errorf("%s: zsh would take the comment for arguments: %s", page, line)
			}
		}
	}
}
