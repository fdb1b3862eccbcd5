package config

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

func TestSchema(t *testing.T) {
	text, err := Schema(catalogue)
	equal(t, err, nil)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	equal(t, err, nil)
	compiler := jsonschema.NewCompiler()
	equal(t, compiler.AddResource("richex.json", document), nil)
	schema := compiler.MustCompile("richex.json")
	validate := func(text []byte) error {
		var value any
		equal(t, yaml.Unmarshal(text, &value), nil)
		return schema.Validate(value)
	}

	for _, path := range examples(t) {
		text, _ := os.ReadFile(path)
		filled, _ := mustParse(t, string(text)).YAML(".")
		equal(t, validate(text), nil)
		equal(t, validate(filled), nil)
	}
	equal(t, validate([]byte(study)), nil)
	equal(t, validate([]byte(minimal)), nil)
	for _, wrong := range []string{header, minimal + "itertions: 1", minimal + "iterations: 0.5", minimal + "repeats: 0", minimal + "seed: many",
		header + "runs: [{method: nesterov}]", header + "runs: [{method: ridge, lambda: {from: 1, to: 2}}]", header + "runs: [{method: sgd, extrapolate: {orders: [19]}}]"} {
		if validate([]byte(wrong)) == nil {
			t.Errorf("the schema accepts:\n%s", wrong)
		}
	}
}

func TestManualHasEveryKey(t *testing.T) {
	for page, sections := range map[string][]any{
		"configs.md": {Config{}, Data{}, Synthetic{}, Problem{}, Constraint{}, Run{}, Extrapolate{}},
		"claims.md":  {Claim{}, Curve{}},
	} {
		manual, err := os.ReadFile("../../docs/" + page)
		equal(t, err, nil)
		for _, section := range sections {
			for _, key := range keysOf(fieldsOf(reflect.TypeOf(section))) {
				if !strings.Contains(string(manual), "`"+key+"`") {
					t.Errorf("docs/%s lacks %s", page, key)
				}
			}
		}
	}
}
