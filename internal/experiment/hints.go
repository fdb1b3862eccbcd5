package experiment

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/results"
)

// hint says what is known of why a trajectory blew up. It blames the step only for growth that a checkpoint has seen,
// and only if the step is above the method's default.
func (t *track) hint(trajectory int) string {
	m, h := t.members[trajectory], t.Health[trajectory]
	node := t.nodes[trajectory%len(t.nodes)]
	if outsider, ok := m.batch.(algos.Outsider); ok && outsider.Explain(m.lane) != "" {
		return outsider.Explain(m.lane)
	}
	measured, growing := "gap", "objective"
	if !t.in.hasGap() {
		measured, growing = "distance", "distance"
	}
	event := "its numbers are no longer finite"
	if h.Fault != nil {
		event = fmt.Sprintf("%s at k = %d", h.Fault.Text, h.Fault.K)
	}
	undefined := h.Fault != nil && !h.Fault.Overflow // such as log(-1)
	grew := h.FiniteAt > 0 && h.Error > t.in.startError() && !undefined
	better := t.betterStep(node)
	switch {
	case t.brokeAtOptimum(h):
		return fmt.Sprintf("%s; it had converged by k = %d", event, h.FiniteAt)
	case grew && better != "":
		return fmt.Sprintf("the step %.3g is too large: %s", node.Step, better)
	case grew && h.Fault != nil:
		return fmt.Sprintf("its %s grew until %s: check the method, its step and its constants", growing, event)
	case grew:
		return fmt.Sprintf("its %s grows without bound: check the method, its step and its constants, and the scale of the data", growing)
	case h.FiniteAt > 0:
		return fmt.Sprintf("%s; its %s was %.3g at k = %d", event, measured, h.Error, h.FiniteAt)
	case !undefined && better != "":
		return fmt.Sprintf("%s, by the first checkpoint; in case the step is the cause, %s", event, better)
	}
	return event
}

// betterStep names the method's default step, if the node's is larger than that. Otherwise it is "".
func (t *track) betterStep(n node) string {
	if n.Step == 0 {
		return ""
	}
	step := t.method.DefaultStep(t.run, t.config.Problem)
	if !t.config.HasUnit(step.Unit) {
		return ""
	}
	size := t.env.StepSize(step, t.run, n.Lambda)
	if n.Step <= size*(1+sameNode) {
		return ""
	}
	advice := "try step: " + roundedDown(size)
	if step.Unit != "" && step.Unit != config.UnitAuto {
		advice += fmt.Sprintf(", or %v", step)
	}
	if t.run.Over() == config.OverStep {
		advice += " (extrapolation over step also runs multiples of the step)"
	}
	return advice
}

// roundedDown writes a positive number with two digits, rounded down so that the advised step is still safe.
func roundedDown(v float64) string {
	unit := math.Pow(10, math.Floor(math.Log10(v))-1)
	return strconv.FormatFloat(math.Floor(v/unit*(1+sameNode))*unit, 'g', 2, 64)
}

// adviseOnStep suggests a smaller step if a plain estimate of the last checkpoint is above f(x₀).
func (t *track) adviseOnStep(readings []reading) {
	i := slices.IndexFunc(readings, func(r reading) bool { return r.estimator == results.Plain && r.row.Objective > t.in.start })
	if i >= 0 {
		t.Found.Hint = t.betterStep(t.nodes[readings[i].nodes[0]])
	}
}
