package spectrum

import (
	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// reflectors is Q in G = Q·T·Qᵀ. Row i of v has i entries and then zeros, and gives the reflection I − v·vᵀ.
//
// They are applied in blocks, so that a panel is read twice for a block and not for each of them. With a block's
// vectors as the rows of V, its reflections multiply to I + Vᵀ·C·V for a triangular C (Schreiber and Van Loan, 1989).
type reflectors struct {
	v         *matrix.Dense
	couplings []float64 // the rows of each block's C
}

const reflectorBlock = 20 // a whole block of kernel.AddProduct

func newReflectors(pool *parallel.Pool, v *matrix.Dense) reflectors {
	q := reflectors{v, make([]float64, v.Rows*reflectorBlock)}
	coupling := func(i int) []float64 { return q.couplings[i*reflectorBlock:][:reflectorBlock] }
	pool.Do(q.blocks(), func(b int) {
		first, end := q.rows(b)
		for i := first; i < end; i++ {
			coupling(i)[i-first] = -1
			for j := first; j < i; j++ {
				overlap := kernel.Dot(v.Data[j*v.Cols:][:j], v.Data[i*v.Cols:])
				floats.AddScaled(coupling(i), -overlap, coupling(j))
			}
		}
	})
	return q
}

func (q reflectors) blocks() int { return (q.v.Rows + reflectorBlock - 1) / reflectorBlock }

func (q reflectors) rows(block int) (first, end int) {
	return block * reflectorBlock, min((block+1)*reflectorBlock, q.v.Rows)
}

// apply multiplies panels by Q.
func (q reflectors) apply(panels [][]float64) {
	for b := range q.blocks() {
		for _, panel := range panels {
			q.applyBlock(panel, b, reflectorBlock, 1)
		}
	}
}

// applyTransposed multiplies a panel by Qᵀ.
func (q reflectors) applyTransposed(panel []float64) {
	for b := q.blocks() - 1; b >= 0; b-- {
		q.applyBlock(panel, b, 1, reflectorBlock)
	}
}

// applyBlock reads C at the given strides.
func (q reflectors) applyBlock(panel []float64, block, rowStride, colStride int) {
	var along, coupled [reflectorBlock * width]float64
	first, end := q.rows(block)
	vectors, touched, size := q.v.Data[first*q.v.Cols:], panel[:(end-1)*width], (end-first)*width
	kernel.Product(along[:size], vectors, q.v.Cols, 1, touched)
	kernel.Product(coupled[:size], q.couplings[first*reflectorBlock:], rowStride, colStride, along[:size])
	kernel.AddProduct(touched, vectors, 1, q.v.Cols, coupled[:size])
}
