package plotting

import (
	"cmp"
	"math"

	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/plotting/chart"
)

// filters gives each ridge run that extrapolates a figure of its spectral filters.
func filters(runs []run) (designs []design) {
	for _, r := range runs {
		if r.Direct() && r.extrapolates() {
			d := r.alone(config.Panel{Draw: config.DrawFilter}, r.label+"; spectral filter of each order")
			d.Name = withSuffix("spectral-filter", r.fileName)
			d.Caption = "Least squares keeps all of each eigendirection of AᵀA/n. " +
				"Higher orders come nearer to that where the eigenvalue is large."
			designs = append(designs, d)
		}
	}
	if len(designs) == 1 {
		designs[0].Name = "spectral-filter"
	}
	return designs
}

// alone is a figure of one panel, with only this run.
func (r run) alone(wish config.Panel, subtitle string) design {
	p := composePanel(wish, []run{r}, Options{})
	p.title = subtitle
	d := assemble([]panel{p}, "none")
	d.flatten()
	return d
}

// filter draws the share of an eigendirection that each order of ridge keeps.
func (p panel) filter(pens chart.Pens) chart.Figure {
	const decades, pointsADecade = 3, 20 // on each side of λ
	f := chart.Figure{
		X: chart.Axis{Label: chart.Math("eigenvalue / $λ$"), Log: true, Group: config.DrawFilter},
		Y: chart.Axis{Label: "share that is kept", Group: config.DrawFilter},
	}
	for _, t := range p.traces {
		if !t.Direct() {
			continue
		}
		var s chart.Series
		for i := -decades * pointsADecade; i <= decades*pointsADecade; i++ {
			ratio := math.Pow(10, float64(i)/pointsADecade)
			s.X, s.Y = append(s.X, ratio), append(s.Y, t.keptShare(t.estimate.Order, ratio))
		}
		p.dress(&s, t, pens)
		f.Series = append(f.Series, s)
	}
	return f
}

// keptShare is Σ wᵢ·μ/(μ + cᵢ) over the nodes cᵢλ, for an eigenvalue μλ.
func (r run) keptShare(order int, mu float64) (share float64) {
	nodes, exponent := r.Multiples(order), cmp.Or(r.Exponent, 1)
	for i, weight := range extrap.Weights(nodes, exponent, cmp.Or(r.ExponentStep, exponent)) {
		share += weight * mu / (mu + nodes[i])
	}
	return share
}
