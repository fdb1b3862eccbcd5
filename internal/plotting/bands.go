package plotting

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"richex/internal/analysis"
	"richex/internal/config"
	"richex/internal/system/lists"
)

// bandOf is the band around a run's curves.
func (p panel) bandOf(r run) analysis.Band {
	if r.Repeats < 2 && !r.Pools(p.y) {
		return analysis.NoBand
	}
	return r.BandFor(p.y, cmp.Or(p.band, analysis.Range))
}

// bandAt gives the ends of a trace's band, raised to the floor.
// An interval of the mean that reaches below 0 runs off a logarithmic axis instead, which need not then span the floor.
func (p panel) bandAt(t trace, point analysis.Point) (low, high float64) {
	band, floor := p.bandOf(t.run), max(t.estimate.Floor(p.y), point.NoiseFloor)
	low, high = t.estimate.Band(point, p.y, band)
	if band == analysis.CI95 && low < 0 && !point.AtFloor {
		return 0, high
	}
	return max(low, floor), max(high, floor)
}

// statistic says what the line and the band of a repeated run are.
func (p panel) statistic(r run) string {
	switch band := p.bandOf(r); {
	case r.Pools(p.y) && band == analysis.NoBand:
		return "estimate from"
	case r.Pools(p.y) && r.seeds:
		return "mean, with the 95% interval of one seed's repeats, of"
	case r.Pools(p.y):
		return "estimate and 95% interval from"
	case band == analysis.NoBand:
		return "mean of"
	case band == analysis.CI95:
		return "mean and its 95% interval from"
	default:
		return "mean and " + string(band) + " of"
	}
}

// repeats says what the lines and bands are, if any run is repeated. Runs that differ in their number are named.
func (d design) repeats() string {
	var statistics []string
	runs := map[string][]run{} // by their statistic
	for _, p := range d.panels {
		for _, r := range p.runs() {
			if r.Repeats < 2 || p.wish.Draw == config.DrawPath || p.wish.Draw == config.DrawFilter {
				continue
			}
			statistics = lists.AppendNew(statistics, p.statistic(r))
			runs[p.statistic(r)] = append(runs[p.statistic(r)], r)
		}
	}
	for i, statistic := range statistics {
		statistics[i] += " " + countRepeats(runs[statistic])
	}
	return strings.Join(statistics, ", or the ")
}

// countRepeats says how often some runs are repeated: "5 repeats", or "4 repeats (a) and 5 repeats (b, c)".
func countRepeats(runs []run) string {
	slices.SortStableFunc(runs, func(a, b run) int { return a.Repeats - b.Repeats })
	var counts []string
	labels := map[string][]string{} // by their count
	for _, r := range runs {
		count := fmt.Sprint(r.Repeats, " repeats")
		if r.seeds {
			count = fmt.Sprint(r.Repeats, " seeds")
		}
		counts, labels[count] = lists.AppendNew(counts, count), lists.AppendNew(labels[count], r.label)
	}
	if len(counts) > 1 {
		for i, count := range counts {
			counts[i] += " (" + strings.Join(labels[count], ", ") + ")"
		}
	}
	return strings.Join(counts, " and ")
}
