package scene

import (
	"html"
	"strings"
	"unicode"

	"richex/internal/system/mathtext"
)

// Styles are switched by noncharacters, which Unicode reserves for such use, so no user's text is taken for markup.
const (
	styleBase = '\uFDD0' // plus a style
	italic    = rune(mathtext.Italic)
	raised    = rune(mathtext.Raised)
	lowered   = rune(mathtext.Lowered)
	allStyles = italic | raised | lowered
)

// Math sets a label's formulas, as package mathtext reads them. Text that must stay text is joined to the result.
func Math(label string) string {
	spans, _ := mathtext.Parse(label) // a user's label is checked where it is read
	var out strings.Builder
	var current mathtext.Style
	for _, s := range append(spans, mathtext.Span{}) {
		if s.Style != current {
			out.WriteRune(styleBase + rune(s.Style))
			current = s.Style
		}
		out.WriteString(s.Text)
	}
	return out.String()
}

// A span is text in one style.
type span struct {
	text  string
	style rune
}

func parse(text string) (spans []span) {
	var current strings.Builder
	var style rune
	for _, r := range text + string(styleBase) {
		switch {
		case r >= styleBase && r <= styleBase+allStyles:
			if current.Len() > 0 {
				spans = append(spans, span{current.String(), style})
			}
			current.Reset()
			style = r - styleBase
		case unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF: // XML forbids these
			current.WriteByte(' ')
		default:
			current.WriteRune(r)
		}
	}
	return spans
}

// Plain is a label without its styles, with ^ before what is raised.
func Plain(text string) string {
	var out strings.Builder
	var previous rune
	for _, s := range parse(text) {
		if s.style&^previous&raised != 0 && s.text != "*" {
			out.WriteByte('^')
		}
		out.WriteString(s.text)
		previous = s.style
	}
	return out.String()
}

// HTML is a label with its styles as tags.
func HTML(text string) string {
	var out strings.Builder
	for _, s := range parse(text) {
		part := html.EscapeString(s.text)
		for i, tag := range []string{"i", "sup", "sub"} { // in the order of the styles
			if s.style&(1<<i) != 0 {
				part = "<" + tag + ">" + part + "</" + tag + ">"
			}
		}
		out.WriteString(part)
	}
	return out.String()
}
