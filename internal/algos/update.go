package algos

import (
	"fmt"
	"slices"

	"richex/internal/config"
	"richex/internal/formula"
	"richex/internal/problems"
)

// givenNames are the scalars that a formula may read on a built-in loss, and cannot assign.
var givenNames = []string{"step", "n", config.UnitL, config.UnitR2, "l1", "l2"}

var (
	smoothingKeys = []string{"smoothing", "lambda", "schedule"}
	samplingKeys  = []string{"batch", "sampling"}
)

// namesFor lists what a run's formula may read on the config's problem, besides the run's params.
func namesFor(cfg *config.Config) formula.Names {
	names := formula.Names{Defined: cfg.Formulas().Names, Absent: map[string]string{}}
	if !cfg.HasData() {
		names.Absent = problems.WithoutData()
		names.Absent[config.UnitR2] = "R2 describes the data, and this config has none"
	}
	if !cfg.HasUnit(config.UnitL) {
		names.Absent[config.UnitL] = "there is no L unless problem.L gives it"
	}
	if !cfg.Problem.HasObjective() {
		for _, name := range []string{"grad", "fullgrad", "f", "fstar"} {
			names.Absent[name] = name + " needs problem.objective, and this problem has only a solution"
		}
	}
	given := func(candidates ...string) []string {
		return slices.DeleteFunc(slices.Clone(candidates), func(name string) bool {
			return names.Absent[name] != "" || slices.Contains(names.Defined, name)
		})
	}
	names.Fixed, names.Offered = given(givenNames...), given("A", "b", "d", "fstar")
	return names
}

// ownFormula is the method that a run writes out under update.
func ownFormula(cfg *config.Config, run *config.Run) (*Method, *config.Flaw) {
	names, params := namesFor(cfg), run.Params.Names()
	for _, name := range params {
		if name == "x" || name == "k" || slices.Contains(names.Fixed, name) {
			return nil, &config.Flaw{Key: "params." + name, Text: "is given to every formula; choose another name"}
		}
	}
	names.Fixed = append(names.Fixed, params...)
	f, fault := formula.ParseMethod(string(run.Start), string(run.Update), names)
	if fault != nil {
		return nil, problems.FlawOf(fault)
	}
	for _, name := range params {
		if !f.Reads(name) {
			return nil, &config.Flaw{Key: "params." + name, Text: fmt.Sprintf("no line reads %s; use it, or remove it", name)}
		}
	}
	scalars := slices.DeleteFunc([]string{"fstar", "pi"}, func(name string) bool { return slices.Contains(names.Defined, name) })
	linear := f.Linear(slices.Concat(names.Fixed, scalars))
	m := iteration{Method: f, inRowSpace: linear}.method()
	// A formula may keep to the set by itself. The violation shows it if it does not.
	m.Name, m.Kinks, m.Set, m.KeepsZeros, m.Draws = "the formula", true, true, linear, f.Draws()
	m.Keys, m.ReadsName = append(m.Keys, "start", "params"), f.Reads
	if f.Calls("grad") {
		m.Keys = append(m.Keys, samplingKeys...)
	} else if f.Draws() {
		m.Keys = append(m.Keys, "sampling")
	}
	if f.Calls("grad") || f.Calls("fullgrad") {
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

// builtIn compiles one of richex's own formulas.
func builtIn(start, update string, params []string) iteration {
	names := formula.Names{Fixed: slices.Concat(givenNames, params)}
	f, fault := formula.ParseMethod(start, update, names)
	if fault != nil {
		panic(fault) // the tests run every built-in formula
	}
	return iteration{Method: f, inRowSpace: f.Linear(names.Fixed)}
}

// asFormula returns a method that runs a formula in place of its own code, which needs a linear model.
func (m *Method) asFormula(update string) *Method {
	general, it := *m, builtIn("", update, nil)
	general.Start, general.Memory = it.start, it.memory
	return &general
}
