package formula

import (
	"cmp"
	"strings"
)

// A privilege lets a script call some functions that others may not.
type privilege int

const (
	draws        privilege = 1 << iota
	setUp                  // too slow for a step, or reads files
	problemCalls           // grad and the like
)

func (p privilege) where() string {
	return map[privilege]string{draws: "a run and for define", setUp: "define and solution", problemCalls: "a run"}[p]
}

// A function says how it is written, and builds the node of a call.
type function struct {
	usage        string // its arguments, for a message
	fewest, most int    // arguments
	takesAxis    bool
	needs        privilege
	build        func(b *builder, call *expression) *node
}

var functions map[string]function

// The table is made here because its entries refer to it, through the builder.
func init() {
	functions = map[string]function{
		"where":   ofValues("c, a, b", func(b *builder, v []*node) *node { return b.where(v[0], v[1], v[2]) }),
		"clip":    ofValues("a, low, high", func(b *builder, v []*node) *node { return b.apply("min", b.apply("max", v[0], v[1]), v[2]) }),
		"sign":    ofValues("a", func(b *builder, v []*node) *node { return b.apply(order, v[0], b.number(0)) }),
		"maximum": ofValues("a, b", func(b *builder, v []*node) *node { return b.apply("max", v...) }),
		"minimum": ofValues("a, b", func(b *builder, v []*node) *node { return b.apply("min", v...) }),
		"outer":   ofValues("a, b", func(b *builder, v []*node) *node { return b.outer(v[0], v[1]) }),
		"ravel":   ofValues("a", func(b *builder, v []*node) *node { return b.ravel(v[0]) }),
		"diag":    ofValues("a", (*builder).diag),
		"dot":     {usage: "a, b", fewest: 2, most: 2, build: (*builder).dot},
		"norm":    {usage: "a, axis=…", fewest: 1, most: 1, takesAxis: true, build: (*builder).norm},

		"sum":       reduction(func(b *builder, a *node, axis int) *node { return b.reduce("sum", a, axis) }),
		"argmax":    reduction(func(b *builder, a *node, axis int) *node { return b.reduce("argmax", a, axis) }),
		"argmin":    reduction(func(b *builder, a *node, axis int) *node { return b.reduce("argmin", a, axis) }),
		"mean":      reduction((*builder).mean),
		"logsumexp": reduction((*builder).logSumExp),
		"max":       {usage: "a, b) or max(a, axis=…", fewest: 1, most: 2, takesAxis: true, build: (*builder).extreme},
		"min":       {usage: "a, b) or min(a, axis=…", fewest: 1, most: 2, takesAxis: true, build: (*builder).extreme},

		"zeros":    filledWith(0),
		"ones":     filledWith(1),
		"eye":      {usage: "n", fewest: 1, most: 1, build: (*builder).eye},
		"arange":   {usage: "from, to, stride", fewest: 1, most: 3, build: (*builder).arange},
		"linspace": {usage: "from, to, points", fewest: 3, most: 3, build: (*builder).linspace},
		"reshape":  {usage: "a, (rows, columns)", fewest: 2, most: 2, build: (*builder).reshapeCall},

		"rand":    {usage: "rows, columns", most: 2, needs: draws, build: (*builder).drawArray},
		"randn":   {usage: "rows, columns", most: 2, needs: draws, build: (*builder).drawArray},
		"randint": {usage: "n", fewest: 1, most: 1, needs: draws, build: (*builder).drawIndex},
		"choice":  {usage: "p", fewest: 1, most: 1, needs: draws, build: (*builder).drawIndex},

		"solve": {usage: "M, v", fewest: 2, most: 2, needs: setUp, build: (*builder).solve},
		"load":  {usage: `"file"`, fewest: 1, most: 1, needs: setUp, build: (*builder).loadFile},

		"grad":     ofProblem("y"),
		"fullgrad": ofProblem("y"),
		"f":        ofProblem("y"),
		"prox":     ofProblem("y, t"),
		"vertex":   ofProblem("g"),
	}
	for name, e := range elementwise {
		if e.isFunction {
			functions[name] = ofValues("a", func(b *builder, v []*node) *node { return b.apply(name, v...) })
		}
	}
}

// ofValues is a function with a fixed number of arguments, all of which are plain values.
func ofValues(usage string, build func(b *builder, args []*node) *node) function {
	count := strings.Count(usage, ",") + 1
	return function{usage: usage, fewest: count, most: count, build: func(b *builder, call *expression) *node {
		return build(b, b.buildAll(call.args))
	}}
}

// reduction is a function of an array and an axis, which may also be its second argument.
func reduction(reduce func(b *builder, a *node, axis int) *node) function {
	return function{usage: "a, axis=…", fewest: 1, most: 2, takesAxis: true, build: func(b *builder, call *expression) *node {
		a, axis := b.build(call.args[0]), call.axis
		if len(call.args) == 2 && axis != nil {
			return b.fail("the axis is given twice")
		} else if len(call.args) == 2 {
			axis = call.args[1]
		}
		return reduce(b, a, b.axis(axis, a))
	}}
}

// axis reads that of a reduction of a. A negative one counts from the last.
func (b *builder) axis(e *expression, a *node) int {
	if e == nil {
		return allAxes
	}
	axis, rank := b.constantInt(b.build(e), "an axis"), a.shape.Rank
	if axis < -rank || axis >= rank {
		b.fail("%v has no axis %d", a.shape, axis)
		return allAxes
	}
	return (axis + rank) % rank
}

