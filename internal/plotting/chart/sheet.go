package chart

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"richex/internal/plotting/chart/scene"
)

// A sheet is a scene with the size of its text.
type sheet struct {
	scene    *scene.Scene
	fontSize vg.Length
}

func (d *sheet) canvas(area vg.Rectangle) draw.Canvas {
	return draw.Canvas{Canvas: d.scene, Rectangle: area}
}

func (d *sheet) style(size vg.Length, colour color.Color, align text.XAlignment) text.Style {
	return text.Style{Color: colour, Font: font.Font{Size: size * d.fontSize}, XAlign: align, Handler: d.scene}
}

func (d *sheet) tickStyle(align text.XAlignment) text.Style { return d.style(0.9, Black, align) }

// A tag is one line of text, placed by the bottom left corner of its box.
type tag struct {
	text   string
	style  text.Style
	corner vg.Point
}

// box holds all of the tag's ink, its scripts included.
func (t tag) box() vg.Rectangle {
	width, ascent, descent := t.style.Handler.Box(t.text, t.style.Font)
	return vg.Rectangle{Min: t.corner, Max: t.corner.Add(vg.Point{X: width, Y: ascent + descent})}
}

func (t tag) paint(c draw.Canvas) {
	c.FillText(t.style, t.corner.Add(vg.Point{Y: t.style.Handler.Extents(t.style.Font).Descent}), t.text)
}

// A paragraph is lines of text in one style.
type paragraph struct {
	lines []string
	style text.Style
}

// wrap breaks a text between words into at most so many lines.
func wrap(style text.Style, content string, width vg.Length, most int) paragraph {
	p := paragraph{style: style}
	for words := strings.Fields(content); len(words) > 0; {
		n := 1
		for n < len(words) && (len(p.lines) == most-1 || style.Width(strings.Join(words[:n+1], " ")) <= width) {
			n++
		}
		p.lines, words = append(p.lines, elide(style, strings.Join(words[:n], " "), width)), words[n:]
	}
	return p
}

func (p paragraph) leading() vg.Length { return 1.3 * p.style.Font.Size }
func (p paragraph) height() vg.Length  { return vg.Length(len(p.lines)) * p.leading() }

func (p paragraph) width() (widest vg.Length) {
	for _, line := range p.lines {
		widest = max(widest, p.style.Width(line))
	}
	return widest
}

// paint writes the lines under a point or, if they are turned, to its right.
func (p paragraph) paint(at vg.Point) {
	for i, line := range p.lines {
		drop := (vg.Length(i) + 0.72) * p.leading()
		baseline := vg.Point{X: at.X, Y: at.Y - drop}
		if p.style.Rotation != 0 {
			baseline = vg.Point{X: at.X + drop, Y: at.Y}
		}
		p.style.Handler.Draw(nil, line, p.style, baseline)
	}
}

func heightOf(paragraphs []paragraph) (sum vg.Length) {
	for _, p := range paragraphs {
		sum += p.height()
	}
	return sum
}

// stack paints paragraphs one under another.
func stack(paragraphs []paragraph, top vg.Point) {
	for _, p := range paragraphs {
		p.paint(top)
		top.Y -= p.height()
	}
}

// elide cuts the middle out of a text that is too wide: names differ at their ends.
func elide(style text.Style, content string, width vg.Length) string {
	if style.Width(content) <= width {
		return content
	}
	runes := []rune(content)
	for keep := min(len(runes)/2, 200); ; keep-- {
		short := string(slices.Concat(runes[:keep], []rune("…"), runes[len(runes)-keep:]))
		if keep == 0 || style.Width(short) <= width {
			return short
		}
	}
}
