package extrap

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The behaviours of a sequence.
const (
	Power       = "power"
	Geometric   = "geometric"
	Oscillating = "oscillating"
	Noisy       = "noisy"
	Divergent   = "divergent"
)

// A Diagnosis says how a sequence behaves, judged without its limit.
type Diagnosis struct {
	Behaviour string
	// For a power law, the error is a series in k^−Exponent, k^−(Exponent+ExponentStep), …. Otherwise both are 0.
	Exponent, ExponentStep float64
	Advice                 string
}

// Probes lists, in increasing order, the few iterations up to last from which Diagnose judges well.
func Probes(last int) []int {
	var probes []int
	for i := range 8 {
		probes = append(probes, last-i)
	}
	for i := 1; i <= 16; i++ {
		probes = append(probes, last>>i)
	}
	slices.Sort(probes)
	return slices.DeleteFunc(slices.Compact(probes), func(k int) bool { return k < 1 })
}

// Diagnose judges terms at increasing positive indices k, which may be unevenly spaced.
func Diagnose(indices []float64, terms [][]float64) Diagnosis {
	var ladder [][]float64
	for i, k := len(terms)-1, math.Inf(1); i >= 0; i-- {
		if indices[i] <= k/2 {
			ladder, k = append(ladder, terms[i]), indices[i]
		}
	}
	if len(ladder) < 3 {
		return Diagnosis{Behaviour: Noisy, Advice: "There are too few terms to tell."}
	}
	late := floats.SubTo(make([]float64, len(ladder[0])), ladder[0], ladder[1])
	early := floats.SubTo(make([]float64, len(ladder[0])), ladder[1], ladder[2])
	p := math.Log2(norm(early) / norm(late))
	switch {
	case !(p < 6):
		return Diagnosis{Behaviour: Geometric, Advice: "Richardson extrapolation will not help; try anderson."}
	case p <= 0:
		return Diagnosis{Behaviour: Divergent, Advice: "The terms do not settle."}
	case floats.Dot(late, early) < 0.8*norm(late)*norm(early):
		return Diagnosis{Behaviour: Oscillating, Advice: "Richardson extrapolation will not help."}
	}
	return Diagnosis{Behaviour: Power, Exponent: p, ExponentStep: p, Advice: "Richardson extrapolation suits this sequence."}
}

// DiagnoseToZero is Diagnose for values x(t) at distinct positive t, in any order, as t goes to 0.
// Four or more values, each t about twice the one before, show the exponent well.
func DiagnoseToZero(knobs []float64, terms [][]float64) Diagnosis {
	indices, order := make([]float64, len(knobs)), make([]int, len(knobs))
	for i, t := range knobs {
		indices[i] = 1 / t
	}
	floats.Argsort(indices, order)
	sorted := make([][]float64, len(terms))
	for i, from := range order {
		sorted[i] = terms[from]
	}
	return Diagnose(indices, sorted)
}
