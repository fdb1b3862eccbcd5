package main

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const studyBase = `
data: {synthetic: {samples: 40, features: 4}}
problem: {loss: logistic, l2: 0.1}
iterations: 64
runs: [{name: "=a", method: sgd, average: true, extrapolate: step}]
`

const studyConfig = studyBase + "sweep: {problem.l2: [0.1, 0.01], seed: {from: 1, to: 7}}"

// cellCurves is each cell's curves.csv.
func (w workspace) cellCurves(dir string) map[string]string {
	curves := map[string]string{}
	entries, _ := os.ReadDir(w.path(dir + "/cells"))
	for _, entry := range entries {
		if text, err := os.ReadFile(w.path(dir + "/cells/" + entry.Name() + "/curves.csv")); err == nil {
			curves[entry.Name()] = string(text)
		}
	}
	return curves
}

func (w workspace) sameCells(a, b string, cells int) {
	w.t.Helper()
	if curves := w.cellCurves(a); len(curves) != cells || !maps.Equal(curves, w.cellCurves(b)) || w.read(a+"/sweep.csv") != w.read(b+"/sweep.csv") {
		w.t.Errorf("%s and %s do not hold the same %d cells", a, b, cells)
	}
}

func (w workspace) holds(name string) bool {
	_, err := os.Stat(w.path(name))
	return err == nil
}

func TestSweep(t *testing.T) {
	w := newWorkspace(t)
	w.write("study.yaml", studyConfig)
	mentions(t, w.run(0, "run", "study.yaml", "--dry-run").stdout, "problem.l2=0.01,seed=7", "14 cells", "2 trajectories")
	if w.holds("results") {
		t.Error("a dry run wrote files")
	}
	out := w.run(0, "run", "study.yaml", "--out", "s")
	mentions(t, out.stdout+out.stderr, "richardson 1", "14 computed")
	mentions(t, w.read("s/report.html"), "gain-vs-problem.l2", "gap-vs-k-at-problem.l2=0.1")

	const cell = "problem.l2=0.01,seed=3"
	w.run(0, "run", "study.yaml", "--set", "sweep=null", "--set", "problem.l2=0.01", "--set", "seed=3", "--out", "alone")
	if w.read("alone/curves.csv") != w.cellCurves("s")[cell] {
		t.Error("a cell differs from the same experiment run alone")
	}
	rows, err := csv.NewReader(strings.NewReader(w.read("s/sweep.csv"))).ReadAll()
	if err != nil || len(rows) != 1+14*3 || !slices.Equal(rows[28][:6], []string{cell, "0.01", "3", "complete", "'=a", "last"}) {
		t.Errorf("sweep.csv: %v\n%q", err, rows)
	}

	if w.holds("s/cells/" + cell + "/report.html") {
		t.Error("a large sweep drew its cells unasked")
	}
	mentions(t, w.run(0, "run", "s/config.yaml", "--out", "s", "--cell-figures", "--shard", "9/14").stderr, "0 computed, 1 already done")
	mentions(t, w.read("s/cells/"+cell+"/report.html"), "<svg")

	var shards []*exec.Cmd
	for _, shard := range []string{"1/3", "2/3", "3/3", "0/1"} { // the last competes with all the others
		shards = append(shards, w.command("run", "study.yaml", "--out", "shards", "--shard", shard, "--jobs", "1"))
		if err := shards[len(shards)-1].Start(); err != nil {
			t.Fatal(err)
		}
	}
	for _, shard := range shards {
		if err := shard.Wait(); err != nil {
			t.Error(err)
		}
	}
	w.run(0, "gather", "shards")
	w.sameCells("s", "shards", 14)

	mentions(t, w.run(0, "run", "study.yaml", "--out", "s", "--set", "sweep.problem.l2=[1, 1e-2]").stderr, "7 computed, 7 already done", "history")
	mentions(t, w.run(0, "run", "study.yaml", "--out", "s", "--set", "sweep.iterations=[32, 64]").stderr, "14 computed, 14 already done")
	mentions(t, w.run(0, "status", "s").stdout, "28 done, 0 running, 0 failed, 0 missing")
}

