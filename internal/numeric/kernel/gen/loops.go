package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (s isa) base(param string) Register   { return s.read(s.param(param).Base()) }
func (s isa) length(param string) Register { return s.read(s.param(param).Len()) }
func (s isa) value(param string) Register  { return s.read(s.param(param)) }

// field is one of the struct to which the parameter w points.
func (s isa) field(name string) gotypes.Component {
	return s.param("w").Dereference(s.value("w")).Field(name)
}

// place returns where a number is stored.
func place(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// element is the address of a slice's element i, of 8 bytes.
func (s isa) element(slice gotypes.Component, i Register) Mem {
	return Mem{Base: s.read(slice.Base()), Index: i, Scale: 8}
}

// inBytes turns a count of doubles into bytes.
func (s isa) inBytes(r Register) Register {
	s.update(r, shiftedLeft, 3)
	return r
}

// panelRows returns how many rows a panel has.
func (s isa) panelRows(param string) Register {
	r := s.length(param)
	s.update(r, shiftedRight, 3)
	return r
}

func (s isa) clone(r Register) Register { return s.address(Mem{Base: r}) }

// advance adds a Register or an int to each pointer.
func (s isa) advance(bytes any, pointers ...Register) {
	for _, p := range pointers {
		s.update(p, plus, bytes)
	}
}

// skip moves each pointer down by n rows.
func (s isa) skip(n int, stride Register, pointers ...Register) {
	bytes := s.clone(stride)
	s.update(bytes, times, n)
	s.advance(bytes, pointers...)
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprint("l", labels)
}

func (s isa) when(x Register, c comparison, y int, body func()) {
	end := newLabel()
	s.jumpIf(x, c.negated(), y, end)
	body()
	s.label(end)
}

// ifZero runs one of two bodies.
func (s isa) ifZero(x Register, zero, otherwise func()) {
	end := newLabel()
	s.when(x, unequal, 0, func() {
		otherwise()
		s.jump(end)
	})
	zero()
	s.label(end)
}

// ifEmpty chooses by whether the slice of that name is empty.
func (s isa) ifEmpty(param string, empty, otherwise func()) {
	s.ifZero(s.length(param), empty, otherwise)
}

// consume runs body, and takes step from left, for as long as left is at least step.
func (s isa) consume(left Register, step int, body func()) {
	s.when(left, atLeast, step, func() {
		top := newLabel()
		s.label(top)
		body()
		s.update(left, minus, step)
		s.jumpIf(left, atLeast, step, top)
	})
}

// inBlocks consumes left in blocks of each size in turn.
func (s isa) inBlocks(left Register, sizes []int, body func(size int)) {
	for _, size := range sizes {
		s.consume(left, size, func() { body(size) })
	}
}

// along runs body on the registers of a row that has left doubles to go, and moves the pointers on.
// It takes unroll of them at a time, with slot counting from the pointers, then single ones, then the masked rest.
func (s isa) along(left Register, unroll int, pointers []Register, body func(slot int, mask Register)) {
	turns := []int{unroll, 1}
	if unroll == 1 {
		turns = turns[1:]
	}
	for _, slots := range turns {
		s.consume(left, slots*s.doubles(), func() {
			for slot := range slots {
				body(slot, nil)
			}
			s.advance(slots*s.bytes(), pointers...)
		})
	}
	s.when(left, unequal, 0, func() { body(0, s.mask(left, 0)) })
}

// partly runs body on what the given register of a panel's row holds of that row's first n lanes, for 0 < n < width.
// Masked moves can be slow, so only the register in which the lanes end has a mask.
func (s isa) partly(n Register, part int, body func(mask Register)) {
	first, end, done := part*s.doubles(), (part+1)*s.doubles(), newLabel()
	if end < width {
		s.when(n, atLeast, end, func() {
			body(nil)
			s.jump(done)
		})
	}
	if first > 0 {
		s.jumpIf(n, below, first+1, done)
	}
	body(s.mask(n, part))
	s.label(done)
}

// chains holds several sums in a few registers each, so that an addition need not wait for the last one.
type chains [][]Register

func (s isa) newChains(sums, each int) chains {
	c := make(chains, sums)
	for i := range c {
		c[i] = s.zeros(each)
	}
	return c
}

func (s isa) zeros(n int) (zeros []Register) {
	for range n {
		zeros = append(zeros, s.zero())
	}
	return zeros
}

// joined returns one register for each sum.
func (s isa) joined(c chains) (sums []Register) {
	for _, parts := range c {
		sum := parts[0]
		for _, part := range parts[1:] {
			sum = s.apply(add, sum, part)
		}
		sums = append(sums, sum)
	}
	return sums
}
