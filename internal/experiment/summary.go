package experiment

import (
	"slices"
	"strings"

	"richex/internal/problems/optimum"
	"richex/internal/results"
	"richex/internal/system/machine"
)

// results gathers the runs' outcomes, under the names and in the order of the config.
func (d *driver) results() *results.Results {
	r := &results.Results{Features: d.first.Features, Summary: d.describeProblem()}
	summary := &r.Summary
	if d.plan.Iterates {
		r.Iterates = map[string][]float64{}
	}
	for i, outcome := range d.outcomes {
		name := d.tasks[i].run.Name
		summary.Runs = append(summary.Runs, describeRun(d.tasks[i], outcome))
		summary.Times.Runs += outcome.Seconds
		if len(outcome.Optima) > max(len(summary.Optima), 1) {
			summary.Optima = outcome.Optima
		}
		for j := range outcome.Rows {
			outcome.Rows[j].Run = name
		}
		if i == 0 {
			r.Rows = outcome.Rows // there may be millions, so not a copy
		} else {
			r.Rows = append(r.Rows, outcome.Rows...)
		}
		for _, solution := range outcome.Solutions {
			r.Solutions = append(r.Solutions, results.Solution{Name: name + solution.Name, X: d.first.Raw(solution.X)})
		}
		if d.plan.Iterates {
			r.Iterates[name] = outcome.iterates
		}
	}
	summary.Status = results.StatusOf(summary.Runs)
	if d.first.problem.Dim() == 2 {
		summary.Landscape = d.landscape()
	}
	return r
}

func (d *driver) describeProblem() results.Summary {
	cfg, in := d.config, d.first
	summary := results.Summary{
		Format: results.Format, Title: cfg.Title,
		Version: machine.Version(), Machine: machine.Describe(), Kernel: d.kernels(),
		Times: results.Times{Data: d.loadSeconds, Optimum: d.optimumSeconds},
		Data: results.Data{
			Samples: len(in.B), Features: in.Width(), Classes: in.Classes, Hash: in.Hash, Files: d.files, Notes: d.notes,
		},
		Problem: results.Problem{
			Loss: cfg.Problem.Loss, L1: cfg.Problem.L1, L2: cfg.Problem.L2, Intercept: cfg.Problem.Intercept,
		},
		Optimum:  describeOptimum(in.optimum),
		StartGap: results.Known(in.start - in.optimum.Value),
		Solution: results.SolutionLayout{
			Units: results.DataUnits, Rows: in.problem.Scores() * in.RawLength(), Intercept: in.Units.HasIntercept(),
			Schema: in.Schema,
		},
	}
	if in.Test != nil {
		summary.Data.TestSamples = len(in.Test.B)
	}
	if c := cfg.Problem.Constraint; c != nil {
		summary.Problem.Set, summary.Problem.Radius = c.Set, c.Radius
	}
	return summary
}

// kernels names the paths that computed the numbers, which need not be this process's.
func (d *driver) kernels() string {
	paths := []string{d.optimumKernel}
	for _, outcome := range d.outcomes {
		paths = append(paths, outcome.Kernels...)
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), " and ")
}

func describeOptimum(o *optimum.Optimum) results.Optimum {
	return results.Optimum{
		Value: o.Value, Certificate: o.Certificate, Attained: o.Attained, Unique: o.Unique,
		Floor: o.Floor, DistanceFloor: o.DistanceFloor,
	}
}

func describeRun(t *task, outcome *Outcome) results.Run {
	run, found := t.run, outcome.Found
	described := results.Run{
		Name: run.Name, Method: run.Kind(), Status: results.Complete, Reached: outcome.Reached, Average: run.Average,
		Smoothing: run.Smoothing, ParameterName: run.Knob(), Files: t.files.Hash, Failure: outcome.Failure,
		Divergences: found.Divergences, Diagnosis: found.Diagnosis, Best: found.Best, Hint: found.Hint,
	}
	if outcome.Printed != "" {
		described.Log, described.Printed = results.LogFile(run.Name), outcome.Printed
	}
	switch {
	case outcome.Failure != "":
		described.Status = results.Failed
	case !outcome.Finished:
		described.Status = results.Partial
	case len(found.Divergences) > 0:
		described.Status = results.Diverged
	case outcome.Stopped:
		described.Status = results.Stopped
	}
	if described.Continuation = run.Continues(); run.Smoothing != "" && !run.Continues() {
		described.Schedule = run.Schedule
	}
	if len(run.Step) > 0 {
		described.StepRule = run.Step[0].Rule
		if run.Step[0].Decays {
			described.StepRule = "c/sqrt(k)"
		}
	}
	if rule := run.Extrapolate; rule != nil {
		described.Over, described.Nodes = rule.Over, rule.Nodes
		described.Exponent, described.ExponentStep = float64(rule.Exponent), float64(rule.ExponentStep)
	}
	return described
}
