package experiment

import (
	"io"
	"slices"
	"time"

	"richex/internal/algos"
	"richex/internal/problems/optimum"
)

// solveAll does the direct jobs. Each repeat is a new draw of the data, which all of them share.
func (d *driver) solveAll(env *algos.Env, jobs []job) error {
	for _, j := range jobs {
		if err := d.resume(j.task, func(r io.Reader) error { return j.read(r) }); err != nil {
			return err
		}
	}
	for len(jobs) > 0 {
		if d.ctx.Err() != nil {
			return d.ctx.Err()
		}
		// A job has one optimum for each draw that it has done. Resumed jobs may be ahead of the others.
		draw := len(slices.MinFunc(jobs, func(a, b job) int { return len(a.Optima) - len(b.Optima) }).Optima)
		d.Progress("solving "+jobs[0].run.Name, float64(draw)/float64(d.config.Repeats))
		err := d.solveDraw(env, jobs, draw)
		if err != nil && d.ctx.Err() == nil {
			return err
		}
		jobs = slices.DeleteFunc(jobs, func(j job) bool { return j.Finished })
		if !d.savingIsDue() {
			continue
		}
		for _, j := range jobs {
			if err := d.Store.SaveState(j.key, func(w io.Writer) error { return j.write(w) }); err != nil {
				return err
			}
		}
		d.saved = time.Now()
	}
	return nil
}

// solveDraw loads one draw of the data, and solves it for the jobs that have not done so yet.
func (d *driver) solveDraw(env *algos.Env, jobs []job, draw int) (err error) {
	in := d.first
	if draw > 0 {
		if in, err = loadInstance(d.ctx, d.Pool, nil, d.config, draw); err != nil {
			return err
		}
		if in.optimum, err = optimum.Solve(d.ctx, d.Pool, in.problem, nil); err != nil {
			return err
		}
		env = d.newEnv(in)
	}
	for _, j := range jobs {
		if len(j.Optima) > draw {
			continue
		}
		began := time.Now()
		if err := solve(env, j.task, in, j.Outcome); err != nil {
			return err
		}
		j.Seconds += time.Since(began).Seconds()
		j.Optima = append(j.Optima, describeOptimum(in.optimum))
		d.worked = true
		j.Finished = len(j.Optima) == j.config.RepeatsOf(j.run)
		if err := d.finish(j); err != nil {
			return err
		}
	}
	return nil
}
