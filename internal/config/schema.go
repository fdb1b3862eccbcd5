package config

import (
	"encoding/json"
	"fmt"
	"reflect"
)

type object = map[string]any

// Schema is a JSON Schema for configs, with which editors complete and check them.
// It knows each key alone: only Load knows which fit together.
func Schema(cat Catalogue) ([]byte, error) {
	schema := cat.schemaOf(reflect.TypeFor[Config](), field{})
	schema["if"] = object{"not": object{"required": []string{"sweep"}}} // a sweep may supply whole sections
	schema["then"] = object{"required": schema["required"]}
	delete(schema, "required")
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "richex experiment"
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

func anyOf(forms ...object) object { return object{"anyOf": forms} }

func listOf(item object) object { return object{"type": "array", "items": item} }

func (cat Catalogue) schemaOf(t reflect.Type, f field) object {
	of := func(value any, f field) object { return cat.schemaOf(reflect.TypeOf(value), f) }
	switch reflect.Zero(t).Interface().(type) {
	case Checkpoints:
		return anyOf(of(0, checkpointCount), listOf(of(0, checkpointList)))
	case Orders:
		return of([]int{}, field{limits: parseInterval(fmt.Sprintf("[1,%d]", MaxOrder))})
	case Exponent:
		return anyOf(of(0.0, exponentValue), object{"const": "auto"})
	case positiveNumber:
		return of(0.0, positive)
	case Grid:
		return anyOf(of([]float64{}, positive), of(span[positiveNumber]{}, f))
	case Steps:
		return anyOf(of([]Step{}, positive), of(span[Step]{}, f))
	case Step:
		examples := []string{"1/L", "1/R2", "1/R2/sqrt(k)"}
		return anyOf(of(0.0, positive), object{"type": "string", "pattern": "/", "examples": examples}, object{"enum": cat.stepRules()})
	case Sweep:
		return object{"type": "object"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return cat.schemaOf(t.Elem(), f)
	case reflect.Struct:
		return cat.structSchema(t)
	case reflect.Slice:
		item := cat.schemaOf(t.Elem(), f)
		return anyOf(listOf(item), item)
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.String:
		if len(f.oneOf) > 0 {
			return object{"enum": cat.names(f.oneOf)}
		}
		return object{"type": []string{"string", "number"}}
	}
	return numberSchema(t, f.limits)
}

func (cat Catalogue) structSchema(t reflect.Type) object {
	properties, required := object{}, []string{}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	var short object
	for _, f := range fieldsOf(t) {
		property := cat.schemaOf(t.Field(f.index).Type, f)
		property["description"] = f.doc
		if x, err := parseNumber(f.fallback); err == nil {
			property["default"] = x
		} else if f.fallback != "" {
			property["default"] = f.fallback
		}
		if properties[f.key] = property; f.required {
			required = append(required, f.key)
		}
		if f.short {
			short = property
		}
	}
	schema["required"] = required
	if short != nil {
		return anyOf(schema, short)
	}
	return schema
}

// numberSchema also admits text, which is what YAML makes of 2^-10.
func numberSchema(t reflect.Type, limits interval) object {
	schema := object{"type": []string{"integer", "string"}, "pattern": `^[-+]?[0-9.][-+0-9._eE^*/() ]*$`}
	if t.Kind() == reflect.Float64 {
		schema["type"] = []string{"number", "string"}
	}
	if limits != (interval{}) {
		schema[map[bool]string{false: "minimum", true: "exclusiveMinimum"}[limits.openLow]] = limits.low
		schema[map[bool]string{false: "maximum", true: "exclusiveMaximum"}[limits.openHigh]] = limits.high
	}
	return schema
}
