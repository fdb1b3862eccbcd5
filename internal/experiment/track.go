package experiment

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"richex/internal/algos"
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
	busy      time.Duration // the time that steps have taken in this process
	doneFirst float64       // the share of the work that earlier processes did
}

// A member locates a trajectory in the batch that advances it.
type member struct {
	batch algos.Batch
	lane  int
}

// A position is all that a track needs to resume, besides its outcome and its batches' state.
type position struct {
	Target     int                 // the iteration that the batches in Ahead have reached
	Ahead      []bool              // by batch, whether it has reached Target. It is nil between strides
	Stop       int                 // the index of the next stop
	Kept       map[int][][]float64 // by iteration, each trajectory's point of the run's sequence
	Halfway    map[int][][]float64 // by iteration, each trajectory's sum of the iterates before it, for a tail average
	Probes     [][]float64         // the sketches for the diagnosis
	DivergedAt map[int]int         // by trajectory, the checkpoint since which it has been blown up
	Health     []health            // by trajectory
	Stepping   time.Duration       // the time spent on setting up and on steps, and not on measuring
}

// newTrack sets the task at its start. If its method cannot start, the track is finished, with a failure.
func newTrack(env *algos.Env, task *task, in *instance, outcome *Outcome) *track {
	l := newLayout(task.run, env.StepSize)
	t := &track{
		recorder: recorder{task: task, layout: l, Outcome: outcome, in: in, repeats: task.config.RepeatsOf(task.run)},
		schedule: newSchedule(task, l),
		position: position{Kept: map[int][][]float64{}, Halfway: map[int][][]float64{}},
		env:      env,
		stride:   1,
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

// fail finishes the track on an error of its method. A program that stopped at its own tolerance has not failed.
func (t *track) fail(err error) {
	if errors.Is(err, algos.ErrStopped) {
		t.Finished, t.Stopped = true, true
		return
	}
	if errors.Is(err, algos.ErrMalformed) { // the earlier rows cannot be trusted either
		*t.Outcome, t.DivergedAt = Outcome{}, nil
	}
	t.Finished, t.Failure = true, err.Error()
	t.Reached = max(t.Reached, failedAt(err)-1)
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

// work advances the track until the deadline, and by at least one stride or stop.
func (t *track) work(ctx context.Context, pool *parallel.Pool, deadline time.Time) {
	for ctx.Err() == nil && !t.Finished {
		if stop := t.stops[t.Stop]; t.Reached < stop {
			t.advance(ctx, pool, min(stop, t.Reached+t.stride))
		} else if err := t.record(ctx, pool); err == nil {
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

// advance takes every batch to an iteration, unless one has to wait for its program or ctx ends.
// The next call then goes on with the batches that are behind.
func (t *track) advance(ctx context.Context, pool *parallel.Pool, to int) {
	if t.Ahead == nil {
		t.Ahead, t.Target = make([]bool, len(t.batches)), to
	}
	began, errs := time.Now(), make([]error, len(t.batches))
	pool.Do(len(t.batches), func(i int) {
		// A stride of full gradients can be long, so an interrupt skips the batches that have not begun.
		// A run that samples rows always ends its stride: its batches depend on the number of workers,
		// so a saved state could not say which of them are ahead.
		interrupted := ctx.Err() != nil && t.run.Batch == 0
		if !t.Ahead[i] && !interrupted {
			errs[i] = t.batches[i].Advance(ctx, pool, t.Reached, t.Target)
			t.Ahead[i] = errs[i] == nil
		}
	})
	took := time.Since(began)
	t.busy += took
	t.Stepping += took
	if err := earliest(errs); err != nil && ctx.Err() == nil {
		t.fail(err)
		return
	}
	if slices.Contains(t.Ahead, false) {
		return
	}
	t.tuneStride(took, pool.Workers())
	t.Ahead, t.Reached = nil, t.Target
}

// tuneStride doubles or halves the stride, until one takes from 1 to 3 times strideTime. It changes no result.
func (t *track) tuneStride(took time.Duration, workers int) {
	aim := strideTime
	if len(t.batches) > 2*workers {
		aim *= 5 // workers then idle less at the ends of strides, and an interrupt can still fall between batches
	}
	cutShort := t.Target-t.Reached < t.stride // by a stop
	if took < aim && !cutShort {
		t.stride *= 2
	} else if took > 3*aim {
		t.stride = max(t.stride/2, 1)
	}
}

// earliest returns the failure at the lowest iteration, so that the one reported does not depend on the strides.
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
	}
	if outsider, ok := t.batches[0].(algos.Outsider); ok {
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
