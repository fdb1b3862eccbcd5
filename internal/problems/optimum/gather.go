package optimum

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// This file forms the matrices that the preconditioner factors.

// A side is a matrix whose rows are rows of A, each times a root.
type side struct {
	rows  []int
	roots []float64
	terms []int // in a factor by rows, the row that each is part of
}

// weightedRows returns √(weight/n)·A on the rows that have a weight.
func (h *hessian) weightedRows(weight func(i int) float64) (b side) {
	for _, i := range h.rows {
		if w := weight(i); w > 0 {
			b.rows, b.roots = append(b.rows, i), append(b.roots, math.Sqrt(w/float64(h.s.n)))
		}
	}
	return b
}

func (h *hessian) guarded(j int, guard float64) float64 {
	return h.diagonal[j] + guard*h.square(j) + minDamping*h.s.loss.level*h.s.meanSquares[j]
}

// gatherColumns forms the Hessian on the soft coordinates.
func (h *hessian) gatherColumns() {
	s, f := h.s, &h.factors[0]
	var coordinates []int
	for c, columns := range h.soft {
		for _, j := range columns {
			coordinates = append(coordinates, c*s.columns+j)
		}
	}
	if s.classes == 1 {
		s.columnGram(f, h.weightedRows(func(i int) float64 { return h.weights[i] }), coordinates)
	} else {
		h.gatherPairs(f, coordinates)
	}
	for k, j := range coordinates {
		*f.at(k, k) += h.guarded(j, columnGuard)
	}
	if h.normalCurvature > 0 {
		f.addOuterProducts(s.ctx, s.pool, 1, func(dst []float64, _, first int) {
			for t := range dst {
				dst[t] = math.Sqrt(h.normalCurvature) * h.normal[coordinates[first+t]]
			}
		})
	}
}

// gatherPairs sets f to Aᵀ·W·A/n for several classes. W is the sum over the pairs of classes a, b of
// (w_a·w_b/Σw)·(e_a − e_b)·(e_a − e_b)ᵀ, so each pair needs one Gram matrix, and nothing cancels.
func (h *hessian) gatherPairs(f *cholesky, coordinates []int) {
	s, w := h.s, packed(h.weights, h.s.n, h.s.classes)
	f.reset(len(coordinates))
	place, total := matrix.Columns{Kept: coordinates, Of: s.d}.Places(), kernel.Make(s.n)
	for c := range s.classes {
		kernel.Add(total, kernel.One, w.class(c))
	}
	for a := range s.classes {
		for b := range a {
			pair := h.weightedRows(func(i int) float64 { return w.class(a)[i] / total[i] * w.class(b)[i] })
			if len(pair.rows) == 0 {
				continue
			}
			columns := slices.Concat(h.soft[a], h.soft[b])
			slices.Sort(columns)
			columns = slices.Compact(columns)
			s.columnGram(&h.block, pair, columns)
			var inA, inB []int
			for _, j := range columns {
				inA, inB = append(inA, int(place[a*s.columns+j])-1), append(inB, int(place[b*s.columns+j])-1)
			}
			f.addBlock(1, &h.block, inA, inA)
			f.addBlock(1, &h.block, inB, inB)
			f.addBlock(-1, &h.block, inA, inB)
		}
	}
}

// gatherClasses forms each class's block of the Hessian, given the diagonals of W.
func (h *hessian) gatherClasses(diagonal []float64) {
	s := h.s
	h.factors = slices.Grow(h.factors, s.classes-len(h.factors))[:s.classes]
	for c, columns := range h.soft {
		f := &h.factors[c]
		s.columnGram(f, h.weightedRows(func(i int) float64 { return diagonal[c*s.n+i] }), columns)
		for k, j := range columns {
			*f.at(k, k) += h.guarded(c*s.columns+j, columnGuard)
		}
	}
}

