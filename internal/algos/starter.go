package algos

import (
	"bytes"
	_ "embed"
	"path/filepath"
	"strings"
	"text/template"
)

// StarterProgram is a short Python method, to edit.
//
//go:embed starter.py
var StarterProgram []byte

const starterProblem = `data:
  synthetic: {samples: 500, features: 30}  # or your own: {file: mydata.csv, scale: standard}
problem: {loss: logistic, l2: 1e-3}
`

var starterConfigs = template.Must(template.New("").Funcs(template.FuncMap{
	"indented": func(lines string) string { return strings.ReplaceAll("\n"+strings.TrimSpace(lines), "\n", "\n      ") },
	"sources":  func(program string) string { return filepath.ToSlash(filepath.Join(filepath.Dir(program), "*.py")) },
}).Parse(`{{define "baseline" -}}
# Edit the formulas: richex's manual, in formulas.md, lists what they can use.
title: {{printf "%q" .About}}
` + starterProblem + `iterations: {{if .Batch}}50000{{else}}2000{{end}}
runs:
  - name: {{.Name}}
{{- with .Start}}
    start: |{{indented .}}
{{- end}}
    update: |{{indented .Update}}
{{- with .Params}}
    params:
{{- range $name, $value := .}}
      {{$name}}: {{$value}}
{{- end}}
{{- end}}
{{- with .Batch}}
    batch: {{.}}
{{- end}}
    step: {{or .Step .SampledStep}}  # or a list, to try several
    average: true
    extrapolate: {over: iterations}
{{end}}

{{- define "program" -}}
title: {{printf "%q" .}}
` + starterProblem + `iterations: 2000
timed: true  # also draws the gap against seconds
runs:
  - name: mine
    command: [python3, {{printf "%q" .}}]  # started in this file's folder, once for each trajectory
    depends: [{{printf "%q" (sources .)}}]  # its results are reused until one of these files changes
    gradients_per_step: n  # the rows that one step reads
    step: 1/L
    params: {beta: 0.5}
    extrapolate: {over: iterations, orders: [2], with: [richardson, anderson]}
  - method: gradient
{{end}}`))

func starterConfig(name string, data any) []byte {
	var text bytes.Buffer
	_ = starterConfigs.ExecuteTemplate(&text, name, data) // a buffer cannot fail, and the tests run each config
	return text.Bytes()
}

// Config is a config with the method's formulas written out, to edit.
func (b Baseline) Config() []byte { return starterConfig("baseline", b) }

// ProgramConfig is a config that runs the Python program at that path, from the config's folder.
func ProgramConfig(program string) []byte { return starterConfig("program", program) }
