package main

import (
	"strings"
	"testing"
)

// The logistic map is chaotic, so it amplifies the last bit of a sum, which each kernel path rounds in its own way.
func TestAReproductionOnOtherKernelsAgrees(t *testing.T) {
	w := newWorkspace(t)
	config := `
problem: {define: 'a = load("a.csv")', objective: sum(x^2), start: 0.2 + arange(50)/100}
iterations: 300
runs: [{name: map, update: "x = mean(a)*x*(1 - x) + 1e-3*mean(x)"}]
`
	w.write("a.csv", "3.9\n3.8\n")
	w.write("a.yaml", config)
	w.run(0, runToOut...)
	t.Setenv("GODEBUG", "cpu.avx2=off,cpu.avx512f=off")
	w.run(0, "run", "a.yaml", "--out", "again")
	if w.results("again").Summary.Kernel == w.results("out").Summary.Kernel {
		t.Skip("this processor has one path")
	}
	mentions(t, w.run(0, "check", "again", "--against", "out").stdout, "drifted", "agrees")

	// Another method does not, even if it starts alike.
	w.write("b.yaml", strings.Replace(config, "1e-3*", "(1e-3 + 1e-3*(k > 20))*", 1))
	w.run(0, "run", "b.yaml", "--out", "again")
	mentions(t, w.run(1, "check", "again", "--against", "out").stdout, "differs")

	w.write("a.csv", "3.9\n3.80001\n")
	w.run(0, "run", "a.yaml", "--out", "again")
	mentions(t, w.run(1, "check", "again", "--against", "out").stdout, "differs")
}
