package plotting

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"richex/internal/analysis"
	"richex/internal/numeric/kernel"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/system/lists"
)

// A Tick is one value of a swept key, with the experiment that was done there.
type Tick struct {
	Values  []string // of the keys that vary together
	Summary *results.Summary
	Finals  [][]float64 // as analysis.Finals gives them, or nil
}

// gain stands beside the quantities: it is the plain estimate's final value over an extrapolation's.
const gain = "gain"

// A curveID is one estimate of one run, at any tick.
type curveID struct {
	run, estimator string
	order          int
	by             string
}

func idOf(c results.Curve) curveID { return curveID{c.Run, c.Estimator, c.Order, c.By} }

// An across is the ticks of one axis of a sweep, in their order along it.
type across struct {
	ticks  []Tick
	xs     []float64
	curves []curveID
	band   analysis.Band
	joined bool // lines join the ticks
}

// Across draws the final values and the gain against swept keys. Each figure is named by its y alone.
func Across(keys []string, ticks []Tick, opts Options) (figures []chart.Figure) {
	axis, xs := place(keys, ticks)
	a := across{band: cmp.Or(analysis.Band(opts.Band), analysis.Range), joined: axis.Names == nil && !strings.EqualFold(keys[0], "seed")}
	order := make([]int, len(ticks))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(xs[i], xs[j]) })
	var ys []string
	for _, i := range order {
		a.ticks, a.xs = append(a.ticks, ticks[i]), append(a.xs, xs[i])
		for _, c := range ticks[i].Summary.Curves {
			if opts.Chooses(c.Run, c.Order) && !slices.Contains(a.curves, idOf(c)) {
				a.curves, ys = append(a.curves, idOf(c)), lists.AppendNew(ys, c.By)
			}
		}
	}
	for _, y := range append(ys, gain) {
		if f := a.figure(y); len(f.Series) > 0 {
			f.X = axis
			figures = append(figures, f)
		}
	}
	return figures
}

// mostDottedTicks is the most ticks that each get a dot on a line.
const mostDottedTicks = 50

func (a across) figure(y string) chart.Figure {
	f := chart.Figure{
		Name: strings.ReplaceAll(y, "_", "-"), Y: chart.Axis{Label: "final " + Label(analysis.Quantity(y)), Log: true},
		Caption: "At the last iteration, with the best of a run's values of lambda or step. Infeasible estimates are left out.",
	}
	if y == gain {
		f.Y.Label = "gain over plain"
		f.Caption += " So are gains where both values are at the floor."
	}
	var runs []string
	for _, id := range a.curves {
		runs = lists.AppendNew(runs, id.run)
	}
	pens := chart.Pens{}
	for _, id := range a.curves {
		if y == gain && id.order == 0 || y != gain && id.by != y {
			continue
		}
		s, floor := a.series(id, y)
		if !slices.ContainsFunc(s.Y, func(y float64) bool { return !math.IsNaN(y) }) {
			continue
		}
		if len(runs) > 1 {
			s.Label = id.run + ", " + s.Label
		}
		colour, dash := usualPen(id.estimator, id.order, slices.Index(runs, id.run))
		s.Colour, s.Dash = pens.Take(s.Label, colour, dash)
		s.Dots, s.NoLine = len(s.X) <= mostDottedTicks, !a.joined && s.Dash == chart.Solid && len(runs) == 1 // only lines show a dash
		if s.Low != nil {
			f.Subtitle = "mean and " + bandNames[a.band] + " over seeds or repeats"
		}
		f.Series, f.Floor = append(f.Series, s), max(f.Floor, floor)
	}
	return f
}

var bandNames = map[analysis.Band]string{analysis.Range: "range", analysis.Quartiles: "quartiles", analysis.CI95: "its 95% interval"}

// series follows one curve's end along the ticks. It also gives the highest floor that the curve meets.
func (a across) series(id curveID, y string) (s chart.Series, floor float64) {
	banded := false
	for t, tick := range a.ticks {
		i := slices.IndexFunc(tick.Summary.Curves, func(c results.Curve) bool { return idOf(c) == id })
		value, mark := math.NaN(), chart.Unmarked
		low, high := math.NaN(), math.NaN()
		if i >= 0 {
			c := tick.Summary.Curves[i]
			value, mark = ending(c, y)
			s.Label, s.Note = describeCurve(tick.Summary, c)
			if y != gain && mark == chart.AtMost {
				floor = max(floor, value)
			} else if y != gain && tick.Finals != nil && len(tick.Finals[i]) > 1 && a.band != analysis.NoBand && !math.IsNaN(value) {
				low, high = a.band.Of(tick.Finals[i])
				low, banded = max(low, 0), true
			}
		}
		s.X, s.Y, s.Marks = append(s.X, a.xs[t]), append(s.Y, value), append(s.Marks, mark)
		s.Low, s.High = append(s.Low, low), append(s.High, high)
	}
	if !banded {
		s.Low, s.High = nil, nil
	}
	return s, floor
}

