package config

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// firstLineOf is the path under which a reader keeps the line on which a formula's text starts.
// With it, report names the line in the file of a Flaw inside a Formula or an Expression.
func firstLineOf(path string) string { return path + ".1" }

func (r *reader) noteFirstLine(n *yaml.Node, path string) {
	r.lines[firstLineOf(path)] = n.Line
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && n.Line > 0 {
		r.lines[firstLineOf(path)]++ // the text starts below the |
	}
}

// decode takes a text, or a list of lines.
func (f *Formula) decode(r *reader, n *yaml.Node, path string) {
	var lines []string
	for _, item := range itemsOf(n) {
		if _, ok := r.text(item, path); ok {
			lines = append(lines, item.Value)
		}
	}
	*f = Formula(strings.Join(lines, "\n"))
	r.noteFirstLine(n, path)
}

// An Expression is the text of a formula that has a value. A config may also write it as a number or a list:
// 2^-1 becomes "0.5", and [1, pi] becomes "[1, pi]".
type Expression string

func (e *Expression) decode(r *reader, n *yaml.Node, path string) {
	*e = Expression(r.expression(n, path))
	r.noteFirstLine(n, path)
}

func (r *reader) expression(n *yaml.Node, path string) string {
	if n.Kind == yaml.SequenceNode {
		var items []string
		for _, item := range n.Content {
			items = append(items, r.expression(item, path))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if n.Kind == yaml.MappingNode || isNull(n) {
		r.refuse(path, "needs a formula, a number or a list of numbers; put a formula that has : or starts with { in quotes")
	}
	if number, isNumber := plainNumber(n.Value); isNumber {
		return number
	}
	return n.Value // with its blank lines, which count in messages
}

// MarshalYAML writes a list as a list if that reads back as the same text, and anything else as text.
func (e Expression) MarshalYAML() (any, error) {
	r := newReader(source{})
	if list := r.parse([]byte(e), 0); list != nil && r.expression(list, "") == string(e) && r.err() == nil {
		return list, nil
	}
	return string(e), nil
}
