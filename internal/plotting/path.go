package plotting

import (
	"math"
	"slices"
	"strconv"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// paths gives each run of a problem with two coordinates two figures: its whole path, and the end of it close up.
func paths(runs []run) (designs []design) {
	const leastForCloseUp = 6 // iterations
	runs = slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return !r.hasPath() })
	for _, r := range runs {
		suffix := r.fileName
		if len(runs) == 1 {
			suffix = ""
		}
		add := func(name string, first int, subtitle string) {
			subtitle = r.label + "; estimates at the checkpoints" + subtitle
			d := r.alone(config.Panel{Draw: config.DrawPath, First: first}, subtitle)
			d.Name = withSuffix(name, suffix)
			d.Explained = true
			if d.X.Range.Min != nil {
				designs = append(designs, d)
			}
		}
		add("path", 0, "")
		if first := r.LastK / 3; r.LastK >= leastForCloseUp && len(r.Divergences) == 0 {
			add("path-end", first, chart.Math(" from $k = "+strconv.Itoa(first)+"$"))
		}
	}
	return designs
}

func (r run) hasPath() bool {
	return drawable(r.res.Summary.Landscape) && len(r.estimates) > 0 && len(r.res.Iterates[r.Name]) > 0
}

func drawable(l *results.Landscape) bool {
	return l != nil && len(l.X) > 1 && len(l.Y) > 1 && (l.Gap == nil || len(l.Gap) == len(l.Y)) &&
		!slices.ContainsFunc(l.Gap, func(row []float64) bool { return len(row) != len(l.X) })
}

// path draws the estimates in the plane, over the contours of f if there is one.
func (p panel) path(pens chart.Pens) chart.Figure {
	f := chart.Figure{
		X: chart.Axis{Label: "first weight", Group: "first weight"},
		Y: chart.Axis{Label: "second weight", Group: "second weight"},
	}
	p.traces = slices.DeleteFunc(slices.Clone(p.traces), func(t trace) bool {
		// Close up, an average's last iterates either lie at the optimum or dwarf the rest.
		return !t.hasPath() || p.wish.First > 0 && t.estimate.Estimator == results.Last && t.wish.Estimator == ""
	})
	if len(p.traces) == 0 {
		return f
	}
	res := p.traces[0].res
	l := res.Summary.Landscape
	switch {
	case len(res.Features) == 2:
		f.X.Label, f.Y.Label = "weight of "+res.Features[0], "weight of "+res.Features[1]
	case res.Summary.Problem.Dimension > 0: // as its formulas name them
		f.X.Label, f.Y.Label = "x[0]", "x[1]"
	}
	f.Series = append(f.Series, contours(l))
	if len(l.Boundary) > 0 {
		set := chart.Series{Label: "feasible set", Colour: chart.Black, Thin: true, Backdrop: true}
		for _, corner := range l.Boundary {
			set.X, set.Y = append(set.X, corner[0]), append(set.Y, corner[1])
		}
		f.Series = append(f.Series, set)
	}
	for i, t := range p.traces {
		s := p.track(t)
		if i > 0 && t.estimate.Extrapolates() && t.Over == config.OverIterations {
			if before := p.traces[i-1]; before.Run == t.Run && before.estimate.Estimator == results.Plain {
				f.Series = slices.Insert(f.Series, 1, jumps(p.track(before), s))
			}
		}
		p.dress(&s, t, pens)
		f.Series = append(f.Series, s)
	}
	spot := func(label string, at [2]float64, mark chart.Mark) chart.Series {
		return chart.Series{
			Label: label, X: at[:1], Y: at[1:], Marks: []chart.Mark{mark}, Colour: chart.Black, NoLine: true,
		}
	}
	if p.wish.First == 0 {
		f.Series = append(f.Series, spot("start", l.Start, chart.Unmarked))
	}
	if l.Optimum != nil {
		name := "optimum"
		if res.Summary.Optimum.NoValue {
			name = "solution"
		}
		f.Series = append(f.Series, spot(name, *l.Optimum, chart.Target))
	}
	// The landscape spans the paths of every repeat, but not one that diverges. Without contours, that is its only use.
	diverges := slices.ContainsFunc(p.traces, func(t trace) bool { return len(t.Divergences) > 0 })
	if p.wish.First > 0 || l.Gap == nil && !diverges {
		closeUp(&f)
		const leastCells = 8 // of the landscape across the view; fewer give angular contours
		if view := f.X.Range; view.Min == nil || *view.Max-*view.Min < leastCells*(l.X[1]-l.X[0]) {
			f.Series = f.Series[1:]
		}
	} else {
		f.X.Range = chart.Range{Min: &l.X[0], Max: &l.X[len(l.X)-1]}
		f.Y.Range = chart.Range{Min: &l.Y[0], Max: &l.Y[len(l.Y)-1]}
	}
	return f
}

