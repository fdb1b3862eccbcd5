package plotting

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
	"richex/internal/system/lists"
)

// A design is a figure with the traces of each of its panels.
type design struct {
	chart.Figure
	panels []panel
	own    bool // the user composed it
}

// note adds sentences under the legend, each once.
func (d *design) note(sentences ...string) {
	for _, sentence := range sentences {
		d.Notes = lists.AppendNew(d.Notes, sentence)
	}
}

// Figures describes the user's own figures, and then those that suit the shape of the results.
func Figures(sources []Source, opts Options) ([]chart.Figure, error) {
	designs, err := plan(sources, opts)
	if err != nil {
		return nil, err
	}
	figures := make([]chart.Figure, len(designs))
	for i, d := range designs {
		figures[i] = d.Figure
	}
	return opts.Apply(figures)
}

func plan(sources []Source, opts Options) (designs []design, err error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	runs, err := choose(sources, opts)
	if err != nil {
		return nil, err
	}
	own := opts.Figures
	if own == nil && len(sources) == 1 && !opts.choosesCurves() {
		own = sources[0].Config.Figures
	}
	for _, f := range own {
		d := compose(f, runs, opts)
		// The config's own figures were checked before the run. If one is still empty, the report must be drawn all the same.
		if err := d.emptiness(); err != nil && opts.Figures != nil {
			return nil, err
		}
		designs = append(designs, d)
	}
	if opts.Figures == nil {
		designs = append(designs, defaults(runs, opts, sharedTitle(sources), designs)...)
	}
	if mismatch := Mismatch(sources); mismatch != "" {
		for i := range designs {
			designs[i].note(mismatch)
		}
	}
	return designs, nil
}

func sharedTitle(sources []Source) string {
	title := sources[0].Results.Summary.Title
	if slices.ContainsFunc(sources, func(s Source) bool { return s.Results.Summary.Title != title }) {
		return ""
	}
	return title
}

// defaults are the figures that suit the shape of the results, but for those whose names the user's own have taken.
func defaults(runs []run, opts Options, title string, own []design) (designs []design) {
	for _, v := range views(runs, opts) {
		for _, g := range v.groups(runs, opts) {
			d := g.design(opts)
			d.note(v.missing(runs)...)
			designs = append(designs, d)
		}
	}
	if opts.X == "" && opts.Y == "" {
		designs = slices.Concat(paths(runs), designs, filters(runs))
	}
	// File systems may not tell capitals from small letters.
	taken := map[string]bool{}
	for i := range designs {
		d := &designs[i]
		for base, n := d.Name, 2; taken[strings.ToLower(d.Name)]; n++ {
			d.Name = fmt.Sprintf("%s-%d", base, n)
		}
		d.Title, taken[strings.ToLower(d.Name)] = title, true
	}
	return slices.DeleteFunc(designs, func(d design) bool {
		return slices.ContainsFunc(own, func(o design) bool { return strings.EqualFold(o.Name, d.Name) })
	})
}

// A view is a pair of axes.
type view struct {
	x        string
	y        analysis.Quantity
	linear   bool // in x
	schedule bool // λ follows its schedule
}

func views(runs []run, opts Options) (views []view) {
	for _, name := range analysis.Ys {
		if opts.Y != "" && opts.Y != name {
			continue
		}
		y := analysis.Quantity(name)
		if x := cmp.Or(opts.X, analysis.K); x != analysis.Parameter {
			views = append(views, view{x: x, y: y}, view{x: x, y: y, linear: true}, view{x: x, y: y, schedule: true})
		}
		if opts.X == "" && slices.ContainsFunc(runs, func(r run) bool { return r.Main() == y }) {
			views = append(views, view{x: analysis.Seconds, y: y})
		}
		if opts.X == "" || opts.X == analysis.Parameter {
			views = append(views, view{x: analysis.Parameter, y: y})
		}
	}
	return views
}

