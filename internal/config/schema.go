package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode"

	"richex/internal/extrap"
)

type object = map[string]any

// Schema is a JSON Schema for configs, with which editors complete and check them. It admits every spelling that Load
// does. It knows each key alone: only Load knows which fit together.
func Schema(cat Catalogue) ([]byte, error) {
	definitions := object{}
	schema := schemaBuilder{cat, definitions, false}.schemaOf(wholeConfig)
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "richex experiment"
	schema["definitions"] = definitions
	schema["if"] = object{"not": hasKey("sweep")} // a sweep may supply any key
	schema["then"] = schemaBuilder{cat, definitions, true}.schemaOf(wholeConfig)
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

type schemaBuilder struct {
	Catalogue
	definitions object // the schema of each key, which all its spellings share
	complete    bool   // the required keys must be there
}

// mergeKey is left in the mapping by editors that follow YAML 1.2.
const mergeKey = "<<"

func anyOf(forms ...object) object { return object{"anyOf": forms} }

func listOf(item object) object { return object{"type": "array", "items": item} }

func orNull(form object) object { return anyOf(form, object{"type": "null"}) }

// spellings is a pattern for all that fold makes one of the names. JSON Schema has no flag for ignoring case.
func spellings(names ...string) string {
	patterns := make([]string, len(names))
	for i, name := range names {
		for _, c := range fold(name) {
			switch {
			case c == '_':
				patterns[i] += "[-_ ]"
			case unicode.IsLetter(c):
				patterns[i] += "[" + string(c) + string(unicode.ToUpper(c)) + "]"
			default:
				patterns[i] += regexp.QuoteMeta(string(c))
			}
		}
	}
	return `^\s*(` + strings.Join(patterns, "|") + `)\s*$`
}

// choice offers the names for completion, and admits their other spellings.
func choice(names ...string) object {
	return anyOf(object{"enum": names}, object{"type": "string", "pattern": spellings(names...)})
}

func (b schemaBuilder) schemaOf(f field) object {
	of := b.schemaOf
	switch reflect.Zero(f.typ).Interface().(type) {
	case Checkpoints:
		return anyOf(of(as[int](checkpointCount)), listOf(of(as[int](checkpointList))))
	case Costs:
		return anyOf(choice(CostsZeroOne, CostsOrdinal), listOf(listOf(of(as[float64](costEntries)))))
	case Orders:
		return of(as[[]int](field{limits: parseInterval(fmt.Sprintf("[1,%d]", extrap.MaxOrder))}))
	case Average:
		return anyOf(of(as[bool](f)), choice(tailWord))
	case Exponent:
		return anyOf(of(as[float64](exponentValue)), choice("auto"))
	case Lambdas:
		return anyOf(of(as[[]float64](positive)), of(as[span[float64]](f)), choice("auto"))
	case Numbers:
		return anyOf(of(as[[]float64](anyNumber)), of(as[span[float64]](f)))
	case Formula:
		return of(as[[]string](f))
	case Expression:
		return anyOf(of(as[string](f)), object{"type": "array"})
	case Steps:
		return anyOf(of(as[[]Step](f)), of(as[span[Step]](f)))
	case Step:
		quotient := object{"type": "string", "pattern": "/", "examples": []string{"1/L", "1/R2", "1/R2/sqrt(k)"}}
		return anyOf(of(as[float64](positive)), quotient, choice(append(b.stepRules(), UnitAuto)...))
	case Sweep:
		return object{"type": "object"}
	}
	switch f.typ.Kind() {
	case reflect.Struct:
		return b.sectionSchema(f.typ)
	case reflect.Map:
		return object{"type": "object", "additionalProperties": orNull(of(f.item()))}
	case reflect.Slice:
		item := of(f.item())
		return anyOf(listOf(orNull(item)), item) // a sweep may fill an empty item
	case reflect.Bool:
		words := object{"type": "string", "pattern": spellings(booleans...)}
		return anyOf(object{"type": "boolean"}, words, object{"type": "integer", "minimum": 0, "maximum": 1})
	case reflect.String:
		if len(f.oneOf) > 0 {
			return choice(b.names(f.oneOf)...)
		}
		return object{"type": []string{"string", "number", "boolean"}} // Load takes any scalar for its text
	}
	return numberSchema(f.typ, f.limits)
}

func (b schemaBuilder) sectionSchema(t reflect.Type) object {
	properties, patterns := object{}, object{spellings(mergeKey): true}
	section := object{"type": "object", "properties": properties, "patternProperties": patterns, "additionalProperties": false}
	schema := section
	var demands []object
	for _, f := range fieldsOf(t) {
		reference := b.define(t.Name(), f)
		properties[f.key], patterns[spellings(f.key)] = reference, reference
		if f.short {
			schema = anyOf(section, reference)
		}
		if f.required {
			demands = append(demands, hasKey(f.key))
		}
	}
	if t == reflect.TypeFor[Run]() {
		demands = append(demands, anyOf(hasKey("method"), hasKey(KindUpdate), hasKey(KindCommand), hasKey(KindIterates)))
	}
	if b.complete && demands != nil {
		section["allOf"] = demands
	}
	return schema
}

var notInName = regexp.MustCompile(`\W+`)

// define adds the schema of a key to the definitions, and returns a reference to it.
func (b schemaBuilder) define(section string, f field) object {
	schema := orNull(b.schemaOf(f))
	schema["description"] = f.doc
	if x, err := parseNumber(f.fallback); err == nil {
		schema["default"] = x
	} else if f.fallback != "" {
		schema["default"] = f.fallback
	}
	name := notInName.ReplaceAllString(section, "_") + "." + f.key
	if b.complete && !reflect.DeepEqual(schema, b.definitions[name]) { // it has required keys below it
		name += ".complete"
	}
	b.definitions[name] = schema
	return object{"$ref": "#/definitions/" + name}
}

// numberSchema also admits text, which is what YAML makes of 2^-10.
func numberSchema(t reflect.Type, limits interval) object {
	schema := object{"type": []string{"integer", "string"}, "pattern": `^\s*[-+−]?[0-9.][-+−0-9._eE^*/()\s]*$`}
	if t.Kind() == reflect.Float64 {
		schema["type"] = []string{"number", "string"}
	}
	if limits != (interval{}) {
		schema[map[bool]string{false: "minimum", true: "exclusiveMinimum"}[limits.openLow]] = limits.low
		schema[map[bool]string{false: "maximum", true: "exclusiveMaximum"}[limits.openHigh]] = limits.high
	}
	return schema
}

// hasKey holds for a mapping that has the key in any spelling, or may get it by a merge. It holds for any other value.
func hasKey(key string) object {
	lacksIt := object{"propertyNames": object{"not": object{"pattern": spellings(key, mergeKey)}}}
	return anyOf(object{"required": []string{key}}, object{"not": lacksIt})
}
