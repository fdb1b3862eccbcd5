package diagnosis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap/vector"
)

// zigzag recognises a vector that scatters about a power law, with a scatter that falls too, as Frank-Wolfe's does.
// A single move is then too noisy to give the exponent, so the exponent is the whole number nearest the mean of all. It is 0 for other terms.
func (s *series) zigzag(t trend) float64 {
	if !s.noise.rough || s.width == 1 || t.winding <= tangled {
		return 0
	}
	if s.stepsCompensate() {
		return 1
	}
	known := slices.DeleteFunc([]float64{t.exponent, t.earlier, t.earliest}, math.IsNaN)
	p := math.Round(floats.Sum(known) / float64(len(known)))
	if !(s.noise.size < 2*t.move && t.steadiness > turningDirection && (p == 1 || p == 2)) {
		return 0
	}
	// Where all the steps are known, they must have shrunk since half way.
	if s.evenTail() > s.len()/2 {
		earlier, late := s.part(0, s.len()/2+1).lateSteps(), s.lateSteps()
		if rootMeanSquare(earlier) < likeK*rootMeanSquare(late) {
			return 0
		}
	}
	return p
}

// stepsCompensate says whether the steps shrink like 1/k and make up for one another, so that the scatter shrinks
// like 1/k too. Independent steps of that size, as in a Monte Carlo mean, add up like a random walk, and leave 1/√k.
func (s *series) stepsCompensate() bool {
	const sampled = 256 // terms
	n := s.len()
	if n < shortSeries || s.evenTail() < n {
		return false
	}
	// bend is the typical second difference at that lag, times k, in the doubling of k that ends with term end.
	bend := func(end, lag int) float64 {
		var bends [][]float64
		for i := end - lag; i > end/2; i -= end/sampled + 1 {
			b := vector.Difference(s.term(i+lag), s.term(i))
			floats.Sub(b, vector.Difference(s.term(i), s.term(i-lag)))
			bends = append(bends, floats.ScaleTo(b, s.k[i], b))
		}
		return rootMeanSquare(bends)
	}
	lag := min(n/4, int(2*math.Sqrt(float64(n))))
	late, early := bend(n-1, 1), bend(n/2, 1)
	return late < alike*early && early < alike*late && bend(n-1, lag) < belowWalk*math.Sqrt(float64(lag))*late
}
