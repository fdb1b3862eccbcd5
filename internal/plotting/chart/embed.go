package chart

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"richex/internal/plotting/chart/scene"
)

// In a Page each panel, key and note is a picture of its own, so that they can flow to fit any screen.
const (
	pagePanelInches = 4.6
	pageFontSize    = 10.5
	pageTextWidth   = 240 // points of a key or a note; it fits a phone
	pageTickRoom    = 2.6 // for the longest label of a tick that page.js may draw
)

// An embeddedFigure is a figure as page.html shows it. Package scene has escaped its HTML.
type embeddedFigure struct {
	Name           string
	Title, Caption template.HTML
	TitleSVG       template.HTML // for a copy that the reader saves
	Panels         []template.HTML
	Keys           []embeddedKey
	Notes          []template.HTML
	Data           []panelData
}

type embeddedKey struct {
	Class, Label string // a mark has no class
	SVG          template.HTML
}

// panelData is what page.js needs to read a panel's curves, and to draw them on other scales.
// Its coordinates are positions: on a logarithmic axis, exponents of ten.
type panelData struct {
	Frame  [4]float64   `json:"frame"` // left, top, right and bottom, in the SVG
	X      axisData     `json:"x"`
	Y      axisData     `json:"y"`
	Floor  *float64     `json:"floor"`
	Series []seriesData `json:"series"`
}

type axisData struct {
	Label string     `json:"label"`
	Log   bool       `json:"log"`
	Group string     `json:"group"`
	Ends  [2]float64 `json:"ends"`
	Fixed [2]bool    `json:"fixed"`
	Names []string   `json:"names"`
}

type seriesData struct {
	Class    string        `json:"class"`
	Label    string        `json:"label"`
	Colour   string        `json:"colour"`
	Width    vg.Length     `json:"width"` // 0 for no line
	Dashes   []vg.Length   `json:"dashes"`
	Baseline bool          `json:"baseline"`
	Backdrop bool          `json:"backdrop"`
	X        []float64     `json:"x"` // the ends of its extent, or nil
	Y        []float64     `json:"y"`
	Lines    [][]pointData `json:"lines"`
}

type pointData struct {
	At      [2]float64 `json:"at"`
	Band    []float64  `json:"band,omitempty"`
	Mark    *Mark      `json:"mark,omitempty"`
	Reading []string   `json:"reading,omitempty"` // x, y, and then any remarks
}

func (d *drawing) embed() embeddedFigure {
	f := embeddedFigure{Name: d.Name, Title: template.HTML(scene.HTML(d.Title))}
	f.Caption = template.HTML(scene.HTML(d.Caption))
	if d.Title != "" {
		s := sheet{&scene.Scene{Title: d.Title}, pageFontSize}
		title := wrap(s.style(1.12, Black, draw.XCenter), d.Title, pagePanelInches*vg.Inch, 3)
		s.scene.Width, s.scene.Height = title.width()+2, title.height()
		title.paint(vg.Point{X: s.scene.Width / 2, Y: s.scene.Height})
		f.TitleSVG = inline(s.scene)
	}
	for _, original := range d.panels {
		p := *original
		alone := drawing{Figure: Figure{Size: Size{Width: pagePanelInches}}, panels: []*panel{&p}}
		alone.Subtitle, alone.Warning, alone.leastTickRoom = d.Subtitle, d.Warning, pageTickRoom
		alone.paint(pageFontSize)
		f.Panels, f.Data = append(f.Panels, inline(alone.scene)), append(f.Data, p.data())
	}
	for _, k := range d.legend.keys {
		e := (&sheet{new(scene.Scene), pageFontSize}).entry(k, pageTextWidth)
		e.scene.Width, e.scene.Height, e.scene.Title = e.width()+2, e.text.height(), k.label
		e.paint(vg.Point{Y: e.scene.Height})
		key := embeddedKey{Label: scene.Plain(k.label), SVG: inline(e.scene)}
		if k.series != nil {
			key.Class = k.series.class
		}
		f.Keys = append(f.Keys, key)
	}
	for _, note := range d.legend.notes {
		s := sheet{&scene.Scene{Title: note}, pageFontSize}
		p := s.note(note, pageTextWidth+30)
		s.scene.Width, s.scene.Height = p.width()+2, p.height()
		p.paint(vg.Point{Y: s.scene.Height})
		f.Notes = append(f.Notes, inline(s.scene))
	}
	return f
}

// inline is a scene for a page, whose reader may lack the font.
func inline(s *scene.Scene) template.HTML {
	s.FitText = true
	return template.HTML(s.SVG())
}

