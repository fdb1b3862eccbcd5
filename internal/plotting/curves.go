package plotting

import (
	"cmp"
	"slices"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// A trace is one curve: an estimate, and the way to pick from its run's grid.
type trace struct {
	run
	estimate  *analysis.Estimate
	choice    analysis.Choice
	baseline  bool // it is there for comparison
	wish      config.FigureCurve
	labelsRun bool // the user's label is for all the run's curves, and stands for its name
}

// A panel is the traces on one pair of axes.
type panel struct {
	view
	title  string
	traces []trace
	xRange chart.Range
	band   analysis.Band // as asked for; empty for the default
	wish   config.Panel
	notes  []string // on the runs that it was asked to draw, and cannot
}

// runs lists the runs of the traces that pass every test, each once.
func (p panel) runs(tests ...func(trace) bool) (runs []run) {
	for _, t := range p.traces {
		fails := slices.ContainsFunc(tests, func(passes func(trace) bool) bool { return !passes(t) })
		if !fails && !slices.ContainsFunc(runs, func(r run) bool { return r.Run == t.Run }) {
			runs = append(runs, t.run)
		}
	}
	return runs
}

func (p panel) subjects() []run { return p.runs(func(t trace) bool { return !t.baseline }) }

// figure draws the panel, with the axes as the user wishes them.
func (p panel) figure(pens chart.Pens) (f chart.Figure) {
	switch p.wish.Draw {
	case config.DrawPath:
		f = p.path(pens)
	case config.DrawFilter:
		f = p.filter(pens)
	default:
		f = p.curves(pens)
	}
	f.X, f.Y = restyled(f.X, config.YAxis(p.wish.X)), restyled(f.Y, p.wish.Y)
	return f
}

func restyled(a chart.Axis, wish config.YAxis) chart.Axis {
	a.Label = cmp.Or(chart.Math(wish.Label), a.Label)
	a.Range = chart.Range{Min: cmp.Or(wish.From, a.Range.Min), Max: cmp.Or(wish.To, a.Range.Max)}
	if wish.Scale != "" {
		a.Log = wish.Scale == "log"
	}
	return a
}

func (p panel) curves(pens chart.Pens) chart.Figure {
	subjects := p.subjects()
	f := chart.Figure{
		X: chart.Axis{Label: p.x, Log: !p.linear},
		Y: chart.Axis{Label: Label(p.y), Log: !p.y.Definition().Linear, Group: string(p.y)},
	}
	if len(subjects) == 0 {
		return f
	}
	f.X.Label = p.xLabel(subjects[0])
	f.X.Group = f.X.Label
	if p.x == analysis.Parameter {
		f.X.Log = f.X.Log && !slices.ContainsFunc(subjects, func(r run) bool { return r.Parameters[0] <= 0 })
		if lastK := subjects[0].LastK; lastK > 0 {
			f.Y.Label += chart.Math(" at $k = " + chart.Number(float64(lastK), 12) + "$")
		}
	}
	guided := f.X.Log && f.Y.Log && p.wish.Y.Scale != "linear"
	var floors []chart.Series // of single curves
	var lines []analysis.Line
	for i, t := range p.traces {
		line := p.line(t)
		lines, floors = append(lines, line), append(floors, p.ownFloors(t, line)...)
		s := p.series(t, line)
		p.dress(&s, t, pens)
		f.Series, f.Floor = append(f.Series, s), max(f.Floor, t.Floor(p.y))
		guide, ok := p.guide(t, line)
		repeated := slices.ContainsFunc(f.Guides, func(g chart.Guide) bool { return g.Label == guide.Label })
		if guided && ok && (!repeated || t.wish.Guide != "") {
			guide.Series = i
			f.Guides = append(f.Guides, guide)
		}
	}
	if p.linear && p.x != analysis.Parameter && p.xRange == (chart.Range{}) {
		f.X.Range.Max = endOfDescent(lines)
	}
	f.Series = append(f.Series, floors...)
	return f
}

// endOfDescent is a little past the x from which all curves stay at the floor. It is nil if that is near their end.
func endOfDescent(lines []analysis.Line) *float64 {
	const room, worthCutting = 1.25, 0.6
	var descent, end float64
	for _, line := range lines {
		for i, point := range line {
			end = max(end, point.X)
			if i == 0 || !point.AtFloor || !line[i-1].AtFloor {
				descent = max(descent, point.X)
			}
		}
	}
	if descent < worthCutting*end {
		return new(room * descent)
	}
	return nil
}

// line traces a curve. Against another run's parameter, a baseline is a level: its final value.
func (p panel) line(t trace) analysis.Line {
	switch {
	case p.x != analysis.Parameter:
		return t.estimate.Line(p.x, p.y, t.choice)
	case !t.baseline:
		return t.estimate.WithDivergences(t.estimate.Line(p.x, p.y, t.choice))
	}
	end := t.estimate.Line(analysis.K, p.y, t.choice).Last()
	if end == nil || end.Diverged {
		return nil
	}
	var parameters []float64
	for _, subject := range p.subjects() {
		parameters = append(parameters, subject.Parameters...)
	}
	var level analysis.Line
	for _, end.X = range slices.Compact(slices.Sorted(slices.Values(parameters))) {
		level = append(level, *end)
	}
	return level
}

// mostDots is the most points of a line that each get a dot.
const mostDots = 12

// series draws a line's points, and marks those that are not what they seem.
func (p panel) series(t trace, line analysis.Line) (s chart.Series) {
	alongK := p.x != analysis.Parameter
	for i, point := range line {
		y, mark := point.Y, chart.Unmarked
		switch {
		case point.Diverged:
			mark = chart.Diverged
		case point.Infeasible && y < 0:
			y, mark = -y, chart.BelowOptimum
		case point.Infeasible:
			mark = chart.Infeasible
		case alongK && i == len(line)-1 && t.Status == results.Partial:
			mark = chart.Interrupted
		case alongK && i == len(line)-1 && t.Status == results.Failed:
			mark = chart.Failed
		case point.InNoise:
			mark = chart.InNoise
		case point.AtEdge:
			mark = chart.AtEdge
		}
		y = max(y, t.estimate.Floor(p.y))
		s.X, s.Y, s.Marks = append(s.X, point.X), append(s.Y, y), append(s.Marks, mark)
		if p.bandOf(t.run) != analysis.NoBand {
			low, high := y, y
			if mark != chart.Diverged && mark != chart.BelowOptimum {
				low, high = p.bandAt(t, point)
			}
			s.Low, s.High = append(s.Low, low), append(s.High, high)
		}
		if t.Grid() && alongK {
			s.Details = append(s.Details, t.symbol()+" = "+chart.Brief(point.Parameter))
		}
	}
	s.Dots, s.Runaway = len(line) <= mostDots && !t.baseline, alongK && slices.Contains(s.Marks, chart.Diverged)
	s.Thin, s.Baseline, s.Remark = t.baseline, t.baseline, p.remark(t)
	switch {
	case s.Runaway || len(line) == 0 && len(t.Divergences) > 0:
		s.Absence = "diverged"
	case len(line) > 0 && p.y == analysis.Violation && slices.Max(s.Y) == 0:
		s.Absence = "always feasible"
	}
	return s
}
