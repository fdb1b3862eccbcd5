package config

import (
	"slices"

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
	addresses []address // one, or one for each run
	field     field     // at those addresses
	values    []*yaml.Node
	labels    []string
	counted   bool // written {from, to}
}

// Len is the number of cells.
func (s *Sweep) Len() int { return s.cells }

// Keys names the swept keys, in the config's order.
func (s *Sweep) Keys() []string { return slices.Concat(s.axes...).names() }

func (keys axis) names() (names []string) {
	for _, key := range keys {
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

// visit calls each for every key, with the position of the value that it has in a cell.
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
		root = r.setAll(root, key.addresses, key.values[position], key.line, "sweep: "+key.name+": ")
	})
	return r.config(root, true)
}
