// Package chart draws a Figure as PNG, SVG or PDF, and a Page of figures as HTML.
// It is told what to draw, and knows nothing of experiments or their results.
package chart

import (
	"image/color"

	"richex/internal/config"
	"richex/internal/plotting/chart/scene"
)

// A Figure is curves on one pair of axes, or on several Panels, with one legend below them.
// Any numbers can be drawn: a line breaks at a point that is not finite, or not positive on a logarithmic axis.
// Its texts are drawn as they are; Math sets formulas.
type Figure struct {
	Name     string // of its files, without the extension
	Title    string
	Subtitle string
	Warning  string // in red, under the subtitle
	Caption  string // under the figure in a Page
	X, Y     Axis
	Series   []Series
	Guides   []Guide
	Floor    float64  // if positive, what lies below it is shaded
	Notes    []string // under the legend

	// Explained adds to the Caption how to read what is drawn in the end: the series' Remarks, the guides and the floor.
	Explained bool

	// Panels stand in place of the figure's own axes. Each gives its Subtitle, axes, Series, Guides and Floor.
	// Series that have the same label and look share an entry of the legend.
	Panels  []Figure
	Columns int // of panels; by default, up to three

	Size    Size
	Formats []string // if any, they replace those asked of Files
}

// Axes lists the parts of the figure that have axes: its panels, or else itself.
func (f *Figure) Axes() (parts []*Figure) {
	for i := range f.Panels {
		parts = append(parts, &f.Panels[i])
	}
	if parts == nil {
		return []*Figure{f}
	}
	return parts
}

// size is the figure's, with the defaults filled in.
func (f *Figure) size() config.FigureSize {
	return config.FigureSize{
		Width: f.Size.Width, Height: f.Size.Height, DPI: f.Size.DPI, Panels: len(f.Panels), Columns: f.Columns,
	}.Completed()
}

func (f *Figure) columns() int   { return f.size().Columns }
func (f *Figure) width() float64 { return f.size().Width }

// Size is in inches. Zero fields take the defaults of config.FigureSize, and the height that the legend needs.
type Size struct {
	Width, Height float64
	DPI           int
}

// An Axis spans the data unless it has a Range.
type Axis struct {
	Label string
	Log   bool
	Range Range
	Names []string // if any, the axis holds these categories at 0, 1, 2, …
	Group string   // if not empty, the panels' axes of this group span the same values
}

// A Range fixes the ends of an axis that are not nil.
type Range struct{ Min, Max *float64 }

// A Series is one curve. Every slice that is not nil is as long as X.
type Series struct {
	Label     string // without one it stays out of the legend
	Note      string // a footnote to the label
	Remark    string // for the caption of an Explained figure, if the series can be seen
	Absence   string // why it cannot be seen, should that be so; by default, on which side of the axes it lies
	X, Y      []float64
	Low, High []float64 // a band
	Marks     []Mark
	Details   []string // shown beside a point's values in a Page
	Colour    color.NRGBA
	Dash      Dash
	Thin      bool
	Dots      bool // at every point
	NoLine    bool
	Backdrop  bool // it is there for orientation: the axes do not grow for it, and a Page does not read it
	Baseline  bool // the axes do not follow it away from the others
	Runaway   bool // the axes do not follow it far above its start

	buried int    // how many later series lie on it, beside which it shows only if drawn wider
	class  string // of its shapes, and those of its entry in the legend
}

// A Guide is a dashed line of a given slope on log-log axes, with its label beside it.
// It lies just above or below a series, from one X to another.
type Guide struct {
	Label    string
	Slope    float64
	Series   int
	From, To float64
	Optional bool // it is left out where it or its label would tangle with a curve
}

// A Mark singles out a point. The legend explains those that are used.
type Mark int

// The marks.
const (
	Unmarked Mark = iota
	AtEdge
	Infeasible
	BelowOptimum // infeasible with a negative gap
	Diverged     // where Y is infinite, it is drawn at that end of the axis
	Interrupted
	Failed
	AtMost  // the true value may be lower
	AtLeast // the true value may be higher
	InNoise // it is drawn at the floor that noise sets
	Target  // a star, which the series' label explains
)

// A Dash is a line's pattern. Patterns repeat after the last.
type Dash int

// The patterns, besides that of guides.
const (
	Solid Dash = iota
	Dotted
	DashDotted
	LongDashed
	DashDotDotted
	dashCount
)

// Colours outside the palette.
var (
	Black     = rgb(0x000000)
	Grey      = rgb(0x8c8c8c)
	LightGrey = rgb(0xc4c4c4)
)

// palette is Okabe and Ito's colours for the colour-blind, then Paul Tol's muted ones: one for each order up to 12.
var palette = [...]uint32{
	0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9,
	0x882255, 0x999933, 0x332288, 0x44aa99, 0xaa4499, 0x117733, 0xcc6677,
}

// Colour is the colour of order i, or of the i-th of any other list.
func Colour(i int) color.NRGBA { return rgb(palette[uint(i)%uint(len(palette))]) }

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// Math sets the formulas in a label: Math("gap $f(x_{k}) - f^{*}$").
// Join text that must stay text, such as a run's name, to the result and never to the argument.
func Math(label string) string { return scene.Math(label) }

// Plain is a label without its styles.
func Plain(label string) string { return scene.Plain(label) }
