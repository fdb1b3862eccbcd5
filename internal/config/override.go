package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// override applies the overrides in turn. It also returns the addresses that each set, under its line: see source.
func (r *reader) override(root *yaml.Node) (*yaml.Node, map[int][]address) {
	changed := map[int][]address{}
	for i, override := range r.overrides {
		line := -1 - i
		key, text, ok := strings.Cut(override, "=")
		if !ok {
			r.faultAt(line, "write key.path=value, such as problem.l1=0.1")
			continue
		}
		addresses, err := r.resolve(root, key)
		if err != nil {
			r.faultAt(line, "%v", err)
		} else if value := r.overrideValue(text, line); value != nil {
			root = r.setAll(root, addresses, value, line, "")
		}
		changed[line] = addresses
	}
	return root, changed
}

// overrideValue takes text as it stands, unless it is null, quoted, a list or a mapping.
func (r *reader) overrideValue(text string, line int) *yaml.Node {
	text = strings.TrimSpace(text)
	if text == "" || text == "null" || strings.ContainsAny(text[:1], `[{"'`) {
		return r.parse([]byte(text), line)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: line}
}

// An address is the keys and list indices that lead to a value.
type address []string

func (at address) field() field {
	f := wholeConfig
	for _, key := range at {
		f = f.within(key)
	}
	return f
}

var brackets = strings.NewReplacer("[", ".", "]", "")

// split takes a key such as runs[0].step apart.
func split(dotted string) []string {
	return strings.FieldsFunc(brackets.Replace(dotted), func(c rune) bool { return c == '.' })
}

// extend is the address that more keys lead to. They are spelt as their fields are, but the user's own names keep their case.
func (at address) extend(keys []string) address {
	for _, key := range keys {
		switch f := at.field(); {
		case f.typ.Kind() == reflect.Map:
			key = separators.Replace(key)
		case !isIndex(key):
			key = cmp.Or(f.within(key).key, fold(key))
		}
		at = append(at, key)
	}
	return at
}

// resolve finds the addresses that a dotted key stands for. A run is named by its name or index, or * for all.
func (r *reader) resolve(root *yaml.Node, dotted string) (addresses []address, err error) {
	dotted = strings.TrimSpace(dotted)
	section, rest, _ := strings.Cut(dotted, ".")
	keys := split(dotted)
	switch {
	case fold(section) == "sweep" && rest != "":
		return []address{{"sweep", rest}}, nil // a swept key keeps its dots
	case len(keys) == 0:
		return nil, errors.New("the key is missing; write it like problem.l1")
	case len(keys) == 1 || fold(keys[0]) != "runs":
		return []address{address{}.extend(keys)}, nil
	}
	names := r.runNames(root)
	run, keys := fold(keys[1]), keys[2:]
	if i := leadingName(rest, names); i >= 0 && fold(section) == "runs" { // and not runs[0]
		run, keys = strconv.Itoa(i), split(rest)[len(split(names[i])):]
	}
	for i := range names {
		if index := strconv.Itoa(i); run == "*" || run == index {
			addresses = append(addresses, address{"runs", index}.extend(keys))
		}
	}
	if addresses == nil {
		return nil, fmt.Errorf("no run is called %q; write runs.NAME.KEY with %s, an index from 0, or * for all",
			shorten(run), either(names))
	}
	return addresses, nil
}

// leadingName is the index of the name with which a dotted key starts, or −1.
// A name may hold dots, so the longest wins, and then the one that is spelt alike.
func leadingName(dotted string, names []string) int {
	found, longest := -1, -1
	for i, name := range names {
		better := len(name) > longest || len(name) == longest && strings.HasPrefix(dotted, name)
		if better && strings.HasPrefix(fold(dotted)+".", fold(name)+".") {
			found, longest = i, len(name)
		}
	}
	return found
}

// runNames are the names that the runs will get. It reads only the keys that give them, as a sweep may yet fill in the rest.
func (r *reader) runNames(root *yaml.Node) []string {
	items, f := itemsOf(lookup(root, "runs")), wholeConfig.within("runs")
	runs := make([]Run, min(len(items), f.items))
	scratch := newReader(r.source) // faults are reported when the runs are read
	for i := range runs {
		item := f.item().longhand(items[i])
		scratch.read(&runs[i].Name, lookup(item, "name"), "", field{})
		scratch.read(&runs[i].Method, lookup(item, "method"), "", f.within("method"))
		for _, kind := range []string{KindUpdate, KindCommand, KindIterates} {
			if lookup(item, kind) != nil {
				runs[i].Method = kind // which names it alike
			}
		}
	}
	fillNames(runs)
	return namesOf(runs)
}

// setAll is a tree like root with value at each address. Faults get the line, and start with the prefix.
func (r *reader) setAll(root *yaml.Node, addresses []address, value *yaml.Node, line int, prefix string) *yaml.Node {
	for _, at := range addresses {
		data := lookup(root, "data")
		if slices.Equal(at, address{"data", "file"}) && !isNull(value) && lookup(data, "synthetic") != nil {
			root = with(root, "data", with(data, "synthetic", nil)) // a file takes the place of generated data
		}
		if changed, err := wholeConfig.set(root, at, value); err != nil {
			r.faultAt(line, "%s%v", prefix, err)
		} else {
			root = changed
		}
	}
	return root
}

// set is a tree like n, which is written at f, with value at an address below it.
func (f field) set(n *yaml.Node, at address, value *yaml.Node) (*yaml.Node, error) {
	if len(at) == 0 {
		return value, nil
	}
	key, inner := at[0], f.within(at[0])
	if i, err := strconv.Atoi(key); err == nil && f.typ.Kind() == reflect.Slice {
		items := slices.Clone(itemsOf(n))
		if i < 0 || i >= len(items) {
			return nil, fmt.Errorf("there is no item %d in a list of %d; indices start at 0", i, len(items))
		}
		items[i], err = inner.set(items[i], at[1:], value)
		return &yaml.Node{Kind: yaml.SequenceNode, Line: n.Line, Content: items}, err
	}
	switch {
	case !isNull(n):
		n = f.longhand(n)
	case isNull(value): // there is nothing to remove
		return null(value.Line), nil
	default:
		n = mapping(value.Line)
	}
	if n.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("what comes before %q holds no keys; set it as a whole", shorten(key))
	}
	changed, err := inner.set(lookup(n, key), at[1:], value)
	if i := find(n, key); i >= 0 && f.typ.Kind() == reflect.Map {
		key = n.Content[i].Value // the user's own name keeps its case
	}
	return with(n, key, changed), err
}
