package plotting

import (
	"encoding/hex"
	"image/color"
	"slices"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// usualPen is the line style of an estimate on any figure: a colour for each order, grey for an average's last iterate,
// and a dash for each family of curves, such as a run.
func usualPen(estimator string, order, family int) (color.NRGBA, chart.Dash) {
	if estimator == results.Last {
		return chart.Grey, chart.Dash(family)
	}
	return chart.Colour(order), chart.Dash(family)
}

// baselineDashes leave dots for the last: they are the hardest to follow.
var baselineDashes = []chart.Dash{chart.Solid, chart.DashDotted, chart.LongDashed, chart.DashDotDotted, chart.Dotted}

// pen gives the look that a curve should have: a colour an order and a dash a run, where that tells them apart.
func (p panel) pen(t trace) (color.NRGBA, chart.Dash) {
	peers := p.runs(func(other trace) bool { return other.baseline == t.baseline })
	place := slices.IndexFunc(peers, func(r run) bool { return r.Run == t.Run })
	switch e := t.estimate; {
	case t.baseline:
		return chart.Black, baselineDashes[place%len(baselineDashes)]
	case len(peers) == 1 && !e.Extrapolates():
	case !slices.ContainsFunc(peers, run.extrapolates) && e.Estimator == results.Last:
		return chart.Colour(place), chart.Dotted
	case !slices.ContainsFunc(peers, run.extrapolates):
		return chart.Colour(place), chart.Solid
	case e.Extrapolates() && e.Estimator != analysis.Richardson:
		// The other estimators take a colour each, after those of the usual orders.
		const usualOrders = 3
		return chart.Colour(usualOrders + slices.Index(extrap.EstimatorNames(), e.Estimator)), chart.Dash(place)
	}
	return usualPen(t.estimate.Estimator, t.estimate.Order, place)
}

var namedDashes = map[string]chart.Dash{
	"solid": chart.Solid, "dotted": chart.Dotted, "dash-dotted": chart.DashDotted, "dashed": chart.LongDashed,
}

// dress gives a trace's series its label, its footnote and its look.
func (p panel) dress(s *chart.Series, t trace, pens chart.Pens) {
	s.Label, s.Note = p.label(t), p.footnote(t)
	colour, dash := p.pen(t)
	if t.wish.Colour != "" {
		colour, dash = colourNamed(t.wish.Colour), chart.Solid
	}
	if t.wish.Dash != "" {
		dash = namedDashes[t.wish.Dash]
	}
	s.Colour, s.Dash = pens.Take(s.Label, colour, dash)
	if t.wish.Dash != "" { // it stands, even if another curve has it
		s.Colour, s.Dash = colour, dash
	}
}

// colourNamed reads one of config.Colours, or #rrggbb.
func colourNamed(name string) color.NRGBA {
	if neutral, found := map[string]color.NRGBA{"black": chart.Black, "grey": chart.Grey}[name]; found {
		return neutral
	}
	if i := slices.Index(config.Colours, name); i >= 0 {
		return chart.Colour(i)
	}
	rgb, _ := hex.DecodeString(name[1:]) // the config was checked
	return color.NRGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 255}
}
