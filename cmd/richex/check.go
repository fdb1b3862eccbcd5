package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/exit"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/tabulate"
)

func init() {
	var format string
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Hold saved results against the claims in their config",
		Long: `Hold saved results against the claims under expect in their config.yaml.
With no DIR, every folder under results/ is checked; of a sweep, every cell.
The exit status is 1 if any claim fails or is inconclusive.`,
		Example: `  richex check
  richex check results/lasso --table markdown`,
		RunE: func(cmd *cobra.Command, args []string) error { return check(cmd.Context(), args, format) },
	}
	cmd.Flags().StringVar(&format, "table", tabulate.Text, "print the verdicts as text, markdown, latex or json")
	_ = cmd.RegisterFlagCompletionFunc("table", cobra.FixedCompletions(tabulate.Formats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	root.AddCommand(cmd)
}

func check(ctx context.Context, args []string, format string) error {
	folders, err := findSaved(args)
	if err != nil {
		return err
	}
	var tables []tabulate.Table
	var claims, unmet int
	err = eachSaved(ctx, folders, func(folder saved) error {
		res, err := results.Read(folder.dir)
		if err != nil {
			return err
		}
		verdicts, err := checkSaved(folder.dir, res)
		if len(verdicts) > 0 {
			table := analysis.ClaimsTable(res.Summary.Title, verdicts)
			table.Folder = folder.dir
			tables, claims, unmet = append(tables, table), claims+len(verdicts), unmet+analysis.Unmet(verdicts)
		}
		return err
	})
	switch err = errors.Join(err, tabulate.Write(os.Stdout, format, tables...)); {
	case err != nil:
		return err
	case unmet > 0:
		return exit.Failure(fmt.Errorf("%d of %d claims failed or were inconclusive", unmet, claims))
	case claims == 0:
		fmt.Fprintln(os.Stderr, "Nothing was checked: no config has claims under `expect`.")
	default:
		fmt.Fprintf(os.Stderr, "%d of %d claims hold.\n", claims, claims)
	}
	return nil
}

// checkSaved gives the verdicts on the claims in a folder's config.yaml.
func checkSaved(dir string, res *results.Results) ([]analysis.Verdict, error) {
	cfg, err := config.Parse(res.Config, filepath.Join(dir, results.ConfigFile), nil, experiment.Catalogue())
	if err != nil {
		return nil, err
	}
	return analysis.Check(res, cfg.Expect), nil
}
