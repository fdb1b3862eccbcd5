package extrap

import (
	"cmp"
	"math"
)

// A verdict is the outcome of a search: how the series behaves, and which estimate to take.
type verdict struct {
	*search
	behaviour      string
	exponent, step float64    // of a power law
	settled        bool       // the last terms are equal to rounding
	final          *candidate // the last term
	power          *candidate // Richardson's best, or nil
	rival          *candidate // the best that is not the last term, or nil
	preferred      *candidate // the search's own choice, if a request has replaced it
	choice         *candidate // final or rival
}

func (r *search) judge() verdict {
	v := r.weigh()
	// Once the terms are equal to rounding, only those before say how they got there.
	if moving := r.moving(); moving <= r.len()-3 {
		v.settled, v.behaviour, v.exponent = true, Geometric, 0
		if moving > FewestTerms {
			if before := newSearch(r.ctx, r.head(moving)).weigh(); before.behaviour == Power || before.behaviour == Oscillating {
				v.behaviour, v.exponent, v.step = before.behaviour, before.exponent, before.step
			}
		}
	}
	return v
}

func (r *search) weigh() verdict {
	v := verdict{search: r, final: r.at(plain, consecutive, 0), power: r.bestRichardson(0, 0), rival: r.bestLinear()}
	// Noise lets the estimators with free weights agree with themselves by reaching into the past.
	if r.noise.rough && v.rival != nil && (v.gain(v.rival) < 4 || v.approach(v.rival.limit) > 0.8) {
		v.rival = nil
	}
	// Without a steady direction there is no power law, unless cancelling one plainly works.
	if v.power != nil && (r.trend.steady() || v.gain(v.power) > 30) {
		v.rival = preferring(v.power, v.rival, 3)
	}
	v.rival = preferring(r.bestMean(), v.rival, 2)
	if v.zigzags() {
		v.rival = r.best(richardson(v.zigzagExponent(), 0), suitsPowers)
	}
	if v.rival != nil {
		r.crossCheck(v.rival)
	}
	v.choose()
	if v.behaviour = v.classify(); v.behaviour == Power {
		v.exponent, v.step = v.powerLaw()
	}
	return v
}

// powerLaw takes p and q from Richardson's estimate if that works, and else from the trend.
func (v verdict) powerLaw() (p, q float64) {
	switch c := v.power; {
	case v.choice.method.name == Richardson:
		return v.choice.exponent, cmp.Or(v.choice.method.step, v.choice.exponent)
	case v.zigzags():
		p = v.zigzagExponent()
	case c != nil && v.gain(c) > modestGain:
		return c.exponent, cmp.Or(c.method.step, c.exponent)
	default:
		p = clamp(v.trend.exponent, leastExponent, greatestExponent)
		p = cmp.Or(simpleFraction(p, 0.15), p)
	}
	return p, p
}

// gain is the factor by which c is expected to be closer to the limit than the last term is.
func (v verdict) gain(c *candidate) float64 { return distance(c.limit, v.last()) / c.error }

// choose takes the rival only if it lies further from the last term than from the limit, by its own estimate.
// Then the last term is surely off, and the answer cannot be much worse than it.
func (v *verdict) choose() {
	v.choice = v.final
	if v.rival == nil || math.IsInf(v.rival.error, 1) {
		return
	}
	apart := distance(v.rival.limit, v.last())
	least := 0.7 + 1.5*min(1, v.rival.error/v.final.error)
	if v.width > 2 { // a vector is seldom near the limit by luck
		least = 0.5
	}
	if v.gain(v.rival) > least && v.rival.error < 2*v.final.error || v.gain(v.rival) > 3 && v.rival.residue < 0.1 {
		if v.gain(v.rival) > modestGain {
			v.rival = v.promote(v.rival)
		}
		v.choice = v.rival
		v.final.error = max(apart, v.rival.error)
	} else {
		v.final.error = min(v.final.error, apart+v.rival.error)
	}
}

func (v verdict) diverges() bool {
	t, c := v.trend, v.rival
	explained := c != nil && c.residue < 0.5 && !math.IsInf(c.error, 1)
	switch {
	case v.len() < FewestTerms:
		return false
	case t.runsOn():
		return !t.maySettle() && !(explained && v.gain(c) > 1)
	case v.explodes() && !t.lawful():
		return !(explained && v.gain(c) > 10 && v.approach(c.limit) < 1)
	}
	// An oscillation that does not fade has a centre, but no limit.
	steps := v.lateSteps(1)
	return c != nil && !v.noise.rough && !t.straight() && len(steps) >= 5 && v.approach(c.limit) > 0.97 && persists(steps)
}

func (v verdict) classify() string {
	t, c, rough := v.trend, v.choice, v.noise.rough
	switch {
	case v.diverges():
		return Divergent
	case v.zigzags():
		return Power
	case rough && (v.noise.size > 0.03*t.move || t.winding > 3 && !t.lawful()):
		return Noisy
	case !rough && (!t.straight() && !(t.lawful() && t.winding < 3) || t.steadiness < 0.5 && v.width > 1):
		if v.evenTail() < min(v.len(), 4) && c.order == 0 {
			return Noisy // no pattern shows between uneven indices
		}
		return Oscillating
	case c.method.linear && c.view.block > 0 && evenlySpaced(v.k[c.nodes[0].first:]) && v.gain(c) > 100:
		return Geometric
	case c.method.name == Richardson && (v.gain(c) > 10 || t.exponent < 1.2),
		t.lawful() && (t.steadiness > 0.98 || c.view.block == 0 || c == v.final):
		return Power
	}
	return Geometric
}

// zigzags says whether the terms scatter about a power law, and the scatter falls with it, as Frank-Wolfe's does.
func (v verdict) zigzags() bool {
	t, p := v.trend, v.trend.meanExponent()
	return v.noise.rough && t.winding > 3 && v.width > 1 && t.steadiness > 0.4 && p > 0.6 && p < 2.5 &&
		v.noise.size < 2*t.move && v.scatterFades()
}

func (v verdict) zigzagExponent() float64 { return max(1, math.Round(v.trend.meanExponent())) }

// scatterFades says whether the steps near k/2, if they are known, were clearly longer than the last ones.
func (v verdict) scatterFades() bool {
	if v.evenTail() < v.len()*3/4 {
		return true
	}
	return rootMeanSquare(v.head(v.len()/2+1).lateSteps(1)) > 1.5*rootMeanSquare(v.lateSteps(1))
}
