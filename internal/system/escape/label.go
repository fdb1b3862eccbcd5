package escape

import (
	"regexp"
	"strings"
)

// noFormula matches a number, or signs alone.
var noFormula = regexp.MustCompile(`^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+/]+)$`)

// Label is Cell for the name of a class. No one undoes it, so it changes only what a spreadsheet would evaluate:
// -1, + and 'no' stay as they are.
func Label(text string) string {
	if noFormula.MatchString(text) || strings.HasPrefix(text, "'") {
		return text
	}
	return Cell(text)
}
