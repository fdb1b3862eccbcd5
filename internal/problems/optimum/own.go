package optimum

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// A problem that is written as formulas has no dual to certify its optimum. Either it gives its solution, or a
// quasi-Newton search (quasinewton.go) finds one, and a second search from nearby shows how far that can be trusted.

// The sources of an optimum that has no certificate.
const (
	Given    = "given"    // problem.solution
	Searched = "searched" // from problem.start
)

const (
	unitRoundoff = 0x1p-53
	// resolution is the relative distance from x* at which methods stall. A step that contracts by 1 − 1/κ
	// stalls at κ roundings, and this allows for κ = 2000.
	resolution = 2000 * unitRoundoff
)

// ofOwn returns the optimum of a problem that is written as formulas.
func ofOwn(ctx context.Context, pool *parallel.Pool, p *problems.Own, progress func(float64)) (*Optimum, error) {
	o := &Optimum{X: p.Solution, Source: Given, Attained: true, Unique: true}
	if p.Solution == nil {
		var err error
		if o, err = searchTwice(ctx, pool, p, progress); err != nil {
			return nil, err
		}
	} else if p.Set() != nil && problems.Violation(p.Set(), o.X, 1) > 0 {
		return nil, errors.New("problem.solution lies outside problem.constraint")
	}
	if o.Unique {
		o.DistanceFloor = max(o.DistanceFloor, resolution*max(kernel.Norm(o.X), kernel.Norm(p.Start())))
	}
	if p.HasObjective() {
		value := func(x []float64) float64 { return problems.Value(pool, p, x) }
		o.Value = value(o.X)
		o.Floor = max(o.Certificate, roundingOf(value, o.X, p.Start()))
	}
	return o, nil
}

// roundingOf estimates that of f near x, as its largest change when x moves by a few roundings.
// The rounding of a coordinate is relative to its size at x or at the start.
func roundingOf(f func(x []float64) float64, x, start []float64) float64 {
	const trials, roundings, margin = 8, 8, 2
	rng, moved, at := rand.New(rand.NewPCG(1, 1)), make([]float64, len(x)), f(x)
	rounding := max(roundings*unitRoundoff*math.Abs(at), math.SmallestNonzeroFloat64)
	for range trials {
		for j, v := range x {
			moved[j] = v + roundings*unitRoundoff*max(math.Abs(v), math.Abs(start[j]))*rng.NormFloat64()
		}
		if change := margin * math.Abs(f(moved)-at); change > rounding && !math.IsInf(change, 0) {
			rounding = change
		}
	}
	return rounding
}

const (
	// nudge is how far from the first search's end the second starts, relative to each coordinate's size.
	// It is small enough to stay in one basin, and large enough to leave a saddle point.
	nudge = 1e-2
	// sameMinimiser is the share of the nudge that may be left, if the second search has come back to the same point.
	sameMinimiser = 1e-3
	mostStarts    = 4
	// agreementMargin widens the difference between the two searches, which is only one sample of their error.
	agreementMargin = 4
)

