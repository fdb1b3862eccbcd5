package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"richex/internal/analysis"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// seedCurves holds one estimate's curve for every seed, along k or, for a direct method, along λ.
type seedCurves struct {
	direct     bool
	readings   map[float64][]reading // by x
	divergedAt []float64
}

// wholeCurves draws whole curves, for cells that differ only in their seed.
func (o *Overview) wholeCurves(
	ctx context.Context, f facet, opts plotting.Options, pool *parallel.Pool,
) ([]chart.Figure, error) {
	cells := o.split(f.group, o.seeds)
	subtitle := fmt.Sprintf("%d seeds", len(cells))
	if len(cells) > mostSeeds {
		cells, subtitle = cells[:mostSeeds], fmt.Sprintf("the first %d of %s", mostSeeds, subtitle)
	}
	curves, floor, err := o.readSeeds(ctx, cells, opts, pool)
	if err != nil {
		return nil, err
	}

	var figures []chart.Figure
	for i, c := range curves {
		by, x, label := o.curves[i].by, "k", chart.Math("iteration $k$")
		if c.direct {
			x, label = "lambda", chart.Math("regularisation $λ$")
		}
		name := strings.ReplaceAll(by, "_", "-") + "-vs-" + x + f.name
		at := slices.IndexFunc(figures, func(f chart.Figure) bool { return f.Name == name })
		if at < 0 {
			at, figures = len(figures), append(figures, chart.Figure{
				Name: name, Subtitle: strings.TrimPrefix(f.subtitle+"; "+subtitle, "; "),
				X: chart.Axis{Label: label, Log: true},
				Y: chart.Axis{Label: plotting.Label(analysis.Quantity(by)), Log: true},
				Caption: "A run with several values of lambda or step shows the best at each iteration. " +
					"Infeasible estimates are left out.",
			})
		}
		if by == string(analysis.Gap) {
			figures[at].Floor = floor
		}
		o.draw(&figures[at], o.curves[i], c.band())
	}
	return figures, nil
}

// readSeeds gives the seeds' curves of each estimate, and the highest floor of the gap.
// The order of the cells does not matter to either.
func (o *Overview) readSeeds(
	ctx context.Context, cells []group, opts plotting.Options, pool *parallel.Pool,
) (curves []seedCurves, floor float64, err error) {
	curves = make([]seedCurves, len(o.curves))
	errs := make([]error, len(cells))
	var adding sync.Mutex
	pool.Do(len(cells), func(i int) {
		if errs[i] = ctx.Err(); errs[i] != nil {
			return
		}
		cell := int(cells[i].outcomes[0].cell)
		res, err := results.Read(o.CellDir(cell))
		if errs[i] = err; err != nil {
			return
		}
		runs := analysis.Arrange(res)
		adding.Lock()
		defer adding.Unlock()
		for _, run := range runs {
			floor = max(floor, run.Floor(analysis.Gap))
		}
		for _, out := range cells[i].outcomes {
			if c := o.curves[out.curve]; opts.Chooses(c.run, c.order) {
				curves[out.curve].add(runs, c)
			}
		}
	})
	return curves, floor, cmp.Or(errs...)
}

func (c *seedCurves) add(runs []*analysis.Run, of curve) {
	i := slices.IndexFunc(runs, func(run *analysis.Run) bool { return run.Name == of.run })
	if i < 0 || runs[i].Estimate(of.estimator, of.order) == nil {
		return
	}
	x := analysis.K
	if c.direct = runs[i].Direct(); c.direct {
		x = analysis.Parameter
	}
	if c.readings == nil {
		c.readings = map[float64][]reading{}
	}
	for _, p := range runs[i].Estimate(of.estimator, of.order).Line(x, analysis.Quantity(of.by), analysis.Best) {
		if p.Diverged {
			c.divergedAt = append(c.divergedAt, p.X)
		} else if !p.Infeasible {
			c.readings[p.X] = append(c.readings[p.X], reading{value: p.Y, atEdge: p.AtEdge})
		}
	}
}

// band counts a seed that has diverged as the worst, so that the median is not of the survivors alone.
func (c seedCurves) band() (b band) {
	for _, x := range slices.Sorted(maps.Keys(c.readings)) {
		readings := c.readings[x]
		for _, end := range c.divergedAt {
			if end <= x {
				readings = append(readings, reading{value: math.Inf(1)})
			}
		}
		b.add(x, poolReadings(readings))
	}
	return b
}
