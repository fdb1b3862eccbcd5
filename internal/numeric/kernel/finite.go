package kernel

import "math"

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// AllFinite reports whether no value is NaN or infinite. It has no branch, as it checks whole data sets.
func AllFinite(values []float64) bool {
	var overflow uint64 // only an exponent of all ones carries into the sign bit
	for _, v := range values {
		overflow |= math.Float64bits(v)&(0x7ff<<52) + 1<<52
	}
	return overflow>>63 == 0
}
