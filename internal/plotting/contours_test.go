package plotting

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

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
	for i := range rings.X {
		if math.IsNaN(rings.X[i]) {
			continue
		}
		if !(rings.X[i] >= -0.5 && math.Abs(rings.Y[i]) <= 1) {
			t.Fatalf("a contour passes (%g, %g)", rings.X[i], rings.Y[i])
		}
		if math.Hypot(rings.X[i], rings.Y[i]) < 0.5 {
			inner++
		}
	}
	if inner < 100 {
		t.Errorf("only %d points lie near the minimum", inner)
	}
}

func tabulated(f func(x, y float64) float64) *results.Landscape {
	l := &results.Landscape{X: floats.Span(make([]float64, 64), -1.53, 1.33), Y: floats.Span(make([]float64, 64), -0.32, 1.42)}
	for _, y := range l.Y {
		row := make([]float64, len(l.X))
		for i, x := range l.X {
			row[i] = f(x, y)
		}
		l.Gap = append(l.Gap, row)
	}
	return l
}

// closedLines gives the value of f at the start of each closed contour.
func closedLines(f func(x, y float64) float64) (levels []float64) {
	s, start := contours(tabulated(f)), 0
	for end, x := range s.X {
		if !math.IsNaN(x) {
			continue
		}
		if s.X[start] == s.X[end-1] && s.Y[start] == s.Y[end-1] {
			levels = append(levels, f(s.X[start], s.Y[start]))
		}
		start = end + 1
	}
	return levels
}

// The sets below a level of Rosenbrock's function are connected, so no level has two closed contours.
func TestANarrowValleyDoesNotBreakIntoIslands(t *testing.T) {
	for _, steepness := range []float64{1, 3, 10, 30, 100} {
		levels := closedLines(func(x, y float64) float64 { return steepness*(y-x*x)*(y-x*x) + (1-x)*(1-x) })
		if len(levels) == 0 {
			t.Errorf("at steepness %g, no contour surrounds the minimum", steepness)
		}
		for i := 1; i < len(levels); i++ {
			if levels[i] < 1.2*levels[i-1] {
				t.Errorf("at steepness %g, closed contours lie at %.3g", steepness, levels)
				break
			}
		}
	}
}

func TestTwoWellsKeepAContourEach(t *testing.T) {
	levels := closedLines(func(x, y float64) float64 { return (x*x-0.6)*(x*x-0.6) + (y-0.5)*(y-0.5) })
	if len(levels) < 2 || math.Abs(levels[1]/levels[0]-1) > 0.1 {
		t.Errorf("closed contours lie at %.3g", levels)
	}
}
