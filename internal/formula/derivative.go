package formula

import (
	"slices"
	"sync"
)

// Reverse-mode differentiation (Griewank and Walther, 2008). The adjoint of a node is the derivative of the
// objective in that node's value. It is itself a node, so a gradient is compiled like any other formula.

type differentiator struct {
	*graph
	active map[*node]bool // the nodes that depend on x
	// An adjoint may have fewer elements than its node, and then stands for its broadcast.
	adjoints map[*node]*node
	// masked are the nodes under a branch of where. Their derivatives may be NaN where the branch is not taken.
	masked map[*node]bool
}

// gradient returns the derivative of the scalar y in x.
func (g *graph) gradient(y, x *node) *node {
	d := &differentiator{g, map[*node]bool{x: true}, map[*node]*node{y: g.number(1)}, map[*node]bool{}}
	order := sorted(y)
	for _, n := range order {
		d.active[n] = n == x || slices.ContainsFunc(n.args, func(arg *node) bool { return d.active[arg] })
	}
	for _, n := range slices.Backward(order) {
		if d.adjoints[n] == nil || !d.active[n] {
			continue
		}
		g.at = n.place
		for i, arg := range n.args {
			if d.active[arg] {
				d.masked[arg] = d.masked[arg] || d.masked[n] || n.op == opWhere
				d.passDown(n, i)
			}
		}
	}
	return d.full(x)
}

// full is n's adjoint so far, in n's own shape.
func (d *differentiator) full(n *node) *node {
	if d.adjoints[n] == nil {
		return d.zeros(n.shape)
	}
	return d.broadcast(d.adjoints[n], n.shape)
}

// passDown adds n's share to the adjoint of its ith argument.
func (d *differentiator) passDown(n *node, i int) {
	arg := n.args[i]
	if n.op == opGather && i == 0 {
		d.adjoints[arg] = d.scatterAdd(d.full(arg), selection{n.window, n.args[1], n.shape}, d.full(n))
		return
	}
	switch share := d.share(n, i); {
	case share == nil:
	case d.adjoints[arg] == nil:
		d.adjoints[arg] = share
	default:
		d.adjoints[arg] = d.apply("+", d.adjoints[arg], share)
	}
}

// share is n's adjoint times the derivative of n in its ith argument, or nil if that is 0.
func (d *differentiator) share(n *node, i int) *node {
	arg, adjoint, zero := n.args[i], d.adjoints[n], d.number(0)
	switch {
	case n.op == opElementwise:
		partial := d.partial(n, i)
		if partial == nil {
			return nil
		}
		return d.sumBack(d.times(n, adjoint, partial), n.shape, arg.shape)
	case n.op == opWhere && i == 1:
		return d.sumBack(d.where(n.args[0], adjoint, zero), n.shape, arg.shape)
	case n.op == opWhere && i == 2:
		return d.sumBack(d.where(n.args[0], zero, adjoint), n.shape, arg.shape)
	case n.op == opBroadcast:
		return d.sumBack(adjoint, n.shape, arg.shape)
	case n.op == opReshape:
		return d.reshape(d.full(n), arg.shape)
	case n.op == opTranspose:
		return d.transpose(d.full(n))
	case n.op == opJoin:
		return d.gather(d.full(n), selection{fullWindow(arg.shape), d.number(float64(i * arg.shape.Size())), arg.shape})
	case n.op == opScatter && i == 0:
		return d.scatter(d.full(n), selection{n.window, n.args[1], n.args[2].shape}, zero)
	case n.op == opScatter && i == 2:
		return d.gather(d.full(n), selection{n.window, n.args[1], arg.shape})
	case n.op == opReduce:
		return d.shareOfReduction(n)
	case n.op == opDot:
		return d.times(n, adjoint, n.args[1-i])
	case n.op == opProduct || n.op == opProductT:
		return d.shareOfProduct(n, i)
	}
	return nil // an index or a condition
}

// times is the chain rule's product. Under a branch that is not taken it is 0, whatever the partial derivative.
func (d *differentiator) times(n, adjoint, partial *node) *node {
	product := d.apply("*", adjoint, partial)
	if d.masked[n] && partial.stage > constant {
		return d.where(adjoint, product, d.number(0))
	}
	return product
}

// sumBack sums a share over the axes along which an argument was broadcast to the result's shape.
func (d *differentiator) sumBack(share *node, result, arg Shape) *node {
	axis := 0
	switch {
	case arg.Size() == result.Size() && share.shape.Rank == 0:
		return share
	case arg.Size() == result.Size():
		return d.reshape(d.broadcast(share, result), arg)
	case arg.Size() == 1:
		axis = allAxes
	case arg.Cols == 1:
		axis = 1
	}
	return d.reshape(d.reduce("sum", d.broadcast(share, result), axis), arg)
}

// derivativeScripts holds the parsed derivatives of each elementwise op.
var derivativeScripts = sync.OnceValue(func() map[string][]*Script {
	scripts := map[string][]*Script{}
	for name, e := range elementwise {
		for _, text := range e.derivatives {
			script, _ := parse("", text, true) // the tests differentiate every op
			scripts[name] = append(scripts[name], script)
		}
	}
	return scripts
})

// partial is the derivative of an elementwise node in its ith argument, or nil if that is 0.
//
// At a tie of max or min, two sides that depend on x get half each. Against a constant the derivative is 0,
// as it is for the built-in hinge and absolute losses.
func (d *differentiator) partial(n *node, i int) *node {
	scripts := derivativeScripts()[n.name]
	if i >= len(scripts) {
		return nil
	}
	a, b, tie := n.args[0], n.args[len(n.args)-1], 0.0
	if d.active[a] && d.active[b] {
		tie = 0.5
	}
	rule := &builder{graph: d.graph, values: map[string]*node{"a": a, "b": b, "y": n, "tie": d.number(tie)}, keepsPlace: true}
	return rule.run(scripts[i])
}

// shareOfReduction splits the adjoint of a max or a min evenly among the elements that attain it.
func (d *differentiator) shareOfReduction(n *node) *node {
	switch n.name {
	case "sum":
		if d.adjoints[n].shape.Rank == 0 {
			return d.adjoints[n]
		}
		return d.alongside(n, d.full(n))
	case "max", "min":
		attains := d.apply("==", n.args[0], d.alongside(n, n))
		count := n.recipe
		count.name = "sum"
		return d.apply("*", attains, d.alongside(n, d.apply("/", d.full(n), d.add(count, attains))))
	}
	return nil
}

// shareOfProduct is for Y = M@X, whose shares are Ȳ@X.T and M.T@Ȳ.
func (d *differentiator) shareOfProduct(n *node, i int) *node {
	m, x, adjoint := n.args[0], n.args[1], d.full(n)
	transposed := n.op == opProductT
	if i == 1 {
		if !transposed {
			m = d.transpose(m)
		}
		return d.matmul(m, adjoint)
	}
	if transposed {
		x, adjoint = adjoint, x
	}
	if x.shape.Rank == 1 {
		return d.outer(adjoint, x)
	}
	return d.matmul(adjoint, d.transpose(x))
}
