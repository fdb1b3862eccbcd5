package config

import (
	"cmp"
	"math"
	"slices"

	"richex/internal/extrap"
)

// The estimators that validation knows by name.
const (
	plain = "plain"
	last  = "last"
)

func (r *reader) completeClaim(claim *Claim, c *Config, path string) {
	if !r.sound(path) {
		return
	}
	switch {
	case claim.AtLeast == nil && claim.AtMost == nil:
		r.refuse(path, "could never fail; give at_least, at_most or both")
	case claim.AtLeast != nil && claim.AtMost != nil && *claim.AtLeast > *claim.AtMost:
		r.refuse(path+".at_least", "is above at_most, so the claim could never hold; swap them")
	case claim.From != nil && claim.To != nil && *claim.From > *claim.To:
		r.refuse(path+".from", "is above to; swap them")
	}
	if !r.given(path + ".y") {
		claim.Y = c.Problem.mainQuantity()
	}
	r.checkMeasured(claim.Y, c.Problem, path+".y")
	if !r.sound("runs") || len(c.Runs) == 0 {
		return
	}
	run := r.completeCurve(&claim.Of, c.Runs, path+".of")
	if run == nil {
		return
	}
	if claim.Against != nil {
		claim.Against.Run = cmp.Or(claim.Against.Run, run.Name)
		r.completeCurve(claim.Against, c.Runs, path+".against")
	}
	if run.direct {
		claim.X = cmp.Or(claim.X, "parameter")
		if claim.X != "parameter" {
			r.refuse(path+".x", "%s does not iterate; use `x: parameter`", run.Method)
		}
	}
	claim.X = cmp.Or(claim.X, "k")
	if claim.X == "seconds" && !c.Timed {
		r.refuse(path+".x", "needs `timed: true` at the top level")
	}
}

// mainQuantity is what a claim is of by default: the gap or, if there is only a solution, the distance.
func (p Problem) mainQuantity() string {
	if p.IsOwn() && !p.HasObjective() {
		return "distance"
	}
	return "gap"
}

// checkMeasured refuses the gap of a problem that has none.
func (r *reader) checkMeasured(quantity string, p Problem, path string) {
	if main := p.mainQuantity(); quantity == "gap" && main != quantity {
		r.refuse(path, "the problem has no objective, and so no gap; use %s", main)
	}
}

// completeCurve returns the run that has the curve, or nil.
func (r *reader) completeCurve(curve *Curve, runs []Run, path string) *Run {
	names := namesOf(runs)
	if curve.Run == "" && len(runs) > 1 {
		r.refuse(path, "must name a run: %s", either(names))
		return nil
	}
	if !slices.Contains(names, curve.Run) {
		curve.Run = r.oneOf(cmp.Or(curve.Run, names[0]), path+".run", names)
		if curve.Run == "" {
			return nil
		}
	}
	run := &runs[slices.Index(names, curve.Run)]
	r.completeEstimator(curve, run, path)
	r.completeParameter(curve, run, path+".parameter")
	return run
}

func namesOf(runs []Run) (names []string) {
	for _, run := range runs {
		names = append(names, run.Name)
	}
	return names
}

func (r *reader) completeEstimator(curve *Curve, run *Run, path string) {
	e := run.Extrapolate
	if curve.Order == 0 {
		curve.Estimator = cmp.Or(curve.Estimator, plain)
	}
	switch {
	case curve.Estimator == last && !run.Averages():
		r.refuse(path+".estimator", "only an averaged run has last; use plain")
	case curve.Estimator == plain || curve.Estimator == last:
		if curve.Order != 0 {
			r.refuse(path+".order", "%s has only order 0", curve.Estimator)
		}
	case e == nil:
		r.refuse(path, "run %q has only the plain estimate; give it `extrapolate`", run.Name)
	default:
		if slices.Contains(e.With, extrap.Richardson) {
			curve.Estimator = cmp.Or(curve.Estimator, extrap.Richardson)
		}
		curve.Estimator = cmp.Or(curve.Estimator, e.With[0])
		orders := e.Orders
		if !extrap.HasOrder(curve.Estimator) {
			orders = Orders{1}
		}
		if !r.given(path + ".order") {
			curve.Order = orders[0]
		}
		if !slices.Contains(e.With, curve.Estimator) {
			r.refuse(
				path+".estimator",
				"run %q does not use %s; add it to extrapolate.with, or use %s",
				run.Name,
				curve.Estimator,
				either(e.With),
			)
		} else if !slices.Contains(orders, curve.Order) {
			r.refuse(path+".order", "run %q has no %s of order %d; its orders are %v", run.Name, curve.Estimator, curve.Order, orders)
		}
	}
}

func (r *reader) completeParameter(curve *Curve, run *Run, path string) {
	x, err := parseNumber(curve.Parameter)
	switch word := fold(curve.Parameter); {
	case word == "schedule" && (run.Smoothing == "" || run.Continues()):
		r.refuse(path, "only a run with smoothing and values of lambda has a schedule; use best")
	case word == "" || word == "best" || word == "schedule":
		curve.Parameter = word
	case err != nil:
		r.refuse(path, "%q is not best, schedule or a number", shorten(curve.Parameter))
	case run.Knob() == OverLambda && !slices.ContainsFunc(run.Lambda, func(lambda float64) bool { return math.Abs(lambda-x) <= 1e-9*x }):
		r.refuse(path, "%s is not among the values of lambda of run %q", curve.Parameter, run.Name)
	default:
		curve.Parameter = FormatNumber(x)
	}
}
