package plotting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"richex/internal/algos"
	"richex/internal/analysis"
	"richex/internal/plotting/chart"
)

// A guide spans at most this factor in x, and this one in y.
const guideWidth, guideHeight = 12, 1e4

// slopeTolerance is the share of a slope by which a curve that follows it may miss it.
const slopeTolerance = 0.15

// guide shows the user's slope beside the end of a curve, or theory's beside a stretch that follows it.
func (p panel) guide(t trace, line analysis.Line) (chart.Guide, bool) {
	symbol := chart.Math("$k$")
	switch p.x {
	case analysis.Parameter:
		symbol = t.letter()
	case analysis.Seconds:
		symbol = chart.Math("$t$")
	}
	rate := t.estimate.Rate(p.x, p.y)
	slope, own := t.wish.Slope()
	g := chart.Guide{Slope: slope, Label: symbol}
	if slope != 1 {
		g.Label += chart.Math("$^{" + t.wish.Guide + "}$")
	}
	if !own {
		hidden := t.wish.Guide == "none" || p.wish.Guides != nil && !*p.wish.Guides
		if hidden || t.baseline || t.choice.Fixed && t.Grid() || rate == (algos.Rate{}) {
			return g, false
		}
		g = chart.Guide{Slope: rate.Slope(), Optional: true, Label: symbol + exponent(rate.Numerator, rate.Denominator)}
	}
	if rate.Bound && !own {
		g.Label = chart.Math("$O($") + g.Label + ")"
	}

	line = line.Where(func(point analysis.Point) bool {
		shown := (p.xRange.Min == nil || point.X >= *p.xRange.Min) && (p.xRange.Max == nil || point.X <= *p.xRange.Max)
		return shown && point.Fits()
	})
	if lowest := line.Lowest(); p.x == analysis.Parameter && !own && lowest != nil {
		line = line.Within(lowest.X, math.Inf(1)) // to its left, the error is that of noise or of stopping early
	}
	least := math.Inf(1)
	for i, stretch := range stretches(line, min(guideWidth, math.Pow(guideHeight, 1/math.Abs(g.Slope)))) {
		// A bound that the end of a curve breaks is not shown beside its start.
		if !own && (!follows(stretch, rate) || rate.Bound && i > 0) {
			continue
		}
		// Theory speaks of large k, so the last stretch serves. Against a parameter, the straightest does.
		if bend := scatter(stretch, g.Slope); bend < least {
			g.From, g.To, least = stretch[0].X, stretch.Last().X, bend
		}
		if p.x != analysis.Parameter {
			break
		}
	}
	return g, !math.IsInf(least, 1)
}

// stretches are overlapping parts of a line that each span a factor in X, from its end to its start.
func stretches(line analysis.Line, factor float64) (parts []analysis.Line) {
	const overlaps, most = 4, 200
	if len(line) < 2 {
		return nil
	}
	for end := line.Last().X; len(parts) < most; end /= math.Pow(factor, 1.0/overlaps) {
		parts = append(parts, line.Within(end/factor, end))
		if end/factor <= line[0].X {
			break
		}
	}
	return slices.DeleteFunc(parts, func(part analysis.Line) bool { return len(part) < 2 })
}

// follows reports whether a stretch has about the rate's slope or, under a bound, a steeper one.
func follows(stretch analysis.Line, rate algos.Rate) bool {
	slope, ok := stretch.Slope()
	excess := slope/rate.Slope() - 1
	return ok && excess >= -slopeTolerance && (rate.Bound || excess <= slopeTolerance)
}

// scatter is how far a stretch strays from a line of that slope, on log-log axes.
func scatter(stretch analysis.Line, slope float64) float64 {
	heights := make([]float64, len(stretch))
	for i, point := range stretch {
		heights[i] = math.Log(point.Y) - slope*math.Log(point.X)
	}
	return stat.StdDev(heights, nil)
}
