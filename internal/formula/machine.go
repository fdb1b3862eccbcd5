package formula

import (
	"math/rand/v2"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/random"
	"richex/internal/system/parallel"
)

// A Problem answers a method's calls, on vectors or on panels. scratch is as long as they are.
type Problem interface {
	// Gradient sets g to the gradient at y, on iteration k's rows unless full. It returns how many rows it read.
	Gradient(pool *parallel.Pool, g, y, scratch []float64, k int, full bool) (rows int)
	// Values sets f at y for each trajectory, and returns how many rows it read.
	Values(pool *parallel.Pool, values, y []float64) (rows int)
	// Prox takes a proximal step in place.
	Prox(y []float64, step *kernel.Lanes, scratch []float64)
	// Vertex replaces g by the point of the set that minimises ⟨g, ·⟩.
	Vertex(g, scratch []float64)
}

// A mask has a bit for each lane.
type mask uint8

// A Machine runs a program on one trajectory, or on a panel of them.
type Machine struct {
	program *Program
	problem Problem
	width   int
	streams Streams

	slots     [][]float64
	workspace *[][]float64 // the borrowed slots, between Begin and End
	rows      kernel.Lanes // read so far by each trajectory

	pool    *parallel.Pool
	k       int
	counter *register // of k, or nil if the program does not read it
	skip    int       // how many instructions to pass over, for a branch that no trajectory takes
	live    mask      // the trajectories that take the current branch
	outer   []mask    // those that take the branches around it
	fault   *Error

	lastOffsets [kernel.Width]int
	source      random.SplitMix
	random      *rand.Rand
	pass        *dataPass
	tracer      *Tracer // or nil

	_ [128]byte // keeps the next machine off the cache lines that this one writes
}

func (p *Program) newMachine() *Machine {
	const padding = 16 // entries, which fill at least a pair of cache lines
	m := &Machine{
		program: p, width: p.width, live: 1<<p.width - 1, counter: p.inputs["k"],
		slots: make([][]float64, len(p.lengths), len(p.lengths)+padding), outer: make([]mask, 0, 8*padding),
	}
	small := padding
	for _, length := range p.lengths {
		if length <= smallSlot {
			small += kernel.Padded(length)
		}
	}
	space := kernel.Make(small)
	for slot := copy(m.slots, p.constants); slot < len(m.slots); slot++ {
		if length := p.lengths[slot]; length <= smallSlot {
			m.slots[slot], space = space[:length:length], space[kernel.Padded(length):]
		} else if !p.borrowed(slot) {
			m.slots[slot] = kernel.Make(length)
		}
	}
	return m
}

// Begin takes the memory for a stretch of steps.
func (m *Machine) Begin(pool *parallel.Pool) {
	p := m.program
	m.pool = pool
	m.workspace, _ = p.workspaces.Get().(*[][]float64)
	if m.workspace == nil {
		m.workspace = new(make([][]float64, len(m.slots)))
		for slot, length := range p.lengths {
			if p.borrowed(slot) {
				(*m.workspace)[slot] = kernel.Make(length)
			}
		}
	}
	m.tradeWorkspace()
}

// End gives that memory back.
func (m *Machine) End() {
	m.tradeWorkspace()
	m.program.workspaces.Put(m.workspace)
	m.workspace = nil
}

func (m *Machine) tradeWorkspace() {
	for slot := m.program.firstTemporary; slot < len(m.slots); slot++ {
		if m.program.borrowed(slot) {
			m.slots[slot], (*m.workspace)[slot] = (*m.workspace)[slot], m.slots[slot]
		}
	}
}

// Step does iteration k. It must fall between Begin and End. After a fault, such as a bad index, x means nothing.
func (m *Machine) Step(k int) *Error {
	m.k = k
	if m.counter != nil {
		m.at(m.counter)[0] = float64(k)
	}
	m.run(&m.program.update)
	return m.fault
}

func (m *Machine) run(b *block) {
	if m.tracer != nil {
		m.tracer.run(b)
		return
	}
	for i, code := 0, b.code; i < len(code); i = m.after(i) {
		code[i].run(m)
	}
	for _, pair := range b.swaps {
		m.slots[pair[0]], m.slots[pair[1]] = m.slots[pair[1]], m.slots[pair[0]]
	}
}

// after returns the instruction that follows the ith, which has just run.
func (m *Machine) after(i int) int {
	if m.skip > 0 {
		i, m.skip = i+m.skip, 0
	}
	return i + 1
}

// X is the iterate.
func (m *Machine) X() []float64 { return m.at(m.program.variables[0]) }

// RowsRead counts the rows of the data that trajectory t's calls to the problem have needed.
func (m *Machine) RowsRead(t int) float64 { return m.rows[t] }

// State returns views of all that lasts from step to step. Filling them in restores the machine.
func (m *Machine) State() [][]float64 {
	state := [][]float64{m.rows[:]}
	for _, r := range m.program.variables {
		state = append(state, m.at(r))
	}
	return state
}

// The rest serves the instructions.

func (m *Machine) at(r *register) []float64 { return m.slots[r.slot] }

func (m *Machine) lanes(r *register) *kernel.Lanes { return (*kernel.Lanes)(m.slots[r.slot]) }

// startFrom gives dst the numbers of src, unless it has taken over their memory, and returns them.
func (m *Machine) startFrom(dst, src *register) []float64 {
	if dst.slot != src.slot {
		copy(m.at(dst), m.at(src))
	}
	return m.at(dst)
}

// stop records a fault in lane t of n, unless that trajectory does not take this branch.
// It returns 0, as an index with which the step can safely end.
func (m *Machine) stop(n *node, t int, format string, args ...any) int {
	if m.fault == nil && (!n.varies || m.live>>t&1 != 0) {
		m.fault = n.fault(format, args...)
		m.fault.K = m.k
	}
	return 0
}

// charge counts rows for the trajectories that asked for them.
func (m *Machine) charge(rows int) {
	for t := range m.width {
		if m.live>>t&1 != 0 {
			m.rows[t] += float64(rows)
		}
	}
}

// takers are the live trajectories whose condition is as wanted.
func (m *Machine) takers(condition *register, wanted bool) (takers mask) {
	for t, v := range m.at(condition) {
		if (v != 0) == wanted {
			takers |= 1 << t
		}
	}
	if condition.width == 1 && takers != 0 {
		return m.live
	}
	return takers & m.live
}

func (m *Machine) enter(takers mask) { m.outer, m.live = append(m.outer, m.live), takers }

func (m *Machine) leave() { m.outer, m.live = m.outer[:len(m.outer)-1], m.outer[len(m.outer)-1] }

// blend sets dst to a in the taken lanes, and to b in the other live ones.
func (m *Machine) blend(dst, a, b []float64, taken mask) {
	if taken == m.live {
		b = a
	} else if taken != 0 {
		for i := range dst {
			if taken>>(i%kernel.Width)&1 != 0 {
				dst[i] = a[i]
			} else {
				dst[i] = b[i]
			}
		}
		return
	}
	if &dst[0] != &b[0] {
		copy(dst, b)
	}
}