// holds reports whether the run has values for the view.
func (v view) holds(r run) bool {
	return len(r.estimates) > 0 && r.Has(v.y) && (v.x == analysis.Parameter || r.Spans(v.x))
}

// missing has a sentence for each iterative run that the view leaves out because its cost is not known.
func (v view) missing(runs []run) (notes []string) {
	for _, r := range runs {
		if len(r.estimates) == 0 || r.Direct() || !r.Has(v.y) || v.holds(r) {
			continue
		}
		reason := "its times were not recorded"
		if v.x == analysis.Gradients {
			reason = "its " + r.costUnit() + " are not known"
		}
		if v.x == analysis.Gradients && r.Method == config.KindCommand {
			reason += "; gradients_per_step gives them"
		}
		notes = append(notes, fmt.Sprintf("%s is not drawn: %s.", r.label, reason))
	}
	return notes
}

// Omissions names the runs that a figure against the passes over the data leaves out, if the options ask for one.
func Omissions(sources []Source, opts Options) (notes []string) {
	if opts.X != analysis.Gradients {
		return nil
	}
	runs, _ := choose(sources, opts) // drawing reports a bad choice
	for _, r := range runs {
		notes = append(notes, view{x: opts.X, y: r.Main()}.missing([]run{r})...)
	}
	return notes
}

// suits reports whether the view says enough about the run to be worth a figure.
// One whose y was asked for need say less.
func (v view) suits(r run, asked bool) bool {
	switch {
	case v.x == analysis.Parameter && !r.Grid() && !r.Direct():
		return false
	case v.schedule:
		return r.schedules() && (v.y == r.Main() || asked)
	case v.linear:
		return !r.Grid() && (v.y == r.Main() || v.y == analysis.Distance && asked)
	case v.y == r.Main():
		return true
	case r.Pools(v.y):
		return asked || v.x == analysis.Parameter && v.y == analysis.Bias
	case v.y == analysis.Distance:
		return asked || v.x == analysis.Parameter && r.Smoothing == ""
	case v.y == analysis.Violation:
		return asked || slices.ContainsFunc(r.estimates, func(e *analysis.Estimate) bool {
			return slices.ContainsFunc(e.Line(v.x, v.y, analysis.Best), func(p analysis.Point) bool { return p.Y > 0 })
		})
	}
	return true
}

// How many curves or runs a figure holds before it is split.
const (
	maxBaselines  = 4
	maxCurves     = 4 // of several runs that extrapolate
	maxGridCurves = 10
	maxPlainRuns  = 8
)

// A group is the runs on one of the default figures: its subjects in colour, and baselines in black.
type group struct {
	view
	name                string // tells it from other groups of the view
	subjects, baselines []run
}

// groups shares the runs among the figures of a view. Runs without extrapolation are baselines on every one.
func (v view) groups(runs []run, opts Options) (groups []group) {
	var subjects, plain, baselines []run
	for _, r := range runs {
		switch suits := v.holds(r) && v.suits(r, opts.Y != ""); {
		case suits && (r.extrapolates() || v.x == analysis.Parameter || v.schedule):
			subjects = append(subjects, r)
		case !r.extrapolates() && v.holds(r):
			baselines = append(baselines, r)
			if suits {
				plain = append(plain, r)
			}
		}
	}
	if len(subjects) == 0 && v.linear && slices.ContainsFunc(runs, run.extrapolates) {
		return nil // the baselines alone are not the question
	}
	if len(subjects) == 0 || len(baselines) > maxBaselines {
		baselines = nil
	} else {
		plain = nil
	}
	if opts.Together {
		subjects, plain = append(subjects, plain...), nil
	}
	for _, some := range v.split(subjects, opts.Together) {
		groups = append(groups, group{v, some[0].fileName, some, baselines})
	}
	for some := range slices.Chunk(plain, maxPlainRuns) {
		groups = append(groups, group{v, "baselines", some, nil})
	}
	if len(groups) == 1 {
		groups[0].name = ""
	}
	return groups
}

