package spectrum

import (
	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// reflectors is Q in G = Q·T·Qᵀ. Row i of v has i entries and then zeros, and gives the reflection I − v·vᵀ.
//
// They are applied in blocks, so that a panel is read twice for a block and not for each of them. The products of
// a block's vectors with each other then correct each reflection for those before it (Bischof and Van Loan, 1987).
type reflectors struct {
	v        *matrix.Dense
	block    int
	overlaps []float64 // for each row, its products with the rows of its block
}

const (
	reflectorBlock = 20  // a whole block of kernel.AddProduct
	minBlocked     = 512 // rows, below which a panel stays in the first-level cache anyway
)

func newReflectors(pool *parallel.Pool, v *matrix.Dense) reflectors {
	q := reflectors{v: v, block: 1}
	if v.Rows >= minBlocked {
		q.block = reflectorBlock
	}
	q.overlaps = make([]float64, v.Rows*q.block)
	pool.Do(q.blocks(), func(b int) {
		first, end := q.rows(b)
		for i := first; i < end; i++ {
			for j := first; j < i; j++ {
				overlap := kernel.Dot(v.Data[j*v.Cols:][:j], v.Data[i*v.Cols:])
				q.overlaps[i*q.block+j-first], q.overlaps[j*q.block+i-first] = overlap, overlap
			}
		}
	})
	return q
}

func (q reflectors) blocks() int { return (q.v.Rows + q.block - 1) / q.block }

func (q reflectors) rows(block int) (first, end int) {
	return block * q.block, min((block+1)*q.block, q.v.Rows)
}

// apply multiplies panels by Q, or by its transpose, which has the reflections from the last to the first.
func (q reflectors) apply(panels [][]float64, transposed bool) {
	for b := range q.blocks() {
		for _, panel := range panels {
			q.applyBlock(panel, nth(b, q.blocks(), transposed), transposed)
		}
	}
}

func (q reflectors) applyBlock(panel []float64, block int, transposed bool) {
	var space [reflectorBlock * width]float64
	first, end := q.rows(block)
	vectors, touched, along := q.v.Data[first*q.v.Cols:], panel[:(end-1)*width], space[:(end-first)*width]
	kernel.Product(along, vectors, q.v.Cols, 1, touched)
	for done := range end - first {
		i := nth(done, end-first, transposed)
		earlier := min(nth(0, end-first, transposed), i+1)
		own := along[i*width:][:width]
		kernel.AddProduct(own, q.overlaps[(first+i)*q.block+earlier:], 0, 1, along[earlier*width:][:done*width])
		floats.Scale(-1, own)
	}
	kernel.AddProduct(touched, vectors, 1, q.v.Cols, along)
}

// nth is the place of the ith of so many things, counted from the end if backwards.
func nth(i, count int, backwards bool) int {
	if backwards {
		return count - 1 - i
	}
	return i
}
