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
// quasi-Newton search (quasinewton.go) finds one, in coordinates that are free of its set or its l1 term (chart.go).
// A second search from nearby shows how far that can be trusted.

// The sources of an optimum that has no certificate.
const (
	Given    = "given"    // problem.solution
	Searched = "searched" // from problem.start
)

const (
	unitRoundoff = 0x1p-53
	roundings    = 8 // that a formula's value or a coordinate is taken to carry
	// resolution is the relative distance from x* at which methods stall. A step that contracts by 1 − 1/κ
	// stalls at κ roundings, and this allows for κ = 2000.
	resolution = 2000 * unitRoundoff
)

// ofOwn returns the optimum of a problem that is written as formulas.
func ofOwn(ctx context.Context, pool *parallel.Pool, p *problems.Own, progress func(float64)) (*Optimum, error) {
	o := &Optimum{X: p.Solution, Source: Given, Attained: true, Unique: true}
	if p.Solution == nil {
		var err error
		o, err = searchTwice(ctx, pool, p, progress)
		if err != nil {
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
	const trials, margin = 8, 2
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
	c, err := chartOf(p)
	if err != nil {
		return nil, err
	}
	smooth, x, g := p.Smooth(pool), p.Start(), make([]float64, p.Dim())
	if p.Set() != nil {
		p.Set().Project(x)
	}
	start := c.lift(x)
	c.point(x, start)
	if origin := p.Explain(x, true); origin != nil {
		return nil, errors.New("the objective has no finite gradient at problem.start, from which its optimum is sought: " + origin.Brief())
	}
	s := newSearch(ctx, len(start), p.Work(), progress, func(dz, z []float64) float64 {
		value := c.point(x, z) + smooth(g, x)
		c.pullBack(dz, g, x, z)
		return value
	})
	best, other, err := s.bestTwo(start)
	if err != nil {
		return nil, err
	}
	o := &Optimum{X: make([]float64, p.Dim()), Source: Searched, Attained: true, Unique: true}
	o.Certificate = max(best.remainingGap, agreementMargin*math.Abs(other.value-best.value))
	c.point(o.X, best.x)
	c.point(x, other.x)
	for j, size := range sizesOf(o.X) {
		o.Unique = o.Unique && math.Abs(x[j]-o.X[j]) <= sameMinimiser*nudge*size
	}
	if o.Unique {
		o.DistanceFloor = agreementMargin * kernel.Distance(o.X, x)
	}
	return o, nil
}

// bestTwo returns the ends of the last two searches, the lower first.
func (s *search) bestTwo(start []float64) (best, other point, err error) {
	best, err = s.minimise(start)
	for improved := true; improved && err == nil && s.starts < mostStarts; {
		other, err = s.minimise(s.near(best.x))
		improved = other.value < best.value-agreementMargin*(best.remainingGap+s.rounding)
		if other.value < best.value-s.rounding {
			best, other = other, best
		}
	}
	return best, other, err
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
		value := s.f(g, moved)
		if kernel.Finite(value + kernel.Dot(g, g)) {
			return moved
		}
	}
	return slices.Clone(x)
}
