package algos

import (
	"richex/internal/config"
	"richex/internal/problems"
)

// A default step is stable at the largest multiple that the run takes of it, and not only at the first.

// shared divides a step among the run's multiples of it.
func shared(step config.Step, run *config.Run) config.Step {
	step.Factor /= run.LargestStepMultiple()
	return step
}

// descentStep is the default for full gradients.
func descentStep(run *config.Run, _ config.Problem) config.Step {
	return shared(config.Step{Factor: 1, Unit: config.UnitL}, run)
}

// sampledStep is the default for gradients on a few rows. Where the slope has no bound, one long row
// multiplies the error by γ‖a‖² − 1, so the step must suit the longest. A bounded slope cannot blow up
// in that way, and takes the larger 1/R2, unless the l2 term makes that unstable.
func sampledStep(run *config.Run, p config.Problem) config.Step {
	switch loss := problems.LossNamed(p.Loss); {
	case loss == nil || !problems.HasBoundedSlope(loss) || run.Smoothing != "":
		return shared(config.Step{Factor: 1, Unit: config.UnitLmax}, run)
	case p.L2 > 0:
		return config.Step{Factor: 1, Unit: config.UnitAuto}
	}
	return config.Step{Factor: 1, Unit: config.UnitR2}
}

// StepSize turns a step of the run into a number, at a λ.
func (e *Env) StepSize(step config.Step, run *config.Run, lambda float64) float64 {
	switch step.Unit {
	case "":
		return step.Factor
	case config.UnitAuto:
		return step.Factor / max(e.Constant(config.UnitR2, "", 0), run.LargestStepMultiple()*e.Config.Problem.L2)
	}
	return step.Factor / e.Constant(step.Unit, run.Smoothing, lambda)
}
