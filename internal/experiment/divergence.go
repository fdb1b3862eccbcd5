package experiment

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"richex/internal/algos"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// A trajectory has blown up when its objective, or else its distance, is blownUp times its size at the start.
// The factor is a convention. It leaves room for methods that rise before they fall, as those with momentum do.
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

// startError is the gap or the distance at x₀.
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
	FiniteAt int          // the last checkpoint at which it was finite, or 0
	Error    float64      // at FiniteAt: the larger of its iterate's and its average's
	Broken   bool         // it is no longer finite
	Fault    *algos.Fault // why, if that is known
}

// errorsByTrajectory returns each trajectory's largest error among the readings that are not extrapolated.
func (t *track) errorsByTrajectory(readings []reading) []float64 {
	largest := slices.Repeat([]float64{math.Inf(-1)}, len(t.members))
	for i := range readings {
		if r := &readings[i]; r.readsOnePoint() {
			trajectory := t.trajectory(r, 0)
			largest[trajectory] = max(largest[trajectory], t.in.errorOf(&r.row))
		}
	}
	return largest
}

// findFaults asks why trajectories have stopped being finite, unless an earlier checkpoint saw them blow up.
func (t *track) findFaults(ctx context.Context, pool *parallel.Pool, readings []reading) error {
	errs := t.errorsByTrajectory(readings)
	first := 0 // the trajectory in the batch's lane 0
	for _, batch := range t.batches {
		var lanes []int
		for lane := range batch.Size() {
			if math.IsNaN(errs[first+lane]) && t.DivergedAt[first+lane] == 0 {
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

// noticeDivergence updates DivergedAt and Health from a checkpoint's readings, and marks those that read a diverged trajectory.
// A trajectory that comes back below the ceiling is cleared, so the final verdict does not depend on the earlier checkpoints.
func (t *track) noticeDivergence(readings []reading) {
	ceiling, since := t.in.ceiling(), map[int]int{}
	for i := range readings {
		r := &readings[i]
		size := t.in.errorOf(&r.row)
		inBoundedSet := r.row.Violation == 0 // it is NaN without a constraint
		if r.readsOnePoint() && (math.IsNaN(size) || size > ceiling && !inBoundedSet) {
			trajectory := t.trajectory(r, 0)
			since[trajectory] = cmp.Or(t.DivergedAt[trajectory], t.Reached)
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
		r := &readings[i]
		for node := range r.nodes {
			r.spoiled = r.spoiled || since[t.trajectory(r, node)] > 0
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

// endedAtOptimum reports whether every trajectory broke at the optimum. The run has then done its work, and is no failure.
func (t *track) endedAtOptimum() bool {
	return len(t.Health) > 0 && !slices.ContainsFunc(t.Health, func(h health) bool { return !t.brokeAtOptimum(h) })
}

// divergences describes the trajectories that are blown up now, the earliest first.
func (t *track) divergences() (found []results.Divergence) {
	if len(t.DivergedAt) == 0 {
		return nil
	}
	spoils := t.dependents()
	for _, trajectory := range slices.Sorted(maps.Keys(t.DivergedAt)) {
		node, k := trajectory%len(t.nodes), t.DivergedAt[trajectory]
		if fault := t.Health[trajectory].Fault; fault != nil && !fault.Overflow {
			k = min(k, max(fault.K, 1)) // an undefined operation gives the exact iteration
		}
		found = append(found, results.Divergence{
			Parameter: results.Known(t.reported(t.nodes[node].parameter)), Repeat: trajectory / len(t.nodes),
			K: k, Hint: t.hint(trajectory), Spoils: spoils[node],
		})
	}
	slices.SortStableFunc(found, func(a, b results.Divergence) int { return a.K - b.K })
	return found
}

// dependents lists, for each node, the listed parameters whose estimates read it, and from which order on.
func (l *layout) dependents() [][]results.Spoilt {
	byNode := make([][]results.Spoilt, len(l.nodes))
	for _, e := range l.estimates[:l.listed] { // those of one parameter are adjacent
		parameter := results.Known(l.reported(e.parameter))
		for order, node := range e.nodes {
			seen := byNode[node]
			if len(seen) == 0 || parameter != nil && *seen[len(seen)-1].Parameter != *parameter {
				byNode[node] = append(seen, results.Spoilt{Parameter: parameter, FromOrder: order})
			}
		}
	}
	return byNode
}
