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
	*lagrangian
	entries []float64 // of each row
	// means are the columns', if there is an intercept, and else 0. The steps are those for centred columns,
	// which on text triples them: the mean row is by far the data's largest direction.
	means            []float64
	norm             float64 // of the data in those units, so that τσ‖A‖² ≤ 1
	weight           float64
	at, next, anchor saddlePoint
	move             []float64 // the gradient step in x, before the prox
}

func newPrimalDual(lg *lagrangian) *primalDual {
	point := func() saddlePoint {
		return saddlePoint{kernel.Make(lg.d), lg.newScores(), lg.newScores(), kernel.Make(lg.d)}
	}
	pd := &primalDual{
		lagrangian: lg, entries: make([]float64, lg.n), means: make([]float64, lg.columns),
		at: point(), next: point(), anchor: point(), move: kernel.Make(lg.d),
	}
	for i := range lg.n {
		_, values := lg.p.A.Row(i)
		pd.entries[i] = float64(max(len(values), 1))
	}
	if lg.intercepts != nil {
		copy(pd.means, lg.columnMeans[:lg.columns-1]) // the intercept's own column is not centred
	}
	pd.norm = pd.operatorNorm()
	lg.loss.sigma = 1 // its derivatives then only clip
	pd.setWeight(1 / lg.loss.targetSize)
	return pd
}

// operatorNorm estimates that of the centred and scaled data by the power method, with a margin.
// An estimate that is too low would cost convergence, but not the certificate.
func (pd *primalDual) operatorNorm() float64 {
	const iterations, margin = 50, 1.02 // k iterations leave an error of about 1/(2k) in the square
	rng := rand.New(rand.NewPCG(1, 1))
	x, u, square := make([]float64, pd.columns), make([]float64, pd.n), 0.0
	sizes, intercept := make([]float64, pd.columns), pd.columns-1
	for j := range x {
		x[j], sizes[j] = rng.NormFloat64(), math.Sqrt(pd.meanSquares[j])
	}
	for range iterations {
		floats.Div(x, sizes)
		x[intercept] -= kernel.Dot(pd.means, x) // so A·x is the product with centred columns
		pd.p.Op.Mul(pd.pool, u, x)
		floats.Div(u, pd.entries)
		pd.p.Op.MulTransposed(pd.pool, x, u)
		floats.AddScaled(x, -x[intercept], pd.means)
		floats.Div(x, sizes)
		length := kernel.Norm(x) + tiny
		floats.Scale(1/length, x)
		square = length / float64(pd.n)
	}
	return margin * math.Sqrt(square)
}

// setWeight gives the envelope the stiffness 1/τ, at which its nearest point is the prox.
func (pd *primalDual) setWeight(weight float64) {
	pd.weight = weight
	for j, square := range pd.meanSquares {
		pd.envelope.stiffness[j] = weight*pd.norm*square + pd.l2[j]
	}
}

// step sets next to the step from at.
func (pd *primalDual) step() {
	pd.stepX()
	pd.p.Stack().Mul(pd.pool, pd.next.scores, pd.next.x)
	pd.stepY()
	pd.p.Stack().MulTransposed(pd.pool, pd.next.gradient, pd.next.y)
	pd.work += 3 * pd.pass // two products, and about as much as a third for the rest
	pd.noteWork()
}

// stepY sets y⁺ = clip(y + σ·(A·(2x⁺ − x) − b)).
func (pd *primalDual) stepY() {
	l, at, next := pd.loss, pd.at, pd.next
	kernel.Combine(l.u, kernel.Splat(2), next.scores, kernel.MinusOne, at.scores)
	l.overChunks(func(first, end int, u, slopes, curvatures table) (_, _ float64) {
		y := pd.rowsOf(at.y, first, end)
		for i := range u.rows {
			l.subtractTarget(u, i, pd.p.B[first+i])
		}
		for c := range u.classes {
			kernel.Divide(u.class(c), u.class(c), pd.entries[first:])
			kernel.Combine(u.class(c), kernel.Splat(pd.weight/pd.norm), u.class(c), kernel.One, y.class(c))
		}
		l.derivatives(slopes, curvatures, u, first) // which clips
		pd.rowsOf(next.y, first, end).copyFrom(slopes)
		return 0, 0
	})
}

