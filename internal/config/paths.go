package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// mapFiles is a tree like n, which is written at f, with change applied to the name of each file.
func (f field) mapFiles(n *yaml.Node, change func(name string, line int) string) *yaml.Node {
	return f.walk(n, func(value yaml.Node, f field) yaml.Node {
		if name := strings.TrimSpace(value.Value); f.file && name != "" && !isNull(&value) {
			value.Tag, value.Value = "!!str", change(name, value.Line)
		}
		return value
	})
}

// withWorkdir gives a config that may have a command or load a file, perhaps only in its sweep, the folder for that.
// A copy that is saved elsewhere then still finds the program and the file.
func withWorkdir(root *yaml.Node) *yaml.Node {
	if lookup(root, "workdir") != nil || !mayNeedWorkdir(root) {
		return root
	}
	return with(root, "workdir", scalar(".", 0))
}

var callsLoad = regexp.MustCompile(`\bload\s*\(`)

func mayNeedWorkdir(n *yaml.Node) bool {
	for i, item := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		if isKey && strings.Contains(fold(item.Value), KindCommand) || callsLoad.MatchString(item.Value) || mayNeedWorkdir(item) {
			return true
		}
	}
	return false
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

// relativeTo writes the name of a file for a config in dir.
// It is relative if the two share a folder below the root, so that they can move together.
func relativeTo(dir, name string) string {
	const separator = string(filepath.Separator)
	dir, name = physical(dir), physicalFile(name)
	relative, err := filepath.Rel(dir, name)
	if err != nil || strings.Count(relative, ".."+separator) >= strings.Count(dir, separator) {
		return name
	}
	if strings.HasPrefix(relative, "~") {
		return "./" + filepath.ToSlash(relative)
	}
	return filepath.ToSlash(relative)
}
