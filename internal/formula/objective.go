package formula

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// ParseObjective reads lines of which the last is f(x).
func ParseObjective(text string, given Names) (*Script, *Error) {
	s, fault := parse("objective", text, true)
	if fault != nil {
		return nil, fault
	}
	given.Defined = append(slices.Clone(given.Defined), "x")
	if fault = s.checkNames(given, nil, 0); fault == nil && !s.Reads("x") {
		fault = s.statements[len(s.statements)-1].value.fault("the objective does not read x")
	}
	return s, fault
}

// A Request says what to compile of an objective.
type Request struct {
	Gradient bool // or else the value
	Width    int
	// Batch is how many rows of A and b a call reads, or 0 for all. With SharedRows, a panel's lanes read the same.
	Batch      int
	SharedRows bool
}

// The variables of an objective's program.
const (
	pointVariable = iota
	resultVariable
	rowsVariable
)

// buildObjective returns the objective's graph, with the nodes of its variables.
func (s *Script) buildObjective(scope Scope, dim int, r Request) (b *builder, f *node, variables []*node) {
	b = newBuilder(newGraph(dim), scope)
	b.at = place{s, 1, 1}
	x := b.input("x", ShapeOf(dim), stepwise, true)
	rows := b.input("rows", ShapeOf(max(r.Batch, 1)), stepwise, !r.SharedRows)
	b.values["x"] = x
	if r.Batch > 0 {
		b.values["A"], b.values["b"] = b.pickRows(b.lookUp("A"), rows), b.pickRows(b.lookUp("b"), rows)
	}
	f = b.run(s)
	b.at = s.statements[len(s.statements)-1].value.place
	if f.shape.Size() > 1 {
		f = b.fail("the objective must be a number, and this is %v; add it up with sum or mean", f.shape)
	}
	result := b.input("result", scalarShape, stepwise, true)
	if r.Gradient {
		result.shape = x.shape
	}
	return b, b.reshape(f, scalarShape), []*node{pointVariable: x, resultVariable: result, rowsVariable: rows}
}

// Compile checks an objective's shapes, and returns the program of its value or its gradient.
func (s *Script) Compile(scope Scope, dim int, r Request) (*Program, *Error) {
	if r.Batch > 0 {
		if fault := s.checkBatchable(scope, dim); fault != nil {
			return nil, fault
		}
	}
	b, result, nodes := s.buildObjective(scope, dim, r)
	if b.fault == nil && r.Gradient {
		result = b.gradient(result, nodes[pointVariable])
	}
	if b.fault != nil {
		return nil, b.fault
	}
	c := newCompiler(b.graph, r.Width)
	var variables []*register
	for _, n := range nodes {
		variables = append(variables, c.compile(n))
	}
	c.current = result
	assignments := c.ownValues([]assignment{{variables[resultVariable], c.like(result, nodes[resultVariable])}})
	if c.fault != nil {
		return nil, c.fault
	}
	return c.link(variables, nil, c.code, nil, assignments), nil
}

// checkBatchable refuses an array that has a value for every row, beside A and b. It tries a batch whose length is
// that of nothing else, since one of a single row, or of all, would broadcast against such an array.
func (s *Script) checkBatchable(scope Scope, dim int) *Error {
	b, _, _ := s.buildObjective(scope, dim, Request{Batch: scope["b"].Shape.Size() + dim + 1})
	if b.fault != nil {
		b.fault.Cause = "with batch, A and b are the drawn rows, and no other array can have a value for each row"
	}
	return b.fault
}

// A Function computes an objective's value or gradient. It is for one goroutine.
type Function struct{ m *Machine }

// NewFunction takes the program of an objective.
func (p *Program) NewFunction() *Function {
	m := p.newMachine()
	m.launch(nil, Launch{})
	return &Function{m}
}

// Rows is where the caller puts a batch's rows before each call: for each draw, one for all lanes or one for each.
func (f *Function) Rows() []float64 { return f.m.at(f.m.program.variables[rowsVariable]) }

// Call sets dst to the result at x. If a computed index is bad, the result is NaN.
func (f *Function) Call(pool *parallel.Pool, dst, x []float64) {
	m := f.m
	copy(m.X(), x)
	m.Begin(pool)
	m.fault = nil
	m.run(&m.program.update)
	copy(dst, m.at(m.program.variables[resultVariable]))
	m.End()
	if m.fault != nil {
		kernel.Affine(dst, kernel.One, dst, kernel.Splat(math.NaN()))
	}
}

// Explain says why an objective's program of width 1 gives no finite result at x, or is nil if it gives one.
func (p *Program) Explain(x []float64) *Origin {
	f := p.NewFunction()
	tracer := f.m.trace()
	f.Call(nil, nil, x)
	if f.m.fault != nil {
		return &Origin{Error: f.m.fault}
	}
	return tracer.origins[p.variables[resultVariable].slot][0]
}
