package diagnosis

import (
	"math"

	"richex/internal/extrap/vector"
)

// mayDiverge looks for travel that does not slow, growth, and oscillation that does not fade.
// An estimate that moves much less than the terms overrules the first two.
func (v verdict) mayDiverge() bool {
	t, c := v.trend, v.rival
	lags := c != nil && safety*c.residue < 1 && !math.IsInf(c.error, 1)
	switch {
	case v.len() < FewestTerms, lags && v.gain(c) > usefulGain && v.fades():
		return false
	case t.runsOn():
		return !t.maySettle(v.len()) && (!lags || v.gain(c) < 1)
	case v.explodes() && !t.lawful():
		return !lags || v.gain(c) < usefulGain || v.approach(c.limit) >= 1
	}
	steps := v.lateSteps()
	if c == nil || v.noise.rough || t.straight() || len(steps) < fewSteps {
		return false
	}
	return v.approach(c.limit) > notShrinking && persists(steps)
}

// maySettle says whether moves that do not shrink yet look like the start of a slow convergence.
func (t trend) maySettle(terms int) bool {
	// For ρ^k, 1 + exponent grows like k. Where there are many rates, the direction turns as one after another dies.
	likeRate := 1+t.exponent > uniformWithin && 1+t.eventual > likeK*(1+t.exponent)
	turning := t.steadiness < fixedDirection || terms < mostLate && t.straight() && t.steadiness < exactDirection
	return t.straight() && (t.eventual > slowestFall || likeRate) || turning && t.exponent > slowingExponent
}

// divergesSteadily says whether terms that do not settle show no sign that they will. A long run may do so roughly.
// A short one must follow a law of growth exactly, since many solvers start with steps that do not shrink.
func (v verdict) divergesSteadily() bool {
	switch straight := v.trend.straight(); {
	case v.fades():
		return false
	case v.len() >= shortSeries && (!straight || v.explodes()),
		!straight && v.rival != nil && v.rival.residue < steadyResidue,
		v.growsAtOneRate():
		return true
	}
	shift, found := v.powerOrigin() // a power of k, or a logarithm, counted from 0 or 1
	return found && math.Abs(shift) < 2
}

// growsAtOneRate says whether the later half of the steps keep their length, or grow by one factor.
func (s *series) growsAtOneRate() bool {
	n := s.len()
	for i := n - 1; i > max(min(n/2, n-fewSteps+1), 2); i-- {
		if rate := s.rate(i); !(rate > lastingRate && math.Abs(rate/s.rate(i-1)-1) < rate/provenGain) {
			return false
		}
	}
	return n >= fewSteps
}

// fades is d'Alembert's test: it says whether the ratios of the later half of the steps fall, like 1/k,
// towards a limit clearly below 1. So do those of the series for eˣ, long before its terms shrink.
func (s *series) fades() bool {
	n := s.len()
	for i := n - 1; i >= max(n/2, FewestTerms); i-- {
		rate, earlier := s.rate(i), s.rate(i-1)
		if !(rate < earlier && rate+(rate-earlier)*s.k[i-1]/(s.k[i]-s.k[i-1]) < notShrinking) {
			return false
		}
	}
	return s.evenTail() > fewSteps
}

// approach is the typical distance from x of the last two fifths of the terms, over that of the two fifths before.
func (s *series) approach(x []float64) float64 {
	n := s.len()
	length := max(n*2/5, min(2, n/2))
	spread := func(first int) (total float64) {
		for i := range length {
			taper := math.Sin(math.Pi * (float64(i) + 0.5) / float64(length))
			total = math.Hypot(total, taper*vector.Distance(s.term(first+i), x))
		}
		return total
	}
	return spread(n-length) / spread(n-2*length)
}

// explodes says whether the later half of the terms spreads far wider than the first.
func (s *series) explodes() bool {
	var early, late float64
	for i := range s.len() {
		late = max(late, vector.Distance(s.term(i), s.term(0)))
		if i <= s.len()/2 {
			early = late
		}
	}
	return s.len() > fewSteps && late > abrupt*early
}
