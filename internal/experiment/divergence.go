package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// blownUp is how many times its size at the start the objective, or else the distance, of a diverged trajectory exceeds.
const blownUp = 1e6

// hasGap reports whether the problem has an objective.
func (in *instance) hasGap() bool { return !math.IsNaN(in.start) }

// errorOf is a row's gap, or its distance if the problem has no objective. It is NaN for a point that is not finite.
func (in *instance) errorOf(row *results.Row) float64 {
	if in.hasGap() {
		return row.Gap
	}
	return row.Distance
}

// startError is the same at x₀.
func (in *instance) startError() float64 {
	if in.hasGap() {
		return in.start - in.optimum.Value
	}
	return kernel.Distance(in.problem.Start(), in.optimum.X)
}

// ceiling is the error above which a trajectory has blown up. Sizes below 1 count as 1.
func (in *instance) ceiling() float64 {
	if in.hasGap() {
		return blownUp*max(math.Abs(in.start), in.startError(), 1) - in.optimum.Value
	}
	return blownUp * max(in.startError(), kernel.Norm(in.optimum.X), 1)
}

// A health is what the checkpoints have shown of one trajectory. Its fields are exported so that gob saves them.
type health struct {
	FiniteAt int     // the last checkpoint at which it was finite, or 0
	Error    float64 // there; the larger of its iterate's and its average's
	Broken   bool    // it is no longer finite
	Fault    *algos.Fault
}

// errorsByTrajectory returns the largest errorOf each trajectory in the readings of a checkpoint.
func (t *track) errorsByTrajectory(readings []reading) []float64 {
	sizes := slices.Repeat([]float64{math.Inf(-1)}, len(t.members))
	for i := range readings {
		if r := &readings[i]; len(r.Weights) == 1 {
			sizes[t.trajectory(r, 0)] = max(sizes[t.trajectory(r, 0)], t.in.errorOf(&r.row))
		}
	}
	return sizes
}

// findFaults asks why trajectories have stopped being finite, unless an earlier checkpoint saw them blow up.
func (t *track) findFaults(ctx context.Context, pool *parallel.Pool, readings []reading) error {
	sizes, first := t.errorsByTrajectory(readings), 0
	for _, batch := range t.batches {
		var lanes []int
		for lane := range batch.Size() {
			if math.IsNaN(sizes[first+lane]) && t.DivergedAt[first+lane] == 0 {
				lanes = append(lanes, lane)
			}
		}
		if faulter, ok := batch.(algos.Faulter); ok && lanes != nil {
			for i, fault := range faulter.Faults(ctx, pool, lanes, t.Reached) {
				t.Health[first+lanes[i]].Fault = fault
			}
		}
		for _, lane := range lanes {
			h := &t.Health[first+lane]
			h.Fault = cmp.Or(h.Fault, t.objectiveFault(t.members[first+lane]))
		}
		first += batch.Size()
	}
	return ctx.Err()
}

// objectiveFault says why an objective of one's own is not finite at a finite iterate, or is nil.
func (t *track) objectiveFault(m member) *algos.Fault {
	own, ok := t.in.problem.(*problems.Own)
	if !ok || !own.HasObjective() {
		return nil
	}
	x := make([]float64, own.Dim())
	m.batch.Iterate(x, m.lane)
	if !kernel.AllFinite(x) {
		return nil
	}
	origin := own.Explain(x, false)
	if origin == nil {
		return nil
	}
	origin.K = t.Reached
	return algos.FaultOf(origin, own)
}

// noticeDivergence notes since when each trajectory has been blown up. One that comes back has not diverged, so
// the verdict is that of the last iteration, whatever the checkpoints. A point of a bounded set never diverges.
func (t *track) noticeDivergence(readings []reading) {
	ceiling, since := t.in.ceiling(), map[int]int{}
	for i := range readings {
		r := &readings[i]
		size := t.in.errorOf(&r.row)
		if tooHigh := size > ceiling && r.row.Violation != 0; len(r.Weights) == 1 && (tooHigh || math.IsNaN(size)) {
			since[t.trajectory(r, 0)] = cmp.Or(t.DivergedAt[t.trajectory(r, 0)], t.Reached)
		}
	}
	t.DivergedAt = since
	for trajectory, size := range t.errorsByTrajectory(readings) {
		if math.IsNaN(size) {
			t.Health[trajectory].Broken = true
		} else {
			t.Health[trajectory] = health{FiniteAt: t.Reached, Error: size}
		}
	}
	for i := range readings {
		for node := range readings[i].nodes {
			readings[i].spoiled = readings[i].spoiled || since[t.trajectory(&readings[i], node)] > 0
		}
	}
}

// brokeAtOptimum reports whether a trajectory had converged when it stopped being finite.
// Methods that divide by their own progress, such as Barzilai and Borwein's, end so.
func (t *track) brokeAtOptimum(h health) bool {
	best := t.in.optimum
	floor := best.DistanceFloor
	if t.in.hasGap() {
		floor = best.Floor
	}
	loose := results.LooseOptimum(best.Certificate, best.Value, t.in.start)
	return h.Broken && h.FiniteAt > 0 && h.Error <= results.FloorMargin*floor && !loose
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
		if fault := t.Health[trajectory].Fault; fault != nil && !fault.Overflow {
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
	event, measured, growing := "its numbers are no longer finite", "gap", "objective"
	if !t.in.hasGap() {
		measured, growing = "distance", "distance"
	}
	if h.Fault != nil {
		event = fmt.Sprintf("%s at k = %d", h.Fault.Text, h.Fault.K)
	}
	undefined := h.Fault != nil && !h.Fault.Overflow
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
