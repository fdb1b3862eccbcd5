package chart

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"sync"

	"richex/internal/numeric/kernel"
)

// A Sketch is the bare curves of some figures, which a browser draws when they are asked for.
// It takes about a kilobyte and no layout, so that each of thousands of experiments can have one.
type Sketch struct {
	Name string          `json:"name"`
	Data json.RawMessage `json:"data"`
}

type sketchPanel struct {
	Title  string        `json:"title"`
	X      string        `json:"x"`
	Y      string        `json:"y"`
	Notes  []string      `json:"notes,omitempty"`
	Curves []sketchCurve `json:"curves"`
}

type sketchCurve struct {
	Label  string `json:"label"`
	Colour string `json:"colour"`
	Dashed bool   `json:"dashed,omitempty"`
	End    string `json:"end"` // its last value, in words
	// Points are x and y in turn, each as 100·log₁₀, which is finer than a pixel.
	Points []int `json:"points"`
}

// mostSketchPoints is enough for a curve a few hundred pixels wide.
const mostSketchPoints = 40

// SketchOf sketches figures without panels on logarithmic axes.
func SketchOf(name, warning string, figures []Figure) Sketch {
	panels := []sketchPanel{}
	for _, f := range figures {
		panel := sketchPanel{Title: Plain(f.Subtitle), X: Plain(f.X.Label), Y: Plain(f.Y.Label), Curves: []sketchCurve{}}
		for _, s := range f.Series {
			if len(s.X) > 0 && !s.Backdrop {
				panel.Curves = append(panel.Curves, sketchSeries(s, f.Floor))
			}
			if s.Note != "" {
				panel.Notes = []string{Plain(s.Note)}
			}
		}
		panels = append(panels, panel)
	}
	data, _ := json.Marshal(map[string]any{"warning": warning, "panels": panels}) // it holds only text and whole numbers
	return Sketch{name, data}
}

func sketchSeries(s Series, floor float64) sketchCurve {
	colour, last := s.colour(), len(s.X)-1
	c := sketchCurve{
		Label: Plain(s.Label), Colour: fmt.Sprintf("#%02x%02x%02x", colour.R, colour.G, colour.B), Dashed: s.Dash != Solid,
		End: Brief(s.Y[last]), Points: []int{},
	}
	if s.Y[last] <= floor {
		c.End = "≤ " + c.End
	}
	if meaning := markers[s.mark(last)].meaning; meaning != "" {
		c.End += " (" + Plain(meaning) + ")"
	}
	stride := 1 + last/mostSketchPoints
	for i := last % stride; i <= last; i += stride {
		x, y := math.Log10(s.X[i]), math.Log10(s.Y[i])
		if kernel.Finite(x + y) {
			c.Points = append(c.Points, int(math.Round(100*x)), int(math.Round(100*y)))
		}
	}
	return c
}

// Sketchbook is one HTML file that shows the sketch which the fragment of its address names.
func Sketchbook(title string, links []Link, sketches []Sketch) ([]byte, error) {
	var out bytes.Buffer
	err := sketchTemplate().Execute(&out, map[string]any{
		"Title": title, "Links": links, "Sketches": sketches, "Style": template.CSS(pageStyle), "Script": template.JS(sketchScript),
	})
	return out.Bytes(), err
}

var (
	//go:embed sketch.html
	sketchHTML string
	//go:embed sketch.js
	sketchScript string

	sketchTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(sketchHTML)) })
)
