package problems

import (
	"math"

	"richex/internal/numeric/kernel"
)

// A Smoothing rounds off kinks over a width λ (Nesterov, 2005).
type Smoothing struct {
	Name string
	// sign is the derivative of the smoothed |t|; sharpness is 1/λ.
	sign func(dst []float64, sharpness *kernel.Lanes, t []float64)
	// ramp is that of a loss with one kink at u = b, between the slopes at the two ends of r.
	ramp          func(r kernel.Ramp, dst, u, b []float64, sharpness *kernel.Lanes)
	stepCurvature float64 // λ times the largest second derivative of the smoothed max(0, t)

	// maxSlopes turns the excesses t, however shifted, into the derivative in the scores of the smoothed maxⱼ tⱼ.
	maxSlopes    func(c *chunk, sharpness *kernel.Lanes)
	maxCurvature float64 // λ times the largest eigenvalue of its derivative
}

// Smoothings lists the smoothings.
var Smoothings = []*Smoothing{quadratic, entropic}

// SmoothingNamed returns nil for a name that is not listed, such as "".
func SmoothingNamed(name string) *Smoothing {
	for _, s := range Smoothings {
		if s.Name == name {
			return s
		}
	}
	return nil
}

var quadratic = &Smoothing{
	Name: "quadratic",
	sign: func(dst []float64, sharpness *kernel.Lanes, t []float64) {
		kernel.Clip(dst, sharpness, t, kernel.MinusOne, kernel.One)
	},
	ramp:          kernel.Ramp.Slopes,
	stepCurvature: 1,
	maxSlopes:     (*chunk).simplexSlopes,
	maxCurvature:  1,
}

var entropic = &Smoothing{
	Name: "entropic",
	sign: kernel.Tanh,
	// The slope is Tilt·b + Reach·tanh(Reach·(u − b)/λ).
	ramp: func(r kernel.Ramp, dst, u, b []float64, sharpness *kernel.Lanes) {
		residuals(dst, u, b)
		kernel.Tanh(dst, kernel.Scaled(r.Reach, sharpness), dst)
		kernel.Combine(dst, kernel.Splat(r.Reach), dst, kernel.Splat(r.Tilt), b)
	},
	stepCurvature: 0.25,
	maxSlopes:     (*chunk).softmaxSlopes,
	maxCurvature:  0.5,
}

// sharpest turns quadratic smoothing into the subgradient, with sign(0) = 0.
var sharpest = kernel.Splat(math.MaxFloat64)
