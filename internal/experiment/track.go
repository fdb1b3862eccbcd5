package experiment

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// A track is an iterative task under way.
type track struct {
	recorder
	*schedule
	position
	env     *algos.Env
	batches []algos.Batch
	members []member // by trajectory

	stride    int           // iterations between looks at the clock
	busy      time.Duration // in this process
	doneFirst float64       // the share that was done before it
}

type member struct {
	batch algos.Batch
	lane  int
}

// A position is all that a track needs to resume, besides its outcome and its batches' state.
type position struct {
	Target     int                 // the iteration that the batches in Ahead have reached
	Ahead      []bool              // nil unless some batches are ahead of the others
	Stop       int                 // the index of the next stop
	Kept       map[int][][]float64 // by iteration, each trajectory's point of the run's sequence
	Halfway    map[int][][]float64 // by iteration, each trajectory's sum of the iterates before it, for a tail average
	Probes     [][]float64
	DivergedAt map[int]int   // by trajectory, the checkpoint since which it has been blown up
	Health     []health      // by trajectory
	Stepping   time.Duration // the time spent on setting up and on steps, and not on measuring
}

// newTrack sets the task at its start. If its method cannot start, the track is finished, with a failure.
func newTrack(env *algos.Env, task *task, in *instance, outcome *Outcome) *track {
	l := newLayout(task.run, env.StepSize)
	t := &track{
		recorder: recorder{task: task, layout: l, Outcome: outcome, in: in, repeats: task.config.RepeatsOf(task.run)},
		schedule: newSchedule(task, l), position: position{Kept: map[int][][]float64{}, Halfway: map[int][][]float64{}}, env: env, stride: 1,
	}
	t.form = t.formEstimate
	job := algos.Job{Run: task.run, Trajectories: l.trajectories(task.config, task.run, t.repeats), Stops: t.stops}
	began := time.Now()
	batches, err := task.method.Start(env, job)
	t.batches, t.Stepping = batches, time.Since(began)
	if err != nil && env.Context.Err() == nil {
		t.fail(err)
	}
	for _, batch := range t.batches {
		for lane := range batch.Size() {
			t.members = append(t.members, member{batch, lane})
		}
	}
	t.Health = make([]health, len(t.members))
	return t
}

func (t *track) fail(err error) {
	if errors.Is(err, algos.ErrStopped) {
		t.Finished, t.Stopped = true, true
		return
	}
	if errors.Is(err, algos.ErrMalformed) {
		*t.Outcome, t.DivergedAt = Outcome{}, nil
	}
	t.Finished, t.Failure, t.Reached = true, err.Error(), max(t.Reached, failedAt(err)-1)
}

// close brings the outcome up to date, and lets go of what the batches hold.
func (t *track) close() {
	t.Found.Divergences = t.divergences()
	if len(t.Found.Divergences) > 0 && t.endedAtOptimum() {
		t.Stopped, t.Found.Hint = true, t.Found.Divergences[0].Hint
		t.Found.Divergences = nil
	}
	for _, batch := range t.batches {
		if programs, ok := batch.(algos.Programs); ok {
			t.Printed = programs.Printed()
		}
		if closer, ok := batch.(io.Closer); ok {
			_ = closer.Close() // all that it gave has been read
		}
	}
	t.batches, t.members, t.Kept, t.Halfway = nil, nil, nil, nil
}

// work advances the track a little, and then until the deadline.
func (t *track) work(ctx context.Context, pool *parallel.Pool, deadline time.Time) {
	for ctx.Err() == nil && !t.Finished {
		if stop := t.stops[t.Stop]; t.Reached < stop {
			t.advance(ctx, pool, min(stop, t.Reached+t.stride))
		} else if t.record(ctx, pool) == nil {
			t.Stop++
			t.Finished = t.Finished || t.Stop == len(t.stops)
			if t.Finished && t.isPilot {
				t.Exponents = t.exponents(pool)
			}
		}
		if time.Now().After(deadline) {
			return
		}
	}
}

// strideTime is how long a stride should take, so that workers meet rarely and an interrupt is still noticed soon.
const strideTime = 10 * time.Millisecond

// advance takes every batch to an iteration, unless some has to wait or ctx ends. It also tunes the stride.
func (t *track) advance(ctx context.Context, pool *parallel.Pool, to int) {
	if t.Ahead == nil {
		t.Ahead, t.Target = make([]bool, len(t.batches)), to
	}
	began, errs := time.Now(), make([]error, len(t.batches))
	pool.Do(len(t.batches), func(i int) {
		// One pass for each batch can be long, so an interrupt may fall between them. Sampled steps are short,
		// and their batches depend on the number of workers, so that a saved state could not say which are ahead.
		if !t.Ahead[i] && (ctx.Err() == nil || t.run.Batch > 0) {
			errs[i] = t.batches[i].Advance(ctx, pool, t.Reached, t.Target)
			t.Ahead[i] = errs[i] == nil
		}
	})
	took := time.Since(began)
	t.busy, t.Stepping = t.busy+took, t.Stepping+took
	if err := earliest(errs); err != nil && ctx.Err() == nil {
		t.fail(err)
		return
	}
	if slices.Contains(t.Ahead, false) {
		return
	}
	aim := strideTime
	if len(t.batches) > 2*pool.Workers() {
		aim *= 5 // workers idle at the end of each stride, and interrupts can fall between batches
	}
	if took < aim && t.Target-t.Reached == t.stride {
		t.stride *= 2
	} else if took > 3*aim {
		t.stride = max(t.stride/2, 1)
	}
	t.Ahead, t.Reached = nil, t.Target
}

// earliest returns the batches' first failure: by iteration, where that is known, so that the strides do not decide.
func earliest(errs []error) (first error) {
	for _, err := range errs {
		if err != nil && !errors.Is(err, algos.ErrNotYet) && (first == nil || failedAt(err) < failedAt(first)) {
			first = err
		}
	}
	return first
}

// failedAt is the iteration at which a formula failed, or 0 for any other error.
func failedAt(err error) int {
	if stopped, ok := errors.AsType[algos.StepFault](err); ok {
		return stopped.Fault.K
	}
	return 0
}

// done is the share of the track's work that is done.
func (t *track) done() float64 {
	if t.Finished {
		return 1
	} else if outsider, ok := t.batches[0].(algos.Outsider); ok {
		return outsider.Done()
	}
	return float64(t.Reached) / float64(t.last())
}

// secondsLeft extrapolates the time that the iterations have taken.
func (t *track) secondsLeft() float64 {
	done := t.done()
	if done <= t.doneFirst {
		return 0
	}
	return t.busy.Seconds() * (1 - done) / (done - t.doneFirst)
}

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
	if !t.isPilot { // which reads its last points again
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
		readings[i].row.Gradients, readings[i].row.Seconds = t.passes(&readings[i]), seconds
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

// allOverflowed reports whether no trajectory can come back.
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