// searchTwice searches from the start, and again from near the best point until that finds nothing clearly lower.
func searchTwice(ctx context.Context, pool *parallel.Pool, p *problems.Own, progress func(float64)) (*Optimum, error) {
	s := newSearch(ctx, pool, p, progress)
	if origin := p.Explain(p.Start(), true); origin != nil {
		return nil, errors.New("the objective has no finite gradient at problem.start, from which its optimum is sought: " + origin.Brief())
	}
	best, err := s.from(p.Start())
	var other point
	for searches := 1; err == nil && searches < mostStarts; searches++ {
		other, err = s.from(s.near(best.x))
		improved := other.value < best.value-agreementMargin*(best.left+s.rounding)
		if other.value < best.value-s.rounding {
			best, other = other, best
		}
		if !improved {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	o := &Optimum{X: best.x, Source: Searched, Attained: true, Unique: true}
	o.Certificate = max(best.left, math.Abs(other.value-best.value))
	for j, size := range sizesOf(best.x) {
		o.Unique = o.Unique && math.Abs(other.x[j]-best.x[j]) <= sameMinimiser*nudge*size
	}
	if o.Unique {
		o.DistanceFloor = agreementMargin * kernel.Distance(best.x, other.x)
	}
	return o, nil
}

// sizesOf gives each coordinate a size. One near 0 gets a share of the others', or 1 if all are 0.
func sizesOf(x []float64) []float64 {
	least := kernel.Norm(x) / math.Sqrt(float64(len(x))) / 10
	if least < resolution {
		least = 1
	}
	sizes := make([]float64, len(x))
	for j, v := range x {
		sizes[j] = max(math.Abs(v), least)
	}
	return sizes
}

// near returns a random point close to x, at which the objective is finite.
func (s *search) near(x []float64) []float64 {
	move, moved, g := sizesOf(x), slices.Clone(x), make([]float64, len(x))
	for j := range move {
		move[j] *= s.random.NormFloat64()
	}
	for length := nudge; length > unitRoundoff; length /= 10 {
		floats.AddScaledTo(moved, x, length, move)
		if value := s.smooth(g, moved); isFinite(value + kernel.Dot(g, g)) {
			return moved
		}
	}
	return slices.Clone(x)
}

func isFinite(v float64) bool { return !math.IsNaN(v - v) }

// from minimises f from a point. It meets an l1 term or a set g by the method of multipliers (Rockafellar, 1976):
// each round minimises the smooth part plus the Moreau envelope of g at x + shift, and then moves the shift.
func (s *search) from(x []float64) (point, error) {
	const mostRounds, enoughFall = 40, 4 // the stiffness grows unless a round cuts ‖x − prox‖ by this factor
	p := s.problem
	s.restart()
	if p.L1() == 0 && p.Set() == nil {
		return s.minimise(s.smooth, x)
	}
	shift, proximal, scratch := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	stiffness := s.curvature(x)
	withEnvelope := func(g, x []float64) float64 {
		floats.AddTo(proximal, x, shift)
		p.Prox(proximal, 1, kernel.Splat(1/stiffness), scratch)
		floats.Sub(floats.AddTo(scratch, x, shift), proximal)
		value := s.smooth(g, x) + p.L1()*floats.Norm(proximal, 1) + stiffness/2*kernel.Dot(scratch, scratch)
		floats.AddScaled(g, stiffness, scratch)
		return value
	}
	best, before := point{x: x, value: math.Inf(1)}, math.Inf(1)
	for round := 0; round < mostRounds && (round == 0 || !s.spent()); round++ {
		last, err := s.minimise(withEnvelope, x)
		if err != nil {
			return best, err
		}
		withEnvelope(make([]float64, len(x)), last.x)
		residual := kernel.Distance(last.x, proximal)
		// The multiplier is stiffness·shift, and f changes by about its product with the residual.
		left := last.left + stiffness*kernel.Norm(scratch)*residual
		if value := problems.Value(s.pool, p, proximal); value <= best.value+s.rounding {
			best = point{slices.Clone(proximal), value, left}
		}
		if residual <= 8*unitRoundoff*kernel.Norm(proximal) {
			break
		}
		copy(shift, scratch)
		if residual > before/enoughFall {
			stiffness *= stiffening
			floats.Scale(1.0/stiffening, shift)
		}
		before = residual
		x = s.near(last.x) // BFGS is slow to leave a kink, on which the round may have ended
	}
	if !isFinite(best.value) {
		return best, errors.New("the search for the optimum found no feasible point with a finite objective; give problem.solution")
	}
	return best, nil
}

// curvature is that of the smooth part between x and a point nearby, or 1 if it is flat there.
func (s *search) curvature(x []float64) float64 {
	moved, here, there := s.near(x), make([]float64, len(x)), make([]float64, len(x))
	s.smooth(here, x)
	s.smooth(there, moved)
	if ratio := kernel.Distance(here, there) / kernel.Distance(x, moved); ratio > 0 && isFinite(ratio) {
		return ratio
	}
	return 1
}
