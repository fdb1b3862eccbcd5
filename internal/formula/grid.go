package formula

import (
	"slices"

	"richex/internal/numeric/kernel"
)

// largestOnGrid is the size of the largest array that a grid's trajectories may each have.
// Steps on up to 8 numbers were measured 1.3 to 2.5 times as fast as in panels, and some on 12 were no faster.
const largestOnGrid = 8

// CompileGrid compiles a method for kernel.Width repeats of a grid with so many points. A repeat takes one lane, and
// its trajectories lie along a further axis of each array, as in JAX's vmap. An instruction then serves all of them,
// which pays where the arrays are so small that calling it costs more than its arithmetic.
//
// Point p of repeat r is trajectory p·kernel.Width + r in x and in the inputs, and draws from stream r.
// The program is nil if an array is too large, or if an operation has no such form.
func (f *Method) CompileGrid(s Setting, points int) *Program {
	return f.compileGrid(s, points, largestOnGrid)
}

func (f *Method) compileGrid(s Setting, points, largest int) *Program {
	s.SharedDraws = true // so a node varies only if it differs within a repeat
	u := f.unroll(s)
	if u.fault != nil {
		return nil
	}
	v := &vectoriser{graph: u.graph, points: points, largest: largest, made: map[*node]*node{}}
	onGrid := v.loop(u.loop())
	if v.fault != nil {
		return nil
	}
	program, _ := onGrid.compile(kernel.Width)
	return program
}

// A vectoriser rewrites a graph for a grid. A node that varies becomes a matrix, with a row for each of its elements
// and a column for each point. Any other keeps its shape. The new nodes vary if they may differ among the repeats.
type vectoriser struct {
	*graph
	points  int
	largest int // the size of the largest array that may vary
	made    map[*node]*node
}

func (v *vectoriser) loop(l loop) loop {
	onGrid := loop{graph: v.graph, inputs: map[string]*node{}}
	for name, n := range l.inputs {
		if !n.varies {
			v.made[n] = n // it is the same in all repeats too, where a variable may follow the draws
		}
		onGrid.inputs[name] = v.of(n)
	}
	onGrid.variables = v.each(l.variables, v.of)
	bodyOf := func(b body) (onGrid body) {
		onGrid.results = v.each(b.results, v.of)
		for i, value := range b.values {
			onGrid.values = append(onGrid.values, v.operand(value, l.variables[i]))
		}
		return onGrid
	}
	onGrid.start, onGrid.update = bodyOf(l.start), bodyOf(l.update)
	return onGrid
}

func (v *vectoriser) shapeOf(n *node) Shape {
	if n.varies {
		return ShapeOf(n.shape.Size(), v.points)
	}
	return n.shape
}

func (*vectoriser) each(nodes []*node, rewrite func(*node) *node) (rewritten []*node) {
	for _, n := range nodes {
		rewritten = append(rewritten, rewrite(n))
	}
	return rewritten
}

// of returns n's form on the grid.
func (v *vectoriser) of(n *node) *node {
	if n.stage == constant {
		return n
	}
	if v.made[n] == nil {
		v.each(n.args, v.of)
		v.at = n.place
		v.made[n] = v.rewrite(n)
		v.made[n].named = v.made[n].named || n.named
	}
	return v.made[n]
}

func (v *vectoriser) rewrite(n *node) *node {
	args := v.each(n.args, v.of)
	switch {
	case v.fault != nil || n.op == opProblem || n.varies && n.shape.Size() > v.largest:
		return v.refuse()
	case n.op == opInput:
		return v.input(n.name, v.shapeOf(n), n.stage, true)
	case n.varies:
		return v.reshape(v.alongGrid(n, args), v.shapeOf(n))
	case n.op == opDraw:
		return &node{recipe: n.recipe, args: args, place: n.place, stage: n.stage, varies: true}
	}
	return v.add(n.recipe, args...)
}

func (v *vectoriser) refuse() *node { return v.fail("this has no form on a grid") }

// alongGrid rewrites a node that varies, given the new forms of its args.
func (v *vectoriser) alongGrid(n *node, args []*node) *node {
	operands := func() []*node { return v.each(n.args, func(arg *node) *node { return v.operand(arg, n) }) }
	switch {
	case n.op == opElementwise:
		return v.elementwise(n.name, operands())
	case n.op == opWhere && (n.args[0].shape.Rank > 0 || !n.args[0].varies): // a scalar must skip the other branch
		return v.add(recipe{op: opWhere, shape: v.shapeOf(n)}, operands()...)
	case n.op == opReshape:
		return args[0]
	case n.op == opBroadcast || n.op == opTranspose || n.op == opGather && n.args[1].stage == constant:
		return v.rearranged(n)
	case n.op == opJoin:
		return v.add(recipe{op: opJoin, shape: v.shapeOf(n)}, v.each(n.args, v.columns)...)
	case n.op == opReduce && n.shape.Rank == 0:
		return v.reduce(n.name, args[0], 0)
	case n.op == opDot && !n.args[1].varies:
		return v.matmul(args[1], args[0])
	case n.op == opDot && n.args[0].varies:
		return v.reduce("sum", v.apply("*", args...), 0)
	case (n.op == opDot || n.op == opProduct) && !n.args[0].varies && n.args[1].shape.Rank == 1:
		return v.matmul(args[0], args[1])
	case n.op == opProductT && !n.args[0].varies && n.args[1].shape.Rank == 1:
		return v.matmul(v.transpose(args[0]), args[1])
	}
	return v.refuse()
}

// operand returns the new form of an arg that is broadcast to n, in a shape that broadcasts to n's new one.
func (v *vectoriser) operand(arg, n *node) *node {
	switch {
	case !n.varies || arg.shape.Rank == 0 || arg.varies && arg.shape.Size() == 1:
		return v.of(arg)
	case arg.varies:
		return v.of(v.broadcast(arg, n.shape))
	}
	return v.reshape(v.broadcast(v.of(arg), n.shape), ShapeOf(n.shape.Size(), 1))
}

// columns returns n with a column for each point, even if they are all the same.
func (v *vectoriser) columns(n *node) *node {
	if n.varies {
		return v.of(n)
	}
	return v.broadcast(v.reshape(v.of(n), ShapeOf(n.shape.Size(), 1)), ShapeOf(n.shape.Size(), v.points))
}

// elementwise is apply. A column times a row is their product as matrices, for which neither is written out in full.
func (v *vectoriser) elementwise(name string, args []*node) *node {
	column := slices.IndexFunc(args, func(arg *node) bool { return arg.shape.Rows > 1 && arg.shape.Cols == 1 })
	if name == "*" && column >= 0 && args[1-column].shape.Rows == 1 {
		return v.matmul(args[column], args[1-column])
	}
	return v.apply(name, args...)
}

// rearranged rewrites a node that only picks fixed elements of an array. Applied to their numbers, it says which.
func (v *vectoriser) rearranged(n *node) *node {
	array := n.args[0]
	numbers := Value{Shape: array.shape}
	for i := range array.shape.Size() {
		numbers.Numbers = append(numbers.Numbers, float64(i))
	}
	picked := v.add(n.recipe, slices.Concat([]*node{v.constant(numbers)}, n.args[1:])...)
	return v.pickRows(v.of(array), v.ravel(picked))
}
