package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A panel is one pair of axes with its ends settled.
type panel struct {
	Figure
	*sheet
	x, y     scale
	frame    draw.Canvas // the area inside the axes
	borrowsY bool        // its left neighbour labels the y axis for both

	placedGuides []placedGuide // those that were painted
}

// newPanels settles the axes of a figure's panels. Their frames are provisional: enough to tell what they show.
func newPanels(f *Figure) (panels []*panel) {
	for _, part := range f.Axes() {
		p := &panel{Figure: *part, x: newScale(part.X), y: newScale(part.Y)}
		p.Series = slices.Clone(p.Series)
		if len(f.Panels) == 0 {
			p.Subtitle = "" // which heads the whole figure
		}
		p.frame.Max = vg.Point{X: 400, Y: 300}
		p.includeCurves()
		panels = append(panels, p)
	}
	share(panels)
	for _, p := range panels {
		p.includeBaselines()
		p.includeFloor()
	}
	share(panels)
	for _, p := range panels {
		p.x.settle(xMargin)
		p.y.settle(yMargin)
		p.widenBuried()
	}
	return panels
}

// The room left at each end of an axis, as a share of what it spans.
const xMargin, yMargin = 0.02, 0.04

// share makes the axes of each group span the same values.
func share(panels []*panel) {
	for _, p := range panels {
		for _, other := range panels {
			if p.X.Group != "" && p.X.Group == other.X.Group {
				p.x.join(other.x)
			}
			if p.Y.Group != "" && p.Y.Group == other.Y.Group {
				p.y.join(other.y)
			}
		}
	}
}

// extent is what the axes must span to show a series, within the range that is fixed for x.
func (d *panel) extent(s Series) (xs, ys scale) {
	const runawayRise = 10
	xs, ys = newScale(d.X), newScale(d.Y)
	for i := range s.X {
		x, y := d.X.position(s.X[i]), d.Y.position(s.Y[i])
		if s.Backdrop || math.IsNaN(x) || math.IsNaN(y) && s.mark(i) != Diverged {
			continue
		}
		xs.include(x)
		outOfRange := x < xs.end(d.X.Range.Min) || x > xs.end(d.X.Range.Max)
		if outOfRange || s.mark(i) == Diverged || s.Runaway && s.Y[i] > runawayRise*s.Y[0] {
			continue
		}
		ys.include(y)
		if s.Low != nil {
			ys.include(d.Y.position(s.Low[i]))
			ys.include(d.Y.position(s.High[i]))
		}
	}
	return xs, ys
}

func (d *panel) includeCurves() {
	for _, s := range d.Series {
		if !s.Baseline {
			xs, ys := d.extent(s)
			d.x.join(xs)
			d.y.join(ys)
		}
	}
}

// includeBaselines widens x for the parts of baselines that are level with the curves.
// It widens y only for a baseline that would just be missed, or if there are no curves.
func (d *panel) includeBaselines() {
	const nearby = 0.25 // of the span
	curves := d.y
	reach := nearby * (curves.high - curves.low)
	for _, s := range d.Series {
		if !s.Baseline {
			continue
		}
		switch _, ys := d.extent(s); {
		case curves.low > curves.high:
			d.y.join(ys)
		case ys.high < curves.low && ys.high >= curves.low-reach:
			d.y.include(ys.high)
		case ys.low > curves.high && ys.low <= curves.high+reach:
			d.y.include(ys.low)
		}
		for i := range s.X {
			if d.y.holds(d.Y.position(s.Y[i])) {
				d.x.include(d.X.position(s.X[i]))
			}
		}
	}
}

// The floor is shown if a curve comes within so many decades of it, and takes this share of the axis for its label.
const floorReach, floorRoom = 2, 0.04

func (d *panel) includeFloor() {
	if floor := d.Y.position(d.Floor); d.Y.Log && d.y.low < floor+floorReach {
		d.y.include(floor - max(floorRoom*(d.y.high-floor), 0.1))
	}
}

func (d *panel) widenBuried() {
	for i := len(d.Series) - 1; i > 0; i-- {
		for j, below := range d.Series[:i] {
			if d.covers(d.Series[i], below) {
				d.Series[j].buried = max(below.buried, d.Series[i].buried+1)
			}
		}
	}
}

// covers reports whether a solid line stays near another, and hides it at the last quarter of its points.
// On a linear axis, curves that converge always end so.
func (d *panel) covers(top, below Series) bool {
	const thickness, near = 0.005, 0.05 // as shares of the axis
	bothSolid := top.Dash == Solid && below.Dash == Solid
	if !d.Y.Log || !bothSolid || top.Thin || len(below.X) == 0 || 2*len(top.X) < len(below.X) {
		return false
	}
	for back := 1; back <= min(len(top.X), len(below.X)); back++ {
		i, j := len(top.X)-back, len(below.X)-back
		apart := math.Abs(d.y.share(d.Y.position(top.Y[i])) - d.y.share(d.Y.position(below.Y[j])))
		if top.X[i] != below.X[j] || !(apart < near) || 4*back <= len(below.X) && apart > thickness {
			return false
		}
	}
	return true
}
