package optimum

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// BFGS with a weak Wolfe line search. It also converges at kinks, as those of a quantile loss (Lewis and Overton, 2013).

// A search minimises one function from several starts. Each gets a budget of evaluations.
type search struct {
	ctx      context.Context
	f        smoothFunction
	progress func(done float64)
	random   *rand.Rand

	rounding            float64 // of f, as last measured
	evaluations, budget int
	starts              int
}

// A smoothFunction returns its value at x, and sets g to its gradient.
type smoothFunction func(g, x []float64) float64

// A point is where a search ended.
type point struct {
	x            []float64
	value        float64
	remainingGap float64 // an estimate of value − f*
}

const (
	// largestDense is the dimension up to which the whole inverse Hessian is kept. It then takes 8 MB.
	largestDense = 1000
	// A search may read workBudget numbers, which takes some ten seconds, within these numbers of evaluations.
	workBudget, fewestEvaluations, mostEvaluations = 2e10, 2000, 200_000
	// A search has converged when its steps are a hundredth of the least distance that figures show, and its gradient is a tiny
	// share of the first. At a kink the steps can be as short far from the minimum, but the gradient does not vanish.
	negligibleStep, vanishedGradient = resolution / 100, 1e-10
	// settledSteps is how many such steps in a row it takes. One alone is also met while BFGS learns a flat direction.
	settledSteps = 10
	// boundless is a size of x or of −f that only an objective without a minimum reaches.
	boundless = 1e100
)

var errBoundless = errors.New("the objective falls without bound from problem.start, so it has no optimum to measure gaps against; " +
	"check its sign, or add problem.l2 or problem.constraint; for a game or a fixed point, give problem.solution in its place")

// newSearch takes the dimension, and how many numbers one evaluation reads.
func newSearch(ctx context.Context, dim int, work float64, progress func(float64), f smoothFunction) *search {
	work += 4 * float64(dim) * float64(min(dim, largestDense)) // for the inverse Hessian
	budget := int(min(max(workBudget/work, fewestEvaluations), mostEvaluations))
	return &search{ctx: ctx, f: f, progress: progress, random: rand.New(rand.NewPCG(2, 2)), budget: budget}
}

// ownBytes is the memory of a search.
func ownBytes(p *problems.Own) float64 {
	const vectors = 2 * (2*rememberedPairs + 16)                        // a chart may double the dimension
	held, working, _ := p.OracleBytes(problems.OracleOptions{Width: 1}) // the problem has been checked
	return 8*(vectors*float64(p.Dim())+largestDense*largestDense) + held + working
}

func newInverse(dim int) inverseHessian {
	if dim <= largestDense {
		return new(denseInverse)
	}
	return new(limitedInverse)
}

func (s *search) spent() bool { return s.evaluations >= s.budget || s.ctx.Err() != nil }

// noise is the least change in f that means anything near a value.
func (s *search) noise(value float64) float64 {
	return max(s.rounding, roundings*unitRoundoff*math.Abs(value))
}

// An iterate is a point with its value and gradient.
type iterate struct {
	x, g  []float64
	value float64
}

func newIterate(x []float64) iterate { return iterate{x: slices.Clone(x), g: make([]float64, len(x))} }

// minimise descends until it has converged, or neither f nor its gradient improves. Among points that f cannot tell apart,
// it returns the one with the least gradient.
func (s *search) minimise(start []float64) (point, error) {
	s.evaluations, s.starts, s.rounding = 0, s.starts+1, 0
	patience := 20 + min(len(start), largestDense) // iterations. At a kink, BFGS needs about one for each coordinate to gain
	at, trial, direction := newIterate(start), newIterate(start), make([]float64, len(start))
	at.value = s.f(at.g, at.x)
	best, leastGradient := point{slices.Clone(start), at.value, 0}, kernel.Norm(at.g)
	firstGradient, settled := leastGradient, 0
	valueAt := func(x []float64) float64 { return s.f(trial.g, x) }
	inverse := newInverse(len(start))
	var values []float64
	for idle, failures := 0, 0; idle < patience && failures < 2 && leastGradient > 0 && !s.spent(); idle++ {
		inverse.times(direction, at.g)
		floats.Scale(-1, direction)
		if !s.lineSearch(at, direction, &trial) {
			s.rounding, failures = roundingOf(valueAt, at.x, at.x), failures+1
			continue
		}
		if trial.value < -boundless || kernel.Norm(trial.x) > boundless {
			return best, errBoundless
		}
		step, change := floats.SubTo(direction, trial.x, at.x), floats.SubTo(at.g, trial.g, at.g) // at is done with
		inverse.update(step, change)
		at, trial, failures = trial, at, 0
		values = append(values, at.value)
		noise, gradient := s.noise(at.value), kernel.Norm(at.g)
		if at.value < best.value-noise || at.value <= best.value+noise && gradient < leastGradient {
			best.value, leastGradient, idle = min(best.value, at.value), gradient, 0
			copy(best.x, at.x)
		}
		settled++
		if gradient > vanishedGradient*firstGradient || kernel.Norm(step) > negligibleStep*kernel.Norm(at.x) {
			settled = 0
		}
		if settled == settledSteps {
			break
		}
	}
	// Newton's model predicts a further fall of gᵀHg/2. A search that was cut short may fall as it did in its second half.
	best.value = s.f(at.g, best.x)
	inverse.times(direction, at.g)
	best.remainingGap = math.Abs(kernel.Dot(direction, at.g))
	if s.spent() && len(values) > 0 {
		best.remainingGap = max(best.remainingGap, values[len(values)/2]-best.value)
	}
	s.rounding = roundingOf(valueAt, best.x, best.x)
	return best, s.ctx.Err()
}

