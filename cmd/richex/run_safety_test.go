//go:build unix

package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"richex/internal/results"
)

const (
	brief = "data: {synthetic: {samples: 30, features: 3}}\nproblem: squared\niterations: 50\nruns: [gradient]\n"

	lengthy = `data: {synthetic: {samples: 100, features: 10}}
problem: {loss: logistic, constraint: {set: l1-ball, radius: 2}}
iterations: 150000
checkpoints: 30
runs:
  - {method: sgd, average: true, extrapolate: {over: step, orders: [1, 2]}}
  - {method: accelerated, extrapolate: iterations}
  - {method: frank-wolfe, average: true, extrapolate: iterations}
`
)

// await returns once a file matches one of the patterns.
func (w workspace) await(patterns ...string) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		for _, pattern := range patterns {
			if found, _ := filepath.Glob(w.path(pattern)); found != nil {
				return
			}
		}
	}
	w.t.Fatal(patterns, "never appeared")
}

func (w workspace) start(args ...string) *exec.Cmd {
	w.t.Helper()
	cmd := w.command(args...)
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

func TestFinishedWorkIsReusedOnlyWhileItMatches(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.svm", "1 1:1\n2 1:3\n")
	w.write("a.yaml", "data: a.svm\nproblem: squared\niterations: 9\nruns: [gradient]")
	w.write("out/notes.txt", "mine")
	reused := func(cmd *exec.Cmd) bool { return strings.Contains(w.finish(0, cmd).stderr, "already") }
	again := func(more ...string) *exec.Cmd {
		return w.command(append([]string{"run", "a.yaml", "--out", "out"}, more...)...)
	}
	if reused(again()) || !reused(again()) || reused(again("--force")) {
		t.Error("want computed, reused, computed")
	}
	first := w.read("out/curves.csv")
	w.write("a.svm", "1 1:1\n2 1:4\n")
	if reused(again()) || reused(again("--set", "iterations=10")) {
		t.Error("results of other data or another config were reused")
	}
	executable, err := os.ReadFile(binary)
	if err != nil || os.WriteFile(w.path("rebuilt"), append(executable, 0), 0o777) != nil {
		t.Fatal(err)
	}
	rebuilt := again("--set", "iterations=10")
	rebuilt.Path = w.path("rebuilt")
	if reused(rebuilt) {
		t.Error("another executable's results were reused")
	}
	history, _ := filepath.Glob(w.path("out/history/*/curves.csv"))
	if len(history) != 2 || !slices.ContainsFunc(history, func(path string) bool { return w.read(path[len(w.dir):]) == first }) || w.read("out/notes.txt") != "mine" {
		t.Error("something was lost; the history holds", history)
	}
}

func TestASignalSavesAndDrawsPartialResults(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", lengthy)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		out := signal.String()
		cmd := w.start("run", "a.yaml", "--out", out, "--save-every", "1ms", "--set", "iterations=1e11")
		w.await(out + "/.richex/state-*")
		mentions(t, w.run(1, "run", "a.yaml", "--out", out).stderr, "another richex process")
		_ = cmd.Process.Signal(signal)
		if cmd.Wait() == nil || cmd.ProcessState.ExitCode() != 130 {
			t.Fatalf("%v ended with %v", signal, cmd.ProcessState)
		}
		if res := w.results(out); res.Summary.Status != results.Partial || len(res.Rows) == 0 {
			t.Errorf("status %s with %d rows", res.Summary.Status, len(res.Rows))
		}
		w.read(out + "/report.html")
	}
}

// Half the kills fall anywhere in a run, and half while its results replace earlier ones.
func TestAKilledRunLosesNothingAndEndsWithTheSameBytes(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", lengthy)
	w.write("earlier.yaml", brief)
	began := time.Now()
	w.run(0, "run", "a.yaml", "--out", "unbroken")
	duration, rng, resumed := time.Since(began), rand.New(rand.NewPCG(1, 1)), 0
	for i := range 20 {
		out := string(rune('a' + i))
		w.run(0, "run", "earlier.yaml", "--out", out)
		earlier, args := w.read(out+"/curves.csv"), []string{"run", "a.yaml", "--out", out, "--save-every", "10ms"}
		cmd := w.start(args...)
		if i%2 == 0 {
			time.Sleep(time.Duration(rng.Int64N(int64(duration))))
		} else {
			w.await(out+"/.richex/staging", out+"/history")
			time.Sleep(time.Duration(rng.Int64N(int64(3 * time.Millisecond))))
		}
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
		w.results(out)                        // whichever they are, they are whole
		if strings.Contains(w.run(0, args...).stderr, "Resuming") {
			resumed++
		}
		for _, name := range []string{"curves.csv", "solution.csv", "gap-vs-k-sgd.png"} {
			if w.read(out+"/"+name) != w.read("unbroken/"+name) {
				t.Errorf("kill %d: %s differs", i, name)
			}
		}
		if kept, _ := filepath.Glob(w.path(out + "/history/*/curves.csv")); len(kept) != 1 || w.read(kept[0][len(w.dir):]) != earlier {
			t.Errorf("kill %d: the history holds %v", i, kept)
		}
	}
	if resumed == 0 {
		t.Error("no run resumed from a saved state")
	}
}

func TestAFailedWriteLeavesEarlierResultsWhole(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", brief)
	w.run(0, "run", "a.yaml", "--out", "out")
	earlier := w.read("out/curves.csv")
	for _, blocks := range []string{"1", "40"} { // too small for the first probe, and for a figure
		cmd := exec.Command("sh", "-c", `ulimit -f "$1"; exec "$0" run a.yaml --out out --set seed=2`, binary, blocks)
		cmd.Dir = w.dir
		mentions(t, w.finish(1, cmd).stderr, "cannot write to out", "too large")
		w.results("out")
		if w.read("out/curves.csv") != earlier {
			t.Error("the earlier results changed")
		}
	}
	mentions(t, w.run(1, "run", "a.yaml", "--out", "a.yaml/out").stderr, "cannot write to a.yaml/out")
}

func TestAnInterruptedRunEndsWithTheSameBytes(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", strings.Replace(lengthy, "150000", "1e6", 1))
	w.run(0, "run", "a.yaml", "--out", "unbroken")
	cmd := w.start("run", "a.yaml", "--out", "out", "--save-every", "1ms")
	w.await("out/.richex/state-*")
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out", "--jobs", "1").stderr, "Resuming")
	if left, _ := filepath.Glob(w.path("out/*/state-*")); left != nil || w.read("out/curves.csv") != w.read("unbroken/curves.csv") {
		t.Error("the curves differ, or a state is left:", left)
	}
}
