package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/results"
)

// blownUp is how many times max(f(x₀), 1) the objective of a diverged trajectory exceeds.
const blownUp = 1e6

// A health is what the checkpoints have shown of one trajectory. Its fields are exported so that gob saves them.
type health struct {
	FiniteAt int     // the last checkpoint at which it was finite, or 0
	Gap      float64 // there; the larger of its iterate's and its average's
	Broken   bool    // it is no longer finite
	Fault    *algos.Fault
}

// noticeDivergence notes since when each trajectory has been blown up. One that comes back has not diverged, so
// the verdict is that of the last iteration, whatever the checkpoints. A point of a bounded set never diverges.
func (t *track) noticeDivergence(readings []reading) {
	ceiling := blownUp * max(t.in.start, 1)
	since, gaps := map[int]int{}, slices.Repeat([]float64{math.Inf(-1)}, len(t.members))
	for i := range readings {
		r := &readings[i]
		if len(r.Weights) != 1 {
			continue
		}
		trajectory := t.trajectory(r, 0)
		gaps[trajectory] = max(gaps[trajectory], r.row.Gap)
		if tooHigh := r.row.Objective > ceiling && r.row.Violation != 0; tooHigh || math.IsNaN(r.row.Gap) {
			since[trajectory] = cmp.Or(t.DivergedAt[trajectory], t.Reached)
		}
	}
	t.DivergedAt = since
	for trajectory, gap := range gaps {
		t.noteHealth(trajectory, gap)
	}
	for i := range readings {
		for node := range readings[i].nodes {
			readings[i].spoiled = readings[i].spoiled || since[t.trajectory(&readings[i], node)] > 0
		}
	}
}

func (t *track) noteHealth(trajectory int, gap float64) {
	h, m := &t.Health[trajectory], t.members[trajectory]
	if !math.IsNaN(gap) {
		*h = health{FiniteAt: t.Reached, Gap: gap}
		return
	}
	if faulter, ok := m.batch.(algos.Faulter); ok && !h.Broken {
		h.Fault = faulter.Fault(m.lane)
	}
	h.Broken = true
}

// brokeAtOptimum reports whether a trajectory had converged when it stopped being finite.
// Methods that divide by their own progress, such as Barzilai and Borwein's, end so.
func (t *track) brokeAtOptimum(h health) bool {
	best := t.in.optimum
	loose := results.LooseOptimum(best.Certificate, best.Value, t.in.start)
	return h.Broken && h.FiniteAt > 0 && h.Gap <= results.FloorMargin*best.Floor && !loose
}

// endedAtOptimum reports whether that is so of every trajectory. The run has then done its work, and is no failure.
func (t *track) endedAtOptimum() bool {
	return len(t.Health) > 0 && !slices.ContainsFunc(t.Health, func(h health) bool { return !t.brokeAtOptimum(h) })
}

// divergences describes the trajectories that are blown up now, the earliest first.
func (t *track) divergences() (found []results.Divergence) {
	if len(t.DivergedAt) == 0 {
		return nil
	}
	spoils := make([][]results.Spoilt, len(t.nodes))
	for _, e := range t.estimates[:t.listed] {
		for position, node := range e.nodes {
			parameter := results.Known(t.reported(e.parameter))
			if n := len(spoils[node]); n == 0 || parameter != nil && *spoils[node][n-1].Parameter != *parameter {
				spoils[node] = append(spoils[node], results.Spoilt{Parameter: parameter, FromOrder: position})
			}
		}
	}
	for _, trajectory := range slices.Sorted(maps.Keys(t.DivergedAt)) {
		node, k := trajectory%len(t.nodes), t.DivergedAt[trajectory]
		if fault := t.Health[trajectory].Fault; fault != nil {
			k = min(k, max(fault.K, 1))
		}
		found = append(found, results.Divergence{
			Parameter: results.Known(t.reported(t.nodes[node].parameter)), Repeat: trajectory / len(t.nodes),
			K: k, Hint: t.hint(trajectory), Spoils: spoils[node],
		})
	}
	slices.SortStableFunc(found, func(a, b results.Divergence) int { return a.K - b.K })
	return found
}

// hint says what is known of why a trajectory blew up. It blames the step only for growth that a checkpoint has seen,
// and only if the step is above the method's default.
func (t *track) hint(trajectory int) string {
	m, h, node := t.members[trajectory], t.Health[trajectory], t.nodes[trajectory%len(t.nodes)]
	if outsider, ok := m.batch.(algos.Outsider); ok && outsider.Explain(m.lane) != "" {
		return outsider.Explain(m.lane)
	}
	event := "its numbers are no longer finite"
	if h.Fault != nil {
		event = fmt.Sprintf("%s at k = %d", h.Fault.Text, h.Fault.K)
	}
	grew := h.FiniteAt > 0 && t.in.optimum.Value+h.Gap > t.in.start && (h.Fault == nil || t.DivergedAt[trajectory] <= h.FiniteAt)
	better := t.betterStep(node)
	switch {
	case t.brokeAtOptimum(h):
		return fmt.Sprintf("%s; it had converged by k = %d", event, h.FiniteAt)
	case grew && better != "":
		return fmt.Sprintf("the step %.3g is too large: %s", node.Step, better)
	case grew:
		return "its objective grows without bound: check the method and its constants, and the scale of the data"
	case h.FiniteAt > 0:
		return fmt.Sprintf("%s; its gap was %.3g at k = %d", event, h.Gap, h.FiniteAt)
	case h.Fault == nil && better != "":
		return fmt.Sprintf("%s at the first checkpoint; in case they overflowed, %s", event, better)
	}
	return event
}

// betterStep names the method's default step, if the node's is larger than that. Otherwise it is "".
func (t *track) betterStep(n node) string {
	if n.Step == 0 {
		return ""
	}
	step := t.method.DefaultStep(t.run, t.config.Problem)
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

// roundedDown writes a positive number with two digits, and never as a larger one.
func roundedDown(v float64) string {
	unit := math.Pow(10, math.Floor(math.Log10(v))-1)
	return strconv.FormatFloat(math.Floor(v/unit*(1+sameNode))*unit, 'g', 2, 64)
}

// adviseOnStep gives a hint if a plain estimate of the last checkpoint is above f(x₀).
func (t *track) adviseOnStep(readings []reading) {
	i := slices.IndexFunc(readings, func(r reading) bool { return r.estimator == results.Plain && r.row.Objective > t.in.start })
	if i >= 0 {
		t.Found.Hint = t.betterStep(t.nodes[readings[i].nodes[0]])
	}
}
