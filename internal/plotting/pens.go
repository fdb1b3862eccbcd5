package plotting

import (
	"image/color"
	"slices"

	"richex/internal/analysis"
	"richex/internal/extrap"
	"richex/internal/results"
)

// pen gives the colour and dash that a curve should have: a colour an order and a dash a run, where that tells them apart.
func (p panel) pen(run int, s *analysis.Sheet) (color.NRGBA, Dash) {
	switch {
	case !slices.ContainsFunc(p.subjects, extrapolates):
		if s.Estimator == results.Last {
			return Colour(run), Dotted
		}
		return Colour(run), Solid
	case s.Estimator == results.Last:
		return Grey, Dash(run)
	case s.Extrapolates() && s.Estimator != analysis.Richardson:
		// The other estimators take a colour each, after those of the usual orders.
		return Colour(4 + slices.IndexFunc(extrap.Estimators, func(e extrap.Estimator) bool { return e.Name == s.Estimator })), Dash(run)
	}
	return Colour(s.Order), Dash(run)
}

func extrapolates(r run) bool { return r.Over != "" }

// pens remembers the pens in use, so that no two curves look alike while any is free.
type pens map[pen]bool

type pen struct {
	colour color.NRGBA
	dash   Dash
}

func (used pens) take(colour color.NRGBA, dash Dash) (color.NRGBA, Dash) {
	for i := range Dash(len(palette)+1) * dashCount {
		next := pen{colour, (dash + i) % dashCount}
		if i >= dashCount {
			next.colour = Colour(len(palette) - int(i/dashCount))
		}
		if !used[next] {
			used[next] = true
			return next.colour, next.dash
		}
	}
	return colour, dash
}
