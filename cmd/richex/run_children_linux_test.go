package main

import (
	"os"
	"strings"
	"testing"
	"time"
)

// The child has a session of its own, so that no signal to a process group reaches it.
const leavesAChild = `import subprocess
open("child", "w").write(str(subprocess.Popen(["sleep", "600"], start_new_session=True).pid))
`

func (w workspace) requireChildGone() {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if status, err := os.ReadFile("/proc/" + w.read("child") + "/status"); err != nil || strings.Contains(string(status), "zombie") {
			return
		}
		if time.Now().After(deadline) {
			w.t.Fatal("the program's child lives on")
		}
	}
}

func TestNoDescendantOfAProgramIsLeft(t *testing.T) {
	w := withSolver(t, solverConfig)
	w.write("solver.py", leavesAChild+solverProgram)
	w.run(0, runToOut...)
	w.requireChildGone()

	cmd := w.startAndHold("1", append(runToOut, "--force")...)
	_, _ = cmd.Process.Kill(), cmd.Wait()
	w.requireChildGone()
}
