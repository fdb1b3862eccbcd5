package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"richex/internal/data/sequence"
	"richex/internal/extrap"
	"richex/internal/extrap/diagnosis"
	"richex/internal/plotting/chart"
	"richex/internal/runner/extrapolation"
	"richex/internal/system/durable"
)

// limitFlags are those that extrapolate and refine share: how the limit is found, and how it is shown.
type limitFlags struct {
	to, with, order, exponent, exponentStep string
	plot                                    string
	json, tableau                           bool
}

func (f *limitFlags) add(flags *pflag.FlagSet, to string) {
	flags.StringVar(&f.to, "to", to, "where the index goes: infinity, or zero for step sizes")
	flags.StringVar(&f.with, "with", "auto", "the `estimator`: "+strings.Join(diagnosis.Names(), ", "))
	flags.StringVar(&f.order, "order", "auto", fmt.Sprintf("the order `m`, from 0 to %d", extrap.MaxOrder))
	flags.StringVar(&f.exponent, "exponent", "auto",
		"Richardson's `p`, for an error in the powers p, p+q, … of the step size or of 1/k")
	flags.StringVar(&f.exponentStep, "exponent-step", "auto", "Richardson's `q`")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.BoolVar(&f.tableau, "tableau", false, "also print the estimates of each order, as terms are added")
	flags.StringVar(&f.plot, "plot", "",
		"draw the terms and their limit in this `file`: "+strings.Join(chart.Formats, ", "))
}

func (f *limitFlags) plotFormat() string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(f.plot), "."))
}

// checkPlot refuses, before any work, a figure that could not be saved beside the sequence.
func (f *limitFlags) checkPlot(s *sequence.Sequence) error {
	if f.plot == "" {
		return nil
	}
	if !slices.Contains(chart.Formats, f.plotFormat()) {
		return fmt.Errorf("--plot %s: the name must end in one of %s", f.plot, strings.Join(chart.Formats, ", "))
	}
	if err := s.CheckOutput(f.plot); err != nil {
		return fmt.Errorf("--plot %w", err)
	}
	return nil
}

// show prints the report, and draws it if that was asked for.
func (f *limitFlags) show(cmd *cobra.Command, report extrapolation.Report) error {
	err := report.Write(cmd.OutOrStdout(), f.json, f.tableau)
	if f.plot == "" {
		return err
	}
	return errors.Join(err, writeKeeping(cmd, f.plot, func(w io.Writer) error {
		data, err := report.Figure().Encode(f.plotFormat())
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}))
}

// writeKeeping writes a file, and says where the earlier one of that name went.
func writeKeeping(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	kept, err := durable.WriteKeeping(path, write)
	if kept != "" {
		cmd.PrintErrf("The earlier %s is kept as %s.\n", path, kept)
	}
	return err
}

func (f *limitFlags) options() (o diagnosis.Options, err error) {
	switch strings.ToLower(f.to) {
	case "zero", "0":
		o.ToZero = true
	case "infinity", "inf":
	default:
		return o, fmt.Errorf("--to is %q, but must be infinity or zero", f.to)
	}
	if !strings.EqualFold(f.with, "auto") {
		o.With = strings.ToLower(f.with)
	}
	if !strings.EqualFold(f.order, "auto") {
		if o.Order, err = strconv.Atoi(f.order); err != nil {
			return o, fmt.Errorf("--order is %q, but must be auto or a whole number", f.order)
		}
		if o.Order == 0 {
			o.With = diagnosis.Plain
		}
	}
	var stepErr error
	o.Exponent, err = exponentFlag("--exponent", f.exponent)
	o.ExponentStep, stepErr = exponentFlag("--exponent-step", f.exponentStep)
	return o, cmp.Or(err, stepErr, o.Check())
}

// exponentFlag reads a positive number or a fraction; auto is 0.
func exponentFlag(name, text string) (float64, error) {
	if strings.EqualFold(text, "auto") {
		return 0, nil
	}
	above, below, _ := strings.Cut(text, "/")
	numerator, err1 := strconv.ParseFloat(above, 64)
	denominator, err2 := strconv.ParseFloat(cmp.Or(below, "1"), 64)
	if p := numerator / denominator; err1 == nil && err2 == nil && p > 0 {
		return p, nil
	}
	return 0, fmt.Errorf("%s is %q, but must be auto or a positive number, such as 2 or 1/2", name, text)
}
