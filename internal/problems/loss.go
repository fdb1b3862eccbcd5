package problems

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// Losses lists the losses that take one score. Each is Smooth or Kinked.
var Losses = []Loss{
	Squared{},
	Logistic{},
	Hinge{},
	Absolute{},
	Huber{},
}

// AllLosses lists every loss that a config can name.
func AllLosses() []Loss { return slices.Concat(Losses, MulticlassLosses) }

// LossNamed returns nil for a name that is not listed.
func LossNamed(name string) Loss {
	for _, loss := range AllLosses() {
		if loss.Name() == name {
			return loss
		}
	}
	return nil
}

// HasBoundedSlope reports whether the loss grows only linearly, as it does far from the target on both sides.
func HasBoundedSlope(loss Loss) bool {
	if IsMulticlass(loss) { // its slopes are differences of probabilities
		return true
	}
	const far = 1e100
	slopes := []float64{-far, far}
	loss.Slopes(slopes, slopes, []float64{1, 1})
	return slopes[1]-slopes[0] < math.Sqrt(far)
}

// A Loss compares predictions u with targets b, element by element unless it is Multiclass. dst may be u.
type Loss interface {
	Name() string
	// Classifies reports whether the targets are labels: ±1, or ranks for a Multiclass loss.
	Classifies() bool
	Values(dst, u, b []float64)
	// Slopes sets dst to the derivative in u, or at a kink to the subgradient nearest 0.
	Slopes(dst, u, b []float64)
}

// A Curved loss has a Lipschitz derivative.
type Curved interface {
	Loss
	// MaxCurvature is c in L = c·σ + l2.
	MaxCurvature() float64
}

// A Smoothable loss has kinks that a Smoothing rounds off.
type Smoothable interface {
	Loss
	// SmoothedSlopes is Slopes after smoothing; sharpness is 1/λ.
	SmoothedSlopes(dst, u, b []float64, s *Smoothing, sharpness *kernel.Lanes)
	// SmoothedCurvature is λ times the largest second derivative after smoothing.
	SmoothedCurvature(s *Smoothing) float64
}

// A Smooth loss is a Curved loss of one score.
type Smooth interface {
	Curved
	// Curvatures sets dst to the second derivative in u.
	Curvatures(dst, u, b []float64)
	// Conjugate is sup over u of s·u − loss(u, b), for s in the closure of the slopes' range.
	Conjugate(s, b float64) float64
}

// A Kinked loss is max(low·(u − b), high·(u − b)).
type Kinked interface {
	Smoothable
	Sides(b float64) (low, high float64)
}

// A Ramped loss has a slope that is a kernel.Ramp of that sharpness.
type Ramped interface {
	Loss
	Ramp() (ramp kernel.Ramp, sharpness *kernel.Lanes)
}

func rampSlopes(loss Ramped, dst, u, b []float64) {
	ramp, sharpness := loss.Ramp()
	ramp.Slopes(dst, u, b, sharpness)
}

// residuals sets dst = u − b.
func residuals(dst, u, b []float64) { kernel.Combine(dst, kernel.One, u, kernel.MinusOne, b) }

var (
	half     = kernel.Splat(0.5)
	infinity = kernel.Splat(math.Inf(1))
)