func (d *panel) data() panelData {
	frame, height := d.frame, d.scene.Height
	data := panelData{X: d.x.data(), Y: d.y.data(), Series: []seriesData{}}
	for i, side := range []vg.Length{frame.Min.X, height - frame.Max.Y, frame.Max.X, height - frame.Min.Y} {
		data.Frame[i] = float64(side)
	}
	if floor := d.Y.position(d.Floor); d.Y.Log && !math.IsNaN(floor) {
		data.Floor = &floor
	}
	for _, s := range d.Series {
		if !d.shows(s) {
			continue
		}
		style, colour := d.lineStyle(s), s.colour()
		series := seriesData{
			Class: s.class, Label: scene.Plain(s.Label), Baseline: s.Baseline, Backdrop: s.Backdrop,
			Colour: fmt.Sprintf("#%02x%02x%02x", colour.R, colour.G, colour.B), Dashes: style.Dashes,
		}
		if !s.NoLine {
			series.Width = style.Width
		}
		if xs, ys := d.extent(s); ys.low <= ys.high {
			series.X, series.Y = []float64{xs.low, xs.high}, []float64{ys.low, ys.high}
		}
		for _, stretch := range d.stretches(s) {
			line := make([]pointData, len(stretch))
			for j, i := range stretch {
				line[j] = d.pointData(s, i, s.Dots || s.NoLine || len(stretch) == 1)
			}
			series.Lines = append(series.Lines, line)
		}
		data.Series = append(data.Series, series)
	}
	return data
}

func (s scale) data() axisData {
	named := s.Names != nil
	return axisData{
		Label: scene.Plain(s.Label), Log: s.Log, Group: s.Group, Names: s.Names, Ends: [2]float64{s.low, s.high},
		Fixed: [2]bool{named || s.Range.Min != nil, named || s.Range.Max != nil},
	}
}

// place is a position for page.js. A value that the axis cannot draw lies far beyond one of its ends.
func (s scale) place(value float64) float64 {
	const far, steps = 1e6, 1e7 // a position is rounded to so many steps of the axis
	position, span := s.position(value), s.high-s.low
	if math.IsNaN(position) {
		position = s.low + math.Copysign(min(far*span, 1e300), value-math.SmallestNonzeroFloat64)
	}
	if scale := math.Pow10(int(math.Log10(steps / span))); scale > 1 && math.Abs(position*scale) < 1e15 {
		return math.Round(position*scale) / scale
	}
	return position
}

func (d *panel) pointData(s Series, i int, dotted bool) pointData {
	p := pointData{At: [2]float64{d.x.place(s.X[i]), d.y.place(s.Y[i])}}
	if s.Low != nil && !math.IsNaN(s.Low[i]+s.High[i]) {
		p.Band = []float64{d.y.place(s.Low[i]), d.y.place(s.High[i])}
	}
	if s.Backdrop {
		return p
	}
	mark := s.mark(i)
	if mark != Unmarked || dotted {
		p.Mark = &mark
	}
	p.Reading = []string{d.X.reading(s.X[i]), d.valueReading(s.Y[i], mark)}
	if s.Details != nil && s.Details[i] != "" {
		p.Reading = append(p.Reading, s.Details[i])
	}
	if p.Band != nil && mark != BelowOptimum {
		low, high := d.valueReading(s.Low[i], Unmarked), d.valueReading(s.High[i], Unmarked)
		p.Reading = append(p.Reading, "band: "+low+" to "+high)
	}
	if mark == BelowOptimum {
		p.Reading = append(p.Reading, "infeasible, and below f*")
	} else if meaning := markers[mark].meaning; meaning != "" {
		p.Reading = append(p.Reading, scene.Plain(meaning))
	}
	return p
}

func (a Axis) reading(value float64) string {
	if i := int(value); a.Names != nil && i >= 0 && i < len(a.Names) {
		return a.Names[i]
	}
	if value == math.Round(value) && math.Abs(value) < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return Brief(value)
}

// valueReading restores what the axis cannot show of a value: that it is only a bound, or negative.
func (d *panel) valueReading(y float64, mark Mark) string {
	atFloor := d.Floor > 0 && y <= d.Floor
	switch {
	case math.IsInf(y, 0):
		return "none"
	case mark == BelowOptimum && atFloor:
		return "≥ −" + Brief(y)
	case mark == BelowOptimum:
		return "−" + Brief(y)
	case mark == AtLeast:
		return "≥ " + Brief(y)
	case mark == AtMost || mark == InNoise || atFloor:
		return "≤ " + Brief(y)
	}
	return Brief(y)
}

// Brief writes a value with four digits, for the details of a point.
func Brief(value float64) string { return strconv.FormatFloat(value, 'g', 4, 64) }

// pageStyles holds what page.js must draw as this package does.
func pageStyles() map[string]any {
	shapes := map[Mark]any{}
	for mark, m := range markers {
		var path strings.Builder
		for _, corner := range m.outline(vg.Point{}) {
			fmt.Fprintf(&path, "%.2f %.2f ", corner.X, -corner.Y)
		}
		shapes[mark] = map[string]any{
			"path": "M" + path.String() + "Z", "edge": m.edge, "open": m.open, "held": mark == Diverged,
		}
	}
	return map[string]any{
		"markers": shapes, "fontSize": pageFontSize, "margins": map[string]float64{"x": xMargin, "y": yMargin},
		"floor": map[string]any{"label": floorLabel, "reach": floorReach, "room": floorRoom},
	}
}
