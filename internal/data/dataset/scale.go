package dataset

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
)

// standardise gives each column mean 0 and population variance 1 over the training rows,
// or makes it 0 if it is constant there but for rounding.
func (d *Dataset) standardise() {
	m := columnMoments(d.A.(*matrix.Dense))
	for _, part := range d.parts() {
		for row := range slices.Chunk(table.Stored(part.A), len(m.mean)) {
			for j, v := range row {
				row[j] = (v*m.unit[j] - m.mean[j]) * m.inverse[j]
			}
		}
	}
	d.Units.Shift = floats.DivTo(make([]float64, len(m.mean)), m.mean, m.unit)
	d.Units.Factor = floats.MulTo(make([]float64, len(m.mean)), m.inverse, m.unit)
	if d.Truth != nil {
		for j, inverse := range m.inverse {
			if inverse != 0 {
				d.Truth.W[j] /= inverse * m.unit[j]
			}
		}
	}
	if constant := floats.Count(func(v float64) bool { return v == 0 }, m.inverse); constant > 0 {
		d.Notes.Addf("Scaling turned %s into zeros.", table.Count(constant, "constant column"))
	}
}

// centreTarget subtracts the training rows' mean from the target. Units.Raw puts it back into the intercept.
func (d *Dataset) centreTarget() {
	level := columnMoments(&matrix.Dense{Rows: len(d.B), Cols: 1, Data: d.B})
	d.Units.TargetShift = level.mean[0] / level.unit[0]
	for _, part := range d.parts() {
		floats.AddConst(-d.Units.TargetShift, part.B)
	}
	d.Notes.Addf("For a built-in loss, scaling subtracts the target's mean, %.6g; the intercept in solution.csv adds it back.",
		d.Units.TargetShift)
}

// moments describe each column after multiplying it by unit, a power of two that keeps its squares in range.
type moments struct {
	unit, mean []float64
	inverse    []float64 // of the standard deviation; 0 for a constant column
}

func columnMoments(a *matrix.Dense) moments {
	m := moments{unit: largestByColumn(a), mean: make([]float64, a.Cols), inverse: make([]float64, a.Cols)}
	for j, largest := range m.unit {
		_, exponent := math.Frexp(largest)
		m.unit[j] = math.Ldexp(1, min(-exponent, 1023))
	}
	n, first := float64(a.Rows), a.Data[:a.Cols]
	// Summing differences from the first row keeps a large offset out of the rounding, and a constant column exact.
	for row := range slices.Chunk(a.Data, a.Cols) {
		for j, v := range row {
			m.mean[j] += v*m.unit[j] - first[j]*m.unit[j]
		}
	}
	for j, sum := range m.mean {
		m.mean[j] = first[j]*m.unit[j] + sum/n
	}
	for row := range slices.Chunk(a.Data, a.Cols) {
		for j, v := range row {
			deviation := v*m.unit[j] - m.mean[j]
			m.inverse[j] += deviation * deviation
		}
	}
	for j, squares := range m.inverse {
		m.inverse[j] = 0
		if squares > 0 && !IsRounding(math.Sqrt(squares/n), m.mean[j], a.Data[j:], a.Cols) {
			m.inverse[j] = math.Sqrt(n / squares)
		}
	}
	return m
}

// The largest standard deviations, relative to the mean, that rounding explains.
const (
	doubleRounding = 1e-14 // some dozens of operations, or a spreadsheet's 15 digits
	singleRounding = 0x1p-22
)

// IsRounding tells whether a column, which is every stride-th of the values, varies only by rounding.
// It counts as float32 if all its values are, and are not all whole.
func IsRounding(deviation, mean float64, values []float64, stride int) bool {
	if deviation <= doubleRounding*math.Abs(mean) {
		return true
	}
	fractions := false
	for i := 0; i < len(values); i += stride {
		if v := values[i]; deviation > singleRounding*math.Abs(mean) || float64(float32(v)) != v {
			return false
		}
		fractions = fractions || values[i] != math.Trunc(values[i])
	}
	return fractions
}

func largestByColumn(a matrix.Matrix) []float64 {
	rows, cols := a.Dims()
	largest := make([]float64, cols)
	for i := range rows {
		columns, values := a.Row(i)
		for k, v := range values {
			if j, size := matrix.ColumnOf(columns, k), math.Abs(v); size > largest[j] {
				largest[j] = size
			}
		}
	}
	return largest
}

// scaleToUnit divides each column by its largest size over the training rows, unless that is 0.
func (d *Dataset) scaleToUnit() {
	largest := largestByColumn(d.A)
	for _, part := range d.parts() {
		for i := range part.B {
			columns, values := part.A.Row(i)
			for k := range values {
				if size := largest[matrix.ColumnOf(columns, k)]; size > 0 {
					values[k] /= size
				}
			}
		}
	}
	d.Units.Factor = make([]float64, len(largest))
	for j, size := range largest {
		d.Units.Factor[j] = 1 / cmp.Or(size, 1)
	}
	if d.Truth != nil {
		floats.Mul(d.Truth.W, largest)
	}
}
