// Package cluster runs a study on Slurm: it shares the cells among the tasks of an array, queues it, and follows it.
package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"richex/internal/results"
	"richex/internal/runner/slurm"
	"richex/internal/runner/sweep"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

// Options is what a study asks of Slurm.
type Options struct {
	Partition, Time, Memory string // as sbatch takes them, or ""
	CPUs                    int    // of each task
	Tasks                   int    // the most in the array
	Throttle                int    // the most at once, or 0
	CellFigures             bool
	Sbatch                  []string // further options
}

// A Launch is one submission of a study. Call Assign, then Submit, and then perhaps Wait.
type Launch struct {
	Study      sweep.Study
	Submission slurm.Submission
	Array      slurm.Job
	Cells      int // those that are unfinished

	plan   *sweep.Plan
	stored *sweep.Plan // the cells that need no job
	shards int         // cell i belongs to task i mod shards
	gather *slurm.Job  // nil for a single experiment
}

// NewLaunch checks every cell and describes the jobs. It writes nothing.
func NewLaunch(ctx context.Context, study sweep.Study, opts Options, pool *parallel.Pool) (*Launch, error) {
	plan, err := study.Plan(ctx, sweep.Shard{}, pool)
	if err != nil {
		return nil, err
	}
	l := &Launch{Study: study, Submission: slurm.Next(study.Dir), plan: plan, shards: min(opts.Tasks, study.Len())}
	if err := l.describeJobs(opts); err != nil {
		return nil, exit.Failure(err)
	}
	return l, l.Array.Check()
}

func (l *Launch) describeJobs(opts Options) error {
	executable, executableErr := os.Executable()
	out, outErr := filepath.Abs(l.Study.Dir)
	logDir, logErr := filepath.Abs(l.Submission.Dir)
	if err := errors.Join(executableErr, outErr, logErr); err != nil {
		return err
	}
	// The hash tells the job from those of other folders with the same last name.
	name := fmt.Sprintf("%s%s-%.3x", slurm.NamePrefix, results.FileName(filepath.Base(out)),
		sha256.Sum256([]byte(logDir)))
	l.Array = slurm.Job{Name: name, LogDir: logDir, Options: opts.forSbatch(), Throttle: opts.Throttle}
	l.Array.Command = slurm.Quote(executable, "run", filepath.Join(logDir, results.ConfigFile), "--out", out) +
		fmt.Sprintf(` --shard "$SLURM_ARRAY_TASK_ID/%d" --jobs "${SLURM_CPUS_PER_TASK:-1}"`, l.shards)
	if opts.CellFigures {
		l.Array.Command += " --cell-figures"
	}
	if l.Study.Config.Sweep != nil {
		l.gather = &slurm.Job{
			Name: name + "-gather", LogDir: logDir, Options: opts.forSbatch(),
			Command: slurm.Quote(executable, "gather", out),
		}
	}
	return nil
}

func (opts Options) forSbatch() []string {
	words := []string{"--cpus-per-task=" + strconv.Itoa(opts.CPUs)}
	for _, option := range [][2]string{{"--partition=", opts.Partition}, {"--time=", opts.Time},
		{"--mem=", opts.Memory}} {
		if option[1] != "" {
			words = append(words, option[0]+option[1])
		}
	}
	return append(words, opts.Sbatch...)
}

// Assign gives the array the tasks that have unfinished cells.
func (l *Launch) Assign(ctx context.Context, pool *parallel.Pool) error {
	stored, cells, err := l.plan.Split(ctx, pool)
	if err != nil {
		return err
	}
	tasks := make([]int, len(cells))
	for i, cell := range cells {
		tasks[i] = cell % l.shards
	}
	slices.Sort(tasks)
	l.stored, l.Cells, l.Array.Tasks = stored, len(cells), slices.Compact(tasks)
	return nil
}

// Relabel does here what needs no job: it gives the finished cells the config's names and title.
func (l *Launch) Relabel(ctx context.Context, store *results.Store, opts Options, pool *parallel.Pool) {
	ignore := func(string) {}
	l.stored.Run(ctx, sweep.Options{
		Store: store, Cores: pool.Workers(), CellFigures: opts.CellFigures,
		Progress: func(float64) {}, Note: ignore, Warn: ignore, Quote: ignore,
	})
}

// Submit saves the config that the tasks will read, and queues the jobs. After an error, the array may still be queued.
func (l *Launch) Submit(ctx context.Context) error {
	if err := l.Submission.Create(); err != nil {
		return err
	}
	text, err := l.Study.Config.YAML(l.Submission.Dir)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(l.Submission.Dir, results.ConfigFile), text, 0o666); err != nil {
		return err
	}
	if err := l.plan.OutdatePrograms(); err != nil {
		return err
	}
	return l.Submission.Queue(ctx, l.Array, l.gather)
}

// Wait follows the jobs until they end. Judge them by the results on disk: Slurm soon forgets its own verdict.
func (l *Launch) Wait(ctx context.Context, note func(string)) error {
	array, gather := l.Submission.Array, l.Submission.Following
	err := slurm.Watch(ctx, array, func(queue slurm.Queue) {
		ended := max(len(l.Array.Tasks)-queue.Running-queue.Waiting, 0)
		note(fmt.Sprintf("tasks: %d ended, %d running, %d waiting", ended, queue.Running, queue.Waiting))
	})
	if err == nil && gather.Number != "" {
		note(fmt.Sprintf("waiting for job %s, which gathers and draws", gather.Number))
		err = slurm.Watch(ctx, gather, func(slurm.Queue) {})
	}
	if ctx.Err() != nil {
		return exit.Interruption(fmt.Sprintf("the jobs go on; `richex status` follows them, and `%s` stops them",
			array.CancelCommand()))
	}
	return exit.Failure(err)
}

// Overview gathers a sweep whose jobs have ended, and saves its tables and figures if they did not.
// It returns the overview even if that cannot be saved.
func (l *Launch) Overview(ctx context.Context, note func(string), pool *parallel.Pool) (*sweep.Overview, error) {
	overview, err := l.Study.Gather(ctx, pool)
	if err != nil {
		return nil, err
	}
	if overview.Saved() {
		return overview, nil
	}
	note(fmt.Sprintf("Job %s did not gather the cells, so that is done here.", l.Submission.Following.Number))
	return overview, overview.Save(ctx, pool)
}
