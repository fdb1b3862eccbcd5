package optimum

import (
	"math"
	"testing"
)

func TestTheSearchStopsSoonAfterItHasConverged(t *testing.T) {
	const dim = 2000
	for _, steepness := range []float64{1, 1e3, 1e6} { // of the first coordinate
		s := newSearch(t.Context(), dim, dim, nil, func(g, x []float64) (value float64) {
			for j := range x {
				weight, offset := 2+math.Sin(float64(j)), x[j]-math.Cos(float64(j))/3
				if j == 0 {
					weight *= steepness
				}
				g[j] = weight*offset + math.Sin(offset)/2 + 1e-16*math.Sin(1e17*x[j]) // with the noise of a sum over data
				value += weight*offset*offset/2 + math.Pow(math.Sin(offset/2), 2)
			}
			return value
		})
		end, err := s.minimise(make([]float64, dim))
		if err != nil || steepness == 1 && s.evaluations > 100 {
			t.Errorf("%d evaluations: %v", s.evaluations, err)
		}
		for j, v := range end.x {
			if math.Abs(v-math.Cos(float64(j))/3) > resolution {
				t.Fatalf("steepness %g: coordinate %d ends at %v", steepness, j, v)
			}
		}
	}
}

// The curvatures span a factor of 60, and f is far from 0, so rounding hides the last steps' gains.
func TestTheSearchTakesFewEvaluationsOnASmoothObjective(t *testing.T) {
	const dim = 60
	s := newSearch(t.Context(), dim, dim, nil, func(g, x []float64) (value float64) {
		for j := range x {
			curvature, offset := 1/float64(j+1), x[j]-math.Cos(float64(j))
			g[j] = curvature * math.Tanh(offset)
			value += curvature * math.Log(3*math.Cosh(offset))
		}
		return value
	})
	end, err := s.minimise(make([]float64, dim))
	if err != nil || s.evaluations > 100 || math.Abs(end.x[dim-1]-math.Cos(dim-1)) > resolution {
		t.Errorf("%d evaluations end at %v: %v", s.evaluations, end.x, err)
	}
}
