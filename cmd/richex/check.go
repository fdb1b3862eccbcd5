package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/results"
	"richex/internal/runner/saved"
	"richex/internal/runner/sweep"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

func init() {
	var format, against string
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Hold saved results against the claims in their config",
		Long: `Hold saved results against the claims under expect in their config.yaml.
With no DIR, every folder under results/ is checked; of a sweep, every cell.
The exit status is 1 if any claim fails or is inconclusive.

With --against, the curves of one DIR are also compared with those of another,
checkpoint by checkpoint, and the exit status is 1 if they differ. On another kind
of processor, curves that start alike to rounding may drift apart later.`,
		Example: `  richex check
  richex check results/lasso --table markdown
  richex check again --against results/lasso`,
		RunE: func(cmd *cobra.Command, args []string) error { return check(cmd.Context(), args, format, against) },
	}
	cmd.Flags().StringVar(&format, "table", tabulate.Text, "print the verdicts as text, markdown, latex or json")
	cmd.Flags().StringVar(&against, "against", "", "also compare the results with those in this `folder`")
	completeWith(cmd, "table", tabulate.Formats)
	root.AddCommand(cmd)
}

func check(ctx context.Context, args []string, format, against string) error {
	if against != "" && len(args) != 1 {
		return errors.New("--against compares one folder with another: richex check DIR --against OTHER")
	}
	folders, err := saved.Find(args, false)
	if err != nil {
		return err
	}
	pool := parallel.New(runtime.GOMAXPROCS(0))
	defer pool.Close()
	var claims, unmet int
	tableOf := func(folder saved.Folder) (tabulate.Table, error) {
		if results.IsSweep(folder.Dir) {
			overview, err := folder.Overview(ctx, pool)
			if err != nil {
				return tabulate.Table{}, err
			}
			for _, score := range overview.Scores {
				claims, unmet = claims+1, unmet+min(len(score.Unmet), 1)
			}
			return sweep.ScoresTable(overview.Config.Title, overview.Scores), nil
		}
		source, err := folder.Source()
		if err != nil {
			return tabulate.Table{}, err
		}
		verdicts := analysis.Check(source.Results, source.Config.Expect)
		claims, unmet = claims+len(verdicts), unmet+analysis.Unmet(verdicts)
		table := analysis.ClaimsTable(source.Results.Summary.Title, verdicts)
		return analysis.WithRanges(table, source.Config.Expect), nil
	}
	tables, err := tablesOf(ctx, folders, tableOf)
	var differing int
	if against != "" && err == nil {
		var comparison tabulate.Table
		comparison, differing, err = saved.Compare(ctx, args[0], against)
		if err == nil {
			tables = append(tables, comparison)
		}
	}
	if err := errors.Join(err, tabulate.Write(os.Stdout, format, tables...)); err != nil {
		return err
	}
	return errors.Join(concludeClaims(claims, unmet), concludeComparison(against, differing))
}

func concludeComparison(against string, differing int) error {
	if differing > 0 {
		return exit.Failure(fmt.Errorf("the results differ from those in %q", against))
	}
	if against != "" {
		fmt.Fprintf(os.Stderr, "The results agree with those in %q.\n", against)
	}
	return nil
}

func concludeClaims(claims, unmet int) error {
	switch {
	case unmet > 0:
		return exit.Failure(fmt.Errorf("%d of %d claims failed or were inconclusive", unmet, claims))
	case claims == 0:
		fmt.Fprintln(os.Stderr, "Nothing was checked: no config has claims under `expect`.")
	default:
		fmt.Fprintf(os.Stderr, "%d of %d claims hold.\n", claims, claims)
	}
	return nil
}
