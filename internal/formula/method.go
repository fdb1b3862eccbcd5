package formula

import (
	"slices"

	"richex/internal/system/parallel"
)

// A Method is an iteration: the lines of start run once, and those of update for k = 1, 2, …
// A name is 0 until a line assigns it, and keeps its value from step to step.
type Method struct {
	start, update *Script
	own           []string // the names that start at 0
}

// ParseMethod reads a method, and checks its names. It may always read x and k.
func ParseMethod(start, update string, given Names) (f *Method, fault *Error) {
	f = &Method{}
	if f.start, fault = parse("start", start, false); fault != nil {
		return nil, fault
	}
	if f.update, fault = parse("update", update, false); fault != nil {
		return nil, fault
	}
	given.Fixed, given.Defined = append(slices.Clone(given.Fixed), "k"), append(slices.Clone(given.Defined), "x")
	f.own = slices.DeleteFunc(slices.Concat(f.start.assigned(), f.update.assigned()), func(name string) bool {
		return slices.Contains(given.Defined, name)
	})
	for _, s := range []*Script{f.start, f.update} {
		if fault = s.checkNames(given, f.own, draws|problemCalls); fault != nil {
			return nil, fault
		}
	}
	if fault = f.checkHiddenData(given); fault != nil {
		return nil, fault
	}
	if !f.update.changes("x") {
		return nil, &Error{Part: "update", Line: 1, Column: 1, Text: "x = …", Cause: "no line assigns x, so the iterate would never move"}
	}
	return f, nil
}

// checkHiddenData refuses a start such as `b = b - mean(b)`. It means the data's b, and would get 0.
func (f *Method) checkHiddenData(given Names) (fault *Error) {
	hidden := slices.DeleteFunc([]string{"A", "b"}, func(name string) bool {
		return !slices.Contains(given.Offered, name) || !slices.Contains(f.own, name)
	})
	for _, st := range f.start.statements {
		st.value.walk(func(e *expression) {
			if fault == nil && e.kind == nameExpression && slices.Contains(hidden, e.text) {
				fault = e.fault("this run assigns %s, so here it is 0, and not the data's; give the run's own another name", e.text)
			}
		})
		hidden = slices.DeleteFunc(hidden, func(name string) bool { return name == st.target.root().text })
	}
	return fault
}

// Reads reports whether the method reads a given name.
func (f *Method) Reads(name string) bool {
	return !slices.Contains(f.own, name) && (f.start.Reads(name) || f.update.Reads(name))
}

// Calls reports whether the method calls a function.
func (f *Method) Calls(name string) bool {
	return f.start.mentions(callExpression, name) || f.update.mentions(callExpression, name)
}

// Draws reports whether the method draws random numbers.
func (f *Method) Draws() bool { return f.start.Draws() || f.update.Draws() }

// A Setting is what a method is compiled for.
type Setting struct {
	Dim       int
	Constants Scope
	// Inputs are the scalars that each machine is given. One is true if it may differ among a panel's trajectories.
	Inputs map[string]bool
	// Width is 1 for a lone trajectory, and kernel.Width for a panel.
	Width int
	// SharedDraws says that all of a panel's trajectories have one stream.
	// What follows from the draws alone is then computed once for all of them.
	SharedDraws bool
	// NoPenalty says that prox(y, t) is y, so that a step need not call it.
	NoPenalty bool
}

// Compile checks the method's shapes, and returns its program.
func (f *Method) Compile(s Setting) (*Program, *Error) {
	u := f.unroll(s)
	if u.fault != nil {
		return nil, u.fault
	}
	return u.loop().compile(s.Width)
}

func (l loop) compile(width int) (*Program, *Error) {
	c := newCompiler(l.graph, width)
	c.lazy = true
	for name, n := range l.inputs {
		c.inputs[name] = c.compile(n)
	}
	var variables []*register
	for _, n := range l.variables {
		variables = append(variables, c.compile(n))
	}
	compileBlock := func(b body) ([]instruction, []assignment) {
		var assignments []assignment
		mark := len(c.cacheOrder)
		for _, result := range b.results { // in order, so that an array is read before a line overwrites it
			if result.stage == stepwise {
				c.compile(result)
			}
		}
		for i, value := range b.values {
			c.current = value
			assignments = append(assignments, assignment{variables[i], c.like(value, l.variables[i])})
		}
		assignments = c.ownValues(assignments)
		c.dropCachedSince(mark)
		code := c.code
		c.code = nil
		return code, assignments
	}
	start, afterStart := compileBlock(l.start)
	update, afterUpdate := compileBlock(l.update)
	if c.fault != nil {
		return nil, c.fault
	}
	return c.link(variables, start, update, afterStart, afterUpdate), nil
}

// A Launch is what sets one machine apart from another.
type Launch struct {
	Problem Problem
	X0      []float64            // of one trajectory; all start there
	Inputs  map[string][]float64 // those of the setting, for each trajectory
	Streams Streams
}

// NewMachine sets a machine at x₀, and runs the start.
func (p *Program) NewMachine(pool *parallel.Pool, l Launch) (*Machine, *Error) {
	m := p.newMachine()
	m.launch(pool, l)
	return m, m.fault
}

// NewTracer is NewMachine for finding out where a NaN arises.
func (p *Program) NewTracer(pool *parallel.Pool, l Launch) (*Machine, *Tracer) {
	m := p.newMachine()
	tracer := m.trace()
	m.launch(pool, l)
	return m, tracer
}

func (m *Machine) launch(pool *parallel.Pool, l Launch) {
	m.problem, m.streams = l.Problem, l.Streams
	for j, v := range l.X0 {
		trajectories := len(m.X()) / len(l.X0)
		for t := range trajectories {
			m.X()[j*trajectories+t] = v
		}
	}
	for name, r := range m.program.inputs {
		copy(m.at(r), l.Inputs[name])
	}
	m.Begin(pool)
	defer m.End()
	m.run(&m.program.setUp)
}
