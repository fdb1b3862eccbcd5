package config

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

// validator checks YAML against a schema.
func validator(t *testing.T, text []byte) func([]byte) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	equal(t, err, nil)
	compiler := jsonschema.NewCompiler()
	equal(t, compiler.AddResource("richex.json", document), nil)
	schema := compiler.MustCompile("richex.json")
	return func(text []byte) error {
		var value any
		equal(t, yaml.Unmarshal(text, &value), nil)
		return schema.Validate(value)
	}
}

func configValidator(t *testing.T) func([]byte) error {
	text, err := Schema(Shipped)
	equal(t, err, nil)
	return validator(t, text)
}

func TestSchemaAcceptsWhatRuns(t *testing.T) {
	validate := configValidator(t)
	for _, text := range []string{
		minimal + "title:\nseed: null\nexpect: ~\nsweep:",
		"DATA: {File: a.svm, Bias-Column: Yes, test fraction: 1/4, scale: MAX_ABS}\n" +
			"Problem: {LOSS: Squared}\nRuns: {Method: SGD}",
		ball + "runs: [Frank_Wolfe, {method: frank wolfe, step: Line_Search, average: 1}]",
		header + "runs: [{name: true, method: sgd, step: 2**−2, average: 'off', " +
			"extrapolate: {exponent: AUTO, orders: '2'}}]",
		header + "runs: [{method: ridge, lambda: {From: 10^−3, TO: ' 1 ', points: 1e1}}]",
		header + "runs: [&a {method: sgd}, {<<: *a, batch: 2}]",
		"data: a.svm\nproblem: {l2: 1}\nruns: [gradient]\nsweep: {problem.loss: [squared, huber]}",
		header + "runs: [{name: a}, null]\nSweep: {runs.*.method: [sgd]}",
		header + "runs: [{method: ridge, lambda: {from: 1, to: 2}}]\nsweep: {runs.0.lambda.points: [2, 3]}",
	} {
		mustParse(t, text)
		if err := validate([]byte(text)); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

// schemaValidator checks YAML against the schema of one field.
func schemaValidator(t *testing.T, f field) func([]byte) error {
	builder := schemaBuilder{catalogue, object{}, true}
	schema := builder.schemaOf(f)
	schema["definitions"] = builder.definitions
	text, err := json.Marshal(schema)
	equal(t, err, nil)
	return validator(t, text)
}

func TestSchemaOfAMap(t *testing.T) {
	validate := schemaValidator(t, as[map[string]Numbers](field{}))
	equal(t, validate([]byte("{eta: 0.1, Eta: [1, 2], mu: {from: 1, to: 2, points: 3}}")), nil)
	if validate([]byte("{eta: fast}")) == nil || validate([]byte("[1]")) == nil {
		t.Error("the schema accepts what is not a mapping to grids")
	}
}

func TestSchema(t *testing.T) {
	validate := configValidator(t)
	for _, path := range examples(t) {
		text, _ := os.ReadFile(path)
		c, err := Load(path, nil, Shipped)
		equal(t, err, nil)
		filled, _ := c.YAML(".")
		equal(t, validate(text), nil)
		equal(t, validate(filled), nil)
	}
	equal(t, validate([]byte(study)), nil)
	equal(t, validate([]byte(minimal)), nil)
	for _, wrong := range []string{header, minimal + "itertions: 1", minimal + "iterations: 0.5", minimal + "repeats: 0", minimal + "seed: many",
		minimal + "Repeats: 0", minimal + "save_iterates: maybe", header + "Runs: [{Name: a}]", study + "itertions: 1",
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
