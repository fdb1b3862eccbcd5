package diagnosis

import (
	"context"

	"richex/internal/extrap/vector"
)

// judgeLastRegime judges the terms since the last abrupt change, such as a restart or a new step size:
// those before it may have had another limit.
func judgeLastRegime(ctx context.Context, s *series) verdict {
	change := s.lastChange()
	if change == 0 {
		return newSearch(ctx, s).judge()
	}
	before, runsOff := newSearch(ctx, s.part(0, change)).judge(), false
	if after := s.len() - change - 1; after >= fewSteps || s.meshes && after >= FewestTerms {
		v := newSearch(ctx, s.part(change+1, s.len())).judge()
		// A short pause, as in a best value so far, shows no new limit.
		pauses := v.moving(equalWithin) == 0 && after <= change && before.moving(equalWithin) > 0
		if v.hasLimit() && !pauses && !s.isSawtooth(change, before, v) {
			v.change = s.index(change)
			v.choice.error *= safety // it was tested over a short range of k
			return v
		}
		runsOff = !v.hasLimit() && after >= shortSeries
	}
	v := newSearch(ctx, s).judge()
	if !v.hasLimit() && (runsOff || !before.hasLimit()) {
		return v
	}
	v.behaviour, v.exponent, v.step, v.change, v.adrift = Noisy, 0, 0, s.index(change), true
	v.choice, v.rival = v.final, nil
	v.final.error = max(v.final.error, abrupt*vector.Distance(s.last(), s.term(change-1)))
	return v
}

// isSawtooth says whether the terms undo the jump to term i, and such jumps may recur, as Frank-Wolfe's steps to a
// vertex of small weight do. The limit of the terms between two jumps is then not that of them all.
func (s *series) isSawtooth(i int, before, after verdict) bool {
	undone := vector.Distance(s.last(), s.term(i-1)) < s.stride(i)
	apart := vector.Distance(after.choice.limit, before.choice.limit)
	return undone && !s.meshes && (before.lastChange() > 0 || apart > max(s.stride(i), abrupt*before.final.error))
}

// lastChange is the last term that an abrupt step leads to, or 0.
func (s *series) lastChange() int {
	first := fewSteps
	if s.meshes { // even an early mesh may resolve a new detail
		first = FewestTerms
	}
	for i := s.len() - 1; i >= first; i-- {
		if s.outstrips(i) {
			return i
		}
	}
	return 0
}

// outstrips says whether the step to term i is abrupt, and no wider gap in k explains it.
func (s *series) outstrips(i int) bool {
	step := s.stride(i) / abrupt
	for j := i - 1; j >= max(i-min(max(i/partBefore, fewSteps-1), mostBefore), 1); j-- {
		if step <= s.stride(j)*max(1, (s.k[i]-s.k[i-1])/(s.k[j]-s.k[j-1])) {
			return false
		}
	}
	return step > equalWithin*s.roundingAt(i)
}

// hasLeft says whether the last two terms lie far further from x than most of the later half do.
// A mean, or a fit with free weights, can overlook them and stay where the terms used to be.
func (s *series) hasLeft(x []float64) bool {
	const sampled = 16 // terms
	last := s.len() - 1
	now := min(vector.Distance(s.last(), x), vector.Distance(s.term(last-1), x)) - equalWithin*s.roundingAt(last)
	closer, count := 0, min(last/2, sampled)
	for i := range count {
		if abrupt*vector.Distance(s.term(last-(i+1)*(last/2)/count), x) < now {
			closer++
		}
	}
	return count >= fewSteps && 2*closer > count
}
