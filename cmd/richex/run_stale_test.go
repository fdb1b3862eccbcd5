//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"richex/internal/results"
)

// solverProgram walks along a line at the RATE of method.py, times the number in the file "hidden", which no config lists.
// It notes each start in the file "starts". Variables of the environment make it wait, fail or stop.
const solverProgram = `import array, json, os, sys, time
from method import RATE
task, env = json.load(open(sys.argv[-1])), os.environ.get
open("starts", "a").write("x")
if env("WAIT_AT") == str(os.path.getsize("starts")):
    open("waiting", "w").close()
    while os.path.exists("waiting"): time.sleep(0.002)
rate = RATE * float(open("hidden").read()) * task["step"] / 100
with open(task["out"], "ab", buffering=0) as out:
    for count, k in enumerate(task["at"]):
        if str(count) == env("FAIL_AFTER"): sys.exit("the password is not-a-real-secret")
        if k > task["params"].get("last", k): break
        array.array("d", [k, 0] + [rate * k] * task["dimension"]).tofile(out)
`

const (
	solverProblem = "data: {synthetic: {samples: 20, features: 3}}\nproblem: squared\niterations: 20\ncheckpoints: 100\n"
	solverRun     = `name: mine, command: [python3, solver.py], depends: ["*.py"]`
	solverConfig  = solverProblem + "runs: [{" + solverRun + "}]\n"
	threeSeeds    = "sweep: {seed: [1, 2, 3]}\n"
)

func withSolver(t *testing.T, config string) workspace {
	w := withProgram(t)
	w.writeSolver(".", "1")
	w.write("a.yaml", config)
	return w
}

func (w workspace) writeSolver(dir, rate string) {
	for name, text := range map[string]string{"solver.py": solverProgram, "method.py": "RATE = " + rate, "hidden": "1", "starts": ""} {
		w.write(dir+"/"+name, text)
	}
}

// starts runs a.yaml, and counts the programs that it started.
func (w workspace) starts(more ...string) int {
	w.t.Helper()
	w.write("starts", "")
	w.run(0, append(runToOut, more...)...)
	return len(w.read("starts"))
}

// startAndHold returns once the program has started so many times. It then waits until the file "waiting" goes.
func (w workspace) startAndHold(start string, args ...string) *exec.Cmd {
	w.t.Helper()
	w.write("starts", "")
	w.t.Setenv("WAIT_AT", start)
	cmd := w.start(args...)
	w.t.Setenv("WAIT_AT", "")
	w.await("waiting")
	return cmd
}

func (w workspace) release() {
	if err := os.Remove(w.path("waiting")); err != nil {
		w.t.Fatal(err)
	}
}

func TestAnEditedProgramIsNeverStale(t *testing.T) {
	editMethod := func(w workspace) { w.write("method.py", "RATE = 2") }
	for name, c := range map[string]struct {
		run  string
		edit func(workspace)
	}{
		"no depends": {"command: [python3, solver.py]", editMethod},
		"a pattern":  {solverRun, editMethod},
		"a module":   {`command: [python3, -m, solver], depends: [solver.py, method.py]`, editMethod},
		"any depth":  {`command: [python3, -m, solver], depends: ["**/*.py"]`, editMethod},
		"a folder": {`command: [python3, lib/inner/solver.py], depends: [lib]`, func(w workspace) {
			w.write("lib/inner/method.py", "RATE = 2")
		}},
		"on the PATH": {`command: [wrapper], depends: ["*.py"]`, func(w workspace) {
			w.write("bin/wrapper", "#!/bin/sh\nexec python3 other/solver.py \"$1\"")
		}},
		"another workdir": {solverRun, func(w workspace) {
			w.writeSolver("twin", "1")
			w.write("twin/hidden", "2")
			w.write("a.yaml", w.read("a.yaml")+"workdir: twin")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := withSolver(t, solverProblem+"runs: [{"+c.run+"}]\n")
			w.writeSolver("lib/inner", "1")
			w.writeSolver("other", "2")
			w.write("bin/wrapper", "#!/bin/sh\nexec python3 solver.py \"$1\"")
			if err := os.Chmod(w.path("bin/wrapper"), 0o777); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", w.path("bin")+":"+os.Getenv("PATH"))
			w.run(0, runToOut...)
			before := w.read("out/curves.csv")
			c.edit(w)
			w.run(0, runToOut...)
			if w.read("out/curves.csv") == before {
				t.Error("the curves are the old ones")
			}
			w.requireFresh()
		})
	}
}

