// Package experiment plans a config's trajectories, drives them, and measures them at checkpoints.
//
// A run's layout (layout.go) says which trajectories it has and which estimates they give, and its schedule (schedule.go)
// when to look at them. A track (track.go) advances them, and a recorder (recorder.go) turns their points into rows.
// The driver (driver.go) does that for each run whose key (key.go) the store lacks.
package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/system/digest"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

// An Experiment is a config with its data loaded.
type Experiment struct {
	config      *config.Config
	first       *instance
	tasks       []*task // by run
	files       string  // a hash of the contents of the problem's files
	problemKey  string
	notes       []string
	plan        Plan
	loadSeconds float64
}

// A task is a run, or the pilot of one, under the config that says how long it goes on.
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
	go machine.Executable() // the store needs its hash
	go digest.Files(names)  //nolint:errcheck // while the data loads; the call below gets its result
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
	return e, e.plan.fits()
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

// Plan says what running would take.
func (e *Experiment) Plan() Plan { return e.plan }

// Notes say what was read and what was left out.
func (e *Experiment) Notes() []string { return e.notes }
