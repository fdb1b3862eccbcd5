package config

import (
	"fmt"
	"strings"
	"testing"
)

// refused requires exactly one fault, which mentions each of the parts between | signs.
func refused(t *testing.T, text, parts string, overrides ...string) {
	t.Helper()
	_, err := parse(text, overrides...)
	if err == nil {
		t.Errorf("accepted:\n%.300s", text)
		return
	}
	for part := range strings.SplitSeq(parts, "|") {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want one fault with %q, got: %v", part, err)
		}
	}
}

func TestBadValues(t *testing.T) {
	for keys, want := range map[string]string{
		"iterations: 0.5":                 "c.yaml:4: iterations|whole",
		"iterations: 10,000":              "thousands",
		"iterations: 0x10":                "whole",
		"iterations: 0":                   "at least 1",
		"iterations: 1e30":                "limit of 1e12",
		"iterations: [1, 2]":              "single value|sweep",
		"seed: 1e19":                      "too large",
		"repeats: 1e9":                    "limit",
		"checkpoints: 1e9":                "limit",
		"checkpoints: []":                 "empty",
		"checkpoints:\n- 1\n- -2":         "c.yaml:6",
		"iterations: 5\ncheckpoints: [9]": "c.yaml:5|past iterations",
		"save_iterates: maybe":            "true nor false",
		"itertions: 100":                  "c.yaml:4|did you mean iterations?",
		"colour: red":                     "title, seed",
		"l1: 0.1":                         "belongs under problem",
		"seed: 1\nSeed: 2":                "line 4 and on line 5",
		"---\nseed: 2":                    "second YAML document",
		"\tseed: 2":                       "not valid YAML|c.yaml:4",
	} {
		refused(t, minimal+keys, want)
	}
	refused(t, "", "not a config")
	refused(t, "1 1:2 3:4\n-1 2:1\n", "richex init")
	refused(t, header, "runs: is missing")
	refused(t, header+"runs:\n- method: sgd\n  step: 0.1\n  step: 0.01", "line 5 and on line 6")
}

func TestBadOverrides(t *testing.T) {
	for override, want := range map[string]string{
		"seed":                        "key.path=value",
		"=1":                          "key is missing",
		"problem.l1=-1":               "--set problem.l1=-1|at least 0",
		"problem.l2=.nan":             "finite",
		"problem.los=hinge":           "did you mean loss?",
		"problem.constraint=box":      "radius: is missing",
		"problem.constraint.radius=1": "l1-ball, l2-ball, box or simplex",
		"runs.1.step=1":               "no run is called|gradient",
		"runs.0.step=[1":              "not valid YAML",
		"expect.0.y=gap":              "no item 0",
		"data.synthetic={}":           "both file and synthetic",
		"data={}":                     "needs `file",
		"data.test_fraction=1":        "below 1",
		"data={file: a, test_file: b, test_fraction: 0.1}": "keep one",
		"data={synthetic: {features: 2, nonzeros: 3}}":     "more than",
		"data={synthetic: {features: 2^28}}":               "limit of 2^27",
		"data={synthetic: {}, target: y}":                  "describe a file",
	} {
		refused(t, minimal, want, override)
	}
}