// columnGram sets f = BᵀB on some columns.
func (s *solver) columnGram(f *cholesky, b side, columns []int) {
	if f.reset(len(columns)); len(columns) == 0 {
		return
	}
	switch a := s.p.A.(type) {
	case *matrix.Dense:
		f.addOuterProducts(s.ctx, s.pool, len(b.rows), func(dst []float64, term, first int) {
			row, root := a.Data[b.rows[term]*a.Cols:], b.roots[term]
			for t, j := range columns[first:][:len(dst)] {
				dst[t] = root * row[j]
			}
		})
	case *matrix.Sparse:
		place := matrix.Columns{Kept: columns, Of: a.Cols}.Places()
		var placed []int32
		var values []float64
		for term := 0; term < len(b.rows) && (term%64 > 0 || s.ctx.Err() == nil); term++ {
			placed, values = a.AppendPlaced(placed[:0], values[:0], b.rows[term], place)
			f.addSparseOuterProduct(b.roots[term]*b.roots[term], placed, values)
		}
	}
}

// gatherRows forms I + B·D⁻¹·Bᵀ.
func (h *hessian) gatherRows() {
	s, f := h.s, &h.factors[0]
	if h.inverse == nil {
		h.inverse, h.spread = kernel.Make(s.d), kernel.Make(s.d)
	}
	clear(h.inverse)
	h.splitWeights()
	f.reset(h.rank)
	for c, side := range h.sides {
		inverse := h.inverse[c*s.columns:][:s.columns]
		for _, j := range h.soft[c] {
			inverse[j] = 1 / h.guarded(c*s.columns+j, rowGuard)
		}
		if s.classes == 1 {
			h.addRowGram(f, side, h.soft[c], inverse)
		} else if len(side.rows) > 0 {
			h.block.reset(len(side.rows))
			h.addRowGram(&h.block, side, h.soft[c], inverse)
			f.addBlock(1, &h.block, side.terms, side.terms)
		}
	}
	for k := range h.rank {
		*f.at(k, k)++
	}
}

// splitWeights sets the sides, from Cholesky's factor of each row's W. That has a term for each class c with a weight,
// but the last: √(w_c·r/(w_c + r))·(e_c − Σ w_l·e_l/r), where r = Σ w_l and l runs over the later classes.
func (h *hessian) splitWeights() {
	s, term := h.s, 0
	h.sides = make([]side, s.classes)
	add := func(c, i int, root float64) {
		b := &h.sides[c]
		b.rows, b.roots, b.terms = append(b.rows, i), append(b.roots, root), append(b.terms, term)
	}
	for _, i := range h.rows {
		if s.classes == 1 {
			add(0, i, math.Sqrt(h.weights[i]/float64(s.n)))
			term++
			continue
		}
		rest := 0.0
		for c := s.classes - 1; c >= 0; c-- {
			w := h.weights[c*s.n+i]
			if w > 0 && rest > 0 {
				root := math.Sqrt(w / (w + rest) * rest / float64(s.n))
				add(c, i, root)
				for later := c + 1; later < s.classes; later++ {
					if share := h.weights[later*s.n+i] / rest; share > 0 {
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
func (h *hessian) addRowGram(f *cholesky, b side, columns []int, inverse []float64) {
	s, spread := h.s, h.spread[:len(inverse)]
	switch a := s.p.A.(type) {
	case *matrix.Dense:
		kernel.Root(spread, kernel.One, inverse)
		f.addOuterProducts(s.ctx, s.pool, len(columns), func(dst []float64, term, first int) {
			j := columns[term]
			for t, i := range b.rows[first:][:len(dst)] {
				dst[t] = b.roots[first+t] * spread[j] * a.Data[i*a.Cols+j]
			}
		})
	case *matrix.Sparse:
		clear(spread)
		products := h.scratch(len(b.rows))
		for k := 0; k < len(b.rows) && s.ctx.Err() == nil; k++ {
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
