package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
)

// With several classes, a row's curvature is a matrix. For softmax and for the rounded max-margin loss it is
// W = diag(w) − w·wᵀ/Σw, with a weight w for each class. So the solver keeps one weight for each score, as it does
// for the other losses, whose W is just w.

// A table holds a value for each class and for some consecutive rows, one class after another.
type table struct {
	data                  []float64
	rows, classes, stride int
}

// packed returns the table that fills the start of data.
func packed(data []float64, rows, classes int) table {
	return table{data[:rows*classes], rows, classes, rows}
}

// rowsOf returns some rows of a vector that has a value for each score.
func (m *model) rowsOf(scores []float64, first, end int) table {
	return table{scores[first:], end - first, m.classes, m.n}
}

func (t table) class(c int) []float64 { return t.data[c*t.stride:][:t.rows] }

func (t table) copyFrom(other table) {
	for c := range t.classes {
		copy(t.class(c), other.class(c))
	}
}

func (t table) dot(other table) (sum float64) {
	for c := range t.classes {
		sum += kernel.Dot(t.class(c), other.class(c))
	}
	return sum
}

// pieceRows is how many rows of a table are handled at a time, so that the scratch fits on the stack.
const pieceRows = 64

func (t table) piece(first int) table {
	return table{t.data[first:], min(pieceRows, t.rows-first), t.classes, t.stride}
}

// weigh sets each row v to scale·W·v.
func (t table) weigh(weights table, scale *kernel.Lanes) {
	if t.classes > 1 {
		for first := 0; first < t.rows; first += pieceRows {
			t.piece(first).subtractMean(weights.piece(first))
		}
	}
	for c := range t.classes {
		kernel.Multiply(t.class(c), scale, t.class(c), weights.class(c))
	}
}

var tinies = kernel.Splat(tiny)

// subtractMean takes from each row its weighted mean. A second pass removes the rounding of the first, which would
// swamp the result for a class that has nearly all the weight.
func (t table) subtractMean(weights table) {
	var buffers [3][pieceRows]float64
	total, mean, term := buffers[0][:t.rows], buffers[1][:t.rows], buffers[2][:t.rows]
	kernel.Affine(total, kernel.One, weights.class(0), tinies)
	for c := 1; c < t.classes; c++ {
		kernel.Add(total, kernel.One, weights.class(c))
	}
	for range 2 {
		kernel.Multiply(mean, kernel.One, weights.class(0), t.class(0))
		for c := 1; c < t.classes; c++ {
			kernel.Multiply(term, kernel.One, weights.class(c), t.class(c))
			kernel.Add(mean, kernel.One, term)
		}
		kernel.Divide(mean, mean, total)
		for c := range t.classes {
			kernel.Add(t.class(c), kernel.MinusOne, mean)
		}
	}
}

// setDiagonal sets each row to the diagonal of its W: a class's weight, times the share of the other classes.
func (t table) setDiagonal(weights table) {
	if t.classes == 1 {
		t.copyFrom(weights)
		return
	}
	for first := 0; first < t.rows; first += pieceRows {
		var buffers [2][pieceRows]float64
		others, w := t.piece(first), weights.piece(first)
		total, later := buffers[0][:w.rows], buffers[1][:w.rows]
		for c := range t.classes {
			copy(others.class(c), total)
			kernel.Add(total, kernel.One, w.class(c))
		}
		kernel.Affine(total, kernel.One, total, tinies)
		for c := t.classes - 1; c >= 0; c-- {
			kernel.Add(others.class(c), kernel.One, later)
			kernel.Add(later, kernel.One, w.class(c))
			kernel.Divide(others.class(c), others.class(c), total)
			kernel.Multiply(others.class(c), kernel.One, others.class(c), w.class(c))
		}
	}
}

// subtractHighest makes 0 the highest value of row i.
func (t table) subtractHighest(i int) {
	highest := math.Inf(-1)
	for c := range t.classes {
		highest = max(highest, t.data[c*t.stride+i])
	}
	for c := range t.classes {
		t.data[c*t.stride+i] -= highest
	}
}

// shiftToZeroSum shifts each row u so that the slopes max(σ·u, low) sum to 0, where low is −1 for the true class and else 0.
// That projects σ·u onto the slopes of the max-margin loss. Michelot's method finds the shift from below.
func (t table) shiftToZeroSum(low table, sigma float64) {
	for i := range t.rows {
		t.subtractHighest(i)
		shift := -1.0
		for {
			sum, count := 0.0, 0.0
			for c := range t.classes {
				if v, least := sigma*t.data[c*t.stride+i], low.data[c*low.stride+i]; v-shift >= least {
					sum, count = sum+v, count+1
				} else {
					sum += least
				}
			}
			if !(sum/count > shift) {
				break
			}
			shift = sum / count
		}
		for c := range t.classes {
			t.data[c*t.stride+i] -= shift / sigma
		}
	}
}

// hasFreeShift reports whether adding a constant to every class's weight on some column leaves f as it is.
func (m *model) hasFreeShift() bool {
	return m.classes > 1 && (m.unpenalised() || m.intercepts != nil)
}

// removeShift makes the classes' weights sum to 0 on each column where some minimiser's do: without an l1 term or a
// set that is every column, and otherwise the intercept. The loss has no curvature along those shifts, so they would
// only slow the solver.
func (m *model) removeShift(v []float64) {
	if m.classes == 1 || m.penalty.prox != nil && m.intercepts == nil {
		return
	}
	t := packed(v, m.columns, m.classes)
	if m.penalty.prox != nil {
		t.data, t.rows = v[m.columns-1:], 1
	}
	share := kernel.Splat(-1 / float64(m.classes))
	for first := 0; first < t.rows; first += pieceRows {
		var buffer [pieceRows]float64
		piece := t.piece(first)
		sum := buffer[:piece.rows]
		for c := range t.classes {
			kernel.Add(sum, kernel.One, piece.class(c))
		}
		for c := range t.classes {
			kernel.Add(piece.class(c), share, sum)
		}
	}
}
