//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestAnInterruptedRunThatDrawsResumes(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", strings.Replace(drawing, "iterations: 400", "iterations: 1e6", 1))
	w.interrupt("a.yaml")
	mentions(t, w.run(0, "run", "a.yaml", "--out", "out").stderr, `Resuming run "walk"`)
	w.requireFresh()
}
