package config

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// A field is a config key, as the type and the tags of its Go field describe it.
// Its methods say how keys nest, and what a lone value stands for. Reading, overrides, writing and the schema all use them.
type field struct {
	typ      reflect.Type // without its pointer
	index    int          // in its struct
	key      string       // yaml
	doc      string       // doc
	fallback string       // default
	oneOf    []string     // oneof: see Catalogue.names
	limits   interval     // range, of a number or of each number in a list
	items    int          // items: the longest list, or 0

	// The words of the tag "is".
	required   bool
	short      bool // a lone value in place of the mapping stands for this key
	methodical bool // only methods that list the key read it
	file       bool // it names a file or a folder, or a list of them, relative to the config
}

var (
	wholeConfig = as[Config](field{})
	untyped     = as[any](field{}) // lies under a key that no struct has, such as a misspelt one
)

// as is f for a value of type T.
func as[T any](f field) field { return f.withType(reflect.TypeFor[T]()) }

func (f field) withType(t reflect.Type) field {
	f.typ = t
	if t.Kind() == reflect.Pointer {
		f.typ = t.Elem()
	}
	return f
}

var fieldCache sync.Map // a sweep reads up to MaxCells configs

// fieldsOf lists the keys of a section. Other types have none.
func fieldsOf(t reflect.Type) (fields []field) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	for i := range t.NumField() {
		tag := t.Field(i).Tag
		key, _, _ := strings.Cut(tag.Get("yaml"), ",")
		if key == "" {
			continue
		}
		is := func(word string) bool { return slices.Contains(strings.Fields(tag.Get("is")), word) }
		items, _ := strconv.Atoi(tag.Get("items"))
		fields = append(fields, field{
			index: i, key: key, doc: tag.Get("doc"), fallback: tag.Get("default"),
			oneOf: strings.Fields(tag.Get("oneof")), limits: parseInterval(tag.Get("range")), items: items,
			required: is("required"), short: is("short"), methodical: is("methodical"), file: is("file"),
		}.withType(t.Field(i).Type))
	}
	fieldCache.Store(t, fields)
	return fields
}

func keysOf(fields []field) (keys []string) {
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	return keys
}

// item is the field of each value in a list or a map. The tags of the whole hold for each.
func (f field) item() field { return f.withType(f.typ.Elem()) }

// within is the field under a key or an index of f.
func (f field) within(key string) field {
	switch kind := f.typ.Kind(); {
	case kind == reflect.Map, kind == reflect.Slice && isIndex(key):
		return f.item()
	case kind == reflect.Slice: // a lone mapping is a list of one
		return f.item().within(key)
	}
	fields := fieldsOf(f.typ)
	if i := indexOf(keysOf(fields), key); i >= 0 {
		return fields[i]
	}
	return untyped
}

func isIndex(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil
}

// shortKey is the key that a lone value in place of this section stands for, as file does in `data: a.csv`.
func (f field) shortKey() (field, bool) {
	for _, inner := range fieldsOf(f.typ) {
		if inner.short {
			return inner, true
		}
	}
	return f, false
}

// lone is the field that gets a single value that is written at f.
func (f field) lone() field {
	for f.typ.Kind() == reflect.Slice {
		f = f.item()
	}
	f, _ = f.shortKey()
	return f
}

// longhand turns a lone value into the mapping that it stands for, if there is one.
func (f field) longhand(n *yaml.Node) *yaml.Node {
	if short, ok := f.shortKey(); ok && n.Kind == yaml.ScalarNode {
		return with(mapping(n.Line), short.key, n)
	}
	return n
}

// walk is a tree like n, which is written at f, with each single value and each key replaced by what change makes of it.
// The tree may be faulty or incomplete, as it is before a sweep fills it in.
func (f field) walk(n *yaml.Node, change func(yaml.Node, field) yaml.Node) *yaml.Node {
	out := *n
	if n.Kind == yaml.ScalarNode {
		out = change(out, f.lone())
	}
	out.Content = slices.Clone(n.Content)
	for i, item := range n.Content {
		inner := f
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			inner = as[string](field{})
		} else if n.Kind == yaml.MappingNode {
			inner = f.within(n.Content[i-1].Value)
		}
		out.Content[i] = inner.walk(item, change)
	}
	return &out
}
