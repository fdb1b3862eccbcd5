package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	defaultIterations = 10_000
	maxIterations     = 1_000_000_000_000
	maxNameLength     = 100
)

// complete fills in the defaults that depend on other keys, and refuses keys that do not fit together.
func (r *reader) complete(c *Config, isCell bool) {
	r.completeIterations(c, isCell)
	r.completeData(&c.Data)
	r.checkKindOfProblem(c)
	r.completeProblem(&c.Problem)
	r.readFormulas(c)
	r.completeClasses(c, isCell)
	r.nameRuns(c.Runs)
	if r.sound("runs") {
		r.completeFigures(c.Figures, c.Runs)
	}
	for i := range c.Runs {
		r.completeRun(&c.Runs[i], c, fmt.Sprint("runs.", i))
	}
	r.refuseUnreadParams(c)
	r.dropUnreadKeys(c, isCell)
	for i := range c.Expect {
		r.completeClaim(&c.Expect[i], c, fmt.Sprint("expect.", i))
	}
}

// dropUnreadKeys refuses top-level keys that no run reads. In a sweep other cells may read them.
func (r *reader) dropUnreadKeys(c *Config, isCell bool) {
	strict := !isCell && !r.catalogue.saved && r.sound("runs", "data", "repeats", "problem.define")
	if !slices.ContainsFunc(c.Runs, func(run Run) bool { return run.random }) {
		if strict && c.Repeats > 1 {
			r.refuse("repeats", "has no effect, as no run draws samples or fresh synthetic data; remove it, or sweep the seed")
		}
		c.Repeats = 1
	}
	if !slices.ContainsFunc(c.Runs, func(run Run) bool { return run.Kind() == KindCommand }) && c.formulas.Files == nil {
		if strict && r.lines["workdir"] != 0 {
			r.refuse("workdir", "has no effect, as no run has a command and no formula loads a file; remove it")
		}
		c.Workdir = ""
	}
}

func (r *reader) completeIterations(c *Config, isCell bool) {
	list := c.Checkpoints.List
	switch {
	case !r.sound("iterations", "checkpoints"):
	case len(list) == 0 && !slices.ContainsFunc(c.Runs, func(run Run) bool { return run.Iterates == "" }):
		c.Iterations = cmp.Or(c.Iterations, maxIterations) // each file is read to its end
	case len(list) == 0:
		c.Iterations = cmp.Or(c.Iterations, defaultIterations)
	case c.Iterations == 0:
		c.Iterations = list[len(list)-1]
	case list[len(list)-1] <= c.Iterations:
	case r.lines["iterations"] < 0 || isCell: // a shorter run of the same config
		within, _ := slices.BinarySearch(list, c.Iterations)
		c.Checkpoints.List = slices.Replace(list, within, len(list), c.Iterations)
	default:
		r.refuse("checkpoints", "%d is past iterations, which is %d; raise iterations or leave it out", list[len(list)-1], c.Iterations)
	}
}

func (r *reader) nameRuns(runs []Run) {
	first := map[string]string{}
	for i, run := range runs {
		path := fmt.Sprintf("runs.%d.name", i)
		switch other, taken := first[strings.ToLower(run.Name)]; {
		case run.Name == "":
		case taken:
			r.refuse(path, "%q is also the name of %s; give each run its own", shorten(run.Name), other)
		case utf8.RuneCountInString(run.Name) > maxNameLength || strings.ContainsFunc(run.Name, unicode.IsControl):
			r.refuse(path, "must be one line of at most %d characters", maxNameLength)
		default:
			first[strings.ToLower(run.Name)] = parent(path)
		}
	}
	fillNames(runs)
}

// fillNames names each unnamed run after its method: sgd, sgd-2, sgd-3.
func fillNames(runs []Run) {
	taken := map[string]bool{}
	for _, run := range runs {
		taken[strings.ToLower(run.Name)] = true
	}
	for i := range runs {
		run := &runs[i]
		if run.Name != "" {
			continue
		}
		run.Name = run.Kind()
		for n := 2; taken[run.Name]; n++ {
			run.Name = fmt.Sprint(run.Kind(), "-", n)
		}
		taken[run.Name] = true
	}
}
