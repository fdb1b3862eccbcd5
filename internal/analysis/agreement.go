package analysis

import (
	"fmt"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/results"
)

// Tolerance is the relative difference up to which two computations of an error agree. Another seed leaves far more.
const Tolerance = 1e-3

// roundingTolerance bounds the relative difference that other kernels leave in the first steps: half the digits of a float64.
const roundingTolerance = 1e-8

// A Difference says how far two results are apart.
type Difference struct {
	Values    int     // how many were compared
	Differing int     // how many are past the Tolerance, or missing from one side, and have not Drifted
	Drifted   int     // how many are past it because their curve amplified rounding
	Largest   float64 // relative, and beyond what the floor explains; +∞ if only one has a value
	Where     string  // the Largest is
}

// Compare holds two results against each other: each estimate's error, at every parameter and shared checkpoint.
//
// otherRounding says that they are one experiment on different kernels. Some iterations amplify rounding until no digit
// is left: Adam, momentum near a kink, the epsilon algorithm. No floor bounds that. It is told from a real difference
// by its onset, as other data or another method show from the first steps.
func Compare(a, b *results.Results, otherRounding bool) (d Difference) {
	ours, theirs := errorsOf(a), errorsOf(b)
	places := ours.placesWith(theirs)
	sizes := map[curveID][]float64{} // by increasing k
	for _, at := range places {
		size, remark := math.Inf(1), ", which only one has"
		x, inOurs := ours.values[at]
		y, inTheirs := theirs.values[at]
		if inOurs && inTheirs {
			size, remark = x.differenceFrom(y), ""
		}
		sizes[at.curveID] = append(sizes[at.curveID], size)
		if size > d.Largest {
			estimate := NameIn(results.Run{}, at.estimator, at.order)
			d.Largest, d.Where = size, fmt.Sprintf("%s, %s, k = %d%s", at.run, estimate, at.k, remark)
		}
	}
	d.Values = len(places)
	for curve, own := range sizes {
		// An extrapolation may amplify rounding at once, so only the plain estimate's start is held to it.
		plain := sizes[curveID{curve.run, results.Plain, 0, curve.parameter}]
		mayDrift := otherRounding && startsWithin(plain, roundingTolerance) && startsWithin(own, Tolerance)
		for _, size := range own {
			switch {
			case size <= Tolerance:
			case mayDrift && kernel.Finite(size):
				d.Drifted++
			default:
				d.Differing++
			}
		}
	}
	return d
}

// startsWithin reports whether a curve's first differences are all within a tolerance.
func startsWithin(sizes []float64, tolerance float64) bool {
	return len(sizes) >= minPoints && slices.Max(sizes[:minPoints]) <= tolerance
}

// A curveID is one estimate at one parameter.
type curveID struct {
	run, estimator string
	order          int
	parameter      int // by its index, as rounding may move a step such as 1/L
}

// A place is where a curve has a value.
type place struct {
	curveID
	k int
}

type measured struct{ value, floor float64 }

func (x measured) differenceFrom(y measured) float64 {
	excess := math.Abs(x.value-y.value) - results.FloorMargin*max(x.floor, y.floor)
	if excess <= 0 {
		return 0
	}
	return excess / max(math.Abs(x.value), math.Abs(y.value))
}

// An errorTable holds the finite values of the quantity that judges each run, as means over the repeats.
type errorTable struct {
	places      []place // each curve's by increasing k
	values      map[place]measured
	checkpoints map[string][]int // of each run, increasing
}

func errorsOf(res *results.Results) errorTable {
	t := errorTable{values: map[place]measured{}, checkpoints: map[string][]int{}}
	for _, run := range Arrange(res) {
		by := run.criterion()
		var ks []int
		for _, s := range run.Estimates {
			floor := s.Floor(by)
			for cell := range s.cells() {
				p := s.point(cell, K, by)
				ks = append(ks, p.K)
				if kernel.Finite(p.Mean) {
					at := place{curveID{run.Name, s.Estimator, s.Order, run.nearest(p.Parameter)}, p.K}
					t.places, t.values[at] = append(t.places, at), measured{p.Mean, floor}
				}
			}
		}
		slices.Sort(ks)
		t.checkpoints[run.Name] = slices.Compact(ks)
	}
	return t
}

// placesWith lists once each place of either table that the other has not passed over.
func (t errorTable) placesWith(other errorTable) []place {
	onlyTheirs := slices.DeleteFunc(slices.Clone(other.places), func(at place) bool {
		_, shared := t.values[at]
		return shared || t.passesOver(at)
	})
	return append(slices.DeleteFunc(slices.Clone(t.places), other.passesOver), onlyTheirs...)
}

// passesOver reports whether a run went beyond a k without a checkpoint there. Releases differ in their checkpoints.
func (t errorTable) passesOver(at place) bool {
	i, found := slices.BinarySearch(t.checkpoints[at.run], at.k)
	return !found && i < len(t.checkpoints[at.run])
}
