package config

import "cmp"

// continuedMethod is the one method that can lower λ as it goes.
const continuedMethod = "accelerated"

// completeContinuation checks a run with `lambda: auto`. Such a run sets its own λ and step, so the keys for them are refused.
func (r *reader) completeContinuation(run *Run, path string) {
	if run.Method != continuedMethod {
		r.refuse(path+".lambda", "auto is for `method: %s`; give this run a number, a list or a grid", continuedMethod)
		return
	}
	if !r.given(path + ".smoothing") {
		run.Smoothing = cmp.Or(run.Smoothing, r.catalogue.Smoothings[0])
	}
	run.unread = append(run.unread, "schedule")
	refuseIf := func(unusual bool, key string) {
		if unusual {
			r.refuse(child(path, key),
				"does not go with `lambda: auto`, which steps by c/L and chooses its own values of lambda; remove it")
		}
	}
	refuseIf(len(run.Step) > 1 || len(run.Step) == 1 && run.Step[0].Unit != UnitL && run.Step[0].Unit != UnitAuto, "step")
	refuseIf(run.Averages(), "average")
	refuseIf(r.given(path+".schedule"), "schedule")
	if e := run.Extrapolate; e != nil {
		refuseIf(e.Over != OverLambda && e.Over != "", "extrapolate.over")
		refuseIf(e.Exponent != 1, "extrapolate.exponent")
		refuseIf(r.given(path+".extrapolate.exponent_step") && e.ExponentStep != 1, "extrapolate.exponent_step")
		refuseIf(e.Nodes != "", "extrapolate.nodes")
	}
}
