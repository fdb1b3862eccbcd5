package config

import (
	"bytes"
	"errors"
	"reflect"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// YAML is the text of a config that, saved in dir, describes the same experiment.
// A single experiment has every default filled in; a sweep has them in its cells.
func (c *Config) YAML(dir string) ([]byte, error) {
	if c.Sweep != nil {
		sweep := mapping(0)
		for _, keys := range c.Sweep.axes {
			sweep.Content = append(sweep.Content, scalar(strings.Join(keys.names(), ", "), 0), keys.saved(dir))
		}
		return marshal(with(wholeConfig.saved(c.Sweep.root, dir), "sweep", sweep), c.remarks...)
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
	return marshal(wholeConfig.saved(&root, dir), c.remarks...)
}

// marshal writes a tree below some lines of comment.
func marshal(root *yaml.Node, remarks ...string) ([]byte, error) {
	var text bytes.Buffer
	for _, remark := range remarks {
		text.WriteString("# " + remark + "\n")
	}
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return text.Bytes(), err
}

// saved is the axis's values as a config in dir writes them.
func (keys axis) saved(dir string) *yaml.Node {
	if labels := keys[0].labels; keys[0].counted && !keys[0].field.lone().file { // files need their paths
		ends := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		return with(with(ends, "from", scalar(labels[0], 0)), "to", scalar(labels[len(labels)-1], 0))
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for position := range keys[0].values {
		tuple := &yaml.Node{Kind: yaml.SequenceNode}
		for _, key := range keys {
			tuple.Content = append(tuple.Content, key.field.saved(key.values[position], dir))
		}
		if len(keys) == 1 {
			tuple = tuple.Content[0]
		}
		list.Content = append(list.Content, tuple)
	}
	return list
}

// saved is a tree like n, which is written at f, as a config in dir writes it.
func (f field) saved(n *yaml.Node, dir string) *yaml.Node {
	return f.walk(f.mapFiles(n, func(name string, _ int) string { return relativeTo(dir, name) }), portable)
}

// portable respells a value, so that YAML 1.1 and 1.2 both read a number as a number and text as text.
func portable(value yaml.Node, f field) yaml.Node {
	text, isNumber := plainNumber(value.Value)
	isText := f.typ.Kind() == reflect.String && f.typ != reflect.TypeFor[Expression]()
	switch {
	case isNull(&value):
		return *scalar("null", 0) // inside brackets, yaml.v3 would write an empty value as empty text
	case f.typ.Kind() == reflect.Bool || f.typ == reflect.TypeFor[Average]():
		return *scalar(strings.TrimSpace(value.Value), 0) // its spelling names a sweep's cells
	case isNumber && !isText:
		if !strings.Contains(text, ".") {
			text = strings.Replace(text, "e", ".0e", 1) // YAML 1.1 needs the point
		}
		return *scalar(text, 0)
	case notText.MatchString(value.Value):
		value.Style = yaml.DoubleQuotedStyle
	}
	value.Tag = "!!str"
	return value
}

// notText matches all that YAML 1.1 or 1.2 reads as a boolean, a null, a number, a date or a special key, and
// a little more.
var notText = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null|~|=|<<|` +
	`[-+]?\.(inf|nan)|[-+]?[0-9._][-+0-9a-fox._:tz \t]*)$`)
