package experiment

import (
	"math"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/numeric/random"
	"richex/internal/results"
)

// A layout is the trajectories of one repeat of a run, and the estimates formed from them.
type layout struct {
	knob      string // what the parameter is; "" if there is none
	nodes     []node
	estimates []estimate
	listed    int // the first so many estimates get rows. Each of the rest is the iterate of an extra node, measured only to notice divergence
}

// A node is the trajectory at one value of the knob.
type node struct {
	algos.Trajectory
	parameter float64
}

// An estimate is what an estimator of some order makes of some nodes, for one listed value of the knob.
type estimate struct {
	estimator string
	order     int
	parameter float64
	nodes     []int // those that it reads
}

// A stepSizer is algos.Env.StepSize.
type stepSizer func(step config.Step, run *config.Run, lambda float64) float64

// newLayout gives a run a node at each listed value, and at each multiple of it that extrapolation over the knob reads.
// For example, λ ∈ {1, 2} at order 1 has the nodes 1, 2 and 4, and its extrapolations read {1, 2} and {2, 4}.
func newLayout(run *config.Run, size stepSizer) *layout {
	if run.Continues() {
		return layoutByOrder(run)
	}
	l := &layout{knob: run.Knob()}
	listed := distinctNodes(listedValues(run, size), nil)
	factors := []float64{1}
	if run.Extrapolate != nil {
		factors = run.Multiples(slices.Max(run.Extrapolate.Orders))
	}
	values := distinctNodes(listed, factors)
	for _, value := range values {
		l.nodes = append(l.nodes, node{trajectoryAt(run, value, size), value})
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
	l.listed = len(l.estimates)
	for i, value := range values {
		if !watched[i] {
			l.estimates = append(l.estimates, estimate{estimator: results.Last, parameter: value, nodes: []int{i}})
		}
	}
	return l
}

// layoutByOrder is for a method that extrapolates as it goes: each order is a trajectory of its own.
func layoutByOrder(run *config.Run) *layout {
	l := &layout{}
	for i, order := range append([]int{0}, run.Orders()...) {
		l.nodes = append(l.nodes, node{Trajectory: algos.Trajectory{Order: order}})
		l.estimates = append(l.estimates, estimate{estimator: extrap.Richardson, order: order, nodes: []int{i}})
	}
	l.estimates[0].estimator, l.listed = results.Plain, len(l.estimates)
	return l
}

// listedValues returns the values of the knob that the config lists. A run without a knob gets the placeholder 0.
func listedValues(run *config.Run, size stepSizer) (values []float64) {
	switch knob := run.Knob(); knob {
	case "":
		return []float64{0}
	case config.OverLambda:
		return run.Lambda
	case config.OverStep:
		for _, step := range run.Step {
			values = append(values, size(step, run, firstOf(run.Lambda)))
		}
		return values
	default:
		return run.Params[knob]
	}
}

func firstOf(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return values[0]
}

// trajectoryAt is the run's trajectory with the knob at a value. A step such as 1/L follows the trajectory's own λ.
func trajectoryAt(run *config.Run, value float64, size stepSizer) algos.Trajectory {
	t := algos.Trajectory{Lambda: firstOf(run.Lambda), Params: map[string]float64{}}
	for name, values := range run.Params {
		t.Params[name] = values[0]
	}
	switch knob := run.Knob(); knob {
	case "":
	case config.OverStep:
		t.Step = value
		return t
	case config.OverLambda:
		t.Lambda = value
	default:
		t.Params[knob] = value
	}
	if len(run.Step) > 0 {
		t.Step = size(run.Step[0], run, t.Lambda)
	}
	return t
}

// addEstimates adds those of one listed value. nodes are its multiples, of which order m reads the first m + 1.
func (l *layout) addEstimates(run *config.Run, parameter float64, nodes []int) {
	add := func(estimator string, order int) {
		l.estimates = append(l.estimates, estimate{estimator, order, parameter, nodes[:min(order+1, len(nodes))]})
	}
	if run.Averages() {
		add(results.Last, 0)
	}
	add(results.Plain, 0)
	if run.Extrapolate == nil {
		return
	}
	for _, name := range run.Extrapolate.With {
		orders := run.Extrapolate.Orders
		if !extrap.HasOrder(name) {
			orders = []int{1}
		}
		for _, order := range orders {
			add(name, order)
		}
	}
}

// sameNode is the relative difference below which two values of the knob count as one node.
// It allows for rounding: 3·0.1 is not exactly 0.3.
const sameNode = 1e-12

// distinctNodes returns the listed values and their multiples, increasing. Of equal nodes, a listed one is kept.
func distinctNodes(listed, factors []float64) []float64 {
	same := func(a, b float64) bool { return math.Abs(a-b) <= sameNode*math.Abs(b) }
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
func nearest[T int | float64](sorted []T, v T) int {
	i, _ := slices.BinarySearch(sorted, v)
	if i == len(sorted) || i > 0 && v-sorted[i-1] < sorted[i]-v {
		return i - 1
	}
	return i
}

// reported returns a node's or an estimate's parameter as results hold it: NaN if the run has no knob.
func (l *layout) reported(parameter float64) float64 {
	if l.knob == "" {
		return math.NaN()
	}
	return parameter
}

// trajectories lists the nodes once for each repeat, with their random streams.
// The nodes of a repeat share a stream, so that their noise cancels in an extrapolation, unless sampling is independent.
func (l *layout) trajectories(cfg *config.Config, run *config.Run, repeats int) (trajectories []algos.Trajectory) {
	for repeat := range repeats {
		for i, node := range l.nodes {
			stream := []uint64{uint64(repeat)}
			if run.Sampling == "independent" {
				stream = append(stream, uint64(i))
			}
			node.Stream = random.Source(cfg.Seed, "sampling", stream...).Uint64()
			trajectories = append(trajectories, node.Trajectory)
		}
	}
	return trajectories
}
