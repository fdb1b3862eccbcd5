package experiment

import (
	"maps"
	"slices"

	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/extrap/diagnosis"
)

// A recipe is how an estimate at some k combines points: those of its nodes, at each of some iterations.
type recipe struct {
	iterations []int
	extrap.Formula
}

var asItIs = extrap.Formula{Weights: []float64{1}, Estimate: func(dst []float64, terms [][]float64) { copy(dst, terms[0]) }}

// recipeAt returns nil if the estimate does not exist at k.
func (t *task) recipeAt(e *estimate, k int) *recipe {
	if e.order == 0 || t.run.Continues() {
		return &recipe{[]int{k}, asItIs}
	}
	x := t.run.Extrapolate
	rule := extrap.Rule{Estimator: e.estimator, Order: e.order, Exponent: float64(x.Exponent), ExponentStep: float64(x.ExponentStep)}
	if x.Over != config.OverIterations {
		return &recipe{[]int{k}, rule.At(t.run.Multiples(e.order))}
	}
	iterations := rule.Iterations(k)
	if t.available != nil {
		iterations = among(t.available, iterations)
	}
	if iterations == nil {
		return nil
	}
	knobs := make([]float64, len(iterations))
	for i, earlier := range iterations {
		knobs[i] = float64(k) / float64(earlier)
	}
	return &recipe{iterations, rule.At(knobs)}
}

// among returns available iterations that can stand for the wanted ones, or nil. For a stretch that rises
// to k they are the last few, if they are evenly spaced. Otherwise they are the nearest, if those differ.
func among(available, wanted []int) (found []int) {
	if len(wanted) > 1 && wanted[0] < wanted[1] {
		end := nearest(available, wanted[len(wanted)-1]) + 1
		if end < len(wanted) {
			return nil
		}
		found = available[end-len(wanted) : end]
		for i := 2; i < len(found); i++ {
			if found[i]-found[i-1] != found[1]-found[0] {
				return nil
			}
		}
		return found
	}
	for _, k := range wanted {
		near := available[nearest(available, k)]
		if slices.Contains(found, near) {
			return nil
		}
		found = append(found, near)
	}
	return found
}

// A schedule is where a run pauses, and how long it keeps the vectors found there.
type schedule struct {
	checkpoints []int
	probes      []int // for the diagnosis
	points      lease // of the run's sequence, which checkpoints read
	sums        lease // for a tail average, whose point at k reads the sum of the iterates before ⌊k/2⌋
	stops       []int // all of these, increasing
}

// A lease says at which iterations a vector is kept, and until when.
type lease struct {
	until   map[int]int   // by iteration, the last stop that reads its vector
	expires map[int][]int // the reverse
}

// newLease takes the last reader of each iteration.
func newLease(until map[int]int) lease {
	l := lease{until, map[int][]int{}}
	for k, last := range until {
		l.expires[last] = append(l.expires[last], k)
	}
	return l
}

func (l lease) keeps(k int) bool { return l.until[k] > 0 }

// release drops the vectors that no stop after k reads.
func (l lease) release(kept map[int][][]float64, k int) {
	for _, earlier := range l.expires[k] {
		delete(kept, earlier)
	}
}

func newSchedule(t *task, l *layout) *schedule {
	last := t.config.Iterations
	if t.available != nil {
		last = t.available[len(t.available)-1]
	}
	s := &schedule{checkpoints: t.nearestAvailable(t.config.CheckpointList(last)), probes: t.nearestAvailable(diagnosis.Probes(last))}
	points, sums := map[int]int{}, map[int]int{}
	for i := range l.estimates {
		if l.estimates[i].parameter != l.estimates[0].parameter {
			break // the other parameters have the same estimators
		}
		for _, k := range s.checkpoints {
			if r := t.recipeAt(&l.estimates[i], k); r != nil {
				for _, read := range r.iterations {
					points[read] = max(points[read], k)
				}
			}
		}
	}
	s.stops = slices.AppendSeq(slices.Clone(s.probes), maps.Keys(points))
	for _, k := range s.stops {
		if t.run.Average == config.TailAverage && k > 1 {
			sums[k/2] = max(sums[k/2], k)
		}
	}
	s.stops = slices.AppendSeq(s.stops, maps.Keys(sums))
	slices.Sort(s.stops)
	s.stops, s.points, s.sums = slices.Compact(s.stops), newLease(points), newLease(sums)
	return s
}

// nearestAvailable moves increasing iterations to those that the task can give.
func (t *task) nearestAvailable(iterations []int) []int {
	if t.available == nil {
		return iterations
	}
	for i, k := range iterations {
		iterations[i] = t.available[nearest(t.available, k)]
	}
	return slices.Compact(iterations)
}

func (s *schedule) last() int { return s.checkpoints[len(s.checkpoints)-1] }

// mostKept is the largest number of iterations whose points are held at once.
func (s *schedule) mostKept() (most int) {
	kept := 0
	for _, k := range s.stops {
		for _, l := range []lease{s.points, s.sums} {
			if l.keeps(k) {
				kept++
			}
		}
		most = max(most, kept)
		kept -= len(s.points.expires[k]) + len(s.sums.expires[k])
	}
	return most
}

func holds(sorted []int, k int) bool {
	_, found := slices.BinarySearch(sorted, k)
	return found
}
