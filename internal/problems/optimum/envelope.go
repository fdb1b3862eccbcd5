package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
)

// An envelope is the Moreau envelope of the l1 term or the set, R: the least over w
// of R(w) + Σ σⱼ(vⱼ − wⱼ)²/2, at v = x + z/σ for the multipliers z.
type envelope struct {
	penalty
	intercepts          []int     // the coordinates that R leaves out
	lastDual, stiffness []float64 // z and σ
	shift               []float64 // v − centre

	level   float64   // the multiplier at which the l1 term, the l1 ball or the simplex lets a coordinate leave 0
	nearest []float64 // the best w
	dual    []float64 // the gradient, σ·(v − w): a subgradient of R at w
	// The Hessian is diag(curvatures) + normalCurvature·normal·normalᵀ.
	curvatures, normal []float64
	normalCurvature    float64

	forecast []float64 // see forecast.go
}

func newEnvelope(g penalty, d int, intercepts []int) *envelope {
	return &envelope{
		penalty: g, level: g.l1, lastDual: kernel.Make(d), stiffness: kernel.Make(d), shift: kernel.Make(d),
		nearest: kernel.Make(d), dual: kernel.Make(d), curvatures: kernel.Make(d), normal: kernel.Make(d),
		forecast: kernel.Make(d), intercepts: intercepts,
	}
}

// evaluate moves to x = centre + offset.
func (e *envelope) evaluate(centre, offset []float64) {
	for j, sigma := range e.stiffness {
		e.shift[j] = offset[j] + e.lastDual[j]/sigma
	}
	e.normalCurvature = 0
	e.prox(e, centre)
	for _, j := range e.intercepts {
		e.threshold(centre, j, 0, 0)
	}
}

// softThreshold is the prox of a term whose subgradients at 0 reach from low to high.
func (e *envelope) softThreshold(centre []float64, low, high float64) {
	for j := range centre {
		e.threshold(centre, j, low, high)
	}
}

// threshold holds coordinate j at 0 while that takes a multiplier between low and high.
func (e *envelope) threshold(centre []float64, j int, low, high float64) {
	sigma := e.stiffness[j]
	needed := sigma * (centre[j] + e.shift[j])
	if low < needed && needed < high {
		e.nearest[j], e.dual[j], e.curvatures[j], e.normal[j] = 0, needed, sigma, 0
		return
	}
	dual, side := high, 1.0
	if needed <= low {
		dual, side = low, -1
	}
	e.nearest[j], e.dual[j] = centre[j]+(e.shift[j]-dual/sigma), dual
	e.curvatures[j], e.normal[j] = 0, side
}

// box clips v to the walls. Beyond one, the multiplier is σ times the overshoot.
func (e *envelope) box(centre []float64, radius float64) {
	for j, x := range centre {
		wall := math.Copysign(radius, x+e.shift[j])
		if beyond := x - wall + e.shift[j]; beyond*wall > 0 {
			e.nearest[j], e.dual[j], e.curvatures[j] = wall, e.stiffness[j]*beyond, e.stiffness[j]
		} else {
			e.nearest[j], e.dual[j], e.curvatures[j] = x+e.shift[j], 0, 0
		}
	}
}

// face serves the l1 ball and the simplex. Both threshold at the level where the sizes of w sum to radius,
// which Michelot's method reaches from below.
func (e *envelope) face(centre []float64, radius float64, simplex bool) {
	level, inverseSum := 0.0, 0.0 // inverseSum is Σ 1/σⱼ over the coordinates that are not 0
	if simplex {
		level = math.Inf(-1)
	}
	for {
		surplus, shifts := -radius, 0.0
		inverseSum = 0
		for j, sigma := range e.stiffness {
			x, shift := centre[j], e.shift[j]
			if !simplex && x+shift < 0 {
				x, shift = -x, -shift
			}
			if sigma*(x+shift) >= level {
				surplus, shifts, inverseSum = surplus+x, shifts+shift, inverseSum+1/sigma
			}
		}
		next := (surplus + shifts) / inverseSum
		if !(next > level) {
			break
		}
		level = next
	}
	e.level = level
	low := -level
	if simplex {
		low = math.Inf(-1)
	}
	e.softThreshold(centre, low, level)
	if inverseSum > 0 && (simplex || level > 0) {
		e.normalCurvature = 1 / inverseSum
	}
}

// ball has w = σ·v/(σ + θ), and finds θ from below by Newton's method on 1/‖w‖ (Moré and Sorensen, 1983).
func (e *envelope) ball(centre []float64, radius float64) {
	theta, start := 0.0, kernel.Dot(centre, centre)-radius*radius
	const maxNewtonSteps = 100
	for range maxNewtonSteps {
		surplus, decline := 0.0, 0.0 // ‖w‖² − radius², and Σ wⱼ²/(σⱼ + θ): minus half its derivative in θ
		for j, sigma := range e.stiffness {
			inverse := 1 / (sigma + theta)
			move := (sigma*e.shift[j] - theta*centre[j]) * inverse
			w := centre[j] + move
			surplus, decline = surplus+move*(centre[j]+w), decline+w*w*inverse
			e.nearest[j], e.dual[j] = w, theta*w
			e.curvatures[j], e.normal[j] = theta*sigma*inverse, w*sigma*inverse
		}
		surplus += start
		if theta > 0 {
			e.normalCurvature = 1 / decline
		}
		squares := radius*radius + surplus
		step := surplus / (math.Sqrt(squares) + radius) / radius * squares / decline
		if !(step > eps*theta) {
			return
		}
		theta += step
	}
}

// along returns the first and second derivative in a direction.
func (e *envelope) along(direction []float64) (slope, curvature float64) {
	for j, v := range direction {
		curvature += e.curvatures[j] * v * v
	}
	across := kernel.Dot(e.normal, direction)
	return kernel.Dot(e.dual, direction), curvature + e.normalCurvature*across*across
}

// drift is how far the multipliers have moved in this round, in units of f.
func (e *envelope) drift() (sum float64) {
	for j, z := range e.dual {
		z -= e.lastDual[j]
		sum += z * z / e.stiffness[j]
	}
	return sum
}
