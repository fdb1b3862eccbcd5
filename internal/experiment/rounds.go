package experiment

import (
	"cmp"
	"slices"
	"time"

	"richex/internal/algos"
)

// round is how long the tracks work between pauses, in which progress is shown and states are saved. Tests shorten it.
var round = 250 * time.Millisecond

// iterate does some iterative tasks side by side, in rounds. Between rounds they can be saved.
func (d *driver) iterate(env *algos.Env, phase string, jobs []job) error {
	var tracks []*track
	defer func() {
		for _, t := range tracks {
			t.close()
		}
	}()
	for i, j := range jobs {
		d.Progress(PhaseSetUp, float64(i)/float64(len(jobs)))
		t := newTrack(env, j.task, d.first, j.Outcome)
		tracks = append(tracks, t)
		if d.ctx.Err() != nil { // what the tracks share may be unfinished
			return d.ctx.Err()
		}
		if !t.Finished && t.resumable() {
			if err := d.resume(j.task, t.readState); err != nil {
				return err
			}
		}
	}
	var spent time.Duration // on the tracks that are finished
	for len(tracks) > 0 {
		d.workOneRound(tracks)
		for i, t := range slices.Backward(tracks) {
			if !t.Finished {
				continue
			}
			t.close()
			spent += t.busy
			tracks = slices.Delete(tracks, i, i+1)
			if err := d.finish(job{t.task, t.Outcome}); err != nil {
				return err
			}
		}
		d.Progress(phase, shareDone(spent, tracks))
		if len(tracks) > 0 && d.savingIsDue() {
			if err := cmp.Or(d.saveStates(tracks), d.ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *driver) workOneRound(tracks []*track) {
	// The longest tracks start first, so that the cores run out of work together.
	// The calling worker takes the first task, and the others take theirs from the back.
	slices.SortStableFunc(tracks, func(a, b *track) int { return cmp.Compare(b.secondsLeft(), a.secondsLeft()) })
	slices.Reverse(tracks[1:])
	began := time.Now()
	deadline := began.Add(min(round, cmp.Or(d.SaveEvery, round)))
	d.Pool.Do(len(tracks), func(i int) { tracks[i].work(d.ctx, d.Pool, deadline) })
	for _, t := range tracks {
		t.Seconds += time.Since(began).Seconds() / float64(len(tracks))
	}
	d.worked = true
}

func (d *driver) saveStates(tracks []*track) error {
	for _, t := range tracks {
		if !t.resumable() {
			continue
		}
		if err := d.Store.SaveState(t.key, t.writeState); err != nil {
			return err
		}
	}
	d.saved = time.Now()
	return nil
}

// shareDone estimates the share of the total time that has passed. spent is the time of the tracks that are finished.
func shareDone(spent time.Duration, tracks []*track) float64 {
	if len(tracks) == 0 {
		return 1
	}
	past, left := spent.Seconds(), 0.0
	for _, t := range tracks {
		past += t.busy.Seconds()
		left += t.secondsLeft()
	}
	if left == 0 { // no track can tell yet
		return 0
	}
	return past / (past + left)
}