// split keeps runs with the same x axis together if they have few curves.
func (v view) split(runs []run, together bool) (groups [][]run) {
	limit := maxCurves
	if v.x == analysis.Parameter {
		limit = maxGridCurves
	}
	for len(runs) > 0 {
		var alike, rest []run
		curves, smooths := 0, false
		for _, r := range runs {
			if v.xLabel(r) != v.xLabel(runs[0]) {
				rest = append(rest, r)
				continue
			}
			alike, curves, smooths = append(alike, r), curves+len(r.curves()), smooths || r.schedules()
		}
		runs = rest
		if together || curves <= limit && !smooths {
			groups = append(groups, alike)
		} else {
			groups = slices.AppendSeq(groups, slices.Chunk(alike, 1))
		}
	}
	return groups
}

// design gives each run that extrapolates a panel of its own, unless the options put all together.
func (g group) design(opts Options) design {
	parts := [][]run{g.subjects}
	if !opts.Together {
		parts = slices.Collect(slices.Chunk(slices.DeleteFunc(slices.Clone(g.subjects), isPlain), 1))
		if plain := slices.DeleteFunc(slices.Clone(g.subjects), run.extrapolates); len(plain) > 0 {
			parts = append(parts, plain)
		}
	}
	var panels []panel
	for _, subjects := range parts {
		p := panel{view: g.view, xRange: opts.XRange, band: analysis.Band(opts.Band)}
		for _, r := range subjects {
			for _, e := range r.curves() {
				p.traces = append(p.traces, trace{run: r, estimate: e, choice: analysis.Choice{Schedule: g.schedule}})
			}
		}
		for _, r := range g.baselines {
			if r.Pools(g.y) == subjects[0].Pools(g.y) { // ridge's bias is another quantity than that of repeats
				p.traces = append(p.traces, baselineOf(r))
			}
		}
		if len(subjects) == 1 {
			p.title = subjects[0].heading()
		}
		panels = append(panels, p)
	}
	d := assemble(panels, "both")
	d.Name = g.fileName()
	if len(d.Panels) == 1 {
		d.flatten()
	}
	if repeats := d.repeats(); repeats != "" {
		d.Subtitle = strings.TrimPrefix(d.Subtitle+"; "+repeats, "; ")
	}
	d.Explained = true
	return d
}

func isPlain(r run) bool { return !r.extrapolates() }

// baselineOf is the plain estimate of a run without extrapolation.
func baselineOf(r run) trace {
	return trace{run: r, estimate: r.estimates[len(r.estimates)-1], baseline: true}
}

// assemble draws panels with one set of pens. Their axes of one quantity are shared as the word says.
func assemble(panels []panel, share string) design {
	d, pens := design{panels: panels}, chart.Pens{}
	var runs []run
	for _, p := range panels {
		f := p.figure(pens)
		f.Subtitle = p.title
		f.X.Group = groupOf(f.X, share == "both" || share == "x")
		f.Y.Group = groupOf(f.Y, share == "both" || share == "y")
		d.Panels, runs = append(d.Panels, f), append(runs, p.runs()...)
	}
	d.Warning = warning(runs)
	for _, r := range runs {
		if note := analysis.Uncertified(&r.res.Summary); note != "" {
			d.note(strings.Replace(note, "x*", chart.Math("$x^{*}$"), 1))
		}
	}
	return d
}

// groupOf is equal for shared axes of one quantity, scale and range. It is "" for an axis that is not shared.
func groupOf(a chart.Axis, shared bool) string {
	if !shared {
		return ""
	}
	open := new(math.NaN())
	return fmt.Sprint(a.Group, a.Log, *cmp.Or(a.Range.Min, open), *cmp.Or(a.Range.Max, open))
}

// flatten makes the one panel's axes the figure's own, and its title the subtitle.
func (d *design) flatten() {
	only := d.Panels[0]
	only.Name, only.Warning, only.Notes = d.Name, d.Warning, d.Notes
	d.Figure = only
}
