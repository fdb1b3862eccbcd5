package analysis

import (
	"cmp"
	"math"
	"slices"

	"richex/internal/results"
)

// Summarise gives the closing table's line for each run, estimator and order.
func Summarise(res *results.Results) []results.Curve {
	curves := []results.Curve{}
	for _, run := range Arrange(res) {
		by := run.criterion()
		if len(run.Sheets) == 0 {
			curves = append(curves, results.Curve{Run: run.Name, Estimator: results.Plain, By: string(by), Status: cmp.Or(run.Status, results.Partial)})
		}
		var plain Line
		if s := run.Sheet(results.Plain, 0); s != nil {
			plain = s.Line(run.cost(), by, Best)
		}
		for _, s := range run.Sheets {
			curves = append(curves, s.summarise(by, plain))
		}
	}
	return curves
}

// criterion is what the run's estimates are judged by. Ridge's gap only says that the least λ is the least.
func (r *Run) criterion() Quantity {
	for _, q := range []Quantity{TestLoss, Risk} {
		if r.Direct() && r.Has(q) {
			return q
		}
	}
	return Gap
}

func (r *Run) cost() string {
	if r.Direct() {
		return K
	}
	return Gradients
}

func (s *Sheet) summarise(by Quantity, plain Line) results.Curve {
	c := results.Curve{Run: s.Run.Name, Estimator: s.Estimator, Order: s.Order, By: string(by), Status: results.Diverged}
	line := s.Line(s.Run.cost(), by, Best)
	end := line.Last()
	if end == nil {
		return c
	}
	c.K, c.Status = end.K, s.status(*end)
	c.Parameter, c.FromGrid = Known(end.Parameter), s.Run.Grid()
	if end.Diverged {
		return c
	}
	c.Final, c.FinalGap = Known(end.Y), Known(end.Mean)
	if by != Gap {
		c.FinalGap = nil
		if gap := s.Line(K, Gap, Choice{Value: end.Parameter}).Last(); gap != nil {
			c.FinalGap = Known(gap.Mean)
		}
	}
	if end.Infeasible {
		return c
	}
	c.Slope, c.SlopeRange = s.limitSlope(end.Parameter)
	if s.Estimator == results.Plain {
		return c
	}
	if base := plain.Last(); base != nil && base.K == end.K && base.Sound() && (!base.AtFloor || !end.AtFloor) {
		c.Gain = Known(base.Y / end.Y)
		switch {
		case end.AtFloor:
			c.GainBound = "lower"
		case base.AtFloor:
			c.GainBound = "upper"
		}
	}
	if !s.Run.Direct() {
		c.OvertakesAt = overtakes(line, plain)
	}
	return c
}

func (s *Sheet) status(end Point) string {
	switch {
	case end.Diverged:
		return results.Diverged
	case s.Run.Status == results.Partial:
		return results.Partial
	case end.Infeasible:
		return results.Infeasible
	case end.AtFloor:
		return results.AtFloor
	case end.AtEdge:
		return results.AtEdge
	}
	return results.Complete
}

// limitSlope fits the gap over the decade nearest the limit: the last of k, or for ridge the first of λ.
func (s *Sheet) limitSlope(parameter float64) (slope *float64, span []float64) {
	x, choice := K, Best
	if s.Run.Direct() {
		x = Parameter
	} else if s.Run.ParameterName == "step" {
		choice.Value = parameter // theory varies λ with k, but not the step
	}
	line := s.Line(x, Gap, choice).Where(Point.Fits)
	if len(line) < minPoints {
		return nil, nil
	}
	if s.Run.Direct() {
		line = line.Within(0, max(10*line[0].X, line[minPoints-1].X))
	} else {
		line = line.Within(min(line.Last().X/10, line[len(line)-minPoints].X), math.Inf(1))
	}
	if fitted, ok := line.Slope(); ok {
		return Known(fitted), []float64{line[0].X, line.Last().X}
	}
	return nil, nil
}

// overtakes is the least cost from which line stays below plain at equal cost, as far as plain goes.
// Where both are at the floor neither leads, and a lead over the last few checkpoints alone may be luck.
func overtakes(line, plain Line) (cost *float64) {
	held := 0
	for _, p := range slices.Backward(line) {
		if len(plain) == 0 || p.X > plain.Last().X*(1+1e-9) {
			continue
		}
		base, ok := plain.at(p.X)
		tied := p.AtFloor && base.AtFloor
		if !ok || !p.Sound() || !tied && p.Y >= base.Y {
			break
		}
		if held++; !tied {
			cost = Known(p.X)
		}
	}
	if held < minPoints {
		return nil
	}
	return cost
}

// Known is v as JSON holds it: nil unless it is finite.
func Known(v float64) *float64 {
	if !finite(v) {
		return nil
	}
	return &v
}
