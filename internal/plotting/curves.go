package plotting

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/extrap"
	"richex/internal/results"
)

// figure draws the panel's curves, with their guides and baselines.
func (p panel) figure() Figure {
	all := slices.Concat(p.subjects, p.baselines)
	f := Figure{
		Name:     p.fileName(),
		Subtitle: p.subtitle(),
		Warning:  warning(all),
		X:        Axis{Label: Math(p.xLabel(p.subjects[0])), Log: !p.linear},
		Y:        Axis{Label: Math(yLabels[p.y]), Log: p.y != analysis.TestAccuracy},
	}
	// Against the parameter, the label of the axis gives k if all runs end at the same.
	lastK := p.subjects[0].LastK
	if p.x == analysis.Parameter && lastK > 0 {
		f.Y.Label += Math(" at $k = " + number(float64(lastK), 12) + "$")
	}
	named := func(r run, label string) string {
		if p.x == analysis.Parameter && r.LastK != lastK && !r.Direct() {
			return label + Math(" ($k = "+number(float64(r.LastK), 12)+"$)")
		}
		return label
	}

	pens := pens{}
	var schedules []Series
	for i, r := range p.subjects {
		for _, s := range r.curves() {
			line := s.Line(p.x, p.y, analysis.Best)
			series := p.series(r, line)
			series.Label = named(r, p.label(r, s))
			if p.y == analysis.Violation && slices.Max(append(series.Y, 0)) == 0 {
				series.Label += " (always feasible)"
			}
			series.Colour, series.Dash = pens.take(p.pen(i, s))
			f.Series = append(f.Series, series)
			if guide, ok := p.guide(r, s, line); ok && !slices.ContainsFunc(f.Guides, func(g Guide) bool { return g.Label == guide.Label }) {
				guide.Series = len(f.Series) - 1
				f.Guides = append(f.Guides, guide)
			}
			if len(p.subjects) == 1 && r.schedules() && p.x != analysis.Parameter {
				schedules = append(schedules, p.schedule(r, s, series.Colour))
			}
		}
	}
	f.Series = append(f.Series, schedules...)
	for i, r := range p.baselines {
		series := p.baseline(r)
		series.Label = named(r, series.Label)
		series.Colour, series.Dash = pens.take(Black, Dash(i))
		f.Series = append(f.Series, series)
	}
	for _, r := range all {
		f.Floor = max(f.Floor, r.Floor(p.y))
	}
	f.Caption = p.caption(f)
	return f
}

// series draws a line's points, and marks those that are not what they seem.
func (p panel) series(r run, line analysis.Line) (s Series) {
	for i, point := range line {
		y, low, high, mark := point.Y, point.Low, point.High, Unmarked
		switch {
		case point.Diverged:
			low, high, mark = y, y, Diverged
		case point.Infeasible && y < 0:
			y, low, high, mark = -y, -y, -y, BelowOptimum
		case point.Infeasible:
			mark = Infeasible
		case r.Status == results.Partial && p.x != analysis.Parameter && i == len(line)-1:
			mark = Interrupted
		case point.AtEdge:
			mark = AtEdge
		}
		if floor := r.Floor(p.y); point.Infeasible {
			y, low, high = max(y, floor), max(low, floor), max(high, floor)
		}
		s.X, s.Y, s.Marks = append(s.X, point.X), append(s.Y, y), append(s.Marks, mark)
		if r.Repeats > 1 {
			s.Low, s.High = append(s.Low, low), append(s.High, high)
		}
		if r.Grid() && p.x != analysis.Parameter {
			s.Details = append(s.Details, r.symbol()+" = "+brief(point.Parameter))
		}
	}
	s.Dots, s.runaway = len(line) <= 12, p.x != analysis.Parameter && slices.Contains(s.Marks, Diverged)
	return s
}

// schedule is the curve for the practical choice of λ, as far as the grid can give it.
func (p panel) schedule(r run, sheet *analysis.Sheet, colour color.NRGBA) Series {
	s := p.series(r, sheet.Line(p.x, p.y, analysis.Choice{Schedule: true}))
	factor := ""
	if r.Schedule != 0 && r.Schedule != 1 {
		factor = number(r.Schedule, 3) + " "
	}
	s.Label = fmt.Sprintf("order %d, ", sheet.Order) + Math("$λ = "+factor+power("k", -2, sheet.Order+2)+"$")
	s.Colour, s.Dash = colour, Dotted
	return s
}

// baseline is a run without extrapolation. Against another run's parameter it is a level: its final value.
func (p panel) baseline(r run) Series {
	sheet := r.sheets[len(r.sheets)-1] // the plain one
	var line analysis.Line
	if p.x != analysis.Parameter {
		line = sheet.Line(p.x, p.y, analysis.Best)
	} else if end := sheet.Line(analysis.K, p.y, analysis.Best).Last(); end != nil && !end.Diverged {
		line = analysis.Line{*end, *end}
		line[0].X, line[1].X = math.Inf(1), 0
		for _, subject := range p.subjects {
			line[0].X, line[1].X = min(line[0].X, subject.Parameters[0]), max(line[1].X, slices.Max(subject.Parameters))
		}
	}
	s := p.series(r, line)
	if s.Label = r.label; r.Average {
		s.Label += ", " + sheet.Name()
	}
	if len(line) == 0 {
		s.Label += " (diverged)"
	}
	s.Dots, s.Thin = false, true
	return s
}

func (p panel) label(r run, s *analysis.Sheet) string {
	switch {
	case len(p.subjects) == 1:
		return estimateLabel(s)
	case len(r.Sheets) == 1:
		return r.label
	}
	return r.label + ", " + estimateLabel(s)
}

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

func (p panel) subtitle() string {
	var parts []string
	first := p.subjects[0]
	if len(p.subjects) == 1 {
		parts = append(parts, first.label)
	}
	if i := slices.IndexFunc(p.subjects, func(r run) bool { return r.Grid() }); i >= 0 && p.x != analysis.Parameter {
		parts = append(parts, Math("best $"+p.subjects[i].symbol()+"$ at each $k$"))
		if len(p.subjects) == 1 && first.schedules() {
			parts = append(parts, Math("dotted: $λ$ on a schedule"))
		}
	}
	if i := slices.IndexFunc(p.subjects, func(r run) bool { return r.Repeats > 1 }); i >= 0 {
		parts = append(parts, fmt.Sprintf("mean and range of %d repeats", p.subjects[i].Repeats))
	}
	return strings.Join(parts, "; ")
}

func (p panel) caption(f Figure) string {
	var sentences []string
	if p.linear {
		sentences = append(sentences, "On these axes linear convergence is a straight line.")
	}
	if len(f.Guides) > 0 {
		sentences = append(sentences, "Dashed lines have the slopes that theory gives; their height means nothing.")
	}
	if len(p.baselines) > 0 {
		sentences = append(sentences, "Black lines are runs without extrapolation.")
	}
	if f.Floor > 0 {
		sentences = append(sentences, fmt.Sprintf("Values below %.1e are not known, and are drawn at that floor.", f.Floor))
	}
	return strings.Join(sentences, " ")
}
