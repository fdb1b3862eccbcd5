package main

import (
	"os"
	"strings"
	"testing"
)

// The release of format 2 wrote the sweep, from the config in it. Its program has no depends, and is not at hand.
func TestASweepOfFormat2OpensWhole(t *testing.T) {
	w := newWorkspace(t)
	if err := os.CopyFS(w.dir, os.DirFS("testdata/format2-sweep")); err != nil {
		t.Fatal(err)
	}
	mentions(t, w.run(0, "status", "sweep").stdout, "2 done")
	mentions(t, w.run(0, "check", "sweep").stdout, "2 of 2 cells")
	mentions(t, w.run(0, "plot", "sweep", "--cells").stdout, "problem.l2=1")
	w.run(0, "gather", "sweep")
	gathered, _ := os.ReadFile(w.path("sweep/sweep.2.csv")) // beside a table that richex does not know as its own
	for row := range strings.Lines(w.read("sweep/sweep.csv")) {
		mentions(t, string(gathered), strings.TrimSpace(row))
	}

	w.write("saved.csv", "0,0,0\n1,1,1\n")
	mentions(t, w.run(0, "status", "sweep").stdout, "2 missing", `a file of the run "file" changed`)
	w.write("rows.csv", w.read("rows.csv")+"1,1,2,2\n")
	mentions(t, w.run(0, "status", "sweep").stdout, "2 missing", "the data changed")
	mentions(t, w.run(0, "plot", "sweep", "--table", "text").stdout, "program")
}

func TestASweepWithoutItsHiddenFolderIsComputedAgain(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.yaml", studyBase+"sweep: {seed: [1, 2]}")
	w.run(0, "run", "a.yaml", "--out", "out")
	for _, seeds := range []string{"sweep.seed=[1, 2]", "sweep.seed=[2, 3]"} {
		if err := os.RemoveAll(w.path("out/.richex")); err != nil {
			t.Fatal(err)
		}
		mentions(t, w.run(0, "run", "a.yaml", "--out", "out", "--set", seeds).stderr, "2 computed")
	}
	mentions(t, w.read("out/sweep.csv"), "seed=3")
	if w.holds("out/sweep.2.csv") {
		t.Error("the new table did not take the old one's name")
	}
}
