package optimum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// A kinked loss without a penalty is a linear program. If it is large and degenerate, as with rare columns, a round of
// the method of multipliers takes hundreds of Newton steps. Mehrotra's interior-point method (Nocedal and Wright,
// section 14.2) gets six digits in about forty, and they have the same Hessian.
//
// A row's loss is the highest of some affine pieces vₖ: one for each class, or for each side of a single kink.
// The program is the least mean of tᵢ with the slacks s = t − v ≥ 0. Its dual has probabilities p on each row's pieces,
// whose mean slopes y must satisfy Aᵀy = 0. The duality gap is then the mean of p·s. Each step aims at p·s = μ:
//
//	δs = δt − δv,  δp = q − w·δs,  with w = p/s and q = μ/s − p.
//
// A row's δp must sum to 0, which gives its δt. What is left is δp = q − w·Σq/Σw + W·δv, with the W of classes.go.

const (
	// minInteriorSize is the number of weights below which the method of multipliers is quick anyway.
	minInteriorSize = 1000
	// handOverGap is the share of f at which that method takes over. Below it, rounding spoils the steps.
	handOverGap = 1e-6
	// enoughGap ends the method where no factor fits and conjugate gradients fall short. Each further digit would take
	// as long as all before it. The repair of the multipliers then still leaves usefulGap.
	enoughGap = usefulGap / 5
	// boundaryShare of the way to the nearest p = 0 or s = 0 is taken. The usual 0.99 leaves H harder to solve with.
	boundaryShare = 0.9
	// A step leaves so much of Aᵀy that its repair would move y by feasibilityShare of the relative gap.
	feasibilityShare = 0.01
	predictorForcing = 0.1  // the predictor only sets μ and a second-order term, so it is solved for loosely
	interiorDamping  = 1e-8 // times the relative gap: it keeps H definite where columns are dependent
	maxInteriorSteps = 200  // a safeguard
)

// usesInteriorPoints reports whether the method is likely to pay. With fewer rows than columns, f* is usually 0.
func usesInteriorPoints(p *problems.Linear, g penalty) bool {
	n, columns := p.A.Dims()
	return isKinked(p.Loss) && g.prox == nil && p.L2 == 0 && p.Dim() >= minInteriorSize && n > columns
}

// An interior is the state of the interior-point method.
type interior struct {
	*lagrangian
	hessian   *hessian
	x, dx     []float64
	prob, dp  []float64 // p and δp. These and the next have a value for each piece, one piece after another
	slack, ds []float64
	q         []float64
	scores    []float64 // scratch
	rhs, more []float64 // scratch, as long as x
}

// newInterior starts at x = 0, with each t a target's size above its row's loss, and p·s equal within each row.
func newInterior(h *hessian) *interior {
	pieces := max(h.classes, 2)
	byPiece := func() []float64 { return kernel.Make(h.n * pieces) }
	ip := &interior{
		lagrangian: h.lagrangian, hessian: h, scores: h.newScores(),
		x: kernel.Make(h.d), dx: kernel.Make(h.d), rhs: kernel.Make(h.d), more: kernel.Make(h.d),
		prob: byPiece(), dp: byPiece(), slack: byPiece(), ds: byPiece(), q: byPiece(),
	}
	ip.loss.subtractTargets(ip.scores)
	ip.setPieces(ip.slack, ip.scores)
	for i := range ip.n {
		packed(ip.slack, ip.n, pieces).subtractHighest(i)
		total := 0.0
		for k := i; k < len(ip.slack); k += ip.n {
			ip.slack[k] = ip.loss.targetSize - ip.slack[k]
			total += 1 / ip.slack[k]
		}
		for k := i; k < len(ip.slack); k += ip.n {
			ip.prob[k] = 1 / (ip.slack[k] * total)
		}
	}
	return ip
}

// setPieces sets v from the residuals, or δv from a change in the scores.
func (ip *interior) setPieces(v, residuals []float64) {
	if ip.classes > 1 {
		copy(v, residuals)
		return
	}
	floats.MulTo(v[:ip.n], ip.loss.low, residuals)
	floats.MulTo(v[ip.n:], ip.loss.high, residuals)
}

// setSlopes sets y to the mean slopes under the probabilities p.
func (ip *interior) setSlopes(y, p []float64) {
	low, high := ip.loss.low, ip.loss.high
	if ip.classes > 1 {
		floats.AddTo(y, p, low)
		return
	}
	for i := range y {
		y[i] = low[i]*p[i] + high[i]*p[ip.n+i]
	}
}

// updateHessian gives it the weights w. For two sides, W is the one number (high − low)²/(1/w₁ + 1/w₂).
func (ip *interior) updateHessian(relativeGap float64) {
	l, s, p := ip.loss, ip.slack, ip.prob
	if ip.classes > 1 {
		floats.DivTo(l.curvatures, p, s)
	} else {
		for i := range ip.n {
			span := l.high[i] - l.low[i]
			l.curvatures[i] = span * span / (s[i]/p[i] + s[ip.n+i]/p[ip.n+i])
		}
	}
	l.meanCurvature = floats.Sum(l.curvatures) / float64(len(l.curvatures))
	ip.hessian.update(l.curvatures, interiorDamping*relativeGap*l.typicalCurvature)
}

