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
	first    *instance      // the experiment's, with its optimum
	tasks    []*task        // by run, with the exponents that pilots found
	outcomes []*Outcome     // by run
	sigma    func() float64 // topEigenvalue, computed at most once

	solved timedOptimum
	worked bool      // whether this call has computed any part of a run
	saved  time.Time // when unfinished runs were last saved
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

// A timedOptimum is the optimum as the store keeps it.
type timedOptimum struct {
	*optimum.Optimum
	Start   float64 // f(x₀)
	Seconds float64
	Kernel  string // the kernel.Path that computed it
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
		start := problems.Value(d.Pool, in.problem, in.problem.Start())
		return timedOptimum{best, start, time.Since(began).Seconds(), kernel.Path()}, err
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
	var jobs []job
	for i, t := range d.tasks {
		jobs = append(jobs, job{t, d.outcomes[i]})
	}
	return d.complete(env, PhaseRuns, jobs)
}

// recall gives a task's outcome if the store has it finished, and else an empty one.
func (d *driver) recall(t *task) *Outcome {
	saved, outcome := d.Store.Finished(t.key), new(Outcome)
	if saved == nil || outcome.read(saved) != nil {
		return new(Outcome)
	}
	return outcome
}

// findExponents runs a pilot for each `exponent: auto`, and gives its run what it found.
func (d *driver) findExponents(env *algos.Env) error {
	var pilots []job
	var runs []int // the run of each pilot
	for i, t := range d.tasks {
		if t.needsPilot() {
			pilot := t.pilot(env.StepSize)
			runs = append(runs, i)
			pilots = append(pilots, job{pilot, d.recall(pilot)})
		}
	}
	err := d.complete(env, PhasePilots, pilots)
	for i, pilot := range pilots {
		run := runs[i]
		d.tasks[run] = d.tasks[run].withExponents(pilot.Exponents)
		if pilot.Failure != "" {
			*d.outcomes[run] = Outcome{Finished: true, Failure: pilot.Failure, Printed: pilot.Printed}
		}
	}
	return err
}

// complete does the jobs that are not finished: first the iterative ones, then the direct ones.
func (d *driver) complete(env *algos.Env, phase string, jobs []job) error {
	var iterative, direct []job
	for _, j := range jobs {
		switch {
		case j.Finished:
		case j.method.Solve != nil:
			direct = append(direct, j)
		default:
			iterative = append(iterative, j)
		}
	}
	var err error
	if d.config.Timed {
		err = d.iterateInTurn(phase, iterative)
	} else {
		err = d.iterate(env, phase, iterative)
	}
	if err != nil {
		return err
	}
	return d.solveAll(env, direct)
}

// iterateInTurn makes times comparable: each job has the cores to itself, and computes its own Gram matrix.
func (d *driver) iterateInTurn(phase string, jobs []job) error {
	for i, j := range jobs {
		env := d.newEnv(d.first)
		err := d.iterate(env, fmt.Sprintf("%s %d of %d", phase, i+1, len(jobs)), []job{j})
		env.Close()
		if err != nil {
			return err
		}
	}
	return nil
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
