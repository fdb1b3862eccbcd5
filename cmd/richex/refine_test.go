//go:build unix

package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type refined struct {
	extrapolated
	Runs, Reused int
	Stopped      string
}

// refine runs richex refine --json with the flags, on the command.
func (w workspace) refine(status int, flags string, command ...string) (r refined, messages string) {
	w.t.Helper()
	o := w.run(status, slices.Concat([]string{"refine", "--json"}, strings.Fields(flags), []string{"--"}, command)...)
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil {
		w.t.Fatal(err, o)
	}
	return r, o.stderr
}

// awk is a program that notes its run in the file calls, chatters, and then prints the expression in h and seed.
func awk(expression string) []string {
	return []string{"awk", "-v", "h={h}", "-v", "seed={seed}",
		`BEGIN { print h, seed >> "calls"; print "step", h; srand(seed); printf "%.17g\n\n", ` + expression + ` }`}
}

func (w workspace) calls() int { return strings.Count(w.read("calls"), "\n") }

func TestRefineFindsDerivatives(t *testing.T) {
	for quotient, want := range map[string]float64{
		"(exp(1+h) - exp(1))/h":           math.E,
		"(sin(1+h) - sin(1))/h":           math.Cos(1),
		"(log(0.5+h) - log(0.5))/h":       2,
		"(1/(1+25*(0.2+h)^2) - 0.5)/h":    -2.5,
		"(atan2(2+h, 1) - atan2(2, 1))/h": 0.2,
	} {
		w := newWorkspace(t)
		r, _ := w.refine(0, "--from 0.1 --tol 1e-9", awk(quotient)...)
		if math.Abs(r.Limit[0]-want) > 1e-9 || r.Runs > 10 || r.Runs != w.calls() || r.Stopped != "tolerance" {
			t.Errorf("%s: %+v", quotient, r)
		}
	}
}

func TestRefineStops(t *testing.T) {
	for _, c := range []struct {
		status, mostRuns           int
		flags, expression, stopped string
	}{
		{0, 17, "--from 0.1", "(exp(h) - 1)/h", "rounding stagnation"},
		{1, 10, "--from 0.1 --ratio 10 --tol 1e-20", "(exp(h) - 1)/h", "rounding stagnation"},
		{1, 4, "--from 0.1 --tol 1e-12 --max-runs 4", "(exp(h) - 1)/h", "max-runs"},
		{1, 40, "--from 0.4 --tol 1e-6 --repeats 4", "1 + h + 0.01*sin(1e4*seed/h)", "noise"},
		{0, 15, "--from 0.4", "1 + h + 0.001*sin(1e4/h)", "stagnation"},
		{0, 10, "--from 10 --to infinity --tol 1e-9", "(1 + 1/h)^h/exp(1)", "tolerance"},
		{0, 6, "--from 1 --exponent 2 --tol 1", "1 + h*h", "tolerance"},
	} {
		r, _ := newWorkspace(t).refine(c.status, c.flags, awk(c.expression)...)
		if math.Abs(r.Limit[0]-1) > 10*r.Error || r.Runs > c.mostRuns ||
			!slices.Contains(strings.Fields(c.stopped), r.Stopped) {
			t.Errorf("%s: %+v", c.flags, r)
		}
	}
	for flags, expression := range map[string]string{
		"": "1/h", "--ratio 3": "log(h)", "--repeats 3": "1/h + 0.01*sin(1e4*seed/h)",
	} {
		if r, _ := newWorkspace(t).refine(1, "--from 1 "+flags, awk(expression)...); r.Limit != nil || r.Runs > 30 {
			t.Errorf("%s: %+v", expression, r)
		}
	}
}

func TestRefineKeepsALogThatExtrapolateReads(t *testing.T) {
	w, program := newWorkspace(t), awk("1 + h + h*h + 0.01*rand()")
	w.refine(0, "--from 0.4 --repeats 3 --max-runs 9 --log runs.csv", program...)
	r, _ := w.refine(0, "--from 0.4 --repeats 4 --max-runs 16 --log runs.csv --plot fit.png", program...)
	if r.Runs != 16 || r.Reused != 9 || w.calls() != 17 { // one run checks the log
		t.Errorf("%d calls for %+v", w.calls(), r)
	}
	mentions(t, w.read("calls"), "0.4 1\n", "0.4 4\n", "0.05 1\n", "0.05 4\n")
	e := parseExtrapolated(t, w.run(0, "extrapolate", "runs.csv", "--index", "h", "--to", "zero", "--json"))
	if len(e.Limit) != 1 || math.Abs(e.Limit[0]-r.Limit[0]) > 1e-12 {
		t.Errorf("the log gives %v, and refine gave %v", e.Limit, r.Limit)
	}

	log := w.read("runs.csv")
	other := w.run(2, append([]string{"refine", "--from", "0.4", "--log", "runs.csv", "--"}, awk("2 + h")...)...)
	mentions(t, other.stderr, "another command")
	if w.read("runs.csv") != log {
		t.Error("the log has changed")
	}
}

