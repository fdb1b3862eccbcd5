package refine

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"richex/internal/extrap"
	"richex/internal/extrap/vector"
)

const (
	// lastDigits is the share of a value that a program's own rounding may change: about 10⁴ units in the last place.
	lastDigits = 1e-12
	// A limit is refuted if it proves to be so many of its errors off.
	refutedBeyond = 10
	// A curve predicts a value between two rungs if it misses by less than this share of the step between them.
	predictedShare = 0.02
	// Scatter is measured on so many steps. Student's t for 99.8% on five is 6.
	scatterSteps, scatterDeviations = 5, 6
	// Three Monte Carlo means agree so many times better than their error about once in a thousand.
	beyondChance = 30
	// The ratio of two steps jumps if it changes by this factor: by a whole order, on a ladder of doublings.
	jumpOfRatio = 2
)

// confirm tests the limit by runs that it was not fitted to, and sets its error by what they show.
// The limit stays unconfirmed if --max-runs does not allow them.
func (s *session) confirm(ctx context.Context) error {
	last := s.last()
	if last.Limit == nil || s.isMeasuredNoise() {
		last.confirmed = true
		return nil
	}
	spread, tested, err := s.spreadOfSeeds(ctx)
	if err != nil || !tested {
		return err
	}
	doubt, tested, err := s.doubtOffTheLadder(ctx)
	if tested {
		last.confirmed, last.doubt = true, max(spread, doubt)
	}
	return err
}

// spreadOfSeeds bounds the noise of a program that takes a seed but is run with only one. Its values may lie on a
// smooth curve to a limit of that seed's own, so other seeds are tried at the last value.
func (s *session) spreadOfSeeds(ctx context.Context) (spread float64, tested bool, err error) {
	const seeds, confidence = 4, 0.999
	if s.Repeats > 1 || s.Tolerance == 0 || !strings.Contains(strings.Join(s.Command, " "), seedField) {
		return 0, true, nil
	}
	var terms [][]float64
	for _, count := range []int{2, seeds} {
		if !s.affords(count - max(len(terms), 1)) {
			return 0, false, nil
		}
		if terms, err = s.evaluate(ctx, s.last().h, count); err != nil {
			return 0, false, err
		}
		if slices.Equal(terms[0], terms[1]) {
			return 0, true, nil
		}
	}
	s.seedsDiffer = true
	mean := meanOf(terms)
	for _, term := range terms {
		spread = math.Hypot(spread, vector.Distance(term, mean)/math.Sqrt(seeds-1))
	}
	return spread * distuv.StudentsT{Sigma: 1, Nu: seeds - 1}.Quantile((1+confidence)/2), true, nil
}

// doubtOffTheLadder runs one more value, between the last two that the limit reads, and returns the least error that
// it allows. Aliasing, jumps and kinks can repeat from rung to rung, and only such a value shows them.
func (s *session) doubtOffTheLadder(ctx context.Context) (doubt float64, tested bool, err error) {
	rungs := s.rungsRead()
	coarse, fine := rungs[len(rungs)-2].h, rungs[len(rungs)-1].h
	// Odd counts may have other error terms than even ones, as on a tree. Values that never moved show no such terms.
	neverMoved := slices.Max(stepsOf(rungs)) <= lastDigits*vector.Norm(s.last().value)
	h := s.between(coarse, fine, math.Mod(fine, 2) == 0 && !neverMoved)
	if h == 0 || s.LadderOnly {
		return s.keepToTheLadder(), true, nil
	}
	if !s.affords(s.Repeats) {
		return 0, false, nil
	}
	terms, err := s.evaluate(ctx, h, s.Repeats)
	switch {
	case ctx.Err() != nil, errors.Is(err, errLogWrite):
		return 0, false, err
	case err != nil:
		s.say("%s = %-12.7g failed, so only values on the ladder will test the limit", knobName, h)
		return s.keepToTheLadder(), true, nil //nolint:nilerr // a program may refuse such a value
	}
	value := meanOf(terms)
	s.say("%s = %-12.7g %-23v to test the limit", knobName, h, value[0])
	return s.doubtGiven(rungs, h, value), true, nil
}

// doubtGiven is the least error that the value at h allows, which lies between the last two of those rungs.
func (s *session) doubtGiven(rungs []*rung, h float64, value []float64) float64 {
	limit, coarse, fine := s.last(), rungs[len(rungs)-2].value, rungs[len(rungs)-1].value
	miss := limit.Miss(h, value)
	switch {
	case limit.Asymptotic && (slices.Equal(value, coarse) || slices.Equal(value, fine)):
		return s.keepToTheLadder() // the program rounds its knob to the ladder
	case !limit.Asymptotic || miss > predictedShare*vector.Distance(coarse, fine):
		return max(2*miss, s.scatter(rungs, value)) // twice, as the limit's error may have the opposite sign
	case limit.Estimator == extrap.Richardson:
		return miss
	}
	return 0 // other estimators have only a rough curve, so a small miss is the curve's own
}

// keepToTheLadder notes that no value off the ladder is to be had, and returns the doubt that this leaves.
func (s *session) keepToTheLadder() float64 {
	s.LadderOnly = true
	return s.doubtOnTheLadder()
}

// doubtOnTheLadder is the least error of a limit that no value off the ladder has tested.
// Values with a kink can look smooth for a few rungs. So if the ratio of successive steps has jumped lately,
// the error is that of values which no curve explains.
func (s *session) doubtOnTheLadder() float64 {
	rungs := s.rungsRead()
	steps := stepsOf(rungs)
	for i := max(len(steps)-scatterSteps, 2); i < len(steps); i++ {
		change := steps[i] * steps[i-2] / (steps[i-1] * steps[i-1])
		if max(change, 1/change) > jumpOfRatio {
			return s.scatter(rungs, rungs[len(rungs)-1].value)
		}
	}
	return 0
}

// rungsRead returns the rungs up to the last that the limit reads. Later ones were left out for their rounding.
func (s *session) rungsRead() []*rung {
	end := slices.IndexFunc(s.rungs, func(r *rung) bool { return r.h == s.last().To })
	return s.rungs[:end+1]
}

// scatter bounds the error of values that no curve explains, as with a jump or with Monte Carlo. It is a few times
// their last steps, unless the newest values agree beyond chance. Those are the last two, and one between them.
func (s *session) scatter(rungs []*rung, between []float64) float64 {
	n := len(rungs)
	last, count, size := rungs[n-1], min(scatterSteps, n-1), 0.0
	for i := n - count; i < n; i++ {
		step := vector.Distance(rungs[i].value, rungs[i-1].value)
		if !s.Options.ToZero { // noise shrinks like 1/√n with a count, but need not shrink with a step size
			step *= math.Sqrt(rungs[i].h / last.h)
		}
		size = math.Hypot(size, step/math.Sqrt(float64(count)))
	}
	newest := max(vector.Distance(between, last.value), vector.Distance(rungs[n-2].value, last.value))
	// Monte Carlo means that share their samples differ by √(ratio − 1) times their error.
	return min(scatterDeviations*size, beyondChance*newest) / math.Sqrt(min(s.Ratio-1, 1))
}
