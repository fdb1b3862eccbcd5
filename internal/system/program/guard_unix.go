//go:build unix

package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// A killed process cannot clean up. So each program is started by a guard: this same executable, under another name.
// The guard's standard input is a pipe from richex, and closes however richex ends. The guard then kills the program.
const (
	guardName  = "program-guard"
	reportFile = 3 // the guard's descriptor on which it says what went wrong
	// The guard's exit statuses.
	programFailed = 1
	neverStarted  = 127
)

func init() {
	if len(os.Args) > 1 && os.Args[0] == guardName {
		os.Exit(guard(os.Args[1:]))
	}
}

func (p Program) run(ctx context.Context) error {
	report, reportEnd, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	defer report.Close()
	cmd, err := p.startGuard(ctx, reportEnd)
	reportEnd.Close()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	err = cmd.Wait()
	switch cause, _ := io.ReadAll(report); {
	case len(cause) == 0:
		return err
	case cmd.ProcessState.ExitCode() == neverStarted:
		return fmt.Errorf("%w: %s", ErrCannotStart, cause)
	default:
		return errors.New(string(cause))
	}
}

func (p Program) startGuard(ctx context.Context, report *os.File) (*exec.Cmd, error) {
	self, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(p.Dir); p.Dir != "" && err != nil { // Start would blame the guard's executable
		return nil, err
	}
	cmd := p.command(ctx, append([]string{self}, p.Argv...))
	cmd.Args[0] = guardName
	cmd.ExtraFiles = []*os.File{report}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // it must outlive a kill of richex's whole group
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel = lifeline.Close
	return cmd, cmd.Start()
}

// guard runs the program in a process group of its own, kills all that it leaves, and returns the exit status.
func guard(argv []string) int {
	syscall.CloseOnExec(reportFile)
	report := os.NewFile(reportFile, "report")
	stop, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error too means that richex has gone
		cancel()
	}()

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	adoptOrphans(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		fmt.Fprint(report, err)
		return neverStarted
	}
	killGroup := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // it may be empty already
	context.AfterFunc(stop, killGroup)
	status := waitFor(cmd.Process.Pid)
	killGroup()
	killOrphans()

	switch {
	case status.Signaled():
		fmt.Fprint(report, "signal: ", status.Signal())
	case status.ExitStatus() != 0:
		fmt.Fprint(report, "exit status ", status.ExitStatus())
	default:
		return 0
	}
	return programFailed
}

// waitFor returns how a child ended. Meanwhile it reaps the orphans that end, which would pile up as zombies.
func waitFor(child int) (status syscall.WaitStatus) {
	for {
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == child || errors.Is(err, syscall.ECHILD) {
			return status
		}
	}
}
