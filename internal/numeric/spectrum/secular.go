package spectrum

import (
	"context"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// rankOneUpdate returns the eigenvalues and, by rows, the eigenvectors of diag(poles) + ρ·z·zᵀ.
// The poles increase strictly, no z is 0, and ‖z‖ ≤ 1.
func rankOneUpdate(
	ctx context.Context, pool *parallel.Pool, poles, z []float64, rho float64,
) (roots, vectors []float64) {
	k := len(poles)
	roots, vectors = make([]float64, k), kernel.Make(k*k)
	inBands := func(task func(first, end int)) {
		const band = 64
		pool.Do((k+band-1)/band, func(i int) {
			if ctx.Err() == nil {
				task(i*band, min(i*band+band, k))
			}
		})
	}
	inBands(func(first, end int) {
		ratios := make([]float64, k)
		for j := first; j < end; j++ {
			roots[j] = secularRoot(vectors[j*k:][:k], ratios, poles, z, rho, j)
		}
	})
	// The z for which the rounded roots are exact makes the vectors orthogonal (Gu and Eisenstat, 1995).
	exact := make([]float64, k)
	inBands(func(first, end int) {
		products, factors := slices.Repeat([]float64{1}, end-first), make([]float64, end-first)
		for j, pole := range poles {
			kernel.Affine(factors, kernel.One, poles[first:], kernel.Splat(-pole))
			if first <= j && j < end {
				factors[j-first] = rho
			}
			kernel.Divide(factors, vectors[j*k+first:], factors)
			kernel.Multiply(products, kernel.One, products, factors)
		}
		for i := first; i < end; i++ {
			exact[i] = math.Copysign(math.Sqrt(math.Abs(products[i-first])), z[i])
		}
	})
	inBands(func(first, end int) {
		for j := first; j < end; j++ {
			v := vectors[j*k:][:k]
			kernel.Divide(v, exact, v)
			kernel.Combine(v, kernel.Splat(1/kernel.Norm(v)), v, kernel.Zero, v)
		}
	})
	return roots, vectors
}

// secularRoot returns the root λ of 1/ρ + Σ zᵢ²/(poleᵢ − λ) above pole j, and sets gaps to poles − λ.
// It measures λ from the nearer pole, so that the gaps keep their digits, and steps to the
// root of a model with the two neighbouring poles (Li's middle way, 1993). ratios is scratch.
func secularRoot(gaps, ratios, poles, z []float64, rho float64, j int) float64 {
	last := j == len(poles)-1
	origin, low, high, shift := poles[j], 0.0, 2*rho, rho
	if !last {
		high = poles[j+1] - origin
		shift = high / 2
	}
	for iteration := range 200 {
		kernel.Affine(gaps, kernel.One, poles, kernel.Splat(-origin))
		kernel.Affine(gaps, kernel.One, gaps, kernel.Splat(-shift))
		kernel.Divide(ratios, z, gaps)
		left, leftSlope := poleSum(ratios[:j+1], z)
		right, rightSlope := poleSum(ratios[j+1:], z[j+1:])
		value := 1/rho + left + right
		if math.Abs(value) <= 4*eps*(1/rho+right-left) {
			break
		}
		switch {
		case value > 0:
			high = shift
		case iteration == 0 && !last: // the root is nearer to the pole above
			origin, low, high, shift = poles[j+1], -shift, 0, -shift
		default:
			low = shift
		}
		below := gaps[j]
		step := below * value / (value - below*leftSlope)
		if !last {
			above := gaps[j+1]
			a := value - below*leftSlope - above*rightSlope
			b := (below+above)*value - below*above*(leftSlope+rightSlope)
			c := below * above * value
			if root := math.Sqrt(math.Abs(b*b - 4*a*c)); b > 0 {
				step = 2 * c / (b + root)
			} else {
				step = (b - root) / (2 * a)
			}
		}
		if math.Abs(step) <= eps*math.Abs(shift) {
			break
		}
		shift += step
		if !(low < shift && shift < high) {
			shift = (low + high) / 2
		}
	}
	return origin + shift
}

// poleSum returns Σ z²/gap and its derivative in λ, from the ratios z/gap.
func poleSum(ratios, z []float64) (sum, slope float64) {
	return kernel.Dot(ratios, z), kernel.Dot(ratios, ratios)
}
