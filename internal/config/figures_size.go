package config

import (
	"cmp"
	"fmt"
)

// A FigureSize is all that decides how large a figure is, before anything is known of its curves.
// Lengths are in inches, and zero fields take the defaults.
type FigureSize struct {
	Width, Height   float64
	DPI             int
	Panels, Columns int
}

const (
	// MaxPixels limits a PNG. A legend of unknown size comes on top, unless the height is given.
	MaxPixels = 50e6
	// LeastFrameHeight is the room that a panel needs for its ticks.
	LeastFrameHeight = 0.7
)

// Completed fills in the defaults: up to three columns, 6 inches wide and 2 more for each further column,
// and 200 dots an inch. The height stays open.
func (s FigureSize) Completed() FigureSize {
	const mostColumns = 3
	s.Panels = max(s.Panels, 1)
	rows := (s.Panels + mostColumns - 1) / mostColumns
	s.Columns = min(cmp.Or(s.Columns, (s.Panels+rows-1)/rows), s.Panels)
	s.Width = cmp.Or(s.Width, float64(4+2*min(s.Columns, 4)))
	s.DPI = cmp.Or(s.DPI, 200)
	return s
}

// Aspect is a panel's height over its width where the figure's height is open. A lone wide panel is flatter.
func (s FigureSize) Aspect() float64 {
	s = s.Completed()
	if s.Columns == 1 && s.Width > 5 {
		return 0.56
	}
	return 0.72
}

// CheckPixels refuses a PNG that is too large.
func (s FigureSize) CheckPixels() error {
	s = s.Completed()
	rows := float64((s.Panels + s.Columns - 1) / s.Columns)
	height := max(cmp.Or(s.Height, rows*s.Aspect()*s.Width/float64(s.Columns)), rows*LeastFrameHeight)
	if pixels := s.Width * height * float64(s.DPI*s.DPI); pixels > MaxPixels {
		return fmt.Errorf("a PNG of %.0f million pixels is past the limit of %.0f: lower the dpi, or use svg or pdf",
			pixels/1e6, MaxPixels/1e6)
	}
	return nil
}

// Size is that of a figure whose lengths have been checked.
func (f *Figure) Size() FigureSize {
	size := FigureSize{DPI: f.DPI, Panels: len(f.Panels), Columns: f.Columns}
	size.Width, _ = Inches(f.Width)
	size.Height, _ = Inches(f.Height)
	return size
}
