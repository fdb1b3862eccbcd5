package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	width     = 8 // kernel.Width
	lineBytes = 8 * width
)

// An isa is an instruction set. The kernels are its methods, and emit their code through its backend.
type isa struct {
	backend
	name        string
	unroll      int // registers of a row that one turn of a loop takes
	dotChains   int // independent sums in the product of two rows
	productRows int // of a panel, that addProduct holds in registers
}

// A backend emits instructions on virtual registers. A Register that it returns is a fresh one.
type backend interface {
	integers
	vectors
	// function emits a kernel under the given name.
	function(name, params string, body func())
	param(name string) gotypes.Component
	label(name string)
	jump(label string)
	jumpIf(x Register, c comparison, y int, label string)
	prefetch(m Mem)
}

type integers interface {
	// read loads an integer or a pointer that is a parameter, or a part of one.
	read(c gotypes.Component) Register
	// index loads a number of 2, 4 or 8 bytes, which is not negative.
	index(m Mem, bytes int) Register
	// indexPair loads two numbers of 2 bytes.
	indexPair(m Mem) (first, second Register)
	integer(n int) Register
	address(m Mem) Register
	// update sets x to x op y, where y is an int or, except in a shift, a Register.
	update(x Register, op integerOp, y any)
	// rows returns the addresses of n rows, stride bytes apart, and the registers that move them all along.
	rows(first, stride Register, n int) (rows []Mem, pointers []Register)
}

type vectors interface {
	// doubles is how many a register holds.
	doubles() int
	// narrowed is this backend with registers of at most so many doubles.
	narrowed(doubles int) backend

	// load reads the lanes that mask selects, or all if it is nil. The others are zero.
	load(m Mem, mask Register) Register
	store(v Register, m Mem, mask Register)
	storeFirst(v Register, m Mem) // its first lane
	// mask selects what the given register of a row holds of that row's first n lanes, which must end in it.
	mask(n Register, part int) Register
	// operand is load for a value that is used once, as the last operand of apply, into or fma.
	operand(m Mem, mask Register) Op
	// factor is broadcast for a value that is used so many times, as the last operand of fma.
	factor(m Mem, uses int) Op
	broadcast(m Mem) Register
	// constant must not be the dst of into. holdingConstants runs body with them kept in registers, if there are enough.
	constant(value float64) Register
	holdingConstants(body func())
	zero() Register
	copy(v Register) Register
	assign(dst, v Register)

	apply(op vectorOp, x Register, y Op) Register
	into(dst Register, op vectorOp, x Register, y Op) Register
	// fma returns sum + x·y, in sum's register unless that is a constant. fms subtracts.
	fma(sum, x Register, y Op) Register
	fms(sum, x, y Register) Register
	sqrt(x Register) Register
	// shift moves the bits of each lane to the left, or to the right if bits is negative.
	shift(x Register, bits int) Register
	// choose returns then where x is below y, or equal to it, and otherwise elsewhere.
	choose(x Register, c comparison, y, then, otherwise Register) Register
	// totals returns a register of two lanes: the sums of a and of b. spread fills a register with one of such lanes.
	totals(a, b Register) Register
	spread(pair Register, lane int) Register
	// paired returns a register of two lanes: that lane of a, and that of b.
	paired(a, b Register, lane int) Register
	// storeTotals writes the sum of each of one or four registers, adding in the same order for both.
	storeTotals(dst Mem, sums []Register)
}

type comparison int

const (
	below comparison = iota
	atLeast
	equal
	unequal
)

func (c comparison) negated() comparison { return c ^ 1 }

type integerOp int

const (
	plus integerOp = iota
	minus
	times
	shiftedLeft
	shiftedRight
)

type vectorOp int

const (
	add vectorOp = iota
	sub
	mul
	div
	lesser  // NaN if its second operand is
	greater // likewise
	andBits
	orBits
	addBits // as integers
	subBits
)

func (s isa) bytes() int { return 8 * s.doubles() }

// parts is the registers that one row of a panel takes.
func (s isa) parts() int { return width / s.doubles() }

func (s isa) narrow(doubles int) isa {
	s.backend = s.narrowed(doubles)
	return s
}
