package problems

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// MaxMargin is maxⱼ cost(y, j) + uⱼ − u_y (Crammer and Singer, 2001; Taskar, Guestrin and Koller, 2003).
type MaxMargin struct {
	// Costs[y][j] is the cost of predicting j where y is true. With nil, every wrong class costs 1.
	Costs [][]float64
}

// OrdinalCosts are the distances between the classes' ranks.
func OrdinalCosts(classes int) [][]float64 {
	costs := make([][]float64, classes)
	for y := range costs {
		for j := range classes {
			costs[y] = append(costs[y], math.Abs(float64(j-y)))
		}
	}
	return costs
}

func (MaxMargin) Name() string                           { return "max-margin" }
func (MaxMargin) Classifies() bool                       { return true }
func (MaxMargin) SmoothedCurvature(s *Smoothing) float64 { return s.maxCurvature }

func (m MaxMargin) Cost(truth, other int) float64 {
	switch {
	case m.Costs != nil:
		return m.Costs[truth][other]
	case truth == other:
		return 0
	}
	return 1
}

func (m MaxMargin) Values(dst, u, b []float64) {
	for c := range chunks(dst, u, b) {
		m.addCosts(c)
		truth, top := c.buffer(0), c.class(0)
		c.takeTruths(truth, math.Inf(-1))
		c.highest(top)
		kernel.Add(top, kernel.MinusOne, truth)
		kernel.Clip(top, kernel.One, top, kernel.Zero, infinity)
	}
}

// Slopes is eⱼ − e_y for the first j at the maximum, or 0 if the maximum is 0.
func (m MaxMargin) Slopes(dst, u, b []float64) {
	for c := range chunks(dst, u, b) {
		m.addCosts(c)
		for i, truth := range c.truths {
			worst := i + c.stride*Winner(c.scores[i:][:(c.classes-1)*c.stride+1], c.stride)
			violated := c.scores[worst] > c.scores[truth]
			for j := range c.classes {
				c.scores[j*c.stride+i] = 0
			}
			if violated {
				c.scores[worst], c.scores[truth] = 1, -1
			}
		}
	}
}

func (m MaxMargin) SmoothedSlopes(dst, u, b []float64, s *Smoothing, sharpness *kernel.Lanes) {
	for c := range chunks(dst, u, b) {
		m.addCosts(c)
		s.maxSlopes(c, sharpness)
	}
}

// addCosts turns the scores into the excesses cost(y, j) + uⱼ − u_y, but for a shift that is the same for every j.
func (m MaxMargin) addCosts(c *chunk) {
	if m.Costs == nil {
		c.addToTruths(-1)
		return
	}
	scores, stride := c.scores, c.stride
	for i, truth := range c.b {
		for j, cost := range m.Costs[int(truth)] {
			scores[j*stride+i] += cost
		}
	}
}

// simplexSlopes turns the excesses t into P(e_y + sharpness·t) − e_y, where P projects onto the simplex.
func (c *chunk) simplexSlopes(sharpness *kernel.Lanes) {
	level := c.buffer(0)
	c.highest(level) // P ignores a common shift, and this one keeps the numbers small
	for j := range c.classes {
		t := c.class(j)
		kernel.Add(t, kernel.MinusOne, level)
		kernel.Clip(t, sharpness, t, outOfReach, kernel.Zero)
	}
	c.addToTruths(1)
	c.waterLevels(level)
	for j := range c.classes {
		v := c.class(j)
		kernel.Add(v, kernel.MinusOne, level)
		kernel.Clip(v, kernel.One, v, kernel.Zero, infinity)
	}
	c.addToTruths(-1)
}

// outOfReach is so far below a highest score of 0 that, even with 1 added, P gives it no weight.
var outOfReach = kernel.Splat(-3)

// waterLevels is waterLevel with a volume of 1, for each target's scores at once.
// A level that has arrived stays as it is, bit for bit, while the others go on.
func (c *chunk) waterLevels(level []float64) {
	above, sum, count := c.buffer(1), c.buffer(2), c.buffer(3)
	c.highest(level)
	kernel.Affine(level, kernel.One, level, kernel.MinusOne)
	for range c.classes - 1 { // each pass that is not the last drops a class
		clear(sum)
		clear(count)
		for j := range c.classes {
			kernel.Combine(above, kernel.One, c.class(j), kernel.MinusOne, level)
			kernel.Clip(above, sharpest, above, kernel.Zero, kernel.One)
			kernel.Add(count, kernel.One, above)
			kernel.Multiply(above, kernel.One, above, c.class(j))
			kernel.Add(sum, kernel.One, above)
		}
		kernel.Affine(sum, kernel.One, sum, kernel.MinusOne)
		kernel.Divide(sum, sum, count)
		kernel.Max(sum, sum, level)
		if slices.Equal(sum, level) {
			return
		}
		copy(level, sum)
	}
}
