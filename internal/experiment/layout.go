package experiment

import (
	"math"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/results"
)

// What a run can extrapolate over, and what its parameter can be.
const (
	overIterations = "iterations"
	overStep       = "step"
	overLambda     = "lambda"
)

// A layout is the trajectories of one repeat of a run, and the estimates formed from them.
type layout struct {
	knob      string // what the parameter is; "" if there is none
	nodes     []node
	estimates []estimate
}

type node struct {
	algos.Trajectory
	parameter float64
}

type estimate struct {
	estimator string
	order     int
	parameter float64
	nodes     []int // the trajectories that it reads
	hidden    bool  // it is measured only to notice divergence
}

// knobOf is λ if the run has one, unless it is the step that varies; else a step that is a number.
func knobOf(run *config.Run) string {
	switch {
	case len(run.Step) > 1 || over(run) == overStep:
		return overStep
	case len(run.Lambda) > 0:
		return overLambda
	case run.Step[0].Rule == "" && !run.Step[0].Decays:
		return overStep
	}
	return ""
}

func over(run *config.Run) string {
	if run.Extrapolate == nil {
		return ""
	}
	return run.Extrapolate.Over
}

// multiples returns the factors of the step or λ at which an order is evaluated.
func multiples(rule *config.Extrapolate, order int) []float64 {
	return extrap.Multiples(order, rule.Nodes == "doubling")
}

func newLayout(run *config.Run, scale scale) *layout {
	l := &layout{knob: knobOf(run)}
	listed, trajectoryAt := l.listed(run, scale)
	factors := []float64{1}
	if o := over(run); o == overStep || o == overLambda {
		factors = multiples(run.Extrapolate, slices.Max(run.Extrapolate.Orders))
	}
	values := distinctNodes(listed, factors)
	for _, value := range values {
		l.nodes = append(l.nodes, node{trajectoryAt(value), value})
	}
	watched := make([]bool, len(values))
	for _, base := range listed {
		nodes := make([]int, len(factors))
		for i, factor := range factors {
			nodes[i] = nearest(values, factor*base)
		}
		l.addEstimates(run, base, nodes)
		watched[nodes[0]] = true
	}
	for i, value := range values {
		if !watched[i] && !methodNamed(run.Method).Direct {
			l.estimates = append(l.estimates, estimate{estimator: results.Last, parameter: value, nodes: []int{i}, hidden: true})
		}
	}
	return l
}

// listed returns the parameter's values that the config lists, increasing, and the trajectory for any value.
func (l *layout) listed(run *config.Run, scale scale) (values []float64, at func(float64) algos.Trajectory) {
	if l.knob == overLambda {
		return distinctNodes(run.Lambda, nil), func(lambda float64) algos.Trajectory {
			if len(run.Step) == 0 {
				return algos.Trajectory{Lambda: lambda}
			}
			return algos.Trajectory{Step: run.Step[0].Factor / scale(run.Step[0].Unit, lambda), Lambda: lambda}
		}
	}
	lambda := 0.0
	if len(run.Lambda) > 0 {
		lambda = run.Lambda[0]
	}
	for _, step := range run.Step {
		values = append(values, step.Factor/scale(step.Unit, lambda))
	}
	return distinctNodes(values, nil), func(step float64) algos.Trajectory { return algos.Trajectory{Step: step, Lambda: lambda} }
}

func (l *layout) addEstimates(run *config.Run, parameter float64, nodes []int) {
	add := func(estimator string, order int, nodes []int) {
		l.estimates = append(l.estimates, estimate{estimator: estimator, order: order, parameter: parameter, nodes: nodes})
	}
	if run.Average {
		add(results.Last, 0, nodes[:1])
	}
	add(results.Plain, 0, nodes[:1])
	if run.Extrapolate == nil {
		return
	}
	for _, name := range run.Extrapolate.With {
		orders := run.Extrapolate.Orders
		if estimator, ok := extrap.Find(name); ok && !estimator.HasOrder {
			orders = []int{1}
		}
		for _, order := range orders {
			add(name, order, nodes[:min(order+1, len(nodes))])
		}
	}
}

// sameNode is the relative difference below which two nodes are run once.
const sameNode = 1e-12

// distinctNodes returns the listed values and their multiples, increasing. Of equal nodes, a listed one is kept.
func distinctNodes(listed, factors []float64) []float64 {
	same := func(a, b float64) bool { return math.Abs(a-b) <= sameNode*b }
	listed = slices.CompactFunc(slices.Sorted(slices.Values(listed)), same)
	nodes := slices.Clone(listed)
	for _, base := range listed {
		for _, factor := range factors {
			if value := factor * base; !same(value, listed[nearest(listed, value)]) {
				nodes = append(nodes, value)
			}
		}
	}
	slices.Sort(nodes)
	return slices.CompactFunc(nodes, same)
}

// nearest returns the index of the sorted value that is nearest to v.
func nearest(sorted []float64, v float64) int {
	i, _ := slices.BinarySearch(sorted, v)
	if i == len(sorted) || i > 0 && v-sorted[i-1] < sorted[i]-v {
		return i - 1
	}
	return i
}

// reported returns a node's or an estimate's parameter as results hold it.
func (l *layout) reported(parameter float64) float64 {
	if l.knob == "" {
		return math.NaN()
	}
	return parameter
}

// listedEstimates counts the estimates that get rows. They come before the hidden ones.
func (l *layout) listedEstimates() int {
	if i := slices.IndexFunc(l.estimates, func(e estimate) bool { return e.hidden }); i >= 0 {
		return i
	}
	return len(l.estimates)
}
