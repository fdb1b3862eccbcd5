package results

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

func TestFileNamesHaveAHashOnlyWhereTheyWouldCollide(t *testing.T) {
	want := map[string]string{
		"Halpern": "halpern", "step 0.5/L": "step_0.5_l", "../x": "x",
		"adam": "adam", "Adam": FileName("Adam"), "a b": FileName("a b"), "a/b": FileName("a/b"),
	}
	if got := FileNames([]string{"Halpern", "Halpern", "step 0.5/L", "../x", "Adam", "adam", "a b", "a/b"}); !maps.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestFileNamesAreSafeAloneAndDistinctTogether(t *testing.T) {
	texts := []string{
		"", ".", "..", "../x", "x", "X", "a b", "a_b", `a\b`, "CON", "nul.txt", "-rf", "$(x)", "σ", "ς", "ß", "ss", "\xff",
		strings.Repeat("é", 300), strings.Repeat("é", 301),
	}
	together, seen := FileNames(texts), map[string]string{}
	for _, text := range texts {
		for _, name := range []string{together[text], FileNames([]string{text})[text]} {
			if !filepath.IsLocal(name) || len(name) > 100 || strings.ContainsAny(name[:1], ".-") ||
				strings.ContainsAny(name, `/\$ `) || windowsDevice.MatchString(name) {
				t.Errorf("%q became %q", text, name)
			}
		}
		capitals := strings.ToUpper(strings.ReplaceAll(together[text], "ß", "ss"))
		if other, taken := seen[capitals]; taken {
			t.Errorf("%q and %q both became %q", other, text, capitals)
		}
		seen[capitals] = text
	}
}
