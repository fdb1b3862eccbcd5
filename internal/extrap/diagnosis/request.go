package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"
)

// Options say what Extrapolate must use. It chooses whatever is left at zero.
type Options struct {
	With                   string // one of Names
	Order                  int
	Exponent, ExponentStep float64 // Richardson's p and q
	Average                bool    // take running means first
	ToZero                 bool    // the indices go to 0, like step sizes, and not to infinity
	// Meshes says that each term was computed by itself, on a mesh of that size, as ToZero implies.
	// Terms with the same index are then repeated measurements.
	Meshes    bool
	Stderr    []float64 // the standard error of each term's coordinates, or nil
	IndexName string    // for the advice
}

// Names lists the estimators that Options can ask for.
func Names() []string { return append([]string{Plain}, extrap.AllNames()...) }

// largestExponent is the most that can be asked for.
const largestExponent = 64

// Check refuses options that contradict each other or are out of range.
func (o Options) Check() error {
	switch {
	case o.With != "" && !slices.Contains(Names(), o.With):
		return fmt.Errorf("there is no estimator %q; choose from %s", o.With, strings.Join(Names(), ", "))
	case o.Order < 0 || o.Order > extrap.MaxOrder:
		return fmt.Errorf("the order is %d, but must be from 1 to %d: higher ones only amplify rounding",
			o.Order, extrap.MaxOrder)
	case o.With == Plain && o.Order > 0, !extrap.HasOrder(o.With) && o.Order > 1:
		return fmt.Errorf("%s has no order", o.With)
	case !(min(o.Exponent, o.ExponentStep) >= 0 && max(o.Exponent, o.ExponentStep) <= largestExponent):
		return fmt.Errorf("exponents must be above 0 and at most %d", largestExponent)
	case o.With != "" && o.With != o.estimator():
		return fmt.Errorf("only %s has exponents, and %s has none", extrap.Richardson, o.With)
	}
	for i, stderr := range o.Stderr {
		if stderr < 0 || !kernel.Finite(stderr) {
			return fmt.Errorf("term %d has the standard error %v, but it must be 0 or more", i+1, stderr)
		}
	}
	return nil
}

// estimator is the one that the options ask for, or "".
func (o Options) estimator() string {
	if o.Exponent > 0 || o.ExponentStep > 0 {
		return extrap.Richardson
	}
	return o.With
}

// Fewest is the least number of distinct indices that Extrapolate takes with these options.
func (o Options) Fewest() int {
	if o.Exponent > 0 {
		return max(2, o.Order+1)
	}
	return max(FewestTerms, o.Order+1)
}

// obey replaces the verdict's choice by the estimate that the options ask for, if they ask for one.
// It does so even if the terms diverge.
func (v *verdict) obey(o Options) error {
	name := o.estimator()
	if name == "" && o.Order == 0 {
		return nil
	}
	if name == "" {
		name = v.suited()
	}
	c, err := v.requested(name, o)
	if err != nil {
		return err
	}
	apart := vector.Distance(c.limit, v.choice.limit)
	switch {
	case v.len() < FewestTerms: // nothing tests it
		c.error = gridSafety * apart
		v.final.error = apart
	case !v.hasLimit():
		c.error = min(c.error, apart+v.final.error)
	case v.rival != c:
		// The search's own choice tests an estimate that has too few terms to test itself, and exposes a wrong one.
		c.error = clamp(c.error, apart-v.choice.error, apart+v.choice.error)
	}
	if v.len() == FewestTerms && len(c.nodes) == FewestTerms { // none is to spare
		c.error = max(c.error, gridSafety*vector.Distance(c.limit, v.last()))
	}
	if name == extrap.Richardson {
		v.exponent, v.step = c.exponent, cmp.Or(c.method.ExponentStep, c.exponent)
	}
	v.preferred, v.choice = v.choice, c
	return nil
}

// suited names an estimator with orders that suits the series.
func (v verdict) suited() string {
	if v.choice.method.highest > 1 {
		return v.choice.method.Estimator
	}
	if v.behaviour == Power {
		return extrap.Richardson
	}
	return epsilon
}

// requested finds the best estimate of that name. Given an order, it takes the textbook's nodes:
// k, k/2, k/4, … for Richardson, or else the last terms.
func (v verdict) requested(name string, o Options) (*candidate, error) {
	var c *candidate
	switch chosen := v.choice.method.Estimator == name; {
	case chosen && o.Order == 0 && o.Exponent+o.ExponentStep == 0 && extrap.HasOrder(name):
		return v.choice, nil
	case name == Plain:
		return v.final, nil
	case name != extrap.Richardson && (o.Order > 0 || !extrap.HasOrder(name)):
		c = v.at(named(name), consecutive, max(o.Order, 1))
	case name != extrap.Richardson:
		c = v.best(named(name), suitsLinear)
	case o.Order == 0 && o.Exponent > 0 && v.len() <= fewGrids:
		c = v.at(richardson(o.Exponent, v.likelyStep(o)), consecutive, v.len()-1)
	case o.Order == 0:
		c = v.bestRichardson(o.Exponent, o.ExponentStep)
	default:
		p, q := o.Exponent, o.ExponentStep
		if p == 0 {
			p, q = cmp.Or(v.exponent, 1), cmp.Or(q, v.step)
		}
		m := richardson(p, q)
		c = cmp.Or(v.at(m, halving, o.Order), v.at(m, consecutive, o.Order))
	}
	if c == nil {
		return nil, fmt.Errorf("%w for %s of order %d: there are %d", ErrTooFewTerms, name, max(o.Order, 1), v.len())
	}
	if !kernel.AllFinite(c.limit) || math.IsNaN(c.error) {
		return nil, fmt.Errorf("%s of order %d overflows on these terms", name, c.order)
	}
	return c, nil
}

// likelyStep is the q that was asked for, or else the one that the search found with the p that was asked for.
func (v verdict) likelyStep(o Options) float64 {
	if o.ExponentStep == 0 && v.exponent == o.Exponent {
		return v.step
	}
	return o.ExponentStep
}
