package config

import (
	"maps"
	"path/filepath"
	"slices"
)

// Formulas is what validation knows of a problem's formulas.
type Formulas struct {
	Names     []string // those of params and define, which runs can read
	Unread    []string // the params that no formula of the problem reads. Each run then takes out those that it reads
	Files     []string // that they load, as written
	Draws     bool     // the problem depends on the seed
	ReadsRows bool     // the objective reads A or b
}

// Formulas describes those of the config's problem.
func (c *Config) Formulas() Formulas { return c.formulas }

// HasData reports whether the config has rows of data. A problem of one's own need not.
func (c *Config) HasData() bool { return !c.Data.IsZero() }

// IsOwn reports whether the problem is written as formulas, and is not a built-in loss.
func (p Problem) IsOwn() bool { return p.Objective != "" || p.Solution != "" }

// HasObjective reports whether there is a function to minimise, and not only a solution.
func (p Problem) HasObjective() bool { return p.Loss != "" || p.Objective != "" }

// HasUnit reports whether the problem has a unit of the step. Only a built-in loss has them all.
func (c *Config) HasUnit(unit string) bool {
	switch {
	case unit == "" || !c.Problem.IsOwn():
		return true
	case unit == UnitR2:
		return c.HasData()
	}
	return unit == UnitL && c.Problem.L > 0
}

// LoadedFile is the path of a file that a formula loads.
func (c *Config) LoadedFile(name string) string {
	return source{path: filepath.Join(c.Workdir, "config")}.locate(name, 0)
}

// checkKindOfProblem makes sure that the problem is either a loss on data, or formulas with a start.
func (r *reader) checkKindOfProblem(c *Config) {
	p := c.Problem
	refuseAny := func(reason string, paths ...string) {
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !r.given(path) }) {
			r.refuse(path, "%s", reason)
		}
	}
	switch {
	case !r.sound("problem.loss", "problem.objective", "problem.solution"):
	case p.Loss != "":
		refuseAny("stands in place of loss, whose optimum richex certifies; keep one of the two", "problem.objective", "problem.solution")
		refuseAny("is for a problem with an objective or a solution; with a loss, a run sets x under its own start", "problem.start")
		refuseAny("is known for a built-in loss; remove it", "problem.L")
	case !p.IsOwn():
		if r.sound("problem") {
			r.refuse("problem.loss", "is missing; use %s; or give your own objective or solution", either(r.catalogue.names([]string{"losses"})))
		}
	default:
		refuseAny("is for a built-in loss; remove it", "problem.costs", "data.synthetic.classes")
		if p.L2 > 0 && p.Objective == "" {
			r.refuse("problem.l2", "has no effect without an objective; for a weight that your formulas read, use problem.params")
		}
		if p.Intercept {
			r.refuse("problem.intercept", "is for a built-in loss; data.bias_column adds a column of ones to A")
		}
		if c.Data.TestFile != "" || c.Data.TestFraction > 0 {
			r.refuse("data", "only a built-in loss is measured on held-out rows; remove test_fraction and test_file")
		}
		if p.Start == "" && !r.given("data") && r.sound("problem.start") {
			r.refuse("problem.start", "is missing; without data it gives x its dimension, as in `start: zeros(10)`")
		}
	}
	if !p.IsOwn() && !r.given("data") && r.sound("data", "problem.objective", "problem.solution") {
		r.refuse("data", "is missing; add it (a file or synthetic data)")
	}
}

// readFormulas checks the names in the problem's formulas, and notes what they give to the runs.
func (r *reader) readFormulas(c *Config) {
	p := c.Problem
	if !p.IsOwn() && p.Define == "" && p.Params == nil {
		return
	}
	if !r.sound("problem") || !r.sound("data") && !c.HasData() {
		r.spoil("problem.define")
		return
	}
	var flaw *Flaw
	if c.formulas, flaw = r.catalogue.Formulas(c); flaw != nil {
		r.report(flaw, "problem")
		r.spoil("problem.define")
	}
}

// noteReads takes out of Unread the params that a run reads. A program is handed them all.
// A run's own param hides the problem's of the same name.
func (f *Formulas) noteReads(run *Run, method Method) {
	f.Unread = slices.DeleteFunc(f.Unread, func(name string) bool {
		reads := run.Kind() == KindCommand || method.ReadsName != nil && method.ReadsName(name)
		return reads && run.Params[name] == nil
	})
}

// refuseUnreadParams catches a mistyped name in problem.params. It does so in a sweep too, whose cells would all be alike.
func (r *reader) refuseUnreadParams(c *Config) {
	if r.catalogue.saved || !r.sound("runs", "problem") {
		return
	}
	for _, name := range c.formulas.Unread {
		r.refuse("problem.params."+name, "no line reads %s; use it, or remove it", name)
	}
}

// ownMisfit says why a run cannot take a problem of one's own, or is "".
func ownMisfit(run *Run, method Method, c *Config) string {
	switch {
	case run.Continues():
		return "with `lambda: auto` takes only a built-in loss"
	case run.Method != "" && !c.Problem.HasObjective():
		return "needs gradients, and the problem has no objective; write the iteration under update"
	case run.Batch > 0 && method.reads("batch") && !c.formulas.ReadsRows:
		return "draws rows of the data, which the objective does not read; for noise of your own, use randn in update"
	case len(run.Step) == 1 && run.Step[0].Rule == "line-search":
		return "searches along a line only for a built-in loss; use the step 1/k or 2/(k+1)"
	}
	return ""
}

// Refuse turns a flaw that only the data could show into an error like those of Load. path is the key above it.
func (c *Config) Refuse(path string, flaw *Flaw) error {
	r := newReader(c.written.source)
	maps.Copy(r.lines, c.written.lines)
	r.report(flaw, path)
	return r.err()
}
