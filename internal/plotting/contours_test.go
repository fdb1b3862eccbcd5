package plotting

import (
	"math"
	"testing"

	"richex/internal/results"
)

func TestContoursCoverTheDomainOfASteepFunctionAndStayInIt(t *testing.T) {
	l := &results.Landscape{}
	for i := range 41 {
		l.X, l.Y = append(l.X, float64(i-20)/20), append(l.Y, float64(i-20)/20)
	}
	for _, y := range l.Y {
		row := make([]float64, len(l.X))
		for i, x := range l.X {
			row[i] = math.Exp(300*(x*x+y*y)) - 5
			if x < -0.5 {
				row[i] = outsideDomain
			}
		}
		l.Gap = append(l.Gap, row)
	}
	rings, inner := contours(l), 0
	for i := 0; i < len(rings.X); i += 3 {
		if !(rings.X[i] >= -0.5 && math.Abs(rings.Y[i]) <= 1) {
			t.Fatalf("a contour passes (%g, %g)", rings.X[i], rings.Y[i])
		}
		if math.Hypot(rings.X[i], rings.Y[i]) < 0.5 {
			inner++
		}
	}
	if inner < 100 {
		t.Errorf("only %d segments lie near the minimum", inner)
	}
}
