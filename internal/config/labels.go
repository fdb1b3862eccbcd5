package config

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// labelsOf writes the values of a swept key as short text that does not depend on how they were spelt, or on where the config lies.
// A data file keeps only as many of its folders as tell it from the others.
func labelsOf(values []*yaml.Node, path string) []string {
	tails := map[string]map[string]bool{} // the files that end in each tail
	full := map[string]string{}
	for _, value := range values {
		mapFiles(value, path, func(name string, _ int) string {
			full[name] = filepath.ToSlash(physicalFile(name))
			for _, tail := range tailsOf(full[name]) {
				if tails[tail] == nil {
					tails[tail] = map[string]bool{}
				}
				tails[tail][full[name]] = true
			}
			return name
		})
	}
	labels := make([]string, len(values))
	for i, value := range values {
		labels[i] = label(mapFiles(value, path, func(name string, _ int) string {
			own := tailsOf(full[name])
			return own[max(slices.IndexFunc(own, func(tail string) bool { return len(tails[tail]) == 1 }), 0)]
		}), namesFile(path))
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
		for pair := range slices.Chunk(n.Content, 2) {
			parts = append(parts, fold(pair[0].Value)+": "+label(pair[1], verbatim))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	text := strings.TrimSpace(n.Value)
	if verbatim {
		return text
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(whole, 10)
	}
	if x, err := parseNumber(text); err == nil {
		return formatNumber(x)
	}
	return text
}
