package formula

import (
	"math"
	"slices"
)

// A builder turns statements into nodes.
type builder struct {
	*graph
	values map[string]*node // of the names so far
	// unassigned gives the value of a name that is not among values.
	unassigned func(name string) *node
	results    []*node // of the statements, in order
	keepsPlace bool    // its nodes take the graph's current place, as the script is not the user's

	sites       int // the calls of earlier scripts, so that no two share their draws
	drawStage   stage
	drawsDiffer bool // among the trajectories of a panel

	load func(name string) (Value, error) // for constants

	dim         int             // of x, for a method
	noPenalty   bool            // see Setting
	shapedLikeX map[string]bool // the names to which some line of a method gives x's shape
}

func newBuilder(g *graph, scope Scope) *builder {
	b := &builder{graph: g, values: map[string]*node{}}
	b.unassigned = func(name string) *node { return b.given(scope, name) }
	return b
}

// given returns a constant of the scope. The names were checked, so any other name is pi.
func (g *graph) given(scope Scope, name string) *node {
	value, known := scope[name]
	if !known {
		return g.number(math.Pi)
	}
	n := g.add(recipe{op: opConstant, name: name, shape: value.Shape})
	if n.value.Numbers == nil {
		n.value = value
	}
	return n
}

// run builds a script's statements, and returns the value of the last.
func (b *builder) run(s *Script) (last *node) {
	for _, st := range s.statements {
		last = b.build(st.value)
		if st.target != nil {
			b.assign(st.target, last)
		}
	}
	return last
}

func (b *builder) assign(target *expression, value *node) {
	if target.kind == indexExpression {
		array := b.build(target.args[0])
		b.assign(target.args[0], b.scatter(array, b.selection(target, array), value))
		return
	}
	b.at = target.place
	if b.dim > 0 && target.text == "x" {
		value = b.fill(value, ShapeOf(b.dim), "x")
	}
	if b.dim > 0 && value.shape == ShapeOf(b.dim) {
		b.shapedLikeX[target.text] = true
	}
	value.named = true
	b.values[target.text], b.results = value, append(b.results, value)
}

// fill broadcasts a value to the shape of what it is assigned to.
func (g *graph) fill(value *node, shape Shape, what string) *node {
	if !value.shape.fills(shape) {
		value = g.fail("%s is %v, and cannot take %v", what, shape, value.shape)
	}
	return g.broadcast(value, shape)
}

func (b *builder) buildAll(expressions []*expression) (nodes []*node) {
	for _, e := range expressions {
		nodes = append(nodes, b.build(e))
	}
	return nodes
}

func (b *builder) build(e *expression) *node {
	if outer := b.at; !b.keepsPlace {
		b.at = e.place
		defer func() { b.at = outer }()
	}
	switch e.kind {
	case numberExpression:
		return b.number(e.number)
	case nameExpression:
		return b.lookUp(e.text)
	case operatorExpression:
		args := b.buildAll(e.args)
		if e.text == "@" {
			return b.matmul(args[0], args[1])
		}
		return b.apply(e.text, args...)
	case chainExpression:
		return b.chain(e)
	case callExpression:
		return functions[e.text].build(b, e)
	case listExpression:
		return b.join(b.buildAll(e.args))
	case transposeExpression:
		return b.transpose(b.build(e.args[0]))
	case indexExpression:
		array := b.build(e.args[0])
		return b.gather(array, b.selection(e, array))
	case tupleExpression:
		return b.fail("a pair in parentheses is only for a shape; write a vector as [a, b]")
	}
	return b.fail("a text in quotes is only for load")
}

func (b *builder) lookUp(name string) *node {
	if value, assigned := b.values[name]; assigned {
		return value
	}
	if name == newAxis {
		return b.fail("None is only for an index, as in v[:, None]")
	}
	return b.unassigned(name)
}

// chain is a < b < c, which holds where each comparison does.
func (b *builder) chain(e *expression) *node {
	all, left := b.number(1), b.build(e.args[0])
	for _, comparison := range e.args[1:] {
		right := b.build(comparison.args[0])
		all, left = b.apply("*", all, b.apply(comparison.text, left, right)), right
	}
	return all
}

// arrayArgument builds an argument that cannot be a scalar. In a method a name counts as a vector like x if any line
// makes it one, so `v = 1` followed by norm(v) is the norm of ones.
func (b *builder) arrayArgument(call, arg *expression) *node {
	n := b.build(arg)
	if n.shape.Rank > 0 {
		return n
	}
	standsIn := false
	arg.walk(func(e *expression) {
		standsIn = standsIn || e.kind == nameExpression && e.text != "x" && b.shapedLikeX[e.text]
	})
	if standsIn {
		return b.broadcast(n, ShapeOf(b.dim))
	}
	b.at = arg.place
	return b.fail("%s needs a vector, and this is a scalar", call.text)
}

// shape reads lengths, which are the args themselves or one tuple. With size, one length may be −1, as in reshape.
func (b *builder) shape(args []*expression, size int) Shape {
	if len(args) == 1 && args[0].kind == tupleExpression {
		args = args[0].args
	}
	if len(args) > 2 {
		return b.fail("an array has at most two axes").shape
	}
	var lengths []int
	for _, arg := range args {
		lengths = append(lengths, b.constantInt(b.build(arg), "a length"))
	}
	if i := slices.Index(lengths, -1); i >= 0 && size > 0 {
		lengths[i] = 1
		lengths[i] = size / max(ShapeOf(lengths...).Size(), 1)
	}
	shape := ShapeOf(lengths...)
	if min(shape.Rows, shape.Cols) < 1 {
		return b.fail("an array needs at least one element, and this would be %v", shape).shape
	}
	if float64(shape.Rows)*float64(shape.Cols) > float64(b.limit) {
		return b.tooLarge(shape).shape
	}
	return shape
}
