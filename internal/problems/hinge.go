package problems

import "richex/internal/numeric/kernel"

// Hinge is max(0, 1 − b·u).
type Hinge struct{}

func (Hinge) Name() string                           { return "hinge" }
func (Hinge) Classifies() bool                       { return true }
func (Hinge) Sides(b float64) (low, high float64)    { return min(-b, 0), max(-b, 0) }
func (Hinge) SmoothedCurvature(s *Smoothing) float64 { return s.stepCurvature }

// Values uses that 1 − b·u is −b·(u − b), as b² = 1.
func (Hinge) Values(dst, u, b []float64) {
	residuals(dst, u, b)
	kernel.Multiply(dst, kernel.MinusOne, b, dst)
	kernel.Clip(dst, kernel.One, dst, kernel.Zero, infinity)
}

// hingeRamp runs between 0 and −b.
var hingeRamp = kernel.Ramp{Tilt: -0.5, Reach: 0.5}

func (Hinge) Ramp() (kernel.Ramp, *kernel.Lanes) { return hingeRamp, sharpest }
func (h Hinge) Slopes(dst, u, b []float64)       { rampSlopes(h, dst, u, b) }

func (Hinge) SmoothedSlopes(dst, u, b []float64, s *Smoothing, sharpness *kernel.Lanes) {
	s.ramp(hingeRamp, dst, u, b, sharpness)
}
