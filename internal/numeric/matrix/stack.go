package matrix

import (
	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// A Stack multiplies several vectors, or several panels, by one matrix in one reading of it.
// They lie one after another in x and g, and so do their products in u and in a Block.
type Stack struct {
	op    *Operator
	count int
	only  []int // the rows that it reads, or nil for all

	inStrands bool // set for the length of a pass
}

// Stack returns the operator for so many vectors or panels at a time.
func (op *Operator) Stack(count int) Stack { return Stack{op: op, count: count} }

// PassOver is Pass for the matrix of the listed rows, of which there must be some. A Block's First is a place in the list.
func (op *Operator) PassOver(pool *parallel.Pool, rows []int, width int, g, x []float64, visit func(Block)) {
	Stack{op: op, count: 1, only: rows}.pass(pool, width, g, x, visit)
}

// size is the rows that a pass reads, and about their entries.
func (s Stack) size() (rows, entries int) {
	all, _ := s.op.a.Dims()
	if s.only == nil {
		return all, s.op.a.Entries()
	}
	return len(s.only), (s.op.a.Entries()/all + 1) * len(s.only)
}

// Pass forms u = A·x block by block, lets visit change it, and sets g = Aᵀ·u, all in one reading of A.
// x and g hold vectors if width is 1, and panels if it is kernel.Width.
// With a nil x, visit must fill u; with a nil g, the second product is skipped.
func (s Stack) Pass(pool *parallel.Pool, width int, g, x []float64, visit func(Block)) {
	s.inStrands = s.stranded(width, g != nil)
	switch {
	case s.op.ellpack != nil && width == 1 && s.interleaved(width) == 0:
		s.ellpackPass(pool, g, x, visit)
	case s.interleaved(width) > 0:
		s.interleavedPass(pool, g, x, visit)
	default:
		s.pass(pool, width, g, x, visit)
	}
}

// Mul sets u = A·x for each vector.
func (s Stack) Mul(pool *parallel.Pool, u, x []float64) {
	rows, _ := s.op.a.Dims()
	s.Pass(pool, 1, nil, x, func(b Block) {
		for c := range s.count {
			b.Store(u[c*rows:][:rows], 1)
			b.U = b.U[b.Rows:]
		}
	})
}

// MulTransposed sets g = Aᵀ·u for each vector.
func (s Stack) MulTransposed(pool *parallel.Pool, g, u []float64) {
	rows, _ := s.op.a.Dims()
	s.Pass(pool, 1, g, nil, func(b Block) {
		for c := range s.count {
			copy(b.U[c*b.Rows:][:b.Rows], b.Of(u[c*rows:][:rows]))
		}
	})
}

// interleaved is how many of the vectors, from the first on, are faster as panels.
func (s Stack) interleaved(width int) int {
	if width > 1 || s.inStrands {
		return 0
	}
	if rest := s.count % kernel.Width; kernel.WidthFor(rest) == 1 {
		return s.count - rest
	}
	return s.count
}

// interleavedPass is pass on copies of x and g in which the first vectors make panels.
func (s Stack) interleavedPass(pool *parallel.Pool, g, x []float64, visit func(Block)) {
	_, cols := s.op.a.Dims()
	inPanels := s.interleaved(1)
	size := (kernel.Padded(inPanels) + s.count - inPanels) * cols
	space := borrow(&s.op.copies, 2*kernel.Padded(size))
	defer s.op.copies.Put(space)
	var packedX, packedG []float64
	if x != nil {
		packedX = (*space)[:size]
		for c := 0; c < inPanels; c += kernel.Width {
			interleave(packedX[c*cols:], x[c*cols:inPanels*cols], cols)
		}
		copy(packedX[kernel.Padded(inPanels)*cols:], x[inPanels*cols:])
	}
	if g != nil {
		packedG = (*space)[kernel.Padded(size):][:size]
	}
	s.pass(pool, 1, packedG, packedX, visit)
	if g != nil {
		for c := 0; c < inPanels; c += kernel.Width {
			separate(g[c*cols:inPanels*cols], packedG[c*cols:], cols)
		}
		copy(g[inPanels*cols:], packedG[kernel.Padded(inPanels)*cols:])
	}
}

// interleave fills a panel from the first vectors of that length, and with zeros where there are too few.
func interleave(panel, vectors []float64, length int) {
	count := min(len(vectors)/length, kernel.Width)
	if count < kernel.Width {
		clear(panel[:length*kernel.Width])
	}
	for t := range count {
		kernel.SetLane(panel, kernel.Width, t, vectors[t*length:][:length])
	}
}

// separate undoes interleave.
func separate(vectors, panel []float64, length int) {
	for t := range min(len(vectors)/length, kernel.Width) {
		kernel.Lane(vectors[t*length:][:length], panel, kernel.Width, t)
	}
}

// product fills a block with its rows of A·x, where x is as interleavedPass leaves it.
func (s Stack) product(b Block, x []float64, width int) {
	_, cols := s.op.a.Dims()
	inPanels, size := s.interleaved(width), b.Rows*width
	for c := 0; c < inPanels; c, x = c+kernel.Width, x[cols*kernel.Width:] {
		panel := b.Scratch[:size*kernel.Width]
		s.op.a.product(panel, b.First, x, kernel.Width)
		separate(b.U[c*size:inPanels*size], panel, size)
	}
	for c := inPanels; c < s.count; c, x = c+1, x[cols*width:] {
		s.op.a.product(b.U[c*size:][:size], b.First, x, width)
	}
}

// addTransposed sets g += Aᵀ·u for a block's rows, with g laid out like the x of product.
func (s Stack) addTransposed(g []float64, b Block, width int) {
	_, cols := s.op.a.Dims()
	inPanels, size := s.interleaved(width), b.Rows*width
	for c := 0; c < inPanels; c, g = c+kernel.Width, g[cols*kernel.Width:] {
		panel := b.Scratch[:size*kernel.Width]
		interleave(panel, b.U[c*size:inPanels*size], size)
		s.op.a.addTransposed(g, b.First, panel, kernel.Width)
	}
	for c := inPanels; c < s.count; c, g = c+1, g[cols*width:] {
		s.op.a.addTransposed(g, b.First, b.U[c*size:][:size], width)
	}
}
