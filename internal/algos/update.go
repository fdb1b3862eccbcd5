package algos

import (
	"fmt"
	"slices"

	"richex/internal/algos/formula"
	"richex/internal/config"
)

// givenNames are the scalars that every formula may read.
var givenNames = []string{"step", "n", config.UnitL, config.UnitR2, "l1", "l2"}

var (
	smoothingKeys = []string{"smoothing", "lambda", "schedule"}
	samplingKeys  = []string{"batch", "sampling"}
)

// ownFormula is the method that a run writes out under update.
func ownFormula(run *config.Run) (*Method, *config.Flaw) {
	params := run.Params.Names()
	for _, name := range params {
		if name == "x" || name == "k" || slices.Contains(givenNames, name) {
			return nil, &config.Flaw{Key: "params." + name, Text: "is given to every formula; choose another name"}
		}
	}
	f, fault := formula.New(string(run.Start), string(run.Update), slices.Concat(givenNames, params))
	if fault != nil {
		return nil, &config.Flaw{Key: fault.Part, Line: fault.Line, Text: fault.Error()}
	}
	for _, name := range params {
		if !f.Reads(name) {
			return nil, &config.Flaw{Key: "params." + name, Text: fmt.Sprintf("no line reads %s; use it, or remove it", name)}
		}
	}
	m := iteration{Formula: f, inRowSpace: f.Linear()}.method()
	m.Name, m.Kinks, m.KeepsZeros = "the formula", true, f.Linear()
	m.Keys = append(m.Keys, "start", "params")
	if f.Reads("grad") {
		m.Keys = append(m.Keys, samplingKeys...)
	}
	if f.Reads("grad") || f.Reads("fullgrad") {
		m.Keys = append(m.Keys, smoothingKeys...)
	}
	m.DefaultStep = func(run *config.Run, p config.Problem) config.Step {
		if run.Batch > 0 {
			return sampledStep(run, p)
		}
		return descentStep(run, p)
	}
	return m, nil
}
