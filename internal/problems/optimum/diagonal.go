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

// prepareDiagonal sets E and z for the current curvature. Beside a factor, it does not centre.
// It takes each column's mean to be the same share of its root mean square with the weights as without.
func (h *hessian) prepareDiagonal() {
	for first := 0; first < h.d; first += h.columns {
		pivots, z, energy := h.pivots[first:][:h.columns], h.correction[first:][:h.columns], 1.0
		for j, mean := range h.columnMeans {
			square, v := h.square(first+j), 0.0
			if h.form == byDiagonal {
				v = mean * math.Sqrt(square/h.meanSquares[j])
			}
			pivots[j] = h.diagonal[first+j] + max(square-v*v, minVariance*square)
			z[j] = v / pivots[j]
			energy += v * z[j]
		}
		floats.Scale(1/math.Sqrt(energy), z)
	}
}

// solveDiagonal sets dst = E⁻¹·r − z·zᵀ·r.
func (h *hessian) solveDiagonal(dst, r []float64) {
	kernel.Divide(dst, r, h.pivots)
	for first := 0; first < h.d; first += h.columns {
		z := h.correction[first:][:h.columns]
		kernel.Add(dst[first:][:h.columns], kernel.Splat(-kernel.Dot(z, r[first:])), z)
	}
}
