package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/experiment"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/runner"
	"richex/internal/system/exit"
	"richex/internal/system/machine"
)

func printPlan(ctx context.Context, job runner.Job) error {
	e, err := experiment.Load(ctx, job.Config, job.Pool, nil)
	if err != nil {
		return err
	}
	plan := e.Plan()
	table := tabulate.Table{
		Title: "Plan for " + job.Dir,
		Columns: []tabulate.Column{
			{Name: "run"},
			{Name: "trajectories", Numeric: true},
			{Name: "rows", Numeric: true},
			{Name: "memory", Numeric: true},
		},
	}
	outputs := fmt.Sprintf("Outputs: %s, %s, %s, %s, ", results.CurvesFile, results.SummaryFile, results.ConfigFile, results.SolutionFile)
	for _, run := range plan.Runs {
		table.Rows = append(table.Rows, []string{run.Name, strconv.Itoa(run.Trajectories), strconv.Itoa(run.Rows), machine.Size(run.Bytes)})
		if plan.Iterates {
			outputs += results.FilesOfRuns(job.Config.RunNames()).Iterates(run.Name) + ", "
		}
	}
	var commands []string
	for _, command := range plan.Commands {
		commands = append(commands, "Would start "+command+".")
	}
	table.Notes = slices.Concat(e.Notes(), commands, []string{
		fmt.Sprintf(
			"Trajectories in all: %d. Memory at the peak: %s, out of %s.",
			plan.Trajectories,
			machine.Size(plan.Bytes),
			machine.Size(machine.Memory()),
		),
		outputs + chart.ReportName + " and the figures.",
	})
	return tabulate.Write(os.Stdout, tabulate.Text, table)
}

// printOutcome prints the closing table, and returns an error if a run diverged or failed.
func printOutcome(stdout io.Writer, res *results.Results, job runner.Job) error {
	summary := &res.Summary
	tables := []tabulate.Table{analysis.SummaryTable(summary)}
	for _, run := range summary.Runs {
		if run.Status == results.Stopped && run.Hint == "" { // a hint comes as a warning
			tables[0].Notes = append(tables[0].Notes, fmt.Sprintf("%s: its program stopped at k = %d.", run.Name, run.Reached))
		}
	}
	if claims := job.Config.Expect; len(claims) > 0 && summary.Status != results.Partial {
		tables = append(tables, analysis.ClaimsTable("Claims", analysis.Check(res, claims)))
	}
	for _, warning := range analysis.Warnings(summary) {
		fmt.Fprintln(os.Stderr, "Warning:", tabulate.OneLine(warning))
	}
	for _, output := range summary.Outputs(job.Dir) {
		fmt.Fprintln(os.Stderr, output)
	}
	return exit.Failure(errors.Join(tabulate.Write(stdout, tabulate.Text, tables...), summary.Trouble()))
}
