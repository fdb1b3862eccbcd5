package analysis

import (
	"fmt"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/results"
)

// Tolerance is the relative difference up to which two computations of an error agree. Another seed leaves far more.
// The rounding of other kernels leaves far less, unless a trajectory amplifies it, as Adam's and some of the Lasso's do.
const Tolerance = 1e-3

// A Difference says how far two results are apart.
type Difference struct {
	Values, Differing int     // how many either has, and how many of them are past the Tolerance
	Largest           float64 // relative, and beyond what the floor explains; +∞ if only one has a value
	Where             string  // the Largest is
}

// A place is where a curve has a value.
type place struct {
	run, estimate string
	parameter, k  int // the parameter by its index, as rounding may move a step such as 1/L
}

type measured struct{ value, floor float64 }

// Compare holds two results against each other: each estimate's error, at every checkpoint and parameter.
func Compare(a, b *results.Results) (d Difference) {
	places, ours := errorsOf(a)
	others, theirs := errorsOf(b)
	others = slices.DeleteFunc(others, func(at place) bool {
		_, shared := ours[at]
		return shared
	})
	for _, at := range slices.Concat(places, others) {
		x, inOurs := ours[at]
		y, inTheirs := theirs[at]
		size, remark := math.Inf(1), ", which only one has"
		if inOurs && inTheirs {
			size, remark = x.differenceFrom(y), ""
		}
		d.Values++
		if size > Tolerance {
			d.Differing++
		}
		if size > d.Largest {
			d.Largest, d.Where = size, fmt.Sprintf("%s, %s, k = %d%s", at.run, at.estimate, at.k, remark)
		}
	}
	return d
}

func (x measured) differenceFrom(y measured) float64 {
	excess := math.Abs(x.value-y.value) - results.FloorMargin*max(x.floor, y.floor)
	if excess <= 0 {
		return 0
	}
	return excess / max(math.Abs(x.value), math.Abs(y.value))
}

// errorsOf gives the finite values of the quantity that judges each run, as means over the repeats, and their places in order.
func errorsOf(res *results.Results) (places []place, values map[place]measured) {
	values = map[place]measured{}
	for _, run := range Arrange(res) {
		by := run.criterion()
		sameCell := func(i, j int32) bool {
			return run.rows[i].K == run.rows[j].K && sameNumber(run.rows[i].Parameter, run.rows[j].Parameter)
		}
		for _, s := range run.Estimates {
			name, floor := s.Name(), s.Floor(by)
			for cell := range groups(s.rows, sameCell) {
				if p := s.point(cell, K, by); kernel.Finite(p.Mean) {
					at := place{run.Name, name, run.nearest(p.Parameter), p.K}
					places, values[at] = append(places, at), measured{p.Mean, floor}
				}
			}
		}
	}
	return places, values
}
