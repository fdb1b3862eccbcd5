package results

import "testing"

func TestAnOptimumIsLooseByItsSizeAndNotItsSign(t *testing.T) {
	for _, optimum := range []float64{50, -50} {
		start := optimum + 10
		if LooseOptimum(1e-12, optimum, start) || !LooseOptimum(1e-5, optimum, start) {
			t.Errorf("f* = %g", optimum)
		}
	}
}