// ending gives a curve's gain or final value, with a mark if that is not what it seems.
// A curve that diverged lies at the bad end of the axis.
func ending(c results.Curve, y string) (float64, chart.Mark) {
	value, bound, worst := c.Final, analysis.FinalBound(c), math.Inf(1)
	if y == gain {
		value, bound, worst = c.Gain, analysis.Bound(c.GainBound), math.Inf(-1)
	}
	switch {
	case value == nil && c.Status == results.Diverged:
		return worst, chart.Diverged
	case value == nil || c.Status == results.Infeasible:
		return math.NaN(), chart.Unmarked
	case bound == analysis.UpperBound:
		return *value, chart.AtMost
	case bound == analysis.LowerBound:
		return *value, chart.AtLeast
	case c.Status == results.AtEdge:
		return *value, chart.AtEdge
	}
	return *value, chart.Unmarked
}

// describeCurve gives a curve's label and footnote.
func describeCurve(summary *results.Summary, c results.Curve) (label, note string) {
	estimate := &analysis.Estimate{Run: new(analysis.Run), Estimator: c.Estimator, Order: c.Order}
	if i := slices.IndexFunc(summary.Runs, func(run results.Run) bool { return run.Name == c.Run }); i >= 0 {
		estimate.Run.Run = summary.Runs[i]
	}
	if analysis.UsesOracle(c) {
		note = "An oracle picks the best value of the run’s grid, knowing the truth."
	}
	return estimateLabel(estimate), note
}

// Brief rounds a swept value that is a long number.
func Brief(value string) string {
	if x, unit, ok := asNumber(value); ok && len(value) > 16 {
		return strconv.FormatFloat(x, 'g', 4, 64) + unit
	}
	return value
}

// asNumber reads a number, or a step such as 0.5/L.
func asNumber(value string) (x float64, unit string, ok bool) {
	factor, _, _ := strings.Cut(value, "/")
	x, err := strconv.ParseFloat(factor, 64)
	return x, value[len(factor):], err == nil && kernel.Finite(x)
}

// place lays out the values of an axis: by its first key if those are distinct numbers, and else as categories.
func place(keys []string, ticks []Tick) (axis chart.Axis, xs []float64) {
	units := map[string]bool{}
	for _, tick := range ticks {
		if x, unit, ok := asNumber(tick.Values[0]); ok {
			xs, units[unit] = append(xs, x), true
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(xs)))
	if len(sorted) == len(ticks) && len(units) == 1 && len(ticks) > 1 {
		wide := wantsLogAxis(sorted)
		if !wide || sorted[0] > 0 { // a logarithmic axis has no place for 0
			axis = chart.Axis{Label: keys[0], Log: wide}
			if _, unit, _ := asNumber(ticks[0].Values[0]); unit != "" {
				axis.Label += ", in units of 1" + unit
			}
			return axis, xs
		}
	}
	axis, xs = chart.Axis{Label: strings.Join(keys, ", ")}, nil
	for i, tick := range ticks {
		var values []string
		for _, value := range tick.Values {
			values = append(values, Brief(value))
		}
		axis.Names, xs = append(axis.Names, strings.Join(values, ", ")), append(xs, float64(i))
	}
	return axis, xs
}

// wantsLogAxis reports whether two or more increasing values, apart from 0, span a wide ratio in unequal steps.
func wantsLogAxis(sorted []float64) bool {
	const wideRatio, rounding = 8, 1e-9
	n := len(sorted)
	least := cmp.Or(sorted[0], sorted[1])
	evenSpan := float64(n-1) * (sorted[1] - sorted[0])
	evenly := n > 2 && math.Abs(sorted[n-1]-sorted[0]-evenSpan) <= rounding*math.Abs(least)
	return least > 0 && sorted[n-1] >= wideRatio*least && !evenly
}
