package optimum

import (
	"math"
)

// This file estimates the work of each form of the preconditioner, in the units of work.go, and chooses one.
// The constants are rough, empirical ratios. A wrong estimate costs time, and no accuracy.

const (
	// Multiply-adds on blocks in cache run about five times as fast as entries are read from memory.
	blockSpeed = 5
	// diagonalProducts is the work that is charged for a new diagonal, in products. That is more than it takes,
	// since it gains little and each renewal restarts conjugate gradients.
	diagonalProducts = 80
)

// decompositionWork is that of Cholesky's method: size³/6 multiply-adds on blocks, and scalar work on size² entries.
func decompositionWork(size float64) float64 { return size * size * (size/(6*blockSpeed) + rowWork) }

// substitutionWork is that of solving with a factor. Its triangle is read twice, by one worker, at half the speed of a pass.
func substitutionWork(size int) float64 { return 2 * float64(size*size) }

// denseGramWork is that of summing the outer products of some vectors of one length.
// Each entry is copied once, and then takes part in length/2 multiply-adds on blocks.
func denseGramWork(vectors, length float64) float64 {
	return vectors * length * (length/(2*blockSpeed) + scalarWork)
}

// A shape is what the work of a factor depends on.
type shape struct {
	sparse        bool
	classes       float64
	rows, entries float64 // the rows that have a weight, and their entries
	weighted      float64 // the mean number of classes that have a weight in such a row
	soft, rank    float64 // the sizes of the factors by columns and by rows
	allColumns    float64 // of A
}

func (h *hessian) shape() shape {
	s := shape{
		sparse: isSparse(h.p.A), classes: float64(h.classes), rows: float64(len(h.rows)),
		weighted: 1, rank: float64(h.rank), allColumns: float64(h.columns),
	}
	s.entries = float64(h.p.A.Entries()) * s.rows / float64(h.n)
	if h.classes > 1 {
		s.weighted += s.rank / (s.rows + tiny)
	}
	for j := range h.d {
		if h.isSoft(j) {
			s.soft++
		}
	}
	return s
}

// columns is the mean number of soft columns in a class.
func (s shape) columns() float64 { return s.soft / s.classes }

// diagonalWork is that of the data's diagonal, which every form needs.
func (s shape) diagonalWork() float64 { return scalarWork * s.entries * s.weighted }

// gramWork is that of the Gram matrix of one class's soft columns.
// A sparse entry is read, placed, and multiplied by the others of its row.
func (s shape) gramWork() float64 {
	if s.sparse {
		return scalarWork * s.entries * (2 + min(s.entries/(s.rows+1), s.columns()))
	}
	return denseGramWork(s.rows, s.columns())
}

// byColumnsWork counts each row in the Gram matrix of each pair of its weighted classes.
func (s shape) byColumnsWork() float64 {
	pairs := max(s.weighted*(s.weighted-1)/2, 1)
	listing := s.classes * (s.classes - 1) * rowWork * (s.rows + s.allColumns) // of each pair's rows and columns
	return s.diagonalWork() + s.gramWork()*pairs + decompositionWork(s.soft) + listing
}

// byClassWork counts each row in the Gram matrix of each of its weighted classes.
func (s shape) byClassWork() float64 {
	return s.diagonalWork() + s.gramWork()*s.weighted + s.classes*decompositionWork(s.columns())
}

// byRowsWork has a Gram matrix for each class, of the share of the factor's rows that involve it.
func (s shape) byRowsWork() float64 {
	gram := denseGramWork(s.soft, s.rank)
	if s.sparse { // each row of the factor is multiplied by all the entries
		gram = 3 * s.rank * s.entries * s.rank / s.rows
	}
	return s.diagonalWork() + gram*s.weighted/s.classes + decompositionWork(s.rank)
}

// choose returns the form for the next renewal, and an estimate of its work.
// Factors by class cost far less than one for all, so softmax tries them first, until its classes prove coupled.
func (h *hessian) choose(coupled bool) (chosen form, work float64) {
	s, limit := h.shape(), float64(maxFactorSize(h.p.A))
	// The factor by columns is the more accurate, so it serves until it is half as large again as that by rows.
	mostColumns := min(limit, math.Floor(1.5*s.rank)+width)
	chosen, work = byDiagonal, diagonalProducts*h.productWork()
	switch {
	case 0 < s.soft && s.soft <= mostColumns:
		chosen, work = byColumns, s.byColumnsWork()
	case 0 < s.soft && 0 < s.rank && s.rank <= limit:
		chosen, work = byRows, s.byRowsWork()
	}
	// With far more columns than rows, a class's block would be mostly singular.
	blocksServe := s.classes > 1 && s.classes*s.columns()*s.columns() <= limit*limit && s.columns() <= 2*s.rows
	blocksFirst := !h.kinked && !coupled && s.byClassWork() < work
	if blocksServe && (chosen == byDiagonal || blocksFirst) {
		return byClass, s.byClassWork()
	}
	return chosen, work
}
