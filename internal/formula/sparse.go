package formula

import "richex/internal/numeric/matrix"

// Sparse data is a constant without numbers. Products and indices read it as it is (compile_product.go,
// compile_index.go), and the operations here keep it sparse. Any other writes it out.

// isSparse reports whether n is sparse data, or its transpose.
func isSparse(n *node) bool {
	return n.value.sparse != nil || n.op == opTranspose && isSparse(n.args[0])
}

// byRows returns the compressed rows of a node that isSparse. A transpose is copied, once.
func byRows(n *node) *matrix.Sparse {
	if n.value.sparse == nil {
		n.value = Data(byRows(n.args[0]).Transpose(), nil)
	}
	return n.value.sparse
}

func (g *graph) isPositive(n *node) bool {
	return n.stage == constant && n.shape.Rank == 0 && g.numbers(n)[0] > 0
}

// mapSparse applies abs, or a positive power, which leave the zeros as they are.
func (g *graph) mapSparse(a *matrix.Sparse, name string, power *node) *node {
	mapped, exponent := *a, 0.0
	if name == "^" {
		exponent = g.numbers(power)[0]
	}
	mapped.Values = make([]float64, len(a.Values))
	for e, v := range a.Values {
		mapped.Values[e] = elementwise[name].onNumbers(v, exponent)
	}
	return g.constant(Data(&mapped, nil))
}

// sumSparse is a product with ones.
func (g *graph) sumSparse(n *node, axis int) *node {
	if axis == 0 {
		n = g.transpose(n)
	}
	sums := g.matmul(n, g.broadcast(g.number(1), ShapeOf(n.shape.Cols)))
	if axis == allAxes {
		return g.reduce("sum", sums, axis)
	}
	return sums
}