// followScores sets δs and δp for the current q, given that the scores change by so much.
func (ip *interior) followScores(change []float64) {
	dv := ip.ds
	ip.setPieces(dv, change)
	ip.overRows(func(first, end int) (_, _ float64) {
		for i := first; i < end; i++ {
			sum, total := 0.0, 0.0
			for k := i; k < len(dv); k += ip.n {
				w := ip.prob[k] / ip.slack[k]
				sum, total = sum+ip.q[k]+w*dv[k], total+w
			}
			for k := i; k < len(dv); k += ip.n {
				ip.ds[k] = sum/total - dv[k]
				ip.dp[k] = ip.q[k] - ip.prob[k]/ip.slack[k]*ip.ds[k]
			}
		}
		return 0, 0
	})
}

// refineStep moves δx towards the step after which Aᵀy = 0, and sets δs and δp. scores must hold A·δx, and will again.
// It leaves a share forcing of Aᵀy, or target times its noise if that is more, and reports whether it did.
func (ip *interior) refineStep(forcing, target float64) (solved bool) {
	ip.followScores(ip.scores)
	floats.Add(ip.dp, ip.prob)
	ip.setSlopes(ip.scores, ip.dp)
	ip.p.Stack().MulTransposed(ip.pool, ip.rhs, ip.scores)
	floats.Scale(1/float64(ip.n), ip.rhs)
	solved = ip.hessian.solve(ip.more, ip.rhs, max(forcing*ip.excess(ip.rhs), target))
	floats.Sub(ip.dx, ip.more)
	ip.p.Stack().Mul(ip.pool, ip.scores, ip.dx)
	ip.followScores(ip.scores)
	ip.work += 2 * ip.pass
	return solved
}

// stepLength is a share of the longest step that keeps v + length·dv positive, or 1 if that is less.
func stepLength(v, dv []float64, share float64) float64 {
	fall := 0.0
	for k, change := range dv {
		fall = max(fall, -change/v[k])
	}
	return share / max(fall, share)
}

// gap is the duality gap, were Aᵀy 0.
func (ip *interior) gap() float64 { return kernel.Dot(ip.prob, ip.slack) / float64(ip.n) }

// step predicts how far the gap would fall with μ = 0, sets μ by that, and takes the corrected step.
// It reports whether conjugate gradients found that step.
func (ip *interior) step(relativeGap float64) (solved bool) {
	ip.updateHessian(relativeGap)
	slopeNoise := ip.sumError()*ip.loss.slopeSize + ip.loss.slopeError
	target := max(feasibilityShare*relativeGap/(math.Sqrt(float64(ip.d))*slopeNoise), finalResidual)

	clear(ip.dx)
	clear(ip.scores)
	floats.ScaleTo(ip.q, -1, ip.prob)
	ip.refineStep(predictorForcing, target)
	primal, dual := stepLength(ip.slack, ip.ds, 1), stepLength(ip.prob, ip.dp, 1)
	now, predicted := kernel.Dot(ip.prob, ip.slack), 0.0
	for k, p := range ip.prob {
		predicted += (p + dual*ip.dp[k]) * (ip.slack[k] + primal*ip.ds[k])
	}

	left := predicted / now
	mu := left * left * left * now / float64(len(ip.prob)) // Mehrotra's rule
	trust := math.Sqrt(primal * dual)                      // in the second-order term, which is too large if the predictor was cut short
	for k, p := range ip.prob {
		ip.q[k] = (mu-trust*ip.dp[k]*ip.ds[k])/ip.slack[k] - p
	}
	solved = ip.refineStep(0, target)
	primal, dual = stepLength(ip.slack, ip.ds, boundaryShare), stepLength(ip.prob, ip.dp, boundaryShare)
	floats.AddScaled(ip.x, primal, ip.dx)
	floats.AddScaled(ip.slack, primal, ip.ds)
	floats.AddScaled(ip.prob, dual, ip.dp)
	return solved
}

// certify assesses x, with the mean slopes as its multipliers.
func (ip *interior) certify() candidate {
	l := ip.loss
	ip.setSlopes(l.slopes, ip.prob)
	l.slopeSize = kernel.Norm(l.slopes) / math.Sqrt(float64(len(l.slopes)))
	return ip.assess(slices.Clone(ip.x))
}

// solveByInteriorPoints goes on from x = 0 while that pays, and leaves the lagrangian at the candidate that it returns.
// It reports whether its last step was solved for. If not, those of the method of multipliers would not be either.
func solveByInteriorPoints(h *hessian) (last candidate, solved bool) {
	ip, before := newInterior(h), math.Inf(1)
	solved = true
	for steps := 0; ; steps++ {
		last = ip.certify()
		gap := min(ip.gap()/(last.value+tiny), 1)
		ip.noteError(gap / eps)
		pays := ip.mayOverrun()
		if gap <= usefulGap { // from here on, a gap that rises shows that rounding has spoilt a step
			pays = !ip.spent() && handOverGap < gap && gap < before && (solved || gap > enoughGap)
		}
		if !pays || last.value <= last.rounding || steps == maxInteriorSteps {
			ip.stiffness = 1 / max(gap, handOverGap) // a rounded kink is then about as wide as the barrier made it
			return last, solved
		}
		solved, before = ip.step(gap), gap
	}
}
