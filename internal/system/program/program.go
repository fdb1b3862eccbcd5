// Package program runs users' programs, and leaves none of their processes behind.
package program

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// A Program is a command line. It is run without a shell, and with nothing on its standard input.
type Program struct {
	Argv           []string
	Dir            string    // "" for the working directory
	Env            []string  // NAME=value, besides the environment of richex
	Stdout, Stderr io.Writer // nil discards
}

// ErrCannotStart marks the error of a program that never ran.
var ErrCannotStart = errors.New("cannot start the program")

// Run returns when the program has ended, with an error unless its exit status was 0.
// Its descendants are killed when it ends, when ctx ends, and when richex is killed.
// If ctx ends first, the error is ctx's.
func (p Program) Run(ctx context.Context) error {
	err := p.run(ctx)
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return cmp.Or(ctx.Err(), err)
}

// pipePatience is how long Run reads on from a descendant that it could not kill, and that holds the output open.
const pipePatience = time.Second

// command prepares argv to run with the program's folder, environment and output.
func (p Program) command(ctx context.Context, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, p.Stdout, p.Stderr
	// Python's cache of a module misses an edit of the same size within a second, and would run the old code.
	cmd.Env = append([]string{"PYTHONDONTWRITEBYTECODE=1"}, cmd.Environ()...) // the user's own setting comes later, and wins
	cmd.Env = append(cmd.Env, p.Env...)
	cmd.WaitDelay = pipePatience
	return cmd
}
