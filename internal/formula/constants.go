package formula

import (
	"maps"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// ParseDefinitions reads lines that assign constants. It returns the names that they assign too.
func ParseDefinitions(part, text string, given Names) (s *Script, assigned []string, fault *Error) {
	if s, fault = parse(part, text, false); fault != nil {
		return nil, nil, fault
	}
	return s, s.assigned(), s.checkNames(given, nil, draws|setUp)
}

// ParseConstant reads lines of which the last is a constant. With maySolve they can call solve and load.
func ParseConstant(part, text string, given Names, maySolve bool) (*Script, *Error) {
	s, fault := parse(part, text, true)
	if fault != nil {
		return nil, fault
	}
	if maySolve {
		return s, s.checkNames(given, nil, draws|setUp)
	}
	return s, s.checkNames(given, nil, draws)
}

// Sources are where constants come from, besides their scope.
type Sources struct {
	Stream uint64 // of the draws
	Load   func(name string) (Value, error)
}

// Define computes a script of constants, and returns the scope with the names that it assigns.
func (s *Script) Define(scope Scope, from Sources) (Scope, *Error) {
	b, _ := s.evaluate(scope, from)
	wider := maps.Clone(scope)
	for name, n := range b.values {
		wider[name] = n.value
	}
	return wider, b.fault
}

// Vector computes a script's last line as a vector of finite numbers. Unless dim is 0, it has or fills that length.
func (s *Script) Vector(scope Scope, from Sources, dim int) ([]float64, *Error) {
	b, last := s.evaluate(scope, from)
	b.at = s.statements[len(s.statements)-1].value.place
	if last.shape.Rank == 2 {
		b.fail("%s must be a vector, and this is %v; flatten it with ravel", s.part, last.shape)
	}
	if dim > 0 {
		last = b.fill(last, ShapeOf(dim), "x")
	}
	numbers := b.numbers(last)
	for i, v := range numbers {
		if !kernel.Finite(v) {
			b.fail("%s must be finite, and its element %d is %v", s.part, i, v)
			break
		}
	}
	return slices.Clone(numbers), b.fault
}

// evaluate computes the statements one by one, so that a NaN is found on the line that makes it.
func (s *Script) evaluate(scope Scope, from Sources) (b *builder, last *node) {
	b = newBuilder(newGraph(0), scope)
	b.stream, b.load = from.Stream, from.Load
	for _, st := range s.statements {
		last = b.run(&Script{statements: []statement{st}})
		if st.target != nil {
			last = b.values[st.target.root().text]
		}
		if b.fault != nil {
			break
		}
		if isSparse(last) {
			byRows(last)
			continue
		}
		if slices.ContainsFunc(b.numbers(last), math.IsNaN) {
			b.at = st.value.place
			b.fail("this gives NaN")
		}
		// Later lines see only the numbers, and what led to them can be freed.
		last.args, last.op, b.results = nil, opConstant, nil
		clear(b.nodes)
	}
	return b, last
}
