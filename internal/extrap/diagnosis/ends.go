package diagnosis

import (
	"context"
	"math"

	"richex/internal/extrap/vector"
)

// judgeAll judges the series, but leaves out its last terms if rounding dominates them.
func judgeAll(ctx context.Context, s *series, o Options) verdict {
	kept := s.len()
	if s.toZero {
		kept = s.beforeRounding()
	}
	v := judgeLastRegime(ctx, s.part(0, kept))
	switch {
	case o.Order > 0 || v.change > 0:
	case s.toZero:
		v = v.atEarlierEnd()
	case o.estimator() == "" && s.width <= widestSeries:
		v = v.withShiftedIndex()
	}
	v.dropped = s.len() - kept
	if v.dropped > 0 && v.change == 0 {
		v.allowForRounding(s.stride(kept), s.k[kept])
	}
	return v
}

// beforeRounding counts the values at step sizes up to the shortest step between them, if rounding takes over there:
// the steps have shrunk a long way, and those that follow grow or vanish, in no orderly way.
func (s *series) beforeRounding() int {
	n, shortest := s.len(), 1
	for i := 2; i < n; i++ {
		if s.stride(i) > 0 && s.stride(i) < s.stride(shortest) {
			shortest = i
		}
	}
	if shortest == 1 || !s.hasShrunkTo(shortest) || s.endsInOrder(shortest) {
		return n
	}
	for i := shortest + 1; i < n; i++ {
		stuck := s.stride(i) == 0 && s.stride(shortest) > clearBeyond*s.roundingAt(shortest)
		// Rounding grows like a power of k. A step far longer than that is not rounding, but a detail that finer steps resolve.
		if s.stride(i) > provenGain*s.stride(shortest-1)*math.Pow(s.k[i]/s.k[shortest-1], roundingGrowth) {
			break
		}
		if stuck || s.stride(i) > max(abrupt*s.stride(shortest), clearBeyond*s.roundingAt(i)) {
			return shortest + 1
		}
	}
	return n
}

// hasShrunkTo says whether the step to term i is tiny beside the values, or short beside the second longest step
// before it. The longest may come from one wild value.
func (s *series) hasShrunkTo(i int) bool {
	longer := 0
	for j := 1; j < i; j++ {
		if s.stride(i) <= shrunkStep*s.stride(j) {
			longer++
		}
	}
	size := s.rounding.size + vector.Distance(s.term(i), s.last())
	return longer > 1 || s.stride(i) <= tinyStep*size
}

// endsInOrder says whether the last steps, all after the shortest, keep their direction, and shrink
// or grow no faster than before. Those of a boundary layer that comes into view do so, while rounding is erratic.
func (s *series) endsInOrder(shortest int) bool {
	const steps = fewSteps - 1
	last := s.len() - 1
	if last-shortest < steps {
		return false
	}
	for i := last; i > last-steps+1; i-- {
		// The rate just after the shortest step belongs to neither side of it.
		speedsUp := i-1 > shortest+1 && s.rate(i) >= max(1, alike*s.rate(i-1))
		if speedsUp || vector.Cosine(s.stepTo(i), s.stepTo(i-1)) <= 0 {
			return false
		}
	}
	return true
}

// atEarlierEnd takes the estimate from fewer step sizes if its error is smaller, and the estimate from all agrees with it.
// High orders amplify the rounding at the smallest step sizes most.
func (v verdict) atEarlierEnd() verdict {
	whole := v
	// Ends are tried one by one at first, and ever further apart in a long table.
	for end := v.len() - 1; end > fewGrids && v.hasLimit() && !whole.atRounding(v.choice); end -= 1 + end/fewSteps {
		earlier := newSearch(v.ctx, whole.part(0, end)).judge()
		c := earlier.choice
		if !earlier.hasLimit() || c.error > provenGain*v.choice.error {
			break
		}
		if c.order > 0 && sharper*c.error < v.choice.error && earlier.gain(c) > usefulGain &&
			vector.Distance(c.limit, whole.choice.limit) < sharper*whole.choice.error {
			v = earlier
		}
	}
	if v.len() == whole.len() {
		return whole
	}
	// How far the last term lies from the curve, or moves the limit, shows the size of the rounding.
	k := whole.k[whole.len()-1]
	miss, apart := vector.Distance(v.model().at(1/k), whole.last()), vector.Distance(v.choice.limit, whole.choice.limit)
	v.allowForRounding(max(miss, min(whole.choice.error, apart)), k)
	return v
}

// allowForRounding widens the error for the rounding in the terms that count, given its size at a later k.
func (v verdict) allowForRounding(size, k float64) {
	v.choice.error = max(v.choice.error, size*math.Pow(v.k[v.len()-1]/k, roundingGrowth))
}

// withShiftedIndex counts the terms from another origin, if they plainly follow powers of k + shift,
// as the sums of a series do when its first terms are left out.
func (v verdict) withShiftedIndex() verdict {
	shift, found := v.powerOrigin()
	if !found || math.Abs(shift) < 1 {
		return v
	}
	s := *v.series
	s.k = make([]float64, v.len())
	for i, k := range v.k {
		s.k[i] = k + shift
	}
	shifted := newSearch(v.ctx, s.part(0, s.len())).judge()
	if shifted.behaviour == Power && shifted.gain(shifted.choice) > provenGain &&
		(!v.hasLimit() || shifted.choice.error < v.choice.error) {
		return shifted
	}
	if shifted.behaviour == Power && v.hasLimit() && v.gain(v.choice) > provenGain {
		v.behaviour, v.exponent, v.step = Power, shifted.exponent, shifted.step
	}
	return v
}

// powerOrigin finds, by bisection, the shift of the index with which the last moves show one exponent.
// The moves before them must show it too.
func (r *search) powerOrigin() (shift float64, found bool) {
	last := r.len() - 1
	nodes := (&window{series: r.series, view: view{ratio: closeRatio}, end: last}).take(FewestTerms + 2)
	if nodes == nil || !r.trend.straight() {
		return 0, false
	}
	exponent := func(first int, shift float64) float64 {
		moved := [FewestTerms]node(nodes[first:])
		for i := range moved {
			moved[i].k += shift
		}
		return exponentOf(moved[:])
	}
	gap := func(shift float64) float64 { return exponent(2, shift) - exponent(1, shift) }
	// A shift may take away most of the first node's index, or add far more than the last.
	const mostRemoved, mostAdded = 0.9, 100
	low := -mostRemoved * nodes[0].k
	rises := gap(low) > 0
	shift = bisect(low, mostAdded*r.k[last], func(shift float64) bool { return gap(shift) > 0 != rises })
	p := exponent(2, shift)
	disagreement := math.Abs(exponent(0, shift)-p) + math.Abs(gap(shift))
	return shift, shift > -r.k[0] && p < greatestExponent && safety*disagreement < sameExponent
}
