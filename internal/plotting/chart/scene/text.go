package scene

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationserifitalic"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	"codeberg.org/go-fonts/stix/stix2mathregular"
	"github.com/gosimple/unidecode"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// The typefaces. The first two are numbered as their styles are, and have the widths of Times.
// The third has the mathematical alphabets and signs that they lack.
const uprightFace, italicFace, mathFace = 0, 1, 2

var typefaces = [...][]byte{
	uprightFace: liberationserifregular.TTF, italicFace: liberationserifitalic.TTF, mathFace: stix2mathregular.TTF,
}

var faces = sync.OnceValue(func() (faces [len(typefaces)]*sfnt.Font) {
	for i, ttf := range typefaces {
		faces[i], _ = sfnt.Parse(ttf) // embedded, and read by every test
	}
	return faces
})

// em is the size at which glyphs are measured and outlined.
const em = 1024

// fonts reads glyphs for one goroutine.
type fonts struct{ buffer sfnt.Buffer }

// A glyph is a character in a typeface. Its index is 0 if none has it.
type glyph struct {
	face    int
	index   sfnt.GlyphIndex
	advance float64 // in units of the size
}

func (f *fonts) glyph(r, style rune) glyph {
	g := f.glyphIn(int(style&italic), r)
	if g.index == 0 && unicode.In(r, unicode.Sm, unicode.Other_Math) {
		return f.glyphIn(mathFace, r)
	}
	return g
}

func (f *fonts) glyphIn(face int, r rune) glyph {
	index, _ := faces()[face].GlyphIndex(&f.buffer, r)
	advance, _ := faces()[face].GlyphAdvance(&f.buffer, index, fixed.I(em), xfont.HintingNone)
	return glyph{face, index, float64(advance) / (64 * em)}
}

// spell writes in Latin letters what the font lacks or would set in the wrong direction,
// and as its code point what has no such spelling.
func (f *fonts) spell(s span) string {
	var out strings.Builder
	for _, r := range norm.NFC.String(s.text) {
		if f.glyph(r, s.style).index != 0 && !unicode.Is(unicode.Hebrew, r) {
			out.WriteRune(r)
		} else if latin := unidecode.Unidecode(string(r)); latin != "" && !strings.Contains(latin, "[?]") {
			out.WriteString(strings.TrimSpace(latin))
		} else if !unicode.In(r, unicode.Mn, unicode.Cf) {
			fmt.Fprintf(&out, "[%U]", r)
		}
	}
	return out.String()
}

// A label is one line of text. Its shape's point lies on its baseline.
type label struct {
	spans    []span
	size     float64
	align    float64 // 0, −1/2 or −1: the point is at its start, middle or end
	vertical bool    // it reads upwards
}

// Cache implements text.Handler.
func (s *Scene) Cache() *font.Cache { return font.DefaultCache }

// Lines implements text.Handler. A label is one line.
func (s *Scene) Lines(label string) []string { return []string{label} }

// Extents implements text.Handler.
func (s *Scene) Extents(f font.Font) font.Extents {
	return font.Extents{Ascent: 0.9 * f.Size, Descent: 0.26 * f.Size, Height: 1.16 * f.Size}
}

// Box implements text.Handler.
func (s *Scene) Box(label string, f font.Font) (width, height, depth vg.Length) {
	_, advance := s.fonts.set(parse(label), float64(f.Size))
	extents := s.Extents(f)
	return vg.Length(advance), extents.Ascent, extents.Descent
}

// Draw implements text.Handler, for level text and text turned by a right angle.
// As with gonum's handlers, text aligned by its bottom has its baseline at the point.
func (s *Scene) Draw(_ vg.Canvas, content string, style text.Style, at vg.Point) {
	at.Y += vg.Length(style.YAlign) * s.Extents(style.Font).Height
	s.SetColor(style.Color)
	s.shapes = append(s.shapes, shape{
		pen: pen{colour: s.pen.colour}, class: s.Class, points: []point{s.flip(at)},
		label: &label{parse(content), float64(style.Font.Size), float64(style.XAlign), style.Rotation != 0},
	})
}
