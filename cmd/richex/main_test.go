package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// binary is the richex executable that the tests run.
var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "richex-test")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "richex")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		fmt.Println(string(out), err)
		return 1
	}
	return m.Run()
}

// A workspace is an empty folder in which a test runs richex.
type workspace struct {
	t   *testing.T
	dir string
}

// An outcome is what one call printed.
type outcome struct{ stdout, stderr string }

var runToOut = []string{"run", "a.yaml", "--out", "out", "--jobs", "1"}

func newWorkspace(t *testing.T) workspace { return workspace{t, t.TempDir()} }

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) write(name, text string) {
	w.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o777), os.WriteFile(w.path(name), []byte(text), 0o666)); err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(w.path(name))
	if err != nil {
		w.t.Fatal(err)
	}
	return string(text)
}

func (w workspace) glob(pattern string) (names []string) {
	paths, _ := filepath.Glob(w.path(pattern))
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, w.dir))
	}
	return names
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	return workspace{t: t}.read(path)
}

func (w workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = w.dir
	return cmd
}

// run calls richex and requires the exit status.
func (w workspace) run(status int, args ...string) outcome {
	w.t.Helper()
	return w.finish(status, w.command(args...))
}

func (w workspace) finish(status int, cmd *exec.Cmd) outcome {
	w.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != status || strings.Contains(stderr.String(), "goroutine ") {
		w.t.Fatalf("richex %q: %v, want status %d\n%s%s", cmd.Args[1:], err, status, &stdout, &stderr)
	}
	return outcome{stdout.String(), stderr.String()}
}

// mentions requires text to hold every part.
func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestUsage(t *testing.T) {
	w := newWorkspace(t)
	mentions(t, w.run(0, "--version").stdout, "richex version")
	mentions(t, w.run(2, "--nonsense").stderr, "--nonsense")
}
