package spectrum

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/matrix"
)

func TestRidgeSolvesItsEquationsWithBlockedReflectors(t *testing.T) {
	const n, d, lambda = 6 * reflectorBlock, 5*reflectorBlock + 7, 0.01
	rng := rand.New(rand.NewPCG(3, 4))
	a, b := &matrix.Dense{Rows: n, Cols: d, Data: normals(rng, n*d)}, normals(rng, n)
	op := matrix.NewOperator(nil, a)
	x := Factor(t.Context(), nil, a, op).Path(b).At(lambda)[0]
	gradient := make([]float64, d)
	op.Pass(nil, 1, gradient, x, func(block matrix.Block) { floats.Sub(block.U, block.Of(b)) })
	floats.AddScaled(gradient, n*lambda, x)
	if size := floats.Norm(gradient, 2) / n; !(size < 1e-12) {
		t.Errorf("the gradient at the solution has norm %g", size)
	}
}
