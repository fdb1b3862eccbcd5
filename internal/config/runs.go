package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"richex/internal/extrap"
)

func (r *reader) completeRun(run *Run, c *Config, path string) {
	method, known := r.methodOf(run, c, path)
	if !known {
		return
	}
	r.refuseUnreadKeys(run, method, path)
	r.completeParams(run, method, path+".params")
	c.formulas.noteReads(run, method)
	r.completeSampling(run, method, c, path)
	r.checkAt(run, c, path)
	r.checkOwnKeys(run, method, path)
	if run.Extrapolate != nil && r.sound(path+".params") {
		r.completeOver(run, path+".extrapolate.over")
	}
	if run.Continues() && r.sound(path+".lambda") {
		r.completeContinuation(run, path)
	}
	if why := ownMisfit(run, method, c); c.Problem.IsOwn() && why != "" && r.sound("problem") {
		r.refuse(path, "%s %s", method.Name, why)
		return
	}
	if r.sound(path+".step", path+".extrapolate.orders") {
		r.completeStep(run, method, c, path+".step")
	}
	if r.sound(path+".smoothing", path+".lambda") {
		r.checkLambda(run, method, c.Problem, path)
	}
	if varied := run.varied(); len(varied) > 1 {
		r.refuse(path+".step", "only one of %s may have several values; make several runs, or a sweep", both(varied))
	}
	if c.Problem.HasObjective() && r.sound(path+".smoothing", "problem.constraint", "problem.l1") {
		r.checkFit(run, method, c.Problem, path)
	}
	if run.Extrapolate != nil && r.sound(path+".step", path+".lambda", path+".params", path+".extrapolate.over") {
		r.completeExtrapolate(run, method, path+".extrapolate")
	}
}

// methodOf returns what validation knows of a run's source of iterates.
func (r *reader) methodOf(run *Run, c *Config, path string) (method Method, known bool) {
	switch kinds := run.kinds(); {
	case !r.sound(path+".method", path+".update", path+".start", path+".command", path+".iterates"):
	case len(kinds) == 0 && r.sound(path):
		r.refuse(path+".method", "is missing; use %s; or give your own with update, command or iterates",
			either(r.catalogue.names([]string{"methods"})))
	case len(kinds) > 1:
		r.refuse(path, "is both %s; keep one", both(kinds))
	case run.Method != "":
		return r.catalogue.method(run.Method), true
	case len(kinds) == 1 && r.sound(path+".params", "problem.define"):
		method, flaw := r.catalogue.Own(c, run)
		if flaw != nil {
			r.report(flaw, path)
		}
		return method, flaw == nil
	}
	return Method{}, false
}

// report records a flaw of the run at path, on its own line if it lies inside a formula.
func (r *reader) report(flaw *Flaw, path string) {
	at := child(path, flaw.Key)
	if first := r.lines[firstLineOf(at)]; first > 0 && flaw.Line > 0 {
		r.lines[at] = first + flaw.Line - 1
	}
	r.refuse(at, "%s", flaw.Text)
}

func (r *reader) refuseUnreadKeys(run *Run, method Method, path string) {
	for _, f := range fieldsOf(reflect.TypeFor[Run]()) {
		if !f.methodical || method.reads(f.key) {
			continue
		}
		run.unread = append(run.unread, f.key)
		if at := child(path, f.key); r.given(at) {
			advice := "remove it"
			if readers := r.catalogue.methodsThat(func(m Method) bool { return m.reads(f.key) }); run.Method != "" && readers != nil {
				advice += ", or use " + either(readers)
			}
			r.refuse(at, "%s does not read %s; %s", method.Name, f.key, advice)
		}
	}
}

// completeParams fills in a named method's defaults, and refuses a name that it does not have.
func (r *reader) completeParams(run *Run, method Method, path string) {
	if len(method.Params) == 0 {
		return
	}
	complete := Params{}
	for name, value := range method.Params {
		complete[name] = Numbers{value}
	}
	names := complete.Names()
	for _, given := range run.Params.Names() {
		if name := r.oneOf(given, child(path, given), names); name != "" {
			complete[name] = run.Params[given]
		}
	}
	run.Params = complete
}

func (r *reader) completeSampling(run *Run, method Method, c *Config, path string) {
	run.Batch = cmp.Or(run.Batch, method.Batch)
	run.direct = method.Direct
	samples := run.Batch > 0 || method.Seeded
	run.random = samples && run.Sampling != "cyclic" || method.Draws || method.Direct && c.Data.Synthetic != nil
	if !samples && method.Draws && !slices.Contains([]string{"shared", "independent"}, run.Sampling) && r.sound(path+".sampling", path+".batch") {
		r.refuse(path+".sampling", "%s orders the rows of a batch, and this run has none; use shared or independent", run.Sampling)
	}
	if samples || method.Draws || !method.reads("sampling") {
		return
	}
	run.unread = append(run.unread, "sampling")
	if r.given(path+".sampling") && r.sound(path+".batch") {
		r.refuse(path+".sampling", "has no effect without batch; add `batch: 1`, or remove it")
	}
}

