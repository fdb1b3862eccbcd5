package experiment

import (
	"math"
	"math/rand/v2"

	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/results"
)

// pointRounding is the relative error that rounding leaves in a point that has converged: four units in the last place.
// Order 12 of ridge, gradient descent and smoothing shows from one to three.
const pointRounding = 0x1p-50

// amplifiedFloors gives the floors of those orders of a run that cannot come as near x* as the optimum's own floors.
//
// An estimate Σwᵢxᵢ is off by up to Σ|wᵢ| times the rounding of each xᵢ. What that does to the gap depends on f:
// it is linear at a kink and quadratic elsewhere. So the gap is measured, at x* with an error of that size.
func (d *driver) amplifiedFloors(run *config.Run) (floors []results.OrderFloor) {
	x, best := run.Extrapolate, d.first.optimum
	if x == nil || !best.Attained {
		return nil
	}
	for _, order := range x.Orders {
		nodes := run.Multiples(order)
		if x.Over == config.OverIterations {
			nodes = extrap.Multiples(order, true) // k, k/2, k/4, …
		}
		weights := extrap.Weights(nodes, float64(x.Exponent), float64(x.ExponentStep))
		rounded := perturbed(best.X, pointRounding*extrap.Amplification(weights))
		floor := results.OrderFloor{Order: order}
		if d.config.Problem.HasObjective() {
			floor.Gap = finiteOrZero(math.Abs(problems.Value(d.Pool, d.first.problem, rounded) - best.Value))
		}
		if best.Unique {
			floor.Distance = finiteOrZero(kernel.Distance(rounded, best.X))
		}
		if floor.Gap > best.Floor || floor.Distance > best.DistanceFloor {
			floors = append(floors, floor)
		}
	}
	return floors
}

// perturbed moves each coordinate up or down by a share of itself. The signs are random, and the same at every call.
func perturbed(x []float64, share float64) []float64 {
	signs := rand.New(rand.NewPCG(0, 0))
	moved := kernel.Make(len(x))
	for j, v := range x {
		moved[j] = v + math.Copysign(share*v, signs.Float64()-0.5)
	}
	return moved
}

// finiteOrZero drops a floor that is not a number, as at a point just outside the domain of f.
func finiteOrZero(floor float64) float64 {
	if !kernel.Finite(floor) {
		return 0
	}
	return floor
}
