package analysis

import (
	"cmp"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/results"
)

// Summarise gives the closing table's line for each run, estimator and order.
func Summarise(res *results.Results) []results.Curve {
	curves := []results.Curve{}
	for _, run := range Arrange(res) {
		by := run.criterion()
		if len(run.Estimates) == 0 {
			curves = append(
				curves,
				results.Curve{Run: run.Name, Estimator: results.Plain, By: string(by), Status: cmp.Or(run.Status, results.Partial)},
			)
		}
		var plain Line
		base := run.Estimate(results.Plain, 0)
		if base != nil {
			plain = base.Line(run.cost(), by, Best)
		}
		for _, s := range run.Estimates {
			line := s.Line(run.cost(), by, Best)
			c := s.summarise(by, line, plain)
			if s.Extrapolates() {
				contest{estimate: s, base: base, line: line, plain: plain, by: by}.judge(&c)
			}
			curves = append(curves, c)
		}
	}
	return curves
}

// cost is the passes over the data where they are known.
func (r *Run) cost() string {
	if r.Spans(Gradients) {
		return Gradients
	}
	return K
}

func (s *Estimate) summarise(by Quantity, line, plain Line) results.Curve {
	c := results.Curve{Run: s.Run.Name, Estimator: s.Estimator, Order: s.Order, By: string(by), Status: results.Diverged}
	end := line.Last()
	if end == nil {
		return c
	}
	c.K, c.Status = end.K, s.status(line)
	c.Parameter, c.FromGrid = results.Known(end.Parameter), s.Run.Grid()
	if end.Diverged {
		return c
	}
	c.Final = results.Known(end.Y)
	s.addFinals(&c, *end)
	if end.Infeasible {
		return c
	}
	c.Slope, c.SlopeRange = s.limitSlope(end.Parameter)
	if s.Estimator == results.Plain || c.Status == results.Failed { // the gaps of a failed run may be wrong
		return c
	}
	if base := plain.Last(); base != nil && base.K == end.K && base.Sound() && (!base.AtFloor || !end.AtFloor) {
		c.Gain = results.Known(base.Y / end.Y)
		switch {
		case end.AtFloor:
			c.GainBound = "lower"
		case base.AtFloor:
			c.GainBound = "upper"
		}
	}
	if s.Run.Spans(Gradients) {
		c.OvertakesAt = overtakes(line, plain)
	}
	return c
}

// addFinals gives a curve the means of the other quantities at its last point, and the standard errors of all.
func (s *Estimate) addFinals(c *results.Curve, end Point) {
	at := func(q Quantity) Point { return s.point(end.cell, K, q) }
	c.FinalGap, c.TestLoss = results.Known(at(Gap).Mean), results.Known(at(TestLoss).Mean)
	shown := []Quantity{Quantity(c.By), Gap, TestLoss}
	if s.Run.Pools(Bias) {
		bias := at(Bias)
		c.Bias, c.Variance = results.Known(bias.Mean), results.Known(at(Variance).Mean)
		c.BiasFloor = results.Known(max(bias.NoiseFloor, s.Floor(Bias)))
		shown = append(shown, Bias)
	}
	standardErrors := map[string]float64{}
	for _, q := range shown {
		if standardError := s.standardError(end, q); kernel.Finite(standardError) {
			standardErrors[string(q)] = standardError
		}
	}
	if len(standardErrors) > 0 {
		c.StandardErrors = standardErrors
	}
}

func (s *Estimate) status(line Line) string {
	end := line.Last()
	switch {
	case end.Diverged:
		return results.Diverged
	case s.Run.Status == results.Partial || s.Run.Status == results.Failed:
		return s.Run.Status
	case end.Infeasible:
		return results.Infeasible
	case end.AtFloor && s.Run.summary.LooseOptimum():
		return results.Unresolved
	case end.AtFloor:
		return results.AtFloor
	case !s.Run.Direct() && !end.NearFloor && end.Mean > atStart(s.Run.summary)+s.Run.Floor(s.Run.Main()):
		return results.AboveStart
	case line.rebounds():
		return results.Rebounded
	case end.AtEdge:
		return results.AtEdge
	case s.Run.Status == results.Stopped:
		return results.Stopped
	}
	return results.Complete
}

// limitSlope fits the main quantity over the decade nearest the limit: the last of k, or for ridge the first of λ.
func (s *Estimate) limitSlope(parameter float64) (slope *float64, span []float64) {
	x, choice := K, Best
	if s.Run.Direct() {
		x = Parameter
	} else if s.Run.ParameterName != "lambda" {
		choice = At(parameter) // theory varies λ with k, but nothing else
	}
	line := s.Line(x, s.Run.Main(), choice)
	if x == K {
		line = line.descent()
	}
	line = line.Where(Point.Fits)
	if len(line) < minPoints {
		return nil, nil
	}
	if s.Run.Direct() {
		line = line.Within(0, max(10*line[0].X, line[minPoints-1].X))
	} else {
		line = line.Within(min(line.Last().X/10, line[len(line)-minPoints].X), math.Inf(1))
	}
	if fitted, ok := line.Slope(); ok {
		return results.Known(fitted), []float64{line[0].X, line.Last().X}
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
		held++
		if !tied {
			cost = results.Known(p.X)
		}
	}
	if held < minPoints {
		return nil
	}
	return cost
}
