package problems

import (
	"math"

	"richex/internal/numeric/kernel"
)

// Absolute is |u − b|.
type Absolute struct{}

func (Absolute) Name() string                         { return "absolute" }
func (Absolute) Classifies() bool                     { return false }
func (Absolute) Sides(float64) (low, high float64)    { return -1, 1 }
func (Absolute) SmoothedCurvature(*Smoothing) float64 { return 1 }

func (Absolute) Values(dst, u, b []float64) {
	for i := range dst {
		dst[i] = math.Abs(u[i] - b[i])
	}
}

var signRamp = kernel.Ramp{Reach: 1}

func (Absolute) Ramp() (kernel.Ramp, *kernel.Lanes) { return signRamp, sharpest }
func (a Absolute) Slopes(dst, u, b []float64)       { rampSlopes(a, dst, u, b) }

func (Absolute) SmoothedSlopes(dst, u, b []float64, s *Smoothing, sharpness *kernel.Lanes) {
	s.ramp(signRamp, dst, u, b, sharpness)
}
