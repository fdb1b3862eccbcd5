package formula

import (
	"fmt"
	"math"
	"slices"

	"richex/internal/system/machine"
)

// A node is one value, and how it follows from others. Assigning a name never changes a node.
type node struct {
	recipe
	args  []*node
	place // where it is first written

	stage  stage
	varies bool  // among the trajectories of a panel
	named  bool  // some line assigns it to a name
	value  Value // of a constant, once it is computed
}

// A recipe is all that tells nodes apart, besides their args.
type recipe struct {
	op             op
	name           string // of an input or a function
	shape          Shape
	number         float64 // of a literal
	window         window  // of a gather, a scatter or a reduction
	length, stride int     // of the axis of a position
	alongRows      bool    // a reduction is along axis 1
	site           int     // of a draw, which gives it random numbers of its own
}

type op int

const (
	opConstant    op = iota
	opInput          // a variable as it stands before the step, k, or a scalar that each trajectory is given
	opElementwise    // name(args…), with broadcasting
	opWhere          // where(condition, a, b)
	opBroadcast      // to shape
	opReshape        // the same numbers in another shape
	opTranspose
	opJoin       // the args one after another
	opPosition   // checks an index against length, and multiplies it by stride
	opGather     // (array, offsets): the window at each offset
	opScatter    // (array, offset, values): the array with the window at the offset replaced
	opScatterAdd // the same, with the values added to the window
	opReduce     // name(array) along the window's rows, for each of its columns
	opDot        // of two vectors
	opProduct    // (M, X): M@X
	opProductT   // (M, X): M.T@X
	opSolve      // (M, X): M⁻¹X
	opDraw       // name(args…)
	opProblem    // name(args…), which the problem answers
)

// A stage says when a value can be computed.
type stage int

const (
	constant  stage = iota // while compiling
	invariant              // once for each trajectory
	stepwise
)

// A window is some elements of an array: those at i·rowStride + j·colStride from an offset.
type window struct{ rows, cols, rowStride, colStride int }

func (w window) size() int { return w.rows * w.cols }

// fullWindow is the window of all of an array.
func fullWindow(s Shape) window { return window{s.Rows, s.Cols, s.Cols, 1} }

// A graph makes nodes. It makes equal ones only once, so that each is computed once.
//
// After a fault it goes on with a stand-in, as the shapes of a method's variables may take several passes to settle.
type graph struct {
	nodes map[nodeKey]*node
	at    place // of the expression that is being built
	fault *Error

	limit         int // on an array's size
	constantBytes float64
	stream        uint64 // of the draws in constants
}

type nodeKey struct {
	recipe
	args [3]*node
}

// newGraph allows arrays as large as x, whose dimension is dim.
func newGraph(dim int) *graph { return &graph{nodes: map[nodeKey]*node{}, limit: max(MaxSize, dim)} }

// fail records the first fault, and returns a scalar to go on with.
func (g *graph) fail(format string, args ...any) *node {
	if g.fault == nil {
		g.fault = g.at.fault(format, args...)
	}
	return g.number(1)
}

func (g *graph) sizeFault(shape Shape, fromSparse bool) error {
	err := fmt.Errorf("this is %v, and an array may hold at most %g numbers", shape, float64(g.limit))
	if fromSparse {
		return fmt.Errorf("%w; the data is sparse, and stays so only in products, rows, columns, sums, abs and powers", err)
	}
	return err
}

func (g *graph) tooLarge(shape Shape) *node { return g.fail("%v", g.sizeFault(shape, false)) }

// add returns the node of a recipe. Its stage is the latest of its args', and it varies if any of them does.
func (g *graph) add(r recipe, args ...*node) *node {
	if r.shape.Rank == 1 && r.shape.Cols > g.limit { // a matrix is checked only if it has to be written out
		return g.tooLarge(r.shape)
	}
	key := nodeKey{recipe: r}
	complete := copy(key.args[:], args) == len(args)
	if n, known := g.nodes[key]; known && complete {
		return n
	}
	n := &node{recipe: r, args: args, place: g.at}
	for _, arg := range args {
		n.stage, n.varies = max(n.stage, arg.stage), n.varies || arg.varies
	}
	if complete {
		g.nodes[key] = n
	}
	return n
}

func (g *graph) number(v float64) *node {
	n := g.add(recipe{op: opConstant, shape: scalarShape, number: v})
	n.value = Number(v)
	return n
}

// constant returns a new node for a value.
func (g *graph) constant(v Value) *node {
	return &node{recipe: recipe{op: opConstant, shape: v.Shape}, place: g.at, value: v}
}

// input returns a new node for a value that the machine provides.
func (g *graph) input(name string, shape Shape, stage stage, varies bool) *node {
	return &node{recipe: recipe{op: opInput, name: name, shape: shape}, place: g.at, stage: stage, varies: varies}
}

// numbers computes a constant node.
func (g *graph) numbers(n *node) []float64 { return newCompiler(g, 1).compile(n).numbers }

// is reports whether n is that constant scalar.
func (g *graph) is(n *node, v float64) bool {
	return n.stage == constant && n.shape.Rank == 0 && g.numbers(n)[0] == v
}

// reserve counts the memory of a constant, and refuses one for which there is no room.
func (g *graph) reserve(size int) error {
	g.constantBytes += 8 * float64(size)
	return machine.Fits("computing the constants up to this one", g.constantBytes)
}

// constantInt returns a constant that must be a whole number, such as a length. It is 1 after a fault.
func (g *graph) constantInt(n *node, what string) int {
	const largest = 1 << 40 // above any length, and far from overflow
	switch {
	case n.stage != constant:
		g.fail("%s must be a constant, the same at every step and for all the trajectories of a run", what)
	case n.shape.Rank > 0:
		g.fail("%s must be a number, and this is %v", what, n.shape)
	case g.numbers(n)[0] != math.Trunc(g.numbers(n)[0]):
		g.fail("%s must be a whole number, and this is %v", what, g.numbers(n)[0])
	default:
		return int(max(min(g.numbers(n)[0], largest), -largest))
	}
	return 1
}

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
		if rescale, unscaled = g.unscale(n.args[0]); unscaled != nil {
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

// sorted lists the nodes from which the roots follow, each after its args.
func sorted(roots ...*node) (order []*node) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, arg := range n.args {
			visit(arg)
		}
		order = append(order, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}
