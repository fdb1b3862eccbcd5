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
	// Vertex sets dst to a point of the set that minimises ⟨g, ·⟩.
	Vertex(dst, g []float64)
}

// An AxisSet has its vertices on the axes, so Frank-Wolfe needs only the gradient's best coordinate.
type AxisSet interface {
	Set
	// Reach is where on its axis the best vertex lies, given that coordinate of the gradient.
	Reach(g float64) float64
}

// Sets returns each set, with the given radius.
func Sets(radius float64) []Set {
	return []Set{L1Ball{radius}, L2Ball{radius}, Box{radius}, Simplex{radius}}
}

// L1Ball is ‖x‖₁ ≤ Radius.
type L1Ball struct{ Radius float64 }

func (L1Ball) Name() string              { return "l1-ball" }
func (s L1Ball) Reach(g float64) float64 { return -s.Radius * sign(g) }
func (s L1Ball) Vertex(dst, g []float64) { axisVertex(s, dst, g) }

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
func (s Simplex) Reach(float64) float64   { return s.Radius }
func (s Simplex) Vertex(dst, g []float64) { axisVertex(s, dst, g) }

func (s Simplex) Project(x []float64) {
	level := waterLevel(x, func(v float64) float64 { return v }, s.Radius)
	for j, v := range x {
		x[j] = max(v-level, 0)
	}
}

// axisVertex takes the lowest index on ties.
func axisVertex(s AxisSet, dst, g []float64) {
	best, lowest := 0, math.Inf(1)
	for j, v := range g {
		if score := s.Reach(v) * v; score < lowest {
			best, lowest = j, score
		}
	}
	reach := s.Reach(g[best])
	clear(dst)
	dst[best] = reach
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