func TestRefineShowsAFailedRunAndKeepsTheOthers(t *testing.T) {
	w := newWorkspace(t)
	w.write("solve", `[ $1 != 0.025 ] || [ -e mended ] || { echo out of memory >&2; exit 3; }; echo "[$1, 2]"`)
	r, messages := w.refine(1, "--from 0.4 --log runs.csv", "sh", "solve", "{h}")
	mentions(t, messages, `"0.025"`, "exit status 3", "out of memory")
	mentions(t, w.read("runs.csv"), "h,seed,value1,value2\n0.4,1,0.4,2\n")
	if r.Stopped != "failure" ||
		r.Limit[1] != 2 {
		t.Errorf("%+v", r)
	}
	w.write("mended", "")
	r, _ = w.refine(0, "--from 0.4 --log runs.csv", "sh", "solve", "{h}")
	if r.Reused != 4 ||
		math.Abs(r.Limit[0]) > 1e-12 {
		t.Errorf("%+v", r)
	}
}

func TestRefineRunsRepeatsSideBySide(t *testing.T) {
	// Each run waits for the other seed's to start.
	script := `touch {h}.{seed}
		for i in $(seq 500); do [ -e {h}.1 -a -e {h}.2 ] && echo {h} && exit; sleep 0.01; done; exit 1`
	newWorkspace(t).refine(0, "--from 1 --repeats 2 --jobs 2 --max-runs 6", "sh", "-c", script)
}

func TestRefineHoldsItsLogUntilItIsInterrupted(t *testing.T) {
	w := newWorkspace(t)
	script := `[ {h} != 0.125 ] || { touch waiting; sleep 60; }; echo {h}`
	cmd, messages := w.command("refine", "--from", "1", "--log", "runs.csv", "--", "sh", "-c", script), &strings.Builder{}
	cmd.Stderr = messages
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	w.await("waiting")
	mentions(t, w.run(2, cmd.Args[1:]...).stderr, "another call is writing")
	_ = cmd.Process.Signal(os.Interrupt)
	if cmd.Wait() == nil || cmd.ProcessState.ExitCode() != 130 {
		t.Error(cmd.ProcessState)
	}
	mentions(t, messages.String(), "goes on from runs.csv")
	if log := w.read("runs.csv"); log != "h,seed,value\n1,1,1\n0.5,1,0.5\n0.25,1,0.25\n" {
		t.Error(log)
	}
}

func TestRefineRefusals(t *testing.T) {
	w := newWorkspace(t)
	w.write("data.csv", "a,b\n1,2\n")
	for args, c := range map[string]struct {
		status int
		want   string
	}{
		"--from 1":                                {2, "name the program"},
		"--from 1 -- echo 1":                      {2, "no {h}"},
		"-- echo {h}":                             {2, "--from"},
		"--from 1 --ratio 0.5 -- echo {h}":        {2, "above 1"},
		"--from 0.5 --to infinity -- echo {h}":    {2, "whole number"},
		"--from 1 --max-runs 2 -- echo {h}":       {2, "3 runs"},
		"--from 1 --log data.csv -- echo {h}":     {2, "left as it is"},
		"--from 1 --plot a.gif -- echo {h}":       {2, "png"},
		"--from 1 -- ./missing {h}":               {2, "cannot start"},
		"--from 1 -- echo done in {h} s":          {1, `"done"`},
		"--from 1 -- echo {h} nan":                {1, `"nan"`},
		"--from 1 -- true {h}":                    {1, "no number"},
		"--from 1 -- echo {h} $(touch${IFS}made)": {1, "touch"},
	} {
		mentions(t, w.run(c.status, append([]string{"refine"}, strings.Fields(args)...)...).stderr, c.want)
	}
	if _, err := os.Stat(w.path("made")); err == nil || w.read("data.csv") != "a,b\n1,2\n" {
		t.Error("a shell ran, or a file was overwritten")
	}
}

// The examples need a Python with NumPy: that in PYTHON, which must then work, or else python3.
func TestRefineExamples(t *testing.T) {
	python := os.Getenv("PYTHON")
	if python == "" {
		python = "python3"
		if exec.Command(python, "-c", "import numpy").Run() != nil {
			t.Skip("python3 has no NumPy; name a Python that does in PYTHON")
		}
	}
	for _, c := range []struct {
		program, fields, flags string
		exact, mostError       float64
	}{
		{"langevin.py", "{h} {seed}", "--from 0.4 --repeats 8 --max-runs 32", 1, 0.02},
		{"sinkhorn.py", "{h}", "--from 1 --tol 1e-3 --max-runs 8", 1.25, 1e-3},
	} {
		path, err := filepath.Abs("../../examples/" + c.program)
		if err != nil {
			t.Fatal(err)
		}
		mentions(t, workspace{t: t}.read(path), "richex refine "+c.flags+" --")
		r, _ := newWorkspace(t).refine(0, c.flags, append([]string{python, path}, strings.Fields(c.fields)...)...)
		if math.Abs(r.Limit[0]-c.exact) > r.Error || r.Error > c.mostError {
			t.Errorf("%s gives %v ± %v", c.program, r.Limit, r.Error)
		}
	}
}
