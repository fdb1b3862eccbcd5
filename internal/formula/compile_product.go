package formula

import (
	"gonum.org/v1/gonum/mat"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// dotProduct emits that of two vectors. Their factors multiply the result.
func (c *compiler) dotProduct(n *node) *register {
	a, b := c.term(n.args[0]), c.term(n.args[1])
	if factor := c.factors("*", a.factor, b.factor); factor != nil {
		return c.compile(c.apply("*", factor, c.matmul(a.array, b.array)))
	}
	return c.rowsTimes(n, c.compile(n.args[0]), c.compile(n.args[1]))
}

// product emits M@X or M.T@X.
func (c *compiler) product(n *node) *register {
	left, right, transposed := n.args[0], n.args[1], n.op == opProductT
	switch sparse, offsets := sparseRows(left); {
	case left.value.op != nil && right.shape.Rank == 1:
		return c.dataTimes(n, left.value.op, transposed)
	case sparse != nil:
		return c.sparseTimes(n, sparse, offsets, transposed)
	case right.shape.Rank == 1 && !transposed:
		return c.rowsTimes(n, c.compile(left), c.compile(right))
	case right.shape.Rank == 1:
		return c.combineRows(n, c.compile(right), c.compile(left), left.shape)
	case c.widthOf(left) == 1 && left.shape.Size() > smallTable:
		return c.matrixTimes(n)
	case transposed:
		left = c.transpose(left)
	}
	return c.combineRows(n, c.compile(left), c.compile(right), right.shape)
}

// rowsTimes emits the product of each row of a with the vector v.
func (c *compiler) rowsTimes(n *node, a, v *register) *register {
	dst, cols := c.result(n), v.size
	in := instruction{dst: dst, args: []*register{a, v}}
	switch {
	case dst.width == 1:
		in.run = func(m *Machine) {
			for i := range m.at(dst) {
				m.at(dst)[i] = kernel.Dot(m.at(a)[i*cols:][:cols], m.at(v))
			}
		}
	case a.width == 1:
		in.run = func(m *Machine) { kernel.Product(m.at(dst), m.at(a), cols, 1, m.at(v)) }
	case v.width == 1:
		in.run = func(m *Machine) {
			for i := range dst.size {
				kernel.Product(m.at(dst)[i*kernel.Width:][:kernel.Width], m.at(v), cols, 1, m.at(a)[i*cols*kernel.Width:][:cols*kernel.Width])
			}
		}
	default:
		in.run = func(m *Machine) { kernel.LaneProduct(m.at(dst), m.at(a), cols*kernel.Width, kernel.Width, m.at(v)) }
	}
	return c.emit(in)
}

// matrixTimes emits M@X or M.T@X for an M that all lanes share. Each strip of kernel.Width numbers down X is a panel.
func (c *compiler) matrixTimes(n *node) *register {
	dst, a, x := c.result(n), c.compile(n.args[0]), c.compile(n.args[1])
	rowStride, colStride := n.args[0].shape.Cols, 1
	if n.op == opProductT {
		rowStride, colStride = colStride, rowStride
	}
	rows, inner, rowLength := n.shape.Rows, n.args[1].shape.Rows, n.shape.Cols*dst.width
	panels := &register{size: inner + rows, width: kernel.Width}
	return c.emit(instruction{dst: dst, args: []*register{a, x}, scratch: panels, run: func(m *Machine) {
		in, out := m.at(panels)[:inner*kernel.Width], m.at(panels)[inner*kernel.Width:]
		for first := 0; first < rowLength; first += kernel.Width {
			count := min(kernel.Width, rowLength-first)
			copyStrip(in, kernel.Width, m.at(x)[first:], rowLength, count)
			kernel.Product(out, m.at(a), rowStride, colStride, in)
			copyStrip(m.at(dst)[first:], rowLength, out, kernel.Width, count)
		}
	}})
}

// copyStrip copies the first count numbers of each row, between arrays whose rows are so many numbers apart.
func copyStrip(dst []float64, dstStride int, src []float64, srcStride, count int) {
	for to, from := 0, 0; to < len(dst); to, from = to+dstStride, from+srcStride {
		copy(dst[to:to+count], src[from:])
	}
}

// combineRows emits weights@b. Each row of the result is a combination of the rows of b, which has the given shape.
func (c *compiler) combineRows(n *node, weights, b *register, shape Shape) *register {
	dst, rows, stride := c.result(n), shape.Rows, shape.Cols*b.width
	combine := func(out, weights, b []float64) {
		clear(out)
		kernel.AddRows(out, b, stride, weights)
	}
	if weights.width > 1 && b.width == 1 {
		combine = func(out, weights, b []float64) { kernel.Product(out, b, 1, stride, weights) }
	} else if weights.width > 1 {
		combine = func(out, weights, b []float64) { kernel.LaneProduct(out, b, kernel.Width, stride, weights) }
	}
	outLength, weightsLength := shape.Cols*dst.width, rows*weights.width
	return c.emit(instruction{dst: dst, args: []*register{weights, b}, run: func(m *Machine) {
		for out, w, b := m.at(dst), m.at(weights), m.at(b); len(out) > 0; out, w = out[outLength:], w[weightsLength:] {
			combine(out[:outLength], w[:weightsLength], b)
		}
	}})
}

// dataTimes emits the product of the data, or its transpose, with a vector.
func (c *compiler) dataTimes(n *node, op *matrix.Operator, transposed bool) *register {
	dst, v := c.result(n), c.compile(n.args[1])
	return c.emit(instruction{dst: dst, args: []*register{v}, run: func(m *Machine) {
		pass := m.dataPass()
		pass.width = dst.width
		if transposed {
			pass.byRow = m.at(v)
			op.Pass(m.pool, dst.width, m.at(dst), nil, pass.fill)
		} else {
			pass.byRow = m.at(dst)
			op.Pass(m.pool, dst.width, nil, m.at(v), pass.keep)
		}
	}})
}

// A dataPass moves numbers between the blocks of a pass over the data and an array with width numbers for each row.
// A machine makes its functions once, so that a step allocates none.
type dataPass struct {
	byRow      []float64
	width      int
	fill, keep func(matrix.Block)
}

func (m *Machine) dataPass() *dataPass {
	if m.pass == nil {
		p := &dataPass{}
		p.fill = func(b matrix.Block) { b.Load(p.byRow, p.width) }
		p.keep = func(b matrix.Block) { b.Store(p.byRow, p.width) }
		m.pass = p
	}
	return m.pass
}

// sparseRows returns the sparse data if n is all of it, or some whole rows of it. It then gives their offsets too.
func sparseRows(n *node) (a *matrix.Sparse, offsets *node) {
	if n.op == opGather && n.window == fullWindow(ShapeOf(n.args[0].shape.Cols)) && n.args[1].shape.Rank == 1 {
		return n.args[0].value.sparse, n.args[1]
	}
	return n.value.sparse, nil
}

// sparseTimes emits the product of some rows of sparse data, or all if picked is nil, with a vector or a matrix.
func (c *compiler) sparseTimes(n *node, a *matrix.Sparse, picked *node, transposed bool) *register {
	dst := c.result(n)
	x, rows := c.atWidth(n.args[1], dst.width), n.args[0].shape.Rows
	in := instruction{dst: dst, args: []*register{x}}
	var offsets *register
	lanes := 1 // that have rows of their own
	if picked != nil {
		offsets = c.compile(picked)
		in.args, lanes = append(in.args, offsets), offsets.width
	}
	block := dst.length() / n.shape.lengths()[0] // the numbers in a row of the result, and of x
	in.run = func(m *Machine) {
		out, x := m.at(dst), m.at(x)
		clear(out)
		for p := range rows * lanes {
			i, t, row := p/lanes, p%lanes, p
			if offsets != nil {
				row = int(m.at(offsets)[p]) / a.Cols
			}
			columns, values := a.Row(row)
			for e, column := range columns {
				to, from := i*block, int(column)*block
				if transposed {
					to, from = from, to
				}
				for j := t; j < block; j += lanes {
					out[to+j] += values[e] * x[from+j]
				}
			}
		}
	}
	return c.emit(in)
}

// linearSystem emits solve, which only constants can call.
func (c *compiler) linearSystem(n *node) *register {
	dst, a, b, side := c.result(n), c.compile(n.args[0]), c.compile(n.args[1]), n.args[0].shape.Rows
	return c.emit(instruction{dst: dst, args: []*register{a, b}, run: func(m *Machine) {
		var lu mat.LU
		finite := kernel.AllFinite(m.at(a))
		if finite {
			lu.Factorize(mat.NewDense(side, side, m.at(a)))
		}
		x, right := mat.NewDense(side, b.size/side, m.at(dst)), mat.NewDense(side, b.size/side, m.at(b))
		if !finite || lu.SolveTo(x, false, right) != nil {
			m.stop(n, 0, "the matrix is singular to the precision of float64, or is not finite")
		}
	}})
}
