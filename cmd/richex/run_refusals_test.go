package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPythonKeywordIsPointedAt(t *testing.T) {
	w := newWorkspace(t)
	const config = "problem: {objective: sum(x^2), start: ones(3)}\niterations: 2\nruns: [{update: %q}]"
	for update, want := range map[string]string{
		"g = grad(x)\nif norm(g) > 5:\n  g = 5*g/norm(g)": "line 2, column 1: a formula has no `if`|where(c, a, b)",
		"if (k > 5): x = 0":             "column 1: a formula has no `if`",
		"x = x if k > 5 else -x":        "column 7: a formula has no `if`",
		"x = x\nelse:":                  "line 2, column 1: a formula has no `else`",
		"for i in range(3):\n x[i] = 0": "column 1: a formula has no `for`|whole arrays",
		"x = [v for v in x]":            "column 8: a formula has no `for`",
		"while k < 5:":                  "column 1: a formula has no `while`",
		"def step(x):":                  "column 1: a formula has no `def`",
		"h = lambda v: 2*v":             "column 5: a formula has no `lambda`",
		"return x":                      "column 1: a formula has no `return`",
		"import numpy as np":            "column 1: a formula has no `import`",
		"from numpy import exp":         "column 1: a formula has no `from`",
		"x = x*(k > 1 and k < 5)":       "column 14: a formula has no `and`|(a > 0)*(b > 0)",
		"x = x*(k > 1 or (k < 5))":      "column 14: a formula has no `or`|max(",
		"x = x*(not k > 1)":             "column 8: a formula has no `not`|1 - (",
		"x = x*not(k > 1)":              "column 7: a formula has no `not`",
		"lambda = 1\nx = lambda*(x":     "line 2, column 14: unexpected end",
	} {
		w.write("c.yaml", fmt.Sprintf(config, update))
		mentions(t, w.run(2, "run", "c.yaml").stderr, strings.Split(want, "|")...)
	}
	w.write("c.yaml", fmt.Sprintf(config, "lambda = 0.5\nfrom = x\nx = lambda*from"))
	w.run(0, "run", "c.yaml", "--dry-run")
}

func TestOnlyAMeanOverTheRowsIsRunInBatches(t *testing.T) {
	w := newWorkspace(t)
	w.write("rows.csv", "u,v,y\n1,2e6,0\n2,-1e6,1\n-1,3e6,0\n0.5,1e6,1\n")
	for objective, isMean := range map[string]bool{
		"mean((A@x - b)^2) + x@x/n":               true,
		"n*mean(abs(A@x - b))":                    true,
		"mean(where(b > 0, 5, 1)*(A@x - b)^2)":    true,
		"mean(exp(A@x) - b*(A@x))":                true,
		"x@(A.T@(A@x - 2*b))/sum(b*0 + 1)":        true,
		"sum((A@x - b)^2)/n":                      false,
		"norm(A@x - b)^2/(2*n) + sum(abs(x))":     false,
		"sum((A@x^2 - b)^2)":                      false, // every row's gradient is 0 at the start
		"sum(exp(A@x) - b*(A@x))/n":               false, // it overflows close to the start
		"sqrt(mean((A@x - b)^2) + 1)":             false,
		"mean((A@x - b)^2)/mean((b - mean(b))^2)": false, // it is not finite on one row
		"mean((A@x - b + mean(b))^2)":             false,
	} {
		problem := "data: rows.csv\nproblem:\n  objective: " + objective + "\n"
		w.write("full.yaml", problem+"runs: [{method: gradient, step: 0.1}]")
		w.run(0, "run", "full.yaml", "--dry-run")
		w.write("c.yaml", problem+"runs: [{method: gradient, step: 0.1}, {name: mine, update: x = x - grad(x), batch: 3}]")
		if isMean {
			w.run(0, "run", "c.yaml", "--dry-run")
		} else {
			mentions(t, w.run(2, "run", "c.yaml").stderr, "c.yaml:3: problem.objective", `"mine"`, "write mean(…)")
		}
	}
}