// checkOwnKeys checks the keys that tell richex what it cannot see of a user's own method.
func (r *reader) checkOwnKeys(run *Run, method Method, path string) {
	if len(run.Depends) > 0 && run.Kind() != KindCommand {
		r.refuse(path+".depends", "is only for a command, as richex knows what %s reads; remove it", method.Name)
	}
	if run.GradientsPerStep == "" {
		return
	}
	path += ".gradients_per_step"
	switch rows, err := parseNumber(run.GradientsPerStep); {
	case run.Method != "":
		r.refuse(path, "is for a command, a file or a formula, as richex counts the rows that %s reads; remove it", method.Name)
	case run.GradientsPerStep != allRows && (err != nil || rows <= 0):
		r.refuse(path, "must be a positive number of rows, or n for all of them")
	}
}

// checkAt checks the keys that go with a file of iterates.
func (r *reader) checkAt(run *Run, c *Config, path string) {
	if run.Iterates == "" || !r.sound(path+".at") {
		return
	}
	for i := 1; i < len(run.At); i++ {
		if run.At[i] <= run.At[i-1] {
			r.refuse(path+".at", "%d comes after %d; list the iterations in increasing order", run.At[i], run.At[i-1])
			return
		}
	}
	if run.Seconds != "" && !c.Timed {
		r.refuse(path+".seconds", "has no effect without `timed: true` at the top level; add that, or remove it")
	}
}

func (r *reader) completeStep(run *Run, method Method, c *Config, path string) {
	if len(run.Step) == 1 && run.Step[0].Unit == UnitAuto {
		run.Step = nil
	}
	if len(run.Step) == 0 && method.reads("step") {
		r.fillStep(run, method, c, path)
	}
	for _, step := range run.Step {
		switch {
		case len(method.StepRules) > 0 && !slices.Contains(method.StepRules, step.Rule):
			r.refuse(path, "%s takes %s, not %v", method.Name, either(method.StepRules), step)
		case len(run.Step) > 1 && (step.Rule != "" && len(method.StepRules) > 0 || step.Unit == UnitAuto):
			r.refuse(path, "takes one rule; make a run for each")
		case len(method.StepRules) == 0 && step.Rule != "":
			r.refuse(path, "%v is for %s; %s takes a number, c/L or c/R2", step,
				either(r.catalogue.methodsThat(func(m Method) bool { return slices.Contains(m.StepRules, step.Rule) })), method.Name)
		case step.Decays && !method.Decaying:
			r.refuse(path, "only %s takes a step over sqrt(k); for %s write a number, c/L or c/R2",
				either(r.catalogue.methodsThat(func(m Method) bool { return m.Decaying })), method.Name)
		case !c.HasUnit(step.Unit) && step.Unit == UnitL:
			r.refuse(path, "%v needs problem.L, as richex knows L only for a built-in loss; give that, or write the step as a number", step)
		case !c.HasUnit(step.Unit):
			r.refuse(path, "this problem has no %s; write the step as a number", step.Unit)
		case step.Decays != run.Step[0].Decays:
			r.refuse(path, "mixes constant and decaying steps; make a run for each kind")
		default:
			continue
		}
		return
	}
}

// fillStep gives a run its method's default step. If the problem lacks that step's unit, only a program can do without.
func (r *reader) fillStep(run *Run, method Method, c *Config, path string) {
	switch step := method.DefaultStep(run, c.Problem); {
	case c.HasUnit(step.Unit):
		run.Step, run.defaultStep = Steps{step}, r.catalogue.saved
	case run.Kind() == KindCommand:
		run.unread = append(run.unread, "step")
	case step.Unit == UnitL:
		r.refuse(path, "is missing; give a number, such as `step: 0.01`, or give problem.L for the default %v", step)
	default:
		r.refuse(path, "is missing; give a number, such as `step: 0.01`")
	}
}

func (r *reader) checkLambda(run *Run, method Method, p Problem, path string) {
	const howToWrite = "write a number, a list or {from: 1e-6, to: 1, points: 25}"
	smoothed, hasLambda := run.Smoothing != "", len(run.Lambda) > 0
	switch {
	case method.Direct && !hasLambda:
		r.refuse(path+".lambda", "is missing, and %s needs it; %s", method.Name, howToWrite)
	case smoothed && !hasLambda:
		r.refuse(path+".lambda", "is missing, and smoothing needs it; %s", howToWrite)
	case hasLambda && !smoothed && !method.OwnLambda:
		r.refuse(
			path+".smoothing",
			"is missing, and lambda is its parameter; add `smoothing:` %s (penalties are problem.l1 and problem.l2)",
			either(r.catalogue.Smoothings),
		)
	case smoothed && p.L1 == 0 && r.sound("problem.l1") && p.IsOwn():
		r.refuse(path+".smoothing", "there is nothing to smooth: only problem.l1 is smoothed beside an objective of your own, and it is 0")
	case smoothed && p.L1 == 0 && r.sound("problem.l1") && r.catalogue.smooth(p):
		r.refuse(
			path+".smoothing",
			"there is nothing to smooth: the %s loss is smooth and problem.l1 is 0; set l1, or remove smoothing and lambda",
			p.Loss,
		)
	case !smoothed && method.reads("schedule") && r.given(path+".schedule"):
		r.refuse(path+".schedule", "has no effect without smoothing and lambda; remove it")
	}
	if !smoothed && method.reads("schedule") {
		run.unread = append(run.unread, "schedule")
	}
}

