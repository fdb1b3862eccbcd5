package optimum

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// This file forms the matrices that the preconditioner factors.

// A scaledRows is a matrix whose rows are rows of A, each times a root.
type scaledRows struct {
	rows  []int
	roots []float64
	terms []int // in a factor by rows, the row that each is part of
}

// weightedRows returns √(weight/n)·A on the rows that have a weight.
func (h *hessian) weightedRows(weight func(i int) float64) (b scaledRows) {
	for _, i := range h.rows {
		if w := weight(i); w > 0 {
			b.rows, b.roots = append(b.rows, i), append(b.roots, math.Sqrt(w/float64(h.n)))
		}
	}
	return b
}

// guarded is what a factor adds to entry j of the data's diagonal.
func (h *hessian) guarded(j int, guard float64) float64 {
	return h.diagonal[j] + guard*h.square(j) + minDamping*h.loss.typicalCurvature*h.meanSquares[j]
}

// gatherColumns forms the Hessian on the soft coordinates.
func (h *hessian) gatherColumns() {
	f := &h.factors[0]
	var coordinates []int
	for c, columns := range h.soft {
		for _, j := range columns {
			coordinates = append(coordinates, c*h.columns+j)
		}
	}
	if h.classes == 1 {
		h.columnGram(f, h.weightedRows(func(i int) float64 { return h.weights[i] }), coordinates)
	} else {
		h.gatherPairs(f, coordinates)
	}
	for k, j := range coordinates {
		*f.at(k, k) += h.guarded(j, columnGuard)
	}
	if h.normalCurvature > 0 {
		f.addOuterProducts(h.ctx, h.pool, 1, func(dst []float64, _, first int) {
			for t := range dst {
				dst[t] = math.Sqrt(h.normalCurvature) * h.normal[coordinates[first+t]]
			}
		})
	}
}

// gatherPairs sets f to Aᵀ·W·A/n for several classes. W is the sum over the pairs of classes a, b of
// (w_a·w_b/Σw)·(e_a − e_b)·(e_a − e_b)ᵀ, so each pair needs one Gram matrix, and nothing cancels.
func (h *hessian) gatherPairs(f *cholesky, coordinates []int) {
	w := packed(h.weights, h.n, h.classes)
	f.reset(len(coordinates))
	place, total := matrix.Columns{Kept: coordinates, Of: h.d}.Places(), kernel.Make(h.n)
	for c := range h.classes {
		kernel.Add(total, kernel.One, w.class(c))
	}
	for a := range h.classes {
		for b := range a {
			pair := h.weightedRows(func(i int) float64 { return w.class(a)[i] / total[i] * w.class(b)[i] })
			if len(pair.rows) == 0 {
				continue
			}
			columns := slices.Concat(h.soft[a], h.soft[b])
			slices.Sort(columns)
			columns = slices.Compact(columns)
			h.columnGram(&h.block, pair, columns)
			var inA, inB []int
			for _, j := range columns {
				inA, inB = append(inA, int(place[a*h.columns+j])-1), append(inB, int(place[b*h.columns+j])-1)
			}
			f.addBlock(1, &h.block, inA, inA)
			f.addBlock(1, &h.block, inB, inB)
			f.addBlock(-1, &h.block, inA, inB)
		}
	}
}

// gatherClasses forms each class's block of the Hessian, given the diagonals of W.
func (h *hessian) gatherClasses(diagonal []float64) {
	h.factors = slices.Grow(h.factors, h.classes-len(h.factors))[:h.classes]
	for c, columns := range h.soft {
		f := &h.factors[c]
		h.columnGram(f, h.weightedRows(func(i int) float64 { return diagonal[c*h.n+i] }), columns)
		for k, j := range columns {
			*f.at(k, k) += h.guarded(c*h.columns+j, columnGuard)
		}
	}
}

