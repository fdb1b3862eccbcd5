package formula

import (
	"math"

	"richex/internal/numeric/kernel"
)

// A term is a scalar factor times an array. The kernels take factors for free, so the product is left to the
// instruction that reads it: a·x + b·y is one pass. A nil factor is 1.
type term struct{ factor, array *node }

// term takes the factors out of an operand. A constant or a named value stays whole, and is rounded as NumPy rounds it.
func (c *compiler) term(n *node) term {
	if n.named {
		return term{nil, n}
	}
	return c.factorise(n)
}

func (c *compiler) factorise(n *node) term {
	if n.op != opElementwise || n.shape.Rank == 0 || n.stage == constant {
		return term{nil, n}
	}
	t, known := c.terms[n]
	if known {
		return t
	}
	first, last := n.args[0], n.args[len(n.args)-1]
	switch {
	case n.name == negate:
		t = c.negated(c.term(first))
	case n.name == "*" && first.shape.Rank == 0:
		t = c.scaled(first, c.term(last))
	case n.name == "*" && last.shape.Rank == 0:
		t = c.scaled(last, c.term(first))
	case n.name == "/" && last.shape.Rank == 0 && n.named: // 49·(1/49) is not 1, and a tiny divisor has no reciprocal
		t = term{nil, n}
	case n.name == "/" && last.shape.Rank == 0:
		t = c.term(first)
		t.factor = c.factors("/", t.factor, last)
	case n.name == "*" || n.name == "/":
		t = c.pair(n.name, c.term(first), c.term(last))
	case n.name == "^" && c.is(last, 2):
		t = c.pair("*", c.term(first), c.term(first))
	default:
		t = term{nil, n}
	}
	c.terms[n] = t
	return t
}

// factors multiplies or divides two factors.
func (c *compiler) factors(operator string, a, b *node) *node {
	if b == nil {
		return a
	}
	return c.apply(operator, c.orOne(a), b)
}

func (c *compiler) orOne(factor *node) *node {
	if factor == nil {
		return c.number(1)
	}
	return factor
}

func (c *compiler) negated(t term) term { return term{c.apply(negate, c.orOne(t.factor)), t.array} }

func (c *compiler) scaled(factor *node, t term) term {
	return term{c.factors("*", factor, t.factor), t.array}
}

// pair is the product or the quotient of two terms.
func (c *compiler) pair(operator string, a, b term) term {
	return term{c.factors(operator, a.factor, b.factor), c.apply(operator, a.array, b.array)}
}

func (c *compiler) elementwise(n *node) *register {
	first, last := n.args[0], n.args[len(n.args)-1]
	onNumbers, onSlices := elementwise[n.name].onNumbers, elementwise[n.name].slices()
	switch t := c.factorise(n); {
	case t.factor != nil:
		return c.affine(n, t, c.number(0))
	case t.array != n:
		return c.like(t.array, n)
	case n.shape.Rank == 0 || n.stage == constant:
	case n.name == "+" || n.name == "-":
		return c.sum(n, first, last)
	case n.name == "sqrt":
		return c.root(n, c.term(first))
	case n.name == "^" && last.stage == constant && last.shape.Rank == 0 && math.Abs(c.numbers(last)[0]) <= fewFactors:
		onSlices = powerOnSlices(c.numbers(last)[0])
	}
	dst, a, b := c.result(n), c.like(first, n), c.like(last, n)
	in := instruction{dst: dst, args: []*register{a, b}, inPlace: 2, run: func(m *Machine) { onSlices(m.at(dst), m.at(a), m.at(b)) }}
	if dst.length() == 1 {
		in.run = func(m *Machine) { m.at(dst)[0] = onNumbers(m.at(a)[0], m.at(b)[0]) }
	}
	return c.emit(in)
}

// sum emits n = left ± right.
func (c *compiler) sum(n, left, right *node) *register {
	if right.shape.Rank == 0 && n.name == "-" {
		return c.affine(n, c.term(left), c.apply(negate, right))
	}
	if right.shape.Rank == 0 {
		return c.affine(n, c.term(left), right)
	}
	a, b := c.term(left), c.term(right)
	if n.name == "-" {
		b = c.negated(b)
	}
	if left.shape.Rank == 0 {
		return c.affine(n, b, left)
	}
	if a.factor == nil { // Combine does not round its first product
		a, b = b, a
	}
	dst, x, y := c.result(n), c.like(a.array, n), c.like(b.array, n)
	p, q := c.lanes(c.orOne(a.factor)), c.lanes(c.orOne(b.factor))
	return c.emit(instruction{dst: dst, args: []*register{x, y, p, q}, inPlace: 2, run: func(m *Machine) {
		kernel.Combine(m.at(dst), m.lanes(p), m.at(x), m.lanes(q), m.at(y))
	}})
}

// affine emits n = t + shift, for a scalar shift.
func (c *compiler) affine(n *node, t term, shift *node) *register {
	dst, x, p, q := c.result(n), c.like(t.array, n), c.lanes(c.orOne(t.factor)), c.lanes(shift)
	return c.emit(instruction{dst: dst, args: []*register{x, p, q}, inPlace: 1, run: func(m *Machine) {
		kernel.Affine(m.at(dst), m.lanes(p), m.at(x), m.lanes(q))
	}})
}

// root emits n = √t.
func (c *compiler) root(n *node, t term) *register {
	dst, x, p := c.result(n), c.like(t.array, n), c.lanes(c.orOne(t.factor))
	return c.emit(instruction{dst: dst, args: []*register{x, p}, inPlace: 1, run: func(m *Machine) {
		kernel.Root(m.at(dst), m.lanes(p), m.at(x))
	}})
}