func TestSweepWithFailedCells(t *testing.T) {
	w := newWorkspace(t)
	w.write("bad.csv", "1,2\n3,oops,4\n")
	w.write("good.csv", "1,2\n3,5\n")
	w.write("study.yaml", "problem: squared\niterations: 100\nruns: [gradient]\nsweep:\n  data.file, runs.0.step: [[bad.csv, 1/L], [good.csv, 9/L], [good.csv, 1/L]]")

	mentions(t, w.run(1, "run", "study.yaml", "--fail-fast", "--jobs", "1").stderr, "bad.csv", "1 failed, 2 left")
	mentions(t, w.run(0, "status", "results/study").stdout, "0 done, 0 running, 1 failed, 2 missing")
	w.run(1, "gather", "results/study")

	logged := w.command("run", "study.yaml", "--quiet")
	logged.Env = append(os.Environ(), "RICHEX_LOG=my.log")
	mentions(t, w.finish(1, logged).stderr, "diverged", "2 of 3 cells failed")
	mentions(t, w.run(0, "status", "results/study").stdout, "1 done, 0 running, 2 failed", "bad.csv: line", "diverged", "log: my.log")
	mentions(t, w.read("results/study/sweep.csv"), "bad.csv,1/L,failed,", "good.csv,9/L,diverged,")

	w.write("bad.csv", "1,2\n3,4\n")
	mentions(t, w.run(1, "run", "study.yaml").stderr, "1 computed, 1 already done, 1 failed")
	w.write("good.csv", "1,2\n3,6\n")
	mentions(t, w.run(0, "submit", "study.yaml", "--dry-run").stdout, "--array=1-2\n")
	w.run(0, "run", "study.yaml", "--shard", "2/3")
	mentions(t, w.run(1, "gather", "results/study").stdout, "1 missing")
}

func TestEveryCellIsCheckedFirst(t *testing.T) {
	w := newWorkspace(t)
	w.write("study.yaml", studyBase+"sweep:\n  seed: [1, 2]\n  problem.l2:\n  - 1\n  - -1\n")
	stderr := w.run(2, "run", "study.yaml").stderr
	mentions(t, stderr, "2 of 4 cells", "problem.l2=-1,seed=1", "study.yaml:10")
	mentions(t, w.run(2, "run", "study.yaml", "--set", "sweep={data.file: [nowhere.csv]}").stderr, "nowhere.csv")
	if w.holds("results") || strings.Count(stderr, "at least 0") != 1 {
		t.Errorf("work was started, or a fault repeated:\n%s", stderr)
	}
}

func TestSweepAndExperimentKeepEachOthersResults(t *testing.T) {
	w := newWorkspace(t)
	w.write("one.yaml", studyBase)
	w.run(0, "run", "one.yaml")
	curves := w.read("results/one/curves.csv")
	w.run(0, "run", "one.yaml", "--set", "sweep.seed=[1]")
	w.run(0, "run", "one.yaml")
	kept, _ := filepath.Glob(w.path("results/one/history/*/*.csv"))
	if len(kept) != 3 || w.cellCurves("results/one")["seed=1"] != curves { // curves, solution and sweep
		t.Errorf("history holds %q", kept)
	}
}

func TestSubmitWithoutSlurm(t *testing.T) {
	w := newWorkspace(t)
	w.write("study.yaml", studyConfig)
	t.Setenv("PATH", w.dir)
	script := w.run(0, "submit", "study.yaml", "--dry-run", "-p", "short", "--time", "5", "--mem", "1G", "--cpus", "2", "--tasks", "4", "--throttle", "3", "--", "--account=lab").stdout
	mentions(t, script, "#SBATCH --partition=short\n", "--time=5", "--mem=1G", "--cpus-per-task=2", "--account=lab", "--array=0-3%3", `--shard "$SLURM_ARRAY_TASK_ID/4"`)
	mentions(t, w.run(2, "submit", "study.yaml").stderr, "sbatch", "richex run")
	mentions(t, w.run(2, "submit", "study.yaml", "--", "--array=1-2").stderr, "--tasks")
	mentions(t, w.run(2, "status", ".").stderr, "config.yaml")
	if w.holds("results") {
		t.Error("files were written")
	}
}

func TestSchemaNamesTheMethods(t *testing.T) {
	schema := newWorkspace(t).run(0, "schema").stdout
	mentions(t, schema, "frank-wolfe", "entropic")
	if !json.Valid([]byte(schema)) {
		t.Error("the schema is not JSON")
	}
}

func TestPlotRefusesARunThatTheSweepLacks(t *testing.T) {
	w := newWorkspace(t)
	w.write("s.yaml", "data: {synthetic: {samples: 20, features: 3}}\nproblem: squared\niterations: 8\nruns: [gradient]\nsweep: {seed: [1, 2]}")
	w.run(0, "run", "s.yaml")
	mentions(t, w.run(2, "plot", "results/s", "--runs", "gradeint").stderr, `no run is named "gradeint"`)
	mentions(t, w.run(2, "plot", "results/s", "--orders", "3", "--table", "text").stderr, "no curve")
	if written := w.run(0, "plot", "results/s", "--format", "svg,svg").stdout; strings.Count(written, "gap-vs-seed") != 1 {
		t.Error("wrote", written)
	}
}
