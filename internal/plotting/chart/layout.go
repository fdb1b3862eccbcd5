package chart

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"richex/internal/config"
	"richex/internal/plotting/chart/scene"
)

// A drawing is a figure laid out.
type drawing struct {
	Figure
	*sheet
	panels []*panel
	legend legend
	// leastTickRoom is kept for the labels of the y axes' ticks, in units of the font's size.
	leastTickRoom vg.Length
}

const margin = 4 // points round a figure

func (f Figure) draw() *drawing {
	d := &drawing{Figure: f, panels: newPanels(&f)}
	d.legend = newLegend(d.panels, f.Notes)
	// A panel as wide as a journal's column gets text of 9 points.
	panelInches := f.width() / float64(f.columns())
	d.paint(vg.Length(min(max(3+1.8*panelInches, 7), 10.5)))
	d.Caption = d.caption()
	return d
}

// paint stacks the headings, the rows of panels and the legend.
func (d *drawing) paint(fontSize vg.Length) {
	width := vg.Length(d.width()) * vg.Inch
	d.sheet = &sheet{&scene.Scene{Width: width, Title: strings.TrimSpace(d.Title + " " + d.Subtitle)}, fontSize}
	inner := width - 2*margin
	headings := []paragraph{
		wrap(d.style(1.12, Black, draw.XCenter), d.Title, inner, 3),
		wrap(d.style(0.95, darkGrey, draw.XCenter), d.Subtitle, inner, 3),
		wrap(d.style(0.9, rgb(0xb00020), draw.XCenter), d.Warning, inner, 3),
	}
	strip := d.legend.arrange(d.sheet, inner)
	g := d.newGrid(inner)
	around := 2*margin + heightOf(headings) + strip.height() + g.textHeight()

	const leastFrameHeight = config.LeastFrameHeight * vg.Inch
	rows, aspect := vg.Length(len(g.rows)), vg.Length(d.size().Aspect())
	frameHeight := aspect * inner / vg.Length(d.columns())
	if d.Size.Height > 0 {
		frameHeight = max((vg.Length(d.Size.Height)*vg.Inch-around)/rows, leastFrameHeight)
	}
	d.scene.Height = around + rows*frameHeight

	top := d.scene.Height - margin
	stack(headings, vg.Point{X: width / 2, Y: top})
	g.paint(top-heightOf(headings), frameHeight)
	strip.paint(vg.Point{X: margin, Y: margin + strip.height()})
}

// A grid is rows of panels whose frames have one size.
type grid struct {
	*drawing
	inner vg.Length
	rows  [][]*cell
}

// A cell is a panel with the text round its frame.
type cell struct {
	*panel
	title, xLabel, yLabel paragraph
	yTicks                []tick
}

func (d *drawing) newGrid(inner vg.Length) grid {
	columns := d.columns()
	room := inner/vg.Length(columns) - 3*d.fontSize
	cells := make([]*cell, len(d.panels))
	for i, p := range d.panels {
		p.sheet, p.borrowsY = d.sheet, i%columns > 0 && p.Y.repeats(d.panels[i-1].Y)
		cells[i] = &cell{panel: p, title: wrap(d.style(1, Black, draw.XCenter), p.Subtitle, room, 3)}
		if below := i + columns; below >= len(d.panels) || !p.X.repeats(d.panels[below].X) {
			cells[i].xLabel = wrap(d.style(1, Black, draw.XCenter), p.X.Label, room, 2)
		}
	}
	return grid{d, inner, slices.Collect(slices.Chunk(cells, columns))}
}

func (a Axis) repeats(other Axis) bool {
	return a.Group != "" && a.Group == other.Group && a.Label == other.Label
}

// bands are the heights of the text above and below the frames of a row.
func (g grid) bands(row []*cell) (above, below vg.Length) {
	for _, c := range row {
		above, below = max(above, c.title.height()), max(below, c.xLabel.height())
	}
	return above + 0.4*g.fontSize, below + g.tickBand()
}

// tickBand is the height of the x axis' ticks with their labels.
func (g grid) tickBand() vg.Length { return tickLength + 1.3*g.fontSize }

func (g grid) textHeight() (sum vg.Length) {
	for _, row := range g.rows {
		above, below := g.bands(row)
		sum += above + below
	}
	return sum
}

// gutters labels the y axes, and gives the width that this takes to the left of each column's frames.
func (g grid) gutters(frameHeight vg.Length) []vg.Length {
	widths := make([]vg.Length, g.columns())
	for _, row := range g.rows {
		for j, c := range row {
			c.yTicks = c.y.ticks(max(float64(frameHeight/(1.9*g.fontSize)), 3))
			widths[j] = max(widths[j], g.fontSize)
			if c.borrowsY {
				continue
			}
			turned := g.style(1, Black, draw.XCenter)
			turned.Rotation = math.Pi / 2
			c.yLabel = wrap(turned, c.Y.Label, frameHeight+g.fontSize, 3)
			tickRoom := g.leastTickRoom * g.fontSize
			for _, t := range c.yTicks {
				tickRoom = max(tickRoom, g.tickStyle(draw.XRight).Width(t.label))
			}
			widths[j] = max(widths[j], c.yLabel.height()+tickRoom+tickLength+4)
		}
	}
	return widths
}

func (g grid) paint(top, frameHeight vg.Length) {
	gutters, gap := g.gutters(frameHeight), 0.6*g.fontSize
	free := g.inner
	for _, gutter := range gutters {
		free -= gutter + gap
	}
	size := vg.Point{X: max(free/vg.Length(len(gutters)), g.fontSize), Y: frameHeight}
	for _, row := range g.rows {
		above, below := g.bands(row)
		left, bottom := vg.Length(margin), top-above-frameHeight
		for j, c := range row {
			corner := vg.Point{X: left + gutters[j], Y: bottom}
			c.frame = g.canvas(vg.Rectangle{Min: corner, Max: corner.Add(size)})
			centre := c.frame.Center()
			c.title.paint(vg.Point{X: centre.X, Y: c.frame.Max.Y + c.title.height() + 0.1*g.fontSize})
			c.xLabel.paint(vg.Point{X: centre.X, Y: bottom - g.tickBand()})
			c.yLabel.paint(vg.Point{X: left, Y: centre.Y})
			xTicks := c.x.ticks(max(float64(size.X/(3.2*g.fontSize)), 3))
			c.paint(thin(xTicks, g.tickStyle(draw.XCenter), size.X), c.yTicks)
			left = c.frame.Max.X + gap
		}
		top = bottom - below
	}
}

// thin shortens the labels of a level axis, and blanks some if they would still touch.
func thin(ticks []tick, style text.Style, length vg.Length) []tick {
	var labelled []*tick
	for i := range ticks {
		if ticks[i].label != "" {
			labelled = append(labelled, &ticks[i])
		}
	}
	room, widest := length/vg.Length(max(len(labelled), 1)), vg.Length(0)
	for _, t := range labelled {
		t.label = elide(style, t.label, max(0.9*room, 8*style.Font.Size))
		widest = max(widest, style.Width(t.label))
	}
	for i, t := range labelled {
		if i%(1+int(1.05*widest/room)) != 0 {
			t.label = ""
		}
	}
	return ticks
}
