package experiment

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"richex/internal/config"
	"richex/internal/extrap/diagnosis"
	"richex/internal/numeric/kernel"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

// probe keeps a sketch of the current point of the middle listed trajectory.
// At the last probe it diagnoses how those points converge, unless the trajectory has diverged.
func (t *track) probe() {
	e, x := &t.estimates[t.listed/2], make([]float64, t.in.problem.Dim())
	t.point(x, e.nodes[0])
	t.Probes = append(t.Probes, diagnosis.Sketch(x))
	diverged := t.DivergedAt[e.nodes[0]] > 0 || !kernel.Finite(kernel.Dot(x, x))
	if len(t.Probes) < len(t.probes) || diverged {
		return
	}
	indices := make([]float64, len(t.probes))
	for i, k := range t.probes {
		indices[i] = float64(k)
	}
	found := diagnosis.Diagnose(indices, t.Probes)
	if found.Behaviour == diagnosis.Divergent { // the gap has not blown up, so the points only wander
		found.Behaviour = "unsettled"
	}
	t.Found.Diagnosis = &results.Diagnosis{
		Behaviour: found.Behaviour, Parameter: results.Known(t.reported(e.parameter)),
		Exponent: found.Exponent, ExponentStep: found.ExponentStep,
	}
}

func (t *task) needsPilot() bool {
	return t.run.Extrapolate != nil && t.run.Extrapolate.Exponent == config.Auto
}

// pilot returns the smallest task that shows the exponent of an `exponent: auto` run.
// It has one repeat, at the middle listed value of the knob. To extrapolate over the knob, it also runs a few multiples of that value.
func (t *task) pilot(size stepSizer) *task {
	pilot, cfg, run := *t, *t.config, *t.run
	pilot.config, pilot.run, pilot.key, pilot.isPilot = &cfg, &run, t.key+"-pilot", true
	cfg.Repeats, cfg.Checkpoints = 1, config.Checkpoints{Count: 1}
	run.Extrapolate, run.Params = nil, maps.Clone(run.Params)

	knob := t.run.Knob()
	values := listedValues(t.run, size)
	middle := values[len(values)/2]
	values = []float64{middle}
	if t.run.Over() == knob {
		values = slices.Clone(config.PilotMultiples)
		for i := range values {
			values[i] *= middle
		}
	}
	switch knob {
	case "":
	case config.OverLambda:
		run.Lambda = values
	case config.OverStep:
		run.Step = nil
		for _, value := range values {
			run.Step = append(run.Step, config.Step{Factor: value, Decays: t.run.Step[0].Decays})
		}
	default:
		run.Params[knob] = values
	}
	return &pilot
}

// withExponents returns the task with the exponents that its pilot found, or 1 where it found none.
func (t *task) withExponents(found [2]float64) *task {
	resolved, run, rule := *t, *t.run, *t.run.Extrapolate
	rule.Exponent = config.Exponent(cmp.Or(found[0], 1))
	rule.ExponentStep = cmp.Or(rule.ExponentStep, config.Exponent(found[1]), 1)
	resolved.run, run.Extrapolate = &run, &rule
	return &resolved
}

// exponents returns p and q of a finished pilot, whose error is c₁·h^p + c₂·h^(p+q) + … with h the knob or 1/k.
// They are 0 if the error has no such form.
func (t *track) exponents(pool *parallel.Pool) [2]float64 {
	switch d := t.Found.Diagnosis; {
	case len(t.DivergedAt) > 0: // its points say nothing
	case len(t.nodes) > 1:
		return exponentsInKnob(t.layout, t.eachTrajectory(context.Background(), pool, t.point))
	case d != nil:
		return [2]float64{d.Exponent, d.ExponentStep}
	}
	return [2]float64{}
}

// exponentsInKnob is the same from the point of each node, as the knob tends to 0.
func exponentsInKnob(l *layout, points [][]float64) [2]float64 {
	knobs := make([]float64, len(l.nodes))
	for i, node := range l.nodes {
		knobs[i] = node.parameter
	}
	found := diagnosis.DiagnoseToZero(knobs, points)
	return [2]float64{found.Exponent, found.ExponentStep}
}
