package matrix

import (
	"context"
	"math"
	"sync"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// An Operator multiplies by a matrix and its transpose. It is safe for concurrent use.
//
// Work is cut by the matrix's size alone and summed in a fixed order, so the bytes
// of a product do not depend on the number of workers.
type Operator struct {
	// The mean and the largest of ‖aᵢ‖² over the rows. The mean is R2.
	MeanRowSquare, MaxRowSquare float64

	a       Matrix
	ellpack *ellpackPair // for single vectors, if a is sparse and the copies are affordable
	scratch sync.Pool
	blocks  sync.Pool // of room for a Block
	copies  sync.Pool // of a Stack's vectors, as panels
	picks   sync.Pool // of blocks of listed rows
	norms   func() []float64
}

// NewOperator prepares products with a.
func NewOperator(pool *parallel.Pool, a Matrix) *Operator {
	op := &Operator{a: a, norms: sync.OnceValue(func() []float64 { return rowNorms(a) })}
	op.MeanRowSquare, op.MaxRowSquare = rowSquares(pool, a)
	if sparse, ok := a.(*Sparse); ok {
		op.ellpack = newEllpackPair(pool, sparse)
	}
	return op
}

// MaxParts bounds Block.Part.
const MaxParts = 64

// Pass is Stack.Pass for one vector or one panel.
func (op *Operator) Pass(pool *parallel.Pool, width int, g, x []float64, visit func(Block)) {
	op.Stack(1).Pass(pool, width, g, x, visit)
}

// Mul sets u = A·x for a vector x.
func (op *Operator) Mul(pool *parallel.Pool, u, x []float64) { op.Stack(1).Mul(pool, u, x) }

// MulTransposed sets g = Aᵀ·u for a vector u.
func (op *Operator) MulTransposed(pool *parallel.Pool, g, u []float64) {
	op.Stack(1).MulTransposed(pool, g, u)
}

// pass cuts the rows into parts, and adds up their shares of g.
func (s Stack) pass(pool *parallel.Pool, width int, g, x []float64, visit func(Block)) {
	parts := s.parts(width, g != nil)
	if parts == 1 { // a small product allocates nothing, not even a task
		s.passPart(0, 1, width, g, x, visit)
		return
	}
	const gap = 512 // between two shares: a page, so that one worker's prefetches stay out of another's share
	stride := kernel.Padded(len(g)) + gap
	shares := borrow(&s.op.scratch, (parts-1)*stride)
	defer s.op.scratch.Put(shares)
	pool.Do(parts, func(part int) {
		sum := g
		if part > 0 && g != nil {
			sum = (*shares)[(part-1)*stride:][:len(g)]
		}
		s.passPart(part, parts, width, sum, x, visit)
	})
	const span = 8192
	pool.Do((len(g)+span-1)/span, func(i int) {
		kernel.AddRows(g[i*span:min((i+1)*span, len(g))], (*shares)[i*span:], stride, ones[:parts-1])
	})
}

// blockSpace is the room for a Block's Scratch and U, with a spare member.
func (s Stack) blockSpace() int { return (2 + s.count) * maxBlock }

// passPart is pass on one part of the rows. It sets g to that part's share.
func (s Stack) passPart(part, parts, width int, g, x []float64, visit func(Block)) {
	room := borrow(&s.op.blocks, s.blockSpace())
	defer s.op.blocks.Put(room)
	rows, _ := s.size()
	blockRows, space := s.blockRows(width), *room
	clear(g)
	var picked Matrix
	if s.only != nil {
		picked, _ = s.op.picks.Get().(Matrix)
		defer func() { s.op.picks.Put(picked) }()
	}
	first, end := part*rows/parts, (part+1)*rows/parts
	if s.inStrands {
		gap := (end - first) / strands
		s.passStrands(Block{part, first, blockRows, space[maxBlock:], space[:maxBlock], gap}, g, x, visit)
		first += gap * strands
	}
	for ; first < end; first += blockRows {
		size := min(blockRows, end-first)
		u, scratch := space[maxBlock:][:size*width*s.count], space[:maxBlock]
		a, at := s.op.a, first
		if s.only != nil {
			picked = a.Pick(s.only[first:][:size], picked)
			a, at = picked, 0
			s.op.a.Prefetch(s.only[first+size : min(first+2*size, end)])
		}
		// A block may be four rows, beside which a stack's bookkeeping would count.
		if x != nil && s.count == 1 {
			a.product(u, at, x, width)
		} else if x != nil {
			s.product(Block{part, first, size, u, scratch, 0}, x, width)
		}
		visit(Block{part, first, size, u, scratch, 0})
		if g != nil && s.count == 1 {
			a.addTransposed(g, at, u, width)
		} else if g != nil {
			s.addTransposed(g, Block{part, first, size, u, scratch, 0}, width)
		}
	}
}

// MulRows returns A·Mᵀ: the products of A with each row of m. If ctx ends first, the result is unfinished.
func (op *Operator) MulRows(ctx context.Context, pool *parallel.Pool, m Matrix) *Dense {
	const w = kernel.Width
	rows, cols := op.a.Dims()
	count, _ := m.Dims()
	products, row, panel := NewDense(rows, count), make([]float64, cols), kernel.Make(cols*w)
	for first := 0; first < count && ctx.Err() == nil; first += w {
		lanes := min(w, count-first)
		for t := range lanes {
			clear(row)
			m.AddRow(row, 1, first+t)
			kernel.SetLane(panel, w, t, row)
		}
		op.Pass(pool, w, nil, panel, func(b Block) {
			for i := range len(b.U) / w {
				copy(products.Data[(b.First+i)*count+first:], b.U[i*w:][:lanes])
			}
		})
	}
	return products
}

// parts is the largest power of two that leaves each part some microseconds of work, and many more entries
// than any share of Aᵀ·u has. Each part starts with a cold cache, so their number grows only like √work.
func (s Stack) parts(width int, transposed bool) int {
	_, cols := s.op.a.Dims()
	rows, entries := s.size()
	panels := kernel.Padded(width*s.count) / kernel.Width
	const rowCost = 8 // of a loss, in entries
	work := (entries + rowCost*rows) * width * s.count
	entriesPerColumn := max(24/s.count, 6) // several classes do more with each entry
	most := min(MaxParts, rows, work/40_000, int(math.Sqrt(float64(work/8000))))
	if transposed {
		most = min(most, entries/(entriesPerColumn*cols*panels))
	}
	parts := 1
	for 2*parts <= most {
		parts *= 2
	}
	return parts
}

// maxVectorRows bounds a block for vectors. More at once would overflow the queue of prefetches.
const maxVectorRows = 12 * strands

// blockRows keeps a block of A in cache between its two products.
func (s Stack) blockRows(width int) int {
	rows, _ := s.op.a.Dims()
	perRow := s.op.a.Entries()/rows + 1
	if width == 1 && s.interleaved(width) == 0 {
		return min(max(2700/perRow/strands, 1)*strands, maxVectorRows)
	}
	return min(max(30_000/perRow/30*30, 30), 60) // whole blocks of kernel.AddProduct
}

func borrow(spare *sync.Pool, size int) *[]float64 {
	if space, ok := spare.Get().(*[]float64); ok && len(*space) >= size {
		return space
	}
	space := kernel.Make(size)
	return &space
}

var ones, consecutive = func() (ones [MaxParts]float64, consecutive [maxBlock]int) {
	for i := range consecutive {
		ones[i%MaxParts], consecutive[i] = 1, i
	}
	return ones, consecutive
}()
