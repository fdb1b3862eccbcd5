package refine

import (
	"fmt"
	"slices"

	"richex/internal/extrap/diagnosis"
	"richex/internal/extrap/vector"
)

// The reasons to stop.
const (
	byTolerance    = "tolerance"
	byRounding     = "rounding"
	byNoise        = "noise"
	byStagnation   = "stagnation"
	byBudget       = "max-runs"
	byFailure      = "failure"
	byInterruption = "interruption"
)

const (
	// A new value of the knob has helped if its error is below progress times the least error so far.
	progress = 0.8
	// So many values in a row may fail to help. Coarse ones often do, before the error follows its series.
	patienceOfFit, patience, patienceWhileCoarse = 2, 3, 6
	// The values are no longer coarse once an error is below fineShare times the distance that they have moved.
	fineShare = 1e-3
)

// isMeasuredNoise says whether the limit is a fit to repeats that differ.
func (s *session) isMeasuredNoise() bool {
	return s.Repeats > 1 && s.last().Result != nil && s.last().Fitted
}

// reasonToStop is "" while another value of the knob is worth its runs.
func (s *session) reasonToStop() string {
	// The first claim that is worth testing has one value to spare, and the value after that tests it.
	if len(s.rungs) < s.Options.Fewest()+2 || s.last().Result == nil {
		return ""
	}
	last := s.last()
	reached := max(last.Error, last.scatter)
	if last.confirmed {
		reached = last.error()
	}
	// In the asymptotic range the next limit is far better, so the distance to it measures the error.
	withinTolerance := func(r *rung) bool {
		asymptotic := r.hasLimit() && last.hasLimit() && r.Asymptotic && last.Asymptotic
		return r.errorGiven(last) <= s.Tolerance || asymptotic && vector.Distance(r.Limit, last.Limit) <= s.Tolerance
	}
	atFloor := func(r *rung) bool { return r.hasLimit() && r.AtFloor }
	switch {
	case s.hasSurvived(withinTolerance) && reached <= s.Tolerance:
		return byTolerance
	case s.hasSurvived(atFloor) && reached <= refutedBeyond*last.Error:
		return byRounding
	case s.isMeasuredNoise() && s.stalled(patienceOfFit):
		return byNoise
	case last.Behaviour == diagnosis.Unsettled:
		return ""
	case s.isFine() && s.stalled(patience), s.stalled(patienceWhileCoarse):
		return byStagnation
	}
	return ""
}

// hasSurvived says whether a claim has held at the last two rungs, and the second has not refuted the first.
// If the program takes no value off the ladder, a third rung stands in for that.
func (s *session) hasSurvived(claim func(*rung) bool) bool {
	first := len(s.rungs) - 2
	if s.LadderOnly {
		first--
	}
	for _, r := range s.rungs[first:] {
		if !claim(r) {
			return false
		}
	}
	return s.refuted <= first && s.slowsDown()
}

// slowsDown is false while one of the last two steps is the longest, as when a peak comes into view.
// Steps that still grow do not bound the next one, however small they are.
func (s *session) slowsDown() bool {
	steps := stepsOf(s.rungs)
	early, late := slices.Max(steps[:len(steps)-2]), slices.Max(steps[len(steps)-2:])
	return late <= early || s.last().AtFloor || s.isMeasuredNoise()
}

// errors lists the error of each rung's limit, raised to its distance from the last limit if that is larger.
func (s *session) errors() (errors []float64) {
	for _, r := range s.rungs {
		e := r.error()
		if s.last().hasLimit() {
			e = max(e, r.errorGiven(s.last()))
		}
		errors = append(errors, e)
	}
	return errors
}

// stalled says whether so many values in a row have not helped. The count starts again after a limit is refuted.
func (s *session) stalled(values int) bool {
	errors, first := s.errors(), max(s.Options.Fewest()-1, s.refuted)
	before := len(errors) - values
	return before > first && slices.Min(errors[before:]) >= progress*slices.Min(errors[first:before])
}

// isFine applies fineShare. It takes the median distance from the last value, since coarse values may be outliers.
func (s *session) isFine() bool {
	var distances []float64
	for _, r := range s.rungs {
		distances = append(distances, vector.Distance(r.value, s.last().value))
	}
	slices.Sort(distances)
	return slices.Min(s.errors()) < fineShare*distances[len(distances)/2]
}

// missedTolerance says what to try, if a tolerance was not met.
func (s *session) missedTolerance(reached float64) error {
	if s.Tolerance == 0 || s.runs.Stopped == byTolerance {
		return nil
	}
	why := map[string]string{
		byRounding:   "rounding has taken over, so print more digits or start --from a coarser value",
		byNoise:      "noise has taken over, so raise --repeats or lengthen each run",
		byStagnation: "finer values have stopped helping",
		byBudget:     "--max-runs is spent",
	}[s.runs.Stopped]
	if s.seedsDiffer {
		why += "; other seeds give other values, so raise --repeats"
	}
	if reached <= s.Tolerance {
		return fmt.Errorf("the error %.1e is within the tolerance %g, but is not confirmed: %s", reached, s.Tolerance, why)
	}
	return fmt.Errorf("the error %.1e is above the tolerance %g: %s", reached, s.Tolerance, why)
}
