package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// pickRow returns a pointer to the row of a that is named at number.
func (s isa) pickRow(number Mem, cols Register) Register {
	first := s.index(number, 8)
	s.update(first, times, cols)
	return s.address(s.element(s.param("a"), first))
}

func (s isa) dotRows() {
	dst, rows := s.base("dst"), s.base("rows")
	s.inBlocks(s.length("dst"), []int{4, 1}, func(n int) {
		x, left := s.base("x"), s.length("x")
		var picked []Register
		for i := range n {
			picked = append(picked, s.pickRow(Mem{Base: rows, Disp: 8 * i}, left))
		}
		sums := s.newChains(n, s.dotChains)
		s.along(left, s.dotChains, append(picked, x), func(slot int, mask Register) {
			common := s.load(Mem{Base: x, Disp: slot * s.bytes()}, mask)
			for i, row := range picked {
				s.fma(sums[i][slot], common, s.operand(Mem{Base: row, Disp: slot * s.bytes()}, mask))
			}
		})
		s.storeTotals(Mem{Base: dst}, s.joined(sums))
		s.advance(8*n, dst, rows)
	})
}

// addPickedRows has a loop that prefetches, and one that does not.
func (s isa) addPickedRows() {
	ahead := s.inBytes(s.value("ahead"))
	s.ifZero(ahead, func() { s.addPickedRowsAhead(nil) }, func() { s.addPickedRowsAhead(ahead) })
}

func (s isa) addPickedRowsAhead(ahead Register) {
	c, rows, scale := s.base("c"), s.base("rows"), s.broadcast(place(s.param("scale")))
	s.inBlocks(s.length("c"), []int{4, 1}, func(n int) {
		dst, left := s.base("dst"), s.length("dst")
		var picked, factors []Register
		for i := range n {
			picked = append(picked, s.pickRow(Mem{Base: rows, Disp: 8 * i}, left))
			factors = append(factors, s.apply(mul, s.broadcast(Mem{Base: c, Disp: 8 * i}), scale))
		}
		s.along(left, s.parts(), append(picked, dst), func(slot int, mask Register) {
			at := slot * s.bytes()
			sum := s.load(Mem{Base: dst, Disp: at}, mask)
			for i, row := range picked {
				s.fma(sum, factors[i], s.operand(Mem{Base: row, Disp: at}, mask))
				if ahead != nil && slot == 0 { // the slots of a turn make one cache line
					s.prefetch(Mem{Base: row, Index: ahead, Scale: 1})
				}
			}
			s.store(sum, Mem{Base: dst, Disp: at}, mask)
		})
		s.advance(8*n, c, rows)
	})
}

func (s isa) addAndDotRows() {
	u, a, stride := s.base("u"), s.base("a"), s.inBytes(s.value("stride"))
	s.inBlocks(s.length("u"), []int{4, 1}, func(n int) {
		rows, pointers := s.rows(a, stride, n)
		factors, products := make([]Register, n), s.zeros(n)
		for i := range factors {
			factors[i] = s.broadcast(Mem{Base: u, Disp: 8 * i})
		}
		dst, x := s.base("dst"), s.base("x")
		s.along(s.length("dst"), s.unroll, append(pointers, dst, x), func(slot int, mask Register) {
			at := slot * s.bytes()
			sum, common := s.load(Mem{Base: dst, Disp: at}, mask), s.load(Mem{Base: x, Disp: at}, mask)
			for i, row := range rows {
				entries := s.load(row.Offset(at), mask)
				s.fma(sum, factors[i], entries)
				s.fma(products[i], common, entries)
			}
			s.store(sum, Mem{Base: dst, Disp: at}, mask)
		})
		s.storeTotals(Mem{Base: u}, products)
		s.skip(n, stride, a)
		s.advance(8*n, u)
	})
}

func (s isa) addRows() {
	// In bytes. A block of short rows is done before the next has arrived, so they are fetched two blocks ahead.
	// Long rows are not fetched ahead, as they would push those in use out of the first-level cache.
	const shortRow, longRow = 512, 24<<10 + 1
	a, c, left, stride := s.base("a"), s.base("c"), s.length("c"), s.inBytes(s.value("stride"))
	ahead := s.clone(a)
	s.when(stride, below, longRow, func() {
		block := s.clone(left)
		s.update(block, times, stride)
		s.advance(block, ahead)
		s.when(stride, below, shortRow, func() { s.advance(block, ahead) })
	})
	s.inBlocks(left, []int{8, 4, 1}, func(n int) {
		rows, pointers := s.rows(a, stride, n)
		factors := make([]Register, n)
		for i := range factors {
			factors[i] = s.broadcast(Mem{Base: c, Disp: 8 * i})
		}
		dst, next := s.base("dst"), s.clone(ahead)
		s.along(s.length("dst"), s.unroll, append(pointers, dst), func(slot int, mask Register) {
			at := slot * s.bytes()
			sum := s.load(Mem{Base: dst, Disp: at}, mask)
			for i, row := range rows {
				s.fma(sum, factors[i], s.operand(row.Offset(at), mask))
			}
			s.store(sum, Mem{Base: dst, Disp: at}, mask)
			for offset := 0; offset < n*s.bytes(); offset += lineBytes {
				s.prefetch(Mem{Base: next, Disp: offset})
			}
			s.advance(n*s.bytes(), next)
		})
		s.skip(n, stride, a, ahead)
		s.advance(8*n, c)
	})
}

func (s isa) prefetchRows() {
	const most = 8 * lineBytes // the processor's own prefetcher takes over from there
	a, rows, rowBytes, span := s.value("a"), s.base("rows"), s.value("rowBytes"), s.value("rowBytes")
	s.when(span, atLeast, most, func() {
		s.update(span, minus, rowBytes)
		s.advance(most, span)
	})
	s.advance(2*lineBytes-8, span) // a row need not start or end on a line
	s.consume(s.length("rows"), 1, func() {
		p := s.index(Mem{Base: rows}, 8)
		s.update(p, times, rowBytes)
		s.advance(a, p)
		s.consume(s.clone(span), lineBytes, func() {
			s.prefetch(Mem{Base: p})
			s.advance(lineBytes, p)
		})
		s.advance(8, rows)
	})
}
