package config

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"richex/internal/system/typo"
)

// A customValue has several forms, and reads itself. It also needs a MarshalYAML, and a case in schemaOf.
type customValue interface {
	decode(r *reader, n *yaml.Node, path string)
}

// read decodes n into what target points to.
func (r *reader) read(target any, n *yaml.Node, path string, f field) {
	v := reflect.ValueOf(target).Elem()
	r.decode(v, n, path, f.withType(v.Type()))
}

// decode reads n into v. It never guesses as yaml.v3 does, which takes 0.5 for the integer 0 and 010 for 8.
func (r *reader) decode(v reflect.Value, n *yaml.Node, path string, f field) {
	if custom, ok := v.Addr().Interface().(customValue); ok {
		custom.decode(r, n, path)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(f.typ))
		r.decode(v.Elem(), n, path, f)
	case reflect.Struct:
		r.decodeSection(v, f.longhand(n), path)
	case reflect.Slice:
		r.decodeList(v, n, path, f)
	case reflect.Map:
		r.decodeParams(v, n, path, f)
	default:
		r.decodeScalar(v, n, path, f)
	}
}

func (r *reader) decodeSection(v reflect.Value, n *yaml.Node, path string) {
	fields := fieldsOf(v.Type())
	keys := keysOf(fields)
	if n.Kind != yaml.MappingNode {
		r.refuse(path, "needs pairs written `key: value`, with the keys %s", either(keys))
		return
	}
	for key, value := range pairsOf(n) {
		if i := indexOf(keys, key.Value); i < 0 {
			r.unknownKey(key, path, keys)
		} else if !isNull(value) {
			at := child(path, keys[i])
			r.lines[at] = key.Line
			r.decode(v.Field(fields[i].index), value, at, fields[i])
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

func (r *reader) unknownKey(key *yaml.Node, path string, valid []string) {
	advice := typo.Advice(shorten(key.Value), valid)
	if home := homeOf(key.Value, as[Config](field{key: "the top level"})); home != "" {
		advice = "it belongs under " + home
	} else if name, _, glued := strings.Cut(key.Value, ":"); glued && indexOf(valid, name) >= 0 {
		advice = "put a space after the colon"
	}
	r.faultAt(key.Line, "unknown key %q; %s", shorten(child(path, key.Value)), advice)
	if meant := typo.Meant(shorten(key.Value), valid); meant != "" {
		r.spoil(child(path, meant)) // so that it is not also reported as missing
	}
}

// homeOf names the first section, at or below this one, that has key.
// Figures do not count: their keys, such as label, are words that any section might be given.
func homeOf(key string, section field) (home string) {
	if section.typ.Kind() == reflect.Slice {
		section = section.item()
	}
	fields := fieldsOf(section.typ)
	if indexOf(keysOf(fields), key) >= 0 {
		return section.key
	}
	for _, f := range fields {
		if home == "" && f.key != "figures" {
			home = homeOf(key, f)
		}
	}
	return home
}

func (r *reader) decodeList(v reflect.Value, n *yaml.Node, path string, f field) {
	items := itemsOf(n)
	switch {
	case f.items > 0 && len(items) > f.items:
		r.refuse(path, "has %d items, past the limit of %d", len(items), f.items)
	case len(items) == 0 && (f.required || f.fallback != ""):
		r.refuse(path, "is empty; list at least one")
	case len(items) > 0:
		// A lone value has no index in messages. A lone section has, as checks name its keys by it: runs.0.step.
		indexed := n.Kind == yaml.SequenceNode || fieldsOf(f.item().typ) != nil
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			at := path
			if indexed {
				at = child(path, strconv.Itoa(i))
			}
			if item.Line != 0 {
				r.lines[at] = item.Line
			}
			r.decode(v.Index(i), item, at, f.item())
		}
	}
}

const (
	maxParams      = 50
	maxParamLength = 40 // not in paramName, where a count would copy Unicode's letters that often at each start
)

var paramName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// decodeParams reads a map. Its keys are names that the user chooses, and that formulas may read.
func (r *reader) decodeParams(v reflect.Value, n *yaml.Node, path string, f field) {
	if n.Kind != yaml.MappingNode || len(n.Content) > 2*maxParams {
		r.refuse(path, "needs at most %d names with their values, such as {beta: 0.9}", maxParams)
		return
	}
	v.Set(reflect.MakeMap(f.typ))
	for key, given := range pairsOf(n) {
		name := strings.TrimSpace(key.Value)
		at := child(path, name)
		r.lines[at] = key.Line
		switch {
		case isNull(given):
		case !paramName.MatchString(name) || utf8.RuneCountInString(name) > maxParamLength:
			r.refuse(path, "%q is not a name; use letters, digits and _, and start with a letter", shorten(name))
		case slices.Contains([]string{OverIterations, OverStep, OverLambda}, name):
			r.refuse(at, "is a key of its own; give this constant another name")
		default:
			value := reflect.New(f.typ.Elem()).Elem()
			r.decode(value, given, at, f.item())
			v.SetMapIndex(reflect.ValueOf(name), value)
		}
	}
}

// text is the text of a single value.
func (r *reader) text(n *yaml.Node, path string) (string, bool) {
	if isNull(n) || n.Kind != yaml.ScalarNode {
		r.refuse(path, "needs a single value; to try several, list them under sweep, and put text with [ ] { } or : in quotes")
		return "", false
	}
	return strings.TrimSpace(n.Value), true
}

// booleans are the words for false and for true, in turn.
var booleans = []string{"false", "true", "no", "yes", "off", "on", "0", "1"}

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
		i := indexOf(booleans, text)
		if i < 0 {
			r.refuse(path, "%q is neither true nor false", shorten(text))
		}
		v.SetBool(i%2 == 1)
	case reflect.Float64:
		var x float64
		x, err = parseNumber(text)
		err = cmp.Or(err, f.limits.check(x))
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
