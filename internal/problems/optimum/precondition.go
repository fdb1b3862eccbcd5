package optimum

import (
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// A preconditioner is the Hessian itself on the soft coordinates, if a factor fits, and its diagonal on the rest.
type preconditioner struct {
	squares []float64 // the diagonal of Aᵀ·W·A/n; nil until the first renewal
	soft    [][]int   // for each class, the columns in a factor
	form    form
	factors []cholesky // one, unless the form is byClass
	block   cholesky   // with several classes, a part of a factor that is being formed
	packed  []float64  // a value for each row of a factor
	coupled bool       // whether factors by class have proved too weak

	// With B = √(W/n)·A, the factor by rows is that of I + B·D⁻¹·Bᵀ,
	// and (D + BᵀB)⁻¹ = D⁻¹ − D⁻¹·Bᵀ·(I + B·D⁻¹·Bᵀ)⁻¹·B·D⁻¹.
	sides   []side    // B, class by class
	inverse []float64 // D⁻¹, and 0 outside the soft coordinates
	spread  []float64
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

// maxFactorSize keeps a factor within 28 MB and a quarter of the data's size.
func maxFactorSize(a matrix.Matrix) int { return int(math.Sqrt((28e6 + float64(a.Bytes())/4) / 4)) }

// square is entry j of the diagonal of Aᵀ·W·A/n, or a guess at it.
func (h *hessian) square(j int) float64 {
	if h.squares == nil {
		return h.s.loss.meanCurvature * h.s.meanSquares[j]
	}
	return h.squares[j]
}

func (h *hessian) isSoft(j int) bool { return h.diagonal[j] < stiffRatio*h.square(j) }

func decompositionWork(size float64) float64 { return size * size * (size/30 + 8) }

// choose returns the form for the next renewal, and an estimate of its work.
// Factors by class cost far less than one for all, so softmax tries them first.
func (h *hessian) choose(coupled bool) (chosen form, work float64) {
	s, soft := h.s, 0
	for j := range s.d {
		if h.isSoft(j) {
			soft++
		}
	}
	limit, classes := maxFactorSize(s.p.A), float64(s.classes)
	rows, columns := float64(len(h.rows)), float64(soft)/classes
	entries := float64(s.p.A.Entries()) * rows / float64(s.n)
	_, sparse := s.p.A.(*matrix.Sparse)
	gram := rows * columns * (columns/10 + 4) // of one class's soft columns
	if sparse {
		gram = 4 * entries * (2 + min(entries/(rows+1), columns))
	}
	weighted := 1.0 // classes in a row
	if s.classes > 1 {
		weighted += float64(h.rank) / (rows + tiny)
	}
	work = 4 * entries * weighted
	switch {
	case soft == 0:
	case soft <= min(limit, h.rank+h.rank/2+kernel.Width):
		chosen = byColumns
		work = work + gram*max(weighted*(weighted-1)/2, 1) + decompositionWork(float64(soft))
		work += classes * (classes - 1) * rowWork * (rows + float64(s.columns)) // to find each pair's rows and columns
	case 0 < h.rank && h.rank <= limit:
		size := float64(h.rank)
		gram := rows * float64(soft) * (size/10 + 4)
		if sparse {
			gram = 3 * size * entries
		}
		chosen, work = byRows, work+gram*size/rows*weighted/classes+decompositionWork(size)
	}
	if s.classes > 1 && classes*columns*columns <= float64(limit*limit) && columns <= 2*rows {
		apart := (4*entries+gram)*weighted + classes*decompositionWork(columns)
		if chosen == byDiagonal || s.loss.smooth != nil && !coupled && apart < work {
			return byClass, apart
		}
	}
	if chosen == byDiagonal {
		return byDiagonal, 40 * h.productWork()
	}
	return chosen, work
}

// renew fits the preconditioner to the current Hessian.
func (h *hessian) renew() {
	s := h.s
	if h.squares == nil {
		h.squares, h.soft = kernel.Make(s.d), make([][]int, s.classes)
	}
	diagonal := h.weights
	if s.classes > 1 {
		diagonal = h.scratch(len(h.weights))
		packed(diagonal, s.n, s.classes).setDiagonal(packed(h.weights, s.n, s.classes))
	}
	for c := range s.classes {
		first := c * s.columns
		s.columnSquares(h.squares[first:][:s.columns], func(i int) float64 { return diagonal[c*s.n+i] })
		h.soft[c] = h.soft[c][:0]
		for j := range s.columns {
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
		h.factors[k].decompose(s.ctx, s.pool)
		if size := kernel.Padded(h.factors[k].size); size > len(h.packed) {
			h.packed = kernel.Make(size)
		}
	}
	s.work += work
}

// precondition sets dst to about H⁻¹·r.
func (h *hessian) precondition(dst, r []float64) {
	for j, v := range r {
		dst[j] = v / (h.diagonal[j] + h.square(j))
	}
	switch h.form {
	case byDiagonal:
	case byColumns:
		h.solveColumns(&h.factors[0], dst, r, h.soft)
	case byClass:
		for c := range h.factors {
			h.solveColumns(&h.factors[c], dst[c*h.s.columns:], r[c*h.s.columns:], h.soft[c:c+1])
		}
	case byRows:
		h.solveRows(&h.factors[0], dst, r)
	}
	h.s.removeShift(dst)
}

// solveColumns applies a factor whose rows are the soft columns of some consecutive classes.
func (h *hessian) solveColumns(f *cholesky, dst, r []float64, soft [][]int) {
	packed := h.packed[:0]
	for c, columns := range soft {
		for _, j := range columns {
			packed = append(packed, r[c*h.s.columns+j])
		}
	}
	h.solvePacked(f)
	for c, columns := range soft {
		for k, j := range columns {
			dst[c*h.s.columns+j] = packed[k]
		}
		packed = packed[len(columns):]
	}
}

func (h *hessian) solveRows(f *cholesky, dst, r []float64) {
	s := h.s
	kernel.Multiply(h.spread, kernel.One, h.inverse, r)
	clear(h.packed)
	for c, side := range h.sides {
		u := h.scratch(len(side.rows))
		s.p.A.DotRows(u, side.rows, h.spread[c*s.columns:])
		for k, term := range side.terms {
			h.packed[term] += side.roots[k] * u[k]
		}
	}
	h.solvePacked(f)
	clear(h.spread)
	for c, side := range h.sides {
		factors := h.scratch(len(side.rows))
		for k, term := range side.terms {
			factors[k] = side.roots[k] * h.packed[term]
		}
		s.p.A.AddRows(h.spread[c*s.columns:], 1, factors, side.rows)
		for _, j := range h.soft[c] {
			j += c * s.columns
			dst[j] = h.inverse[j] * (r[j] - h.spread[j])
		}
		s.work += 3 * s.pass * float64(len(side.rows)) / float64(s.n*s.classes)
	}
}

func (h *hessian) solvePacked(f *cholesky) {
	clear(h.packed[f.size:kernel.Padded(f.size)])
	f.solve(h.packed)
	h.s.work += float64(f.size * f.size * 2)
}
