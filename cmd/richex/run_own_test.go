//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"richex/internal/data/npy"
	"richex/internal/results"
)

// descentProgram is gradient descent on least squares, with Python's own library alone. Its argument picks a way to go wrong.
const descentProgram = `import array, json, subprocess, sys, time
mode, task = sys.argv[1], json.load(open(sys.argv[-1]))
def load(path):
    raw = open(path, "rb").read()
    return array.array("d", raw[10 + raw[8] + 256 * raw[9]:])
a, b, d = load(task["A"]), load(task["b"]), task["dimension"]
rows, x = [a[i * d:][:d] for i in range(len(b))], [0.0] * d
print("the last words of", mode)
if mode == "silent": sys.exit(0)
with open(task["out"], "ab", buffering=0) as out:
    for k in range(1, task["at"][-1] + 1):
        r = [sum(u * v for u, v in zip(row, x)) - y for row, y in zip(rows, b)]
        x = [v - task["step"] * (sum(row[j] * e for row, e in zip(rows, r)) / len(b) + task["l2"] * v) for j, v in enumerate(x)]
        if k == 9:
            if mode == "crash": raise ValueError("no good")
            if mode == "nan": x[0] = float("nan")
            if mode == "hang":
                open("child", "w").write(str(subprocess.Popen(["sleep", "600"]).pid))
                open("hanging", "w").close()
                time.sleep(600)
        if k in task["at"]:
            array.array("f" if mode == "single" else "d", [k, k / 100] + x + [0] * (mode == "long")).tofile(out)
sys.exit(3 if mode == "late" else 0)
`

const ownProblem = "data: {synthetic: {samples: 20, features: 3}}\nproblem: {loss: squared, l2: 0.01}\niterations: 40\ncheckpoints: 40\n"

func withProgram(t *testing.T) workspace {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("there is no python3")
	}
	w := newWorkspace(t)
	w.write("project/descent.py", descentProgram)
	return w
}

func (w workspace) writeArray(name string, columns int, values []float64) {
	var text strings.Builder
	if err := npy.Write(&text, []int{len(values) / columns, columns}, values); err != nil {
		w.t.Fatal(err)
	}
	w.write(name, text.String())
}

func rowsOf(res *results.Results, run string) []results.Row {
	return slices.DeleteFunc(slices.Clone(res.Rows), func(row results.Row) bool { return row.Run != run })
}

func requireSameCurves(t *testing.T, res *results.Results, want string, others ...string) {
	t.Helper()
	for _, run := range others {
		if !slices.EqualFunc(rowsOf(res, run), rowsOf(res, want), func(a, b results.Row) bool {
			return a.K == b.K && a.Estimator == b.Estimator && a.Order == b.Order && math.Abs(a.Objective-b.Objective) < 1e-10
		}) || len(rowsOf(res, run)) == 0 {
			t.Errorf("%s does not give the curves of %s", run, want)
		}
	}
}

// saveDescent writes gradient descent's iterates at the listed iterations.
func (w workspace) saveDescent(name string, ks []int) {
	list := strings.ReplaceAll(fmt.Sprint(ks), " ", ",")
	w.write("saving.yaml", ownProblem+"save_iterates: true\nruns: [gradient]")
	w.run(0, "run", "saving.yaml", "--out", "saving", "--set", "checkpoints="+list)
	w.writeArray(name, 3, w.results("saving").Iterates["gradient"])
}

func upTo(last, by int) (ks []int) {
	for k := by; k <= last; k += by {
		ks = append(ks, k)
	}
	return ks
}

func TestFourWaysToRunGradientDescentGiveTheSameCurves(t *testing.T) {
	w := withProgram(t)
	w.saveDescent("project/saved.npy", upTo(40, 1))
	w.write("project/a.yaml", ownProblem+`runs:
  - {name: built-in, method: gradient, extrapolate: &all {orders: [1, 2], with: [richardson, epsilon]}}
  - {name: formula, update: x = x - step*grad(x), extrapolate: *all}
  - {name: program, command: [python3, descent.py, well], extrapolate: *all}
  - {name: file, iterates: saved.npy, extrapolate: *all}
  - {name: averaged, method: gradient, average: true, extrapolate: iterations}
  - {name: averaged file, iterates: saved.npy, average: true, extrapolate: iterations}
  - {name: steps, method: gradient, step: [0.1, 0.3], extrapolate: step}
  - {name: programs, command: [python3, descent.py, well], step: [0.1, 0.3], extrapolate: step}
  - {name: params, update: x = x - Rate*grad(x), params: {Rate: [0.1, 0.3]}, extrapolate: Rate}`)
	mentions(t, w.run(0, "run", "project/a.yaml", "--out", "out").stderr, `Starting ["python3" "descent.py" "well"] in project, 4 times`)
	res := w.results("out")
	requireSameCurves(t, res, "built-in", "formula", "program", "file")
	requireSameCurves(t, res, "averaged", "averaged file")
	requireSameCurves(t, res, "steps", "programs", "params")
	w.run(0, "run", "out/config.yaml", "--out", "again", "--jobs", "1")
	if w.read("again/curves.csv") != w.read("out/curves.csv") {
		t.Error("the saved config gives other curves")
	}
}

