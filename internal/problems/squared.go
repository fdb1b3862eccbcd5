package problems

import (
	"math"

	"richex/internal/numeric/kernel"
)

// Squared is (u − b)²/2.
type Squared struct{}

func (Squared) Name() string          { return "squared" }
func (Squared) Classifies() bool      { return false }
func (Squared) MaxCurvature() float64 { return 1 }

func (Squared) Values(dst, u, b []float64) {
	residuals(dst, u, b)
	kernel.Multiply(dst, half, dst, dst)
}

func (s Squared) Slopes(dst, u, b []float64) { rampSlopes(s, dst, u, b) }
func (Squared) Ramp() (kernel.Ramp, *kernel.Lanes) {
	return kernel.Ramp{Reach: math.Inf(1)}, kernel.One
}

func (Squared) Curvatures(dst, _, _ []float64) {
	for i := range dst {
		dst[i] = 1
	}
}

func (Squared) Conjugate(s, b float64) float64 { return s * (b + s/2) }
