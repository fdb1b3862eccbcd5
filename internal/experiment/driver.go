package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"richex/internal/algos"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
	"richex/internal/problems/optimum"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// Options say how Run works. Pool and SaveEvery may be left out.
type Options struct {
	Pool      *parallel.Pool
	Store     *results.Store                   // gives what earlier calls computed, and keeps what this one does
	SaveEvery time.Duration                    // between the states of unfinished runs, which are also saved when the context ends
	Progress  func(phase string, done float64) // done is a share of the phase
	Note      func(text string)
}

// The phases of an experiment.
const (
	PhaseOptimum = "finding the optimum"
	PhaseSetUp   = "setting up"
	PhasePilots  = "finding the exponents"
	PhaseRuns    = "running"
)

// A driver is one call of Run.
type driver struct {
	*Experiment
	Options
	ctx      context.Context
	first    *instance  // the experiment's, with its optimum
	tasks    []*task    // by run, with the exponents that pilots found
	outcomes []*Outcome // by run
	sigma    func() float64

	solved timedOptimum
	worked bool // on any run
	saved  time.Time
}

// Run does the runs that the store lacks. A run that diverges or fails is no error: the summary says so.
// If ctx ends first, Run returns ctx's error, and what it has reached if it got any further.
func (e *Experiment) Run(ctx context.Context, opts Options) (*results.Results, error) {
	d := &driver{Experiment: e, Options: opts, ctx: ctx, first: new(*e.first), tasks: slices.Clone(e.tasks), saved: time.Now()}
	d.sigma = sync.OnceValue(d.topEigenvalue)
	err := d.findOptimum()
	if err == nil {
		err = d.runAll()
	}
	if err != nil && (!d.worked || !errors.Is(err, ctx.Err())) {
		return nil, err
	}
	return d.results(), err
}

// HasRuns reports whether earlier commands left every run in the store, so that Run would compute none.
func (e *Experiment) HasRuns(store *results.Store) bool {
	return !slices.ContainsFunc(e.tasks, func(t *task) bool { return !store.Had(t.key) })
}

type timedOptimum struct {
	*optimum.Optimum
	Start, Seconds float64
	Kernel         string
}

// largeData is the size in bytes from which it pays to hand memory back between phases.
const largeData = 64e6

func (d *driver) findOptimum() (err error) {
	in := d.first
	d.solved, err = remembered(d.Store, d.problemKey+"-optimum", func() (timedOptimum, error) {
		d.Progress(PhaseOptimum, 0)
		began := time.Now()
		best, err := optimum.Solve(d.ctx, d.Pool, in.problem, func(done float64) { d.Progress(PhaseOptimum, done) })
		if in.data.bytes() > largeData {
			debug.FreeOSMemory() // the reader's and the solver's, before the runs take theirs
		}
		return timedOptimum{best, problems.Value(d.Pool, in.problem, in.problem.Start()), time.Since(began).Seconds(), kernel.Path()}, err
	})
	in.optimum, in.start = d.solved.Optimum, d.solved.Start
	return err
}

// topEigenvalue is that of AᵀA/n. It means nothing if the context ends first, and is then not kept.
func (d *driver) topEigenvalue() float64 {
	sigma, _ := remembered(d.Store, d.dataKey()+"-sigma", func() (float64, error) {
		return spectrum.Top(d.ctx, d.Pool, d.first.data.A, d.first.data.op), d.ctx.Err()
	})
	return sigma
}

func (d *driver) newEnv(in *instance) *algos.Env {
	env := in.newEnv(d.ctx, d.Pool, d.config)
	env.Optimum, env.Constant = in.optimum.Value, in.constants(d.config.Problem, d.sigma)
	env.Scratch, env.Announce = d.Store.Scratch(), d.Note
	return env
}

func (d *driver) runAll() error {
	var reused []string
	for i, t := range d.tasks {
		d.outcomes = append(d.outcomes, d.recall(t))
		if d.outcomes[i].Finished {
			reused = append(reused, t.run.Name)
		}
	}
	if len(reused) > 0 {
		d.Note(fmt.Sprintf("Reusing what is already computed: %s. --force computes it again.", strings.Join(reused, ", ")))
	}
	env := d.newEnv(d.first)
	defer env.Close()
	if err := d.findExponents(env); err != nil {
		return err
	}
	return d.complete(env, PhaseRuns, d.tasks, d.outcomes)
}

