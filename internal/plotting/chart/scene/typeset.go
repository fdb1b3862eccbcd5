package scene

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// The size of scripts and the heights of their baselines, in units of the label's size.
// A subscript and a superscript that are stacked move apart, so that the brackets of one clear the other.
const (
	scriptScale       = 0.72
	raisedBy          = 0.38
	loweredBy         = 0.16
	stackedFartherOut = 0.09
)

// A setSpan is a span with its place in a label. Lengths are in units of the label's size.
type setSpan struct {
	span
	scale, rise float64
	kern        float64 // from the end of the span before it to its start
	width       float64
}

// arrange places spans one after another, but for a subscript and a superscript that meet: those start together.
func (f *fonts) arrange(spans []span) (set []setSpan) {
	for len(spans) > 0 {
		first, rest := f.firstLevel(spans)
		second, after := f.firstLevel(rest)
		if levelOf(spans)|levelOf(rest) != raised|lowered {
			set, spans = append(set, first...), rest
			continue
		}
		if widthOf(first) > widthOf(second) { // the wider comes last, so that the text goes on from its end
			first, second = second, first
		}
		second[0].kern = -widthOf(first)
		for _, s := range slices.Concat(first, second) {
			switch {
			case s.rise > 0:
				s.rise += stackedFartherOut
			case s.rise < 0:
				s.rise -= stackedFartherOut
			}
			set = append(set, s)
		}
		spans = after
	}
	for i := 1; i < len(set); i++ {
		set[i].kern += set[i-1].overhang()
	}
	return set
}

// levelOf tells whether the first span is raised, lowered or neither.
func levelOf(spans []span) rune {
	if len(spans) == 0 {
		return 0
	}
	return spans[0].style & (raised | lowered)
}

// firstLevel measures the spans up to the first that lies at another level.
func (f *fonts) firstLevel(spans []span) (set []setSpan, rest []span) {
	for rest = spans; len(rest) > 0 && levelOf(rest) == levelOf(spans); rest = rest[1:] {
		s := setSpan{span: rest[0], scale: 1}
		switch {
		case s.text == "*": // which the font raises itself
		case s.style&raised != 0:
			s.scale, s.rise = scriptScale, raisedBy
		case s.style&lowered != 0:
			s.scale, s.rise = scriptScale, -loweredBy
		}
		for _, r := range f.spell(s.span) {
			if accents[r] == 0 {
				s.width += s.scale * f.glyph(r, s.style).advance
			}
		}
		set = append(set, s)
	}
	return set, rest
}

func widthOf(set []setSpan) (width float64) {
	for _, s := range set {
		width += s.width + s.overhang()
	}
	return width
}

// overhang is the room that an italic f needs after it.
func (s setSpan) overhang() float64 {
	if s.style&italic != 0 && strings.HasSuffix(s.text, "f") {
		return 0.16 * s.scale
	}
	return 0
}

// A piece is text in one typeface, placed relative to the start of the label. Lengths are in points.
type piece struct {
	text            string
	face            int
	size, along, up float64
}

// The heights of the font's letters, in units of its size.
const capitalHeight, smallHeight = 0.66, 0.46

// The font cannot place accents, so they are set as characters.
var accents = map[rune]rune{'\u0304': 'ˉ', '\u0302': 'ˆ', '\u0303': '˜'}

// set turns a label into the pieces that the typefaces can draw.
func (f *fonts) set(spans []span, size float64) (pieces []piece, width float64) {
	var overhang float64
	for _, s := range f.arrange(spans) {
		width += s.kern * size
		overhang = s.overhang() * size
		var letter rune     // the last one, over which an accent stands
		var advance float64 // of that letter
		joins := false      // the next character may go on the last piece
		for _, r := range f.spell(s.span) {
			g := f.glyph(r, s.style)
			p := piece{string(r), g.face, s.scale * size, width, s.rise * size}
			if accent := accents[r]; accent != 0 {
				p.text, p.along = string(accent), width-(advance+f.glyph(accent, s.style).advance)/2*p.size
				if unicode.IsUpper(letter) || strings.ContainsRune("bdfhkltβδζθλξ", letter) {
					p.up += (capitalHeight - smallHeight) * p.size
				}
				pieces, joins = append(pieces, p), false
				continue
			}
			if joins && pieces[len(pieces)-1].face == p.face {
				pieces[len(pieces)-1].text += p.text
			} else {
				pieces = append(pieces, p)
			}
			letter, advance, joins = r, g.advance, true
			width += advance * p.size
		}
	}
	return pieces, width + overhang
}

// A curve is one step along a glyph's outline, as in sfnt.Segment. Its points are its controls, and then its end.
type curve struct {
	op     sfnt.SegmentOp
	points [3]point
}

var pointsOf = [...]int{sfnt.SegmentOpMoveTo: 1, sfnt.SegmentOpLineTo: 1, sfnt.SegmentOpQuadTo: 2, sfnt.SegmentOpCubeTo: 3}

// outline traces the glyphs of a piece. onPage places a point from its distance along the label and above its baseline.
func (f *fonts) outline(p piece, onPage func(along, up float64) point) (curves []curve) {
	unit := p.size / (64 * em)
	for _, r := range p.text {
		g := f.glyphIn(p.face, r)
		segments, _ := faces()[p.face].LoadGlyph(&f.buffer, g.index, fixed.I(em), nil) // the font has it
		for _, segment := range segments {
			c := curve{op: segment.Op}
			for i, at := range segment.Args[:pointsOf[c.op]] {
				c.points[i] = onPage(p.along+unit*float64(at.X), p.up-unit*float64(at.Y))
			}
			curves = append(curves, c)
		}
		p.along += g.advance * p.size
	}
	return curves
}

// placer gives the onPage of a shape's label, which has that width.
func (s shape) placer(width float64) func(along, up float64) point {
	return func(along, up float64) point {
		along += s.label.align * width
		if s.label.vertical {
			return point{s.points[0].x - up, s.points[0].y - along}
		}
		return point{s.points[0].x + along, s.points[0].y - up}
	}
}