// closeUp fixes the axes round the points, at about the same scale for both, unless only rounding parts the points.
func closeUp(f *chart.Figure) {
	const aspect, rounding = 1.4, 1e-8
	var xs, ys []float64
	for _, s := range f.Series {
		if !s.Backdrop {
			xs, ys = append(xs, s.X...), append(ys, s.Y...)
		}
	}
	left, right := f.X.Span(xs)
	bottom, top := f.Y.Span(ys)
	half := 0.55 * max((right-left)/aspect, top-bottom)
	if midX, midY := (left+right)/2, (bottom+top)/2; half > rounding*math.Hypot(midX, midY) {
		f.X.Range = chart.Range{Min: new(midX - aspect*half), Max: new(midX + aspect*half)}
		f.Y.Range = chart.Range{Min: new(midY - half), Max: new(midY + half)}
	}
}

// track is where a trace's estimates lie: those of the first repeat and, of a grid, the parameter that ends best.
func (p panel) track(t trace) chart.Series {
	line := t.estimate.Line(p.x, p.y, t.choice)
	if len(line) > 0 && t.Grid() && t.choice == analysis.Best {
		line = t.estimate.Line(p.x, p.y, analysis.At(line.Last().Parameter))
	}
	s := chart.Series{Thin: true, Dots: true}
	if t.Repeats > 1 {
		s.Remark = "The first repeat is drawn."
	}
	add := func(at []float64, mark chart.Mark, detail string) {
		s.X, s.Y = append(s.X, at[0]), append(s.Y, at[1])
		s.Marks, s.Details = append(s.Marks, mark), append(s.Details, detail)
	}
	if !t.estimate.Extrapolates() && !t.Direct() && p.wish.First == 0 {
		add(t.res.Summary.Landscape.Start[:], chart.Unmarked, "k = 0")
	}
	iterates := t.res.Iterates[t.Name]
	firstRow := slices.IndexFunc(t.res.Rows, func(row results.Row) bool { return row.Run == t.Name })
	for _, point := range line.Within(float64(p.wish.First), math.Inf(1)) {
		offset := 2 * (point.Row - firstRow)
		if offset+2 > len(iterates) {
			break
		}
		mark, detail := chart.Unmarked, "k = "+strconv.Itoa(point.K)
		if point.Infeasible {
			mark = chart.Infeasible
		}
		if t.Direct() {
			detail = "λ = " + chart.Brief(point.Parameter)
		}
		add(iterates[offset:], mark, detail)
	}
	// The last iterates of a random method are a cloud: far apart in k, they follow no line.
	s.NoLine = t.estimate.Estimator == results.Last && (t.Method == "sgd" || t.Repeats > 1)
	return s
}

// jumps joins plain estimates to their extrapolations at the same k, for a dozen checkpoints at most.
func jumps(plain, extrapolated chart.Series) chart.Series {
	const most = 12
	s := chart.Series{Label: chart.Math("jump at the same $k$"), Colour: chart.Black, Dash: chart.Dotted}
	s.Thin, s.Backdrop = true, true
	s.Remark = "Extrapolation carries on in the direction in which the estimates move. " +
		"That helps if the direction is steady, and not if it turns."
	for i := len(extrapolated.X) - 1; i >= 0; i -= 1 + len(extrapolated.X)/most {
		if j := slices.Index(plain.Details, extrapolated.Details[i]); j >= 0 {
			s.X = append(s.X, plain.X[j], extrapolated.X[i], math.NaN())
			s.Y = append(s.Y, plain.Y[j], extrapolated.Y[i], math.NaN())
		}
	}
	return s
}
