package diagnosis

import (
	"math"

	"richex/internal/extrap/vector"
)

// A verdict is the outcome of a search: how the series behaves, and which estimate to take.
type verdict struct {
	*search
	behaviour      string
	exponent, step float64 // of a power law

	final     *candidate // the last term
	power     *candidate // Richardson's best, or nil
	rival     *candidate // the best that is not the last term, or nil
	choice    *candidate // final or rival
	preferred *candidate // the search's own choice, if a request has replaced it

	settled  bool          // the last terms are equal to rounding
	observed bool          // the choice rests on the order that a few terms show, and nothing tests it
	measured *measurements // the noise, if the choice is a fit by least squares
	change   float64       // the index of the last abrupt change, or 0
	adrift   bool          // the terms since then do not show where they go
	dropped  int           // terms at the end that rounding dominates
}

// hasLimit says whether the terms show that they converge.
func (v verdict) hasLimit() bool { return v.behaviour != Divergent && v.behaviour != Unsettled }

// gain is the factor by which c is expected to be closer to the limit than the last term is.
func (s *series) gain(c *candidate) float64 { return vector.Distance(c.limit, s.last()) / c.error }

// judge weighs the estimates and names the behaviour.
func (r *search) judge() verdict {
	v := r.weigh()
	if r.moving(equalWithin) > r.len()-FewestTerms {
		return v
	}
	// Once the terms are equal to rounding, only those before say how they got there.
	v.settled, v.behaviour, v.exponent = true, Geometric, 0
	if moving := r.moving(clearBeyond); moving > FewestTerms {
		before := newSearch(r.ctx, r.part(0, moving)).weigh()
		if before.behaviour == Power || before.behaviour == Oscillating {
			v.behaviour, v.exponent, v.step = before.behaviour, before.exponent, before.step
		}
	}
	return v
}

// weigh chooses among the best estimates of each kind. The simpler kind wins, unless the other is clearly better.
func (r *search) weigh() verdict {
	v := verdict{search: r, final: r.at(plain, consecutive, 0), power: r.bestRichardson(0, 0)}
	v.rival = r.bestLinear()
	// Richardson's estimate competes only if the terms move in a steady direction, or if it gains at least usefulGain.
	if v.power != nil && (r.trend.steady() || r.gain(v.power) > usefulGain) {
		v.rival = preferring(v.power, v.rival, safety)
	}
	v.rival = preferring(r.bestMean(), v.rival, safety)
	if r.trend.zigzag > 0 {
		v.rival = r.best(richardson(r.trend.zigzag, 0), suitsPowers)
	}
	if v.rival != nil {
		r.crossCheck(v.rival)
	}
	general := v.rival
	if !r.noise.rough && !r.atRounding(general) {
		v.rival = preferring(general, r.bestForSeries(v.power), safety)
	}
	v.choose()
	if gain := r.gain(v.choice); gain > usefulGain && !r.noise.rough {
		doubtful := v.choice != general || v.hasFewToSpare()
		v.choice = r.polish(v.choice)
		v.rival = v.choice
		// Hundreds of models are tried, so one may gain two digits on a few terms by chance.
		// Below provenGain, the error is therefore at least the estimate's distance from the last term, over safety.
		if doubtful && !r.meshes && gain < provenGain {
			v.choice.error = max(v.choice.error, vector.Distance(v.choice.limit, v.last())/safety)
		}
	}
	v.judgeGrids()
	v.behaviour = v.classify()
	if v.behaviour == Power || v.observed {
		v.exponent, v.step = v.powerLaw()
	}
	v.allowForSurprises()
	return v
}

// hasFewToSpare says whether the terms are numbers in a row, and few of them are left to test the choice.
func (v verdict) hasFewToSpare() bool {
	return v.width == 1 && evenlySpaced(v.k) && (v.len() < shortSeries || v.choice.nodes[0].first == 0)
}

// choose takes the rival only if it lies further from the last term than its own error could explain.
// Then the last term is surely off, and the answer cannot be much worse than it.
func (v *verdict) choose() {
	v.choice = v.final
	if v.rival == nil || math.IsInf(v.rival.error, 1) {
		return
	}
	leastGain := 1.0
	if v.width <= 2 && v.trend.zigzag == 0 { // in few dimensions the last term can be near the limit by luck
		leastGain = safety
	}
	if apart := vector.Distance(v.rival.limit, v.last()); v.gain(v.rival) > leastGain {
		v.choice, v.final.error = v.rival, apart
	} else {
		v.final.error = min(v.final.error, apart+v.rival.error)
	}
}
