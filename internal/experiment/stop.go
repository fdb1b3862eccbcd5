package experiment

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// This file is what a track does at a stop: it keeps the points that later checkpoints read, and measures.

// record does all that is due at a stop. If ctx ends first it does nothing, and can be called again.
func (t *track) record(ctx context.Context, pool *parallel.Pool) error {
	k := t.Reached
	if t.points.keeps(k) {
		t.Kept[k] = t.eachTrajectory(ctx, pool, t.point)
	}
	if t.sums.keeps(k) {
		t.Halfway[k] = t.eachTrajectory(ctx, pool, t.sum)
	}
	err := ctx.Err()
	if err == nil && holds(t.checkpoints, k) {
		err = t.checkpoint(ctx, pool)
	}
	if err != nil {
		delete(t.Kept, k)
		return err
	}
	t.points.release(t.Kept, k)
	if holds(t.probes, k) {
		t.probe()
	}
	if !t.isPilot { // a pilot reads its last points again, for its exponents
		t.sums.release(t.Halfway, k)
	}
	return nil
}

// checkpoint adds the rows of the current iteration.
func (t *track) checkpoint(ctx context.Context, pool *parallel.Pool) error {
	readings := t.readings(t.estimates, t.Reached)
	if err := t.measure(ctx, pool, readings); err != nil {
		return err
	}
	if err := t.findFaults(ctx, pool, readings); err != nil {
		return err
	}
	seconds := t.seconds()
	for i := range readings {
		readings[i].row.Gradients = t.passes(&readings[i])
		readings[i].row.Seconds = seconds
	}
	t.noticeDivergence(readings)
	t.Finished = len(t.DivergedAt) == len(t.members) && t.allOverflowed()
	t.addMoments(pool, readings)
	readings = t.keep(readings)
	if !slices.ContainsFunc(t.Health, t.brokeAtOptimum) { // else an earlier checkpoint had the optimum
		t.chooseSolution(readings)
	}
	if t.Reached == t.last() {
		t.adviseOnStep(readings)
	}
	return nil
}

// allOverflowed reports whether no iterate is finite, so that no trajectory can come back.
func (t *track) allOverflowed() bool {
	x := make([]float64, t.in.problem.Dim())
	for _, m := range t.members {
		m.batch.Iterate(x, m.lane)
		if kernel.AllFinite(x) {
			return false
		}
	}
	return true
}

// passes is the cost of a reading: the passes over the data of all the trajectories that it reads.
func (t *track) passes(r *reading) float64 {
	rows := 0.0
	for node := range r.nodes {
		rows += t.rowsRead(t.members[t.trajectory(r, node)])
	}
	return rows / float64(t.in.problem.Rows())
}

// rowsRead is a trajectory's cost so far: what gradients_per_step says, or else what its batch has counted.
func (t *track) rowsRead(m member) float64 {
	if t.run.GradientsPerStep == "" {
		return m.batch.RowsRead(m.lane, t.Reached)
	}
	steps := t.Reached
	if programs, ok := m.batch.(algos.Programs); ok {
		steps = min(steps, programs.StoppedAt(m.lane))
	}
	return float64(steps) * t.run.RowsPerStep(t.in.problem.Rows())
}

// seconds is the time that one repeat of the run has taken, or NaN unless the experiment is timed.
func (t *track) seconds() float64 {
	if !t.config.Timed {
		return math.NaN()
	}
	total := t.Stepping.Seconds()
	if outsider, ok := t.batches[0].(algos.Outsider); ok {
		total = outsider.Seconds()
	}
	return total / float64(t.repeats)
}

// formEstimate is the track's recorder.form.
func (t *track) formEstimate(dst []float64, r *reading) {
	if r.estimator == results.Last {
		m := t.members[t.trajectory(r, 0)]
		m.batch.Iterate(dst, m.lane)
	} else {
		t.combine(dst, r, t.Kept)
	}
}

// eachTrajectory returns the vector that read gives for each trajectory, unless ctx ends first.
func (t *track) eachTrajectory(ctx context.Context, pool *parallel.Pool, read func(dst []float64, trajectory int)) [][]float64 {
	points, d := make([][]float64, len(t.members)), t.in.problem.Dim()
	all := make([]float64, len(points)*d)
	pool.Do(len(points), func(i int) {
		points[i] = all[i*d:][:d]
		if ctx.Err() == nil {
			read(points[i], i)
		}
	})
	return points
}

// sum sets dst to a trajectory's x₀ + … + x_{k−1}.
func (t *track) sum(dst []float64, trajectory int) {
	m := t.members[trajectory]
	m.batch.(algos.Averager).Sum(dst, m.lane)
}

// point sets dst to a trajectory's point of the run's sequence: x_k, or the mean of x_first, …, x_{k−1}.
// first is 0, or ⌊k/2⌋ for a tail average.
func (t *track) point(dst []float64, trajectory int) {
	if m := t.members[trajectory]; !t.run.Averages() {
		m.batch.Iterate(dst, m.lane)
		return
	}
	t.sum(dst, trajectory)
	first := 0
	if t.run.Average == config.TailAverage && t.Reached > 1 {
		first = t.Reached / 2
		floats.Sub(dst, t.Halfway[first][trajectory])
	}
	for j := range dst {
		dst[j] /= float64(t.Reached - first)
	}
}
