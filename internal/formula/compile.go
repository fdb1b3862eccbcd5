package formula

import (
	"errors"
	"slices"

	"richex/internal/numeric/kernel"
)

// A register holds one node's numbers. Element i of trajectory t is at i·width + t.
// The width is 1 if all the trajectories have the same value, and else kernel.Width.
type register struct {
	size, width int
	stage       stage
	numbers     []float64 // of a constant
	view        bool      // it points into another register, and has no memory of its own
	slot        int       // where a machine keeps it
}

func (r *register) length() int { return r.size * r.width }

// An instruction computes one register from others.
type instruction struct {
	run  func(m *Machine)
	dst  *register // nil if it only steers the machine
	args []*register
	// inPlace is how many of the args, from the first on, may share their memory with dst.
	inPlace int
	scratch *register // or nil
	of      *node     // which it helps to compute
}

// A compiler turns nodes into instructions. It runs those of constants at once.
type compiler struct {
	*graph
	width  int  // of a value that varies
	lazy   bool // a scalar condition skips a branch. An objective's branches share nodes, which would be compiled in each
	failed bool

	registers  map[registerKey]*register
	cacheOrder []registerKey // in order
	terms      map[*node]term
	inputs     map[string]*register
	current    *node

	folder   *Machine      // its slots are the constants
	prologue []instruction // of the invariants
	code     []instruction
}

// A registerKey names a node's register, or its copy with a number for each lane.
type registerKey struct {
	node  *node
	lanes bool
}

func newCompiler(g *graph, width int) *compiler {
	return &compiler{
		graph: g, width: width, registers: map[registerKey]*register{}, terms: map[*node]term{}, inputs: map[string]*register{},
		folder: &Machine{width: 1, live: 1, streams: Streams{g.stream}},
	}
}

func (c *compiler) widthOf(n *node) int {
	if n.varies {
		return c.width
	}
	return 1
}

// compile returns n's register, after emitting whatever it still needs.
func (c *compiler) compile(n *node) *register {
	return c.cached(registerKey{node: n}, func() *register {
		if n.value.Numbers != nil {
			return c.constantRegister(n.value.Numbers)
		}
		outer, outerPlace := c.current, c.at
		c.current, c.at = n, n.place
		defer func() { c.current, c.at = outer, outerPlace }()
		if n.shape.Size() > c.limit {
			c.abandon(c.sizeFault(n.shape, slices.ContainsFunc(sorted(n), isSparse)))
			return c.constantRegister([]float64{1})
		}
		r := c.operation(n)
		if n.stage == constant && !c.failed {
			n.value.Shape, n.value.Numbers = n.shape, r.numbers
		}
		return r
	})
}

// cached returns the register under a key, and emits it the first time.
func (c *compiler) cached(key registerKey, emit func() *register) *register {
	if c.registers[key] == nil {
		c.registers[key] = emit()
		c.cacheOrder = append(c.cacheOrder, key)
	}
	return c.registers[key]
}

// abandon reports a fault at the current node. No constant is computed after it.
func (c *compiler) abandon(cause error) {
	if c.fault == nil {
		c.fault = c.current.fault("%v", cause)
	}
	c.failed = true
}

func (c *compiler) operation(n *node) *register {
	switch n.op {
	case opConstant:
		return c.dense(n)
	case opInput:
		return c.result(n)
	case opElementwise:
		return c.elementwise(n)
	case opWhere:
		return c.choose(n)
	case opReshape:
		return c.compile(n.args[0])
	case opBroadcast, opTranspose:
		return c.rearrange(n)
	case opJoin:
		return c.concatenate(n)
	case opPosition:
		return c.checkIndex(n)
	case opGather:
		return c.read(n)
	case opScatter, opScatterAdd:
		return c.write(n)
	case opReduce:
		return c.reduction(n)
	case opDot:
		return c.dotProduct(n)
	case opProduct, opProductT:
		return c.product(n)
	case opSolve:
		return c.linearSystem(n)
	case opPartialSums:
		return c.partialSums(n)
	case opDraw:
		return c.randomNumbers(n)
	}
	return c.problemCall(n)
}

// result returns a new register for n.
func (c *compiler) result(n *node) *register {
	return &register{size: n.shape.Size(), width: c.widthOf(n), stage: n.stage}
}

func (c *compiler) constantRegister(numbers []float64) *register {
	c.folder.slots = append(c.folder.slots, numbers)
	return &register{size: len(numbers), width: 1, numbers: numbers, slot: len(c.folder.slots) - 1}
}

