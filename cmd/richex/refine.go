package main

import (
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"richex/internal/data/sequence"
	"richex/internal/runner/refine"
	"richex/internal/system/exit"
)

type refineFlags struct {
	limitFlags
	request refine.Request
}

func init() {
	var f refineFlags
	cmd := &cobra.Command{
		Use:   "refine --from H [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a program at ever finer values of a knob, and extrapolate what it prints",
		Long: `Run a program at ever finer values of a knob, and extrapolate what it prints.

The program runs without a shell. In its arguments, {h} stands for the knob's value and {seed} for 1, 2, ….
The last line that it prints holds its number or numbers.
It stops at --tol, when rounding or noise takes over, or when --max-runs is spent.
It first tests the limit on the next value, and on one between the last two.
A tolerance that was not met, a failed run, or values without a limit exit with status 1.`,
		Example: `  richex refine --from 0.1 --tol 1e-8 -- ./simulate --dt {h}
  richex refine --from 16 --to infinity --tol 1e-6 -- ./solve --cells {h}
  richex refine --from 0.4 --repeats 8 --max-runs 32 --log runs.csv -- python3 langevin.py {h} {seed}`,
		RunE: f.run,
	}
	flags, r := cmd.Flags(), &f.request
	flags.SetInterspersed(false) // what follows the program's name is its own
	flags.Float64Var(&r.From, "from", 0, "the knob's first `value`")
	flags.Float64Var(&r.Ratio, "ratio", 2, "each value is so many `times` finer than the one before")
	flags.Float64Var(&r.Tolerance, "tol", 0, "stop when the `error` is confirmed to be at most this")
	flags.IntVar(&r.Repeats, "repeats", 1, "run each value with the seeds 1 to `N`")
	flags.IntVar(&r.MaxRuns, "max-runs", 0, "stop after at most `N` runs (default: 20 for each repeat)")
	flags.IntVar(&r.Jobs, "jobs", runtime.GOMAXPROCS(0), "run at most `N` repeats at once")
	flags.BoolVar(&r.LadderOnly, "ladder-only", false, "never test the limit on a value between two others")
	flags.StringVar(&r.Log, "log", "", "keep every run in this CSV `file`, and run only what it lacks")
	f.add(flags, "zero")
	root.AddCommand(cmd)
}

func (f *refineFlags) run(cmd *cobra.Command, command []string) (err error) {
	if f.request.Options, err = f.options(); err != nil {
		return err
	}
	if err := f.checkPlot(&sequence.Sequence{}); err != nil {
		return err
	}
	f.request.Command, f.request.Progress = command, cmd.ErrOrStderr()
	report, err := refine.Run(cmd.Context(), f.request)
	if report == nil {
		return err
	}
	return errors.Join(err, exit.Failure(f.show(cmd, *report)))
}
