package chart

import (
	"image/color"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	white       = rgb(0xffffff)
	darkGrey    = rgb(0x444444)
	floorColour = rgb(0xe2e2e2)
	gridLine    = draw.LineStyle{Color: rgb(0xe9e9e9), Width: 0.45}
	frameLine   = draw.LineStyle{Color: Black, Width: 0.6}
	patterns    = [dashCount][]vg.Length{nil, {0.1, 2.4}, {5, 2.6, 0.1, 2.6}, {9, 3.2}, {5, 2.4, 0.1, 2.4, 0.1, 2.4}}
)

// paint draws the axes and all that lies inside them.
func (d *panel) paint(xTicks, yTicks []tick) {
	c := d.frame
	d.scene.Class = scaleClass
	d.paintTicks(xTicks, yTicks)
	d.paintFloor()
	for _, layer := range []func(Series){d.paintBand, d.paintLine, d.paintMarks} {
		for _, s := range d.Series {
			d.scene.Class = "curve " + s.class
			layer(s)
		}
	}
	d.paintGuides()
	d.scene.Class = ""
	c.StrokeLines(frameLine, append(corners(c.Rectangle), c.Min))
	if !slices.ContainsFunc(d.Series, d.shows) {
		c.FillText(d.style(1, Grey, draw.XCenter), c.Center(), "no value that these axes can show")
	}
}

// scaleClass names the shapes that change with the ends of the axes, apart from the curves and guides.
const scaleClass = "scale"

const floorLabel = "floor of precision"

func (d *panel) showsFloor() bool { return d.Floor > 0 && d.Y.position(d.Floor) > d.y.low }

func (d *panel) floorTag() tag {
	return tag{floorLabel, d.style(0.75, darkGrey, draw.XLeft), d.frame.Min.Add(vg.Point{X: 3, Y: 0.05 * d.fontSize})}
}

func (d *panel) paintFloor() {
	c := d.frame
	if !d.showsFloor() {
		return
	}
	top := min(c.Y(d.y.share(d.Y.position(d.Floor))), c.Max.Y)
	c.FillPolygon(floorColour, corners(vg.Rectangle{Min: c.Min, Max: vg.Point{X: c.Max.X, Y: top}}))
	d.floorTag().paint(c)
}

const tickLength = 3.5 // of a labelled tick, in points

func (d *panel) paintTicks(xTicks, yTicks []tick) {
	c := d.frame
	length := func(t tick) vg.Length {
		if t.label == "" {
			return tickLength / 2
		}
		return tickLength
	}
	for _, t := range xTicks {
		x := c.X(d.x.share(t.position))
		c.StrokeLine2(frameLine, x, c.Min.Y, x, c.Min.Y-length(t))
		if t.label == "" {
			continue
		}
		c.StrokeLine2(gridLine, x, c.Min.Y, x, c.Max.Y)
		style := d.tickStyle(draw.XCenter)
		x = min(x, d.scene.Width-style.Width(t.label)/2-1)
		c.FillText(style, vg.Point{X: x, Y: c.Min.Y - tickLength - d.fontSize}, t.label)
	}
	for _, t := range yTicks {
		y := c.Y(d.y.share(t.position))
		c.StrokeLine2(frameLine, c.Min.X, y, c.Min.X-length(t), y)
		if t.label == "" {
			continue
		}
		c.StrokeLine2(gridLine, c.Min.X, y, c.Max.X, y)
		if !d.borrowsY {
			c.FillText(d.tickStyle(draw.XRight), vg.Point{X: c.Min.X - tickLength - 2, Y: y - 0.3*d.fontSize}, t.label)
		}
	}
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

func (d *panel) locate(x, y float64) vg.Point {
	return vg.Point{X: d.frame.X(d.x.share(d.X.position(x))), Y: d.frame.Y(d.y.share(d.Y.position(y)))}
}

// spot is where a series' point is marked. That of a divergence, however far out, is held inside the frame.
func (d *panel) spot(s Series, i int) vg.Point {
	p := d.locate(s.X[i], s.Y[i])
	if s.mark(i) == Diverged {
		const inset = 6
		if math.IsInf(s.Y[i], 0) {
			p.Y = vg.Length(s.Y[i])
		}
		p.Y = min(max(p.Y, d.frame.Min.Y+inset), d.frame.Max.Y-inset)
	}
	return p
}

func (s Series) mark(i int) Mark {
	if s.Marks == nil {
		return Unmarked
	}
	return s.Marks[i]
}

// stretches gives the indices of each unbroken part of a series, without those that fall on the point before.
func (d *panel) stretches(s Series) (stretches [][]int) {
	var previous vg.Point
	broken := true
	for i := range s.X {
		switch p := d.spot(s, i); {
		case math.IsNaN(float64(p.X + p.Y)):
			broken = true
		case broken || math.IsInf(s.Y[i], 0):
			stretches, previous, broken = append(stretches, []int{i}), p, math.IsInf(s.Y[i], 0)
		case distance(p, previous) > 0.2 || i == len(s.X)-1 || s.Backdrop:
			stretches[len(stretches)-1], previous = append(stretches[len(stretches)-1], i), p
		}
	}
	return stretches
}

func distance(a, b vg.Point) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }

func (s Series) colour() color.NRGBA {
	if s.Colour.A == 0 {
		return Colour(0)
	}
	return s.Colour
}

func (s Series) bandColour() color.NRGBA {
	colour := s.colour()
	colour.A = 40
	return colour
}

