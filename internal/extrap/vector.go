package extrap

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// unitRoundoff is the largest relative error of rounding to float64.
const unitRoundoff = 0x1p-53

func zeros(rows, columns int) [][]float64 {
	table, cells := make([][]float64, rows), make([]float64, rows*columns)
	for i := range table {
		table[i] = cells[i*columns : (i+1)*columns]
	}
	return table
}

func notFinite(v float64) bool { return math.IsNaN(v - v) }

func finite(x []float64) bool { return !slices.ContainsFunc(x, notFinite) }

// norm is ‖x‖. It pays for scaling only when the squares would overflow or underflow.
func norm(x []float64) float64 {
	if squares := floats.Dot(x, x); squares > 1e-280 && squares < 1e280 {
		return math.Sqrt(squares)
	}
	return floats.Norm(x, 2)
}

func distance(x, y []float64) float64 { return floats.Distance(x, y, 2) }

func difference(x, y []float64) []float64 { return floats.SubTo(make([]float64, len(x)), x, y) }

// cosine is that of the angle between x and y, and 0 if either vanishes.
func cosine(x, y []float64) float64 {
	nx, ny, sum := norm(x), norm(y), 0.0
	if nx == 0 || ny == 0 {
		return 0
	}
	for j := range x {
		sum += x[j] / nx * (y[j] / ny)
	}
	return sum
}

// clamp limits v to [low, high], and makes NaN low.
func clamp(v, low, high float64) float64 {
	if v > low {
		return min(v, high)
	}
	return low
}
