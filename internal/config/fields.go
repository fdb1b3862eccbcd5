package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A field is a config key, as the tags of its Go field describe it.
type field struct {
	index    int
	key      string   // yaml
	doc      string   // doc
	fallback string   // default
	oneOf    []string // oneof: see Catalogue.names
	limits   interval // range, of a number or of each number in a list
	items    int      // items: the longest list, or 0

	// The words of the tag "is".
	required   bool
	short      bool // a lone value in place of the mapping stands for this key
	methodical bool // only methods that list the key read it
}

var fieldCache sync.Map

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for i := range t.NumField() {
		tag := t.Field(i).Tag
		key, _, _ := strings.Cut(tag.Get("yaml"), ",")
		if key == "" {
			continue
		}
		is := strings.Fields(tag.Get("is"))
		items, _ := parseNumber(tag.Get("items"))
		fields = append(fields, field{
			index: i, key: key, doc: tag.Get("doc"), fallback: tag.Get("default"),
			oneOf: strings.Fields(tag.Get("oneof")), limits: parseInterval(tag.Get("range")), items: int(items),
			required: slices.Contains(is, "required"), short: slices.Contains(is, "short"), methodical: slices.Contains(is, "methodical"),
		})
	}
	fieldCache.Store(t, fields)
	return fields
}

// An interval is a range of numbers. The zero interval holds them all.
type interval struct {
	low, high         float64
	openLow, openHigh bool
	lowText, highText string
}

// parseInterval reads the likes of "[0,1)".
func parseInterval(text string) (r interval) {
	if text == "" {
		return r
	}
	r.lowText, r.highText, _ = strings.Cut(text[1:len(text)-1], ",")
	r.low, _ = parseNumber(r.lowText)
	r.high, _ = parseNumber(r.highText)
	r.openLow, r.openHigh = text[0] == '(', text[len(text)-1] == ')'
	return r
}

func (r interval) check(x float64) error {
	switch {
	case r == interval{}:
		return nil
	case r.openLow && x <= r.low:
		return fmt.Errorf("must be above %s", r.lowText)
	case x < r.low:
		return fmt.Errorf("must be at least %s", r.lowText)
	case r.openHigh && x >= r.high:
		return fmt.Errorf("must be below %s", r.highText)
	case x > r.high || math.IsNaN(x):
		return fmt.Errorf("is past the limit of %s", r.highText)
	}
	return nil
}
