package diagnosis

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap/vector"
)

// allowForSurprises widens the error of terms that have had a kink, or that may be on a plateau, as a solver's can.
func (v *verdict) allowForSurprises() {
	n, c := v.len(), v.choice
	// The jump from the last term to the estimate may cross another kink. With d the distance covered since the last kink,
	// the chance of that is taken as jump/(jump + d), and the error is at least that share of the jump.
	if jump := vector.Distance(c.limit, v.last()); c.order > 0 && jump > 0 && !v.noise.rough {
		if kink := v.lastKink(); kink > 0 {
			c.error = max(c.error, jump*jump/(jump+vector.Distance(v.term(kink), v.last())))
		}
	}
	hasIndex := v.observed || v.meshes && n <= fewGrids && c.order > 0 // the grid convergence index
	if v.gain(c) >= usefulGain || hasIndex {
		return
	}
	// Steps that nothing predicts, such as those of a line search, may pause on a plateau and then resume.
	from := max(n-1-fewSteps, v.nearest(v.k[n-1]/2))
	switch {
	case n < shortSeries && !v.meshes && evenlySpaced(v.k): // a short series may be one plateau, or the start of an oscillation
		from = 0
	case v.noise.rough: // the error has the noise already
		return
	}
	travel := vector.Distance(v.last(), v.term(from))
	c.error, v.final.error = max(c.error, travel), max(v.final.error, travel)
}

// lastKink is the last term at which the third difference jumps, or 0. A solver of a non-smooth problem has a kink
// wherever it passes from one linear map to the next, as when a coordinate joins the Lasso's support.
func (s *series) lastKink() int {
	const (
		order    = 3    // of the differences
		compared = 2    // earlier ones
		scanned  = 4096 // terms
	)
	first := s.len() - min(s.evenTail(), scanned)
	sizes, third := make([]float64, s.len()-first), make([]float64, s.width)
	for i := first + order; i < s.len(); i++ {
		floats.SubTo(third, s.term(i), s.term(i-order))
		floats.AddScaled(third, -order, s.stepTo(i-1))
		sizes[i-first] = vector.Norm(third)
	}
	for i := len(sizes) - 1; i >= order+compared; i-- {
		if sizes[i] > abrupt*max(slices.Max(sizes[i-compared:i]), clearBeyond*s.roundingAt(first+i)) {
			return first + i
		}
	}
	return 0
}
