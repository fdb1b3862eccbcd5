// Package analysistest makes results from formulas, for tests of what reads them.
package analysistest

import (
	"math"

	"richex/internal/problems/measure"
	"richex/internal/results"
)

// A Run is a run whose gaps follow a formula.
type Run struct {
	results.Run
	Orders     int       // Richardson's orders go from 1 to this
	Parameters []float64 // nil for none
	Repeats    int       // 0 for one
	Ks         []int     // nil for 1, 2, 4, …, 4096
	// Gap gives each row's gap, and may set its other cells. NaN leaves the row out.
	Gap func(row *results.Row) float64
}

// Floor is the floor of the gap in made results.
const Floor = 1e-15

// Make lays the runs out as an experiment would. Order m over a parameter costs m+1 passes an iteration.
func Make(runs ...Run) *results.Results {
	res := &results.Results{Summary: results.Summary{
		Format: results.Format, Title: "Made", Status: results.Complete,
		Optimum: results.Optimum{Attained: true, Floor: Floor},
	}}
	for _, run := range runs {
		res.Summary.Runs = append(res.Summary.Runs, run.Run)
		if run.Parameters == nil {
			run.Parameters = []float64{math.NaN()}
		}
		if run.Ks == nil {
			for i := range 13 {
				run.Ks = append(run.Ks, 1<<i)
			}
		}
		for _, k := range run.Ks {
			for repeat := range max(run.Repeats, 1) {
				for _, parameter := range run.Parameters {
					res.Rows = run.appendOrders(res.Rows, k, repeat, parameter)
				}
			}
		}
	}
	return res
}

func (run Run) appendOrders(rows []results.Row, k, repeat int, parameter float64) []results.Row {
	for order := range run.Orders + 1 {
		row := results.Row{
			Run: run.Name, Estimator: results.Plain, Order: order, Parameter: parameter, Repeat: repeat, K: k, Values: measure.Unknown,
		}
		row.Gradients = float64(k)
		if order > 0 {
			row.Estimator = "richardson"
		}
		if run.Over != "iterations" {
			row.Gradients *= float64(order + 1)
		}
		row.Gap = run.Gap(&row)
		if !math.IsNaN(row.Gap) {
			row.Objective = row.Gap
			rows = append(rows, row)
		}
	}
	return rows
}

// Smoothed is a run with the error that theory gives smoothing, λ^(m+1) + 1/(λk²), on Bach's grid of 96 values.
func Smoothed(name string) Run {
	run := Run{
		Run:    results.Run{Name: name, Method: "accelerated", Smoothing: "quadratic", ParameterName: "lambda", Over: "lambda"},
		Orders: 3,
		Gap: func(row *results.Row) float64 {
			return math.Pow(row.Parameter, float64(row.Order+1)) + 1/(row.Parameter*float64(row.K*row.K))
		},
	}
	for i := range 96 {
		run.Parameters = append(run.Parameters, math.Exp2(-18+float64(i)/5))
	}
	for i := range 100 {
		run.Ks = append(run.Ks, i+int(math.Pow(1.1, float64(i))))
	}
	return run
}

// PowerLaw is a run over iterations whose gap is k^−(m+1) at order m.
func PowerLaw(name string) Run {
	return Run{
		Run:    results.Run{Name: name, Method: "frank-wolfe", StepRule: "1/k", Over: "iterations"},
		Orders: 1,
		Gap:    func(row *results.Row) float64 { return math.Pow(float64(row.K), -float64(row.Order+1)) },
	}
}
