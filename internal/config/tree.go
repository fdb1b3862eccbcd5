package config

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxSize is the most bytes in a config, with its aliases expanded.
const MaxSize = 1 << 20

// maxDepth stops an alias that contains itself. No config nests a third as deep.
const maxDepth = 32

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// parse reads one YAML document into a tree without aliases, merges or repeated keys. It returns nil after a fatal fault.
// If line is not 0, every node gets it. Trees share their nodes, and so are never changed.
func (r *reader) parse(text []byte, line int) *yaml.Node {
	text = forParser(text)
	root := null(0)
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return r.expandAll(root, line)
		case err != nil:
			parts := syntaxError.FindStringSubmatch(err.Error())
			if line == 0 {
				line, _ = strconv.Atoi(parts[1])
			}
			r.faultAt(line, "not valid YAML: %s; %s", parts[2], syntaxAdvice(text))
			return nil
		case isNull(root):
			root = document.Content[0]
		case !isNull(document.Content[0]):
			r.faultAt(document.Line, "a second YAML document starts here; keep one experiment to a file")
			return nil
		}
	}
}

// An expansion replaces aliases and merges by what they stand for.
type expansion struct {
	*reader
	line int // for every node, unless it is 0
	room int // bytes left
}

func (r *reader) expandAll(root *yaml.Node, line int) *yaml.Node {
	e := expansion{r, line, MaxSize}
	root = e.expand(root, 0, false)
	if e.room < 0 {
		r.faults = []fault{{line, "with its aliases expanded the config is past the limit of 1 MB, or contains itself"}}
		return nil
	}
	return root
}

// holdsUserNames reports whether the keys under this one, which a sweep may write with dots, are the user's own names.
// Those differ by their case.
func holdsUserNames(key string) bool { return strings.HasSuffix("."+fold(key), ".params") }

// expand copies n without its aliases. If userNames is set, its keys are compared exactly as they are spelt.
func (e *expansion) expand(n *yaml.Node, depth int, userNames bool) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	out := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Style: n.Style &^ yaml.TaggedStyle, Value: unmasked(n), Line: cmp.Or(e.line, n.Line)}
	e.room -= len(n.Value) + 1
	if depth > maxDepth {
		e.room = -1
	}
	for i, item := range n.Content {
		if e.room < 0 {
			return out
		}
		inner := userNames
		if n.Kind == yaml.MappingNode && i%2 == 1 && out.Content[i-1].Tag != "!!merge" {
			inner = !userNames && holdsUserNames(out.Content[i-1].Value)
		}
		out.Content = append(out.Content, e.expand(item, depth+1, inner))
	}
	if out.Kind == yaml.MappingNode {
		out.Content = e.distinct(out, userNames)
	}
	return out
}

// distinct refuses repeated keys, and fills in those of merged (<<) mappings.
func (e *expansion) distinct(n *yaml.Node, userNames bool) (kept []*yaml.Node) {
	nameOf := fold
	if userNames {
		nameOf = strings.TrimSpace
	}
	lines := map[string]int{}
	merged := mapping(0)
	for key, value := range pairsOf(n) {
		first, repeated := lines[nameOf(key.Value)]
		switch {
		case key.Tag == "!!merge":
			for _, other := range itemsOf(value) {
				if other.Kind != yaml.MappingNode {
					e.faultAt(key.Line, "<< needs a mapping, such as *name")
					continue
				}
				merged.Content = append(merged.Content, other.Content...)
			}
		case repeated && first < 0: // in an override, which has no lines
			e.faultAt(key.Line, "%s is given twice; keep one", shorten(key.Value))
		case repeated:
			e.faultAt(key.Line, "%s is given twice, on line %d and on line %d; keep one", shorten(key.Value), first, key.Line)
		default:
			lines[nameOf(key.Value)] = key.Line
			kept = append(kept, key, value)
		}
	}
	for key, value := range pairsOf(merged) {
		if _, set := lines[nameOf(key.Value)]; !set {
			lines[nameOf(key.Value)] = key.Line
			kept = append(kept, key, value)
		}
	}
	return kept
}

func scalar(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: line}
}

func null(line int) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: line} }

func mapping(line int) *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Line: line} }

func isNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// itemsOf takes a lone value as a list of one.
func itemsOf(n *yaml.Node) []*yaml.Node {
	switch {
	case isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

// pairsOf yields the keys of a mapping with their values.
func pairsOf(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// find is the place of key in a mapping's Content, or −1. The exact spelling wins, as params may have both l and L.
func find(n *yaml.Node, key string) int {
	if n == nil || n.Kind != yaml.MappingNode {
		return -1
	}
	found := -1
	for i := 0; i < len(n.Content); i += 2 {
		if name := n.Content[i].Value; name == key || found < 0 && fold(name) == fold(key) {
			found = i
		}
	}
	return found
}

// lookup is the value of key in a mapping, or nil.
func lookup(n *yaml.Node, key string) *yaml.Node {
	if i := find(n, key); i >= 0 && !isNull(n.Content[i+1]) {
		return n.Content[i+1]
	}
	return nil
}

// with is a mapping like n in which key has the value; nil removes the key.
func with(n *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	out := *n
	out.Content = slices.Clone(n.Content)
	switch i := find(n, key); {
	case i >= 0 && value == nil:
		out.Content = slices.Delete(out.Content, i, i+2)
	case i >= 0:
		out.Content[i], out.Content[i+1] = scalar(key, value.Line), value
	case value != nil:
		out.Content = append(out.Content, scalar(key, value.Line), value)
	}
	return &out
}
