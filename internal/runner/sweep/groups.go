package sweep

import (
	"math"
	"strings"

	"richex/internal/analysis"
	"richex/internal/results"
)

// A group is the outcomes of the cells that agree on some keys.
type group struct {
	values   []string // of those keys
	outcomes []*outcome
}

func (o *Overview) all() group {
	g := group{outcomes: make([]*outcome, len(o.outcomes))}
	for i := range o.outcomes {
		g.outcomes[i] = &o.outcomes[i]
	}
	return g
}

// split divides a group by the values of some keys, in order of appearance.
func (o *Overview) split(whole group, keys []int) (groups []group) {
	places, cell, place := map[string]int{}, int32(-1), 0
	for _, out := range whole.outcomes {
		if out.cell != cell {
			cell = out.cell
			values := pick(o.Config.Sweep.Values(int(cell)), keys)
			id, known := strings.Join(values, "\x00"), false
			if place, known = places[id]; !known {
				place, places[id], groups = len(groups), len(groups), append(groups, group{values: values})
			}
		}
		groups[place].outcomes = append(groups[place].outcomes, out)
	}
	return groups
}

func pick(texts []string, indices []int) (picked []string) {
	for _, i := range indices {
		picked = append(picked, texts[i])
	}
	return picked
}

// of keeps the outcomes of one curve.
func (g group) of(curve int) group {
	kept := group{values: g.values}
	for _, out := range g.outcomes {
		if int(out.curve) == curve {
			kept.outcomes = append(kept.outcomes, out)
		}
	}
	return kept
}

// count is how many outcomes have a status.
func (g group) count(status string) (n int) {
	for _, out := range g.outcomes {
		if out.status == status {
			n++
		}
	}
	return n
}

// floor is the highest floor at which an outcome ended, or 0.
func (g group) floor() (floor float64) {
	for _, out := range g.outcomes {
		if out.status == results.AtFloor || out.status == results.Unresolved {
			floor = max(floor, out.final)
		}
	}
	return floor
}

// A reading is one cell's value of some quantity, or NaN.
type reading struct {
	value  float64
	bound  analysis.Bound
	atEdge bool // it rests on a parameter at the grid's edge
}

// A measure reads a quantity from an outcome.
type measure func(*outcome) reading

func finalOf(out *outcome) reading {
	switch out.status {
	case results.Infeasible: // its gap may be of either sign, and is no achievement
		return reading{value: math.NaN()}
	case results.AtFloor, results.Unresolved:
		return reading{value: out.final, bound: analysis.UpperBound}
	}
	return reading{value: out.final, atEdge: out.status == results.AtEdge}
}

func slopeOf(out *outcome) reading { return reading{value: out.slope} }

func testLossOf(out *outcome) reading { return reading{value: out.testLoss} }

func gainOf(out *outcome) reading {
	return reading{value: out.gain, bound: out.gainBound, atEdge: out.status == results.AtEdge || out.plainAtEdge}
}

// A pooled value stands for the readings of several cells.
type pooled struct {
	analysis.Spread
	median float64
	bound  analysis.Bound // of the median
	atEdge int            // how many readings are
}

func (g group) pool(read measure) pooled {
	readings := make([]reading, len(g.outcomes))
	for i, out := range g.outcomes {
		readings[i] = read(out)
	}
	return poolReadings(readings)
}

func poolReadings(readings []reading) (p pooled) {
	values, bounds := make([]float64, len(readings)), make([]analysis.Bound, len(readings))
	for i, r := range readings {
		values[i], bounds[i] = r.value, r.bound
		if r.atEdge && !math.IsNaN(r.value) {
			p.atEdge++
		}
	}
	p.Spread = analysis.SpreadOf(values)
	p.median, p.bound = analysis.CensoredMedian(values, bounds)
	return p
}

// text writes the median for a table, after its sign if it is a bound.
func (p pooled) text(format func(float64) string) string {
	if results.Known(p.median) == nil {
		return ""
	}
	return p.bound.Sign() + format(p.median)
}
