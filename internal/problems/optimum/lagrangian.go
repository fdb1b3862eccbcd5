package optimum

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
)

// A lagrangian is the augmented Lagrangian of f at the point x = centre + offset: the loss and the penalty with their
// kinks rounded off around the multipliers (Rockafellar, 1976). Its stiffness is the penalty parameter σ.
// Keeping centre and offset apart lets stiff terms see steps far below the rounding of x.
type lagrangian struct {
	*model
	centre, offset []float64
	stiffness      float64 // in units of the typical curvature
	loss           *lossTerm
	envelope       *envelope // nil without an l1 term or a set
	gradient       []float64
	noise          []float64 // the rounding in gradient
	ratios         []float64 // scratch for excess
}

func newLagrangian(m *model) *lagrangian {
	lg := &lagrangian{
		model: m, stiffness: 1, loss: newLossTerm(m),
		offset: kernel.Make(m.d), gradient: kernel.Make(m.d), noise: kernel.Make(m.d), ratios: kernel.Make(m.d),
	}
	if m.penalty.prox != nil {
		lg.envelope = newEnvelope(m.penalty, m.d, m.intercepts)
	}
	return lg
}

// isSmooth reports whether f is smooth and has no set, so that Newton's method needs no multipliers.
func (lg *lagrangian) isSmooth() bool { return lg.envelope == nil && !lg.kinked }

// recentre starts a round at x, with the latest multipliers. The loss must hold A·x, as assess leaves it.
func (lg *lagrangian) recentre(x []float64) {
	lg.centre = x
	clear(lg.offset)
	lg.keepMultipliers()
	lg.loss.recentre(lg.stiffness)
	if e := lg.envelope; e != nil {
		copy(e.forecast, e.dual)
		for j, c := range lg.meanSquares {
			e.stiffness[j] = lg.stiffness * (lg.loss.typicalCurvature*c + lg.l2[j])
		}
		e.evaluate(lg.centre, lg.offset)
	}
}

// keepMultipliers marks the latest multipliers as those from which a round, or a repair, starts.
func (lg *lagrangian) keepMultipliers() {
	copy(lg.loss.lastDual, lg.loss.slopes)
	if e := lg.envelope; e != nil {
		copy(e.lastDual, e.dual)
	}
}

// feasible returns the point of the set that the current one stands for, with exact zeros.
func (lg *lagrangian) feasible() []float64 {
	x := kernel.Make(lg.d)
	if lg.envelope == nil {
		return floats.AddTo(x, lg.centre, lg.offset)
	}
	copy(x, lg.envelope.nearest)
	lg.penalty.restore(x)
	return x
}

// differentiate sets the gradient and its noise from the loss's slopes, whose own error is slopeError.
// The gradient is Aᵀ·slopes/n + l2·x + the envelope's. It returns the gradient's size in units of its noise.
func (lg *lagrangian) differentiate(slopeError float64) (excess float64) {
	lg.p.Stack().MulTransposed(lg.pool, lg.gradient, lg.loss.slopes)
	lg.work += lg.pass
	sumError := lg.sumError()
	for j, c := range lg.meanSquares {
		ridge, dual := lg.l2[j]*(lg.centre[j]+lg.offset[j]), 0.0
		if lg.envelope != nil {
			dual = lg.envelope.dual[j]
		}
		lg.gradient[j] = lg.gradient[j]/float64(lg.n) + ridge + dual
		lg.noise[j] = math.Sqrt(c)*(sumError*lg.loss.slopeSize+slopeError) +
			2*eps*(math.Abs(ridge)+math.Abs(dual)) + tiny
	}
	lg.removeShift(lg.gradient)
	return lg.excess(lg.gradient)
}

// excess is √mean((gⱼ/noiseⱼ)²): the size of g in units of the gradient's noise.
func (lg *lagrangian) excess(g []float64) float64 {
	kernel.Divide(lg.ratios, g, lg.noise)
	return kernel.Norm(lg.ratios) / math.Sqrt(float64(lg.d))
}

// drift is how far the multipliers have moved in this round, in units of f, beyond what the centre's rounding explains.
func (lg *lagrangian) drift() float64 {
	productError := 10 * eps * (lg.loss.targetSize + lg.termSize(lg.centre)) // a generous bound on the rounding in aᵢ·x
	drift := lg.loss.drift() - lg.stiffness*lg.loss.typicalCurvature*productError*productError
	if lg.envelope != nil {
		drift += lg.envelope.drift()
	}
	return drift
}

// steepness is the gradient's size as a share of what it would be if its terms did not cancel:
// rms(gⱼ/√cⱼ)/rms(slopes), for the columns' mean squares c.
func (lg *lagrangian) steepness() float64 {
	sum := 0.0
	for j, g := range lg.gradient {
		sum += g * g / lg.meanSquares[j]
	}
	return min(math.Sqrt(sum/float64(lg.d))/(lg.loss.slopeSize+tiny), 1)
}

// leastDamping keeps the gradient's noise from carrying x far along directions that A ignores.
// There the step is noise/damping, which this holds to a quarter of the size of the scores.
func (lg *lagrangian) leastDamping() float64 {
	l := lg.loss
	return 4*lg.sumError()*l.slopeSize/(l.targetSize+lg.termSize(lg.centre)+lg.termSize(lg.offset)) + minDamping*l.typicalCurvature
}
