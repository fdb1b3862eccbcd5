package config

import (
	"reflect"
	"strings"
	"testing"
)

func parseProblem(data, problem string) (*Config, error) {
	return Parse([]byte("data: "+data+"\nproblem: "+problem+"\nruns: [subgradient]"), "c.yaml", nil, catalogue)
}

func TestCostsAreWrittenAsTheyWereRead(t *testing.T) {
	for costs, want := range map[string]Costs{
		"null":                   {Name: CostsZeroOne},
		"Ordinal":                {Name: CostsOrdinal},
		"[[0, 2^-1], [1e-9, 0]]": {Matrix: [][]float64{{0, 0.5}, {1e-9, 0}}},
	} {
		c, err := parseProblem("{synthetic: {}}", "{loss: max-margin, intercept: yes, costs: "+costs+"}")
		if err != nil {
			t.Fatal(err)
		}
		text, _ := c.YAML(".")
		again, err := Parse(text, "c.yaml", nil, catalogue)
		if err != nil || !reflect.DeepEqual(again.Problem, Problem{Loss: "max-margin", Costs: want, Intercept: true}) {
			t.Errorf("%s: %v\n%s", costs, err, text)
		}
		if classes := c.Data.Synthetic.Classes; (classes == 2) != (want.Matrix != nil) {
			t.Errorf("%s gives %d classes", costs, classes)
		}
	}
}

func TestKeysThatDoNotSuitTheLossAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"a.csv", "{loss: softmax, costs: ordinal}", "problem.costs: has no effect"},
		{"a.csv", "{loss: max-margin, costs: [[0, 1]]}", "a row and a column"},
		{"a.csv", "{loss: max-margin, costs: [[0, 1], [1, 2]]}", "diagonal"},
		{"a.csv", "{loss: max-margin, costs: [[0, -1], [1, 0]]}", "at least 0"},
		{"a.csv", "{loss: hinge, intercept: true, constraint: simplex}", "problem.intercept"},
		{"{file: a.csv, positive: x}", "softmax", "data.positive: has no effect"},
		{"{synthetic: {classes: 4}}", "logistic", "classes: has no effect"},
	} {
		if _, err := parseProblem(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestL2NeedsAnObjective(t *testing.T) {
	const text = "problem: {solution: 0, start: 1, l2: 1}\nruns: [{update: x = x/2}]\n"
	if _, err := parse(text); err == nil || !strings.Contains(err.Error(), "problem.l2: has no effect without an objective") {
		t.Error(err)
	}
	mustParse(t, text, "problem.objective=x*x")
}
