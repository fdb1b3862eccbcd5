package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"richex/internal/analysis/tabulate"
	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/runner"
	"richex/internal/runner/sweep"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

type runFlags struct {
	out                   string
	overrides             []string
	jobs                  int
	quiet, dryRun, force  bool
	shard                 string
	failFast, cellFigures bool
	saveEvery             time.Duration
}

var (
	completeConfigs  = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
	cellFiguresUsage = fmt.Sprintf("draw each cell's figures also in a sweep of more than %d cells", sweep.SmallSweep)
)

func init() {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run CONFIG...",
		Short: "Run experiments, save and draw the results, and print a summary",
		Long: `Run experiments, save and draw the results, and print a summary.

Ctrl-C saves and draws what was reached, and the same command then resumes.
Only runs that are new or changed are computed, and programs without depends.
Results of another config move under DIR/history/.
A config with a sweep runs every cell that is missing, under DIR/cells/, and compares them.`,
		Example: `  richex run lasso.yaml
  richex run lasso.yaml --set problem.l1=0.1 --set seed=2 --out results/strong
  richex run lasso.yaml --set 'sweep.seed=[1, 2, 3]' --out results/seeds`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeConfigs,
		RunE:              func(cmd *cobra.Command, paths []string) error { return flags.run(cmd.Context(), paths) },
	}
	f := cmd.Flags()
	f.StringVarP(&flags.out, "out", "o", "", "the results `folder` (default results/<config's name>); with several configs, their parent")
	f.StringArrayVar(&flags.overrides, "set", nil, "override a config `key.path=value`; may be repeated")
	f.IntVarP(&flags.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "cores to use; the results do not depend on it")
	f.BoolVarP(&flags.quiet, "quiet", "q", false, "print only warnings and errors")
	f.BoolVar(&flags.dryRun, "dry-run", false, "print the plan, and run nothing")
	f.BoolVar(&flags.force, "force", false, "compute again what is already saved")
	f.DurationVar(&flags.saveEvery, "save-every", time.Minute, "time between saved states, from which a killed run resumes")
	f.StringVar(&flags.shard, "shard", "", "run only part `I/N` of a sweep's cells; richex gather then compares all parts")
	f.BoolVar(&flags.failFast, "fail-fast", false, "stop a sweep when a cell fails")
	f.BoolVar(&flags.cellFigures, "cell-figures", false, cellFiguresUsage)
	root.AddCommand(cmd)
}

func (flags *runFlags) run(ctx context.Context, paths []string) error {
	if flags.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	pool := parallel.New(min(flags.jobs, runtime.GOMAXPROCS(0)))
	defer pool.Close()
	work, err := flags.load(ctx, paths, pool)
	if err != nil {
		return err
	}
	if flags.force && !flags.dryRun { // all at once, so that an interrupt leaves no config with its old results
		for _, w := range work {
			if err := w.force(); err != nil {
				return err
			}
		}
	}
	var failures []error
	for _, w := range work {
		err := w.run()
		failures = append(failures, err)
		if err != nil && (exit.Status(err) != exit.Failed || flags.failFast) {
			break
		}
	}
	return errors.Join(failures...)
}

// A configWork is what can be done with one config.
type configWork struct{ force, run func() error }

// load checks every config, and every cell of a sweep, before any is run.
func (flags *runFlags) load(ctx context.Context, paths []string, pool *parallel.Pool) (work []configWork, err error) {
	var shard sweep.Shard
	if flags.shard != "" {
		if shard, err = sweep.ParseShard(flags.shard); err != nil {
			return nil, err
		}
	}
	takenBy := map[string]string{}
	for _, path := range paths {
		cfg, fault := config.Load(path, flags.overrides, experiment.Catalogue())
		dir := resultsDir(path, flags.out, len(paths) > 1)
		if fault == nil && (cfg.Sweep != nil || flags.shard != "") {
			var plan *sweep.Plan
			plan, fault = sweep.Study{Config: cfg, Dir: dir}.Plan(ctx, shard, pool)
			work = append(work, configWork{
				force: func() error { return flags.forceSweep(ctx, plan) },
				run:   func() error { return flags.runSweep(ctx, plan, pool) },
			})
		} else {
			job := runner.Job{Config: cfg, Dir: dir, Figures: true, SaveEvery: flags.saveEvery, Pool: pool}
			work = append(work, configWork{
				force: func() error { return runner.Force(dir) },
				run:   func() error { return flags.runOne(ctx, job) },
			})
		}
		if other, taken := takenBy[dir]; taken {
			fault = errors.Join(fault, fmt.Errorf("%s and %s would both write to %s: run them one by one, with --out", other, path, dir))
		}
		takenBy[dir], err = path, errors.Join(err, fault)
	}
	return work, err
}

// streams are where results and messages go.
func (flags *runFlags) streams() (stdout, messages io.Writer) {
	if flags.quiet {
		return io.Discard, io.Discard
	}
	return os.Stdout, os.Stderr
}

func (flags *runFlags) note(text string) {
	_, messages := flags.streams()
	fmt.Fprintln(messages, text)
}

// resultsDir is out if it is given for this config alone, and else a folder named after the config.
func resultsDir(configPath, out string, several bool) string {
	if out != "" && !several {
		return out
	}
	name := strings.TrimSuffix(filepath.Base(configPath), filepath.Ext(configPath))
	if !filepath.IsLocal(name) || name == "." {
		name = results.FileName(name)
	}
	return filepath.Join(cmp.Or(out, "results"), name)
}

func (flags *runFlags) runOne(ctx context.Context, job runner.Job) error {
	if flags.dryRun {
		return printPlan(ctx, job)
	}
	stdout, messages := flags.streams()
	bar := newProgressBar(messages, job.Dir)
	job.Progress = bar.set
	job.Note = func(text string) { fmt.Fprintln(bar, tabulate.OneLine(text)) }
	res, err := runner.Run(ctx, job)
	bar.close()
	if res != nil {
		err = errors.Join(err, printOutcome(stdout, res, job))
		fmt.Fprintln(messages, "Results are in", job.Dir)
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return exit.Interruption(flags.howToResume())
	}
	return err
}

func (flags *runFlags) howToResume() string {
	if flags.force {
		return "the same command resumes, without --force"
	}
	return "the same command resumes"
}
