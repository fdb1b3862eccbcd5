package plotting

import (
	"slices"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/plotting/chart"
)

// SettingFigures are the Figures of one setting of a sweep, before the options are applied, with the user's own apart.
// If few is set and the options name no quantity, the usual ones are only those of what judges the runs, and of the bias.
func SettingFigures(source Source, opts Options, few bool) (own, usual []chart.Figure, err error) {
	designs, err := plan([]Source{source}, opts)
	for _, d := range designs {
		switch {
		case d.own && d.hasOnlyPaths() && source.Seeds: // each seed has its own landscape
		case d.own:
			own = append(own, d.Figure)
		case !few || opts.Y != "" || d.isMain():
			usual = append(usual, d.Figure)
		}
	}
	return own, usual, err
}

func (d design) hasOnlyPaths() bool {
	return !slices.ContainsFunc(d.panels, func(p panel) bool { return p.wish.Draw != config.DrawPath })
}

func (d design) isMain() bool {
	p := d.panels[0]
	if p.linear || p.schedule || p.wish.Draw != "" || len(p.traces) == 0 {
		return false
	}
	return p.y == p.traces[0].judgedBy() || p.y == analysis.Bias && p.traces[0].Pools(p.y)
}

// judgedBy is the quantity of the run's rows in the closing table.
func (r run) judgedBy() analysis.Quantity {
	for _, c := range r.res.Summary.Curves {
		if c.Run == r.Name {
			return analysis.Quantity(c.By)
		}
	}
	return r.Main()
}

// Sketch has the curves of one cell of a sweep: a panel for each run, of the quantity that judges it.
func Sketch(name string, source Source) chart.Sketch {
	runs, _ := choose([]Source{source}, Options{}) // which cannot fail without a choice
	var panels []chart.Figure
	for _, r := range runs {
		if len(r.estimates) > 0 {
			wish := config.Panel{Y: config.YAxis{Of: string(r.judgedBy())}, Guides: new(false), Band: string(analysis.NoBand)}
			panels = append(panels, r.alone(wish, r.heading()).Figure)
		}
	}
	return chart.SketchOf(name, troubles(&source.Results.Summary), panels)
}