func TestAFileWithItsOwnIterationsAndTimes(t *testing.T) {
	w := newWorkspace(t)
	w.saveDescent("saved.npy", upTo(40, 5))
	w.write("seconds.txt", "0.5\n1\n1.5\n2\n2.5\n3\n3.5\n4\n")
	w.write("a.yaml", ownProblem+`timed: true
runs:
  - {name: file, iterates: saved.npy, at: [5, 10, 15, 20, 25, 30, 35, 40], seconds: seconds.txt, extrapolate: {with: [richardson, anderson]}}
  - {method: gradient, extrapolate: iterations}`)
	w.run(0, "run", "a.yaml", "--out", "out")
	res := w.results("out")
	file, builtIn := rowsOf(res, "file"), rowsOf(res, "gradient")
	if got, want := file[len(file)-2], builtIn[len(builtIn)-1]; got.Estimator != "richardson" || got.Objective != want.Objective || got.Seconds != 4 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if !slices.IsSortedFunc(builtIn, func(a, b results.Row) int {
		return int(math.Copysign(math.Ceil(math.Abs(a.Seconds-b.Seconds)), a.Seconds-b.Seconds))
	}) || !(builtIn[0].Seconds > 0) {
		t.Error("the times fall, or are missing")
	}
	mentions(t, w.read("out/timings.csv"), "run,k,seconds\nfile,5,0.5\nfile,10,1\n")
	mentions(t, w.run(0, "plot", "out", "--x", "seconds", "--format", "svg").stdout, "gap-vs-seconds")
	w.run(0, "run", "a.yaml", "--out", "untimed", "--set", "timed=false", "--set", "runs.file.seconds=null")
	if w.read("untimed/curves.csv") != w.read("out/curves.csv") {
		t.Error("timing changed curves.csv")
	}
	mentions(t, w.run(2, "plot", "untimed", "--x", "seconds").stderr, "timed: true")
	for override, cause := range map[string]string{
		"runs.file.at=[1, 2]": "8 rows, but at lists 2", "data.synthetic.features=4": "x has 4 coordinates",
		"runs.file.average=true": "average is not known", "runs.file.iterates=none.npy": "none.npy",
	} {
		mentions(t, w.run(2, "run", "a.yaml", "--set", override).stderr, cause)
	}
}

func TestAProgramThatGoesWrongSpoilsOnlyItsRun(t *testing.T) {
	w := withProgram(t)
	for mode, causes := range map[string][]string{
		"crash": {"exit status 1", "ValueError: no good"}, "silent": {"without writing a record"}, "late": {"exit status 3"},
		"nan": {"NaN", "k = 9"}, "long": {"wrong size", "3 coordinates"}, "single": {"wrong size", "float64"},
	} {
		w.write("project/a.yaml", ownProblem+"runs: [{name: mine, command: [python3, descent.py, "+mode+"]}, gradient]")
		mentions(t, w.run(1, "run", "project/a.yaml", "--out", mode).stderr, append(causes, `run "mine"`, "the last words of "+mode)...)
		res := w.results(mode)
		if kept := len(rowsOf(res, "mine")) > 0; res.Summary.Runs[1].Status != results.Complete || kept == (mode == "long" || mode == "single" || mode == "silent") {
			t.Errorf("%s: %+v, with %d rows", mode, res.Summary.Runs, len(rowsOf(res, "mine")))
		}
		w.run(0, "plot", mode)
	}
	w.write("project/a.yaml", ownProblem+"runs: [{command: [./absent]}, gradient]")
	mentions(t, w.run(1, "run", "project/a.yaml").stderr, "cannot start", "absent")
}

