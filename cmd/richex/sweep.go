package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"richex/internal/analysis/tabulate"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/runner"
	"richex/internal/runner/sweep"
	"richex/internal/system/exit"
	"richex/internal/system/parallel"
)

// rowsOnScreen is the longest table of a sweep that is printed.
const rowsOnScreen = 60

// runSweep is `richex run` for a sweep, or for a shard.
func (flags *runFlags) runSweep(ctx context.Context, plan *sweep.Plan, pool *parallel.Pool) error {
	if flags.dryRun {
		return listCells(ctx, plan, pool)
	}
	stdout, messages := flags.streams()
	store, err := plan.Join(ctx, flags.note)
	if err != nil {
		return err
	}
	defer store.Leave()
	if err := plan.OutdatePrograms(); err != nil {
		return err
	}
	bar := newProgressBar(messages, plan.Dir)
	warnings := io.Writer(bar)
	if flags.quiet {
		warnings = os.Stderr
	}
	tally := plan.Run(ctx, sweep.Options{
		Store: store, Cores: pool.Workers(), FailFast: flags.failFast, CellFigures: flags.cellFigures, SaveEvery: flags.saveEvery,
		Log: os.Getenv("RICHEX_LOG"), Progress: func(done float64) { bar.set("cells", done) },
		Note:  func(text string) { fmt.Fprintln(bar, tabulate.OneLine(text)) },
		Warn:  func(text string) { fmt.Fprintln(warnings, tabulate.OneLine(text)) },
		Quote: func(lines string) { fmt.Fprintln(warnings, lines) },
	})
	bar.close()
	left := len(plan.Cells) - tally.Computed - tally.Reused - tally.Failed
	fmt.Fprintf(messages, "Cells: %d computed, %d already done, %d failed, %d left.\n", tally.Computed, tally.Reused, tally.Failed, left)
	if ctx.Err() != nil {
		return exit.Interruption(flags.howToResume() + ", and `richex gather` draws what is done")
	}

	if flags.shard == "" {
		var counts sweep.Counts
		counts, err = gather(ctx, plan.Study, pool, stdout)
		fmt.Fprintln(messages, "Results are in", plan.Dir)
		if err == nil && tally.Failed == 0 && counts[sweep.Missing] > 0 { // as when a file was edited meanwhile
			return unlessAllDone(plan.Study, counts)
		}
	}
	if tally.Failed == 0 {
		return err
	}
	failure := fmt.Errorf("%d of %d cells failed; `richex status` lists them", tally.Failed, len(plan.Cells))
	if tally.BadInput < len(plan.Cells) {
		failure = exit.Failure(failure)
	}
	return errors.Join(err, failure)
}

// forceSweep is --force for a sweep, or for a shard.
func (flags *runFlags) forceSweep(ctx context.Context, plan *sweep.Plan) error {
	if flags.shard == "" {
		return runner.Force(plan.Dir)
	}
	store, err := plan.Join(ctx, flags.note)
	if err != nil {
		return err
	}
	defer store.Leave()
	return plan.ForceShard(store)
}

func listCells(ctx context.Context, plan *sweep.Plan, pool *parallel.Pool) error {
	table := tabulate.Table{
		Title:   "Plan for " + plan.Dir,
		Columns: []tabulate.Column{{Name: "cell", Numeric: true}, {Name: "folder"}, {Name: "state"}},
	}
	cells := slices.Sorted(slices.Values(plan.Cells))
	table.Rows = make([][]string, len(cells))
	pool.Do(len(cells), func(i int) {
		if ctx.Err() == nil {
			table.Rows[i] = []string{strconv.Itoa(cells[i]), plan.Name(cells[i]), plan.Inspect(cells[i]).State}
		}
	})
	first := plan.DescribeFirst(ctx, pool)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	table.Notes = []string{
		fmt.Sprintf("In all: %d cells, up to %d at a time. %s", len(cells), plan.Workers(pool.Workers()), first),
		fmt.Sprintf("Outputs: a results folder for each under cells/, %s, %s and the figures.", sweep.TableFile, chart.ReportName),
	}
	return tabulate.Write(os.Stdout, tabulate.Text, table)
}

// gather writes a sweep's own files, and prints its closing table.
func gather(ctx context.Context, study sweep.Study, pool *parallel.Pool, stdout io.Writer) (sweep.Counts, error) {
	overview, err := study.Gather(ctx, pool)
	if err != nil {
		return nil, err
	}
	return overview.Counts, errors.Join(overview.Save(ctx, pool), printOverview(overview, stdout))
}

func printOverview(overview *sweep.Overview, stdout io.Writer) error {
	var tables []tabulate.Table
	if table := overview.Table(plotting.Options{}, rowsOnScreen); len(table.Rows) > 0 {
		tables = append(tables, table)
	}
	if len(overview.Scores) > 0 {
		tables = append(tables, sweep.ScoresTable("Claims", overview.Scores))
	}
	return tabulate.Write(stdout, tabulate.Text, tables...)
}

// unlessAllDone is the failure of a study that has cells without sound results.
func unlessAllDone(study sweep.Study, counts sweep.Counts) error {
	if counts[sweep.Done] == study.Len() {
		return nil
	}
	return exit.Failure(fmt.Errorf("of the cells in %s, %v; `richex status` lists them", study.Dir, counts))
}