func TestOnlyAProgramWithDependsIsReused(t *testing.T) {
	for _, sweep := range []string{"", threeSeeds} {
		w := withSolver(t, solverConfig+sweep)
		cells, without := w.starts(), []string{"--set", "runs.mine.depends=null"}
		if got := []int{w.starts(), w.starts(without...), w.starts(without...), w.starts()}; !slices.Equal(got, []int{0, cells, cells, 0}) || cells == 0 {
			t.Errorf("%d cells started %v programs", cells, got)
		}
	}
}

func TestAProgramDependsOnTheScriptThatItsCommandNames(t *testing.T) {
	w := withSolver(t, solverProblem+"runs: [{command: [python3, solver.py, starts], depends: [method.py]}]")
	w.starts()
	if w.starts() != 0 {
		t.Error("an argument that the program writes prevents its reuse")
	}
	w.write("solver.py", strings.Replace(solverProgram, "/ 100", "/ 50", 1))
	if w.starts() != 1 {
		t.Error("the results of the script before its edit are reused")
	}
}

func TestAnOutputAmongAProgramsDependsIsNamed(t *testing.T) {
	w := withSolver(t, solverProblem+"runs: [{command: [python3, solver.py], depends: [.]}]")
	mentions(t, w.run(1, runToOut...).stderr, "depends on starts, which was written")
	if err := os.Remove(w.path("starts")); err != nil { // so that it is a new file
		t.Fatal(err)
	}
	mentions(t, w.run(1, runToOut...).stderr, "depends on starts, which was written")
}

func TestDependsLeavesOutWhatChangesByItself(t *testing.T) {
	w := withSolver(t, solverProblem+`runs: [{command: [python3, lib/solver.py], depends: ["l*"]}]`)
	w.writeSolver("lib", "1")
	t.Setenv("PYTHONDONTWRITEBYTECODE", "")
	if first, second := w.starts("--out", "lib/out"), w.starts("--out", "lib/out"); first != 1 || second != 0 {
		t.Errorf("it started %d and then %d times", first, second)
	}
}

func TestOwnKeysAreChecked(t *testing.T) {
	w := withSolver(t, solverConfig)
	for override, cause := range map[string]string{
		"runs.mine.depends=[methods.py]":                   `matches "methods.py"`,
		"runs.mine.command=[not-installed]":                "not-installed",
		"runs.mine.gradients_per_step=all":                 "or n for all",
		"runs.mine.gradients_per_step=0":                   "positive",
		"runs=[{method: gradient, depends: [solver.py]}]":  "only for a command",
		"runs=[{method: gradient, gradients_per_step: 1}]": "richex counts",
	} {
		mentions(t, w.run(2, "run", "a.yaml", "--set", override).stderr, cause)
	}
	w.run(0, "init", "new.py")
	mentions(t, w.read("new.yaml"), `depends: ["*.py"]`)
}

func TestNothingIsKeptOfAProgramThatWasEditedWhileItRan(t *testing.T) {
	w := withSolver(t, solverProblem+"runs: [{"+solverRun+", step: [1, 2, 3]}]")
	cmd := w.startAndHold("1", runToOut...)
	original, _ := os.Stat(w.path("method.py"))
	w.write("method.py", "RATE = 2")
	w.release()
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Error("curves of two versions ended with", cmd.ProcessState)
	}
	mentions(t, w.results("out").Summary.Runs[0].Failure, "method.py, which was written while it ran")
	w.write("method.py", "RATE = 1")
	w.run(0, runToOut...)
	w.requireFresh()

	// The edit is undone before the run ends, down to the file's date.
	if err := os.Chtimes(w.path("method.py"), original.ModTime(), original.ModTime()); err != nil {
		t.Fatal(err)
	}
	cmd = w.startAndHold("1", append(runToOut, "--force")...)
	w.write("method.py", "RATE = 2")
	w.write("method.py", "RATE = 1")
	_ = os.Chtimes(w.path("method.py"), original.ModTime(), original.ModTime())
	w.release()
	if cmd.Wait() == nil {
		t.Error("an edit that was undone went unnoticed")
	}
}

func TestInterruptedForcedWorkIsFinished(t *testing.T) {
	for _, c := range []struct {
		sweep, holdAt, status string
		left                  int
	}{{"", "1", "0 done", 1}, {threeSeeds, "2", "1 done", 2}} {
		for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
			w := withSolver(t, solverConfig+c.sweep)
			w.run(0, runToOut...)
			w.write("hidden", "2")
			cmd := w.startAndHold(c.holdAt, append(runToOut, "--force")...)
			_, _ = cmd.Process.Signal(signal), cmd.Wait()
			mentions(t, w.run(0, "status", "out").stdout, c.status)
			if starts := w.starts(); starts != c.left {
				t.Errorf("after %v, %d programs started, want %d", signal, starts, c.left)
			}
			w.requireFresh()
		}
	}
}

