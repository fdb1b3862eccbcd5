package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

// YAML is the text of a config that, saved in dir, describes the same experiment.
// A single experiment has every default filled in; a sweep has them in its cells.
func (c *Config) YAML(dir string) ([]byte, error) {
	move := func(name string, _ int) string { return relativeTo(dir, name) }
	if c.Sweep != nil {
		return marshal(c.Sweep.tree(move))
	}
	var root yaml.Node
	if err := root.Encode(c); err != nil {
		return nil, err
	}
	runs := itemsOf(lookup(&root, "runs"))
	for i, run := range c.Runs {
		for _, key := range run.unread {
			runs[i] = with(runs[i], key, nil)
		}
	}
	return marshal(mapFiles(&root, "", move))
}

func marshal(root *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return text.Bytes(), err
}

// Identity is equal for two configs that have the same Fingerprint and name the same data files.
func (c *Config) Identity() string {
	identity := c.Fingerprint()
	for _, name := range c.Data.Files() {
		identity += "\x00" + physicalFile(name)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(identity)))
}

// Fingerprint is a hash of all that shapes the results and the report, except the data files' names and contents.
func (c *Config) Fingerprint() string {
	anywhere := *c
	for _, name := range []*string{&anywhere.Data.File, &anywhere.Data.TestFile} {
		if *name != "" {
			*name = "file"
		}
	}
	text, _ := json.Marshal(anywhere) // it holds only finite numbers and text
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
