package optimum

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/random"
)

// Data that is too large for its singular vectors is probed with products alone. Eigenvalues here are those
// of AᵀA/n after each column is scaled to a mean square of 1.

const (
	// wellConditioned is the eigenvalue above which the usual certificate holds.
	wellConditioned = 1 / (maxCancellation * maxCancellation)
	// illConditioned is the least eigenvalue that conjugate gradients can tell from 0.
	illConditioned = 10 * flat
	// filterTolerance is that of conjugate gradients, where they remove the part of a vector that A sees.
	filterTolerance = 1e-9
)

// reconsiderLarge is reconsider without the singular vectors.
func (r review) reconsiderLarge() *Optimum {
	o, best := r.result, r.best
	switch {
	case o.Certificate >= best.strict:
		return o
	case !r.unpenalised() || best.strict <= nearRounding*best.rounding: // the strict bound is tight
	case r.hasNoEigenvalueBelow(wellConditioned):
		return o
	case r.hasNoEigenvalueBelow(illConditioned):
		o.Certificate = min(o.Certificate+r.hiddenGap(best.x, illConditioned), best.strict)
		o.Floor = max(o.Floor, o.Certificate)
		return o
	}
	return r.strictly()
}

// hasNoEigenvalueBelow reports whether every eigenvalue is either 0, to rounding, or above about least.
//
// It removes what A sees from a random v, again and again, with a damping of least.
// A·v then falls quickly to rounding, unless some eigenvalue is small but not 0.
func (r review) hasNoEigenvalueBelow(least float64) bool {
	const (
		minFall   = 4       // the factor by which each pass must shrink A·v
		nullShare = 8 * eps // of the size of its terms, below which A·v is rounding
		gone      = 1e-4    // the size of v at which it has no part in the null space: each part starts near 1
	)
	rng, v := rand.New(random.Source(0, "null space")), kernel.Make(r.d)
	for j, c := range r.meanSquares {
		v[j] = rng.NormFloat64() / math.Sqrt(c)
	}
	r.removeShift(v)
	r.hessian.update(r.unitWeights(), least)
	r.hessian.renew()
	scores, limit := r.newScores(), r.work+r.budget
	for last := math.Inf(1); r.work < limit && r.ctx.Err() == nil; {
		r.p.Stack().Mul(r.pool, scores, v)
		image, size := kernel.Norm(scores)/math.Sqrt(float64(r.n)), r.termSize(v)
		if image <= nullShare*size || size < gone {
			return true
		}
		if !(image < last/minFall) {
			break
		}
		last = image
		r.hessian.removeSeenPart(v)
	}
	return false
}

// removeSeenPart sets v ← v − (H + δ)⁻¹·H·v, for H = Aᵀ·W·A/n and the damping δ.
// That multiplies the part of v along an eigenvalue e by δ/(e + δ), so it leaves what the weighted rows do not see.
func (h *hessian) removeSeenPart(v []float64) {
	image, seen := kernel.Make(h.d), kernel.Make(h.d)
	h.multiplyData(image, v)
	h.solve(seen, image, filterTolerance*h.excess(image))
	floats.Sub(v, seen)
	h.removeShift(v) // H does not see the rounding that is left there, but A does
}

// unitWeights prepares the lagrangian for least squares on A, whatever the loss. It returns the rows' weights, all 1.
func (lg *lagrangian) unitWeights() []float64 {
	for j, c := range lg.meanSquares {
		lg.noise[j] = math.Sqrt(c)
	}
	lg.loss.typicalCurvature, lg.loss.meanCurvature = 1, 1
	for i := range lg.loss.curvatures {
		lg.loss.curvatures[i] = 1
	}
	return lg.loss.curvatures
}

// hiddenGap is how far f may fall from x along eigenvalues of at least e, given the scaled gradient g with its noise.
// For a loss of curvature c that is ‖g‖²/(2·c·e). A kinked loss may fall by ‖g‖/√e for each unit that A·x moves.
func (r review) hiddenGap(x []float64, e float64) float64 {
	r.assess(x)
	squares := 0.0
	for j, g := range r.gradient {
		g = math.Abs(g) + r.noise[j]
		squares += g * g / r.meanSquares[j]
	}
	if r.kinked {
		return r.loss.targetSize * math.Sqrt(squares/e)
	}
	return squares / (2*r.loss.meanCurvature*e + tiny)
}
