package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// A sample is a section of which the package knows nothing but these fields.
type sample struct {
	L      float64            `yaml:"L,omitempty"`
	Inputs []string           `yaml:"inputs,omitempty,flow" is:"file"`
	Params map[string]float64 `yaml:"params,omitempty,flow" range:"[0,9]"`
	Start  Expression         `yaml:"start,omitempty"`
}

func readSample(text string) (sample, *reader) {
	var s sample
	r := newReader(source{path: filepath.Join("sub", "c.yaml")})
	r.read(&s, as[sample](field{}).mapFiles(r.parse([]byte(text), 0), r.locate), "", field{})
	return s, r
}

func TestAFieldIsAllThatAKeyNeeds(t *testing.T) {
	s, r := readSample("{l: 1e-7, inputs: [a.py, 010], params: {n: 1, N: 2^3}}")
	equal(t, r.err(), nil)
	inputs := []string{filepath.Join("sub", "a.py"), filepath.Join("sub", "010")}
	equal(t, s, sample{L: 1e-7, Inputs: inputs, Params: map[string]float64{"n": 1, "N": 8}})
	equal(t, savedSample(t, s), "L: 1.0e-07\ninputs: [a.py, \"010\"]\nparams: {\"N\": 8, \"n\": 1}\n")

	_, r = readSample("params: {n: 10}")
	equal(t, strings.HasSuffix(fmt.Sprint(r.err()), `:1: params.n: "10" is past the limit of 9`), true)
}

func savedSample(t *testing.T, s sample) string {
	var root yaml.Node
	equal(t, root.Encode(s), nil)
	text, err := marshal(as[sample](field{}).saved(&root, "sub"))
	equal(t, err, nil)
	return string(text)
}

func TestExpressionsAreWrittenAsTheyWereRead(t *testing.T) {
	validate := schemaValidator(t, as[sample](field{}))
	for _, c := range [][3]string{ // as given, as text, as saved
		{"zeros(50)", "zeros(50)", "zeros(50)"},
		{"1/h", "1/h", "1/h"},
		{"010", "10", "10"},
		{"[2^-1, -1e-7]", "[0.5, -1e-07]", "[0.5, -1.0e-07]"},
		{"\n- 1\n- 2", "[1, 2]", "[1, 2]"},
		{"[max(1, 2), pi]", "[max(1, 2), pi]", "[max(1, 2), pi]"},
		{"'[1, 2]/3'", "[1, 2]/3", "'[1, 2]/3'"},
		{"'[1,2]'", "[1,2]", "'[1,2]'"},
		{"|\n  v = 1\n  v # one\n", "v = 1\nv # one\n", "|\n  v = 1\n  v # one"},
	} {
		s, r := readSample("start: " + c[0])
		equal(t, r.err(), nil)
		equal(t, validate([]byte("start: "+c[0])), nil)
		equal(t, string(s.Start), c[1])
		saved := savedSample(t, s)
		equal(t, saved, "start: "+c[2]+"\n")
		again, _ := readSample(saved)
		equal(t, again, s)
	}
	for _, wrong := range []string{"start: {from: 1}", "start: [1, null]"} {
		_, r := readSample(wrong)
		equal(t, strings.Contains(fmt.Sprint(r.err()), "start: needs a formula"), true)
	}
}

func TestAFlawInAnExpressionNamesItsLine(t *testing.T) {
	_, r := readSample("L: 1\nstart: |\n\n  v = 1\n  w")
	r.report(&Flaw{Key: "start", Line: 3, Text: "w is unknown"}, "")
	equal(t, r.faults, []fault{{5, "start: w is unknown"}})
}

func TestOverridesTellParamsApartByCase(t *testing.T) {
	const own = header + "runs: [{update: x = x, params: {m: 1, M: 2, beta: 3}}]"
	c := mustParse(t, own, "runs.0.params.M=4", "runs.0.params.BETA=5", "runs.update.params.N=6")
	equal(t, c.Runs[0].Params, Params{"m": {1}, "M": {4}, "beta": {5}, "N": {6}})
}

func TestAnIndexIsNotFollowedByTheNameOfARun(t *testing.T) {
	c := mustParse(t, header+"runs: [sgd, {name: step, method: sgd}]", "runs[0].step=2")
	equal(t, c.Runs[0].Step, Steps{{Factor: 2}})
}

func TestCountedFilesAreFoundFromTheResults(t *testing.T) {
	c, err := Parse([]byte(minimal+"sweep: {data.file: {from: 1, to: 3}}"), "sub/c.yaml", nil, catalogue)
	equal(t, err, nil)
	equal(t, reread(t, c, "results", catalogue).RunIdentities(), c.RunIdentities())
}

func TestFilesOfARunAreRelativeToTheConfig(t *testing.T) {
	cat := catalogue
	cat.Own = func(*Config, *Run) (Method, *Flaw) { return Method{Keys: []string{"seconds"}}, nil }
	c, err := Parse([]byte(header+"timed: true\nruns: {iterates: x.npy, seconds: t.txt}"), "sub/c.yaml", nil, cat)
	equal(t, err, nil)
	equal(t, []string{c.Runs[0].Iterates, c.Runs[0].Seconds}, []string{filepath.Join("sub", "x.npy"), filepath.Join("sub", "t.txt")})
}
