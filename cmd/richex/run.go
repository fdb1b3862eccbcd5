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

	"richex/internal/config"
	"richex/internal/exit"
	"richex/internal/experiment"
	"richex/internal/parallel"
	"richex/internal/results"
	"richex/internal/runner"
	"richex/internal/tabulate"
)

type runFlags struct {
	out                  string
	overrides            []string
	jobs                 int
	quiet, dryRun, force bool
	saveEvery            time.Duration
}

func init() {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run CONFIG...",
		Short: "Run experiments, save and draw the results, and print a summary",
		Long: `Run experiments, save and draw the results, and print a summary.

Ctrl-C saves and draws what was reached, and the same command then resumes.
Finished work is reused. Results of another config move under DIR/history/.`,
		Example: `  richex run lasso.yaml
  richex run lasso.yaml --set problem.l1=0.1 --set seed=2 --out results/strong`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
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
	root.AddCommand(cmd)
}

func (flags *runFlags) run(ctx context.Context, paths []string) error {
	if flags.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	jobs, err := flags.load(paths)
	if err != nil {
		return err
	}
	pool := parallel.New(min(flags.jobs, runtime.GOMAXPROCS(0)))
	defer pool.Close()
	var failures []error
	for _, job := range jobs {
		job.Pool = pool
		err := flags.runOne(ctx, job)
		if failures = append(failures, err); err != nil && exit.Status(err) != exit.Failed {
			break
		}
	}
	return errors.Join(failures...)
}

// load checks every config before any is run.
func (flags *runFlags) load(paths []string) (jobs []runner.Job, err error) {
	takenBy := map[string]string{}
	for _, path := range paths {
		cfg, fault := config.Load(path, flags.overrides, experiment.Catalogue())
		dir := resultsDir(path, flags.out, len(paths) > 1)
		if other, taken := takenBy[dir]; taken {
			fault = errors.Join(fault, fmt.Errorf("%s and %s would both write to %s: run them one by one, with --out", other, path, dir))
		}
		takenBy[dir], err = path, errors.Join(err, fault)
		jobs = append(jobs, runner.Job{Config: cfg, Dir: dir, Force: flags.force, Figures: true, SaveEvery: flags.saveEvery})
	}
	return jobs, err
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
	var stdout, messages io.Writer = os.Stdout, os.Stderr
	if flags.quiet {
		stdout, messages = io.Discard, io.Discard
	}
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
		return exit.Interruption("the same command resumes")
	}
	return err
}
