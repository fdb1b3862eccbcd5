// Package experiment plans a config's trajectories, drives them, and measures them at checkpoints.
//
// A run's layout (layout.go) says which trajectories it has and which estimates they give, and its schedule (schedule.go)
// when to look at them. A track (track.go) advances them, and a recorder (recorder.go) turns their points into rows.
// The driver (driver.go) does that for each run that the store (outcome.go) lacks.
package experiment

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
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
	cache       *Cache
	first       *instance
	tasks       []*task // by run
	problemKey  string  // of all that the optimum depends on; every key in the store starts with it
	notes       []string
	plan        Plan
	loadSeconds float64
}

// A task is a run, or the pilot of one, under the config that says how long it goes on.
type task struct {
	config    *config.Config
	run       *config.Run
	method    *algos.Method
	available []int  // the only iterations that the method can give, or nil
	files     string // a hash of the files that it reads
	key       string // in the store
	isPilot   bool
}

// Load reads the data and plans the work. It refuses work that would not fit in memory, and starts no program.
func Load(ctx context.Context, cfg *config.Config, pool *parallel.Pool, cache *Cache) (*Experiment, error) {
	began := time.Now()
	first, err := loadInstance(ctx, pool, cache, cfg, 0)
	if err != nil {
		return nil, err
	}
	e := &Experiment{config: cfg, cache: cache, first: first, notes: slices.Clone(first.Notes)}
	executable := cmp.Or(machine.Executable(), rand.Text()) // an unknown one matches nothing
	e.problemKey = keyOf(executable, first.dataName(), first.problemName())
	for i := range cfg.Runs {
		if err := e.addTask(ctx, pool, &cfg.Runs[i]); err != nil {
			return nil, fmt.Errorf("run %q: %w", cfg.Runs[i].Name, err)
		}
	}
	e.loadSeconds = time.Since(began).Seconds()
	e.plan = e.makePlan(pool.Workers())
	return e, e.plan.fits()
}

func (e *Experiment) addTask(ctx context.Context, pool *parallel.Pool, run *config.Run) (err error) {
	t := &task{config: e.config, run: run, method: methodOf(run)}
	if t.method.Available != nil {
		var notes []string
		env := &algos.Env{Context: ctx, Pool: pool, Config: e.config, Problem: e.first.problem}
		if t.available, notes, err = t.method.Available(env, run); err != nil {
			return err
		}
		e.notes = append(e.notes, notes...)
	}
	if t.files, err = HashOfFiles(e.config, run); err != nil {
		return err
	}
	cores := 0
	if e.config.Timed { // times on other cores would not compare with new ones
		cores = pool.Workers()
	}
	t.key = e.problemKey + "-" + keyOf(e.config.RunFingerprint(*run), t.files, strconv.Itoa(cores))
	e.tasks = append(e.tasks, t)
	return nil
}

// HashOfFiles identifies the contents of a run's own files, such as its program. It is "" if there are none.
func HashOfFiles(cfg *config.Config, run *config.Run) (string, error) {
	if run.Kind() == config.KindUpdate { // which has none, and takes time to compile
		return "", nil
	}
	if method := methodOf(run); method.Files != nil {
		return digest.Files(method.Files(cfg, run))
	}
	return "", nil
}

func keyOf(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// Fingerprint is equal for experiments whose results would be the same in every file.
func (e *Experiment) Fingerprint() string {
	schema, _ := json.Marshal(e.first.Schema) // it holds only text and whole numbers
	parts := []string{e.config.Fingerprint(), fmt.Sprint(e.first.Units), string(schema)}
	for _, t := range e.tasks {
		parts = append(parts, t.key)
	}
	return keyOf(parts...)
}

// Plan says what running would take.
func (e *Experiment) Plan() Plan { return e.plan }

// Notes say what was read and what was left out.
func (e *Experiment) Notes() []string { return e.notes }
