package formula

import (
	"maps"
	"slices"
)

// An unrolled method is the graph of its start and of one step.
type unrolled struct {
	*graph
	inputs        map[string]*node
	start, update *builder
	// variables are the values that a step reads from the step before, by name.
	variables map[string]*node
}

// unroll finds the variables' shapes. A name that starts as a scalar takes the shape that a step gives it,
// which may change that of others. So the step is built again until it ends with the shapes that it began with.
func (f *Method) unroll(s Setting) *unrolled {
	u := &unrolled{graph: newGraph(s.Dim), inputs: map[string]*node{}}
	u.at = place{f.update, 1, 1}
	x := u.input("x", ShapeOf(s.Dim), stepwise, true)
	u.variables, u.inputs["k"] = map[string]*node{"x": x}, u.input("k", scalarShape, stepwise, false)
	for name, varies := range s.Inputs {
		u.inputs[name] = u.input(name, scalarShape, invariant, varies)
	}
	shapedLikeX := map[string]bool{}
	builderOf := func(sites int, unassigned func(string) *node) *builder {
		return &builder{
			graph: u.graph, values: map[string]*node{"x": x}, unassigned: unassigned,
			sites: sites, drawStage: stepwise, drawsDiffer: !s.SharedDraws, dim: s.Dim, noPenalty: s.NoPenalty, shapedLikeX: shapedLikeX,
		}
	}
	given := func(name string) *node {
		switch {
		case slices.Contains(f.own, name):
			return u.number(0)
		case u.inputs[name] != nil:
			return u.inputs[name]
		}
		return u.given(s.Constants, name)
	}
	for {
		u.fault = nil // one from an earlier pass may come from a shape that had not settled
		known := len(shapedLikeX)
		u.start = builderOf(0, given)
		u.start.run(f.start)
		u.update = builderOf(f.start.calls, func(name string) *node { return u.carried(name, f.update.changes(name)) })
		u.update.run(f.update)
		grew := u.widen(f.update)
		if !grew && len(shapedLikeX) == known {
			return u
		}
	}
}

// carried is a name's value as a step begins.
func (u *unrolled) carried(name string, changes bool) *node {
	first := u.start.lookUp(name)
	if !changes && (first.stage < stepwise || name == "k") {
		return first
	}
	if u.variables[name] == nil {
		u.variables[name] = u.input(name, first.shape, stepwise, first.varies)
	}
	return u.variables[name]
}

// widen makes each variable hold both its first value and the one that a step gives it. It reports whether any changed.
func (u *unrolled) widen(update *Script) (changed bool) {
	for _, name := range slices.Sorted(maps.Keys(u.variables)) {
		for _, value := range []*node{u.start.lookUp(name), u.update.lookUp(name)} {
			v := u.variables[name]
			shape := v.shape
			if shape.fills(value.shape) && (value.shape.Size() > shape.Size() || value.shape.Rank > shape.Rank) {
				shape = value.shape
			}
			if !value.shape.fills(shape) {
				u.at = update.lastAssignment(name)
				u.fail("%s is %v when a step begins, and %v when it ends; give it its shape under start", name, shape, value.shape)
			}
			if shape != v.shape || value.varies && !v.varies {
				u.variables[name], changed = u.input(name, shape, stepwise, v.varies || value.varies), true
			}
		}
	}
	return changed
}

// A loop is the nodes that a method's program computes.
type loop struct {
	*graph
	inputs        map[string]*node
	variables     []*node // x first
	start, update body
}

// A body is the nodes of a script.
type body struct {
	results []*node // of its statements, in order
	values  []*node // of the loop's variables, at its end
}

func (u *unrolled) loop() loop {
	l := loop{graph: u.graph, inputs: u.inputs, start: body{results: u.start.results}, update: body{results: u.update.results}}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(u.variables)), func(name string) bool { return name == "x" })
	for _, name := range append([]string{"x"}, others...) {
		l.variables = append(l.variables, u.variables[name])
		l.start.values = append(l.start.values, u.start.lookUp(name))
		l.update.values = append(l.update.values, u.update.lookUp(name))
	}
	return l
}

func (s *Script) lastAssignment(name string) place {
	at := place{s, 1, 1}
	for _, st := range s.statements {
		if st.target.root().text == name {
			at = st.target.root().place
		}
	}
	return at
}
