package formula

import (
	"slices"
	"sync"

	"richex/internal/numeric/kernel"
)

// A Program is compiled code, with a slot of memory for each value. Any number of machines may run it at once.
type Program struct {
	width         int
	setUp, update block

	// The slots are the constants, then those that last from step to step, then the temporaries.
	constants      [][]float64
	lengths        []int // of each slot
	firstTemporary int
	variables      []*register          // x first. They and the invariants are the slots that last
	inputs         map[string]*register // k, and the scalars that are given to each trajectory

	workspaces sync.Pool // of the large temporaries, so that only the machines at work hold them
}

// A block is instructions, after which some slots trade their memory: that is how variables take their new values.
type block struct {
	code  []instruction
	swaps [][2]int
}

// An assignment gives a variable a value at the end of a block.
type assignment struct{ variable, value *register }

// ownValues makes sure that each variable can take over its value's memory. It copies a value that is not
// computed in the block, or that another variable takes too.
func (c *compiler) ownValues(assignments []assignment) []assignment {
	for i, a := range assignments {
		taken := slices.ContainsFunc(assignments[:i], func(earlier assignment) bool { return earlier.value == a.value })
		if taken || a.value.view || a.value.stage != stepwise || a.value == c.inputs["k"] {
			assignments[i].value = c.copyOf(a.value)
		}
	}
	return assignments
}

// link gives the registers their slots. The prologue and start run once, and update at each step.
func (c *compiler) link(variables []*register, start, update []instruction, afterStart, afterUpdate []assignment) *Program {
	p := &Program{width: c.width, variables: variables, inputs: c.inputs, constants: make([][]float64, len(c.folder.slots))}
	setUp := slices.Concat(c.prologue, start)
	for _, in := range slices.Concat(setUp, update) {
		for _, arg := range in.args {
			if arg.stage == constant { // the others were only steps towards these
				p.constants[arg.slot] = arg.numbers
			}
		}
	}
	p.lengths = make([]int, len(p.constants))
	pinned := map[*register]bool{}
	pin := func(r *register) {
		if !pinned[r] {
			pinned[r], r.slot = true, p.newSlot(r.length())
		}
	}
	for _, r := range c.inputs {
		pin(r)
	}
	for _, in := range slices.Concat(start, update) {
		for _, arg := range in.args {
			if arg.stage == invariant {
				pin(arg)
			}
		}
	}
	for _, in := range slices.Concat(setUp, update) {
		if in.dst != nil && in.dst.view {
			pinned[in.dst], in.dst.slot = true, p.newSlot(0)
		}
	}
	for _, r := range variables {
		r.slot = p.newSlot(r.length())
	}
	p.firstTemporary = len(p.lengths)
	p.setUp = p.allocate(setUp, afterStart, pinned)
	p.update = p.allocate(update, afterUpdate, pinned)
	return p
}

func (p *Program) newSlot(length int) int {
	p.lengths = append(p.lengths, length)
	return len(p.lengths) - 1
}

// An allocator hands out slots by a linear scan (Poletto and Sarkar, 1999): a slot is free after its register's last use.
type allocator struct {
	*Program
	lastUse map[*register]int
	pinned  map[*register]bool
	free    map[int][]int // by length
}

func (p *Program) allocate(code []instruction, assignments []assignment, pinned map[*register]bool) block {
	a := &allocator{p, map[*register]int{}, pinned, map[int][]int{}}
	for i, in := range code {
		for _, arg := range in.args {
			a.lastUse[arg] = i
		}
	}
	for _, assigned := range assignments {
		a.lastUse[assigned.value] = len(code)
	}
	for slot := p.firstTemporary; slot < len(p.lengths); slot++ {
		a.free[p.lengths[slot]] = append(a.free[p.lengths[slot]], slot)
	}
	for _, r := range p.variables {
		a.releaseIfUnused(r)
	}
	for i, in := range code {
		a.assignSlot(in, i)
	}
	return block{code, swapsFor(assignments)}
}

// assignSlot gives the ith instruction's result a slot: if it can, that of an argument which is not needed again.
func (a *allocator) assignSlot(in instruction, i int) {
	var dying []*register
	for _, arg := range in.args {
		if arg.stage != constant && !a.pinned[arg] && a.lastUse[arg] == i {
			dying = append(dying, arg)
			a.lastUse[arg] = -1 // it may be listed twice
		}
	}
	if in.dst != nil && !a.pinned[in.dst] {
		reusable := slices.IndexFunc(dying, func(arg *register) bool {
			return arg.length() == in.dst.length() && !slices.Contains(in.args[in.inPlace:], arg)
		})
		if reusable >= 0 {
			in.dst.slot = dying[reusable].slot
			dying = slices.Delete(dying, reusable, reusable+1)
		} else {
			a.take(in.dst)
		}
	}
	if in.scratch != nil {
		a.take(in.scratch)
		a.release(in.scratch)
	}
	for _, arg := range dying {
		a.release(arg)
	}
	if in.dst != nil && !a.pinned[in.dst] {
		a.releaseIfUnused(in.dst)
	}
}

// take gives r the slot that was freed last, which is the most likely to be in cache.
func (a *allocator) take(r *register) {
	free := a.free[r.length()]
	if len(free) == 0 {
		r.slot = a.newSlot(r.length())
		return
	}
	r.slot, a.free[r.length()] = free[len(free)-1], free[:len(free)-1]
}

func (a *allocator) release(r *register) { a.free[r.length()] = append(a.free[r.length()], r.slot) }

func (a *allocator) releaseIfUnused(r *register) {
	if _, used := a.lastUse[r]; !used {
		a.release(r)
	}
}

// swapsFor lists the exchanges that bring each value into its variable's slot.
func swapsFor(assignments []assignment) (swaps [][2]int) {
	at := make([]int, len(assignments)) // where each value is by now
	for i, a := range assignments {
		at[i] = a.value.slot
	}
	for i, a := range assignments {
		if at[i] == a.variable.slot {
			continue
		}
		swaps = append(swaps, [2]int{a.variable.slot, at[i]})
		if displaced := slices.Index(at, a.variable.slot); displaced >= 0 {
			at[displaced] = at[i]
		}
		at[i] = a.variable.slot
	}
	return swaps
}

// smallSlot is the length up to which slots lie side by side in a machine's own memory, and so share no cache set.
const smallSlot = 512

// borrowed reports whether a machine holds the slot only while it works.
func (p *Program) borrowed(slot int) bool {
	return slot >= p.firstTemporary && p.lengths[slot] > smallSlot
}

// Bytes is the memory that each machine holds for good, that which it takes while it works, and that of the constants.
func (p *Program) Bytes() (own, working, constants float64) {
	for slot, length := range p.lengths {
		switch {
		case slot < len(p.constants):
			constants += 8 * float64(len(p.constants[slot]))
		case p.borrowed(slot):
			working += 8 * float64(length)
		default:
			own += 8 * float64(kernel.Padded(length))
		}
	}
	return own, working, constants
}