func TestForceCoversEveryConfigAndOnlyItsOwnShard(t *testing.T) {
	w := withSolver(t, solverConfig+threeSeeds)
	w.write("b.yaml", solverConfig)
	w.run(0, "run", "a.yaml", "b.yaml")
	cmd := w.startAndHold("1", "run", "a.yaml", "b.yaml", "--force", "--jobs", "1")
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	mentions(t, w.run(0, "run", "b.yaml").stderr, "Starting")

	w.run(0, runToOut...)
	if got := []int{w.starts("--force", "--shard", "1/3"), w.starts("--force", "--shard", "5/9"), w.starts()}; !slices.Equal(got, []int{1, 0, 0}) {
		t.Errorf("a shard, an empty shard and the whole sweep started %v programs", got)
	}
}

func TestCellsOfAProgramWithoutDependsAreNotPooledWithEarlierOnes(t *testing.T) {
	w := withSolver(t, solverProblem+"runs: [{command: [python3, solver.py]}]\n"+threeSeeds)
	w.run(0, runToOut...)
	cmd := w.startAndHold("2", runToOut...)
	_, _ = cmd.Process.Kill(), cmd.Wait()
	mentions(t, w.run(1, "gather", "out").stderr, "1 done", "2 missing")
}

func TestACommandMayNameAFileThatItsProgramWrites(t *testing.T) {
	for _, depends := range []string{"", `, depends: ["*.py"]`} {
		w := withSolver(t, solverProblem+"runs: [{command: [python3, solver.py, starts]"+depends+"}]\n"+threeSeeds)
		w.run(0, runToOut...)
		mentions(t, w.run(0, "status", "out").stdout, "3 done")
		if strings.Contains(w.read("out/sweep.csv"), "missing") {
			t.Error(w.read("out/sweep.csv"))
		}
	}
}

func TestLongerRowsMoveToHistory(t *testing.T) {
	w := withSolver(t, solverConfig)
	failAfter := func(records string) string {
		t.Setenv("FAIL_AFTER", records)
		w.run(1, runToOut...)
		return w.read("out/curves.csv")
	}
	failAfter("5")
	longer := failAfter("10")
	if kept := w.glob("out/history/*"); kept != nil {
		t.Error("rows that the new ones repeat were kept in", kept)
	}
	failAfter("0")
	if kept := w.glob("out/history/*/curves.csv"); len(kept) != 1 || w.read(kept[0]) != longer {
		t.Error("the history holds", kept)
	}
}

func TestAnInterruptedRunOutlastsOtherCommands(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", slowDescent+"runs: [gradient]")
	w.interrupt("a.yaml")
	w.run(0, append(runToOut, "--set", "iterations=10")...)
	w.run(0, append(runToOut, "--set", "iterations=10", "--set", "seed=2")...)
	mentions(t, w.run(0, runToOut...).stderr, "Resuming")
	w.requireFresh()
}

func TestWhatAProgramPrintedStaysOutOfSharedFiles(t *testing.T) {
	for _, sweep := range []string{"", "sweep: {seed: [1]}"} {
		w := withSolver(t, solverConfig+sweep)
		t.Setenv("FAIL_AFTER", "10")
		mentions(t, w.run(1, append(runToOut, "--quiet")...).stderr, "not-a-real-secret", "output-mine.log")
		holders := slices.DeleteFunc(slices.Concat(w.glob("out/?*.*"), w.glob("out/cells/*/?*.*")), func(name string) bool {
			return !strings.Contains(w.read(name), "not-a-real-secret")
		})
		if len(holders) != 1 || filepath.Base(holders[0]) != "output-mine.log" {
			t.Error("the output is in", holders)
		}
	}
}

func TestOtherWorkIsRefusedWhileASweepRuns(t *testing.T) {
	w := withSolver(t, solverConfig+threeSeeds)
	cmd := w.startAndHold("1", runToOut...)
	for _, other := range [][]string{{"--set", "sweep.seed=[4, 5]"}, {"--set", "sweep=null"}, {"--set", "iterations=9", "--force"}} {
		mentions(t, w.run(1, append(runToOut, other...)...).stderr, "another richex process")
	}
	w.run(0, append(runToOut, "--shard", "2/3")...) // the same sweep may share the work
	w.release()
	if cmd.Wait() != nil {
		t.Fatal(cmd.ProcessState)
	}
	w.requireFresh()
}

