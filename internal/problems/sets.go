package problems

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Set is a convex, compact feasible set.
type Set interface {
	Name() string
	// Project moves x to the nearest point of the set.
	Project(x []float64)
	// Vertex sets dst to a point of the set that minimises ⟨g, ·⟩. dst may be g.
	Vertex(dst, g []float64)
}

// An AxisSet has its vertices on the axes, so Frank-Wolfe needs only the gradient's best coordinate.
type AxisSet interface {
	Set
	// Merit is −⟨g, v⟩/radius for the best vertex v on an axis, given g's coordinate on it.
	Merit(g float64) float64
	// BestAxis returns the first axis of highest merit, and the vertex's coordinate on it.
	BestAxis(g []float64) (axis int, reach float64)
}

// Sets returns each set, with the given radius.
func Sets(radius float64) []Set {
	return []Set{L1Ball{radius}, L2Ball{radius}, Box{radius}, Simplex{radius}}
}

// L1Ball is ‖x‖₁ ≤ Radius.
type L1Ball struct{ Radius float64 }

func (L1Ball) Name() string              { return "l1-ball" }
func (L1Ball) Merit(g float64) float64   { return math.Abs(g) }
func (s L1Ball) Vertex(dst, g []float64) { axisVertex(s, dst, g) }

func (s L1Ball) BestAxis(g []float64) (axis int, reach float64) {
	highest := 0.0
	for j, v := range g {
		if s.Merit(v) > highest {
			axis, highest = j, s.Merit(v)
		}
	}
	return axis, -s.Radius * sign(g[axis])
}

func (s L1Ball) Project(x []float64) {
	if floats.Norm(x, 1) <= s.Radius {
		return
	}
	level := waterLevel(x, math.Abs, s.Radius)
	for j, v := range x {
		x[j] = sign(v) * max(math.Abs(v)-level, 0)
	}
}

// L2Ball is ‖x‖₂ ≤ Radius.
type L2Ball struct{ Radius float64 }

func (L2Ball) Name() string { return "l2-ball" }

func (s L2Ball) Project(x []float64) {
	if norm := floats.Norm(x, 2); norm > s.Radius {
		floats.Scale(s.Radius/norm, x)
	}
}

func (s L2Ball) Vertex(dst, g []float64) {
	norm := max(floats.Norm(g, 2), math.SmallestNonzeroFloat64) // a zero gradient gives the centre
	for j, v := range g {
		dst[j] = -s.Radius * (v / norm)
	}
}

// Box is |x_j| ≤ Radius for every j.
type Box struct{ Radius float64 }

func (Box) Name() string { return "box" }

func (s Box) Project(x []float64) {
	for j, v := range x {
		x[j] = min(max(v, -s.Radius), s.Radius)
	}
}

func (s Box) Vertex(dst, g []float64) {
	for j, v := range g {
		dst[j] = -s.Radius * sign(v)
	}
}

// Simplex is x ≥ 0 with Σx = Radius.
type Simplex struct{ Radius float64 }

func (Simplex) Name() string              { return "simplex" }
func (Simplex) Merit(g float64) float64   { return -g }
func (s Simplex) Vertex(dst, g []float64) { axisVertex(s, dst, g) }

func (s Simplex) BestAxis(g []float64) (axis int, reach float64) { return floats.MinIdx(g), s.Radius }

func (s Simplex) Project(x []float64) {
	level := waterLevel(x, func(v float64) float64 { return v }, s.Radius)
	for j, v := range x {
		x[j] = max(v-level, 0)
	}
}

func axisVertex(s AxisSet, dst, g []float64) {
	axis, reach := s.BestAxis(g)
	clear(dst)
	dst[axis] = reach
}

// waterLevel solves Σ max(height(x_j) − level, 0) = volume by Michelot's method, which rises to it in a few passes.
func waterLevel(x []float64, height func(float64) float64, volume float64) float64 {
	for level := math.Inf(-1); ; {
		sum, count := 0.0, 0
		for _, v := range x {
			if h := height(v); h > level {
				sum, count = sum+h, count+1
			}
		}
		next := (sum - volume) / float64(count)
		if !(next > level) {
			return level
		}
		level = next
	}
}

func sign(v float64) float64 {
	if v == 0 {
		return 0
	}
	return math.Copysign(1, v)
}
