package formula

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// reduction emits sum, max, min, argmax or argmin. Each element of the result reduces one column of n's window.
func (c *compiler) reduction(n *node) *register {
	dst, src, w := c.result(n), c.compile(n.args[0]), n.window
	width, terms := dst.width, w.rows*dst.width
	var run func(m *Machine)
	switch {
	case n.name == "sum" && w.rowStride == 1: // the terms of each sum follow one another
		run = func(m *Machine) {
			for j := range w.cols {
				total(m.at(dst)[j*width:][:width], m.at(src)[j*terms:][:terms])
			}
		}
	case n.name == "sum":
		run = func(m *Machine) {
			sums, rows := m.at(dst), m.at(src)
			for from := copy(sums, rows); from < len(rows); from += len(sums) {
				kernel.Add(sums, kernel.One, rows[from:])
			}
		}
	default:
		sign, wantsIndex := 1.0, n.name == "argmax" || n.name == "argmin"
		if n.name == "min" || n.name == "argmin" {
			sign = -1
		}
		run = func(m *Machine) {
			for p := range m.at(dst) {
				column := m.at(src)[p/width*w.colStride*width+p%width:]
				i := largest(column, w.rows, w.rowStride*width, sign)
				m.at(dst)[p] = column[i*w.rowStride*width]
				if wantsIndex {
					m.at(dst)[p] = float64(i)
				}
			}
		}
	}
	return c.emit(instruction{dst: dst, args: []*register{src}, run: run})
}

// total sums a vector into one number, or a panel into kernel.Width of them.
// A long vector's short sums are carried in a compensated one, as an objective's rounding sets the floor of its gaps.
func total(sums, terms []float64) {
	if len(sums) > 1 {
		clear(sums)
		kernel.AddLanes((*kernel.Lanes)(sums), terms)
		return
	}
	var sum kernel.Sum
	plain := 0.0
	for some := range slices.Chunk(terms, chunk) {
		short := kernel.Total(some)
		sum.Add(short)
		plain += short
	}
	sums[0] = sum.Value()
	if math.IsNaN(sums[0]) { // compensation turns an infinity into NaN
		sums[0] = plain
	}
}

// largest returns which of count numbers, stride apart, is largest after multiplying by sign.
// As in NumPy it is the first of several, or else the first NaN.
func largest(numbers []float64, count, stride int, sign float64) (index int) {
	highest := math.Inf(-1)
	for i := range count {
		v := sign * numbers[i*stride]
		if math.IsNaN(v) {
			return i
		}
		if v > highest {
			index, highest = i, v
		}
	}
	return index
}
