package optimum

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
)

// A kinked loss with an l1 term or an l1 ball is a linear program. Newton's method needs a factor for that, and a good
// start. On large data the primal-dual hybrid gradient method (Chambolle and Pock, 2011) gets far with products alone:
//
//	x⁺ = prox(x − τ·Aᵀy/n),  y⁺ = clip(y + σ·(A·(2x⁺ − x) − b)).
//
// Each column and each row has a step of its own (Pock and Chambolle, 2011). The steps are reflected, pulled towards
// an anchor as in Halpern's iteration, and restarted, as in Lu and Yang (2024).

const (
	// A cycle ends when its residual has fallen to sufficientFall of the first, or is below necessaryFall and rising,
	// or when it has taken longestCycle of all iterations. The values are those of PDLP (Applegate and others, 2021).
	sufficientFall, necessaryFall, longestCycle = 0.2, 0.8, 0.36
	checkEvery                                  = 64 // iterations, so that certifying takes a few percent of the time

	// usefulGap is the share of f* below which the floor leaves a figure readable. To reach it, the method may
	// overrun the solver's budget by this factor.
	usefulGap, overrun = 5e-4, 4
)

// A saddlePoint is x and the loss's slopes y, with the products that a step needs.
type saddlePoint struct{ x, y, scores, gradient []float64 } // scores is A·x, and gradient is Aᵀy

func (z saddlePoint) parts() [4][]float64 { return [...][]float64{z.x, z.y, z.scores, z.gradient} }

func (z saddlePoint) copyFrom(other saddlePoint) {
	for i, part := range z.parts() {
		copy(part, other.parts()[i])
	}
}

// A primalDual has the steps τⱼ = 1/(weight·norm·meanSquareⱼ) and σᵢ = weight/(norm·entriesᵢ).
type primalDual struct {
	s       *solver
	entries []float64 // of each row
	// means are the columns', if there is an intercept, and else 0. The steps are those for centred columns,
	// which on text triples them: the mean row is by far the data's largest direction.
	means            []float64
	norm             float64 // of the data in those units, so that τσ‖A‖² ≤ 1
	weight           float64
	at, next, anchor saddlePoint
}

func newPrimalDual(s *solver) *primalDual {
	point := func() saddlePoint {
		return saddlePoint{kernel.Make(s.d), kernel.Make(s.n * s.classes), kernel.Make(s.n * s.classes), kernel.Make(s.d)}
	}
	p := &primalDual{s: s, entries: make([]float64, s.n), means: make([]float64, s.columns), at: point(), next: point(), anchor: point()}
	for i := range s.n {
		_, values := s.p.A.Row(i)
		p.entries[i] = float64(max(len(values), 1))
		if s.intercepts != nil {
			s.p.A.AddRow(p.means, 1/float64(s.n), i)
		}
	}
	p.means[s.columns-1] = 0
	p.norm, s.loss.sigma = p.operatorNorm(), 1
	p.setWeight(1 / s.loss.unit)
	return p
}

// operatorNorm bounds that of the centred and scaled data, by the power method.
func (p *primalDual) operatorNorm() float64 {
	const iterations, margin = 50, 1.02 // k iterations leave an error of about 1/(2k) in the square
	s, rng := p.s, rand.New(rand.NewPCG(1, 1))
	x, u, square := make([]float64, s.columns), make([]float64, s.n), 0.0
	sizes, intercept := make([]float64, s.columns), s.columns-1
	for j := range x {
		x[j], sizes[j] = rng.NormFloat64(), math.Sqrt(s.meanSquares[j])
	}
	for range iterations {
		floats.Div(x, sizes)
		x[intercept] -= kernel.Dot(p.means, x)
		s.p.Op.Mul(s.pool, u, x)
		floats.Div(u, p.entries)
		s.p.Op.MulTransposed(s.pool, x, u)
		floats.AddScaled(x, -x[intercept], p.means)
		floats.Div(x, sizes)
		length := kernel.Norm(x) + tiny
		floats.Scale(1/length, x)
		square = length / float64(s.n)
	}
	return margin * math.Sqrt(square)
}

// setWeight gives the envelope the stiffness 1/τ, at which its nearest point is the prox.
func (p *primalDual) setWeight(weight float64) {
	p.weight = weight
	for j, square := range p.s.meanSquares {
		p.s.envelope.stiffness[j] = weight*p.norm*square + p.s.l2[j]
	}
}

// step sets next to the step from at.
func (p *primalDual) step() {
	s, l, at, next := p.s, p.s.loss, p.at, p.next
	p.stepX()
	s.p.Stack().Mul(s.pool, next.scores, next.x)
	kernel.Combine(l.u, kernel.Splat(2), next.scores, kernel.MinusOne, at.scores)
	l.overChunks(func(first, end int, u, slopes, curvatures table) (_, _ float64) {
		y := s.rowsOf(at.y, first, end)
		for i := range u.rows {
			l.subtractTarget(u, i, s.p.B[first+i])
		}
		for c := range u.classes {
			kernel.Divide(u.class(c), u.class(c), p.entries[first:])
			kernel.Combine(u.class(c), kernel.Splat(p.weight/p.norm), u.class(c), kernel.One, y.class(c))
		}
		l.derivatives(slopes, curvatures, u, first) // which clips
		s.rowsOf(next.y, first, end).copyFrom(slopes)
		return 0, 0
	})
	s.p.Stack().MulTransposed(s.pool, next.gradient, next.y)
	s.work += 3 * s.pass // two products, and about as much as a third for the rest
	s.noteWork()
}

