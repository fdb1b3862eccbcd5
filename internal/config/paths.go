package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// namesFile reports whether a single value at this dotted path is a data file.
func namesFile(path string) bool {
	return path == "data" || path == "data.file" || path == "data.test_file"
}

// mapFiles is a tree like n, which lies at path, with change applied to the name of each data file.
func mapFiles(n *yaml.Node, path string, change func(name string, line int) string) *yaml.Node {
	out := *n
	switch {
	case n.Kind == yaml.ScalarNode && namesFile(path) && !isNull(n) && strings.TrimSpace(n.Value) != "":
		out.Tag, out.Value = "!!str", change(strings.TrimSpace(n.Value), n.Line)
	case n.Kind == yaml.MappingNode && (path == "" || path == "data"):
		out.Content = slices.Clone(n.Content)
		for i := 0; i < len(n.Content); i += 2 {
			out.Content[i+1] = mapFiles(n.Content[i+1], child(path, fold(n.Content[i].Value)), change)
		}
	}
	return &out
}

// locate makes a file's name ready to open: it is relative to the config, or in an override to the working directory.
func (s source) locate(name string, line int) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	dir := filepath.Dir(s.path)
	switch {
	case line < 0 || filepath.IsAbs(name):
		return name
	case strings.HasPrefix(name, "..") && dir != ".":
		dir = physical(dir) // Join would cancel .. against a link's name
	}
	return filepath.Join(dir, name)
}

// physical is the absolute path without links, also of a folder that does not exist yet.
func physical(path string) string {
	if !filepath.IsAbs(path) {
		if dir, err := os.Getwd(); err == nil {
			path = filepath.Join(physical(dir), path)
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if above := filepath.Dir(path); above != path {
		return filepath.Join(physical(above), filepath.Base(path))
	}
	return path
}

// physicalFile keeps a file's own name, even if that is a link.
func physicalFile(name string) string {
	return filepath.Join(physical(filepath.Dir(name)), filepath.Base(name))
}

// relativeTo writes the name of a file for a config in dir. It is relative if the two share a folder, so that they can move together.
func relativeTo(dir, name string) string {
	dir, name = physical(dir), physicalFile(name)
	relative, err := filepath.Rel(dir, name)
	if separator := string(filepath.Separator); err != nil || strings.Count(relative, ".."+separator) >= strings.Count(dir, separator) {
		return name
	}
	if strings.HasPrefix(relative, "~") {
		return "./" + filepath.ToSlash(relative)
	}
	return filepath.ToSlash(relative)
}
