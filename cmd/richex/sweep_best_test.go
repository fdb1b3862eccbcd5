package main

import (
	"regexp"
	"strings"
	"testing"
)

var (
	tableRow = regexp.MustCompile(`(?s)<tr class="\w*">.*?</tr>`)
	htmlTag  = regexp.MustCompile(`<[^>]*>`)
)

// reportRows runs a sweep, and returns the text of the rows of its report that hold a mark.
func reportRows(w workspace, config, mark string) (rows []string) {
	w.write("a.yaml", config)
	w.run(0, "run", "a.yaml", "--out", "out")
	for _, row := range tableRow.FindAllString(w.read("out/report.html"), -1) {
		if strings.Contains(row, mark) {
			rows = append(rows, strings.Join(strings.Fields(htmlTag.ReplaceAllString(row, " ")), " "))
		}
	}
	return rows
}

func TestRoundingDoesNotChooseASweepsBest(t *testing.T) {
	const config = `data: {synthetic: {samples: 100, features: 5}}
problem: {loss: squared, l2: 1e-3}
runs: [{name: a, method: gradient, average: true}, {name: b, method: heavy-ball}]
sweep: {seed: [1, 2, 3]}
iterations: `
	w := newWorkspace(t)
	if best := reportRows(w, config+"2000", `class="best"`); best != nil {
		t.Error("among rows at the floor, the best is", best)
	}
	if tied := reportRows(w, config+"2000", "tied"); len(tied) != 2 || !strings.HasPrefix(tied[0], "a last") || !strings.HasPrefix(tied[1], "b plain") {
		t.Error("the tied rows are", tied)
	}
	if best := reportRows(w, config+"10", `class="best"`); len(best) != 1 {
		t.Error("above the floor, the best rows are", best)
	}
}

func TestTheGapsOfDifferentProblemsRankNothing(t *testing.T) {
	const config = `data: {synthetic: {samples: 100, features: 20}, test_fraction: 0.3}
problem: logistic
iterations: 50
runs: [{method: gradient, average: true}]
sweep: {seed: [1, 2], problem.l2: [1e-2, 100]}`
	w := newWorkspace(t)
	if best := reportRows(w, config, `class="best"`); best != nil {
		t.Error("the best is", best)
	}
	lowest := reportRows(w, config, "lowest for its problem")
	if len(lowest) != 2 {
		t.Fatal("want one row for each problem, got", lowest)
	}
	mentions(t, lowest[1], " 0.693") // log 2, the loss of chance
	mentions(t, w.run(0, "gather", "out").stdout, "test loss", "0.693")
	mentions(t, w.read("out/sweep.csv"), "optimum,test_loss,", ",0.693")
}
