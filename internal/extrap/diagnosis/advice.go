package diagnosis

import (
	"cmp"
	"fmt"
	"math"

	"richex/internal/extrap"
)

// advice says in words which terms count, how they behave, and what suits them.
func (r *Result) advice() string {
	v, name := r.verdict, r.options.IndexLabel()
	change := fmt.Sprintf("The terms change abruptly at %s = %.7g", name, v.change)
	switch {
	case !v.hasLimit() && r.Limit != nil:
		return v.whyNoLimit() + " The estimate that was asked for may not be their limit."
	case !v.hasLimit():
		return v.whyNoLimit()
	case v.adrift && v.preferred == nil:
		return change + ", and those since do not show where they settle, " +
			"so extrapolation cannot help: keep the last one."
	case v.change > 0 && !v.adrift:
		return change + ", so only those since count. " + r.regimeAdvice()
	case v.dropped > 0:
		first := r.all.index(r.all.len() - v.dropped)
		return fmt.Sprintf("Rounding takes over at %s = %.7g, so the terms from there on are left out. ", name, first) +
			r.regimeAdvice()
	}
	return r.regimeAdvice()
}

// IndexLabel is the name of the index: its own, or else t for a step size and k for a count.
func (o Options) IndexLabel() string {
	if o.ToZero {
		return cmp.Or(o.IndexName, "t")
	}
	return cmp.Or(o.IndexName, "k")
}

func (r *Result) regimeAdvice() string {
	v, o := r.verdict, r.options
	law := fmt.Sprintf("%s^-%.3g", o.IndexLabel(), v.exponent)
	if o.ToZero {
		law = fmt.Sprintf("%s^%.3g", o.IndexLabel(), v.exponent)
	}
	switch {
	case v.measured != nil && r.Order == 0:
		return "The terms are noisy and show no trend, so the limit is their mean. The error is for 95% confidence."
	case v.measured != nil:
		return fmt.Sprintf("The terms are noisy, so a polynomial in %s is fitted by least squares. "+
			"The error is for 95%% confidence, and allows for the next power.", law)
	case v.moving(equalWithin) == 0:
		return "The terms are constant, to rounding, so extrapolation has nothing to add."
	case v.len() < FewestTerms:
		return "This is Richardson's formula for an error in " + law +
			". A third term would test it, so until then the error is as wide as the correction."
	case v.observed && v.choice.order > 0 && v.behaviour == Oscillating:
		return "The terms oscillate, and their swing falls like " + law + ", so Richardson's formula takes that order. " +
			"So few terms cannot confirm it, and the error spans them all."
	case v.observed && v.choice.order > 0:
		return "The error falls like " + law +
			", so use Richardson extrapolation. " +
			"So few terms cannot confirm that order: one more would narrow the error."
	case r.Logs > 0:
		law += " log " + o.IndexLabel()
	}
	if v.preferred == nil {
		return v.description(law) + v.recommendation(v.choice, r.LastError/r.Error)
	}
	if v.choice.error > sharper*v.preferred.error {
		return v.description(law) + ". The estimate that was asked for is worse than the one that richex " +
			"would choose, by " + v.preferred.method.Estimator + "."
	}
	return v.description(law) + v.recommendation(v.choice, r.LastError/r.Error)
}

func (v verdict) whyNoLimit() string {
	switch {
	case v.behaviour == Unsettled:
		return "The terms have not settled yet: they do not show whether they converge, or where. More of them may."
	case v.trend.runsOn():
		return "The terms move at least as far with each doubling of the index, so there is no limit to estimate."
	case v.explodes():
		return "The terms move ever further, so there is no limit to estimate."
	}
	return "The terms oscillate without fading, so they have no limit, though their running means may have one."
}

func (v verdict) description(law string) string {
	switch {
	case !v.settled && v.behaviour == Geometric && v.trend.exponent < leastExponent:
		return "The terms have hardly begun to settle"
	case v.behaviour == Power && v.trend.zigzag > 0:
		return "The error falls like " + law + ", but the terms zigzag about their direction"
	case v.behaviour == Power:
		return "The error falls like " + law + " along a steady direction"
	case v.behaviour == Oscillating:
		return "The terms oscillate"
	case v.behaviour == Noisy:
		return "The terms are noisy"
	}
	return "The terms converge geometrically"
}

// recommendation ends the description. The gain is the last term's estimated error over the candidate's.
func (v verdict) recommendation(c *candidate, gain float64) string {
	name := c.method.Estimator
	if name == extrap.Richardson {
		name = "Richardson extrapolation"
	}
	switch {
	case v.settled && c == v.final:
		return ", and the last ones agree to rounding, so extrapolation has nothing to add."
	case v.behaviour == Power && v.trend.zigzag > 0 && gain < usefulGain:
		return ", so expect only a modest gain in distance from Richardson extrapolation; the objective may gain more."
	case c == v.final && v.preferred == nil:
		return ", and extrapolation cannot help on these terms: keep the last one."
	case name == Plain && v.preferred == nil:
		return ", and extrapolation cannot help on these terms: average the last ones."
	case name == Plain:
		return "."
	case gain < usefulGain:
		return fmt.Sprintf(", and %s suits the sequence, but expect only a modest gain in distance.", name)
	}
	digits := "a digit"
	if n := int(math.Log10(min(gain, 1e16))); n > 1 {
		digits = fmt.Sprint(n, " digits")
	}
	return fmt.Sprintf(", so use %s: it gains about %s over the last term.", name, digits)
}
