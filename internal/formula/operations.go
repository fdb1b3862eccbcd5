package formula

import "slices"

// The graph's operations. Each checks its shapes by NumPy's rules, and returns the node of its result.

// jointShape is that to which the nodes broadcast.
func (g *graph) jointShape(nodes ...*node) (joint Shape, ok bool) {
	joint = scalarShape
	for _, n := range nodes {
		wider, fits := broadcast(joint, n.shape)
		if !fits {
			g.fail("the shapes do not match: %v and %v", joint, n.shape)
			return joint, false
		}
		joint = wider
	}
	return joint, true
}

// apply is an operator, or a function that works element by element.
func (g *graph) apply(name string, args ...*node) *node {
	shape, ok := g.jointShape(args...)
	last := args[len(args)-1]
	switch {
	case !ok:
		return g.number(1)
	case (name == "*" || name == "/" || name == "^") && last == g.number(1):
		return args[0]
	case name == "*" && args[0] == g.number(1):
		return last
	case name == "^" && args[0].stage > constant && g.is(last, 1):
		return args[0]
	case args[0].value.sparse != nil && (name == "abs" || name == "^" && g.isPositive(last)):
		return g.mapSparse(args[0].value.sparse, name, last)
	case name == "^" && g.is(last, 0.5):
		return g.apply("sqrt", args[0])
	}
	return g.add(recipe{op: opElementwise, name: name, shape: shape}, args...)
}

func (g *graph) where(condition, a, b *node) *node {
	shape, ok := g.jointShape(condition, a, b)
	switch {
	case !ok:
		return g.number(1)
	case g.is(condition, 0):
		return g.broadcast(b, shape)
	case condition.stage == constant && condition.shape.Rank == 0:
		return g.broadcast(a, shape)
	}
	return g.add(recipe{op: opWhere, shape: shape}, condition, a, b)
}

// broadcast repeats n to fill a shape that it fits.
func (g *graph) broadcast(n *node, shape Shape) *node {
	if n.shape.Size() == shape.Size() {
		return g.reshape(n, shape)
	}
	return g.add(recipe{op: opBroadcast, shape: shape}, n)
}

func (g *graph) zeros(shape Shape) *node { return g.broadcast(g.number(0), shape) }

func (g *graph) reshape(n *node, shape Shape) *node {
	if n.shape == shape {
		return n
	}
	return g.add(recipe{op: opReshape, shape: shape}, n)
}

func (g *graph) ravel(n *node) *node { return g.reshape(n, ShapeOf(n.shape.Size())) }

func (g *graph) transpose(n *node) *node {
	switch {
	case n.shape.Rank < 2:
		return n
	case n.op == opTranspose:
		return n.args[0]
	}
	return g.add(recipe{op: opTranspose, shape: ShapeOf(n.shape.Cols, n.shape.Rows)}, n)
}

// join makes a vector of scalars, or a matrix of vectors.
func (g *graph) join(items []*node) *node {
	if len(items) == 0 {
		return g.fail("a list cannot be empty")
	}
	first := items[0].shape
	if i := slices.IndexFunc(items, func(n *node) bool { return n.shape != first }); i >= 0 {
		return g.fail("the items of a list must have one shape, and these are %v and %v", first, items[i].shape)
	}
	if first.Rank == 2 {
		return g.fail("a list cannot hold matrices, as an array has at most two axes")
	}
	return g.add(recipe{op: opJoin, shape: ShapeOf(append([]int{len(items)}, first.lengths()...)...)}, items...)
}

// allAxes stands for no axis in a reduction.
const allAxes = -1

// reduce applies sum, max, min, argmax or argmin along an axis.
func (g *graph) reduce(name string, n *node, axis int) *node {
	s := n.shape
	switch {
	case name == "sum" && isSparse(n):
		return g.sumSparse(n, axis)
	case axis == allAxes || s.Rank < 2:
		return g.add(recipe{op: opReduce, name: name, shape: scalarShape, window: window{rows: s.Size(), cols: 1, rowStride: 1}}, n)
	case axis == 0:
		return g.add(recipe{op: opReduce, name: name, shape: ShapeOf(s.Cols), window: fullWindow(s)}, n)
	}
	return g.add(recipe{op: opReduce, name: name, shape: ShapeOf(s.Rows), window: window{rows: s.Cols, cols: s.Rows, rowStride: 1, colStride: s.Cols}, alongRows: true}, n)
}

// alongside reshapes a reduction's result, or a value like it, to broadcast against the array that was reduced.
// NumPy calls this keepdims.
func (g *graph) alongside(reduction, like *node) *node {
	if reduction.alongRows {
		return g.reshape(like, ShapeOf(like.shape.Size(), 1))
	}
	return like
}

// matmul is a@b.
func (g *graph) matmul(a, b *node) *node {
	if a.shape.Rank == 0 || b.shape.Rank == 0 || a.shape.Cols != b.shape.lengths()[0] {
		return g.fail("the shapes do not match for a product: %v and %v", a.shape, b.shape)
	}
	// step*A.T@r is (step*A.T)@r. Scaling the product costs far less than scaling the matrix.
	if rescale, unscaled := g.unscale(a); unscaled != nil {
		return rescale(g.matmul(unscaled, b))
	}
	if rescale, unscaled := g.unscale(b); unscaled != nil {
		return rescale(g.matmul(a, unscaled))
	}
	switch {
	case a.shape.Rank == 1 && b.shape.Rank == 1:
		return g.add(recipe{op: opDot, shape: scalarShape}, a, b)
	case a.shape.Rank == 1 || isSparse(b) && !isSparse(a):
		return g.transpose(g.matmul(g.transpose(b), g.transpose(a)))
	}
	shape := ShapeOf(append([]int{a.shape.Rows}, b.shape.lengths()[1:]...)...)
	if a.op == opTranspose {
		return g.add(recipe{op: opProductT, shape: shape}, a.args[0], b)
	}
	return g.add(recipe{op: opProduct, shape: shape}, a, b)
}

// unscale takes apart a matrix times or over a scalar. It returns the matrix, and the function that scales another
// value in the same way. The matrix is nil if n is nothing of the kind.
func (g *graph) unscale(n *node) (rescale func(*node) *node, unscaled *node) {
	if n.op == opTranspose {
		rescale, unscaled = g.unscale(n.args[0])
		if unscaled != nil {
			unscaled = g.transpose(unscaled)
		}
		return rescale, unscaled
	}
	if n.op != opElementwise || n.shape.Rank < 2 {
		return nil, nil
	}
	first, last := n.args[0], n.args[len(n.args)-1]
	switch {
	case n.name == negate:
		return func(v *node) *node { return g.apply(negate, v) }, first
	case n.name == "*" && first.shape.Rank == 0:
		return func(v *node) *node { return g.apply("*", first, v) }, last
	case (n.name == "*" || n.name == "/") && last.shape.Rank == 0:
		return func(v *node) *node { return g.apply(n.name, v, last) }, first
	}
	return nil, nil
}

func (g *graph) outer(a, b *node) *node {
	return g.apply("*", g.reshape(a, ShapeOf(a.shape.Size(), 1)), g.ravel(b))
}
