package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/runner/cluster"
	"richex/internal/runner/slurm"
	"richex/internal/runner/sweep"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

type submitFlags struct {
	cluster.Options
	out          string
	overrides    []string
	dryRun, wait bool
}

func init() {
	var flags submitFlags
	cmd := &cobra.Command{
		Use:   "submit CONFIG [-- SBATCH_OPTION...]",
		Short: "Run a sweep as a Slurm job array",
		Long: `Run a sweep as a Slurm job array, then a job that gathers and draws.
The nodes must see the results folder, the data and this executable under the same paths.

The config is frozen at submission. Submitting again runs only the cells that are
not finished, and those that were cancelled or timed out resume.`,
		Example: `  richex submit study.yaml --partition short --time 2:00:00 --mem 4G --throttle 50
  richex submit study.yaml --wait -- --account=lab --qos=low`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
				return errors.New("submit takes one config; put options for sbatch after --")
			}
			return nil
		},
		ValidArgsFunction: completeConfigs,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.submit(cmd.Context(), args[0], args[1:]) },
	}
	f := cmd.Flags()
	f.StringVarP(&flags.out, "out", "o", "", "the results `folder` (default results/<config's name>)")
	f.StringArrayVar(&flags.overrides, "set", nil, "override a config `key.path=value`; may be repeated")
	f.StringVarP(&flags.Partition, "partition", "p", "", "Slurm's partition")
	f.StringVarP(&flags.Time, "time", "t", "", "each task's time `limit`, as sbatch takes it")
	f.StringVar(&flags.Memory, "mem", "", "each task's memory, such as 4G")
	f.IntVarP(&flags.CPUs, "cpus", "c", 1, "each task's CPUs")
	f.IntVar(&flags.Tasks, "tasks", slurm.MaxTasks, "the most tasks in the array; each takes its share of the cells")
	f.IntVar(&flags.Throttle, "throttle", 0, "the most tasks that run at once (default: no limit)")
	f.BoolVar(&flags.CellFigures, "cell-figures", false, cellFiguresUsage)
	f.BoolVar(&flags.dryRun, "dry-run", false, "print the array's script, and submit nothing")
	f.BoolVar(&flags.wait, "wait", false, "show progress until the jobs end; exit 1 unless every cell is done")
	root.AddCommand(cmd)
}

func (flags *submitFlags) submit(ctx context.Context, path string, sbatchOptions []string) error {
	if flags.CPUs < 1 || flags.Tasks < 1 || flags.Throttle < 0 {
		return errors.New("--cpus, --tasks and --throttle must be at least 1")
	}
	cfg, err := config.Load(path, flags.overrides, experiment.Catalogue())
	if err != nil {
		return err
	}
	pool := parallel.New(runtime.GOMAXPROCS(0))
	defer pool.Close()
	study := sweep.Study{Config: cfg, Dir: resultsDir(path, flags.out, false)}
	flags.Sbatch = sbatchOptions
	note := func(text string) { fmt.Fprintln(os.Stderr, text) }
	launch, err := cluster.NewLaunch(ctx, study, flags.Options, pool)
	if err != nil {
		return err
	}
	if flags.dryRun {
		err = launch.Assign(ctx, pool)
	} else {
		err = flags.prepare(ctx, launch, note, pool)
	}
	if err != nil {
		return err
	}
	if launch.Cells == 0 {
		return flags.nothingToSubmit(ctx, study, pool)
	}
	if flags.dryRun {
		fmt.Fprintf(os.Stderr, "This would run %s.\n", describeShare(launch))
		_, err := fmt.Print(launch.Array.Script())
		return exit.Failure(err)
	}
	err = launch.Submit(ctx)
	printSubmitted(launch)
	if err != nil || !flags.wait {
		return exit.Failure(err)
	}
	timed := func(text string) { note(time.Now().Format(time.TimeOnly) + "  " + text) }
	if err := launch.Wait(ctx, timed); err != nil {
		return err
	}
	return printEnding(ctx, launch, note, pool)
}

// prepare makes the folder that of the study, and does what needs no job.
func (flags *submitFlags) prepare(ctx context.Context, launch *cluster.Launch, note func(string), pool *parallel.Pool) error {
	if err := cluster.RefuseWhileQueued(ctx, launch.Study.Dir, note); err != nil {
		return err
	}
	store, err := launch.Study.Join(ctx, note)
	if err != nil {
		return err
	}
	defer store.Leave()
	if err := launch.Assign(ctx, pool); err != nil {
		return err
	}
	launch.Relabel(ctx, store, flags.Options, pool)
	return nil
}

func describeShare(launch *cluster.Launch) string {
	return fmt.Sprintf("%d of %d cells, in %d tasks", launch.Cells, launch.Study.Len(), len(launch.Array.Tasks))
}

// printSubmitted names the jobs that Slurm accepted.
func printSubmitted(launch *cluster.Launch) {
	array, gather := launch.Submission.Array, launch.Submission.Following
	if array.Number == "" {
		return
	}
	fmt.Printf("Submitted job %s: %s. Logs are in %s\n", array.Number, describeShare(launch), launch.Submission.Dir)
	if gather.Number != "" {
		fmt.Printf("Job %s gathers and draws when it has ended.\n", gather.Number)
	}
	if launch.Array.Held() {
		fmt.Printf("The tasks are held until `%s`.\n", array.ReleaseCommand())
	}
}

// printEnding says what jobs that have ended left on the disk.
func printEnding(ctx context.Context, launch *cluster.Launch, note func(string), pool *parallel.Pool) error {
	study := launch.Study
	counts, err := printStatus(ctx, study, false, pool)
	if err != nil {
		return err
	}
	if counts[sweep.Done] < study.Len() {
		return exit.Failure(fmt.Errorf("not every cell is done; logs are in %s, "+
			"and submitting again takes up what is unfinished",
			launch.Submission.Dir))
	}
	if study.Config.Sweep == nil {
		return nil
	}
	overview, err := launch.Overview(ctx, note, pool)
	if overview == nil {
		return err
	}
	return errors.Join(err, printOverview(overview, os.Stdout))
}

func (flags *submitFlags) nothingToSubmit(ctx context.Context, study sweep.Study, pool *parallel.Pool) error {
	fmt.Fprintf(os.Stderr, "Nothing to submit: every cell in %s is finished.\n", study.Dir)
	if flags.dryRun || study.Config.Sweep == nil {
		return nil
	}
	counts, err := gather(ctx, study, pool, os.Stdout)
	if err != nil {
		return err
	}
	return unlessAllDone(study, counts)
}
