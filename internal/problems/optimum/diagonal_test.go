package optimum

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
)

// The columns of a two-level factorial design are uncorrelated, so whatever their offsets, the preconditioner is H⁻¹.
func TestTheCentredDiagonalInvertsTheHessianOfUncorrelatedColumns(t *testing.T) {
	const columns = 5
	rng := rand.New(rand.NewPCG(15, 16))
	a := gaussian(rng, 1<<columns, columns, 0)
	for k := range a.Data {
		i, j := k/columns, k%columns
		a.Data[k] = float64(3*j + (j+1)*(i>>j&1))
	}
	s := solverFor(t, with(planted(rng, a, squared, 1), 0, 0.1, nil))
	s.assess(s.p.Start())
	h, want := s.hessian, gaussian(rng, 1, columns, 0).Data
	h.update(s.loss.curvatures, 0)
	image, got := kernel.Make(columns), kernel.Make(columns)
	h.multiply(image, want)
	for _, squares := range []string{"guessed", "measured"} {
		h.prepareDiagonal()
		h.precondition(got, image)
		if !floats.EqualApprox(got, want, 1e-10) {
			t.Errorf("with %s squares: got %v, want %v", squares, got, want)
		}
		h.renew()
		h.form = byDiagonal
	}
}
