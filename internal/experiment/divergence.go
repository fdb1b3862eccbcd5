package experiment

import (
	"fmt"

	"richex/internal/results"
)

// noticeDivergence marks the trajectories whose f is not finite, or above the ceiling.
func (t *track) noticeDivergence(readings []reading) {
	for i := range readings {
		r := &readings[i]
		if trajectory := t.trajectory(r, 0); r.order == 0 && !(r.row.Objective <= t.ceiling) && !t.Diverged[trajectory] {
			t.Diverged[trajectory] = true
			t.Divergences = append(t.Divergences, results.Divergence{
				Parameter: optional(r.row.Parameter), Repeat: r.row.Repeat, K: r.row.K, Hint: t.hint(r),
			})
		}
	}
}

func (t *track) hint(r *reading) string {
	step := t.nodes[r.nodes[0]].Step
	if step == 0 {
		return "the data or the set is too large for float64: scale the data, or take a smaller radius"
	}
	hint := fmt.Sprintf("the step %.3g is too large: try a smaller one, such as a fraction of 1/L", step)
	if r.hidden && t.knob == overStep {
		hint += " (extrapolation over step also runs multiples of the step)"
	}
	return hint
}

// spoiled reports whether an estimate reads a trajectory that has diverged.
func (t *track) spoiled(r *reading) bool {
	for node := range r.nodes {
		if t.Diverged[t.trajectory(r, node)] {
			return true
		}
	}
	return false
}