func TestTheSummaryNamesTheKernelPathThatComputedTheNumbers(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.svm", "1 1:1\n2 1:3\n")
	w.write("a.yaml", "data: a.svm\nproblem: squared\niterations: 9\nruns: [gradient]")
	w.run(0, runToOut...)
	first := w.results("out").Summary.Kernel
	t.Setenv("GODEBUG", "cpu.avx2=off,cpu.avx512f=off")
	w.run(0, "run", "a.yaml", "--out", "other")
	if w.results("other").Summary.Kernel == first {
		t.Skip("this processor has one path")
	}
	for override, want := range map[string]string{"title=New": first, "runs=[gradient, accelerated]": first + " and portable"} {
		w.run(0, append(runToOut, "--set", override)...)
		if w.results("out").Summary.Kernel != want {
			t.Errorf("%s: the kernel is %q, want %q", override, w.results("out").Summary.Kernel, want)
		}
	}
}

func TestNotesOnTheDataAreThoseOfThePresentFile(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", "data: {file: a.csv, missing: drop}\nproblem: squared\niterations: 9\nruns: [gradient]")
	var notes []string
	for _, rows := range []string{"3,\n", "3,\n4,\n"} {
		w.write("a.csv", "x,y\n1,2\n2,5\n"+rows)
		w.run(0, runToOut...)
		notes = append(notes, strings.Join(w.results("out").Summary.Data.Notes, " "))
		w.requireFresh()
	}
	if notes[0] == notes[1] {
		t.Error("the count of dropped rows is the old one:", notes[1])
	}
}

func TestPredictKeepsTheModeOfTheFileThatItReplaces(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.csv", "x,y\n1,2\n2,5\n")
	w.write("a.yaml", "data: a.csv\nproblem: squared\niterations: 9\nruns: [gradient]")
	w.run(0, runToOut...)
	defer syscall.Umask(syscall.Umask(0o022))
	for _, mode := range []os.FileMode{0o600, 0o664} {
		w.write("p.csv", "earlier")
		_ = os.Chmod(w.path("p.csv"), mode)
		w.run(0, "predict", "out", "a.csv", "--out", "p.csv")
		if info, err := os.Stat(w.path("p.csv")); err != nil || info.Mode() != mode || w.read("p.csv") == "earlier" {
			t.Errorf("mode %v became %v (%v)", mode, info.Mode(), err)
		}
	}
}

func TestAProgramMayStopAtItsTolerance(t *testing.T) {
	w := withSolver(t, solverProblem+"runs: [{"+solverRun+", params: {last: [5, 12]}, gradients_per_step: 10}, gradient]")
	mentions(t, w.run(0, runToOut...).stdout, "stopped at k = 12")
	res := w.results("out")
	if run := res.Summary.Runs[0]; run.Status != results.Stopped || run.Reached != 12 || res.Summary.Status != results.Complete || run.Best == nil {
		t.Fatalf("%s: %+v", res.Summary.Status, run)
	}
	// The trajectory that stopped first stays where it is, at no more cost.
	rows := rowsOf(res, "mine")
	stop, first, second := rows[2*4], rows[len(rows)-2], rows[len(rows)-1]
	if stop.K != 5 || first.K != 12 || first.Gap != stop.Gap || first.Gradients != 2.5 || second.Gradients != 6 {
		t.Errorf("%+v\n%+v\n%+v", stop, first, second)
	}
	if w.starts() != 0 {
		t.Error("a stopped program was not reused")
	}
}

func TestGradientsPerStepFillsTheCost(t *testing.T) {
	w := withSolver(t, solverProblem+"runs:\n- {"+solverRun+`, gradients_per_step: n, extrapolate: step}
- {name: file, iterates: saved.csv, at: [10, 20], gradients_per_step: 2}
- {name: formula, update: x = x - step*grad(x), gradients_per_step: 5}`)
	w.write("saved.csv", "0.1,0.1,0.1\n0.2,0.2,0.2\n")
	w.run(0, runToOut...)
	for run, want := range map[string]float64{"mine": 40, "file": 2, "formula": 5} {
		if rows := rowsOf(w.results("out"), run); rows[len(rows)-1].Gradients != want {
			t.Errorf("%s ends at %v passes, want %v", run, rows[len(rows)-1].Gradients, want)
		}
	}
	w.run(0, "run", "out/config.yaml", "--out", "again")
	if w.read("again/curves.csv") != w.read("out/curves.csv") {
		t.Error("the saved config gives other curves")
	}
}
