package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxSweptKeys = 50

// readSweep returns nil if there is no sweep, or a faulty one.
func (r *reader) readSweep(root *yaml.Node, overridden map[int][]address) *Sweep {
	n := lookup(root, "sweep")
	if n == nil {
		return nil
	}
	r.lines["sweep"] = n.Line
	if n.Kind != yaml.MappingNode {
		r.refuse("sweep", "needs keys with their values, such as {problem.l1: [0.1, 0.01], seed: [1, 2, 3]}")
		return nil
	}
	s, keyCount := &Sweep{source: r.source, cells: 1}, 0
	for name, values := range pairsOf(n) {
		if isNull(values) {
			continue
		}
		r.lines["sweep"] = name.Line
		keyCount += 1 + strings.Count(name.Value, ",")
		if keyCount > maxSweptKeys {
			r.refuse("sweep", "is past the limit of %d keys", maxSweptKeys)
			return nil
		}
		keys, err := r.readAxis(root, name, values)
		if err != nil {
			r.refuse("sweep", "%v", err)
		}
		if keys == nil {
			continue
		}
		s.axes = append(s.axes, keys)
		s.cells *= len(keys[0].values)
		if s.cells > MaxCells {
			r.refuse("sweep", "has at least %d cells, past the limit of %d; split it", s.cells, MaxCells)
			return nil
		}
	}
	r.refuseOverlaps(slices.Concat(s.axes...), overridden)
	if len(s.axes) == 0 || !r.sound("sweep") {
		return nil
	}
	return s
}

// readAxis reads the keys that name joins by commas, and their values.
// It returns neither keys nor an error if the sweep is already refused and the values are missing.
func (r *reader) readAxis(root, name, n *yaml.Node) (keys axis, err error) {
	for key := range strings.SplitSeq(name.Value, ",") {
		key = strings.TrimSpace(key)
		addresses, err := r.resolve(root, key)
		if err == nil && addresses[0][0] == "sweep" {
			err = errors.New("a sweep cannot vary itself")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", shorten(key), err)
		}
		keys = append(keys, sweptKey{name: key, line: name.Line, addresses: addresses, field: addresses[0].field()})
	}
	items := itemsOf(n)
	if n.Kind == yaml.MappingNode {
		items, keys[0].counted = r.readRange(n, keys[0]), lookup(n, "points") == nil
	}
	if len(items) == 0 && r.sound("sweep") {
		return nil, fmt.Errorf("%s has no values; list some", shorten(name.Value))
	} else if len(items) == 0 {
		return nil, nil
	}
	for _, item := range items {
		tuple := itemsOf(item)
		if len(keys) == 1 {
			tuple = []*yaml.Node{item}
		} else if len(tuple) != len(keys) {
			return nil, fmt.Errorf("%s needs a list of lists of %d values, one for each key, such as [[a, 1], [b, 2]]",
				shorten(name.Value), len(keys))
		}
		for i, value := range tuple {
			keys[i].values = append(keys[i].values, keys[i].field.mapFiles(value, r.locate))
		}
	}
	labels := make([][]string, len(items)) // at each position, one for each key
	for i, key := range keys {
		keys[i].labels = labelsOf(key.values, key.field)
		for position, label := range keys[i].labels {
			labels[position] = append(labels[position], label)
		}
	}
	seen := map[string]bool{}
	for _, tuple := range labels {
		id := fmt.Sprintf("%q", tuple)
		if seen[id] {
			return nil, fmt.Errorf("%s has the value %s twice; keep one", shorten(name.Value), shorten(strings.Join(tuple, ", ")))
		}
		seen[id] = true
	}
	return keys, nil
}

// readRange reads {from, to, points}, a geometric grid that is rounded for a count, or {from, to}, every whole number between.
func (r *reader) readRange(n *yaml.Node, key sweptKey) (items []*yaml.Node) {
	path := "sweep." + key.name
	r.lines[path] = n.Line
	switch {
	case lookup(n, "from") == nil && lookup(n, "to") == nil:
		r.refuse("sweep", "%s needs a list, {from, to} or {from, to, points}; write nested keys with dots, as in problem.l1",
			shorten(key.name))
	case lookup(n, "points") != nil:
		var steps Steps // which include plain numbers
		r.read(&steps, n, path, field{})
		for i := range steps {
			if key.field.typ.Kind() == reflect.Int {
				steps[i].Factor = math.Round(steps[i].Factor)
			}
		}
		for _, step := range slices.Compact(steps) {
			items = append(items, scalar(step.String(), n.Line))
		}
	default:
		var ends struct {
			From int64 `yaml:"from" is:"required" range:"[-1e15,1e15]" doc:"The first whole number."`
			To   int64 `yaml:"to" is:"required" range:"[-1e15,1e15]" doc:"The last whole number."`
		}
		r.read(&ends, n, path, field{})
		for i := ends.From; i <= ends.To && len(items) <= MaxCells && r.sound(path); i++ {
			items = append(items, scalar(strconv.FormatInt(i, 10), n.Line))
		}
	}
	return items
}

// refuseOverlaps refuses a value that is swept twice, or swept although an override sets it.
func (r *reader) refuseOverlaps(keys []sweptKey, overridden map[int][]address) {
	for i, key := range keys {
		r.lines["sweep"] = key.line
		for _, earlier := range keys[:i] {
			if covers(key.addresses, earlier.addresses) || covers(earlier.addresses, key.addresses) {
				r.refuse("sweep", "%s and %s set the same value; keep one", earlier.name, key.name)
			}
		}
		for line, addresses := range overridden {
			if covers(key.addresses, addresses) {
				r.lines["sweep"] = line
				r.refuse("sweep", "it varies %s, which would undo this; "+
					"use --set 'sweep.%[1]s=[VALUE]', or --set sweep=null for one experiment", key.name)
			}
		}
	}
}

// covers reports whether one of the inner addresses lies at or below one of the outer ones.
func covers(outer, inner []address) bool {
	return slices.ContainsFunc(outer, func(a address) bool {
		return slices.ContainsFunc(inner, func(b address) bool {
			return len(a) <= len(b) && slices.EqualFunc(a, b[:len(a)], strings.EqualFold)
		})
	})
}