// emit adds an instruction to the code of its stage, and returns its result.
func (c *compiler) emit(in instruction) *register {
	in.of = c.current
	switch {
	case in.dst == nil || in.dst.stage == stepwise:
		c.code = append(c.code, in)
	case in.dst.stage == invariant:
		c.prologue = append(c.prologue, in)
	default:
		c.fold(in)
	}
	return in.dst
}

// fold computes a constant.
func (c *compiler) fold(in instruction) {
	if err := c.reserve(in.dst.size); err != nil {
		c.abandon(err)
	}
	if c.failed {
		*in.dst = *c.constantRegister([]float64{1})
		return
	}
	*in.dst = *c.constantRegister(make([]float64, in.dst.size))
	if in.scratch != nil {
		*in.scratch = *c.constantRegister(make([]float64, in.scratch.length()))
	}
	in.run(c.folder)
	if fault := c.folder.fault; fault != nil {
		c.abandon(errors.New(fault.Cause))
	}
}

// smallTable is the size up to which an array is spread over the lanes once, and not a row at each step.
// It then takes 16 kB, half of a small first-level cache.
const smallTable = 256

// lanes returns n with a number for each of kernel.Width lanes, which is how the kernels take a factor.
func (c *compiler) lanes(n *node) *register {
	if c.widthOf(n) == kernel.Width {
		return c.compile(n)
	}
	return c.cached(registerKey{n, true}, func() *register {
		if isView(n) && n.args[0].shape.Size() <= smallTable {
			return c.view(n, c.lanes(n.args[0]))
		}
		r := c.compile(n)
		dst := &register{size: r.size, width: kernel.Width, stage: max(r.stage, invariant)}
		return c.emit(instruction{dst: dst, args: []*register{r}, run: func(m *Machine) { kernel.FillLanes(m.at(dst), m.at(r)) }})
	})
}

// atWidth returns n with the width of a result that it is part of.
func (c *compiler) atWidth(n *node, width int) *register {
	if width == kernel.Width {
		return c.lanes(n)
	}
	return c.compile(n)
}

// like returns arg with the size and the width of n.
func (c *compiler) like(arg, n *node) *register {
	return c.atWidth(c.broadcast(arg, n.shape), c.widthOf(n))
}

// copyOf returns a register of its own with r's numbers.
func (c *compiler) copyOf(r *register) *register {
	dst := &register{size: r.size, width: r.width, stage: stepwise}
	return c.emit(instruction{dst: dst, args: []*register{r}, run: func(m *Machine) { copy(m.at(dst), m.at(r)) }})
}

// choose emits where.
func (c *compiler) choose(n *node) *register {
	dst := c.result(n)
	if n.args[0].shape.Rank > 0 || n.stage < stepwise || !c.lazy {
		condition, a, b := c.like(n.args[0], n), c.like(n.args[1], n), c.like(n.args[2], n)
		return c.emit(instruction{dst: dst, args: []*register{b, a, condition}, inPlace: 3, run: func(m *Machine) {
			kernel.Where(m.at(dst), m.at(condition), m.at(a), m.at(b))
		}})
	}
	condition := c.compile(n.args[0])
	a := c.branch(condition, true, n.args[1], n)
	b := c.branch(condition, false, n.args[2], n)
	return c.emit(instruction{dst: dst, args: []*register{b, a, condition}, inPlace: 2, run: func(m *Machine) {
		m.blend(m.at(dst), m.at(a), m.at(b), m.takers(condition, true))
	}})
}

// branch emits the code of one side of n, which runs only for the trajectories whose condition is as wanted.
func (c *compiler) branch(condition *register, wanted bool, side, n *node) *register {
	first, mark := len(c.code), len(c.cacheOrder)
	var skip int // the length of the branch, which is known once it is compiled
	c.emit(instruction{args: []*register{condition}, run: func(m *Machine) {
		if takers := m.takers(condition, wanted); takers != 0 {
			m.enter(takers)
		} else {
			m.skip = skip
		}
	}})
	r := c.like(side, n)
	if len(c.code) == first+1 {
		c.code = c.code[:first]
		return r
	}
	c.emit(instruction{run: (*Machine).leave})
	skip = len(c.code) - first - 1
	c.dropCachedSince(mark)
	return r
}

// dropCachedSince forgets the stepwise registers from a place in cacheOrder on. What a branch or the start computes is not there after it.
func (c *compiler) dropCachedSince(mark int) {
	for _, key := range c.cacheOrder[mark:] {
		if c.registers[key].stage == stepwise {
			delete(c.registers, key)
		}
	}
	c.cacheOrder = c.cacheOrder[:mark]
}
