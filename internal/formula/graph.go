package formula

import (
	"fmt"
	"math"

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
	opJoin        // the args one after another
	opPosition    // checks an index against length, and multiplies it by stride
	opGather      // (array, offsets): the window at each offset
	opScatter     // (array, offset, values): the array with the window at the offset replaced
	opScatterAdd  // the same, with the values added to the window
	opReduce      // name(array) along the window's rows, for each of its columns
	opDot         // of two vectors
	opProduct     // (M, X): M@X
	opProductT    // (M, X): M.T@X
	opSolve       // (M, X): M⁻¹X
	opPartialSums // of each row of weights, for choice
	opDraw        // name(args…)
	opProblem     // name(args…), which the problem answers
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
