package problems

import (
	"math"

	"richex/internal/numeric/kernel"
)

// Huber is r²/2 for a residual r = u − b up to 1 in size, and |r| − 1/2 beyond (Huber, 1964).
type Huber struct{}

func (Huber) Name() string          { return "huber" }
func (Huber) Classifies() bool      { return false }
func (Huber) MaxCurvature() float64 { return 1 }

func (Huber) Values(dst, u, b []float64) {
	for i := range dst {
		r := math.Abs(u[i] - b[i])
		inner := min(r, 1)
		dst[i] = inner * (r - inner/2)
	}
}

func (Huber) Ramp() (kernel.Ramp, *kernel.Lanes) { return signRamp, kernel.One }
func (h Huber) Slopes(dst, u, b []float64)       { rampSlopes(h, dst, u, b) }

func (Huber) Curvatures(dst, u, b []float64) {
	for i := range dst {
		if math.Abs(u[i]-b[i]) <= 1 {
			dst[i] = 1
		} else {
			dst[i] = 0
		}
	}
}

func (Huber) Conjugate(s, b float64) float64 { return s * (b + s/2) }
