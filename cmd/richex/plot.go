package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/runner/saved"
	"richex/internal/system/parallel"
)

// plotter holds the flags of `richex plot`.
type plotter struct {
	plotting.Options
	out         string
	table       string
	cells       bool
	figuresFile string
	panels      []string
	pool        *parallel.Pool
}

func init() {
	p := plotter{Options: plotting.Options{Labels: map[string]string{}}}
	cmd := &cobra.Command{
		Use:   "plot [DIR...]",
		Short: "Redraw figures and the report from saved results",
		Long: `Redraw figures and the report from saved results; the data is not needed.
With no DIR, every folder under results/ is drawn.

Figures go into their results folder. Those that you restyle or compose go into
its custom/ folder, so that the usual ones stay as they are.`,
		Example: `  richex plot results/lasso --format pdf
  richex plot results/lasso --x gradients
  richex plot results/lasso --runs entropic --orders 0,1 --x k --width 8.5cm --no-title --format pdf --out paper
  richex plot results/lasso --panel 'runs: quadratic' --panel 'runs: entropic' --label 'plain=$x_\lambda$' --width 17cm
  richex plot results/lasso --figures lasso.yaml
  richex plot results/small results/large --together --out comparison
  richex plot results/lasso --table latex`,
		RunE: func(cmd *cobra.Command, args []string) error { return p.run(cmd.Context(), args) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&p.Formats, "format", nil, "any of png, svg and pdf (default png, or a figure's own formats)")
	flags.StringVar(&p.X, "x", "",
		"draw only against k, gradients (passes over the data), seconds or parameter (lambda, step)")
	flags.StringVar(&p.Y, "y", "", "draw only one of "+strings.Join(analysis.Ys, ", "))
	flags.StringVar(&p.Band, "band", "", "shade around the mean of repeats: range (the default), quartiles, ci95 or none")
	flags.StringSliceVar(&p.Runs, "runs", nil, "draw only the runs of these `names`")
	flags.IntSliceVar(&p.Orders, "orders", nil, "draw only these orders; 0 is the plain estimate")
	flags.Var(rangeFlag{&p.XRange}, "x-range", "ends of the x axis; either may be left out")
	flags.Var(rangeFlag{&p.YRange}, "y-range", "ends of the y axis; either may be left out")
	flags.Var(lengthFlag{&p.Size.Width}, "width", "in inches, or with cm, mm or pt (default 6)")
	flags.Var(lengthFlag{&p.Size.Height}, "height", "with the legend, in inches, or with cm, mm or pt (default: as the legend needs)")
	flags.IntVar(&p.Size.DPI, "dpi", 0, "dots an inch in a PNG (default 200)")
	flags.BoolVar(&p.NoTitle, "no-title", false, "leave out the headings, for a figure that gets a caption")
	flags.BoolVar(&p.NoGuides, "no-guides", false, "leave out the dashed lines that show slopes")
	flags.Var(labelFlag{p.Labels}, "label", "rename an entry of the legend; formulas go between dollar signs")
	flags.StringSliceVar(&p.Only, "only", nil, "draw only the figures of these `names`")
	flags.StringVar(&p.figuresFile, "figures", "", "draw those under figures: in this YAML `file`, such as a config")
	flags.StringArrayVar(&p.panels, "panel", nil, "add a panel with these `keys`, as in a config, to one figure")
	flags.BoolVar(&p.Together, "together", false, "put all runs of all folders on the same figures")
	flags.BoolVar(&p.cells, "cells", false,
		"of a sweep, draw each cell instead of the whole; --together implies it")
	flags.StringVar(&p.out, "out", "", "write into this `folder` (default for several folders --together: comparison)")
	flags.StringVar(&p.table, "table", "", "draw nothing, and print the summary as text, markdown, latex or json")
	for _, chooser := range []string{"x", "y", "table"} {
		cmd.MarkFlagsMutuallyExclusive("figures", "panel", chooser)
	}
	completeWith(cmd, "format", chart.Formats)
	completeWith(cmd, "x", analysis.Xs)
	completeWith(cmd, "y", analysis.Ys)
	completeWith(cmd, "band", analysis.Bands)
	completeWith(cmd, "table", tabulate.Formats)
	root.AddCommand(cmd)
}

func (p *plotter) run(ctx context.Context, args []string) error {
	p.normaliseNames()
	if err := p.Validate(); err != nil {
		return err
	}
	folders, err := p.find(args)
	if err != nil {
		return err
	}
	p.pool = parallel.New(runtime.GOMAXPROCS(0))
	defer p.pool.Close()
	switch {
	case p.table != "":
		return p.printSummaries(ctx, folders)
	case p.Together && len(folders) > 1:
		return p.compare(ctx, folders)
	}
	// A folder that lacks what is asked for does not keep the others from being drawn.
	var lacking []error
	var names []string
	for _, folder := range folders {
		names = append(names, folder.Name)
	}
	subfolders := results.FileNames(names)
	err = saved.Each(ctx, folders, func(folder saved.Folder) error {
		out := p.out
		if out != "" && len(folders) > 1 {
			out = filepath.Join(out, subfolders[folder.Name])
		}
		err := p.redraw(ctx, folder, out)
		if errors.Is(err, plotting.ErrNothingToDraw) {
			lacking, err = append(lacking, err), nil
		}
		return err
	})
	if len(lacking) == len(folders) {
		return errors.Join(lacking...)
	}
	for _, note := range lacking {
		fmt.Fprintln(os.Stderr, "richex: skipped", note)
	}
	return err
}

func (p *plotter) find(args []string) ([]saved.Folder, error) {
	byCell := p.cells || p.Together
	if !byCell && (p.composes() || p.X != "" || p.Y != "") {
		return saved.FindCurves(args)
	}
	return saved.Find(args, byCell)
}

func (p *plotter) composes() bool { return p.figuresFile != "" || len(p.panels) > 0 }

// redraw draws one folder's figures into out, or if that is empty where they belong.
func (p *plotter) redraw(ctx context.Context, folder saved.Folder, out string) error {
	if out == "" && (p.Restyles() || p.composes()) {
		out = filepath.Join(folder.Dir, "custom")
	}
	write := func(files []results.File) error { return results.WriteFiles(out, files) }
	if out == "" {
		// The lock keeps a run from replacing the results while they are drawn.
		locked, err := results.Open(folder.Dir)
		if err != nil {
			return err
		}
		defer locked.Close()
		write = locked.Add
	}
	files, err := p.render(ctx, folder, folder.From(cmp.Or(out, folder.Dir)))
	if err != nil {
		return err
	}
	return listWritten(cmp.Or(out, folder.Dir), files, write(files))
}

func (p *plotter) render(ctx context.Context, folder saved.Folder, home string) ([]results.File, error) {
	p.Home = home
	if results.IsSweep(folder.Dir) {
		overview, err := folder.Overview(ctx, p.pool)
		if err != nil {
			return nil, err
		}
		opts, err := p.withFigures(overview.Sources()...)
		if err != nil {
			return nil, err
		}
		return overview.Files(ctx, opts, p.pool)
	}
	source, err := folder.Source()
	if err != nil {
		return nil, err
	}
	source.Name = ""
	opts, err := p.withFigures(source)
	if err != nil {
		return nil, err
	}
	noteOmissions(opts, source)
	files, err := plotting.Render(source, opts, p.pool)
	if err != nil {
		err = fmt.Errorf("%s: %w", folder.Dir, err)
	}
	return files, err
}

func (p *plotter) compare(ctx context.Context, folders []saved.Folder) error {
	sources, err := saved.Sources(ctx, folders)
	if err != nil {
		return err
	}
	opts, err := p.withFigures(sources...)
	if err != nil {
		return err
	}
	noteOmissions(opts, sources...)
	files, err := plotting.Compare(sources, opts, p.pool)
	if err != nil {
		return err
	}
	if mismatch := plotting.Mismatch(sources); mismatch != "" {
		fmt.Fprintln(os.Stderr, "Warning:", tabulate.OneLine(mismatch))
	}
	out := cmp.Or(p.out, "comparison")
	return listWritten(out, files, results.WriteFiles(out, files))
}

func noteOmissions(opts plotting.Options, sources ...plotting.Source) {
	for _, note := range plotting.Omissions(sources, opts) {
		fmt.Fprintln(os.Stderr, "Note:", tabulate.OneLine(note))
	}
}

// listWritten prints the paths of files, unless writing them failed.
func listWritten(dir string, files []results.File, failure error) error {
	if failure == nil {
		for _, file := range files {
			fmt.Println(filepath.Join(dir, file.Name))
		}
	}
	return failure
}

func (p *plotter) printSummaries(ctx context.Context, folders []saved.Folder) error {
	tables, err := tablesOf(ctx, folders, func(folder saved.Folder) (tabulate.Table, error) {
		table, err := p.summaryOf(ctx, folder)
		if err == nil && len(table.Rows) == 0 {
			err = fmt.Errorf("%s has no curve of the runs and orders asked for", folder.Dir)
		}
		return table, err
	})
	return errors.Join(err, tabulate.Write(os.Stdout, p.table, tables...))
}

func (p *plotter) summaryOf(ctx context.Context, folder saved.Folder) (tabulate.Table, error) {
	if results.IsSweep(folder.Dir) {
		overview, err := folder.Overview(ctx, p.pool)
		if err != nil {
			return tabulate.Table{}, err
		}
		return overview.Table(p.Options, math.MaxInt), nil
	}
	summary, err := results.ReadSummary(folder.Dir)
	if err != nil {
		return tabulate.Table{}, err
	}
	summary.Curves = slices.DeleteFunc(summary.Curves, func(c results.Curve) bool { return !p.Chooses(c.Run, c.Order) })
	return analysis.SummaryTable(summary), nil
}

// tablesOf gives each folder's table, if it has rows.
func tablesOf(
	ctx context.Context, folders []saved.Folder, tableOf func(saved.Folder) (tabulate.Table, error),
) ([]tabulate.Table, error) {
	var tables []tabulate.Table
	err := saved.Each(ctx, folders, func(folder saved.Folder) error {
		table, err := tableOf(folder)
		table.Folder = folder.Dir
		if len(table.Rows) > 0 {
			tables = append(tables, table)
		}
		return err
	})
	return tables, err
}
