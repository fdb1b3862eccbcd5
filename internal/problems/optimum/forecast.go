package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
)

// A rounded kink is narrow, and outside it there is no curvature to warn Newton's method of it: each line search
// would stop at the next kink, for thousands of steps. So each kink keeps a forecast of its multiplier, from the
// linear model of the last full step. While that differs from the actual slope, the kink has the curvature that a
// primal-dual method would give it (Chan, Golub and Mulet, 1999). At the solution the two agree.

// softened is that curvature, for a kink of stiffness sigma at the given distance, whose forecast is off by slack.
func softened(sigma, slack, distance float64) float64 {
	return sigma * slack / (slack + sigma*distance)
}

// soften lends curvature to the kinks that the point is outside of.
func (lg *lagrangian) soften() {
	if l := lg.loss; l.kinked {
		lg.overScores(func(from, to int) float64 {
			for i := from; i < to; i++ {
				if y := l.slopes[i]; l.forecast[i] != y && l.curvatures[i] == 0 {
					l.curvatures[i] = softened(l.sigma, math.Abs(y-l.forecast[i]), math.Abs(l.u[i]-y/l.sigma))
				}
			}
			return 0
		})
	}
	e := lg.envelope
	if e == nil || e.corner == nil {
		return
	}
	for j := range e.nearest {
		if slack, distance := e.corner(e, j); slack > 0 && e.curvatures[j] == 0 {
			e.curvatures[j] = softened(e.stiffness[j], slack, distance)
		}
	}
}

// slack is by how much coordinate j's forecast falls short of its multiplier, on the side of 0 where j lies.
func (e *envelope) slack(j int) float64 {
	return (e.dual[j] - e.forecast[j]) * math.Copysign(1, e.nearest[j])
}

// forecast predicts the multipliers at x − step, given change = A·step. Those of the loss fall by W·change.
func (lg *lagrangian) forecast(step, change []float64) {
	if l := lg.loss; l.kinked {
		lg.overRows(func(first, end int) (_, _ float64) {
			falls := lg.rowsOf(l.forecast, first, end)
			falls.copyFrom(lg.rowsOf(change, first, end))
			falls.weigh(lg.rowsOf(l.curvatures, first, end), kernel.One)
			for c := range lg.classes {
				for k := c*lg.n + first; k < c*lg.n+end; k++ {
					l.forecast[k] = min(max(l.slopes[k]-l.forecast[k], l.low[k]), l.high[k])
				}
			}
			return 0, 0
		})
	}
	e := lg.envelope
	if e == nil {
		return
	}
	across := e.normalCurvature * kernel.Dot(e.normal, step)
	for j, v := range step {
		e.forecast[j] = e.dual[j] - e.curvatures[j]*v - across*e.normal[j]
		if e.outwardOnly && e.forecast[j]*e.nearest[j] < 0 {
			e.forecast[j] = 0
		}
	}
}
