package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// walk has a loop for each use. With both moves, the product hides behind the stores.
func (s isa) walk() {
	s.ifEmpty("from", func() { s.walkGroups(false, true) }, func() {
		s.ifEmpty("to", func() { s.walkGroups(true, false) }, func() { s.walkGroups(true, true) })
	})
}

func (s isa) walkGroups(move, dot bool) {
	group, walker, stride := s.integer(0), s.integer(0), s.inBytes(s.read(s.field("Stride")))
	own := func(slice string) Mem { return s.element(s.field(slice), walker) }
	s.consume(s.read(s.field("Groups").Len()), 1, func() {
		s.inBlocks(s.index(s.element(s.field("Groups"), group), 8), []int{4, 1}, func(n int) {
			var from, to Register
			var ys []Mem
			var toX, toY []Register
			var sums chains
			cols := s.value("cols")
			xs, pointers := s.vectorsOf("X", walker, stride, n)
			if move {
				in, rate, weight := own("In"), own("Rate"), own("Weight")
				for i := range n {
					toX = append(toX, s.apply(mul, s.broadcast(in.Offset(8*i)), s.broadcast(rate.Offset(8*i))))
					toY = append(toY, s.apply(mul, toX[i], s.broadcast(weight.Offset(8*i))))
				}
				var moving []Register
				ys, moving = s.vectorsOf("Y", walker, stride, n)
				from = s.pickRow(s.element(s.param("from"), group), cols)
				pointers = append(append(pointers, moving...), from)
			}
			if dot {
				sums = s.newChains(n, s.unroll)
				to = s.pickRow(s.element(s.param("to"), group), cols)
				pointers = append(pointers, to)
			}
			// Only the matrix is masked: a load would have to wait for a masked store.
			s.along(cols, s.unroll, pointers, func(slot int, mask Register) {
				var old, next Register
				at := slot * s.bytes()
				if move {
					old = s.load(Mem{Base: from, Disp: at}, mask)
				}
				if dot {
					next = s.load(Mem{Base: to, Disp: at}, mask)
				}
				for i := range n {
					if move {
						s.addAt(ys[i].Offset(at), old, toY[i])
					}
					x := s.load(xs[i].Offset(at), nil)
					if move {
						s.store(s.fma(x, old, toX[i]), xs[i].Offset(at), nil)
					}
					if dot {
						s.fma(sums[i][slot], x, next)
					}
				}
			})
			if dot {
				s.storeTotals(own("Out"), s.joined(sums))
			}
			s.advance(n, walker)
		})
		s.advance(1, group)
	})
}

// addAt adds x·y to what is at m.
func (s isa) addAt(m Mem, x Register, y Op) { s.store(s.fma(s.load(m, nil), x, y), m, nil) }

// vectorsOf is rows for the vectors of n walkers, in the field of that name.
func (s isa) vectorsOf(field string, walker, stride Register, n int) ([]Mem, []Register) {
	first := s.clone(walker)
	s.update(first, times, stride)
	s.advance(s.read(s.field(field).Base()), first)
	return s.rows(first, stride, n)
}

// sparseRow returns pointers to the columns and values of the row that is named at number, and its length.
func (s isa) sparseRow(number Mem) (columns, values, length Register) {
	start := s.element(s.param("starts"), s.index(number, 8))
	first, length := s.index(start, 8), s.index(start.Offset(8), 8)
	s.update(length, minus, first)
	columns = s.address(Mem{Base: s.base("columns"), Index: first, Scale: 4})
	return columns, s.address(s.element(s.param("values"), first)), length
}

const (
	walkAhead    = 6 // kernel.WalkAhead
	sparseUnroll = 4
)

// eachEntry runs use on the sparse row that is named at number. Neighbouring entries get different slots.
func (s isa) eachEntry(number Mem, use func(slot int, column Register, value Mem)) {
	columns, values, left := s.sparseRow(number)
	s.inBlocks(left, []int{sparseUnroll, 1}, func(n int) {
		for slot := range n {
			use(slot, s.index(Mem{Base: columns, Disp: 4 * slot}, 4), Mem{Base: values, Disp: 8 * slot})
		}
		s.advance(4*n, columns)
		s.advance(8*n, values)
	})
}

func (s isa) prefetchSparseRow(number Mem) {
	columns, values, left := s.sparseRow(number)
	s.advance(3*width, left) // a row need not start or end on a line
	s.consume(left, 2*width, func() {
		s.prefetch(Mem{Base: columns})
		s.prefetch(Mem{Base: values})
		s.prefetch(Mem{Base: values, Disp: lineBytes})
		s.advance(lineBytes, columns)
		s.advance(2*lineBytes, values)
	})
}

// prefetchLaterRow fetches the group's row of some moves later, if to goes that far.
func (s isa) prefetchLaterRow(group Register) {
	i, beyond := s.read(s.field("Groups").Len()), s.length("to")
	s.update(i, times, walkAhead)
	s.advance(group, i)
	s.update(beyond, minus, i)
	s.when(beyond, atLeast, 1, func() { s.prefetchSparseRow(s.element(s.param("to"), i)) })
}

func (s isa) walkSparse() {
	s = s.narrow(1)
	group, walker := s.integer(0), s.integer(0)
	own := func(slice string) Mem { return s.element(s.field(slice), walker) }
	eachEntry := func(rows string, use func(slot int, column, value Register)) {
		s.eachEntry(s.element(s.param(rows), group), func(slot int, column Register, value Mem) {
			use(slot, column, s.load(value, nil))
		})
	}
	s.consume(s.read(s.field("Groups").Len()), 1, func() {
		s.consume(s.index(s.element(s.field("Groups"), group), 8), 1, func() {
			first := s.read(s.field("Stride"))
			s.update(first, times, walker)
			x, y := s.address(s.element(s.field("X"), first)), s.address(s.element(s.field("Y"), first))
			move := func(vector, by Register) {
				s.when(s.length("from"), unequal, 0, func() {
					eachEntry("from", func(_ int, column, value Register) {
						s.addAt(Mem{Base: vector, Index: column, Scale: 8}, value, by)
					})
				})
			}
			toX, toY := s.zero(), s.zero()
			s.when(s.length("from"), unequal, 0, func() {
				s.into(toX, mul, s.load(own("In"), nil), s.operand(own("Rate"), nil))
				s.into(toY, mul, toX, s.operand(own("Weight"), nil))
			})
			move(x, toX)
			s.when(s.length("to"), unequal, 0, func() {
				sums := s.newChains(1, sparseUnroll)
				eachEntry("to", func(slot int, column, value Register) {
					s.fma(sums[0][slot], value, s.operand(Mem{Base: x, Index: column, Scale: 8}, nil))
				})
				s.store(s.joined(sums)[0], own("Out"), nil)
			})
			move(y, toY) // last, so that it overlaps with the caller's work on Out
			s.advance(1, walker)
		})
		s.prefetchLaterRow(group)
		s.advance(1, group)
	})
}
