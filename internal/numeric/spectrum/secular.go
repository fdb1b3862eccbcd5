package spectrum

import (
	"context"
	"math"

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
		for j := first; j < end; j++ {
			roots[j] = secularRoot(vectors[j*k:][:k], poles, z, rho, j)
		}
	})
	// The z for which the rounded roots are exact makes the vectors orthogonal (Gu and Eisenstat, 1995).
	exact := make([]float64, k)
	inBands(func(first, end int) {
		for i := first; i < end; i++ {
			exact[i] = vectors[i*k+i] / rho
		}
		for j, pole := range poles {
			for i := first; i < end; i++ {
				if i != j {
					exact[i] *= vectors[j*k+i] / (poles[i] - pole)
				}
			}
		}
		for i := first; i < end; i++ {
			exact[i] = math.Copysign(math.Sqrt(math.Abs(exact[i])), z[i])
		}
	})
	inBands(func(first, end int) {
		for j := first; j < end; j++ {
			v := vectors[j*k:][:k]
			for i := range v {
				v[i] = exact[i] / v[i]
			}
			kernel.Combine(v, kernel.Splat(1/kernel.Norm(v)), v, kernel.Zero, v)
		}
	})
	return roots, vectors
}

// secularRoot returns the root λ of 1/ρ + Σ zᵢ²/(poleᵢ − λ) above pole j, and sets gaps to poles − λ.
// It measures λ from the nearer pole, so that the gaps keep their digits, and steps to the
// root of a model with the two neighbouring poles (Li's middle way, 1993).
func secularRoot(gaps, poles, z []float64, rho float64, j int) float64 {
	last := j == len(poles)-1
	origin, low, high, shift := poles[j], 0.0, 2*rho, rho
	if !last {
		high = poles[j+1] - origin
		shift = high / 2
	}
	for iteration := range 200 {
		left, leftSlope := poleSum(gaps[:j+1], poles, z, origin, shift)
		right, rightSlope := poleSum(gaps[j+1:], poles[j+1:], z[j+1:], origin, shift)
		value := 1/rho + left + right
		if math.Abs(value) <= 4*eps*(1/rho+right-left) {
			break
		}
		if value > 0 {
			high = shift
		} else if low = shift; iteration == 0 && !last {
			origin, low, high, shift = poles[j+1], -shift, 0, -shift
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
		if shift += step; !(low < shift && shift < high) {
			shift = (low + high) / 2
		}
	}
	return origin + shift
}

// poleSum sets gaps to poles − origin − shift, and returns Σ z²/gap and its derivative in shift.
func poleSum(gaps, poles, z []float64, origin, shift float64) (sum, slope float64) {
	poles, z = poles[:len(gaps)], z[:len(gaps)]
	for i := range gaps {
		gaps[i] = poles[i] - origin - shift
		ratio := z[i] / gaps[i]
		sum, slope = sum+z[i]*ratio, slope+ratio*ratio
	}
	return sum, slope
}
