package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// labelsOf writes the values of a swept key as short text that does not depend on how they were spelt, or on where the config lies.
// A data file keeps only as many of its folders as tell it from the others.
func labelsOf(values []*yaml.Node, f field) (labels []string) {
	full := map[string]string{} // the whole path for each name of a file
	for _, value := range values {
		f.mapFiles(value, func(name string, _ int) string {
			full[name] = filepath.ToSlash(physicalFile(name))
			return name
		})
	}
	ending := map[string]int{} // how many of the files end in each tail
	for _, file := range slices.Compact(slices.Sorted(maps.Values(full))) {
		for _, tail := range tailsOf(file) {
			ending[tail]++
		}
	}
	shortest := func(name string, _ int) string {
		tails := tailsOf(full[name])
		return tails[max(slices.IndexFunc(tails, func(tail string) bool { return ending[tail] == 1 }), 0)]
	}
	for _, value := range values {
		labels = append(labels, label(f.mapFiles(value, shortest), f.lone().file))
	}
	return labels
}

// tailsOf /a/b is b, a/b and /a/b.
func tailsOf(name string) (tails []string) {
	for i := len(name) - 1; i >= 0; i-- {
		if name[i] == '/' {
			tails = append(tails, name[i+1:])
		}
	}
	return append(tails, name)
}

// label writes a value on one line. Unless it is verbatim, as the name of a file is, numbers get their plain spelling.
func label(n *yaml.Node, verbatim bool) string {
	var parts []string
	switch {
	case isNull(n):
		return "null"
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, label(item, verbatim))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == yaml.MappingNode:
		for key, value := range pairsOf(n) {
			parts = append(parts, fold(key.Value)+": "+label(value, verbatim))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case verbatim:
		return strings.TrimSpace(n.Value)
	}
	text, _ := plainNumber(n.Value)
	return text
}
