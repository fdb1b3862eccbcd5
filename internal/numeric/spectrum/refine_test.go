package spectrum

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/matrix"
)

// cond(A) is 2000, and all eigenvalues are in the first tier. Without refinement x is off by about ε·cond(A)² at the
// least λ. Without regard to each solution's direction, refinement would spoil those at a large λ.
func TestRefinementMendsSmallPenaltiesAndSparesLargeOnes(t *testing.T) {
	const size, cond = 20, 2000
	lambdas, tolerances := []float64{1e-16, 1e-12, 1, 1e6}, []float64{cond * eps, cond * eps, 50 * eps, 50 * eps}
	for _, shape := range [][2]int{{2 * size, size}, {size, 2 * size}} {
		a := withSpectrum(shape[0], shape[1], func(i int) float64 { return math.Pow(cond, -2*float64(i)/(size-1)) })
		b := normals(rand.New(rand.NewPCG(1, 2)), a.Rows)
		for k, x := range Factor(t.Context(), nil, a, matrix.NewOperator(nil, a)).Path(b).At(lambdas...) {
			want := exactRidge(a, b, lambdas[k])
			if off := floats.Distance(x, want, 2) / floats.Norm(want, 2); !(off <= tolerances[k]) {
				t.Errorf("%v, λ = %v: off by %v", shape, lambdas[k], off)
			}
		}
	}
}
