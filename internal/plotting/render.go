// Package plotting chooses the figures and the report of an experiment, from saved results only.
// Package chart draws them.
package plotting

import (
	"errors"
	"fmt"

	"richex/internal/analysis"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// Render draws an experiment's figures. If they are the usual ones, report.html comes with them.
func Render(source Source, opts Options, pool *parallel.Pool) ([]results.File, error) {
	sources := []Source{source}
	if !opts.usual() {
		return Compare(sources, opts, pool)
	}
	figures, err := Figures(sources, opts)
	if err != nil {
		return nil, err
	}
	return opts.Files(report(source, figures, opts.Home), pool)
}

// ErrNothingToDraw says that the results lack what the options ask for.
var ErrNothingToDraw = errors.New("nothing to draw")

// NoValues is the ErrNothingToDraw of options that give no figure. It says how to get the values, where that is known.
func (o Options) NoValues() error {
	remedy := ""
	switch y := analysis.Quantity(o.Y); {
	case o.X == analysis.Seconds:
		remedy = "; times are recorded with `timed: true`"
	case y == analysis.Bias || y == analysis.Variance:
		remedy = "; bias and variance need repeats of 2 or more, in a sweep over seeds too"
	}
	return fmt.Errorf("%w: no run has values for the figure asked for%s", ErrNothingToDraw, remedy)
}

// Compare draws the figures of one or several experiments, without a report.
func Compare(sources []Source, opts Options, pool *parallel.Pool) ([]results.File, error) {
	figures, err := Figures(sources, opts)
	if err != nil {
		return nil, err
	}
	if len(figures) == 0 {
		return nil, opts.NoValues()
	}
	return outputs(chart.Files(figures, opts.formats(), pool))
}

// Files gives every figure of the page in each format, then the page itself if they are the usual ones.
func (o Options) Files(page chart.Page, pool *parallel.Pool) ([]results.File, error) {
	if !o.usual() {
		return outputs(chart.Files(page.Figures(), o.formats(), pool))
	}
	return outputs(page.Files(o.formats(), pool))
}

// outputs turns what was drawn into files for a results folder.
func outputs(drawn []chart.File, err error) ([]results.File, error) {
	files := make([]results.File, len(drawn))
	for i, file := range drawn {
		files[i] = results.File{Name: file.Name, Data: file.Data}
	}
	return files, err
}
