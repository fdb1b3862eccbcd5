package config

import (
	"errors"
	"fmt"
	"io"
	"os"

	"gopkg.in/yaml.v3"
)

// Load reads the config at path, and applies overrides of the form key.path=value. It never opens the data.
// The error lists every fault with its line.
func Load(path string, overrides []string, cat Catalogue) (*Config, error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no such config; `richex init` writes one", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	return Parse(text, path, overrides, cat)
}

// Parse is Load for a config that has been read. Messages and data files refer to path.
func Parse(text []byte, path string, overrides []string, cat Catalogue) (*Config, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s is past the limit of 1 MB for a config; "+
			"if it is data, `richex init %[1]s` writes a config for it", path)
	}
	r := newReader(source{path, overrides, cat})
	root := r.parse(text, 0)
	if root == nil {
		return nil, r.err()
	}
	if root.Kind != yaml.MappingNode {
		r.faultAt(root.Line, "this is not a config, which has lines such as `data:`, `problem:` and `runs:`; "+
			"`richex init` writes one, also for a data file")
		return nil, r.err()
	}
	root, overridden := r.override(root)
	root = wholeConfig.mapFiles(withWorkdir(root), r.locate)

	sweep := r.readSweep(root, overridden)
	if !r.sound("sweep") {
		return nil, r.err() // the sweep may hold keys that the rest lacks
	}
	root = with(root, "sweep", nil)
	var c *Config
	var err error
	if sweep == nil {
		c, err = r.config(root, false)
	} else {
		sweep.root = root
		c, err = sweep.cell(r, 0)
	}
	if err != nil {
		return nil, err
	}
	c.Sweep, c.remarks = sweep, openingComment(text)
	if err := c.checkFigureQuantities(); err != nil {
		return nil, err
	}
	return c, nil
}

// config reads a tree that has no sweep of its own, though it may be a cell of one.
func (r *reader) config(root *yaml.Node, isCell bool) (*Config, error) {
	c := &Config{written: *r}
	r.read(c, root, "", field{})
	r.complete(c, isCell)
	if err := r.err(); err != nil {
		return nil, err
	}
	return c, nil
}
