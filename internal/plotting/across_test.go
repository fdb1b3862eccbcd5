package plotting

import (
	"reflect"
	"strings"
	"testing"

	"richex/internal/plotting/chart"
)

func TestTheAxisOfASweptKey(t *testing.T) {
	for values, want := range map[string]chart.Axis{
		"0.01 0.1 1":      {Label: "key", Log: true},
		"1 5 9":           {Label: "key"},
		"0 0.5 1":         {Label: "key"},
		"0.1/L 0.3/L 1/L": {Label: "key, in units of 1/L", Log: true},
		"0 0.001 0.1":     {Label: "key", Names: []string{"0", "0.001", "0.1"}},
		"1/L 0.1":         {Label: "key", Names: []string{"1/L", "0.1"}},
		"1/k 2/(k+1)":     {Label: "key", Names: []string{"1/k", "2/(k+1)"}},
	} {
		var ticks []Tick
		for value := range strings.FieldsSeq(values) {
			ticks = append(ticks, Tick{Values: []string{value}})
		}
		if axis, _ := place([]string{"key"}, ticks); !reflect.DeepEqual(axis, want) {
			t.Errorf("%s: got %+v, want %+v", values, axis, want)
		}
	}
}