// stepX sets x⁺ = prox(x − τ·(Aᵀy/n + l2·x)).
// Where the columns count as centred, each intercept makes up for its weights' move.
func (pd *primalDual) stepX() {
	at, next := pd.at, pd.next
	kernel.Combine(pd.move, kernel.Splat(-1/float64(pd.n)), at.gradient, kernel.Splat(-pd.p.L2), at.x)
	for _, j := range pd.intercepts {
		pd.move[j] = -at.gradient[j] / float64(pd.n)
		floats.AddScaled(pd.move[j+1-pd.columns:j+1], -pd.move[j], pd.means)
	}
	kernel.Divide(pd.move, pd.move, pd.envelope.stiffness)
	pd.envelope.evaluate(at.x, pd.move)
	copy(next.x, pd.envelope.nearest)
	for _, j := range pd.intercepts {
		next.x[j] += kernel.Dot(pd.means, at.x[j+1-pd.columns:]) - kernel.Dot(pd.means, next.x[j+1-pd.columns:])
	}
}

// distances are those from a to b in x and in y, in the units of the steps.
func (pd *primalDual) distances(a, b saddlePoint) (inX, inY float64) {
	for j, square := range pd.meanSquares {
		inX += square * (a.x[j] - b.x[j]) * (a.x[j] - b.x[j])
	}
	for k := range a.y {
		inY += pd.entries[k%pd.n] * (a.y[k] - b.y[k]) * (a.y[k] - b.y[k])
	}
	return math.Sqrt(inX), math.Sqrt(inY / float64(pd.n))
}

// residual is the length of the last step, √(weight·‖δx‖² + ‖δy‖²/weight). It is 0 only at a saddle point.
func (pd *primalDual) residual() float64 {
	inX, inY := pd.distances(pd.at, pd.next)
	return math.Sqrt(pd.weight*inX*inX + inY*inY/pd.weight)
}

// reflect moves to 2·next − at, and a share 1/(k + 1) of the way from there to the anchor.
func (pd *primalDual) reflect(k int) {
	pull := 1 / float64(k+1)
	pd.pool.Do(len(pd.at.parts()), func(i int) {
		at := pd.at.parts()[i]
		kernel.Combine(at, kernel.Splat(2*(1-pull)), pd.next.parts()[i], kernel.Splat(pull-1), at)
		kernel.Add(at, kernel.Splat(pull), pd.anchor.parts()[i])
	})
}

// restart anchors a cycle at the last step, and moves the weight halfway to the one at which x and y travel alike.
// That is PDLP's update, a geometric mean of the weight and ‖δy‖/‖δx‖.
func (pd *primalDual) restart() {
	if inX, inY := pd.distances(pd.anchor, pd.next); inX > 0 && inY > 0 {
		pd.setWeight(math.Sqrt(pd.weight * inY / inX))
	}
	pd.at.copyFrom(pd.next)
	pd.anchor.copyFrom(pd.next)
}

// certify certifies the last step, and leaves the lagrangian there.
func (pd *primalDual) certify() candidate {
	x := slices.Clone(pd.next.x)
	pd.penalty.restore(x)
	copy(pd.loss.slopes, pd.next.y)
	return pd.assess(x)
}

// pays reports whether to go on. Once the gap is useful, Newton's method takes over if its factor fits.
func (pd *primalDual) pays(best candidate) bool {
	if best.gap > usefulGap*best.value && best.gap > best.rounding {
		return pd.mayOverrun()
	}
	weights := floats.Count(func(v float64) bool { return v != 0 }, pd.next.x)
	return !pd.spent() && weights > maxFactorSize(pd.p.A) && best.gap > finalViolation*best.rounding
}

// solveByPrimalDual goes on from x = 0 while that pays.
// It returns its last candidate, where it leaves the lagrangian, and the best of all, the known one included.
func solveByPrimalDual(lg *lagrangian, known candidate) (last, best candidate) {
	pd, best := newPrimalDual(lg), known
	var first, before float64 // the residuals of the cycle's first step, and at its last check
	for total, k := 1, 1; ; total, k = total+1, k+1 {
		pd.step()
		if k == 1 {
			first, before = pd.residual(), math.Inf(1)
		}
		if k%checkEvery != 0 && lg.ctx.Err() == nil {
			pd.reflect(k)
			continue
		}
		last = pd.certify()
		best = best.with(last)
		lg.noteError(best.gap / best.rounding)
		if !pd.pays(best) {
			lg.stiffness = warmStiffness
			return last, best
		}
		residual := pd.residual()
		stalled := residual <= necessaryFall*first && residual > before
		if residual <= sufficientFall*first || stalled || float64(k) >= longestCycle*float64(total) {
			pd.restart()
			k = 0
		} else {
			pd.reflect(k)
		}
		before = residual
	}
}
