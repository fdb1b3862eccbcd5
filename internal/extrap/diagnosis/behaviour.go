package diagnosis

import (
	"cmp"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
)

// classify names the behaviour from the trend, the noise, and which estimator worked.
func (v verdict) classify() string {
	switch {
	case v.observed && vector.Cosine(v.stepTo(v.len()-1), v.stepTo(v.len()-2)) < 0:
		return Oscillating
	case v.observed:
		return Power
	case v.mayDiverge() && v.divergesSteadily():
		return Divergent
	case v.mayDiverge():
		return Unsettled
	case v.trend.zigzag > 0:
		return Power
	case v.noise.rough && v.noiseShows(), !v.noise.rough && v.turns() && v.turnsAreNoise():
		return Noisy
	case !v.noise.rough && v.turns():
		return Oscillating
	case v.followsPowers():
		return Power
	}
	return Geometric
}

// noiseShows says whether the noise matters beside the terms' last move, or has tangled their path.
func (v verdict) noiseShows() bool {
	t := v.trend
	return v.noise.size > visibleShare*t.move || t.winding > tangled && !t.lawful()
}

// turnsAreNoise says whether nothing predicts the turns: between uneven indices, or where noise is smoothed,
// as in averaged SGD.
func (v verdict) turnsAreNoise() bool {
	noisy := v.noise.size > clearBeyond*v.roundingAt(v.len()-1)
	uneven := v.evenTail() < min(v.len(), FewestTerms+1)
	predicted := v.choice.order > 0 && v.gain(v.choice) > safety
	return (noisy || uneven) && !predicted
}

// followsPowers says whether cancelling powers of k works, or the trend shows one and no sum of rates fits instead.
func (v verdict) followsPowers() bool {
	c, name := v.choice, v.choice.method.Estimator
	ratesFit := c.method.regular && name != levin && c.view.block > 0 && evenlySpaced(v.k[c.nodes[0].first:])
	powersFit := name == extrap.Richardson || name == rho && v.trend.exponent < greatestExponent
	switch {
	case ratesFit && v.gain(c) > usefulGain:
		return false
	case powersFit && v.gain(c) > usefulGain:
		return true
	case powersFit && v.trend.exponent < 1+similarExponent: // the slow approach of a running mean
		return true
	}
	return v.trend.lawful()
}

// turns says whether the path doubles back or changes direction.
func (v verdict) turns() bool {
	return !v.trend.straight() || v.trend.steadiness < turningDirection && v.width > 1
}

// powerLaw takes p and q from Richardson's estimate if that works, and else from the trend.
func (v verdict) powerLaw() (p, q float64) {
	switch c := v.power; {
	case v.choice.method.Estimator == extrap.Richardson:
		return v.choice.exponent, cmp.Or(v.choice.method.ExponentStep, v.choice.exponent)
	case v.trend.zigzag > 0:
		p = v.trend.zigzag
	case c != nil && v.gain(c) > usefulGain:
		return c.exponent, cmp.Or(c.method.ExponentStep, c.exponent)
	case v.choice.method.Estimator == rho && !v.trend.lawful():
		p = cmp.Or(v.choice.exponent, 1)
	default:
		p = clamp(v.trend.exponent, leastExponent, greatestExponent)
		p = cmp.Or(simpleFraction(p), p)
	}
	return p, p
}
