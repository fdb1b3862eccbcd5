// Package experiment plans a config's trajectories, drives them, and measures them at checkpoints.
//
// The words of this package, with the files that define them:
//
//	instance    the problem on one draw of the data (instance.go)
//	task        a run of the config, or the pilot run that finds its exponent (experiment.go, diagnose.go)
//	knob        the parameter that a run lists several values of, or extrapolates over: λ, the step, or one of its params
//	node        one value of the knob. A trajectory is the iterates of one node in one repeat
//	estimate    an estimator and an order at one listed value, and the nodes that it combines (layout.go)
//	stop        an iteration at which trajectories are read. At a checkpoint they are also measured (schedule.go)
//	reading     one estimate of one repeat at one checkpoint, which becomes a row of curves.csv (recorder.go)
//	track       an iterative task under way (track.go). A direct task, such as ridge, needs none (direct.go)
//	outcome     what a task has yielded (outcome.go)
//
// Load reads the data and makes a Plan. Run (driver.go) then finds the optimum, computes the outcome of each task
// whose key (key.go) the store lacks, and gathers all outcomes as results (summary.go).
package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/problems"
	"richex/internal/system/digest"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

// An Experiment is a config with its data loaded.
type Experiment struct {
	config      *config.Config
	first       *instance // on the first draw of the data. Only direct runs draw again
	tasks       []*task   // by run
	files       string    // a hash of the contents of the problem's files
	problemKey  string
	notes       []string
	plan        Plan
	loadSeconds float64
}

// A task is a run, or the pilot of one, with the config that gives its iterations and repeats.
type task struct {
	config    *config.Config
	run       *config.Run
	method    *algos.Method
	available []int // the only iterations that the method can give, or nil
	files     RunFiles
	key       string // in the store
	isPilot   bool
}

// Load reads the data and plans the work. It refuses work that would not fit in memory, and starts no program.
func Load(ctx context.Context, cfg *config.Config, pool *parallel.Pool, cache *Cache) (*Experiment, error) {
	began := time.Now()
	names := cfg.ProblemFiles()
	stamp := digest.Stamp(names...)
	// Both hashes are memoised, so they can be computed while the data loads.
	go machine.Executable()
	go digest.Files(names) //nolint:errcheck // the call below gets the error
	first, err := loadInstance(ctx, pool, cache, cfg, 0)
	if err != nil {
		return nil, err
	}
	e := &Experiment{config: cfg, first: first}
	if cfg.HasData() {
		e.notes = slices.Clone(first.data.Notes)
	}
	if e.files, err = digest.Files(names); err != nil {
		return nil, err
	}
	if digest.Stamp(names...) != stamp {
		return nil, fmt.Errorf("%s changed while it was read; run again when it is whole", strings.Join(names, " or "))
	}
	e.problemKey = e.keyOfProblem()
	env := first.newEnv(ctx, pool, cfg)
	for i := range cfg.Runs {
		if err := e.addTask(env, &cfg.Runs[i]); err != nil {
			return nil, refusal(cfg, i, err)
		}
	}
	e.loadSeconds = time.Since(began).Seconds()
	if e.plan, err = e.makePlan(env); err != nil {
		return nil, err
	}
	if err := e.plan.fits(); err != nil {
		return e, err
	}
	return e, e.checkBatches()
}

func (e *Experiment) addTask(env *algos.Env, run *config.Run) (err error) {
	t := &task{config: e.config, run: run, method: methodOf(e.config, run)}
	if t.files, err = FilesOf(e.config, run); err != nil {
		return err
	}
	if t.method.Available != nil {
		var notes []string
		if t.available, notes, err = t.method.Available(env, run); err != nil {
			return err
		}
		e.notes = append(e.notes, notes...)
	}
	t.key = e.keyOfRun(t, env.Pool.Workers())
	e.tasks = append(e.tasks, t)
	return nil
}

// checkBatches refuses a run that draws rows for an objective which is not a mean over them.
func (e *Experiment) checkBatches() error {
	own, isOwn := e.first.problem.(*problems.Own)
	i := slices.IndexFunc(e.config.Runs, func(run config.Run) bool { return run.Batch > 0 })
	if !isOwn || i < 0 || own.IsMeanOverRows() {
		return nil
	}
	return e.config.Refuse("problem", &config.Flaw{Key: "objective", Text: fmt.Sprintf(
		"is not a mean over the rows, so run %q, which draws batches of them, would minimise another function; "+
			"write mean(…) of one term for each row, in place of sum(…)/n, or n*mean(…) in place of sum(…)", e.config.Runs[i].Name)})
}

// Plan says what running would take.
func (e *Experiment) Plan() Plan { return e.plan }

// Notes say what was read and what was left out.
func (e *Experiment) Notes() []string { return e.notes }
