package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/problems/optimum"
	"richex/internal/results"
	"richex/internal/system/machine"
)

// results gathers the runs' outcomes, under the names and in the order of the config.
func (d *driver) results() *results.Results {
	r := &results.Results{Features: d.first.coordinateNames(), Summary: d.describeProblem()}
	summary := &r.Summary
	if d.plan.Iterates {
		r.Iterates = map[string][]float64{}
	}
	for i, outcome := range d.outcomes {
		name := d.tasks[i].run.Name
		summary.Runs = append(summary.Runs, describeRun(d.tasks[i], outcome, d.first.optimum))
		summary.Runs[i].Floors = d.amplifiedFloors(d.tasks[i].run)
		summary.Times.Runs += outcome.Seconds
		if len(outcome.Optima) > max(len(summary.Optima), 1) { // a direct run had several draws of the data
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
		for _, moment := range outcome.Moments {
			moment.Run = name
			r.Moments = append(r.Moments, moment)
		}
		for _, solution := range outcome.Solutions {
			r.Solutions = append(r.Solutions, results.Solution{Name: name + solution.Name, X: d.first.reported(solution.X)})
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
		Times: results.Times{Data: d.loadSeconds, Optimum: d.solved.Seconds},
		Data:  results.Data{Files: d.files, Notes: d.notes},
		Problem: results.Problem{
			Loss: cfg.Problem.Loss, Objective: string(cfg.Problem.Objective),
			L1: cfg.Problem.L1, L2: cfg.Problem.L2, Intercept: cfg.Problem.Intercept,
		},
		Optimum:  describeOptimum(in.optimum),
		StartGap: results.Known(in.start - in.optimum.Value),
		Solution: results.SolutionLayout{Units: results.PreparedUnits, Rows: int(d.weights())},
	}
	if data := in.data; cfg.HasData() {
		summary.Data.Samples, summary.Data.Features = len(data.B), data.Width()
		summary.Data.Classes, summary.Data.Hash = data.Classes, data.Hash
	}
	if in.linear == nil {
		summary.Problem.Dimension, summary.Optimum.NoValue = in.problem.Dim(), !cfg.Problem.HasObjective()
		summary.Solution.Intercept = in.weighsColumns() && in.data.Units.Ones
		if in.optimum.Unique {
			summary.StartDistance = results.Known(kernel.Distance(in.problem.Start(), in.optimum.X))
		}
	} else {
		layout := &summary.Solution
		layout.Units, layout.Intercept, layout.Schema = results.DataUnits, in.data.Units.HasIntercept(), in.data.Schema
	}
	if in.test != nil {
		summary.Data.TestSamples = in.test.Rows()
	}
	if c := cfg.Problem.Constraint; c != nil {
		summary.Problem.Set, summary.Problem.Radius = c.Set, c.Radius
	}
	return summary
}

// reported is a point as solution.csv holds it. A linear model's weights are for the data's own units.
func (in *instance) reported(x []float64) []float64 {
	if in.linear == nil {
		return x
	}
	return in.data.Raw(x)
}

// weighsColumns reports whether x has a weight for each column of the data. An own problem's x is taken to, if it is as long.
func (in *instance) weighsColumns() bool {
	return in.linear != nil || in.data.Dataset != nil && in.data.Width() == in.problem.Dim()
}

// coordinateNames are those of the data's features, or nil.
func (in *instance) coordinateNames() []string {
	if !in.weighsColumns() {
		return nil
	}
	return in.data.Features
}

// kernels names the paths that computed the numbers, which need not be this process's.
func (d *driver) kernels() string {
	paths := []string{d.solved.Kernel}
	if d.worked {
		paths = append(paths, kernel.Path())
	}
	for _, outcome := range d.outcomes {
		paths = append(paths, outcome.Kernels...)
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), " and ")
}

func describeOptimum(o *optimum.Optimum) results.Optimum {
	return results.Optimum{
		Value: o.Value, Certificate: o.Certificate, Attained: o.Attained, Unique: o.Unique,
		Floor: o.Floor, DistanceFloor: o.DistanceFloor, Source: o.Source,
	}
}

func describeRun(t *task, outcome *Outcome, best *optimum.Optimum) results.Run {
	run, found := t.run, outcome.Found
	described := results.Run{
		Name: run.Name, Method: run.Kind(), Status: results.Complete, Reached: outcome.Reached, Average: run.Averages(), Tail: run.Average == config.TailAverage,
		Smoothing: run.Smoothing, ParameterName: run.Knob(), Files: t.files.Hash, Failure: cmp.Or(outcome.Failure, undercut(outcome.Rows, best)),
		Divergences: found.Divergences, Diagnosis: found.Diagnosis, Best: found.Best, Hint: found.Hint,
	}
	if outcome.Printed != "" {
		described.Log, described.Printed = results.FilesOfRuns(t.config.RunNames()).Log(run.Name), outcome.Printed
	}
	switch {
	case described.Failure != "":
		described.Status = results.Failed
	case !outcome.Finished:
		described.Status = results.Partial
	case len(found.Divergences) > 0:
		described.Status = results.Diverged
	case outcome.Stopped:
		described.Status = results.Stopped
	}
	described.Continuation = run.Continues()
	if run.Smoothing != "" && !run.Continues() {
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

// undercut returns a failure if a feasible estimate of a run's last checkpoint lies clearly below f*, and otherwise "".
// Only an optimum that was given or searched for can be wrong in this way. The others have a certificate.
func undercut(rows []results.Row, best *optimum.Optimum) string {
	lowest := 0.0
	for _, row := range slices.Backward(rows) {
		if row.K != rows[len(rows)-1].K {
			break
		}
		if row.Gap < lowest && !(row.Violation > 0) {
			lowest = row.Gap
		}
	}
	advice := map[string]string{
		optimum.Given:    "problem.solution is not the minimiser; for a game or a fixed point, leave out problem.objective",
		optimum.Searched: "the search from problem.start ended above the minimum, perhaps at a local one; give problem.solution, or another start",
	}[best.Source]
	if advice == "" || lowest >= -results.FloorMargin*best.Floor {
		return ""
	}
	return fmt.Sprintf("it ends %.3g below f* = %.10g, so the gaps of all runs are wrong: %s", -lowest, best.Value, advice)
}
