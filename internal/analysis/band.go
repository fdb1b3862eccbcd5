package analysis

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Band says what is shaded around the mean of the repeats.
type Band string

// The bands.
const (
	Range     Band = "range"     // from the lowest repeat to the highest
	Quartiles Band = "quartiles" // the middle half of the repeats
	CI95      Band = "ci95"      // a 95% confidence interval of the mean
	NoBand    Band = "none"
)

// Bands names them all.
var Bands = []string{string(Range), string(Quartiles), string(CI95), string(NoBand)}

// tailShare is the probability that a 95% interval leaves out on each side.
const tailShare = 0.025

// Of gives the band's ends for some values, or NaN if it has none.
func (b Band) Of(values []float64) (low, high float64) {
	switch {
	case b == NoBand || len(values) == 0:
		return math.NaN(), math.NaN()
	case b == Quartiles:
		sorted := slices.Sorted(slices.Values(values))
		return quantile(sorted, 0.25), quantile(sorted, 0.75)
	case b == CI95:
		mean, reach := SpreadOf(values).Mean, student(len(values))*StandardError(values)
		return mean - reach, mean + reach
	}
	spread := SpreadOf(values)
	return spread.Low, spread.High
}

// StandardError is that of the mean of independent values: s/√n. It is NaN for fewer than two.
func StandardError(values []float64) float64 {
	if len(values) < 2 {
		return math.NaN()
	}
	return stat.StdErr(stat.StdDev(values, nil), float64(len(values)))
}

// student is how many standard errors a 95% interval reaches to each side of the mean of n values.
func student(n int) float64 {
	if n < 2 {
		return math.NaN()
	}
	if t, known := students.Load(n); known {
		return t.(float64)
	}
	t := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(1 - tailShare)
	students.Store(n, t)
	return t
}

// students remembers the results of student, since every point of a curve asks for the same one.
var students sync.Map

// quantile interpolates between sorted values as NumPy's does, which none of gonum's rules do.
func quantile(sorted []float64, share float64) float64 {
	whole, part := math.Modf(share * float64(len(sorted)-1))
	if part == 0 {
		return sorted[int(whole)]
	}
	return (1-part)*sorted[int(whole)] + part*sorted[int(whole)+1]
}
