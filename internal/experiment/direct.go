package experiment

import (
	"fmt"

	"richex/internal/algos"
	"richex/internal/numeric/spectrum"
	"richex/internal/results"
)

// solve adds to the outcome a run that does not iterate, on one draw of the data. Its rows have k = 0.
func solve(env *algos.Env, t *task, in *instance, outcome *Outcome) error {
	l := newLayout(t.run, env.StepSize)
	solutions, err := t.method.Solve(env, algos.Job{Run: t.run, Trajectories: l.trajectories(t.config, t.run, 1)})
	if err != nil {
		return err
	}
	if t.isPilot {
		outcome.Exponents = exponentsInKnob(l, solutions.Points)
		return nil
	}
	rec := &recorder{task: t, layout: l, Outcome: outcome, in: in, repeats: 1}
	points := map[int][][]float64{0: solutions.Points}
	rec.form = func(dst []float64, r *reading) { rec.combine(dst, r, points) }
	readings := rec.readings(l.estimates[:l.listed], 0)
	if len(readings) > 1 || in.data.Truth != nil { // else there is nothing to choose
		assess(solutions, readings)
	}
	if err := rec.measure(env.Context, env.Pool, readings); err != nil {
		return err
	}
	readings = rec.keep(readings)
	if in.repeat > 0 {
		return nil
	}
	rec.chooseSolution(readings)
	for i := range readings {
		if r := &readings[i]; r.order == 0 && in.data.Truth == nil && in.test == nil { // the whole path is of use
			rec.addSolution(fmt.Sprintf(" %s=%v", l.knob, r.parameter), r)
		}
	}
	return nil
}

func assess(solutions *algos.Solutions, readings []reading) {
	mixtures := make([]spectrum.Mixture, len(readings))
	for i, r := range readings {
		mixtures[i] = spectrum.Mixture{Of: r.nodes, Weights: r.Weights}
	}
	for i, a := range solutions.Assess(mixtures) {
		row := &readings[i].row
		row.Bias, row.Variance = a.Bias, a.Variance
		if results.Known(a.LeaveOneOut) != nil {
			row.LeaveOneOut = a.LeaveOneOut
		}
	}
}