func TestOnlyRunStartsAProgramAndOnlyWhenItChanged(t *testing.T) {
	w := withProgram(t)
	w.write("project/descent.py", "open('starts', 'a').write('x')\n"+descentProgram)
	w.write("project/starts", "")
	w.write("project/a.yaml", ownProblem+"runs: [{command: [python3, descent.py, well], depends: [descent.py]}, gradient]\nsweep: {problem.l2: [0.1, 1]}")
	starts := func(args ...string) int {
		before := len(w.read("project/starts"))
		w.run(0, args...)
		return len(w.read("project/starts")) - before
	}
	run := []string{"run", "project/a.yaml", "--out", "out"}
	mentions(t, w.run(0, append(run, "--dry-run")...).stdout, `would start ["python3" "descent.py" "well"]`)
	mentions(t, w.run(0, append(run, "--dry-run", "--set", "sweep=null")...).stdout, `Would start ["python3"`)
	counts := []int{len(w.read("project/starts")), starts(run...), starts(append(run, "--set", "title=New")...)}
	for _, command := range []string{"plot", "check", "status", "gather"} {
		counts[0] += starts(command, "out")
	}
	w.write("project/descent.py", w.read("project/descent.py")+"# edited\n")
	mentions(t, w.run(0, "status", "out").stdout, "2 missing", "a file of the run")
	counts = append(counts, starts(run...))
	if !slices.Equal(counts, []int{0, 2, 0, 2}) {
		t.Errorf("other commands, a run, a new title and an edit started %v programs", counts)
	}
}

func TestAnInterruptEndsAProgramAndItsChildren(t *testing.T) {
	w := withProgram(t)
	w.write("project/a.yaml", ownProblem+"runs: [{command: [python3, descent.py, hang]}, gradient]")
	cmd := w.start("run", "project/a.yaml", "--out", "out")
	w.await("project/hanging")
	w.await("out/.richex/done-*-" + strings.Repeat("?", 24))
	_ = cmd.Process.Signal(os.Interrupt)
	if cmd.Wait() == nil || cmd.ProcessState.ExitCode() != 130 {
		t.Fatal(cmd.ProcessState)
	}
	child, _ := strconv.Atoi(w.read("project/child"))
	alive := func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(child)).Output()
		return syscall.Kill(child, 0) == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
	}
	for deadline := time.Now().Add(time.Minute); alive(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the program's child lives on")
		}
	}
	if res := w.results("out"); res.Summary.Runs[0].Status != results.Partial || res.Summary.Runs[1].Status != results.Complete {
		t.Errorf("%+v", res.Summary.Runs)
	}
}

func TestAFaultyFormulaIsRefusedAtItsLine(t *testing.T) {
	w := newWorkspace(t)
	for keys, cause := range map[string]string{
		"update: |\n      v = 0.9*v - step*grad(x)\n      x = x + w":             "a.yaml:8: runs.0.update: line 2, column 9: w is never assigned",
		"update: x = prox(x, x)":                                                 "a.yaml:6: runs.0.update: line 1, column 13",
		"update: x = x - grad(x)\n    step: 1":                                   "does not read step",
		"update: x = x - grad(x)\n    params: {beta: 1}":                         "no line reads beta",
		"update: x = x - grad(x)\n    sampling: cyclic":                          "without batch",
		"update: x = vertex(grad(x))":                                            "needs problem.constraint",
		"update: x = x\n    method: sgd":                                         "is both sgd and update",
		"method: adam\n    params: {beta: 0.5}":                                  "did you mean beta1?",
		"method: heavy-ball\n    params: {beta: [0, 0.5]}\n    step: [0.1, 0.2]": "only one of step and beta",
	} {
		w.write("a.yaml", ownProblem+"runs:\n  - "+keys)
		mentions(t, w.run(2, "run", "a.yaml").stderr, cause)
	}
	w.write("a.yaml", ownProblem+"runs: [{update: x = x - step*grad(x)}]")
	mentions(t, w.run(2, "run", "a.yaml", "--set", "problem.l1=0.1").stderr, "cannot take problem.l1", "prox")
}

func TestAParamCanBeVariedThroughZeroAndSwept(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", ownProblem+"runs: [{method: heavy-ball, params: {beta: [-0.1, 0, 0.5]}}, gradient]")
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out").stdout, "beta 0")
	w.read("out/gap-vs-beta.png")
	res := w.results("out")
	res.Rows = slices.DeleteFunc(res.Rows, func(row results.Row) bool { return row.Run == "heavy-ball" && row.Parameter != 0 })
	requireSameCurves(t, res, "gradient", "heavy-ball")
	w.write("b.yaml", ownProblem+"runs: [{update: x = x - Rate*grad(x), params: {Rate: 1}}]\nsweep: {runs.update.params.Rate: [0.1, 0.2]}")
	mentions(t, w.run(0, "run", "b.yaml").stderr, "2 computed")
}
