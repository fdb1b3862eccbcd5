package scene

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
)

// SVG writes the scene with its labels as text, in whatever script they are.
func (s *Scene) SVG() []byte {
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.6gpt" height="%.6gpt" viewBox="0 0 %.6[1]g %.6[2]g" `+
		`role="group" aria-label="%s" font-family="'Liberation Serif','Times New Roman',Times,serif" `+
		`stroke-linecap="round" stroke-linejoin="round">`+"\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n<g>\n",
		float64(s.Width), float64(s.Height), html.EscapeString(Plain(s.Title)))
	class := ""
	for _, shape := range s.shapes {
		if shape.class != class {
			class = shape.class
			out = fmt.Appendf(out, "</g>\n<g class=%q>\n", class)
		}
		if shape.label != nil {
			out = s.appendLabel(out, shape)
		} else {
			out = shape.appendPath(out)
		}
	}
	return append(out, "</g>\n</svg>\n"...)
}

func (s shape) appendPath(out []byte) []byte {
	out = append(out, `<path d="M`...)
	for _, p := range s.points {
		out = appendLength(appendLength(out, p.x), p.y)
	}
	out = out[:len(out)-1]
	if s.width == 0 {
		out = fmt.Appendf(out, `Z" fill="%s"`, s.hex())
	} else {
		out = fmt.Appendf(out, `" fill="none" stroke="%s" stroke-width="%.3g"`, s.hex(), float64(s.width))
	}
	if len(s.dashes) > 0 {
		out = append(out, ` stroke-dasharray="`...)
		for _, dash := range s.dashes {
			out = appendLength(out, float64(dash))
		}
		out[len(out)-1] = '"'
	}
	if s.colour.A < 255 {
		out = fmt.Appendf(out, ` opacity="%.2f"`, float64(s.colour.A)/255)
	}
	return append(out, "/>\n"...)
}

// appendLabel writes a label as text. A viewer may have no font with letters such as 𝔼, so a label that holds one
// is drawn as outlines, and its text is there unseen, for searching. That needs the typefaces to have all of it.
func (s *Scene) appendLabel(out []byte, shape shape) []byte {
	spans := shape.label.spans
	pieces, width := s.fonts.set(spans, shape.label.size)
	known := !slices.ContainsFunc(spans, func(span span) bool { return s.fonts.spell(span) != span.text })
	fill := shape.hex()
	if known && slices.ContainsFunc(pieces, hasRareLetter) {
		out = fmt.Appendf(out, `<path fill="%s" d="`, fill)
		for _, piece := range pieces {
			out = appendOutline(out, s.fonts.outline(piece, shape.placer(width)))
		}
		out, fill = append(out, "\"/>\n"...), "none"
	}
	if !known || !s.FitText {
		width = 0
	}
	return shape.appendText(out, s.fonts.arrange(spans), width, fill)
}

func hasRareLetter(p piece) bool {
	return p.face == mathFace && strings.ContainsFunc(p.text, func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd) })
}

func appendOutline(out []byte, curves []curve) []byte {
	commands := [...]byte{sfnt.SegmentOpMoveTo: 'M', sfnt.SegmentOpLineTo: 'L', sfnt.SegmentOpQuadTo: 'Q', sfnt.SegmentOpCubeTo: 'C'}
	for _, c := range curves {
		out = append(out, commands[c.op])
		for _, p := range c.points[:pointsOf[c.op]] {
			out = appendLength(appendLength(out, p.x), p.y)
		}
	}
	return out
}

// appendText holds the text to the width, unless that is 0.
func (s shape) appendText(out []byte, spans []setSpan, width float64, fill string) []byte {
	at, label := s.points[0], s.label
	out = fmt.Appendf(out, `<text xml:space="preserve" transform="translate(%.2f %.2f)`, at.x, at.y)
	if label.vertical {
		out = append(out, " rotate(-90)"...)
	}
	if width > 0 {
		out = fmt.Appendf(out, `" textLength="%.2f" lengthAdjust="spacingAndGlyphs`, width)
	}
	anchor := []string{"start", "middle", "end"}[int(-2*label.align)]
	out = fmt.Appendf(out, `" text-anchor="%s" fill="%s">`, anchor, fill)
	var height float64
	for _, span := range spans {
		out = fmt.Appendf(out, `<tspan font-size="%.3g"`, span.scale*label.size)
		if span.kern != 0 || span.rise != height {
			out = fmt.Appendf(out, ` dx="%.2f" dy="%.2f"`, span.kern*label.size, (height-span.rise)*label.size)
		}
		if span.style&italic != 0 {
			out = append(out, ` font-style="italic"`...)
		}
		out = fmt.Appendf(out, ">%s</tspan>", html.EscapeString(span.text))
		height = span.rise
	}
	return append(out, "</text>\n"...)
}

func (p pen) hex() string { return fmt.Sprintf("#%02x%02x%02x", p.colour.R, p.colour.G, p.colour.B) }

// appendLength writes a length to a hundredth of a point, and a space.
func appendLength(out []byte, length float64) []byte {
	return append(strconv.AppendFloat(out, math.Round(100*length)/100, 'f', -1, 64), ' ')
}
