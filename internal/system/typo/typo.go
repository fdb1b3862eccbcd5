// Package typo guesses which valid name a mistyped one stands for.
package typo

import (
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize/english"
)

// Advice says what to write in place of name: "did you mean step?", or else "use a, b or c".
func Advice(name string, valid []string) string {
	if meant := Meant(name, valid); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "use " + english.WordSeries(valid, "or")
}

var separators = strings.NewReplacer("-", "_", " ", "_")

// Meant is the valid name that is fewest edits away from name, or "" if none is close.
// Close is one edit, and one more for every three letters, but never so many that nothing of the valid name is left.
// Letter case does not count, nor - against _.
func Meant(name string, valid []string) (meant string) {
	fold := func(text string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(text))) }
	name = fold(name)
	mostEdits := 1 + len(name)/3
	for _, candidate := range valid {
		edits := levenshtein.ComputeDistance(name, fold(candidate))
		if edits <= mostEdits && edits < len(candidate) {
			meant, mostEdits = candidate, edits-1
		}
	}
	return meant
}