// stepX takes the proximal step. Where the columns count as centred, each intercept makes up for its weights' move.
func (p *primalDual) stepX() {
	s, at, next := p.s, p.at, p.next
	kernel.Combine(s.offset, kernel.Splat(-1/float64(s.n)), at.gradient, kernel.Splat(-s.p.L2), at.x)
	for _, j := range s.intercepts {
		s.offset[j] = -at.gradient[j] / float64(s.n)
		floats.AddScaled(s.offset[j+1-s.columns:j+1], -s.offset[j], p.means)
	}
	kernel.Divide(s.offset, s.offset, s.envelope.stiffness)
	s.envelope.evaluate(at.x, s.offset)
	copy(next.x, s.envelope.nearest)
	for _, j := range s.intercepts {
		next.x[j] += kernel.Dot(p.means, at.x[j+1-s.columns:]) - kernel.Dot(p.means, next.x[j+1-s.columns:])
	}
}

// distances are those from a to b in x and in y, in the units of the steps.
func (p *primalDual) distances(a, b saddlePoint) (inX, inY float64) {
	for j, square := range p.s.meanSquares {
		inX += square * (a.x[j] - b.x[j]) * (a.x[j] - b.x[j])
	}
	for k := range a.y {
		inY += p.entries[k%p.s.n] * (a.y[k] - b.y[k]) * (a.y[k] - b.y[k])
	}
	return math.Sqrt(inX), math.Sqrt(inY / float64(p.s.n))
}

// residual is the length of the last step.
func (p *primalDual) residual() float64 {
	inX, inY := p.distances(p.at, p.next)
	return math.Sqrt(p.weight*inX*inX + inY*inY/p.weight)
}

// reflect moves to 2·next − at, and a share 1/(k + 1) of the way from there to the anchor.
func (p *primalDual) reflect(k int) {
	pull := 1 / float64(k+1)
	p.s.pool.Do(len(p.at.parts()), func(i int) {
		at := p.at.parts()[i]
		kernel.Combine(at, kernel.Splat(2*(1-pull)), p.next.parts()[i], kernel.Splat(pull-1), at)
		kernel.Add(at, kernel.Splat(pull), p.anchor.parts()[i])
	})
}

// restart anchors a cycle at the last step, and moves the weight halfway to the one at which x and y travel alike.
func (p *primalDual) restart() {
	if inX, inY := p.distances(p.anchor, p.next); inX > 0 && inY > 0 {
		p.setWeight(math.Sqrt(p.weight * inY / inX))
	}
	p.at.copyFrom(p.next)
	p.anchor.copyFrom(p.next)
}

// assess certifies the last step, and leaves the solver there.
func (p *primalDual) assess() candidate {
	x := slices.Clone(p.next.x)
	p.s.penalty.restore(x)
	copy(p.s.loss.slopes, p.next.y)
	return p.s.assess(x)
}

// pays reports whether to go on. Once the gap is useful, Newton's method takes over if its factor fits.
func (p *primalDual) pays(best candidate) bool {
	s := p.s
	if best.gap > usefulGap*best.value && best.gap > best.rounding {
		return s.work < overrun*s.budget && s.ctx.Err() == nil
	}
	weights := floats.Count(func(v float64) bool { return v != 0 }, p.next.x)
	return !s.spent() && weights > maxFactorSize(s.p.A) && best.gap > finalViolation*best.rounding
}

// solveByPrimalDual goes on from x = 0 while that pays.
// It returns its last candidate, where it leaves the solver, and the best of all, the known one included.
func (s *solver) solveByPrimalDual(known candidate) (last, best candidate) {
	p, best := newPrimalDual(s), known
	var first, before float64 // the residuals of the cycle's first step, and at its last check
	for total, k := 1, 1; ; total, k = total+1, k+1 {
		p.step()
		if k == 1 {
			first, before = p.residual(), math.Inf(1)
		}
		if k%checkEvery != 0 && s.ctx.Err() == nil {
			p.reflect(k)
			continue
		}
		last = p.assess()
		best = best.with(last)
		s.noteError(best.gap / best.rounding)
		if !p.pays(best) {
			s.stiffness = warmStiffness
			return last, best
		}
		residual := p.residual()
		stalled := residual <= necessaryFall*first && residual > before
		if residual <= sufficientFall*first || stalled || float64(k) >= longestCycle*float64(total) {
			p.restart()
			k = 0
		} else {
			p.reflect(k)
		}
		before = residual
	}
}
