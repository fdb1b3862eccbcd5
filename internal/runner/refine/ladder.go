package refine

import (
	"iter"
	"math"
	"math/big"
)

// The ladder is the values of the knob that the limit is fitted to: From, From/Ratio, From/Ratio², ….

// knob is the i-th value, given the one before. It is 0 when float64 has no more.
func (r Request) knob(i int, before float64) float64 {
	const smallest = 1e-300
	h := r.From / math.Pow(r.Ratio, float64(i))
	if !r.Options.ToZero {
		h = max(math.Round(r.From*math.Pow(r.Ratio, float64(i))), before+1)
	}
	if h < smallest || h > largestCount && !r.Options.ToZero {
		return 0
	}
	return h
}

// between is a value off the ladder, between two on it, or 0 if there is none. It has a prime factor that the ladder
// lacks, so that a jump which falls on a mesh point at every rung does not do so at this value.
//
// A step size is the first one over a prime, and so divides whatever end time that does. A count is a prime, or twice
// one if it is to be even.
func (r Request) between(coarse, fine float64, even bool) float64 {
	middle := math.Sqrt(coarse) * math.Sqrt(fine)
	if r.Options.ToZero {
		for factor := range oddPrimes(r.From/middle, r.From/fine) {
			// Programs often take int(1/h) steps, which rounding must not leave one short.
			if h := r.From / factor; 1/h == 1/r.From*factor {
				return h
			}
		}
		return middle
	}
	unit := 1.0
	if even {
		unit = 2
	}
	for factor := range oddPrimes(middle/unit, fine/unit) {
		return unit * factor
	}
	if h := unit * math.Round(middle/unit); h > coarse && h < fine {
		return h
	}
	return 0
}

// oddPrimes yields those from low up to high, without high.
func oddPrimes(low, high float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for n := max(math.Ceil(low), 3); n < min(high, largestCount); n++ {
			if big.NewInt(int64(n)).ProbablyPrime(0) && !yield(n) {
				return
			}
		}
	}
}
