//go:build unix

package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"richex/internal/results"
)

const (
	problemPart = "data: {synthetic: {samples: 40, features: 2}}\nproblem: squared\niterations: 200\ncheckpoints: 9\nrepeats: 2\n"
	sgdRun      = "method: sgd, average: true, extrapolate: step"
	autoRun     = "method: gradient, average: true, extrapolate: {exponent: auto}"
	ridgeRun    = "method: ridge, lambda: [0.1, 1], extrapolate: lambda"
)

// pieces lists the files of the store in out, each with the time at which it was written.
func (w workspace) pieces() map[string]string {
	found := map[string]string{}
	written, _ := filepath.Glob(w.path("out/.richex/done-*"))
	for _, path := range written {
		if info, err := os.Stat(path); err == nil {
			found[filepath.Base(path)] = info.ModTime().String()
		}
	}
	return found
}

var times = regexp.MustCompile(`(?s)"times": \{.*?\}`)

// requireFresh compares the files in out with those that a.yaml gives in a new one.
func (w workspace) requireFresh() {
	const config, dir = "a.yaml", "out"
	w.t.Helper()
	if err := os.RemoveAll(w.path("fresh")); err != nil {
		w.t.Fatal(err)
	}
	w.run(0, "run", config, "--out", "fresh")
	contents := func(dir string) map[string]string {
		files := map[string]string{}
		for _, pattern := range []string{"/[a-z]*.[a-z]*", "/cells/*/[a-z]*.*"} {
			paths, _ := filepath.Glob(w.path(dir + pattern))
			for _, path := range paths {
				name := strings.TrimPrefix(path, w.path(dir))
				files[name] = times.ReplaceAllString(w.read(dir+name), "")
			}
		}
		return files
	}
	got, want := contents(dir), contents("fresh")
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if _, listed := want[filepath.Dir(name)+"/summary.json"]; !listed && strings.HasPrefix(name, "/cells/") {
			continue // a cell of an earlier sweep
		}
		if got[name] != want[name] {
			w.t.Errorf("%s%s is not that of a fresh run", dir, name)
		}
	}
}

func TestEachRunIsComputedOnce(t *testing.T) {
	w := newWorkspace(t)
	before := map[string]string{}
	for i, edit := range []struct {
		config   string
		computed int // runs
	}{
		{"runs: [{%[1]s}, {%[2]s}, {%[3]s}]", 3},
		{"title: New\nexpect: [{claim: c, of: sgd, at_most: 9}]\nruns: [{%[1]s}, {%[2]s}, {%[3]s}]", 0},
		{"runs: [{name: r, %[3]s}, {name: g, %[2]s}, {name: s, %[1]s}]", 0},
		{"runs: [{%[1]s}]", 0},
		{"runs: [{%[1]s}, {%[3]s}, accelerated]", 1},
		{"runs: [{%[1]s, batch: 2}, {%[2]s}, accelerated]", 1},
	} {
		w.write("a.yaml", problemPart+regexp.MustCompile(`%!\(EXTRA.*`).ReplaceAllString(fmt.Sprintf(edit.config, sgdRun, autoRun, ridgeRun), ""))
		out := w.run(0, "run", "a.yaml", "--out", "out").stderr
		reused := regexp.MustCompile(`already computed: (.*)\. --force`).FindStringSubmatch(out)
		computed := len(w.results("out").Summary.Runs)
		if reused != nil {
			computed -= len(strings.Split(reused[1], ", "))
		}
		if computed != edit.computed {
			t.Errorf("edit %d computed %d runs, want %d:\n%s", i, computed, edit.computed, out)
		}
		after := w.pieces()
		for name, written := range before {
			if after[name] != written {
				t.Errorf("edit %d wrote or removed %s", i, name)
			}
		}
		before = after
		w.requireFresh()
	}
}

func TestEditingASweepComputesOnlyWhatIsNew(t *testing.T) {
	w := newWorkspace(t)
	write := func(top, name, more string) {
		w.write("a.yaml", fmt.Sprintf("%s%sruns: [%s{name: %s, %s}]\nsweep: {seed: [1, 2], runs.%[4]s.batch: [1, 3]}", top, problemPart, more, name, sgdRun))
	}
	write("", "first", "gradient, ")
	w.run(0, "run", "a.yaml", "--out", "out")
	before := w.pieces()

	write("title: New\n", "first", "gradient, ")
	if plan := w.run(0, "run", "a.yaml", "--out", "out", "--dry-run").stdout; strings.Contains(plan, "missing") {
		t.Error(plan)
	}
	write("title: New\n", "first", "")
	w.run(0, "run", "a.yaml", "--out", "out", "--shard", "0/4")
	w.run(1, "gather", "out")
	if strings.Contains(w.read("out/sweep.csv"), "gradient") {
		t.Error("cells that were not visited brought back a run that was dropped")
	}
	mentions(t, w.run(0, "submit", "a.yaml", "--out", "out", "--dry-run").stderr, "Nothing to submit")

	write("title: New\n", "second", "")
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out").stderr, "0 computed, 4 already done")
	w.requireFresh()

	write("", "second", "accelerated, ")
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out").stderr, "4 computed", "already computed: second.")
	w.requireFresh()
	after := w.pieces()
	for name := range before {
		if after[name] == "" {
			t.Error("lost", name)
		}
	}
}

