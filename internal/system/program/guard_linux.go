package program

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownExecutable still runs after its file has been replaced, as by a new build.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes the guard the parent of each descendant whose own parent ends, so that none escapes by leaving
// the process group. It also has the program die with the guard.
func adoptOrphans(program *syscall.SysProcAttr) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, the group is still killed
	program.Pdeathsig = syscall.SIGKILL
}

// killOrphans kills the guard's children, and then theirs, until none is left that it may kill.
func killOrphans() {
	for killed := true; killed && hasChildren(); {
		killed = false
		for _, pid := range children() {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(pid, nil, 0, nil) // its children are now the guard's
				killed = true
			}
		}
	}
}

// hasChildren is much cheaper than children, and is usually false.
func hasChildren() bool {
	return unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil
}

func children() (pids []int) {
	parent := fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if status, _ := os.ReadFile("/proc/" + entry.Name() + "/status"); bytes.Contains(status, parent) {
			pids = append(pids, pid)
		}
	}
	return pids
}
