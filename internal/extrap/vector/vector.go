// Package vector has the few operations on vectors that the estimators and the diagnosis share.
package vector

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// UnitRoundoff is the largest relative error of rounding to float64.
const UnitRoundoff = 0x1p-53

// Zeros returns so many vectors of that width.
func Zeros(count, width int) [][]float64 {
	table, cells := make([][]float64, count), make([]float64, count*width)
	for i := range table {
		table[i] = cells[i*width : (i+1)*width]
	}
	return table
}

// Norm is ‖x‖. It pays for scaling only when the squares would overflow or underflow.
func Norm(x []float64) float64 {
	if squares := floats.Dot(x, x); squares > 1e-280 && squares < 1e280 {
		return math.Sqrt(squares)
	}
	return floats.Norm(x, 2)
}

// Distance is ‖x − y‖.
func Distance(x, y []float64) float64 { return floats.Distance(x, y, 2) }

// Difference is x − y.
func Difference(x, y []float64) []float64 { return floats.SubTo(make([]float64, len(x)), x, y) }

// Cosine is that of the angle between x and y, and 0 if either vanishes.
func Cosine(x, y []float64) float64 {
	nx, ny, sum := Norm(x), Norm(y), 0.0
	if nx == 0 || ny == 0 {
		return 0
	}
	for j := range x {
		sum += x[j] / nx * (y[j] / ny)
	}
	return sum
}
