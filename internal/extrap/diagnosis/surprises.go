package diagnosis

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap/vector"
)

// allowForSurprises widens the error of terms that have shown that they can change their ways, as solvers do.
func (v *verdict) allowForSurprises() {
	n, c := v.len(), v.choice
	// Kinks come at some rate along the path, so the jump meets another with a chance that grows with its length.
	if jump := vector.Distance(c.limit, v.last()); c.order > 0 && jump > 0 && !v.noise.rough {
		if kink := v.lastKink(); kink > 0 {
			c.error = max(c.error, jump*jump/(jump+vector.Distance(v.term(kink), v.last())))
		}
	}
	hasIndex := v.observed || v.meshes && n <= fewGrids && c.order > 0 // the grid convergence index
	if v.gain(c) >= usefulGain || hasIndex {
		return
	}
	travel := 0.0
	// Steps that nothing predicts, such as those of a line search, may pause on a plateau and then resume.
	// A short run may be all plateau, or the first swing of a longer path.
	from := max(n-1-max(fewSteps, n/plateauPart), v.nearest(v.k[n-1]/2))
	short := n < shortSeries && !v.meshes && evenlySpaced(v.k)
	if short {
		from = n / plateauPart
	}
	if short || !v.noise.rough {
		travel = vector.Distance(v.last(), v.term(from))
	}
	// Terms that slow down all at once have had their step size cut, and may have as far to go as before.
	if i := v.lastBraking(); i > 0 {
		travel = max(travel, vector.Distance(v.term(i), v.term(v.nearest(v.k[i]/2))))
	}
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

// lastBraking is the last term in the later half after which the steps drop from one steady length
// to a far smaller one, or 0.
func (s *series) lastBraking() int {
	const few = fewSteps - 1
	n := s.len()
	pace := func(from, to int) (mean float64) { // of the steps between those terms
		for i := from; i < to; i++ {
			mean += s.stride(i+1) / float64(to-from)
		}
		return mean
	}
	if n < 2*few || s.evenTail() < n/2 {
		return 0
	}
	latest, path := pace(n-FewestTerms, n-1), s.stride(n-1)
	for i := n - FewestTerms; i >= max(n/2-1, few); i-- {
		path += s.stride(i + 1)
		since := path / float64(n-1-i)
		if since > abrupt*latest || latest < clearBeyond*s.roundingAt(i) {
			break // they go on shrinking
		}
		if s.stride(i) < abrupt*since {
			continue
		}
		before, after := pace(i-few, i), max(since, pace(i, min(i+few, n-1)))
		if wasSteady := pace(max(i-2*few, 0), i-few) < 2*before; wasSteady && before > abrupt*after {
			return i
		}
	}
	return 0
}
