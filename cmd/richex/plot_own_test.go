package main

import "testing"

const fixedPoint = `problem: {start: [4, 0], solution: [1, 2]}
iterations: 2000
runs:
  - {name: halving, update: "x = (x + [1, 2])/2", average: true}
  - {name: tail, update: "x = x + ([1, 2] - x)/(k + 1)", average: tail}
  - {name: away, update: "x = x + 0.001"}
expect:
  - {claim: The average converges like 1/k, of: halving, from: 200, at_least: -1.01, at_most: -0.99}
figures:
  - {name: mine, runs: halving}
`

func TestAProblemWithoutAnObjectiveIsJudgedByItsDistance(t *testing.T) {
	w := newWorkspace(t)
	w.write("point.yaml", fixedPoint)
	out := w.run(0, "run", "point.yaml")
	mentions(t, out.stdout, "final distance", "-1.00", "tail average", "above the start", "not certified")
	mentions(t, out.stderr, `run "away" ends farther from x* than it started`)
	mentions(t, w.run(0, "check").stdout, "holds")
	mentions(t, w.run(0, "plot", "--format", "svg").stdout, "distance-vs-k.svg", "path-halving.svg")
	mentions(t, readFile(t, w.dir+"/results/point/mine.svg"), "distance", "not certified")
	mentions(t, readFile(t, w.dir+"/results/point/report.html"), "in dimension 2", "solution:\n  [1, 2]")
	mentions(t, w.run(2, "run", "point.yaml", "--set", "expect.0.y=gap").stderr, "no gap; use distance")
}
