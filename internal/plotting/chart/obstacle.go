package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An obstacle is ink that guides keep away from: all within a radius of a polyline.
type obstacle struct {
	points []vg.Point
	radius vg.Length
}

type obstacles []obstacle

// filled is an obstacle that covers a box, such as that of a label.
func filled(box vg.Rectangle) obstacle {
	radius := min(box.Size().X, box.Size().Y) / 2
	core := grown(box, -radius)
	return obstacle{[]vg.Point{core.Min, core.Max}, radius}
}

func grown(box vg.Rectangle, by vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: box.Min.Sub(vg.Point{X: by, Y: by}), Max: box.Max.Add(vg.Point{X: by, Y: by})}
}

// enters reports whether any of the ink lies in a box. The pen counts as square.
func (o obstacle) enters(box vg.Rectangle) bool {
	area := draw.Canvas{Rectangle: grown(box, o.radius)}
	for i := range len(o.points) - 1 {
		a, b := o.points[i], o.points[i+1]
		near := max(a.X, b.X) >= area.Min.X && min(a.X, b.X) <= area.Max.X &&
			max(a.Y, b.Y) >= area.Min.Y && min(a.Y, b.Y) <= area.Max.Y
		if near && len(area.ClipLinesXY(o.points[i:i+2])) > 0 {
			return true
		}
	}
	return false
}

func (list obstacles) enter(box vg.Rectangle) bool {
	return slices.ContainsFunc(list, func(o obstacle) bool { return o.enters(box) })
}

// touch reports whether any obstacle comes within lineClearance of a segment.
func (list obstacles) touch(segment []vg.Point) bool {
	from, to := segment[0], segment[1]
	length := vg.Length(distance(from, to))
	along := to.Sub(from).Scale(1 / length)
	strip := vg.Rectangle{Min: vg.Point{Y: -lineClearance}, Max: vg.Point{X: length, Y: lineClearance}}
	return slices.ContainsFunc(list, func(o obstacle) bool {
		turned := obstacle{make([]vg.Point, len(o.points)), o.radius} // so that the segment runs level from the origin
		for i, p := range o.points {
			p = p.Sub(from)
			turned.points[i] = vg.Point{X: p.Dot(along), Y: p.Y*along.X - p.X*along.Y}
		}
		return turned.enters(strip)
	})
}
