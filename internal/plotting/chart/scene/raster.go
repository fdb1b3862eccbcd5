package scene

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/vector"
)

// A raster is a picture laid out as PNG's rows: a zero, then each pixel's red, green and blue.
type raster struct {
	width, height int
	scale         float64 // pixels in a point
	rows          []byte

	cover      []uint8 // of each pixel by the line being stroked; zero between lines
	covered    []image.Point
	outline    vector.Rasterizer
	mask       []uint8
	compressor *zlib.Writer
}

func (r *raster) reset(width, height, scale float64) {
	r.width, r.height, r.scale = int(math.Round(width*scale)), int(math.Round(height*scale)), scale
	stride := 1 + 3*r.width
	r.rows, r.cover = resize(r.rows, stride*r.height), resize(r.cover, r.width*r.height)
	for i := range stride {
		r.rows[i] = 255
	}
	r.rows[0] = 0
	for y := 1; y < r.height; y++ {
		copy(r.rows[y*stride:], r.rows[:stride])
	}
}

func resize(buffer []byte, n int) []byte { return slices.Grow(buffer[:0], n)[:n] }

func (r *raster) blend(x, y int, c color.NRGBA, cover uint8) {
	pixel := r.rows[y*(1+3*r.width)+1+3*x:][:3]
	alpha := int32(cover) * int32(c.A) * 258 >> 8 // of 2¹⁶
	pixel[0] += uint8(((int32(c.R)-int32(pixel[0]))*alpha + 1<<15) >> 16)
	pixel[1] += uint8(((int32(c.G)-int32(pixel[1]))*alpha + 1<<15) >> 16)
	pixel[2] += uint8(((int32(c.B)-int32(pixel[2]))*alpha + 1<<15) >> 16)
}

// stroke touches only the pixels near the line, where filling its outline would visit all of its bounding box.
func (r *raster) stroke(s shape) {
	radius := float64(s.width) * r.scale / 2
	dash, left := 0, math.Inf(1)
	if len(s.dashes) > 0 {
		left = float64(s.dashes[0])
	}
	for i, to := range s.points[1:] {
		from := s.points[i]
		for {
			end, length := to, math.Hypot(to.x-from.x, to.y-from.y)
			if length > left {
				end = point{from.x + (to.x-from.x)*left/length, from.y + (to.y-from.y)*left/length}
			}
			if dash%2 == 0 {
				r.segment(from.x*r.scale, from.y*r.scale, end.x*r.scale, end.y*r.scale, radius)
			}
			left -= length
			if !(left < 0) {
				break
			}
			dash++
			from, left = end, float64(s.dashes[dash%len(s.dashes)])
		}
	}
	for _, p := range r.covered {
		cover := &r.cover[p.Y*r.width+p.X]
		r.blend(p.X, p.Y, s.colour, *cover)
		*cover = 0
	}
	r.covered = r.covered[:0]
}

// segment covers each pixel by how far its centre lies within radius + 1/2 of the segment.
func (r *raster) segment(x0, y0, x1, y1, radius float64) {
	dx, dy, reach := x1-x0, y1-y0, radius+0.5
	inverse := 1 / max(dx*dx+dy*dy, 1e-12)
	for y := max(int(min(y0, y1)-reach), 0); y <= min(int(max(y0, y1)+reach), r.height-1); y++ {
		v := float64(y) + 0.5 - y0
		first, last := 0.0, dx // of the part of the segment that is within reach of this row
		if dy != 0 {
			first, last = dx*unit((v-reach)/dy), dx*unit((v+reach)/dy)
		}
		row := r.cover[y*r.width:][:r.width]
		for x, end := max(int(x0+min(first, last)-reach), 0), min(int(x0+max(first, last)+reach), r.width-1); x <= end; x++ {
			u := float64(x) + 0.5 - x0
			t := unit((u*dx + v*dy) * inverse)
			cover := uint8(255 * unit(reach-math.Sqrt((u-t*dx)*(u-t*dx)+(v-t*dy)*(v-t*dy))))
			if cover > row[x] {
				if row[x] == 0 {
					r.covered = append(r.covered, image.Pt(x, y))
				}
				row[x] = cover
			}
		}
	}
}

// unit clamps t to [0, 1].
func unit(t float64) float64 {
	if t < 0 {
		return 0
	}
	if t > 1 {
		return 1
	}
	return t
}

func (r *raster) fill(s shape) {
	low, high := s.points[0], s.points[0]
	for _, p := range s.points {
		low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
	}
	r.paint(low, high, s.colour, func(place func(point) (x, y float32)) {
		r.outline.MoveTo(place(s.points[0]))
		for _, p := range s.points[1:] {
			r.outline.LineTo(place(p))
		}
	})
}

func (r *raster) write(fonts *fonts, s shape) {
	pieces, width := fonts.set(s.label.spans, s.label.size)
	onPage, size := s.placer(width), s.label.size
	r.paint(onPage(-size/3, -size/2), onPage(width+size/3, 1.2*size), s.colour, func(place func(point) (x, y float32)) {
		for _, piece := range pieces {
			for _, c := range fonts.outline(piece, onPage) {
				r.trace(c, place)
			}
		}
	})
}

func (r *raster) trace(c curve, place func(point) (x, y float32)) {
	x0, y0 := place(c.points[0])
	x1, y1 := place(c.points[1])
	x2, y2 := place(c.points[2])
	switch c.op {
	case sfnt.SegmentOpMoveTo:
		r.outline.MoveTo(x0, y0)
	case sfnt.SegmentOpLineTo:
		r.outline.LineTo(x0, y0)
	case sfnt.SegmentOpQuadTo:
		r.outline.QuadTo(x0, y0, x1, y1)
	case sfnt.SegmentOpCubeTo:
		r.outline.CubeTo(x0, y0, x1, y1, x2, y2)
	}
}

// paint fills what trace outlines between two opposite corners.
func (r *raster) paint(a, b point, c color.NRGBA, trace func(place func(point) (x, y float32))) {
	box := image.Rect(int(a.x*r.scale), int(a.y*r.scale), int(b.x*r.scale), int(b.y*r.scale)).Inset(-2)
	box = box.Intersect(image.Rect(0, 0, r.width, r.height))
	if box.Empty() {
		return
	}
	r.outline.Reset(box.Dx(), box.Dy())
	trace(func(p point) (x, y float32) {
		return float32(p.x*r.scale - float64(box.Min.X)), float32(p.y*r.scale - float64(box.Min.Y))
	})
	r.outline.ClosePath()
	r.outline.DrawOp = draw.Src
	r.mask = resize(r.mask, box.Dx()*box.Dy())
	r.outline.Draw(&image.Alpha{Pix: r.mask, Stride: box.Dx(), Rect: r.outline.Bounds()}, r.outline.Bounds(), image.Opaque, image.Point{})
	for y := range box.Dy() {
		for x, cover := range r.mask[y*box.Dx():][:box.Dx()] {
			if cover != 0 {
				r.blend(box.Min.X+x, box.Min.Y+y, c, cover)
			}
		}
	}
}
