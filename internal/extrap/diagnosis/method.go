package diagnosis

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
)

// Plain names the last term, or a mean of the last terms.
const Plain = "plain"

// The estimators that the search treats in ways of their own.
const aitken, epsilon, levin, rho = "aitken", "epsilon", "levin", "rho"

// A method is an estimator as the search applies it, at any order.
type method struct {
	extrap.Rule         // without an order. An ExponentStep of 0 stands for q = p
	lowest, highest int // orders
	reads           func(order int) int
	// estimate sets dst from terms x at the knobs t = 1/k, oldest first, and returns the exponent that it used, if any.
	// Where it has no answer, dst is not finite.
	estimate     func(dst []float64, order int, t []float64, x [][]float64) float64
	regular      bool // it needs nodes that are evenly spaced, in k or in log k
	sumsGrowth   bool // it also gives a value to terms that run away from it
	byCoordinate bool
	stderr       []float64 // of all the terms, if it fits them all by least squares
}

var plain = method{
	Rule:  extrap.Rule{Estimator: Plain},
	reads: func(int) int { return 1 },
	estimate: func(dst []float64, _ int, _ []float64, x [][]float64) float64 {
		copy(dst, x[0])
		return 0
	},
}

func methodOf(rule extrap.Rule) method {
	e, _ := extrap.Lookup(rule.Estimator)
	m := method{Rule: rule, lowest: 1, highest: 1, reads: e.Reads, byCoordinate: e.ByCoordinate}
	m.sumsGrowth = e.Name != extrap.Richardson
	m.regular = m.sumsGrowth && e.Name != rho
	if e.HasOrder {
		m.highest = extrap.MaxOrder
	}
	m.estimate = func(dst []float64, order int, t []float64, x [][]float64) float64 {
		r := rule
		r.Order, r.ExponentStep = order, cmp.Or(r.ExponentStep, r.Exponent)
		r.At(t).Estimate(dst, x)
		return r.Exponent
	}
	return m
}

func named(estimator string) method { return methodOf(extrap.Rule{Estimator: estimator}) }

// richardson cancels the powers p, p+q, … of 1/k.
func richardson(p, q float64) method {
	return methodOf(extrap.Rule{Estimator: extrap.Richardson, Exponent: p, ExponentStep: q})
}

// fittedRichardson spends one more node on finding p, starting from a guess.
func fittedRichardson(guess, q float64) method {
	m := richardson(0, q)
	m.highest, m.reads = highestCostly, func(order int) int { return order + 2 }
	m.estimate = func(dst []float64, _ int, t []float64, x [][]float64) float64 {
		p := fitExponent(dst, t, x, guess, q)
		if !(p > leastExponent && p < greatestExponent) {
			dst[0] = math.NaN()
		}
		return p
	}
	return m
}

// unevenAitken is Aitken's process for any spacing: it fits one term ρ^k, which is a power of e^−k.
var unevenAitken = method{
	Rule: extrap.Rule{Estimator: aitken}, lowest: 1, highest: 1, reads: func(int) int { return FewestTerms },
	estimate: func(dst []float64, _ int, t []float64, x [][]float64) float64 {
		early, late := 1/t[1]-1/t[0], 1/t[2]-1/t[1]
		guess := 2 * math.Log(vector.Distance(x[1], x[0])/early/vector.Distance(x[2], x[1])*late)
		if !(fitExponent(dst, []float64{math.E, math.Exp(late / (early + late)), 1}, x, guess, 0) > 0) {
			dst[0] = math.NaN()
		}
		return 0
	},
}

// apply makes the estimate of that order from nodes, oldest first.
func (m method) apply(order int, nodes []node) (limit []float64, exponent float64) {
	x := make([][]float64, len(nodes))
	for i, n := range nodes {
		x[i] = n.x
	}
	limit = make([]float64, len(x[0]))
	return limit, m.estimate(limit, order, knobsOf(nodes), x)
}

// knobsOf returns 1/k for each node, in units of the last.
func knobsOf(nodes []node) []float64 {
	t := make([]float64, len(nodes))
	for i, n := range nodes {
		t[i] = nodes[len(nodes)-1].k / n.k
	}
	return t
}

// fitExponent finds, by the secant method, the p at which the estimates without the oldest and without
// the newest node agree best, and leaves the first of them in dst. It returns NaN if p does not settle.
func fitExponent(dst, t []float64, x [][]float64, guess, q float64) float64 {
	const (
		rounds    = 12
		converged = 1e-13 // the relative change in p that ends the search
		tolerable = 1e-4  // and the one that is accepted after the last round, since rounding may allow no less
	)
	p, step, n := guess, guess/64, len(t)
	vectors, scratch := vector.Zeros(2, len(dst)), vector.Zeros(4, n)
	gap, slope := vectors[0], vectors[1]
	logT, s, leading, weights := scratch[0], scratch[1], scratch[2], scratch[3][:n-1]
	for i := range t {
		logT[i] = math.Log(t[i] / t[0])
	}
	cancel := func(dst []float64, first int) {
		copy(weights, leading[first:])
		extrap.Combine(dst, extrap.CompleteWeights(weights, s[first:][:n-1]), x[first:])
	}
	for round := range rounds {
		// The two estimates share these powers, which are most of a diagnosis's work.
		for i, log := range logT {
			s[i], leading[i] = math.Exp(cmp.Or(q, p)*log), math.Exp((cmp.Or(q, p)-p)*log)
		}
		copy(slope, gap)
		cancel(dst, 1)
		cancel(gap, 0)
		floats.Sub(gap, dst)
		if round > 0 {
			floats.SubTo(slope, gap, slope)
			step *= -vector.Cosine(gap, slope) * vector.Norm(gap) / vector.Norm(slope)
			if !(math.Abs(step) > converged*p) {
				return p
			}
			step = clamp(step, -p/2, p/2)
		}
		p += step
	}
	if math.Abs(step) < tolerable*p {
		return p
	}
	return math.NaN()
}

// clamp limits v to [low, high], and makes NaN low.
func clamp(v, low, high float64) float64 {
	if v > low {
		return min(v, high)
	}
	return low
}

// bisect finds where a condition that is false at low and true at high turns.
func bisect(low, high float64, holds func(float64) bool) float64 {
	const halvings = 50
	for range halvings {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}