func TestCellsOfOtherDataAreMissing(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.svm", "1 1:1\n2 1:3\n")
	w.write("a.yaml", "data: a.svm\nproblem: squared\niterations: 9\nruns: [gradient]\nsweep: {problem.l2: [1, 2, 3, 4]}")
	w.run(0, "run", "a.yaml", "--out", "out")
	w.write("a.svm", "1 1:1\n2 1:4\n")
	mentions(t, w.run(0, "status", "out").stdout, "0 done", "4 missing", "the data changed")
	mentions(t, w.run(0, "plot", "out", "--table", "text").stdout, "gradient") // which needs no data
	w.run(0, "run", "a.yaml", "--out", "out", "--shard", "1/2")
	mentions(t, w.run(1, "gather", "out").stderr, "2 done", "2 missing")
	w.run(0, "plot", "out")
	if strings.Count(w.read("out/sweep.csv"), "missing") != 2 {
		t.Error("old and new cells were pooled:\n", w.read("out/sweep.csv"))
	}
}

// interrupt runs a config into out until it has saved a state, and returns the states.
func (w workspace) interrupt(config string) (states []string) {
	w.t.Helper()
	cmd := w.start("run", config, "--out", "out", "--save-every", "1ms")
	for len(states) == 0 {
		w.await("out/.richex/state-*")
		states, _ = filepath.Glob(w.path("out/.richex/state-*"))
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if cmd.Wait() == nil {
		w.t.Fatal("the run ended before the interrupt")
	}
	return states
}

const slowDescent = "data: {synthetic: {samples: 50, features: 300, decay: 3}}\nproblem: {loss: logistic, l1: 1e-6}\niterations: 1e5\ncheckpoints: 9\n"

func TestAnInterruptedRunResumesUnderAnotherName(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", slowDescent+"runs: [gradient]")
	w.interrupt("a.yaml")
	optimum := w.pieces()
	w.write("a.yaml", slowDescent+"title: New\nruns: [{method: sgd}, {name: renamed, method: gradient}]")
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out").stderr, `Resuming run "renamed"`)
	w.requireFresh()
	for name, written := range optimum {
		if w.pieces()[name] != written {
			t.Error("computed again:", name)
		}
	}
	if len(optimum) == 0 {
		t.Error("the optimum was not kept")
	}
}

func TestADamagedStateStartsAgain(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", slowDescent+"runs: [gradient]")
	state := strings.TrimPrefix(w.interrupt("a.yaml")[0], w.dir)
	text := w.read(state)
	w.write(state, text[:len(text)-1024]+strings.Repeat("\x00", 1024))
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out").stderr, "damaged")
	w.requireFresh()
}

func TestNeitherTwoBuildsNorAbandonedStatesFillTheFolder(t *testing.T) {
	w := newWorkspace(t)
	w.write("long.yaml", strings.Replace(slowDescent, "1e5", "1e11", 1)+"runs: [gradient]")
	w.interrupt("long.yaml")
	w.write("a.yaml", brief)
	if err := os.WriteFile(w.path("rebuilt"), []byte(readFile(t, binary)+"\x00"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, build := range []string{binary, w.path("rebuilt"), binary, w.path("rebuilt")} {
		cmd := w.command("run", "a.yaml", "--out", "out")
		cmd.Path = build
		w.finish(0, cmd)
	}
	history, _ := filepath.Glob(w.path("out/history/*"))
	states, _ := filepath.Glob(w.path("out/.richex/state-*"))
	if len(history) != 1 || len(states) > 0 || len(w.pieces()) != 3 { // the optimum, L and the run
		t.Errorf("the folder holds %v, %v and %v", history, states, w.pieces())
	}
	if partial, err := results.Read(history[0]); err != nil || partial.Summary.Status != results.Partial {
		t.Error("the abandoned run's rows are not in the history:", err)
	}
}

func TestALongPhaseShowsProgressInALog(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", strings.Replace(slowDescent, "1e5", "1e11", 1)+"runs: [gradient]")
	cmd := w.command("run", "a.yaml")
	log, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "results/a: running, ") && strings.HasSuffix(lines.Text(), " left") {
			return
		}
	}
	t.Error("nothing said that the run goes on")
}
