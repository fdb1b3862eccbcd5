package optimum

import (
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

const (
	maxIterations = 600 // of one run of conjugate gradients
	pickedRowCost = 4   // how many times as long a row takes by itself as in a pass, which is shared among the workers
)

// A hessian is Aᵀ·W·A/n + diag(diagonal) + normalCurvature·normal·normalᵀ.
type hessian struct {
	*lagrangian
	weights          []float64 // they make W: see classes.go
	rows             []int     // those whose W is not 0
	rank             int       // of W
	diagonal, normal []float64
	normalCurvature  float64
	preconditioner

	residual, direction, image []float64 // of conjugate gradients
	room                       []float64 // see scratch
}

func newHessian(lg *lagrangian) *hessian {
	h := &hessian{
		lagrangian: lg, diagonal: kernel.Make(lg.d), rows: make([]int, 0, lg.n),
		residual: kernel.Make(lg.d), direction: kernel.Make(lg.d), image: kernel.Make(lg.d),
	}
	h.forget()
	return h
}

// update takes the rows' weights, the penalties' curvature, and a damping in units of each column's mean square.
func (h *hessian) update(weights []float64, damping float64) {
	h.weights, h.rows, h.rank = weights, h.rows[:0], 0
	for i := range h.n {
		rank := 0
		if h.classes > 1 { // W ignores a common shift of the scores, so the first weight adds none
			rank = -1
		}
		for k := i; k < len(weights); k += h.n {
			if weights[k] > 0 {
				rank++
			}
		}
		if rank > 0 {
			h.rows, h.rank = append(h.rows, i), h.rank+rank
		}
	}
	for j, c := range h.meanSquares {
		h.diagonal[j] = h.l2[j] + damping*c
	}
	if e := h.envelope; e != nil {
		kernel.Add(h.diagonal, kernel.One, e.curvatures)
		h.normal, h.normalCurvature = e.normal, e.normalCurvature
	}
}

// fewRows reports whether visiting the rows with a weight one by one beats a pass over all.
func (h *hessian) fewRows() bool { return 2*pickedRowCost*len(h.rows) < h.n }

// productWork is that of one multiplication.
func (h *hessian) productWork() float64 {
	if h.fewRows() {
		return pickedRowCost*h.pass*float64(len(h.rows))/float64(h.n) + 2*rowWork*float64(h.d) + callWork
	}
	return h.pass + rowWork*float64(h.d)
}

// scratch returns room for so many values, which lasts until the next call.
func (h *hessian) scratch(size int) []float64 {
	if len(h.room) < size {
		h.room = kernel.Make(size)
	}
	return h.room[:size]
}

// multiplyRows is multiplyData on the rows with a weight, one by one.
func (h *hessian) multiplyRows(dst, v []float64) {
	rows, mean := len(h.rows), 1/float64(h.n)
	space := h.scratch(2 * rows * h.classes)
	u, weights := packed(space, rows, h.classes), packed(space[rows*h.classes:], rows, h.classes)
	for c := range h.classes {
		h.p.A.DotRows(u.class(c), h.rows, v[c*h.columns:])
		for k, i := range h.rows {
			weights.class(c)[k] = mean * h.weights[c*h.n+i]
		}
	}
	u.weigh(weights, kernel.One)
	clear(dst)
	for c := range h.classes {
		for k, slope := range u.class(c) {
			if slope != 0 {
				h.p.A.AddRow(dst[c*h.columns:], slope, h.rows[k])
			}
		}
	}
}

// multiplyData sets dst = Aᵀ·W·A·v/n.
func (h *hessian) multiplyData(dst, v []float64) {
	if h.fewRows() {
		h.multiplyRows(dst, v)
	} else {
		means := kernel.Splat(1 / float64(h.n))
		h.p.Stack().Pass(h.pool, 1, dst, v, func(b matrix.Block) {
			weights := packed(b.Of(h.weights), b.Rows, 1)
			if h.classes > 1 { // such a pass is never in strands, so its rows are consecutive
				weights = h.rowsOf(h.weights, b.First, b.First+b.Rows)
			}
			packed(b.U, b.Rows, h.classes).weigh(weights, means)
		})
	}
	h.removeShift(dst)
	h.work += h.productWork()
	h.noteWork()
}

// multiply sets dst = H·v.
func (h *hessian) multiply(dst, v []float64) {
	h.multiplyData(dst, v)
	penalties := h.scratch(h.d)
	kernel.Multiply(penalties, kernel.One, h.diagonal, v)
	kernel.Add(dst, kernel.One, penalties)
	if h.normalCurvature > 0 {
		kernel.Add(dst, kernel.Splat(h.normalCurvature*kernel.Dot(h.normal, v)), h.normal)
	}
}

// solve sets x to H⁻¹·b, and reports whether the residual fell to target, in units of the gradient's noise.
// It keeps an old preconditioner until it has lost about as much work by that as a new one costs.
func (h *hessian) solve(x, b []float64, target float64) bool {
	clear(x)
	copy(h.residual, b)
	h.removeShift(h.residual)
	_, work := h.choose(h.coupled)
	if h.iterate(x, target, h.iterationsWorth(work)) {
		return true
	}
	h.renew()
	if h.form == byClass {
		if whole, work := h.choose(true); whole != byClass {
			if h.iterate(x, target, h.iterationsWorth(work)) {
				return true
			}
			h.coupled = true
			h.renew()
		}
	}
	return h.iterate(x, target, maxIterations)
}

// iterationsWorth is how many iterations to try before a renewal that takes so much work: those that take half as much.
// On sparse data most of an iteration's work may be in applying the old factor.
func (h *hessian) iterationsWorth(work float64) int {
	iteration := h.productWork()
	for _, f := range h.factors {
		iteration += substitutionWork(f.size)
	}
	return int(min(work/iteration/2, maxIterations))
}

// iterate continues from x and its residual, by preconditioned conjugate gradients.
func (h *hessian) iterate(x []float64, target float64, iterations int) bool {
	h.prepareDiagonal()
	previous := 0.0
	for k := 0; k < iterations && h.ctx.Err() == nil; k++ {
		h.precondition(h.image, h.residual)
		energy := kernel.Dot(h.image, h.residual)
		if k == 0 {
			copy(h.direction, h.image)
		} else {
			kernel.Combine(h.direction, kernel.Splat(energy/previous), h.direction, kernel.One, h.image)
		}
		h.multiply(h.image, h.direction)
		length := energy / kernel.Dot(h.direction, h.image)
		if !(0 < length && length < 1/tiny) {
			break
		}
		kernel.Add(x, kernel.Splat(length), h.direction)
		kernel.Add(h.residual, kernel.Splat(-length), h.image)
		if h.excess(h.residual) <= target {
			return true
		}
		previous = energy
	}
	return false
}