// columnGram sets f = BᵀB on some columns.
func (m *model) columnGram(f *cholesky, b scaledRows, columns []int) {
	f.reset(len(columns))
	if len(columns) == 0 {
		return
	}
	switch a := m.p.A.(type) {
	case *matrix.Dense:
		f.addOuterProducts(m.ctx, m.pool, len(b.rows), func(dst []float64, term, first int) {
			row, root := a.Data[b.rows[term]*a.Cols:], b.roots[term]
			for t, j := range columns[first:][:len(dst)] {
				dst[t] = root * row[j]
			}
		})
	case *matrix.Sparse:
		place := matrix.Columns{Kept: columns, Of: a.Cols}.Places()
		var placed []int32
		var values []float64
		for term := 0; term < len(b.rows) && (term%64 > 0 || m.ctx.Err() == nil); term++ {
			placed, values = a.AppendPlaced(placed[:0], values[:0], b.rows[term], place)
			f.addSparseOuterProduct(b.roots[term]*b.roots[term], placed, values)
		}
	}
}

// gatherRows forms I + B·D⁻¹·Bᵀ.
func (h *hessian) gatherRows() {
	f := &h.factors[0]
	if h.inverse == nil {
		h.inverse, h.spread = kernel.Make(h.d), kernel.Make(h.d)
	}
	clear(h.inverse)
	h.splitWeights()
	f.reset(h.rank)
	for c, b := range h.rowsByClass {
		inverse := h.inverse[c*h.columns:][:h.columns]
		for _, j := range h.soft[c] {
			inverse[j] = 1 / h.guarded(c*h.columns+j, rowGuard)
		}
		if h.classes == 1 {
			h.addRowGram(f, b, h.soft[c], inverse)
		} else if len(b.rows) > 0 {
			h.block.reset(len(b.rows))
			h.addRowGram(&h.block, b, h.soft[c], inverse)
			f.addBlock(1, &h.block, b.terms, b.terms)
		}
	}
	for k := range h.rank {
		*f.at(k, k)++
	}
}

// splitWeights sets B, from Cholesky's factor of each row's W. That has a term for each class c with a weight,
// but the last: √(w_c·r/(w_c + r))·(e_c − Σ w_l·e_l/r), where r = Σ w_l and l runs over the later classes.
func (h *hessian) splitWeights() {
	term := 0
	h.rowsByClass = make([]scaledRows, h.classes)
	add := func(c, i int, root float64) {
		b := &h.rowsByClass[c]
		b.rows, b.roots, b.terms = append(b.rows, i), append(b.roots, root), append(b.terms, term)
	}
	for _, i := range h.rows {
		if h.classes == 1 {
			add(0, i, math.Sqrt(h.weights[i]/float64(h.n)))
			term++
			continue
		}
		rest := 0.0
		for c := h.classes - 1; c >= 0; c-- {
			w := h.weights[c*h.n+i]
			if w > 0 && rest > 0 {
				root := math.Sqrt(w / (w + rest) * rest / float64(h.n))
				add(c, i, root)
				for later := c + 1; later < h.classes; later++ {
					if share := h.weights[later*h.n+i] / rest; share > 0 {
						add(later, i, -root*share)
					}
				}
				term++
			}
			rest += w
		}
	}
}

// addRowGram adds B·diag(inverse)·Bᵀ to f, where inverse is 0 outside the given columns.
func (h *hessian) addRowGram(f *cholesky, b scaledRows, columns []int, inverse []float64) {
	spread := h.spread[:len(inverse)]
	switch a := h.p.A.(type) {
	case *matrix.Dense:
		kernel.Root(spread, kernel.One, inverse)
		f.addOuterProducts(h.ctx, h.pool, len(columns), func(dst []float64, term, first int) {
			j := columns[term]
			for t, i := range b.rows[first:][:len(dst)] {
				dst[t] = b.roots[first+t] * spread[j] * a.Data[i*a.Cols+j]
			}
		})
	case *matrix.Sparse:
		clear(spread)
		products := h.scratch(len(b.rows))
		for k := 0; k < len(b.rows) && h.ctx.Err() == nil; k++ {
			columns, values := a.Row(b.rows[k])
			for e, j := range columns {
				spread[j] = b.roots[k] * values[e] * inverse[j]
			}
			a.DotRows(products[:k+1], b.rows, spread)
			for m, v := range products[:k+1] {
				*f.at(k, m) += b.roots[m] * v
			}
			for _, j := range columns {
				spread[j] = 0
			}
		}
	}
}
