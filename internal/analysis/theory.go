package analysis

import (
	"richex/internal/algos"
	"richex/internal/results"
)

// Rate is the slope that the run's method states for the estimate's curve of y along x. The zero Rate stands for none.
func (s *Estimate) Rate(x string, y Quantity) algos.Rate {
	r := s.Run
	usualExponents := (r.Exponent == 0 || r.Exponent == 1) && (r.ExponentStep == 0 || r.ExponentStep == 1)
	if s.Estimator != results.Plain && (s.Estimator != Richardson || !usualExponents) {
		return algos.Rate{}
	}
	if r.Tail && x != Parameter {
		return algos.Rate{} // the rates in k are those of the iterates, or of their full average
	}
	problem := r.summary.Problem
	return algos.RateOf(r.Method, algos.Regime{
		Quantity: string(y), AgainstKnob: x == Parameter,
		Order: s.Order, HighestOrder: r.Estimates[len(r.Estimates)-1].Order,
		Average: r.Average, StepRule: r.StepRule, Knob: r.ParameterName, Over: r.Over, Smoothed: r.Smoothing != "", Grid: r.Grid(),
		Loss: problem.Loss, Interior: problem.L1 == 0 && problem.Set == "" && r.summary.Optimum.Attained,
	})
}
