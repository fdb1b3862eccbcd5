package plotting

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// compose draws a figure of the user's own. A panel whose runs lack the values is drawn empty, with a note of the cause.
func compose(f config.Figure, runs []run, opts Options) design {
	var panels []panel
	for _, wish := range f.AllPanels() {
		panels = append(panels, composePanel(wish, runs, opts))
	}
	d := assemble(panels, cmp.Or(f.Share, "both"))
	d.Name, d.Title, d.Formats, d.Columns, d.own = f.Name, chart.Math(f.Title), f.Formats, f.Columns, true
	for _, p := range panels {
		d.note(p.notes...)
	}
	size := f.Size()
	d.Size = chart.Size{Width: size.Width, Height: size.Height, DPI: size.DPI}
	d.Caption, d.Explained = chart.Math(f.Caption), f.Caption == ""
	if repeats := d.repeats(); repeats != "" {
		d.Caption = strings.TrimSpace(d.Caption + " Curves show the " + repeats + ".")
	}
	return d
}

func composePanel(wish config.Panel, runs []run, opts Options) panel {
	p := panel{wish: wish, title: chart.Math(wish.Title), band: analysis.Band(cmp.Or(opts.Band, wish.Band))}
	p.xRange = chart.Range{Min: cmp.Or(opts.XRange.Min, wish.X.From), Max: cmp.Or(opts.XRange.Max, wish.X.To)}
	if len(wish.Runs) > 0 {
		all := runs
		runs = nil
		for _, name := range wish.Runs {
			runs = append(runs, slices.DeleteFunc(slices.Clone(all), func(r run) bool { return !r.named(name) })...)
		}
	}
	curves := wish.Curves
	if len(curves) == 0 {
		curves = []config.FigureCurve{{}}
	}
	for _, c := range curves {
		for _, r := range runs {
			if c.Run == "" || r.named(c.Run) {
				p.traces = append(p.traces, r.tracesOf(c)...)
			}
		}
	}

	p.view = view{x: XNamed(wish.X.Of), y: analysis.Quantity(wish.Y.Of)}
	if p.y == "" && len(p.traces) > 0 {
		p.y = p.traces[0].Main()
	}
	p.y = cmp.Or(p.y, analysis.Gap)
	if p.x == "" && len(p.traces) > 0 && p.traces[0].Direct() {
		p.x = analysis.Parameter
	}
	p.x, p.linear = cmp.Or(p.x, analysis.K), wish.X.Scale == "linear"
	p.notes = p.missing(p.runs())
	chosen := p.runs()
	p.traces = slices.DeleteFunc(p.traces, func(t trace) bool { return !p.holds(t.run) })
	if len(p.traces) == 0 && len(p.notes) == 0 {
		p.notes = []string{"A panel is empty: " + p.whyEmpty(chosen) + "."}
	}
	p.findBaselines()
	return p
}

// whyEmpty names what keeps all the runs out of the view.
func (v view) whyEmpty(runs []run) string {
	switch {
	case len(runs) == 0:
		return "its runs have no such curve"
	case runs[0].Has(v.y):
		return "its runs have no values against " + v.x
	case v.y == analysis.Gap:
		return "the problem has no objective, and so no gap; use distance"
	case v.y == analysis.Bias || v.y == analysis.Variance:
		return "the " + string(v.y) + " needs a unique x* and repeats of 2 or more, in a sweep over seeds too"
	}
	return "its runs did not measure " + string(v.y)
}

// emptiness is an error that names the cause, if the figure has an empty panel.
func (d design) emptiness() error {
	for _, p := range d.panels {
		if len(p.traces) == 0 {
			return fmt.Errorf("cannot draw the figure %q. %s", d.Name, strings.Join(p.notes, " "))
		}
	}
	return nil
}

// XNamed also takes the parameter under the names that it has in the figures' files.
func XNamed(name string) string {
	if name == "lambda" || name == "step" {
		return analysis.Parameter
	}
	return name
}

// tracesOf gives the run's curves that the user's choice stands for.
func (r run) tracesOf(c config.FigureCurve) (traces []trace) {
	choice := analysis.Choice{Schedule: c.Parameter == "schedule"}
	if value, given := c.Value(); given {
		choice = analysis.At(value)
	}
	if choice.Schedule && !r.schedules() {
		return nil
	}
	estimates, several := r.estimates, c.Order == nil
	if c.Estimator == "" {
		estimates = r.curves()
	}
	hasRichardson := slices.ContainsFunc(r.Estimates, func(e *analysis.Estimate) bool {
		return e.Estimator == analysis.Richardson
	})
	for _, e := range estimates {
		if c.Chooses(e.Estimator, e.Order, hasRichardson) {
			traces = append(traces, trace{run: r, estimate: e, choice: choice, wish: c})
		}
	}
	for i := range traces {
		traces[i].labelsRun = several && len(traces) > 1
	}
	return traces
}

// findBaselines marks the runs that do not extrapolate beside one that does, and against a parameter
// those that have no grid. Unless the user names it, such a run's last iterate is left out.
func (p *panel) findBaselines() {
	isSubject := func(t trace) bool { return t.extrapolates() }
	if p.x == analysis.Parameter {
		isSubject = func(t trace) bool { return t.Grid() || t.Direct() }
	} else if !slices.ContainsFunc(p.traces, isSubject) || p.wish.Draw == config.DrawPath {
		return
	}
	for i, t := range p.traces {
		p.traces[i].baseline = !isSubject(t)
		p.traces[i].labelsRun = t.labelsRun && t.extrapolates()
	}
	p.traces = slices.DeleteFunc(p.traces, func(t trace) bool {
		return t.baseline && t.estimate.Estimator == results.Last && t.wish.Estimator == ""
	})
}
