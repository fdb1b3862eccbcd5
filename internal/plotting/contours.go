package plotting

import (
	"math"
	"slices"

	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// outsideDomain is the gap in a landscape where f has no finite value.
const outsideDomain = math.MaxFloat64

// contours traces level lines of f by marching squares. They end at the edge of its domain.
func contours(l *results.Landscape) chart.Series {
	s := chart.Series{Colour: chart.LightGrey, Thin: true, Backdrop: true}
	gaps := slices.DeleteFunc(slices.Concat(l.Gap...), func(gap float64) bool { return gap == outsideDomain })
	if len(gaps) == 0 {
		return s
	}
	slices.Sort(gaps)
	// Near a minimum the root of the gap is close to linear, so that is what is interpolated.
	height := func(gap float64) float64 { return math.Sqrt(gap - gaps[0]) }
	levels := contourLevels(gaps)
	for j := range len(l.Y) - 1 {
		for i := range len(l.X) - 1 {
			xs := [5]float64{l.X[i], l.X[i+1], l.X[i+1], l.X[i], l.X[i]}
			ys := [5]float64{l.Y[j], l.Y[j], l.Y[j+1], l.Y[j+1], l.Y[j]}
			corners := [5]float64{l.Gap[j][i], l.Gap[j][i+1], l.Gap[j+1][i+1], l.Gap[j+1][i], l.Gap[j][i]}
			if slices.Contains(corners[:], outsideDomain) {
				continue
			}
			for _, level := range levels {
				for side := range 4 {
					from, to := corners[side], corners[side+1]
					if (from < level) == (to < level) {
						continue
					}
					t := (height(level) - height(from)) / (height(to) - height(from))
					s.X = append(s.X, xs[side]+t*(xs[side+1]-xs[side]))
					s.Y = append(s.Y, ys[side]+t*(ys[side+1]-ys[side]))
					if len(s.X)%3 == 2 { // a segment is whole
						s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
					}
				}
			}
		}
	}
	return s
}

// contourLevels picks from the sorted gaps, so that the areas within the contours grow like those of evenly spaced circles.
// The contours then cover the picture, however fast f grows.
func contourLevels(gaps []float64) (levels []float64) {
	const count = 12
	for i := range count {
		radius := (float64(i) + 0.5) / count
		levels = append(levels, gaps[int(radius*radius*float64(len(gaps)))])
	}
	return slices.Compact(levels)
}
