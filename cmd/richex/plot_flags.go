package main

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/numeric/kernel"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
)

// completeWith makes the shell complete a flag with its choices.
func completeWith(cmd *cobra.Command, flag string, choices []string) {
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // the flag exists
}

// normaliseNames ignores case.
func (p *plotter) normaliseNames() {
	p.X, p.Y, p.table = plotting.XNamed(strings.ToLower(p.X)), strings.ToLower(p.Y), strings.ToLower(p.table)
	p.Band = strings.ToLower(p.Band)
	for i, format := range p.Formats {
		p.Formats[i] = strings.ToLower(format)
	}
}

// A rangeFlag reads MIN:MAX.
type rangeFlag struct{ ends *chart.Range }

func (rangeFlag) String() string { return "" }
func (rangeFlag) Type() string   { return "MIN:MAX" }

func (f rangeFlag) Set(text string) error {
	texts := strings.Split(strings.ReplaceAll(text, ",", ":"), ":")
	if len(texts) != 2 {
		return errors.New("write MIN:MAX, such as 10: or 1e-8:1")
	}
	var ends [2]*float64
	for i, text := range texts {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		end, err := strconv.ParseFloat(text, 64)
		if err != nil || !kernel.Finite(end) {
			return errors.New(strconv.Quote(text) + " is not a finite number")
		}
		ends[i] = &end
	}
	if ends[0] != nil && ends[1] != nil && *ends[0] >= *ends[1] {
		return errors.New("MIN must be below MAX")
	}
	*f.ends = chart.Range{Min: ends[0], Max: ends[1]}
	return nil
}

// A lengthFlag reads a length into inches.
type lengthFlag struct{ inches *float64 }

func (lengthFlag) String() string { return "" }
func (lengthFlag) Type() string   { return "length" }

func (f lengthFlag) Set(text string) (err error) {
	*f.inches, err = config.Inches(text)
	return err
}

// A labelFlag reads OLD=NEW, once for each label.
type labelFlag struct{ labels map[string]string }

func (labelFlag) String() string { return "" }
func (labelFlag) Type() string   { return "OLD=NEW" }

func (f labelFlag) Set(text string) error {
	// In richex's own labels, a space stands before any equals sign.
	parts := regexp.MustCompile(`^(.*?\S)=(.+)$`).FindStringSubmatch(text)
	if parts == nil {
		return errors.New("write the legend's entry, = and the new one, such as 'plain=$x_k$'")
	}
	f.labels[parts[1]] = parts[2]
	return nil
}

// withFigures gives the options with the figures that --figures or --panel describes for these results.
func (p *plotter) withFigures(sources ...plotting.Source) (opts plotting.Options, err error) {
	opts = p.Options
	var text []byte
	switch {
	case len(p.panels) > 0:
		text = []byte("figures: {name: figure, panels: [{" + strings.Join(p.panels, "},\n {") + "}]}")
	case p.figuresFile != "":
		if text, err = os.ReadFile(p.figuresFile); err != nil {
			return opts, err
		}
	default:
		return opts, nil
	}
	name := cmp.Or(p.figuresFile, "--panel")
	opts.Figures, err = config.ParseFigures(text, name, plotting.RunsOf(sources), experiment.Catalogue())
	return opts, err
}
