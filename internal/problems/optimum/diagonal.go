package optimum

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
)

// Without a factor, the preconditioner is Jacobi's for centred columns. With the rows' weights w, their mean ω and
// the columns' weighted means m, Aᵀ·diag(w)·A/n is ω·m·mᵀ plus the weighted covariance. Only the covariance is cut to its
// diagonal. Text has no negative entries, so its mean row is by far its largest direction, and this halves the iterations.
//
// For the diagonal E and v = √ω·m, the Sherman-Morrison formula gives
// (E + v·vᵀ)⁻¹ = E⁻¹ − z·zᵀ, with z = E⁻¹·v/√(1 + vᵀ·E⁻¹·v). Each class has such a block.

// minVariance is the least share of a column's mean square that counts as its variance. An intercept's column has none.
// The formula subtracts numbers that are its inverse times the result, which leaves ten digits.
const minVariance = 1e-6

// A centredDiagonal is that preconditioner.
type centredDiagonal struct {
	means      []float64 // v as of the last renewal; nil before the first
	pivots     []float64 // E
	correction []float64 // z
}

// fitMeans sets v, given the diagonals of the rows' W.
func (h *hessian) fitMeans(weights []float64) {
	if h.centred.means == nil {
		h.centred.means = kernel.Make(h.d)
	}
	h.p.Stack().MulTransposed(h.pool, h.centred.means, weights)
	for c := range h.classes {
		total := floats.Sum(weights[c*h.n:][:h.n])
		floats.Scale(1/math.Sqrt(total*float64(h.n)+tiny), h.centred.means[c*h.columns:][:h.columns])
	}
}

// prepareDiagonal sets E and z for the penalties' current curvature. Beside a factor, it does not centre.
func (h *hessian) prepareDiagonal() {
	pivots, z := h.centred.pivots, h.centred.correction
	if h.form != byDiagonal {
		for j := range pivots {
			pivots[j] = h.diagonal[j] + h.square(j)
		}
		clear(z)
		return
	}
	for c := range h.classes {
		first, end := c*h.columns, (c+1)*h.columns
		v := z[first:end]
		if h.centred.means == nil { // guess that all rows have the mean weight
			floats.ScaleTo(v, math.Sqrt(h.loss.meanCurvature), h.columnMeans)
		} else {
			copy(v, h.centred.means[first:])
		}
		energy := 1.0
		for j := first; j < end; j++ {
			mean, square := z[j], h.square(j)
			pivots[j] = h.diagonal[j] + max(square-mean*mean, minVariance*square)
			z[j] = mean / pivots[j]
			energy += mean * z[j]
		}
		floats.Scale(1/math.Sqrt(energy), v)
	}
}

// solveDiagonal sets dst = E⁻¹·r − z·zᵀ·r.
func (h *hessian) solveDiagonal(dst, r []float64) {
	kernel.Divide(dst, r, h.centred.pivots)
	for first := 0; first < h.d; first += h.columns {
		z := h.centred.correction[first:][:h.columns]
		kernel.Add(dst[first:][:h.columns], kernel.Splat(-kernel.Dot(z, r[first:])), z)
	}
}
