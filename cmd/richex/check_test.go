package main

import "testing"

const trueClaim = `{claim: Averaging gives 1/k^2, theory: "-2", measure: slope, of: {run: averaged}, from: 200, at_least: -2.1, at_most: -1.9}`

func TestCheckPassesATrueClaim(t *testing.T) {
	w := withPlotted(t, trueClaim)
	mentions(t, w.run(0, "check").stdout, "Averaging gives 1/k^2", "-2.1 to -1.9", "holds")
	mentions(t, w.read("results/small/report.html"), "Averaging gives 1/k^2", "holds")
}

func TestCheckFailsOnAFalseClaim(t *testing.T) {
	w := withPlotted(t, trueClaim+`, {claim: Averaging gives 1/k^3, measure: slope, of: {run: averaged}, from: 200, at_most: -2.9}`)
	out := w.run(1, "check", "results/small", "--table", "json")
	mentions(t, out.stdout, `"verdict": "holds"`, `"verdict": "fails"`)
	mentions(t, out.stderr, "1 of 2 claims")
}

func TestCheckDoesNotPassASlopeAtTheFloor(t *testing.T) {
	w := withPlotted(t, `{claim: Any slope, measure: slope, of: {run: averaged, order: 1}, from: 1000, at_most: 100}`)
	mentions(t, w.run(1, "check").stdout, "inconclusive: too few points")
}

func TestCheckSaysWhenThereAreNoClaims(t *testing.T) {
	mentions(t, withPlotted(t, "").run(0, "check").stderr, "Nothing was checked")
}
