package config

import (
	"math"
	"slices"
)

// Checkpoints is a number of geometrically spaced iterations, or a list of them.
type Checkpoints struct {
	Count int
	List  []int
}

// CheckpointList is the iterations to measure in a run that ends at last: increasing, and ending there.
func (c *Config) CheckpointList(last int) []int {
	ks := slices.DeleteFunc(slices.Clone(c.Checkpoints.List), func(k int) bool { return k > last })
	ks = append(ks, spacedBefore(last, c.Checkpoints.Count-1)...)
	ks = append(ks, last)
	slices.Sort(ks)
	return slices.Compact(ks)
}

// spacedBefore gives the n iterations last^(i/n), for i from 0 to n − 1. Those nearest to round values move to them,
// so that a reader can look up k = 1000. A kind of round value is taken only if the grid is at least as fine as it is.
func spacedBefore(last, n int) []int {
	if n < 1 {
		return nil
	}
	ks := make([]int, n)
	for i := range ks {
		ks[i] = int(math.Round(math.Pow(float64(last), float64(i)/float64(n))))
	}
	moveToDecadesOf := func(first float64) {
		for round := first; round < float64(last); round *= 10 {
			nearest := int(math.Round(float64(n) * math.Log(round) / math.Log(float64(last))))
			ks[min(nearest, n-1)] = int(round)
		}
	}
	ratio := math.Pow(float64(last), 1/float64(n))
	if ratio <= 2 {
		moveToDecadesOf(2)
		moveToDecadesOf(5)
	}
	if ratio <= 10 {
		moveToDecadesOf(1) // last, as powers of ten come first where two values want one place
	}
	return ks
}
