//go:build unix

package main

// This file acts as a reader of a page. Each action returns once the event that ends it has come, so none sleeps or polls.
// Only open and follow may navigate, and they run no script until the browser says that it has arrived.

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// A browser is one tab, with a mouse or a finger.
type browser struct {
	t         *testing.T
	session   *session
	tab       string
	pointer   string // mouse or touch
	downloads string
}

type point struct{ X, Y float64 }

var screens = []struct {
	name, pointer string
	width         int
}{{"desktop", "mouse", 1400}, {"phone", "touch", 390}}

// onScreens runs a test in each browser that is installed, on each screen.
func onScreens(t *testing.T, test func(t *testing.T, b *browser)) {
	for name, start := range browsers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, newWorkspace(t))
			for _, screen := range screens {
				t.Run(screen.name, func(t *testing.T) {
					b := &browser{t: t, session: s, pointer: screen.pointer, downloads: t.TempDir()}
					b.tab = s.call(t, "browsingContext.create", object{"type": "tab"})["context"].(string)
					b.call("browsingContext.setViewport", object{"viewport": object{"width": screen.width, "height": 850}})
					s.call(t, "browser.setDownloadBehavior",
						object{"downloadBehavior": object{"type": "allowed", "destinationFolder": b.downloads}})
					test(t, b)
				})
			}
		})
	}
}

// call sends a command about the tab.
func (b *browser) call(method string, params object) object {
	b.t.Helper()
	params["context"] = b.tab
	return b.session.call(b.t, method, params)
}

// helpers are defined for every script.
const helpers = `
const one = selector => document.querySelector(selector), all = selector => [...document.querySelectorAll(selector)];
const frames = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
const reveal = async element => { element.scrollIntoView({block: "center"}); await frames(); return element; };
const seen = element => element.getBoundingClientRect().width > 0;
`

// ask gives the value of an expression, or of the promise that it makes.
func ask[T any](b *browser, expression string, args ...any) (value T) {
	b.t.Helper()
	script := "(async () => {" + helpers + "return JSON.stringify(await (" + fmt.Sprintf(expression, args...) + ") ?? null)})()"
	answer := b.session.call(b.t, "script.evaluate",
		object{"expression": script, "awaitPromise": true, "target": object{"context": b.tab}})
	if err := json.Unmarshal([]byte(answer["result"].(object)["value"].(string)), &value); err != nil {
		b.t.Fatal(expression, err)
	}
	return value
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.call("browsingContext.navigate", object{"url": (&url.URL{Scheme: "file", Path: path}).String(), "wait": "complete"})
}

// perform sends the actions of one device.
func (b *browser) perform(device object) {
	b.t.Helper()
	b.session.events = nil
	b.call("input.performActions", object{"actions": []object{device}})
}

// expect notes the next event of a type in the page. The function that it gives waits until the page has handled that.
func (b *browser) expect(event string) (wait func()) {
	b.t.Helper()
	ask[any](b, `void (window.expected = new Promise(done => addEventListener(%q, done, {once: true})))`, event)
	return func() { ask[any](b, `window.expected.then(frames)`) }
}

// tap moves the pointer to a place, and presses there.
func (b *browser) tap(p point) {
	b.t.Helper()
	b.perform(object{"type": "pointer", "id": b.pointer, "parameters": object{"pointerType": b.pointer}, "actions": []object{
		{"type": "pointerMove", "x": p.X, "y": p.Y}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
	}})
}

// middle scrolls to an element, and gives its middle. It fails the test if something else would be hit there.
func (b *browser) middle(selector string) point {
	b.t.Helper()
	return ask[point](b, `reveal(one(%q)).then(element => {
		const box = element.getClientRects()[0], X = box.left + box.width / 2, Y = box.top + box.height / 2;
		if (!element.contains(document.elementFromPoint(X, Y))) throw Error("it is covered");
		return {X, Y};
	})`, selector)
}

// pointAt moves the mouse there, or taps.
func (b *browser) pointAt(p point) {
	b.t.Helper()
	if b.pointer == "touch" {
		defer b.expect("pointerup")()
		b.tap(p)
		return
	}
	defer b.expect("pointermove")()
	b.perform(object{"type": "pointer", "id": b.pointer, "actions": []object{{"type": "pointerMove", "x": p.X, "y": p.Y}}})
}

// press clicks or taps an element that is no link.
func (b *browser) press(selector string) {
	b.t.Helper()
	p, wait := b.middle(selector), b.expect("click")
	b.tap(p)
	wait()
}

// follow clicks or taps a link, to another page or to a part of this one.
func (b *browser) follow(selector string) {
	b.t.Helper()
	p := b.middle(selector)
	if ask[bool](b, `one(%q).pathname == location.pathname`, selector) {
		defer b.expect("hashchange")()
		b.tap(p)
		return
	}
	b.tap(p)
	b.session.await(b.t, b.tab, loaded)
}

// keys are WebDriver's codes.
var keys = map[string]string{
	"Tab": "\ue004", "Escape": "\ue00c", "End": "\ue010", "Home": "\ue011",
	"Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015",
}

// readByKeys presses keys, and gives what is then read.
func (b *browser) readByKeys(names ...string) string {
	b.t.Helper()
	for _, name := range names {
		wait := b.expect("keyup")
		b.perform(object{"type": "key", "id": "keyboard", "actions": []object{
			{"type": "keyDown", "value": keys[name]}, {"type": "keyUp", "value": keys[name]},
		}})
		wait()
	}
	return b.reading()
}

func (b *browser) reading() string {
	b.t.Helper()
	return ask[string](b, `one("#tip").hidden ? "" : one("#tip").textContent`)
}

// screenshot saves the screen in the folder that RICHEX_SCREENSHOTS names, if it is set, for a person to look at.
func (b *browser) screenshot(name string) {
	b.t.Helper()
	if dir := os.Getenv("RICHEX_SCREENSHOTS"); dir != "" {
		picture, _ := base64.StdEncoding.DecodeString(b.call("browsingContext.captureScreenshot", object{})["data"].(string))
		workspace{b.t, dir}.write(filepath.Join(b.t.Name(), name+".png"), string(picture))
	}
}

// download presses a button, and gives the name and the contents of the file that it saves.
func (b *browser) download(selector string) (name, contents string) {
	b.t.Helper()
	b.press(selector)
	path, _ := b.session.await(b.t, b.tab, downloaded)["filepath"].(string)
	return filepath.Base(path), readFile(b.t, path)
}

// readAt points at a share of the way along the last visible element of a selector, and gives what is then read.
func (b *browser) readAt(selector string, share float64) string {
	b.t.Helper()
	b.pointAt(ask[point](b, `reveal(all(%q).findLast(seen)).then(path =>
		path.getPointAtLength(%g * path.getTotalLength()).matrixTransform(path.getScreenCTM()))
		.then(p => ({X: p.x, Y: p.y}))`,
		selector, share))
	return b.reading()
}

// curve selects the line of the curve that a figure's legend names.
func (b *browser) curve(figure, label string) string {
	b.t.Helper()
	class := ask[string](b, `one(%q).dataset.curve`, fmt.Sprintf(`#%s .key[aria-label^=%q]`, figure, label))
	return fmt.Sprintf(`#%s .curve.%s path[fill=none]:not([stroke-width="0.7"])`, figure, class)
}
