package problems

import (
	"maps"
	"slices"

	"richex/internal/config"
	"richex/internal/formula"
)

// Formulas are those of a config's problem, with their names checked. One that the config lacks is nil.
type Formulas struct {
	define, objective, start, solution *formula.Script

	config.Formulas
}

// DataNames are given to formulas where there is data.
var DataNames = []string{"A", "b", "n", "d"}

// runNames have their meaning inside a run.
var runNames = []string{"x", "k", "step"}

// FlawOf turns a formula's fault into a config's.
func FlawOf(fault *formula.Error) *config.Flaw {
	if fault == nil {
		return nil
	}
	return &config.Flaw{Key: fault.Part, Line: fault.Line, Text: fault.Error()}
}

// WithoutData says, for each of DataNames, why a formula cannot read it.
func WithoutData() map[string]string {
	absent := map[string]string{}
	for _, name := range DataNames {
		absent[name] = name + " describes the data, and this config has none; add `data:`, or give it a value under problem.define"
	}
	return absent
}

// ParseFormulas reads the formulas of a config's problem. It needs no data.
func ParseFormulas(cfg *config.Config) (*Formulas, *config.Flaw) {
	p, f := cfg.Problem, &Formulas{}
	params := slices.Sorted(maps.Keys(p.Params))
	given := formula.Names{Fixed: params, Reserved: runNames, Absent: WithoutData()}
	if cfg.HasData() {
		given.Fixed, given.Absent = slices.Concat(params, DataNames), map[string]string{}
	}
	for _, name := range params {
		if slices.Contains(runNames, name) || cfg.HasData() && slices.Contains(DataNames, name) {
			return nil, &config.Flaw{Key: "params." + name, Text: "is given to the formulas already; choose another name"}
		}
	}
	var defined []string
	var fault *formula.Error
	if f.define, defined, fault = formula.ParseDefinitions("define", string(p.Define), given); fault != nil {
		return nil, FlawOf(fault)
	}
	f.Names = slices.Concat(params, defined)

	// What the other formulas assign stays inside them, so they may assign any name.
	given = formula.Names{Defined: slices.Concat(given.Fixed, defined), Absent: given.Absent}
	for _, name := range []string{"l1", "l2"} {
		given.Absent[name] = "richex adds the term of problem." + name + " itself; for a weight of your own, use problem.params"
	}
	if p.Start != "" {
		f.start, fault = formula.ParseConstant("start", string(p.Start), given, false)
	}
	if p.Solution != "" && fault == nil {
		f.solution, fault = formula.ParseConstant("solution", string(p.Solution), given, true)
	}
	if p.Objective != "" && fault == nil {
		f.objective, fault = formula.ParseObjective(string(p.Objective), given)
	}
	if fault != nil {
		return nil, FlawOf(fault)
	}
	for _, s := range []*formula.Script{f.define, f.start, f.solution} {
		if s != nil {
			f.Files, f.Draws = append(f.Files, s.Files()...), f.Draws || s.Draws()
		}
	}
	f.Unread = params
	for _, s := range []*formula.Script{f.define, f.start, f.solution, f.objective} {
		if s != nil {
			f.Unread = slices.DeleteFunc(f.Unread, s.Reads)
		}
	}
	f.ReadsRows = cfg.HasData() && f.objective != nil && (f.objective.Reads("A") || f.objective.Reads("b"))
	return f, nil
}

// A Source gives the formula under a key its random numbers and its files.
type Source func(key string) formula.Sources

// Define returns the given constants together with the problem's params and those of define.
func (f *Formulas) Define(p config.Problem, given formula.Scope, source Source) (formula.Scope, *formula.Error) {
	scope := maps.Clone(given)
	for name, value := range p.Params {
		scope[name] = formula.Number(value)
	}
	return f.define.Define(scope, source("define"))
}

// Own computes the start and the solution, and checks the objective's shapes. The scope is that of Define.
// rows is what Objective.Rows gives.
func (f *Formulas) Own(p config.Problem, scope formula.Scope, rows int, penalty Penalty, source Source) (own *Own, fault *formula.Error) {
	own = &Own{objective: f.objective, scope: scope, rows: rows, l2: p.L2, penalty: penalty}
	if f.start == nil {
		own.start = origin(scope["A"].Shape.Cols, own.Set())
	} else if own.start, fault = f.start.Vector(scope, source("start"), 0); fault != nil {
		return nil, fault
	}
	if f.solution != nil {
		if own.Solution, fault = f.solution.Vector(scope, source("solution"), own.Dim()); fault != nil {
			return nil, fault
		}
	}
	return own, own.check()
}
