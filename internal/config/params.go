package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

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

// completeParams fills in a named method's defaults, and refuses a name that it does not have.
func (r *reader) completeParams(run *Run, method Method, path string) {
	if len(method.Params) == 0 {
		return
	}
	complete := Params{}
	for name, value := range method.Params {
		complete[name] = Numbers{value}
	}
	names := complete.Names()
	for _, given := range run.Params.Names() {
		if name := r.oneOf(given, child(path, given), names); name != "" {
			complete[name] = run.Params[given]
		}
	}
	run.Params = complete
}
