package extrap

import (
	"context"
	"math"
	"slices"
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

// better returns the candidate with the smaller error; a, if they tie. Either may be nil.
func better(a, b *candidate) *candidate {
	if a == nil || b != nil && b.error < a.error {
		return b
	}
	return a
}

func (r *search) at(m method, v view, order int) *candidate {
	return r.try(m, order, r.windows[v], r.trend.slowest())
}

// climb raises the order until the error estimate has stopped falling, and returns the best.
func (r *search) climb(m method, v view) (best *candidate) {
	for order := m.lowest; order <= m.highest && r.ctx.Err() == nil; order++ {
		c := r.at(m, v, order)
		if c == nil {
			break
		}
		r.tried = append(r.tried, c)
		best = preferring(best, c, 1.25)
		if order >= best.order+5 || order > best.order && c.noise > best.error {
			break
		}
	}
	return best
}

// crossCheck widens c's error if estimates that claim to be nearly as good lie further from it than they claim.
func (r *search) crossCheck(c *candidate) {
	factor := 1.0
	for _, other := range r.tried {
		if other.error < 10*c.error {
			factor = max(factor, distance(other.limit, c.limit)/max(other.error, c.error))
		}
	}
	c.error *= factor
}

func (r *search) best(m method, suits func(view) bool) (best *candidate) {
	for _, v := range r.views {
		if suits(v) {
			best = better(best, r.climb(m, v))
		}
	}
	return best
}

func suitsLinear(v view) bool { return v.block > 0 || v.smooth || v == halving }

// suitsPowers includes consecutive terms: they are all that a short series has, and they undo a running mean exactly.
func suitsPowers(v view) bool { return v.ratio > 0 || v == consecutive }

// bestMean is the best mean of two or more terms.
func (r *search) bestMean() *candidate {
	return r.best(plain, func(v view) bool { return v.block > 1 || v.smooth })
}

// bestRichardson tries the usual steps q between exponents, unless q is given.
// Unless p is given it is fitted, and simple fractions near the fit are tried too: the right one needs a node less.
func (r *search) bestRichardson(p, q float64) (best *candidate) {
	steps := []float64{0, 1}
	if q > 0 {
		steps = []float64{q}
	}
	var fitted *candidate
	exponents := []float64{p}
	if p == 0 {
		guess := 1.0
		if r.trend.steady() && r.trend.exponent > leastExponent {
			guess = min(r.trend.exponent, greatestExponent)
		}
		for _, q := range steps {
			fitted = better(fitted, r.best(fittedRichardson(guess, q), suitsPowers))
		}
		exponents = []float64{simpleFraction(guess, 0.25), 1}
		if fitted != nil && !math.IsInf(fitted.error, 1) {
			exponents = slices.Insert(exponents, 0, simpleFraction(fitted.exponent, 0.02))
		}
	}
	for i, p := range exponents {
		if slices.Contains(exponents[:i], p) {
			continue
		}
		var own *candidate
		for _, q := range steps {
			if q != p || len(steps) == 1 {
				own = preferring(own, r.best(richardson(p, q), suitsPowers), 2)
			}
		}
		best = preferring(best, own, 5)
	}
	return preferring(best, fitted, 4)
}

// preferring returns a, unless b's error is smaller by the factor.
func preferring(a, b *candidate, factor float64) *candidate {
	if a == nil || b != nil && factor*b.error < a.error {
		return b
	}
	return a
}

// simpleFraction is the positive fraction of least denominator within tolerance of p, or else p to two decimals.
func simpleFraction(p, tolerance float64) float64 {
	for _, denominator := range []float64{1, 2, 3, 4} {
		if f := math.Round(p*denominator) / denominator; f > 0 && math.Abs(f-p) <= tolerance/denominator {
			return f
		}
	}
	return math.Round(p*100) / 100
}

// bestLinear is the best of the estimators for linear convergence. With nodes in a constant ratio they also
// cancel powers of k whose exponents are unknown, and logarithmic factors.
func (r *search) bestLinear() (best *candidate) {
	for _, e := range Estimators {
		// On scalars, epsilon includes aitken, and anderson's weights are undetermined.
		if (r.width > 1 || e.Name == epsilon.Name) && (!e.byCoordinate || len(r.origin) == r.width) {
			best = better(best, r.best(e.method(), suitsLinear))
		}
	}
	if !evenlySpaced(r.k) {
		best = better(best, r.best(unevenAitken, suitsPowers))
	}
	return best
}