// recall gives a task's outcome if the store has it finished, and else an empty one.
func (d *driver) recall(t *task) *Outcome {
	if outcome, saved := new(Outcome), d.Store.Finished(t.key); saved != nil && outcome.read(saved) == nil {
		return outcome
	}
	return new(Outcome)
}

// findExponents runs a pilot for each `exponent: auto`, and gives its run what it found.
func (d *driver) findExponents(env *algos.Env) error {
	var runs []int
	var pilots []*task
	var outcomes []*Outcome
	for i, t := range d.tasks {
		if t.needsPilot() {
			pilot := t.pilot(env.StepSize)
			runs, pilots, outcomes = append(runs, i), append(pilots, pilot), append(outcomes, d.recall(pilot))
		}
	}
	err := d.complete(env, PhasePilots, pilots, outcomes)
	for j, i := range runs {
		d.tasks[i] = d.tasks[i].withExponents(outcomes[j].Exponents)
		if failure := outcomes[j].Failure; failure != "" {
			*d.outcomes[i] = Outcome{Finished: true, Failure: failure, Printed: outcomes[j].Printed}
		}
	}
	return err
}

// complete finishes the tasks whose outcomes are not finished.
func (d *driver) complete(env *algos.Env, phase string, tasks []*task, outcomes []*Outcome) error {
	var iterative, direct []job
	for i, t := range tasks {
		switch j := (job{t, outcomes[i]}); {
		case j.Finished:
		case t.method.Solve != nil:
			direct = append(direct, j)
		default:
			iterative = append(iterative, j)
		}
	}
	if !d.config.Timed {
		if err := d.iterate(env, phase, iterative); err != nil {
			return err
		}
		return d.solveAll(env, direct)
	}
	for i, j := range iterative {
		// Each run has the cores to itself, and pays for its own Gram matrix.
		own := d.newEnv(d.first)
		err := d.iterate(own, fmt.Sprintf("%s %d of %d", phase, i+1, len(iterative)), []job{j})
		own.Close()
		if err != nil {
			return err
		}
	}
	return d.solveAll(env, direct)
}

// A job is a task that is to be done, and where its outcome goes.
type job struct {
	*task
	*Outcome
}

// resume hands a task's saved state to read, if it has one that is whole.
func (d *driver) resume(t *task, read func(io.Reader) error) error {
	state, damaged := d.Store.State(t.key)
	if damaged {
		d.Note(fmt.Sprintf("The saved state of run %q is damaged: starting it again.", t.run.Name))
	}
	if state == nil {
		return nil
	}
	d.Note(fmt.Sprintf("Resuming run %q from its saved state.", t.run.Name))
	return read(state)
}

// finish stores an outcome if it is finished. A failure is not kept, so that the next call tries again.
func (d *driver) finish(j job) error {
	if !j.Finished || j.Failure != "" || !Reusable(j.run) {
		return nil
	}
	if path := j.writtenFile(); path != "" {
		j.Failure = "it depends on " + filepath.Base(path) + ", which was written while it ran, so its rows may be of two versions. " +
			"Run it again; if the program itself writes that file, take it out of depends"
		return nil
	}
	return d.Store.Finish(j.key, func(w io.Writer) error { return j.write(w) })
}

// savingIsDue reports whether it is time to save the unfinished runs.
func (d *driver) savingIsDue() bool {
	return d.ctx.Err() != nil || d.SaveEvery > 0 && time.Since(d.saved) > d.SaveEvery
}

// solveAll does the direct runs, which share each draw of the data.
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
		j.Optima, d.worked = append(j.Optima, describeOptimum(in.optimum)), true
		j.Finished = len(j.Optima) == j.config.RepeatsOf(j.run)
		if err := d.finish(j); err != nil {
			return err
		}
	}
	return nil
}
