package formula

import (
	"slices"
	"strings"
)

// Linear reports whether every vector is a sum of multiples of gradients and of x₀, with factors that do not
// depend on any vector. Only then does the iteration stay the same under a linear change of coordinates.
// The scalars are the given names that it may read.
func (f *Method) Linear(scalars []string) bool {
	s := Setting{Dim: 2, Inputs: map[string]bool{}} // a linear method does not depend on the dimension
	for _, name := range scalars {
		s.Inputs[name] = true
	}
	readsMore := func(e *expression) bool {
		return e.kind == nameExpression && !slices.Contains(slices.Concat(scalars, f.own, []string{"x", "k"}), e.text)
	}
	if f.start.has(readsMore) || f.update.has(readsMore) {
		return false
	}
	u := f.unroll(s)
	roots := slices.Concat(u.start.results, u.update.results)
	for name, v := range u.variables {
		roots = append(roots, u.broadcast(u.start.lookUp(name), v.shape), u.broadcast(u.update.lookUp(name), v.shape))
	}
	return u.fault == nil && !slices.ContainsFunc(sorted(roots...), func(n *node) bool { return !u.linear(n) })
}

// linearForms are the operations that keep vectors linear, with v for a vector argument and s for a scalar.
var linearForms = []string{negate + " v", "+ vv", "- vv", "* sv", "* vs", "/ vs", "grad v", "fullgrad v", "prox vs"}

func (g *graph) linear(n *node) bool {
	var ranks string // of the arguments
	for _, arg := range n.args {
		ranks += []string{"s", "v", "m"}[arg.shape.Rank]
	}
	switch {
	case n.op == opInput:
		return true
	case n.shape.Rank == 0:
		return strings.Trim(ranks, "s") == ""
	case n.op == opWhere:
		return ranks == "svv"
	case n.op == opBroadcast: // a name that starts at 0
		return n.args[0] == g.number(0) && !n.named
	}
	return slices.Contains(linearForms, n.name+" "+ranks)
}