func (d *sheet) lineStyle(s Series) draw.LineStyle {
	width := d.fontSize / 7.5
	if s.Thin {
		width *= 0.6
	} else {
		width *= vg.Length(1 + min(s.buried, 2))
	}
	return draw.LineStyle{Color: s.colour(), Width: width, Dashes: patterns[uint(s.Dash)%uint(dashCount)]}
}

func (d *panel) paintBand(s Series) {
	if s.Low == nil {
		return
	}
	edge := func(x, y float64) vg.Point {
		p := d.locate(x, y)
		if math.IsNaN(float64(p.Y)) {
			p.Y = d.frame.Min.Y
		}
		return p
	}
	for _, stretch := range d.stretches(s) {
		if math.IsNaN(s.Low[stretch[0]]) {
			continue
		}
		var outline []vg.Point
		for _, i := range stretch {
			outline = append(outline, edge(s.X[i], s.Low[i]))
		}
		for _, i := range slices.Backward(stretch) {
			outline = append(outline, edge(s.X[i], s.High[i]))
		}
		if len(stretch) == 1 || s.NoLine { // error bars
			for i := range stretch {
				bar := []vg.Point{outline[i], outline[len(outline)-1-i]}
				d.frame.StrokeLines(draw.LineStyle{Color: s.colour(), Width: 0.7}, d.frame.ClipLinesXY(bar)...)
			}
			continue
		}
		d.frame.FillPolygon(s.bandColour(), d.frame.ClipPolygonXY(outline))
	}
}

// lines are the parts of a series' line that lie inside the frame.
func (d *panel) lines(s Series) (lines [][]vg.Point) {
	if s.NoLine {
		return nil
	}
	for _, stretch := range d.stretches(s) {
		line := make([]vg.Point, len(stretch))
		for j, i := range stretch {
			line[j] = d.locate(s.X[i], s.Y[i])
		}
		if len(line) > 1 {
			lines = append(lines, d.frame.ClipLinesXY(line)...)
		}
	}
	return lines
}

func (d *panel) paintLine(s Series) { d.frame.StrokeLines(d.lineStyle(s), d.lines(s)...) }

// shows reports whether any of a series lies inside the frame.
func (d *panel) shows(s Series) bool {
	for i := range s.X {
		if d.frame.Contains(d.spot(s, i)) {
			return true
		}
	}
	return len(d.lines(s)) > 0
}

func (d *panel) paintMarks(s Series) {
	for at, m := range d.marks(s) {
		m.paint(d.frame, at, s.colour())
	}
}

// marks gives the place and the marker of each point that gets one. Of a crowd, only some do.
func (d *panel) marks(s Series) iter.Seq2[vg.Point, marker] {
	return func(yield func(vg.Point, marker) bool) {
		var previous vg.Point
		var previousMark Mark
		for _, stretch := range d.stretches(s) {
			for _, i := range stretch {
				p, mark := d.spot(s, i), s.mark(i)
				needsDot := s.Dots || s.NoLine || len(stretch) == 1
				crowded := mark == previousMark && distance(p, previous) < 2*float64(markers[mark].radius)
				if mark == Unmarked && !needsDot || crowded || !d.frame.Contains(p) {
					continue
				}
				if !yield(p, markers[mark]) {
					return
				}
				previous, previousMark = p, mark
			}
		}
	}
}

// A marker is a regular polygon whose corners may alternate between two radii.
type marker struct {
	meaning       string
	corners       int
	turn          float64 // of the first corner from the top, in whole turns
	radius, inner vg.Length
	edge          vg.Length // the width of its outline; without one it is filled
	open          bool      // what lies under it shows through, as estimates must at their target
}

var markers = map[Mark]marker{
	Unmarked:     {"", 12, 0, 1.8, 1.8, 0, false},
	AtEdge:       {"at the grid’s edge", 12, 0, 2, 2, 0.7, false},
	Infeasible:   {"infeasible", 3, 0, 2.6, 2.6, 0.7, false},
	BelowOptimum: {Math("infeasible, below $f^{*}$: |gap|"), 3, 0.5, 2.6, 2.6, 0.7, false},
	Diverged:     {"diverged", 8, 0.125, 5.5, 1.5, 0, false},
	Interrupted:  {"interrupted", 4, 0.125, 3.4, 3.4, 0, false},
	Failed:       {"failed", 4, 0.125, 3.4, 3.4, 0, false},
	AtMost:       {"upper bound (≤)", 3, 0.5, 3.6, 3.6, 0, false},
	AtLeast:      {"lower bound (≥)", 3, 0, 3.6, 3.6, 0, false},
	InNoise:      {"in the noise", 4, 0, 2.8, 2.8, 0.7, false},
	Target:       {"", 10, 0, 8, 3.6, 1.3, true},
}

func (m marker) outline(at vg.Point) []vg.Point {
	outline := make([]vg.Point, m.corners)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * (m.turn + float64(i)/float64(m.corners)))
		radius := []vg.Length{m.radius, m.inner}[i%2]
		outline[i] = at.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(radius))
	}
	return outline
}

func (m marker) paint(c draw.Canvas, at vg.Point, colour color.Color) {
	outline := m.outline(at)
	if m.edge == 0 {
		c.FillPolygon(colour, outline)
		return
	}
	if !m.open {
		c.FillPolygon(white, outline)
	}
	c.StrokeLines(draw.LineStyle{Color: colour, Width: m.edge}, append(outline, outline[0]))
}
