package chart

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

// fan is a figure of noisy power laws from one point, as those of several orders are, each with its guide.
func fan(rng *rand.Rand) Figure {
	f := logFigure()
	f.Size = Size{Width: 3 + 4*rng.Float64(), DPI: 144}
	for i := range 2 + rng.IntN(4) {
		slope, noise := -0.5-2*rng.Float64(), 0.4*rng.Float64()
		s := Series{Colour: Colour(i), Thin: rng.IntN(4) == 0, Dots: rng.IntN(4) == 0}
		for x := 1.0; x <= 1e4; x *= 1.2 {
			s.X, s.Y = append(s.X, x), append(s.Y, math.Pow(x, slope)*math.Exp(noise*rng.NormFloat64()))
			s.Marks = append(s.Marks, []Mark{AtEdge, Unmarked}[min(rng.IntN(10), 1)])
		}
		f.Series = append(f.Series, s)
		f.Guides = append(f.Guides, Guide{
			Label: Math("$O(k^{-4/3})$"), Slope: slope, Series: i, From: 700, To: 9000, Optional: rng.IntN(3) > 0,
		})
	}
	return f
}

// colouredIn reports whether a picture at 144 dpi has any pixel in a box that is not grey.
func colouredIn(picture image.Image, box vg.Rectangle, pageHeight vg.Length) bool {
	for y := int(2 * (pageHeight - box.Max.Y)); y <= int(2*(pageHeight-box.Min.Y)); y++ {
		for x := int(2 * box.Min.X); x <= int(2*box.Max.X); x++ {
			if r, g, b, _ := picture.At(x, y).RGBA(); r != g || g != b {
				return true
			}
		}
	}
	return false
}

func TestGuideLabelsTouchNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var optional, optionalPlaced int
	for n := range 120 {
		f := fan(rng)
		d := f.draw()
		p := d.panels[0]
		required := 0
		for _, g := range f.Guides {
			if !g.Optional {
				required++
			}
		}
		if len(p.placedGuides) < required {
			t.Errorf("figure %d has %d guides, and needs %d", n, len(p.placedGuides), required)
		}
		optional, optionalPlaced = optional+len(f.Guides)-required, optionalPlaced+len(p.placedGuides)-required

		f.Guides = nil
		curves, err := png.Decode(bytes.NewReader(f.draw().scene.PNG(144)))
		if err != nil {
			t.Fatal(err)
		}
		for i, g := range p.placedGuides {
			box := g.label.box()
			if colouredIn(curves, box, d.scene.Height) || !p.frame.Contains(box.Min) || !p.frame.Contains(box.Max) {
				t.Errorf("figure %d: label %d at %v touches a curve or the frame", n, i, box)
			}
			for j, other := range p.placedGuides {
				if (obstacle{points: other.line}).enters(box) || i != j && filled(other.label.box()).enters(box) {
					t.Errorf("figure %d: label %d touches guide %d", n, i, j)
				}
			}
		}
	}
	if 3*optionalPlaced < optional {
		t.Errorf("only %d of %d optional guides are drawn", optionalPlaced, optional)
	}
}

func TestTheCaptionSpeaksOnlyOfWhatIsDrawn(t *testing.T) {
	xs := []float64{1, 10, 100}
	line := func(factor float64) Series { return Series{X: xs, Y: []float64{factor, factor / 10, factor / 100}} }
	far := line(1e-20)
	far.Baseline, far.Remark = true, "Far."
	f := logFigure(line(1), far)
	f.Explained, f.Caption, f.Floor, f.Series[0].Remark = true, "Mine.", 0.01, "Near."
	f.Guides = []Guide{{Label: "g", Slope: -1, From: 1, To: 10, Optional: true}}
	if got := f.draw().Caption; !strings.HasPrefix(got, "Mine. Near. Dashed") || !strings.Contains(got, "below 1.0e-02") {
		t.Error(got)
	}
	f.Series = append(f.Series, line(1.1), line(1/1.1)) // where the guide would lie
	f.Y.Range.Min = new(0.02)
	if got := f.draw().Caption; got != "Mine. Near." {
		t.Error(got)
	}
}