func (b *builder) mean(a *node, axis int) *node {
	sum := b.reduce("sum", a, axis)
	return b.apply("/", sum, b.number(float64(a.shape.Size()/sum.shape.Size())))
}

// logSumExp is s + log Σ exp(a − s), for a shift s near the largest term, so that nothing overflows.
func (b *builder) logSumExp(a *node, axis int) *node {
	largest := b.reduce("max", a, axis)
	shift := b.apply(finiteShift, largest)
	terms := b.apply("exp", b.apply("-", a, b.alongside(largest, shift)))
	return b.apply("+", shift, b.apply("log", b.reduce("sum", terms, axis)))
}

// extreme is max or min: of two values element by element, or of one along an axis.
func (b *builder) extreme(call *expression) *node {
	args := b.buildAll(call.args)
	switch {
	case len(args) == 1:
		return b.reduce(call.text, args[0], b.axis(call.axis, args[0]))
	case call.axis != nil:
		return b.fail("%s of two values takes no axis", call.text)
	}
	return b.apply(call.text, args...)
}

func (b *builder) dot(call *expression) *node {
	left, right := b.arrayArgument(call, call.args[0]), b.arrayArgument(call, call.args[1])
	return b.matmul(left, right)
}

func (b *builder) norm(call *expression) *node {
	a := b.arrayArgument(call, call.args[0])
	if axis := b.axis(call.axis, a); a.shape.Rank == 2 && axis != allAxes {
		return b.apply("sqrt", b.reduce("sum", b.apply("^", a, b.number(2)), axis))
	}
	return b.apply("sqrt", b.matmul(b.ravel(a), b.ravel(a)))
}

// diag is the diagonal of a matrix, or the matrix with a given diagonal.
func (b *builder) diag(args []*node) *node {
	switch a := args[0]; a.shape.Rank {
	case 0:
		return b.fail("diag needs a vector or a matrix, and this is a scalar")
	case 1:
		zeros := b.zeros(ShapeOf(a.shape.Cols, a.shape.Cols))
		return b.scatter(zeros, b.diagonal(zeros.shape), a)
	default:
		return b.gather(a, b.diagonal(a.shape))
	}
}

func (b *builder) draw(call *expression, shape Shape, args ...*node) *node {
	n := &node{
		recipe: recipe{op: opDraw, name: call.text, shape: shape, site: b.sites + call.site},
		args:   args, place: call.place, stage: b.drawStage, varies: b.drawsDiffer,
	}
	for _, arg := range args {
		n.varies = n.varies || arg.varies
	}
	return n
}

func (b *builder) drawArray(call *expression) *node { return b.draw(call, b.shape(call.args, 0)) }

func (b *builder) drawIndex(call *expression) *node {
	arg := b.build(call.args[0])
	switch {
	case call.text == "randint" && arg.shape.Rank != 0:
		return b.fail("randint needs a number, and this is %v", arg.shape)
	case call.text == "choice" && arg.shape.Rank != 1:
		return b.fail("choice needs a vector of weights, and this is %v", arg.shape)
	case call.text == "choice":
		arg = b.cumulate(arg)
	}
	return b.draw(call, scalarShape, arg)
}

func (b *builder) solve(call *expression) *node {
	m, v := b.build(call.args[0]), b.build(call.args[1])
	if m.shape.Rank != 2 || m.shape.Rows != m.shape.Cols || v.shape.Rank == 0 || v.shape.lengths()[0] != m.shape.Rows {
		return b.fail("solve needs a square matrix and a right side with as many rows, and these are %v and %v", m.shape, v.shape)
	}
	return b.add(recipe{op: opSolve, shape: v.shape}, m, v)
}

func (b *builder) loadFile(call *expression) *node {
	if call.args[0].kind != quotedExpression {
		return b.fail(`write it as load("file")`)
	}
	value, err := b.load(call.args[0].text)
	if err = cmp.Or(err, b.reserve(value.Shape.Size())); err != nil {
		return b.fail("%v", err)
	}
	return b.constant(value)
}

// ofProblem is a function that the problem answers. Its first argument is a point, which a scalar fills.
func ofProblem(usage string) function {
	count := strings.Count(usage, ",") + 1
	return function{usage: usage, fewest: count, most: count, needs: problemCalls, build: (*builder).askProblem}
}

func (b *builder) askProblem(call *expression) *node {
	var args []*node
	if call.text == "vertex" {
		args = []*node{b.arrayArgument(call, call.args[0])}
	} else {
		args = b.buildAll(call.args)
	}
	shape := ShapeOf(b.dim)
	args[0] = b.fill(args[0], shape, "the argument of "+call.text)
	if call.text == "prox" && args[1].shape.Rank > 0 {
		b.at = call.args[1].place
		args[1] = b.fail("the step of prox must be a scalar, and this is %v", args[1].shape)
	}
	if call.text == "prox" && b.noPenalty {
		return args[0]
	}
	if call.text == "f" {
		shape = scalarShape
	}
	return &node{recipe: recipe{op: opProblem, name: call.text, shape: shape}, args: args, place: call.place, stage: stepwise, varies: true}
}