// lineSearch sets trial to a point along the direction at which f has fallen and its slope has risen enough.
// Where rounding hides the fall, the slope alone decides (Hager and Zhang, 2005).
func (s *search) lineSearch(at iterate, direction []float64, trial *iterate) (found bool) {
	const enoughFall, enoughRise, mostHalvings = 1e-4, 0.9, 60 // the usual constants of Wolfe's conditions
	first := kernel.Dot(at.g, direction)
	low, high, step := 0.0, math.Inf(1), 1.0
	for halvings := 0; first < 0 && halvings < mostHalvings && s.ctx.Err() == nil; {
		floats.AddScaledTo(trial.x, at.x, step, direction)
		if halvings > 0 && slices.Equal(trial.x, at.x) { // no shorter step moves x either
			return false
		}
		trial.value = s.evaluate(trial)
		slope := kernel.Dot(trial.g, direction)
		seemsLevel := trial.value <= at.value+s.noise(at.value)
		fell := trial.value <= at.value+enoughFall*step*first || seemsLevel && slope <= -enoughRise*first
		switch {
		case trial.value < -boundless || fell && kernel.Norm(trial.x) > boundless:
			return true
		case !fell || !kernel.Finite(slope):
			high = step
		case slope < enoughRise*first:
			low = step
		default:
			return true
		}
		if math.IsInf(high, 1) {
			step = 4 * low
		} else {
			step, halvings = (low+high)/2, halvings+1
		}
	}
	return false
}

func (s *search) evaluate(at *iterate) float64 {
	s.evaluations++
	if s.progress != nil && s.evaluations%64 == 0 {
		s.progress((float64(s.starts-1) + min(float64(s.evaluations)/float64(s.budget), 1)) / mostStarts)
	}
	return s.f(at.g, at.x)
}

// An inverseHessian learns from steps s and the changes y in the gradient along them (Nocedal and Wright, chapters 6 and 7).
type inverseHessian interface {
	// times sets dst = H·g. Before any update, that has length 1.
	times(dst, g []float64)
	update(s, y []float64)
}

func unitVector(dst, g []float64) {
	length := cmp.Or(floats.Norm(g, 2), 1)
	for j, v := range g {
		dst[j] = v / length
	}
}

// A denseInverse is that of BFGS.
type denseInverse struct{ h, hy []float64 }

func (b *denseInverse) times(dst, g []float64) {
	if b.h == nil {
		unitVector(dst, g)
		return
	}
	for i := range dst {
		dst[i] = kernel.Dot(b.h[i*len(g):][:len(g)], g)
	}
}

// update is H += (1 + yᵀHy/sᵀy)·ssᵀ/sᵀy − (Hy·sᵀ + s·(Hy)ᵀ)/sᵀy. The first H is I·sᵀy/yᵀy.
// BFGS soon corrects an H that is too large, but not one that is too small. So H first grows until yᵀHy ≥ sᵀy,
// which halves the steps on most objectives. That is self-scaling, in one direction only.
func (b *denseInverse) update(s, y []float64) {
	d, sy := len(s), kernel.Dot(s, y)
	if sy <= 0 || !kernel.Finite(1/sy) {
		return
	}
	if b.h == nil {
		b.h, b.hy = make([]float64, d*d), make([]float64, d)
		scale := sy / kernel.Dot(y, y)
		for i := range d {
			b.h[i*d+i] = scale
		}
	}
	b.times(b.hy, y)
	if growth := sy / kernel.Dot(y, b.hy); growth > 1 && kernel.Finite(growth) {
		floats.Scale(growth, b.h)
		floats.Scale(growth, b.hy)
	}
	weight := 1 + kernel.Dot(y, b.hy)/sy
	for i := range d {
		row := b.h[i*d:][:d]
		kernel.Add(row, kernel.Splat((weight*s[i]-b.hy[i])/sy), s)
		kernel.Add(row, kernel.Splat(-s[i]/sy), b.hy)
	}
}

// rememberedPairs is the memory of L-BFGS. More rarely pay for their time (Nocedal and Wright, section 7.2).
const rememberedPairs = 20

// A limitedInverse is that of L-BFGS.
type limitedInverse struct{ pairs []secantPair }

type secantPair struct {
	s, y []float64
	sy   float64
}

// times is the two-loop recursion.
func (b *limitedInverse) times(dst, g []float64) {
	if len(b.pairs) == 0 {
		unitVector(dst, g)
		return
	}
	copy(dst, g)
	var shares [rememberedPairs]float64
	for i, p := range slices.Backward(b.pairs) {
		shares[i] = kernel.Dot(p.s, dst) / p.sy
		floats.AddScaled(dst, -shares[i], p.y)
	}
	last := b.pairs[len(b.pairs)-1]
	floats.Scale(last.sy/kernel.Dot(last.y, last.y), dst)
	for i, p := range b.pairs {
		floats.AddScaled(dst, shares[i]-kernel.Dot(p.y, dst)/p.sy, p.s)
	}
}

func (b *limitedInverse) update(s, y []float64) {
	sy := kernel.Dot(s, y)
	if sy <= 0 || !kernel.Finite(1/sy) {
		return
	}
	var oldest secantPair
	if len(b.pairs) == rememberedPairs {
		oldest, b.pairs = b.pairs[0], b.pairs[1:]
	}
	b.pairs = append(b.pairs, secantPair{append(oldest.s[:0], s...), append(oldest.y[:0], y...), sy})
}
