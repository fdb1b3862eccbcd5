package config

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"richex/internal/system/typo"
)

// A customValue has several forms, and reads itself.
type customValue interface {
	decode(r *reader, n *yaml.Node, path string)
}

// decode reads n into v. It never guesses as yaml.v3 does, which takes 0.5 for the integer 0 and 010 for 8.
func (r *reader) decode(v reflect.Value, n *yaml.Node, path string, f field) {
	if custom, ok := v.Addr().Interface().(customValue); ok {
		custom.decode(r, n, path)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		r.decode(v.Elem(), n, path, f)
	case reflect.Struct:
		r.decodeStruct(v, n, path)
	case reflect.Slice:
		r.decodeList(v, n, path, f)
	default:
		r.decodeScalar(v, n, path, f)
	}
}

// longhand turns a lone value into the mapping that it stands for in a struct of type t, if there is one.
func longhand(n *yaml.Node, t reflect.Type) *yaml.Node {
	if n.Kind == yaml.ScalarNode {
		for _, f := range fieldsOf(t) {
			if f.short {
				return with(&yaml.Node{Kind: yaml.MappingNode, Line: n.Line}, f.key, n)
			}
		}
	}
	return n
}

func (r *reader) decodeStruct(v reflect.Value, n *yaml.Node, path string) {
	fields := fieldsOf(v.Type())
	if n = longhand(n, v.Type()); n.Kind != yaml.MappingNode {
		r.refuse(path, "needs pairs written `key: value`, with the keys %s", either(keysOf(fields)))
		return
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := fold(pair[0].Value)
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == key })
		if i < 0 {
			r.unknownKey(pair[0], path, keysOf(fields))
		} else if at := child(path, key); !isNull(pair[1]) {
			r.lines[at] = pair[0].Line
			r.decode(v.Field(fields[i].index), pair[1], at, fields[i])
		}
	}
	for _, f := range fields {
		switch at := child(path, f.key); {
		case r.given(at):
		case f.fallback != "":
			r.decode(v.Field(f.index), scalar(f.fallback, 0), at, f)
		case f.required && r.sound(at) && len(f.oneOf) > 0:
			r.refuse(at, "is missing; use %s", either(r.catalogue.names(f.oneOf)))
		case f.required && r.sound(at):
			r.refuse(at, "is missing; add it (%s)", strings.ToLower(strings.TrimSuffix(f.doc, ".")))
		}
	}
}

func keysOf(fields []field) (keys []string) {
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	return keys
}

func (r *reader) unknownKey(key *yaml.Node, path string, valid []string) {
	advice := typo.Advice(shorten(key.Value), valid)
	if home := homeOf(reflect.TypeFor[Config](), fold(key.Value), "the top level"); home != "" {
		advice = "it belongs under " + home
	} else if name, _, glued := strings.Cut(key.Value, ":"); glued && indexOf(valid, name) >= 0 {
		advice = "put a space after the colon"
	}
	r.faultAt(key.Line, "unknown key %q; %s", shorten(child(path, key.Value)), advice)
	if meant := typo.Meant(shorten(key.Value), valid); meant != "" {
		r.spoil(child(path, meant))
	}
}

// homeOf names the first section, at or below one of type t, that has key.
func homeOf(t reflect.Type, key, section string) string {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return ""
	}
	if slices.Contains(keysOf(fieldsOf(t)), key) {
		return section
	}
	for _, f := range fieldsOf(t) {
		if f.key == "figures" { // whose keys, such as label, are words that any section might be given
			continue
		}
		if home := homeOf(t.Field(f.index).Type, key, f.key); home != "" {
			return home
		}
	}
	return ""
}

func (r *reader) decodeList(v reflect.Value, n *yaml.Node, path string, f field) {
	items := itemsOf(n)
	switch {
	case f.items > 0 && len(items) > f.items:
		r.refuse(path, "has %d items, past the limit of %d", len(items), f.items)
	case len(items) == 0 && (f.required || f.fallback != ""):
		r.refuse(path, "is empty; list at least one")
	case len(items) > 0:
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			at := path
			if n.Kind == yaml.SequenceNode || v.Type().Elem().Kind() == reflect.Struct && v.Type().Elem() != reflect.TypeFor[Step]() {
				at = child(path, strconv.Itoa(i))
			}
			if item.Line != 0 {
				r.lines[at] = item.Line
			}
			r.decode(v.Index(i), item, at, f)
		}
	}
}

// text is the text of a single value.
func (r *reader) text(n *yaml.Node, path string) (string, bool) {
	if n.Kind != yaml.ScalarNode || isNull(n) {
		r.refuse(path, "needs a single value; to try several, list them under sweep, and put text with [ ] { } or : in quotes")
		return "", false
	}
	return strings.TrimSpace(n.Value), true
}

func (r *reader) decodeScalar(v reflect.Value, n *yaml.Node, path string, f field) {
	text, ok := r.text(n, path)
	if !ok {
		return
	}
	var err error
	switch v.Kind() {
	case reflect.String:
		if len(f.oneOf) > 0 {
			text = r.oneOf(text, path, r.catalogue.names(f.oneOf))
		}
		v.SetString(text)
	case reflect.Bool:
		i := indexOf([]string{"false", "true", "no", "yes", "off", "on", "0", "1"}, text)
		if i < 0 {
			r.refuse(path, "%q is neither true nor false", shorten(text))
		}
		v.SetBool(i%2 == 1)
	case reflect.Float64:
		var x float64
		if x, err = parseNumber(text); err == nil {
			err = f.limits.check(x)
		}
		v.SetFloat(x)
	default:
		var whole int64
		whole, err = parseWhole(text, f.limits)
		v.SetInt(whole)
	}
	if err != nil {
		r.refuse(path, "%q %v", shorten(text), err)
	}
}

func (r *reader) oneOf(text, path string, names []string) string {
	if i := indexOf(names, text); i >= 0 {
		return names[i]
	}
	r.refuse(path, "%q is unknown; %s", shorten(text), typo.Advice(shorten(text), names))
	return ""
}

// read decodes n into what target points to.
func (r *reader) read(target any, n *yaml.Node, path string, f field) {
	r.decode(reflect.ValueOf(target).Elem(), n, path, f)
}