func TestBadRuns(t *testing.T) {
	const smoothed = "method: gradient, smoothing: quadratic, "
	for _, c := range [][3]string{
		{header, "method: nesterov", "c.yaml:3|use gradient, accelerated, subgradient, sgd, frank-wolfe or ridge"},
		{header, "mehtod: sgd", "did you mean method?"},
		{header, "method: sgd, step:1", "space after the colon"},
		{header, "method: gradient, batch: 2", "does not read batch|use sgd"},
		{header, "method: ridge, lambda: 1, step: 1", "does not read step"},
		{header, "method: frank-wolfe", "needs problem.constraint|l1-ball"},
		{hinge, "method: gradient", "smoothing|subgradient or sgd"},
		{hinge, "method: ridge, lambda: 1", "only the squared loss"},
		{lasso, "method: ridge, lambda: 1", "problem.l1"},
		{ball, "method: ridge, lambda: 1", "problem.constraint"},
		{strings.Replace(ball, "squared", "hinge", 1), "method: frank-wolfe", "not smooth"},
		{strings.Replace(ball, "squared", "squared, l1: 1", 1), "method: sgd", "keep one"},
		{ball, "method: frank-wolfe, step: 0.1", "1/k, 2/(k+1) or line-search"},
		{ball, "method: frank-wolfe, step: [1/k, line-search]", "one rule"},
		{ball, "method: frank-wolfe, extrapolate: step", "constant step"},
		{header, "method: gradient, step: 1/k", "is for frank-wolfe"},
		{header, "method: gradient, step: 1/sqrt(k)", "only sgd"},
		{header, "method: gradient, step: 1/2L", "not a step"},
		{header, "method: gradient, step: -1/L", "above 0"},
		{header, "method: gradient, step: [1, 1.0]", "twice"},
		{header, "method: sgd, step: [1, 1/sqrt(k)]", "mixes"},
		{header, "method: sgd, step: {from: 1, to: 2/L, points: 3}", "same form"},
		{header, "method: sgd, step: 1/sqrt(k), extrapolate: step", "constant step"},
		{header, "method: sgd, extrapolate: lambda", "no lambda"},
		{header, "method: sgd, extrapolate: {orders: [1, 19]}", "limit of 12|amplification|1048575"},
		{header, "method: sgd, extrapolate: {orders: 0}", "at least 1"},
		{header, "method: sgd, extrapolate: {exponent: 0}", "at least"},
		{header, "method: sgd, extrapolate: {exponent_step: auto}", "only if exponent"},
		{header, "method: sgd, extrapolate: {nodes: doubling}", "k/2"},
		{header, "method: sgd, extrapolate: {over: step, with: aitken}", "over: iterations"},
		{header, "method: sgd, name: a}, {method: sgd, name: A", "also the name of runs.0"},
		{header, `method: sgd, name: "a\nb"`, "one line"},
		{header, "method: ridge", "lambda: is missing"},
		{header, "method: ridge, lambda: 1, extrapolate: iterations", "over: lambda"},
		{header, "method: ridge, lambda: 0", "above 0"},
		{header, "method: ridge, lambda: .inf", "finite"},
		{header, "method: ridge, lambda: {from: 0, to: 1, points: 3}", "above 0"},
		{header, "method: ridge, lambda: {from: 1, to: 2}", "points: is missing"},
		{header, "method: ridge, lambda: {from: 1, to: 2, points: 1e9}", "limit"},
		{header, smoothed + "lambda: 1", "nothing to smooth"},
		{lasso, smoothed, "lambda: is missing"},
		{lasso, "method: gradient, lambda: 1", "smoothing: is missing"},
		{lasso, "method: gradient, schedule: 2", "no effect"},
		{lasso, smoothed + "lambda: [1, 2], step: [1, 2]", "only one of"},
		{lasso, smoothed + "lambda: 1, step: [1, 2], extrapolate: lambda", "single step"},
		{lasso, smoothed + "lambda: [1, 2], extrapolate: step", "single lambda"},
	} {
		refused(t, c[0]+"runs: [{"+c[1]+"}]", c[2])
	}
}

func TestBadClaims(t *testing.T) {
	const runs = header + "runs: [{method: sgd, extrapolate: {orders: [1, 2]}}, {method: ridge, lambda: [1, 2]}]\n"
	for keys, want := range map[string]string{
		"of: sgd":                                             "at_least, at_most",
		"of: sgd, at_least: 2, at_most: 1":                    "never hold",
		"at_most: 1":                                          "sgd or ridge",
		"at_most: 1, of: sdg":                                 "did you mean sgd?",
		"at_most: 1, of: sgd, from: 9, to: 1":                 "swap",
		"at_most: 1, of: sgd, against: {order: 3}":            "[1 2]",
		"at_most: 1, of: {run: sgd, estimator: aitken}":       "extrapolate.with",
		"at_most: 1, of: {run: sgd, estimator: last}":         "averaged",
		"at_most: 1, of: {run: sgd, parameter: schedule}":     "smoothing",
		"at_most: 1, of: {run: ridge, order: 1}":              "only the plain",
		"at_most: 1, of: {run: ridge, parameter: 3}":          "not among",
		"at_most: 1, of: {run: ridge, parameter: the lowest}": "best, schedule or a number",
	} {
		refused(t, runs+"expect: [{claim: c, "+keys+"}]", "c.yaml:4|"+want)
	}
	equal(t, mustParse(t, runs+"expect: [{claim: c, of: ridge, at_most: 1}]").Expect[0].X, "parameter")
	equal(t, mustParse(t, runs+"expect: [{claim: c, of: {run: sgd, estimator: aitken}, at_most: 1}]", "runs.sgd.extrapolate={with: aitken, orders: 3}").Expect[0].Of.Order, 1)
}

func TestAllFaultsComeTogether(t *testing.T) {
	_, err := parse(hinge + "itertions: 5\nruns:\n- method: gradient\n- method: sgd\n  batch: 0.5\n  extrapolate: {orders: 19}\nseed: 1\nseed: 2")
	var places []string
	for _, line := range strings.Split(fmt.Sprint(err), "\n")[1:] {
		places = append(places, strings.Fields(line)[0])
	}
	equal(t, places, []string{"c.yaml:3:", "c.yaml:5:", "c.yaml:7:", "c.yaml:8:", "c.yaml:10:"})
}

func TestSizeLimit(t *testing.T) {
	refused(t, minimal+strings.Repeat("#", MaxSize), "1 MB")
	refused(t, minimal+"expect: &a [*a]", "1 MB")
	bomb := minimal + "a0: &a0 [x, x]\n"
	for i := range 25 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	refused(t, bomb, "aliases expanded|1 MB")
}

func TestAClaimMayNameAStepOfASmoothedRun(t *testing.T) {
	cfg := mustParse(t, `
data: {synthetic: {}}
problem: {loss: squared, l1: 0.1}
runs: [{method: gradient, smoothing: quadratic, lambda: 0.01, step: [0.1, 0.2]}]
expect: [{claim: c, of: {parameter: 0.2}, at_most: 1}]`)
	equal(t, cfg.Expect[0].Of.Parameter, "0.2")
}
