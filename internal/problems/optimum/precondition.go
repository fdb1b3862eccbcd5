package optimum

import (
	"richex/internal/numeric/kernel"
)

// A preconditioner is the Hessian itself on the soft coordinates, if a factor fits, and its diagonal on the rest.
// diagonal.go has the form without a factor, gather.go forms the factors, and cost.go chooses among them.
type preconditioner struct {
	squares []float64 // the diagonal of Aᵀ·W·A/n; nil until the first renewal
	soft    [][]int   // for each class, the columns in a factor
	form    form
	factors []cholesky // one, unless the form is byClass
	block   cholesky   // with several classes, a part of a factor that is being formed
	packed  []float64  // a value for each row of a factor
	coupled bool       // whether factors by class have proved too weak

	pivots, correction []float64 // the E and z of diagonal.go

	// With B = √(W/n)·A, the factor by rows is that of I + B·D⁻¹·Bᵀ,
	// and (D + BᵀB)⁻¹ = D⁻¹ − D⁻¹·Bᵀ·(I + B·D⁻¹·Bᵀ)⁻¹·B·D⁻¹.
	rowsByClass []scaledRows // B
	inverse     []float64    // D⁻¹, and 0 outside the soft coordinates
	spread      []float64
}

// forget returns to the guess that serves before the first renewal.
func (h *hessian) forget() {
	h.preconditioner = preconditioner{pivots: kernel.Make(h.d), correction: kernel.Make(h.d)}
}

// A form is what the preconditioner factors.
type form int

const (
	byDiagonal form = iota // nothing
	byColumns              // the Hessian on the soft coordinates
	byClass                // its block for each class
	byRows                 // the rows' side, which is smaller if the soft coordinates outnumber the rank of W
)

const (
	// stiffRatio is how far a column's own curvature must outweigh the data's for the column to count as uncoupled.
	stiffRatio = 100
	// These shares of the diagonal are added to it, so that rounding cannot make the factor indefinite.
	columnGuard, rowGuard = 1e-13, 1e-10
)

// square is entry j of the diagonal of Aᵀ·W·A/n, or a guess at it.
func (h *hessian) square(j int) float64 {
	if h.squares == nil {
		return h.loss.meanCurvature * h.meanSquares[j]
	}
	return h.squares[j]
}

// isSoft reports whether the data curves f along coordinate j, beside the penalty. One that the penalty holds is stiff.
func (h *hessian) isSoft(j int) bool { return h.diagonal[j] < stiffRatio*h.square(j) }

// renew fits the preconditioner to the current Hessian.
func (h *hessian) renew() {
	if h.squares == nil {
		h.squares, h.soft = kernel.Make(h.d), make([][]int, h.classes)
	}
	diagonal := h.weights
	if h.classes > 1 {
		diagonal = h.scratch(len(h.weights))
		packed(diagonal, h.n, h.classes).setDiagonal(packed(h.weights, h.n, h.classes))
	}
	for c := range h.classes {
		first := c * h.columns
		h.columnSquares(h.squares[first:][:h.columns], func(i int) float64 { return diagonal[c*h.n+i] })
		h.soft[c] = h.soft[c][:0]
		for j := range h.columns {
			if h.isSoft(first + j) {
				h.soft[c] = append(h.soft[c], j)
			}
		}
	}
	form, work := h.choose(h.coupled)
	if form != h.form {
		h.form, h.factors = form, make([]cholesky, 1)
	}
	switch form {
	case byDiagonal:
		return
	case byColumns:
		h.gatherColumns()
	case byClass:
		h.gatherClasses(diagonal)
	case byRows:
		h.gatherRows()
	}
	for k := range h.factors {
		h.factors[k].decompose(h.ctx, h.pool)
		if size := kernel.Padded(h.factors[k].size); size > len(h.packed) {
			h.packed = kernel.Make(size)
		}
	}
	h.work += work
}

// precondition sets dst to about H⁻¹·r.
func (h *hessian) precondition(dst, r []float64) {
	h.solveDiagonal(dst, r)
	switch h.form {
	case byDiagonal:
	case byColumns:
		h.solveColumns(&h.factors[0], dst, r, h.soft)
	case byClass:
		for c := range h.factors {
			h.solveColumns(&h.factors[c], dst[c*h.columns:], r[c*h.columns:], h.soft[c:c+1])
		}
	case byRows:
		h.solveRows(&h.factors[0], dst, r)
	}
	h.removeShift(dst)
}

// solveColumns applies a factor whose rows are the soft columns of some consecutive classes.
func (h *hessian) solveColumns(f *cholesky, dst, r []float64, soft [][]int) {
	packed := h.packed[:0]
	for c, columns := range soft {
		for _, j := range columns {
			packed = append(packed, r[c*h.columns+j])
		}
	}
	h.solvePacked(f)
	for c, columns := range soft {
		for k, j := range columns {
			dst[c*h.columns+j] = packed[k]
		}
		packed = packed[len(columns):]
	}
}

func (h *hessian) solveRows(f *cholesky, dst, r []float64) {
	kernel.Multiply(h.spread, kernel.One, h.inverse, r)
	clear(h.packed)
	for c, b := range h.rowsByClass {
		u := h.scratch(len(b.rows))
		h.p.A.DotRows(u, b.rows, h.spread[c*h.columns:])
		for k, term := range b.terms {
			h.packed[term] += b.roots[k] * u[k]
		}
	}
	h.solvePacked(f)
	clear(h.spread)
	for c, b := range h.rowsByClass {
		factors := h.scratch(len(b.rows))
		for k, term := range b.terms {
			factors[k] = b.roots[k] * h.packed[term]
		}
		h.p.A.AddRows(h.spread[c*h.columns:], 1, factors, b.rows)
		for _, j := range h.soft[c] {
			j += c * h.columns
			dst[j] = h.inverse[j] * (r[j] - h.spread[j])
		}
		// Two products with these rows, one by one, for one class.
		h.work += 3 * h.pass * float64(len(b.rows)) / float64(h.n*h.classes)
	}
}

func (h *hessian) solvePacked(f *cholesky) {
	clear(h.packed[f.size:kernel.Padded(f.size)])
	f.solve(h.packed)
	h.work += substitutionWork(f.size)
}
