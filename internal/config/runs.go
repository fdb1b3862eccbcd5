package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

func (r *reader) completeRun(run *Run, p Problem, path string) {
	method, known := r.catalogue.method(run.Method)
	if !known {
		return
	}
	for _, f := range fieldsOf(reflect.TypeFor[Run]()) {
		if !f.methodical || method.reads(f.key) {
			continue
		}
		run.unread = append(run.unread, f.key)
		if at := child(path, f.key); r.given(at) {
			r.refuse(at, "%s does not read %s; remove it, or use %s", method.Name, f.key,
				either(r.catalogue.methodsThat(func(m Method) bool { return m.reads(f.key) })))
		}
	}
	if r.sound(path + ".step") {
		r.completeStep(run, method, path+".step")
	}
	if r.sound(path+".smoothing", path+".lambda") {
		r.checkLambda(run, method, p, path)
	}
	if p.Loss != "" && r.sound(path+".smoothing", "problem.constraint", "problem.l1") {
		r.checkFit(run, method, p, path+".method")
	}
	if run.Extrapolate != nil && r.sound(path+".step", path+".lambda", path+".extrapolate.over") {
		r.completeExtrapolate(run, method, path+".extrapolate")
	}
}

func (r *reader) completeStep(run *Run, method Method, path string) {
	if len(run.Step) == 0 && method.DefaultStep != "" {
		r.read(&run.Step, scalar(method.DefaultStep, 0), path, field{})
	}
	for _, step := range run.Step {
		switch {
		case len(method.StepRules) > 0 && !slices.Contains(method.StepRules, step.Rule):
			r.refuse(path, "%s takes %s, not %v", method.Name, either(method.StepRules), step)
		case len(method.StepRules) > 0 && len(run.Step) > 1:
			r.refuse(path, "takes one rule; make a run for each")
		case len(method.StepRules) == 0 && step.Rule != "":
			r.refuse(path, "%v is for %s; %s takes a number, c/L or c/R2", step,
				either(r.catalogue.methodsThat(func(m Method) bool { return slices.Contains(m.StepRules, step.Rule) })), method.Name)
		case step.Decays && !method.Decaying:
			r.refuse(path, "only %s takes a step over sqrt(k); for %s write a number, c/L or c/R2",
				either(r.catalogue.methodsThat(func(m Method) bool { return m.Decaying })), method.Name)
		case step.Decays != run.Step[0].Decays:
			r.refuse(path, "mixes constant and decaying steps; make a run for each kind")
		default:
			continue
		}
		return
	}
}

func (r *reader) checkLambda(run *Run, method Method, p Problem, path string) {
	smoothed, hasLambda := run.Smoothing != "", len(run.Lambda) > 0
	switch {
	case method.Direct && !hasLambda:
		r.refuse(path+".lambda", "is missing, and %s needs it; write a number, a list or {from: 1e-6, to: 1, points: 25}", method.Name)
	case smoothed && !hasLambda:
		r.refuse(path+".lambda", "is missing, and smoothing needs it; write a number, a list or {from: 1e-6, to: 1, points: 25}")
	case hasLambda && !smoothed && !method.Direct:
		r.refuse(path+".smoothing", "is missing, and lambda is its parameter; add `smoothing:` %s (penalties are problem.l1 and problem.l2)", either(r.catalogue.Smoothings))
	case smoothed && p.L1 == 0 && r.sound("problem.l1") && r.catalogue.smooth(p.Loss):
		r.refuse(path+".smoothing", "there is nothing to smooth: the %s loss is smooth and problem.l1 is 0; set l1, or remove smoothing and lambda", p.Loss)
	case len(run.Lambda) > 1 && len(run.Step) > 1:
		r.refuse(path+".step", "only one of step and lambda may have several values; make several runs, or a sweep")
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
	case !cat.smooth(p.Loss) && !method.Kinks && !method.reads("smoothing"):
		return fmt.Sprintf("cannot take the %s loss, which is not smooth", p.Loss)
	case !cat.smooth(p.Loss) && !method.Kinks && !smoothed:
		return fmt.Sprintf("needs `smoothing` (%s) and `lambda` for the %s loss, which is not smooth", either(cat.Smoothings), p.Loss)
	case p.L1 > 0 && !method.L1:
		return "cannot take problem.l1"
	case p.Constraint != nil && !method.Set:
		return "cannot take problem.constraint"
	case p.Constraint == nil && method.NeedsSet:
		return fmt.Sprintf("needs problem.constraint, with a radius and the set %s", either(cat.Sets))
	}
	return ""
}

func (r *reader) checkFit(run *Run, method Method, p Problem, path string) {
	if why := r.catalogue.misfit(method, p, run.Smoothing != ""); why != "" {
		fitting := r.catalogue.methodsThat(func(m Method) bool { return r.catalogue.misfit(m, p, false) == "" })
		r.refuse(path, "%s %s; the problem as it stands suits %s", method.Name, why, either(fitting))
	}
}

func (r *reader) completeExtrapolate(run *Run, method Method, path string) {
	e := run.Extrapolate
	if len(run.Lambda) > 0 {
		e.Over = cmp.Or(e.Over, "lambda")
	}
	e.Over = cmp.Or(e.Over, "iterations")
	if !r.given(path + ".exponent_step") {
		e.ExponentStep = e.Exponent
	}
	refuseRepeats(r, e.With, path+".with")

	switch over := path + ".over"; {
	case method.Direct && e.Over != "lambda":
		r.refuse(over, "%s does not iterate; use `over: lambda`", method.Name)
	case e.Over == "lambda" && len(run.Lambda) == 0:
		r.refuse(over, "this run has no lambda; give it smoothing and lambda, or use `over: iterations`")
	case e.Over == "lambda" && len(run.Step) > 1:
		r.refuse(over, "lambda needs a single step; make several runs, or a sweep")
	case e.Over == "step" && (len(run.Step) == 0 || run.Step[0].Rule != "" || run.Step[0].Decays):
		r.refuse(over, "step needs a constant step, such as 0.1 or 1/L; use `over: iterations`")
	case e.Over == "step" && len(run.Lambda) > 1:
		r.refuse(over, "step needs a single lambda; make several runs, or a sweep")
	}
	if e.ExponentStep == Auto && e.Exponent != Auto && r.sound(path+".exponent_step") {
		r.refuse(path+".exponent_step", "can be auto only if exponent is; give a number")
	}
	if e.Over == "iterations" {
		if e.Nodes != "" {
			r.refuse(path+".nodes", "is for step and lambda; over iterations the nodes are k, k/2, k/4, …, so remove it")
		}
		return
	}
	e.Nodes = cmp.Or(e.Nodes, "multiples")
	if r.sound(path+".with") && !slices.Equal(e.With, []string{richardson}) {
		r.refuse(path+".with", "over %s there is only %s; the others need `over: iterations`", e.Over, richardson)
	}
}