// misfit says why a method cannot solve a problem, or is "".
func (cat Catalogue) misfit(method Method, p Problem, smoothed bool) string {
	switch {
	case method.OnlyLoss != "" && p.Loss != method.OnlyLoss:
		return fmt.Sprintf("takes only the %s loss", method.OnlyLoss)
	case !cat.smooth(p) && !method.Kinks && !method.reads("smoothing"):
		return fmt.Sprintf("cannot take the %s loss, which is not smooth", p.Loss)
	case !cat.smooth(p) && !method.Kinks && !smoothed:
		return fmt.Sprintf("needs `smoothing` (%s) and `lambda` for the %s loss, which is not smooth", either(cat.Smoothings), p.Loss)
	case p.L1 > 0 && !method.L1 && !smoothed:
		return "cannot take problem.l1"
	case p.Constraint != nil && !method.Set:
		return "cannot take problem.constraint"
	case p.Constraint == nil && method.NeedsSet:
		return fmt.Sprintf("needs problem.constraint, with a radius and the set %s", either(cat.Sets))
	}
	return ""
}

func (r *reader) checkFit(run *Run, method Method, p Problem, path string) {
	why := r.catalogue.misfit(method, p, run.Smoothing != "")
	switch {
	case why == "":
	case run.Method == "":
		r.refuse(
			child(path, run.Kind()),
			"%s %s as it is: prox(y, step) or smoothing meets an l1 term, and vertex(g) needs a set",
			method.Name,
			why,
		)
	default:
		fitting := r.catalogue.methodsThat(func(m Method) bool { return r.catalogue.misfit(m, p, false) == "" })
		r.refuse(path+".method", "%s %s; the problem as it stands suits %s", method.Name, why, either(fitting))
	}
}

func (r *reader) completeOver(run *Run, path string) {
	e := run.Extrapolate
	switch {
	case e.Over == "" && len(run.Lambda) > 0:
		e.Over = OverLambda
	case e.Over == "":
		e.Over = OverIterations
	case run.Params[e.Over] == nil:
		e.Over = r.oneOf(e.Over, path, append([]string{OverIterations, OverStep, OverLambda}, run.Params.Names()...))
	}
}

func (r *reader) completeExtrapolate(run *Run, method Method, path string) {
	e := run.Extrapolate
	if !r.given(path + ".exponent_step") {
		e.ExponentStep = e.Exponent
	}
	refuseRepeats(r, e.With, path+".with")

	switch over, varied := path+".over", run.varied(); {
	case method.Direct && e.Over != OverLambda:
		r.refuse(over, "%s does not iterate; use `over: lambda`", method.Name)
	case e.Over == OverIterations:
	case e.Over == OverLambda && len(run.Lambda) == 0:
		r.refuse(over, "this run has no lambda; give it smoothing and lambda, or use `over: iterations`")
	case e.Over == OverStep && !run.hasConstantStep():
		r.refuse(over, "step needs a constant step, such as 0.1 or 1/L; use `over: iterations`")
	case len(varied) > 0 && varied[0] != e.Over:
		r.refuse(over, "%s needs a single %s; make several runs, or a sweep", e.Over, varied[0])
	case slices.ContainsFunc(run.Params[e.Over], func(v float64) bool { return v <= 0 }):
		r.refuse(over, "extrapolation takes %s to 0 from its multiples, so it must be positive", e.Over)
	}
	if e.ExponentStep == Auto && e.Exponent != Auto && r.sound(path+".exponent_step") {
		r.refuse(path+".exponent_step", "can be auto only if exponent is; give a number")
	}
	if e.Over == OverIterations {
		if e.Nodes != "" {
			r.refuse(path+".nodes", "is for step and lambda; over iterations the nodes are k, k/2, k/4, …, so remove it")
		}
		return
	}
	if !run.Continues() {
		e.Nodes = cmp.Or(e.Nodes, "multiples")
	}
	if r.sound(path+".with") && !slices.Equal(e.With, []string{extrap.Richardson}) {
		r.refuse(path+".with", "over %s there is only %s; the others need `over: iterations`", e.Over, extrap.Richardson)
	}
}
