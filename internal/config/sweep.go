package config

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxCells is the most cells in a sweep.
const MaxCells = 100_000

// A Sweep is every combination of its axes' values. Cells are numbered with the last axis varying fastest,
// and are built on demand.
type Sweep struct {
	source source
	root   *yaml.Node // the config without its sweep
	axes   []axis
	cells  int
}

// An axis is keys that vary together: each has one value for each position.
type axis []sweptKey

type sweptKey struct {
	name      string
	line      int
	addresses []address
	values    []*yaml.Node
	labels    []string
	counted   bool // written {from, to}
}

// Len is the number of cells.
func (s *Sweep) Len() int { return s.cells }

// Keys names the swept keys, in the config's order.
func (s *Sweep) Keys() (names []string) {
	for _, key := range slices.Concat(s.axes...) {
		names = append(names, key.name)
	}
	return names
}

// Axes groups the indices of the Keys that vary together.
func (s *Sweep) Axes() [][]int {
	axes, next := make([][]int, len(s.axes)), 0
	for i, keys := range s.axes {
		for range keys {
			axes[i] = append(axes[i], next)
			next++
		}
	}
	return axes
}

// Values is the value of each of Keys in a cell, as text. No two cells have the same.
func (s *Sweep) Values(cell int) (labels []string) {
	s.visit(cell, func(key sweptKey, position int) { labels = append(labels, key.labels[position]) })
	return labels
}

func (s *Sweep) visit(cell int, each func(key sweptKey, position int)) {
	stride := s.cells
	for _, keys := range s.axes {
		size := len(keys[0].values)
		stride /= size
		for _, key := range keys {
			each(key, cell/stride%size)
		}
	}
}

// Cell is the config of one cell.
func (s *Sweep) Cell(cell int) (*Config, error) { return s.cell(newReader(s.source), cell) }

func (s *Sweep) cell(r *reader, cell int) (*Config, error) {
	root := s.root
	s.visit(cell, func(key sweptKey, position int) {
		for _, at := range key.addresses {
			if tree, err := set(root, at, key.values[position]); err != nil {
				r.faultAt(key.line, "sweep: %s: %v", key.name, err)
			} else {
				root = tree
			}
		}
	})
	return r.config(root, true)
}

// tree is the whole config, with change applied to the name of each data file.
func (s *Sweep) tree(change func(name string, line int) string) *yaml.Node {
	sweep := &yaml.Node{Kind: yaml.MappingNode}
	for _, keys := range s.axes {
		var names []string
		for _, key := range keys {
			names = append(names, key.name)
		}
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for position := range keys[0].values {
			tuple := &yaml.Node{Kind: yaml.SequenceNode}
			for _, key := range keys {
				tuple.Content = append(tuple.Content, spellNulls(mapFiles(key.values[position], key.path(), change)))
			}
			if len(keys) == 1 {
				tuple = tuple.Content[0]
			}
			list.Content = append(list.Content, tuple)
		}
		if first, last := keys[0].labels[0], keys[0].labels[len(keys[0].labels)-1]; len(keys) == 1 && keys[0].counted {
			list = &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
			list = with(with(list, "from", scalar(first, 0)), "to", scalar(last, 0))
		}
		sweep.Content = append(sweep.Content, scalar(strings.Join(names, ", "), 0), list)
	}
	return with(spellNulls(mapFiles(s.root, "", change)), "sweep", sweep)
}

// spellNulls writes null for values that were left empty, which yaml.v3 would turn into empty text inside brackets.
func spellNulls(n *yaml.Node) *yaml.Node {
	out := *n
	if out.Content = nil; isNull(n) {
		out.Value, out.Style = "null", 0
	}
	for _, item := range n.Content {
		out.Content = append(out.Content, spellNulls(item))
	}
	return &out
}

func (k sweptKey) path() string { return strings.Join(k.addresses[0], ".") }
