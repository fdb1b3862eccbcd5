package config

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

func (l *Lambdas) decode(r *reader, n *yaml.Node, path string) {
	if fold(n.Value) == "auto" {
		*l = slices.Clone(autoLambda)
	} else {
		(*Grid)(l).decode(r, n, path)
	}
}

// MarshalYAML writes auto, or the shortest form that gives the same values.
func (l Lambdas) MarshalYAML() (any, error) {
	if slices.Equal(l, autoLambda) {
		return "auto", nil
	}
	return Grid(l).MarshalYAML()
}

// continuedMethod is the one method that can lower λ as it goes.
const continuedMethod = "accelerated"

// completeContinuation checks a run with `lambda: auto`. It needs no tuning, so it refuses the keys that would tune it.
func (r *reader) completeContinuation(run *Run, path string) {
	if run.Method != continuedMethod {
		r.refuse(path+".lambda", "auto is for `method: %s`; give this run a number, a list or a grid", continuedMethod)
		return
	}
	if !r.given(path + ".smoothing") {
		run.Smoothing = cmp.Or(run.Smoothing, r.catalogue.Smoothings[0])
	}
	run.unread = append(run.unread, "schedule")
	e := run.Extrapolate
	for _, key := range []struct {
		name    string
		unusual bool
	}{
		{"step", len(run.Step) > 1 || len(run.Step) == 1 && run.Step[0].Unit != UnitL && run.Step[0].Unit != UnitAuto},
		{"average", run.Averages()},
		{"schedule", r.given(path + ".schedule")},
		{"extrapolate.over", e != nil && e.Over != OverLambda && e.Over != ""},
		{"extrapolate.exponent", e != nil && e.Exponent != 1},
		{"extrapolate.exponent_step", e != nil && r.given(path+".extrapolate.exponent_step") && e.ExponentStep != 1},
		{"extrapolate.nodes", e != nil && e.Nodes != ""},
	} {
		if key.unusual {
			r.refuse(
				child(path, key.name),
				"does not go with `lambda: auto`, which steps by c/L and chooses its own values of lambda; remove it",
			)
		}
	}
}
