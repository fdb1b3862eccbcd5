package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A placedGuide is a guide's line and label on the page.
type placedGuide struct {
	line  []vg.Point
	label tag
}

var guideDashes = []vg.Length{3.5, 3}

// The white space, in points, between other ink and the middle of a guide's line, or the box of its label.
const lineClearance, labelClearance = 1.8, 1

// paintGuides draws each guide where its label touches nothing. Those that must be drawn choose first.
func (d *panel) paintGuides() {
	if len(d.Guides) == 0 {
		return
	}
	taken := d.ink()
	for _, optional := range []bool{false, true} {
		for _, g := range d.Guides {
			if g.Optional != optional {
				continue
			}
			if placed, found := d.place(g, taken); found {
				d.paintGuide(placed, d.Series[g.Series])
				taken.bold = append(taken.bold, obstacle{points: placed.line})
				taken.labels = append(taken.labels, filled(placed.label.box()))
			}
		}
	}
}

// An ink is what a panel holds already. A guide's label avoids all of it, but its line may cross what is faint.
type ink struct{ labels, bold, faint obstacles }

func (d *panel) ink() (taken ink) {
	for _, s := range d.Series {
		for _, line := range d.lines(s) {
			o := obstacle{line, d.lineStyle(s).Width / 2}
			if s.Thin {
				taken.faint = append(taken.faint, o)
			} else {
				taken.bold = append(taken.bold, o)
			}
		}
		for at, m := range d.marks(s) {
			taken.faint = append(taken.faint, obstacle{[]vg.Point{at, at}, m.radius + m.edge/2})
		}
	}
	if d.showsFloor() {
		taken.labels = obstacles{filled(d.floorTag().box())}
	}
	return taken
}

func (d *panel) paintGuide(g placedGuide, s Series) {
	d.scene.Class = "guide " + s.class
	d.frame.StrokeLines(draw.LineStyle{Color: s.colour(), Width: d.fontSize / 13, Dashes: guideDashes}, g.line)
	g.label.paint(d.frame)
	d.placedGuides = append(d.placedGuides, g)
}

// place finds the first line that touches no curve or label, and has room for its own label beside it.
// A guide that is not Optional may cross curves if it has to, and its label moves as far away as it must.
func (d *panel) place(g Guide, taken ink) (placedGuide, bool) {
	const nearest, stride = 2 * labelClearance, 4 // points between the line and the label
	lines, farthest := d.guideLines(g), vg.Length(nearest)
	for _, avoided := range []obstacles{taken.labels, taken.bold} {
		clearOf := slices.DeleteFunc(slices.Clone(lines), avoided.touch)
		if len(clearOf) > 0 || g.Optional {
			lines = clearOf
		}
	}
	if len(lines) == 0 {
		return placedGuide{}, false
	}
	if !g.Optional {
		farthest = max(d.frame.Size().X, d.frame.Size().Y)
	}
	label := tag{text: g.Label, style: d.style(0.9, d.Series[g.Series].colour(), draw.XLeft)}
	size, all := label.box().Size(), slices.Concat(taken.labels, taken.bold, taken.faint)
	for gap := vg.Length(nearest); gap <= farthest; gap += stride {
		for _, line := range lines {
			for _, label.corner = range d.cornersBeside(line, size, gap) {
				room := grown(label.box(), labelClearance)
				if !(obstacle{points: line}).enters(room) && !all.enter(room) {
					return placedGuide{line, label}, true
				}
			}
		}
	}
	label.corner = d.cornersBeside(lines[0], size, nearest)[0] // there is no room for it
	return placedGuide{lines[0], label}, !g.Optional
}

// cornersBeside lists the bottom left corners of boxes that lie a gap away from a line, held inside the frame.
// The best come first: above the line's middle, then towards its ends, then below it, and last beyond its ends.
func (d *panel) cornersBeside(line []vg.Point, size vg.Point, gap vg.Length) (places []vg.Point) {
	from, to := line[0], line[1]
	above, below := vg.Point{X: gap / 2, Y: gap}, vg.Point{X: -size.X - gap/2, Y: -size.Y - gap}
	if to.Y > from.Y {
		above.X, below.X = below.X, above.X
	}
	for _, side := range []vg.Point{above, below} {
		for _, along := range []vg.Length{0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1, 1, 0} {
			places = append(places, from.Add(to.Sub(from).Scale(along)).Add(side))
		}
	}
	places = append(places, to.Add(vg.Point{X: gap, Y: -size.Y / 2}), from.Sub(vg.Point{X: size.X + gap, Y: size.Y / 2}))
	inside := grown(d.frame.Rectangle, -labelClearance)
	for i, p := range places {
		places[i].X = max(min(p.X, inside.Max.X-size.X), inside.Min.X)
		places[i].Y = max(min(p.Y, inside.Max.Y-size.Y), inside.Min.Y)
	}
	return places
}

// guideLines lists where a guide may lie: on all its stretch or a part, above its series or below it.
func (d *panel) guideLines(g Guide) (lines [][]vg.Point) {
	const shortest = 12 // points
	at := func(share float64) float64 { return g.From * math.Pow(g.To/g.From, share) }
	for _, part := range [][2]float64{{0, 1}, {0.4, 1}, {0, 0.6}} {
		for _, side := range []float64{1, -1} {
			shortened := g
			shortened.From, shortened.To = at(part[0]), at(part[1])
			clipped := d.frame.ClipLinesXY(d.guideLine(shortened, side))
			if len(clipped) > 0 && len(clipped[0]) == 2 && distance(clipped[0][0], clipped[0][1]) >= shortest {
				lines = append(lines, clipped[0])
			}
		}
	}
	return lines
}

// guideLine lays the guide clear of its series' points: above them if side is 1, and below if it is −1.
func (d *panel) guideLine(g Guide, side float64) []vg.Point {
	const clearance, rounding = 4.5, 1e-9
	height := math.Inf(-1) // side × log y at From
	s := d.Series[g.Series]
	for i, x := range s.X {
		if x >= g.From*(1-rounding) && x <= g.To*(1+rounding) && s.Y[i] > 0 {
			height = max(height, side*(math.Log(s.Y[i])-g.Slope*math.Log(x/g.From)))
		}
	}
	start := math.Exp(side * height)
	from, to := d.locate(g.From, start), d.locate(g.To, start*math.Pow(g.To/g.From, g.Slope))
	length := distance(from, to)
	if !(length > 0) {
		return nil
	}
	aside := vg.Point{X: from.Y - to.Y, Y: to.X - from.X}.Scale(vg.Length(side * clearance / length))
	return []vg.Point{from.Add(aside), to.Add(aside)}
}
