package extrap

import "gonum.org/v1/gonum/floats"

// unitRoundoff is the largest relative error of rounding to float64.
const unitRoundoff = 0x1p-53

func zeros(rows, columns int) [][]float64 {
	table, cells := make([][]float64, rows), make([]float64, rows*columns)
	for i := range table {
		table[i] = cells[i*columns : (i+1)*columns]
	}
	return table
}

func norm(x []float64) float64 { return floats.Norm(x, 2) }

func distance(x, y []float64) float64 { return floats.Distance(x, y, 2) }
