package kernel

import (
	"math"
	"slices"
)

// A Sum adds with compensation, so that its rounding does not grow with the number of terms.
type Sum struct{ total, lost float64 }

// Add adds v.
func (s *Sum) Add(v float64) {
	var lost float64
	s.total, lost = twoSum(s.total, v)
	s.lost += lost
}

// Value returns the sum.
func (s Sum) Value() float64 {
	if math.IsInf(s.total, 0) {
		return s.total
	}
	return s.total + s.lost
}

// Carry adds terms to total element by element, keeps what rounding drops in lost, and clears terms.
func Carry(total, lost, terms []float64) {
	for j, v := range terms {
		sum, dropped := twoSum(total[j], v)
		total[j], lost[j], terms[j] = sum, lost[j]+dropped, 0
	}
}

// twoSum returns a + b rounded, and the exact error of that (Knuth).
func twoSum(a, b float64) (sum, err float64) {
	sum = a + b
	kept := sum - a
	return sum, (a - (sum - kept)) + (b - kept)
}

var ones = slices.Repeat([]float64{1}, 256)

// Total returns the plain sum of at most 256 terms.
func Total(terms []float64) float64 { return Dot(terms, ones) }

// AddLanes adds the sum of each vector of a panel to its lane.
func AddLanes(sums *Lanes, panel []float64) {
	for len(panel) >= Width {
		rows := min(len(panel)/Width, len(ones))
		AddRows(sums[:], panel, Width, ones[:rows])
		panel = panel[rows*Width:]
	}
}
