package diagnosis

import (
	"context"
	"math"
	"slices"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
)

// A search tries methods on every view of a series that suits them.
type search struct {
	*series
	ctx     context.Context
	trend   trend
	views   []view
	windows map[view][]*window
	tried   []*candidate
}

func newSearch(ctx context.Context, s *series) *search {
	r := &search{series: s, ctx: ctx, trend: s.trend(), views: s.views(), windows: map[view][]*window{}}
	for _, v := range r.views {
		r.windows[v] = s.windows(v)
	}
	return r
}

func (r *search) at(m method, v view, order int) *candidate {
	return r.try(m, order, r.windows[v], r.trend.slowest())
}

// climb raises the order until the error estimate has stopped falling, and returns the best.
func (r *search) climb(m method, v view) (best *candidate) {
	var previous *candidate
	below, moves := r.last(), []float64(nil)
	for order := m.lowest; order <= m.highest && r.ctx.Err() == nil; order++ {
		c := r.at(m, v, order)
		if c == nil {
			break
		}
		r.tried = append(r.tried, c)
		c.moves = append(slices.Clone(moves), vector.Distance(c.limit, below))
		if previous != nil && c.noise > 0 {
			previous.above = c.moves[len(moves)] - c.noise
		}
		below, moves, previous = c.limit, c.moves, c
		best = preferring(best, c, 1)
		if order >= best.order+patience || order > best.order && c.noise > best.error {
			break
		}
	}
	return best
}

// crossCheck widens c's error if estimates that claim to be nearly as good lie further from it than they claim.
func (r *search) crossCheck(c *candidate) {
	factor := 1.0
	for _, other := range r.tried {
		if other.error < usefulGain*c.error {
			factor = max(factor, vector.Distance(other.limit, c.limit)/max(other.error, c.error))
		}
	}
	c.error *= factor
}

func (r *search) best(m method, suits func(view) bool) (best *candidate) {
	for _, v := range r.views {
		if suits(v) {
			best = preferring(best, r.climb(m, v), 1)
		}
	}
	return best
}

func suitsLinear(v view) bool { return v.block > 0 || v.smooth }

// suitsPowers includes consecutive terms: they are all that a short series has, and they undo a running mean exactly.
func suitsPowers(v view) bool { return v.ratio > 0 || v == consecutive }

// bestMean is the best mean of two or more terms.
func (r *search) bestMean() *candidate {
	return r.best(plain, func(v view) bool { return v.block > 1 || v.smooth })
}

// bestRichardson finds whichever of p and q is 0. A simple fraction is preferred to a fitted p,
// which needs one more node and can mimic a term that has yet to die away.
func (r *search) bestRichardson(p, q float64) (best *candidate) {
	if p > 0 {
		return r.overSteps(richardson, p, q)
	}
	guess := 1.0
	if r.trend.steady() && r.trend.exponent > leastExponent {
		guess = min(r.trend.exponent, greatestExponent)
	}
	fraction := simpleFraction(guess)
	if fraction > 0 && fraction != 1 {
		best = r.overSteps(richardson, fraction, q)
	}
	best = preferring(best, r.overSteps(richardson, 1, q), safety)
	return preferring(best, r.overSteps(fittedRichardson, guess, q), safety)
}

// overSteps tries the usual steps between exponents, p and 1, unless q is given.
func (r *search) overSteps(family func(p, q float64) method, p, q float64) *candidate {
	best := r.best(family(p, q), suitsPowers)
	if q > 0 {
		return best
	}
	return preferring(best, r.best(family(p, 1), suitsPowers), safety)
}

// polish takes, of the estimates that lie within c's error, the one whose last orders agree best. Errors are
// estimated too cautiously to tell good estimates from excellent ones, and this choice at most doubles c's.
func (r *search) polish(c *candidate) *candidate {
	best, least := c, min(c.truncation(), c.error/safety)/sharper
	for _, other := range r.tried {
		if other.truncation() < least && vector.Distance(other.limit, c.limit) < c.error {
			best, least = other, other.truncation()
		}
	}
	if best == c {
		return c
	}
	polished := *best
	polished.error, polished.residue = c.error+vector.Distance(best.limit, c.limit), c.residue
	return &polished
}

// preferring returns a, unless b's error is smaller by the factor. Either may be nil.
func preferring(a, b *candidate, factor float64) *candidate {
	if a == nil || b != nil && factor*b.error < a.error {
		return b
	}
	return a
}

// simpleFraction is the positive fraction of least denominator that is similar to p, or else 0.
func simpleFraction(p float64) float64 {
	for denominator := 1.0; denominator <= simplestFraction; denominator++ {
		if f := math.Round(p*denominator) / denominator; f > 0 && math.Abs(f-p) <= similarExponent/denominator {
			return f
		}
	}
	return 0
}

// bestLinear is the best of the estimators for linear convergence. On means in a constant ratio they also
// cancel powers of k whose exponents are unknown, and logarithmic factors.
func (r *search) bestLinear() (best *candidate) {
	for _, name := range extrap.EstimatorNames()[1:] {
		// On scalars, epsilon includes aitken, and anderson's weights are undetermined.
		if m := named(name); (r.width > 1 || name == epsilon) && (!m.byCoordinate || len(r.origin) == r.width) {
			best = preferring(best, r.best(m, suitsLinear), 1)
		}
	}
	if !evenlySpaced(r.k) {
		best = preferring(best, r.best(unevenAitken, suitsPowers), 1)
	}
	return best
}

// bestForSeries is the best of the methods whose models are exact for series and tables, and seldom hold for solvers.
// They count only if they gain clearly, since Levin and rho break down wherever a coordinate of a solver's iterates turns.
func (r *search) bestForSeries(power *candidate) (best *candidate) {
	consider := func(m method, suits func(view) bool) {
		if c := r.best(m, suits); c != nil && r.gain(c) > usefulGain {
			best = preferring(best, c, 1)
		}
	}
	terms := func(v view) bool { return suitsPowers(v) && !v.smooth }
	if r.width <= widestSeries {
		consider(named(levin), func(v view) bool { return v.block > 0 })
		consider(named(rho), terms)
	}
	// A power law that holds to many digits has no logarithm.
	if r.width > widestSeries && !r.toZero || power != nil && r.gain(power) > provenGain {
		return best
	}
	for _, m := range r.withLogarithms() {
		consider(m, func(v view) bool { return v == halving || v == consecutive && r.len() < shortSeries })
	}
	return best
}

// withLogarithms lists Richardson's methods for errors that start with t^p·log t, and have no other logarithm or
// one with every power. The logarithm makes the trend's exponent fall short of the whole number p.
func (r *search) withLogarithms() (methods []method) {
	p := math.Ceil(r.trend.exponent)
	if !r.trend.steady() || !r.trend.straight() || p < 1 || p > highestOrder {
		return nil
	}
	for _, q := range slices.Compact([]float64{1, p}) {
		for _, logs := range []int{1, highestCostly} {
			m := methodOf(extrap.Rule{Estimator: extrap.Richardson, Exponent: p, ExponentStep: q, Logs: logs})
			m.lowest, m.highest = 2, highestCostly // t^p comes first
			methods = append(methods, m)
		}
	}
	return methods
}
