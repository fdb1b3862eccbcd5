package scene

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"os/exec"
	"strings"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func sketch(paint func(s *Scene, c draw.Canvas)) *Scene {
	s := &Scene{Width: 144, Height: 72}
	paint(s, draw.NewCanvas(s, s.Width, s.Height))
	return s
}

func written(label string) *Scene {
	return sketch(func(s *Scene, c draw.Canvas) {
		c.FillText(text.Style{Color: color.Black, Font: font.Font{Size: 10}, Handler: s}, vg.Point{X: 5, Y: 30}, label)
	})
}

// ink is the area that is painted black, in square points, as the standard decoder sees it.
func ink(t *testing.T, s *Scene) float64 { return inkOf(t, s.PNG(288), 288) }

func inkOf(t *testing.T, file []byte, dpi int) (area float64) {
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil || picture.Bounds().Dx() != 2*dpi || picture.Bounds().Dy() != dpi {
		t.Fatal(err)
	}
	for y := range dpi {
		for x := range 2 * dpi {
			red, _, _, _ := picture.At(x, y).RGBA()
			area += 1 - float64(red)/0xffff
		}
	}
	return area * 72 * 72 / float64(dpi*dpi)
}

func TestInkHasTheAreaOfTheShape(t *testing.T) {
	stroke := func(dashes []vg.Length, points ...vg.Point) *Scene {
		return sketch(func(_ *Scene, c draw.Canvas) {
			c.StrokeLines(draw.LineStyle{Color: color.Black, Width: 2, Dashes: dashes}, points)
		})
	}
	triangle := func(colour color.Color) *Scene {
		return sketch(func(_ *Scene, c draw.Canvas) {
			c.FillPolygon(colour, []vg.Point{{X: 10, Y: 10}, {X: 110, Y: 10}, {X: 50, Y: 60}})
		})
	}
	a, b := vg.Point{X: 10, Y: 10}, vg.Point{X: 70, Y: 55} // 75 apart
	for name, c := range map[string]struct {
		scene *Scene
		area  float64
	}{
		"line":           {stroke(nil, a, b), 150 + math.Pi},
		"there and back": {stroke(nil, a, b, a), 150 + math.Pi},
		"dashes":         {stroke([]vg.Length{5, 5}, a, b), 8 * (10 + math.Pi)},
		"past the edge":  {stroke(nil, vg.Point{X: -50, Y: 20}, vg.Point{X: 500, Y: 20}), 288},
		"polygon":        {triangle(color.Black), 2500},
		"translucent":    {triangle(color.NRGBA{A: 51}), 500},
	} {
		if got := ink(t, c.scene); math.Abs(got/c.area-1) > 0.01 {
			t.Errorf("%s covers %.1f, want %.1f", name, got, c.area)
		}
	}
	if one, three := ink(t, written("λ")), ink(t, written("λ λ λ")); one < 5 || math.Abs(three/one-3) > 0.05 {
		t.Errorf("one letter covers %.1f, and three %.1f", one, three)
	}
}

func TestOnlyMathIsMarkup(t *testing.T) {
	const user = `$x^{2}$ \alpha_{1} <b>`
	if spans := parse(Math("$k^{-2}$") + user); len(spans) != 3 || spans[0] != (span{"k", italic}) || spans[1] != (span{"−2", raised}) || spans[2] != (span{user, 0}) {
		t.Errorf("%+v", spans)
	}
	if got := Plain(Math("$f^{*} + k^{-2}$")); got != "f* + k^−2" {
		t.Error(got)
	}
}

func TestWhatTheFontLacksIsSpelt(t *testing.T) {
	var f fonts
	for text, want := range map[string]string{"γλ Привет": "γλ Привет", "e\u0301": "é", "実験": "ShiYan", "שם": "shm", "k⁹": "k9", "🎉": "[U+1F389]"} {
		if got := f.spell(span{text: text}); got != want {
			t.Errorf("%s is spelt %s, want %s", text, got, want)
		}
	}
}

