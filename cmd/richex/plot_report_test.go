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
		checkOpening(t, b, "smoothed", "Extrapolation over lambda helped.", "at equal cost", "lower than every extrapolated")
		b.screenshot("report")
		checkClaims(t, b)
		checkReadings(t, b)
		checkKeyboard(t, b)
		checkHiding(t, b)
		checkSaving(t, b)

		b.open(w.path("results/frank-wolfe/report.html"))
		mentions(t, b.readAt(b.curve("step-2-over-k", "Richardson"), 1), "f*: −", "infeasible")

		b.open(w.path("results/steps/report.html"))
		checkLayout(t, b)
		checkOpening(t, b, "In 2 of 3 settings", "diverged")
		b.screenshot("sweep")
		checkSweep(t, b)
	})
}

func checkLayout(t *testing.T, b *browser) {
	t.Helper()
	for fault, present := range map[string]string{
		"the page is wider than the screen": `one("html").scrollWidth > one("html").clientWidth`,
		"it asks for other files":           `performance.getEntriesByType("resource").length > 0`,
		"a name or a caption has a hash":    `all("figcaption").some(caption => /[_-][0-9a-f]{6}\b/.test(caption.innerText))`,
		"a link leads nowhere in the page":  `all("a[href^='#']").some(a => !document.getElementById(decodeURIComponent(a.hash.slice(1))))`,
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

// checkOpening expects the result on the first screen, and a figure before any table.
func checkOpening(t *testing.T, b *browser, says ...string) {
	t.Helper()
	mentions(t, ask[string](b, `one("section").innerText`), says...)
	if !ask[bool](b, `one(".findings dd").getBoundingClientRect().bottom < innerHeight && one("figure, table").tagName == "FIGURE"`) {
		t.Error("the page does not open with the result and then a figure")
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
	mentions(t, ask[string](b, `one("td[data-name=effect]:not(:empty)").innerText`), "helped")
	b.follow(".alerts a")
	mentions(t, arrivedAt(b), "It rises", "fails")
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
	checkpoints := ask[string](b, `" " + JSON.parse(one("#gap-vs-k script").text)[0].series[0].lines.flat().map(p => p.reading[0]).join(" ")`)
	mentions(t, checkpoints, " 50 ", " 100 ", " 200 ", " 500 ")
}

// arrivedAt is the text at the target of the link that was followed, if it is on the screen.
func arrivedAt(b *browser) string {
	return ask[string](b, `[one(":target")].filter(target => {
		const {top} = target.getBoundingClientRect();
		return top > -1 && top < innerHeight;
	})[0]?.innerText`)
}

func checkKeyboard(t *testing.T, b *browser) {
	// Tab leads to the panel from the last button before it.
	ask[any](b, `reveal(one("#gap-vs-k .panels > svg")).then(panel =>
		all("a, button").findLast(e => e.compareDocumentPosition(panel) & Node.DOCUMENT_POSITION_FOLLOWING).focus({preventScroll: true}))`)
	curveOf := func(reading string) string { return strings.Split(reading, "\n")[0] }
	end := b.readByKeys("Tab", "End")
	mentions(t, end, "iteration k: 1000\n")
	b.screenshot("keyboard")
	below := b.readByKeys("Down")
	mentions(t, below, "iteration k: 1000\n")
	if curveOf(below) == curveOf(end) {
		t.Error("Down stays on the curve:", below)
	}
	if before := b.readByKeys("Up", "Left"); before == end || curveOf(before) != curveOf(end) {
		t.Errorf("Left goes from %q to %q", end, before)
	}
	if past := b.readByKeys("Right", "Right"); past != end {
		t.Errorf("Right goes past the end, to %q", past)
	}
	mentions(t, b.readByKeys("Home", "Right"), "iteration k: 2\n")
	if left := b.readByKeys("Escape"); left != "" {
		t.Error("Escape leaves", left)
	}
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
	mentions(t, svg, "subgradient", "oracle")
	if xml.Unmarshal([]byte(svg), new(struct{})) != nil ||
		strings.Contains(svg, "Richardson") {
		t.Error("the SVG is not the figure as it was shown")
	}
	if size, err := png.DecodeConfig(strings.NewReader(saved("png"))); err != nil || size.Width < 1000 {
		t.Error("the PNG:", size, err)
	}

	title := ask[string](b, `document.title`)
	b.open(filepath.Join(b.downloads, "gap-vs-k.svg"))
	b.screenshot("saved")
	type part struct {
		Label                    string
		Left, Top, Width, Height float64
	}
	parts := ask[[]part](b, `all(":root > svg").map(svg => ({Label: svg.getAttribute("aria-label"),
		Left: svg.x.baseVal.value, Top: svg.y.baseVal.value, Width: svg.width.baseVal.value, Height: svg.height.baseVal.value}))`)
	if parts[0].Label != title || parts[0].Height == 0 {
		t.Errorf("the saved figure starts with %+v, and not with %q", parts[0], title)
	}
	const widestGap = 30 // pixels. Entries are 24 apart, and a missing entry or row would leave more
	for i, p := range parts[1:] {
		before := parts[i]
		across, down := p.Left-before.Left-before.Width, p.Top-before.Top-before.Height
		if down > widestGap || down < -1 && across > widestGap {
			t.Errorf("there is a hole between %+v and %+v", before, p)
		}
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
	b.follow("body > .links a")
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

// commandsOf gives the commands with which a report ends.
func commandsOf(report string) string {
	blocks := regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindAllStringSubmatch(report, -1)
	return html.UnescapeString(blocks[len(blocks)-1][1])
}

// The saved results stay true to their claim, so only the new ones can fail it.
func TestTheReportsCommandsNoticeOtherResults(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", `
problem: {objective: sum(x^2), start: [1]}
iterations: 30
runs: [{method: gradient, step: 0.125}]
expect: [{claim: It is low, measure: final, at_most: 1e-4}]
`)
	w.run(0, "run", "a.yaml", "--out", "out")
	saved := w.read("out/config.yaml")
	reproduce := func(status int, step string) string {
		w.write("out/config.yaml", strings.Replace(saved, "0.125", step, 1))
		sh := exec.Command("sh", "-c", commandsOf(w.read("out/report.html")))
		sh.Dir, sh.Env = w.path("out"), append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
		return w.finish(status, sh).stderr
	}
	mentions(t, reproduce(0, "0.125"), "1 of 1 claims hold", "The results agree")
	mentions(t, reproduce(1, "0.2"), "1 of 1 claims hold", "the results differ")
	mentions(t, reproduce(1, "0.01"), "1 of 1 claims failed", "the results differ")
	mentions(t, w.run(2, "check", "--against", "out").stderr, "one folder with another")

	w.run(0, "run", "a.yaml", "--out", "two", "--set", "sweep.iterations=[20, 30]")
	w.run(0, "run", "a.yaml", "--out", "three", "--set", "sweep.iterations=[20, 30, 40]")
	mentions(t, w.run(1, "check", "two", "--against", "three").stdout, "agrees", "there is only three/cells/iterations=40")
}

// zsh takes what is pasted from its input, as an interactive shell does. There, # starts no comment.
func TestTheReportsCommandsCanBePastedIntoZsh(t *testing.T) {
	needs(t, "zsh")
	w := newWorkspace(t)
	w.write("small.yaml", smoothedConfig+"expect: [{claim: It falls, of: smoothed, at_most: 0}]")
	w.write("steps.yaml", strings.Replace(divergingSweep, ", 10/L", "", 1))
	w.run(0, "run", "small.yaml", "steps.yaml")
	for _, dir := range []string{"results/small", "results/steps", "results/steps/cells/runs.descent.step=1-over-L"} {
		commands := commandsOf(w.read(dir + "/report.html"))
		zsh := exec.Command("zsh", "--no-rcs", "--interactive", "--err-exit", "--no-zle")
		zsh.Dir, zsh.Stdin = w.path(dir), strings.NewReader(commands+"\n")
		zsh.Env = append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
		zsh.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it cannot read from a terminal instead
		pasted := w.finish(0, zsh)
		mentions(t, pasted.stderr, "1 of 1 claims hold", "The results agree")
		mentions(t, pasted.stdout, "(again)", "Compared with .")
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
