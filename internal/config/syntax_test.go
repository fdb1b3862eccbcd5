package config

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestJSONAndYAML12(t *testing.T) {
	want := mustParse(t, minimal+"title: 😀 a/b")
	const asJSON = `{"title": "\ud83d\uDE00 a\/b", "data": "a.svm", "problem": "squared", ` +
		`"runs": [{"method": "gradient", "step": "1\/L"}]}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asJSON)
	equal(t, err, nil)
	for _, text := range []string{
		asJSON, utf16, "\t" + asJSON + "\n\t\n", "# a comment\n" + asJSON,
		"%YAML 1.2\n---\n" + minimal + `title: "😀 a\/b"`,
		"\ufeff%YAML 1.2 # new\r\n---\r\n" + asJSON + "\r\n...\r\n",
	} {
		got := mustParse(t, text)
		got.remarks = nil
		equal(t, got, want)
	}
	refused(t, "%YAML 1.2\n---\n"+minimal+"sede: 1", "c.yaml:6|seed")
}

func TestABackslashEscapesOnlyInDoubleQuotes(t *testing.T) {
	for text, want := range map[string]string{
		`a\/b`: `a\/b`, `'\ud83d\ude00\/'`: `\ud83d\ude00\/`, `"a\\/b"`: `a\/b`, `"a\\\/b"`: `a\/b`, "|\n  \\/": `\/`,
	} {
		equal(t, mustParse(t, minimal+"title: "+text).Title, want)
	}
}

func TestParamsDifferByCase(t *testing.T) {
	for text, faults := range map[string]int{
		"Params: {l: 1, L: 2}":                  0,
		"params: {l: 1, <<: {L: 2, l: 3}}":      0,
		"runs.0.params: [{l: 1, L: 2}]":         0,
		"params: {l: 1, l: 2}":                  1,
		"params: {l: {from: 1, From: 2}, L: 2}": 1,
		"problem: {l1: 1, L1: 2}":               1,
	} {
		r := newReader(source{})
		root := r.parse([]byte(text), 0)
		if len(r.faults) != faults || faults == 0 && len(itemsOf(root.Content[1])[0].Content) != 4 {
			t.Errorf("%s: %v", text, r.err())
		}
	}
}

func savedHas(t *testing.T, c *Config, parts ...string) {
	t.Helper()
	text, err := c.YAML(".")
	equal(t, err, nil)
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
	equal(t, reread(t, c, ".", catalogue).Fingerprint(), c.Fingerprint())
}

func TestSavedNumbersAreNumbersInBothVersions(t *testing.T) {
	const text = header + "runs: [{method: sgd, step: [1e-7, 1e-7/L]}, {method: ridge, lambda: 1e21}]\n" +
		"iterations: 010\n"
	overrides := []string{"problem.l2=1e-5", "seed=9007199254740993"}
	parts := []string{"l2: 1.0e-05", "[1.0e-07, 1e-", "lambda: 1.0e+21", "iterations: 10\n", "seed: 9007199254740993\n"}
	savedHas(t, mustParse(t, text, overrides...), parts...)

	c := mustParse(t, text+`sweep:
  data.test_fraction: {from: 1e-6, to: 1e-5, points: 2}
  title, checkpoints, save_iterates: [[1e3, 1e3, yes], [no, 2^3, no]]`, overrides...)
	savedHas(t, c, append(parts, "[1.0e-06, 1.0e-05]", `[["1e3", 1000, yes], ["no", 8, no]]`)...)
	for cell := range c.Sweep.Len() {
		equal(t, reread(t, c, ".", catalogue).Sweep.Values(cell), c.Sweep.Values(cell))
	}
}

func TestSavedTextIsTextInBothVersions(t *testing.T) {
	for _, word := range []string{"No", "y", "ON", "1e3", "1e999", "010", "0o17", "0x1F", "1_000", "1:30", ".inf", "=",
		"<<",
		"2001-12-14", "2001-12-14 21:59:43.10 -5", "true"} {
		for _, sweep := range []string{"", "sweep: {seed: [1, 2]}"} {
			savedHas(t, mustParse(t, minimal+"title: "+word+"\n"+sweep), `title: "`+word+`"`)
		}
	}
}

func TestSlipsAreNamed(t *testing.T) {
	refused(t, "```yaml\n"+minimal+"```", "line 1 is a Markdown fence")
	refused(t, "{\n// the data\n\"data\": \"a.svm\" // mine\n\"seed\": 1}", "line 2 has a comment")
	refused(t, minimal+"seed:\u00a02\nrepeats: 1", "line 4 has a no-break space")
	refused(t, minimal+"sweep:\n\tseed: [1]", "line 5 is indented with a tab")
}
