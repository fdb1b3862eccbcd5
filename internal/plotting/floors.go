package plotting

import (
	"math"
	"slices"

	"richex/internal/analysis"
	"richex/internal/plotting/chart"
)

const noiseFloorLabel, amplifiedFloorLabel = "noise floor", "amplified rounding"

// visibleRatio is how many times the panel's floor a curve's own must be to get its own shading.
const visibleRatio = 2

// ownFloors shades the floors that a curve has above the one of its panel: that of the noise in a bias,
// and, where the curve meets it, that of the rounding which its weights amplify.
func (p panel) ownFloors(t trace, line analysis.Line) (floors []chart.Series) {
	if p.y == analysis.Bias && t.Pools(p.y) && !t.baseline {
		s := shadeBelow(line.Where(analysis.Point.Sound), func(point analysis.Point) float64 { return point.NoiseFloor })
		s.Label = noiseFloorLabel
		s.Remark = "Each curve has a noise floor, which noise alone exceeds at most once in 20 times. A lower bias is drawn at it."
		floors = append(floors, s)
	}
	amplified := t.estimate.Floor(p.y)
	meets := func(point analysis.Point) bool { return point.AtFloor && !point.InNoise }
	if amplified > visibleRatio*t.Floor(p.y) && slices.ContainsFunc(line, meets) {
		s := shadeBelow(line, func(point analysis.Point) float64 {
			if meets(point) {
				return amplified
			}
			return math.NaN()
		})
		s.Label = amplifiedFloorLabel
		s.Remark = "Extrapolation amplifies rounding by its weights, so a higher order has a higher floor."
		floors = append(floors, s)
	}
	return floors
}

func shadeBelow(line analysis.Line, height func(analysis.Point) float64) chart.Series {
	s := chart.Series{Colour: chart.Grey, Dash: chart.Dotted, Thin: true, Backdrop: true}
	for _, point := range line {
		s.X, s.Y = append(s.X, point.X), append(s.Y, height(point))
	}
	s.Low, s.High = make([]float64, len(s.X)), s.Y
	return s
}