func TestSVGKeepsText(t *testing.T) {
	var svg struct {
		Spans []string `xml:"g>text>tspan"`
	}
	if err := xml.Unmarshal(written("</text><b>&\x00実験\xff").SVG(), &svg); err != nil || len(svg.Spans) != 1 || svg.Spans[0] != "</text><b>& 実験\uFFFD" {
		t.Errorf("%q, %v", svg.Spans, err)
	}
}

func TestPDFKeepsGreekAndExponents(t *testing.T) {
	s := written(Math("$λ = k^{-2/3}$ (γ\\)"))
	first, err := s.PDF()
	if second, _ := s.PDF(); err != nil || !bytes.Equal(first, second) {
		t.Fatal("two PDFs of a scene differ", err)
	}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("reading the text back needs pdftotext")
	}
	cmd := exec.Command("pdftotext", "-raw", "-", "-")
	cmd.Stdin = bytes.NewReader(first)
	out, err := cmd.Output()
	if got := strings.Join(strings.Fields(string(out)), ""); err != nil || got != `λ=k−2/3(γ\)` {
		t.Errorf("%q, %v", got, err)
	}
}

func TestAccentsTakeNoRoom(t *testing.T) {
	var f fonts
	_, bare := f.set(parse(Math(`$x$`)), 10)
	pieces, barred := f.set(parse(Math(`$\bar x$`)), 10)
	if barred != bare || len(pieces) != 2 || math.Abs(pieces[1].along) > bare/2 {
		t.Errorf("%+v is %g wide, and x alone %g", pieces, barred, bare)
	}
}

func TestASubscriptAndASuperscriptAreStacked(t *testing.T) {
	var f fonts
	_, wider := f.set(parse(Math(`$\theta^{(\gamma)}y$`)), 10)
	for _, label := range []string{`$\theta_k^{(\gamma)}y$`, `$\theta^{(\gamma)}_ky$`} {
		pieces, width := f.set(parse(Math(label)), 10)
		k, bracket := pieces[1], pieces[2]
		if k.text != "k" || math.Abs(k.along-bracket.along) > 1e-9 || math.Abs(width-wider) > 1e-9 {
			t.Errorf("%s is set as %+v, %g wide and not %g", label, pieces, width, wider)
		}
		apart := ink(t, written(Math(`$\theta^{(\gamma)}y$`))) + ink(t, written(Math(`$_k$`)))
		if stacked := ink(t, written(Math(label))); stacked < 0.99*apart {
			t.Errorf("the scripts of %s overlap: they cover %g, and %g apart", label, stacked, apart)
		}
		if back := fmt.Sprintf(`dx="%.2f"`, -f.glyph('k', italic).advance*k.size); !bytes.Contains(written(Math(label)).SVG(), []byte(back)) {
			t.Errorf("the SVG of %s lacks %s", label, back)
		}
	}
}

func TestEveryLetterOfTheMathematicalAlphabetsHasItsOwnShape(t *testing.T) {
	seen := map[string]string{}
	for _, alphabet := range []string{"mathrm", "mathbb", "mathcal", "mathbf"} {
		for _, letter := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" {
			label := fmt.Sprintf(`$\%s{%c}$`, alphabet, letter)
			s := written(Math(label))
			picture := string(s.PNG(144))
			if other, taken := seen[picture]; taken {
				t.Errorf("%s looks like %s", label, other)
			}
			seen[picture] = label
			svg := string(s.SVG())
			if !strings.Contains(svg, ">"+Plain(Math(label))+"<") || strings.Contains(svg, "<path") != (alphabet != "mathrm") {
				t.Errorf("%s in SVG: %s", label, svg)
			}
		}
	}
}

func TestAPDFHasTheInkOfThePNG(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		t.Skip("painting a PDF needs pdftoppm")
	}
	s := written(Math(`$\mathbb{EQR}\nabla\mathcal{BL}$`))
	pdf, err := s.PDF()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("pdftoppm", "-png", "-r", "1152")
	cmd.Stdin = bytes.NewReader(pdf)
	picture, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := inkOf(t, picture, 1152), ink(t, s); math.Abs(got/want-1) > 0.1 {
		t.Errorf("the PDF covers %g, and the PNG %g", got, want)
	}
}
