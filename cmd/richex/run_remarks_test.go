//go:build unix

package main

import "testing"

func TestEditingTheOpeningCommentComputesAndLosesNothing(t *testing.T) {
	const config = "problem: {objective: sum(x^2), start: [1]}\niterations: 20\nruns: [{method: gradient, step: 0.1}]\n"
	for _, c := range []struct{ sweep, curves, says string }{
		{"", "out/curves.csv", "Reusing what is already computed"},
		{"sweep: {iterations: [10, 20]}", "out/cells/iterations=20/curves.csv", "0 computed, 2 already done"},
	} {
		w := newWorkspace(t)
		w.write("a.yaml", "# The first remark\n"+config+c.sweep)
		w.run(0, runToOut...)
		curves := w.read(c.curves)
		w.write("a.yaml", "# The second remark\n"+config+c.sweep)
		mentions(t, w.run(0, runToOut...).stderr, c.says)
		if w.read(c.curves) != curves || w.glob("out/cells/*/history") != nil {
			t.Errorf("%s has changed, or a cell has moved to its history", c.curves)
		}
		mentions(t, w.read("out/report.html"), "# The second remark")
		earlier := w.glob("out/history/*/config.yaml")
		if len(earlier) != 1 {
			t.Fatalf("the earlier configs are %q", earlier)
		}
		mentions(t, w.read(earlier[0]), "# The first remark")
		w.requireFresh()
	}
}
