package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/system/mathtext"
)

// Options choose and shape the figures. The zero value gives those of `richex run`.
type Options struct {
	Formats        []string // if empty, each figure's own, or png
	X              string   // k, gradients or parameter; if empty, k and the parameter
	Y              string   // an analysis.Quantity; if empty, those that suit the results
	Band           string   // an analysis.Band; if empty, each figure's own, or the range
	Runs           []string // all if empty
	Orders         []int    // all if empty
	XRange, YRange chart.Range
	Size           chart.Size
	NoTitle        bool
	Together       bool // all runs on one figure, however crowded
	NoGuides       bool
	Labels         map[string]string // new entries for those of the legend, with formulas
	Only           []string          // the names of the figures; all if empty
	Figures        []config.Figure   // if any, they are drawn in place of all others
	Home           string            // the path to the results from where the report goes, if that is elsewhere
}

// Validate refuses what cannot be drawn, whatever the results.
func (o Options) Validate() error {
	if o.X != "" && !slices.Contains(analysis.Xs, o.X) {
		return fmt.Errorf("cannot draw against %q: use k, gradients, seconds or parameter", o.X)
	}
	if o.Y != "" && !slices.Contains(analysis.Ys, o.Y) {
		return fmt.Errorf("cannot draw %q: use one of %s", o.Y, strings.Join(analysis.Ys, ", "))
	}
	if o.Band != "" && !slices.Contains(analysis.Bands, o.Band) {
		return fmt.Errorf("there is no band %q: use one of %s", o.Band, strings.Join(analysis.Bands, ", "))
	}
	for _, label := range o.Labels {
		if _, err := mathtext.Parse(label); err != nil {
			return fmt.Errorf("in the label %s, %w", label, err)
		}
	}
	return chart.Validate(o.formats(), o.Size)
}

func (o Options) formats() []string {
	if len(o.Formats) == 0 {
		return chart.Formats[:1]
	}
	return slices.Compact(slices.Sorted(slices.Values(o.Formats)))
}

// Restyles reports whether the figures would differ from the usual ones of the same name.
func (o Options) Restyles() bool {
	shaped := o.XRange != chart.Range{} || o.YRange != chart.Range{} || o.Size != chart.Size{} || o.Band != ""
	return shaped || len(o.Runs)+len(o.Orders)+len(o.Labels)+len(o.Figures) > 0 || o.NoTitle || o.NoGuides || o.Together
}

// usual reports whether the options ask for the figures of `richex run`, in whatever format.
func (o Options) usual() bool { return !o.Restyles() && o.X == "" && o.Y == "" && len(o.Only) == 0 }

// choosesCurves reports whether the options say what is drawn, so that the config's own figures do not answer them.
func (o Options) choosesCurves() bool {
	return o.X != "" || o.Y != "" || len(o.Runs)+len(o.Orders) > 0 || o.Together
}

// Chooses reports whether the options ask for the estimates of that run and order.
func (o Options) Chooses(run string, order int) bool {
	return chosen(o.Runs, run) && chosen(o.Orders, order)
}

// CheckChoice refuses runs and orders that are not among those of the results.
func (o Options) CheckChoice(runs []string, orders []int) error {
	return cmp.Or(
		allAmong(o.Runs, runs, "no run is named %q: the runs are %q"),
		allAmong(o.Orders, orders, "no estimate has order %d: the orders are %d"))
}

func allAmong[T cmp.Ordered](wanted, present []T, complaint string) error {
	slices.Sort(present)
	for _, value := range wanted {
		if !slices.Contains(present, value) {
			return fmt.Errorf(complaint, value, slices.Compact(present))
		}
	}
	return nil
}

func chosen[T comparable](choice []T, value T) bool {
	return len(choice) == 0 || slices.Contains(choice, value)
}

// Apply keeps the figures that the options name, and restyles them. It leaves out those whose data the ranges miss.
// If they miss all, the error is ErrNothingToDraw.
func (o Options) Apply(figures []chart.Figure) (kept []chart.Figure, err error) {
	if err := o.checkNames(figures); err != nil {
		return nil, err
	}
	for _, f := range figures {
		if !chosen(o.Only, f.Name) {
			continue
		}
		if err = o.apply(&f); err == nil {
			kept = append(kept, f)
		} else if !errors.Is(err, ErrNothingToDraw) {
			return nil, err
		}
	}
	if len(kept) == 0 {
		return nil, err
	}
	return kept, nil
}

// checkNames refuses names of figures and of curves that none has.
func (o Options) checkNames(figures []chart.Figure) error {
	var names, labels []string
	for _, f := range figures {
		names = append(names, f.Name)
		for _, axes := range f.Axes() {
			for _, s := range axes.Series {
				if s.Label != "" && chosen(o.Only, f.Name) {
					labels = append(labels, chart.Plain(s.Label))
				}
			}
		}
	}
	if err := allAmong(o.Only, names, "no figure is named %q: the figures are %q"); err != nil {
		if !o.Together {
			err = fmt.Errorf("%w; --together puts all runs on the same figures", err)
		}
		return fmt.Errorf("%w: %w", ErrNothingToDraw, err)
	}
	return allAmong(slices.Sorted(maps.Keys(o.Labels)), labels, "no curve is labelled %q: the labels are %q")
}

func (o Options) apply(f *chart.Figure) error {
	f.Size = chart.Size{
		Width: cmp.Or(o.Size.Width, f.Size.Width), Height: cmp.Or(o.Size.Height, f.Size.Height),
		DPI: cmp.Or(o.Size.DPI, f.Size.DPI),
	}
	if len(o.Formats) > 0 {
		f.Formats = nil
	}
	if o.NoTitle {
		f.Title, f.Subtitle = "", ""
	}
	empty, inRange := true, false
	for _, axes := range f.Axes() {
		if o.NoGuides {
			axes.Guides = nil
		}
		if err := cmp.Or(fix(&axes.X, o.XRange), fix(&axes.Y, o.YRange)); err != nil {
			return fmt.Errorf("%s %w", f.Name, err)
		}
		for i, s := range axes.Series {
			axes.Series[i].Label = cmp.Or(chart.Math(o.Labels[chart.Plain(s.Label)]), s.Label)
			empty, inRange = false, inRange || o.XRange.Meets(axes.X, s.X) && o.YRange.Meets(axes.Y, s.Y)
		}
	}
	if !empty && !inRange {
		return fmt.Errorf("%w: the range lies beyond all the data of %s", ErrNothingToDraw, f.Name)
	}
	return nil
}

// fix gives an axis the ends that are wanted.
func fix(axis *chart.Axis, wanted chart.Range) error {
	for _, end := range []*float64{wanted.Min, wanted.Max} {
		if end != nil && axis.Log && *end <= 0 {
			return fmt.Errorf("has a logarithmic axis, which cannot reach %g: give a positive end, or leave it out",
				*end)
		}
	}
	axis.Range = chart.Range{Min: cmp.Or(wanted.Min, axis.Range.Min), Max: cmp.Or(wanted.Max, axis.Range.Max)}
	return nil
}
