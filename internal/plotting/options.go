package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"richex/internal/analysis"
)

// Options choose and shape the figures. The zero value gives those of `richex run`.
type Options struct {
	Formats        []string // png if empty
	X              string   // k, gradients or parameter; if empty, k and the parameter
	Y              string   // an analysis.Quantity; if empty, those that suit the results
	Runs           []string // all if empty
	Orders         []int    // all if empty
	XRange, YRange Range
	Size           Size
	NoTitle        bool
	Together       bool // all runs on one figure, however crowded
}

// The limits of a Size, in inches and in dots.
const (
	minSide, maxSide = 2, 40
	minDPI, maxDPI   = 50, 1200
	maxPixels        = 50e6
)

// Validate refuses what cannot be drawn, whatever the results.
func (o Options) Validate() error {
	for _, format := range o.Formats {
		if !slices.Contains(Formats, format) {
			return unknownFormat(format)
		}
	}
	if o.X != "" && !slices.Contains(analysis.Xs, o.X) {
		return fmt.Errorf("cannot draw against %q: use k, gradients or parameter", o.X)
	}
	if o.Y != "" && !slices.Contains(analysis.Ys, o.Y) {
		return fmt.Errorf("cannot draw %q: use one of %s", o.Y, strings.Join(analysis.Ys, ", "))
	}
	for _, side := range []float64{o.Size.Width, o.Size.Height} {
		if side != 0 && !(side >= minSide && side <= maxSide) {
			return fmt.Errorf("a side of %.3g inches: a figure is %d to %d inches wide and high", side, minSide, maxSide)
		}
	}
	width, dpi := o.Size.width(), o.Size.dpi()
	if dpi < minDPI || dpi > maxDPI {
		return fmt.Errorf("%d dpi: use %d to %d", dpi, minDPI, maxDPI)
	}
	if pixels := width * cmp.Or(o.Size.Height, width) * float64(dpi*dpi); pixels > maxPixels && slices.Contains(o.formats(), "png") {
		return fmt.Errorf("a PNG of %.0f million pixels is past the limit of %.0f: lower the dpi, or use svg or pdf", pixels/1e6, maxPixels/1e6)
	}
	return nil
}

func (o Options) formats() []string {
	if len(o.Formats) == 0 {
		return Formats[:1]
	}
	return slices.Compact(slices.Sorted(slices.Values(o.Formats)))
}

// Restyles reports whether the figures would differ from the usual ones of the same name.
func (o Options) Restyles() bool {
	return len(o.Runs)+len(o.Orders) > 0 || o.XRange != Range{} || o.YRange != Range{} || o.Size != Size{} || o.NoTitle || o.Together
}

// usual reports whether the options ask for the figures of `richex run`, in whatever format.
func (o Options) usual() bool { return !o.Restyles() && o.X == "" && o.Y == "" }

// Chooses reports whether the options ask for the estimates of that run and order.
func (o Options) Chooses(run string, order int) bool {
	return chosen(o.Runs, run) && chosen(o.Orders, order)
}

// CheckChoice refuses runs and orders that are not among those of the results.
func (o Options) CheckChoice(runs []string, orders []int) error {
	return cmp.Or(allAmong(o.Runs, runs, "no run is named %q: the runs are %q"), allAmong(o.Orders, orders, "no estimate has order %d: the orders are %d"))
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

// Apply gives figures the size, the ranges and the lack of a title that the options ask for, and
// leaves out those whose data the ranges miss. If they miss all, the error is ErrNothingToDraw.
func (o Options) Apply(figures []Figure) (inRange []Figure, err error) {
	for _, f := range figures {
		if err = o.apply(&f); err == nil {
			inRange = append(inRange, f)
		} else if !errors.Is(err, ErrNothingToDraw) {
			return nil, err
		}
	}
	if len(inRange) == 0 {
		return nil, err
	}
	return inRange, nil
}

func (o Options) apply(f *Figure) error {
	f.Size = o.Size
	if o.NoTitle {
		f.Title, f.Subtitle = "", ""
	}
	for axis, wanted := range map[*Axis]Range{&f.X: o.XRange, &f.Y: o.YRange} {
		for _, end := range []*float64{wanted.Min, wanted.Max} {
			if end != nil && axis.Log && *end <= 0 {
				return fmt.Errorf("%s has a logarithmic axis, which cannot reach %g: give a positive end, or leave it out", f.Name, *end)
			}
		}
		axis.Range = Range{cmp.Or(wanted.Min, axis.Range.Min), cmp.Or(wanted.Max, axis.Range.Max)}
	}
	shown := func(s Series) bool { return o.XRange.meets(f.X, s.X) && o.YRange.meets(f.Y, s.Y) }
	if len(f.Series) > 0 && !slices.ContainsFunc(f.Series, shown) {
		return fmt.Errorf("%w: the range lies beyond all the data of %s", ErrNothingToDraw, f.Name)
	}
	return nil
}

// meets reports whether the range overlaps the span of the values that the axis can draw.
func (r Range) meets(a Axis, values []float64) bool {
	s := newScale(a)
	for _, value := range values {
		s.include(a.position(value))
	}
	return !(s.high < s.end(r.Min) || s.low > s.end(r.Max))
}
