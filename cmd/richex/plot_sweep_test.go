package main

import (
	"encoding/json"
	"strings"
	"testing"
)

// In the first run the least λ is the best. In the second, order 1 cancels the average's error down to the floor.
const boundsConfig = `
data: {synthetic: {samples: 60, features: 3}}
problem: {loss: squared, l1: 0.05}
iterations: 2048
runs:
  - {name: edge, method: accelerated, smoothing: quadratic, lambda: [0.25, 0.5, 1]}
  - {name: floor, method: gradient, average: true, extrapolate: iterations}
`

func TestASweepKeepsEdgesAndBounds(t *testing.T) {
	w := newWorkspace(t)
	w.write("one.yaml", boundsConfig)
	w.write("many.yaml", boundsConfig+"sweep: {seed: [1, 2, 3]}")
	single := w.run(0, "run", "one.yaml", "--out", "one").stdout
	for name, table := range map[string]string{
		"a single run": single,
		"the sweep":    w.run(0, "run", "many.yaml", "--out", "many").stdout,
		"markdown":     w.run(0, "plot", "many", "--table", "markdown").stdout,
		"the report":   strings.ReplaceAll(strings.Split(w.read("many/report.html"), "<table>")[1], "&#39;", "'"),
	} {
		t.Run(name, func(t *testing.T) { mentions(t, table, "at the grid's edge", "at the floor", "≤ ", "≥ ") })
	}

	var tables []struct {
		Rows []struct {
			Run, Estimator string
			FinalBound     string `json:"final_bound"`
			GainBound      string `json:"gain_bound"`
			AtEdge         int    `json:"at_edge"`
			AtFloor        int    `json:"at_floor"`
		}
	}
	if err := json.Unmarshal([]byte(w.run(0, "plot", "many", "--table", "json").stdout), &tables); err != nil {
		t.Fatal(err)
	}
	rows := tables[0].Rows
	cellsAtEdge := strings.Count(w.read("many/sweep.csv"), "at the grid's edge,edge,")
	if edge := rows[0]; cellsAtEdge == 0 || edge.AtEdge != cellsAtEdge || edge.FinalBound != "" {
		t.Errorf("at the edge: %+v", edge)
	}
	if floor := rows[len(rows)-1]; floor.AtFloor != 3 || floor.FinalBound != "upper" || floor.GainBound != "lower" {
		t.Errorf("at the floor: %+v", floor)
	}

	w.run(0, "plot", "many", "--format", "svg")
	mentions(t, w.read("many/gap-vs-seed.svg"), "at the grid’s edge", "upper bound")
	mentions(t, w.read("many/gain-vs-seed.svg"), "lower bound")
	mentions(t, w.read("many/gap-vs-k.svg"), "at the grid’s edge")
}
