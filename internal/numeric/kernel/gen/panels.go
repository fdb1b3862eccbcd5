package main

import (
	"math/bits"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// loadLine reads one row of a panel.
func (s isa) loadLine(m Mem) (line []Register) {
	for part := range s.parts() {
		line = append(line, s.load(m.Offset(part*s.bytes()), nil))
	}
	return line
}

func (s isa) storeLine(line []Register, m Mem) {
	for part, v := range line {
		s.store(v, m.Offset(part*s.bytes()), nil)
	}
}

// addScaled sets sum += line times the double at m.
func (s isa) addScaled(sum, line []Register, m Mem) {
	factor := s.factor(m, len(sum))
	for part := range sum {
		s.fma(sum[part], line[part], factor)
	}
}

func (s isa) fillLanes() {
	dst, x := s.base("dst"), s.base("x")
	s.consume(s.length("x"), 1, func() {
		s.storeLine(slices.Repeat([]Register{s.broadcast(Mem{Base: x})}, s.parts()), Mem{Base: dst})
		s.advance(lineBytes, dst)
		s.advance(8, x)
	})
}

// addProduct keeps a block of dst in registers while it runs down x. Every size has its own loop,
// since a second small block at the end would wait on the latency of its additions.
func (s isa) addProduct() {
	const tileRows = 120 // kernel.maxTileRows. Over so many rows, it prefetches as much of next as x is long
	dst, a, next := s.base("dst"), s.base("a"), s.base("next")
	rowStride, colStride := s.inBytes(s.value("rowStride")), s.inBytes(s.value("colStride"))
	s.inBlocks(s.panelRows("dst"), downFrom(s.productRows), func(n int) {
		rows, pointers := s.rows(a, rowStride, n)
		sums := make([][]Register, n)
		for i := range sums {
			sums[i] = s.zeros(s.parts())
		}
		s.when(s.value("keep"), unequal, 0, func() {
			for i, sum := range sums {
				for part, v := range sum {
					s.into(v, add, v, s.operand(Mem{Base: dst, Disp: i*lineBytes + part*s.bytes()}, nil))
				}
			}
		})
		x := s.base("x")
		s.consume(s.length("x"), width, func() {
			line := s.loadLine(Mem{Base: x})
			for i, sum := range sums {
				s.addScaled(sum, line, rows[i])
			}
			if n == s.productRows {
				s.prefetch(Mem{Base: next})
				s.advance((n*lineBytes+tileRows-1)/tileRows, next)
			}
			s.advance(lineBytes, x)
			s.advance(colStride, pointers...)
		})
		for i, sum := range sums {
			s.storeLine(sum, Mem{Base: dst, Disp: i * lineBytes})
		}
		s.advance(n*lineBytes, dst)
		s.skip(n, rowStride, a)
	})
}

// laneProduct takes a few rows at a time, so that an addition need not wait for the last one.
func (s isa) laneProduct() {
	dst, a := s.base("dst"), s.base("a")
	rowStride, colStride := s.inBytes(s.value("rowStride")), s.inBytes(s.value("colStride"))
	s.inBlocks(s.panelRows("dst"), []int{4, 1}, func(n int) {
		rows, pointers := s.rows(a, rowStride, n)
		sums, x := s.newChains(n, s.parts()), s.base("x")
		s.consume(s.length("x"), width, func() {
			for part, v := range s.loadLine(Mem{Base: x}) {
				for i, sum := range sums {
					s.fma(sum[part], v, s.operand(rows[i].Offset(part*s.bytes()), nil))
				}
			}
			s.advance(lineBytes, x)
			s.advance(colStride, pointers...)
		})
		for i, sum := range sums {
			s.storeLine(sum, Mem{Base: dst, Disp: i * lineBytes})
		}
		s.advance(n*lineBytes, dst)
		s.skip(n, rowStride, a)
	})
}

func downFrom(n int) (sizes []int) {
	for ; n > 0; n-- {
		sizes = append(sizes, n)
	}
	return sizes
}

// addSymmetricProduct keeps a block of both dst and x in registers. A row of a panel must fit in one.
// Each entry above the block's diagonal square then serves two products.
func (s isa) addSymmetricProduct() {
	const blockRows = 12
	rowBytes := s.length("x") // a panel has width values a row, and a double as many bytes
	first := s.integer(0)
	s.inBlocks(s.panelRows("x"), downFrom(blockRows), func(n int) {
		a, dst, x, offset := s.address(s.element(s.param("a"), first)), s.base("dst"), s.base("x"), s.clone(first)
		s.update(offset, times, lineBytes)
		var sums, xs []Register
		for i := range n {
			sums = append(sums, s.load(Mem{Base: dst, Index: offset, Scale: 1, Disp: i * lineBytes}, nil))
			xs = append(xs, s.load(Mem{Base: x, Index: offset, Scale: 1, Disp: i * lineBytes}, nil))
		}
		s.consume(s.clone(first), 1, func() {
			v, mirrored := s.load(Mem{Base: x}, nil), s.load(Mem{Base: dst}, nil)
			for i := range n {
				entry := s.factor(Mem{Base: a, Disp: 8 * i}, 2)
				s.fma(sums[i], v, entry)
				s.fma(mirrored, xs[i], entry)
			}
			s.store(mirrored, Mem{Base: dst}, nil)
			s.advance(lineBytes, dst, x)
			s.advance(rowBytes, a)
		})
		s.consume(s.integer(n), 1, func() {
			v := s.load(Mem{Base: x}, nil)
			for i := range n {
				s.fma(sums[i], v, s.factor(Mem{Base: a, Disp: 8 * i}, 1))
			}
			s.advance(lineBytes, x)
			s.advance(rowBytes, a)
		})
		for i, sum := range sums {
			s.store(sum, Mem{Base: dst, Disp: i * lineBytes}, nil)
		}
		s.advance(n, first)
	})
}

// sparseProduct is u = M·x, or x += Mᵀ·u if transposed.
func (s isa) sparseProduct(transposed bool) {
	const longPanel = 1 << 15 // values. A shorter x stays near enough without prefetching
	panel := s.length("x")
	s.update(panel, shiftedRight, bits.Len(longPanel-1))
	s.ifZero(panel, func() { s.sparseRows(transposed, 0) }, func() { s.sparseRows(transposed, 64) })
}

// sparseRows prefetches the row of x that the entry so far ahead will need, unless that is 0.
func (s isa) sparseRows(transposed bool, ahead int) {
	u, starts, columns, values, x := s.base("u"), s.base("starts"), s.base("columns"), s.base("values"), s.base("x")
	rowOfX := func(e Register, later int) Mem {
		row := s.index(Mem{Base: columns, Index: e, Scale: 4, Disp: 4 * later}, 4)
		s.update(row, shiftedLeft, 6)
		s.advance(x, row)
		return Mem{Base: row}
	}
	s.consume(s.length("u"), width, func() {
		e, left := s.index(Mem{Base: starts}, 8), s.index(Mem{Base: starts, Disp: 8}, 8)
		s.update(left, minus, e)
		var line []Register
		if transposed {
			line = s.loadLine(Mem{Base: u})
		} else {
			line = s.zeros(s.parts())
		}
		s.consume(left, 1, func() {
			if ahead > 0 {
				beyond := s.length("columns")
				s.update(beyond, minus, e)
				s.when(beyond, atLeast, ahead+1, func() { s.prefetch(rowOfX(e, ahead)) })
			}
			entry, at := Mem{Base: values, Index: e, Scale: 8}, rowOfX(e, 0)
			if other := s.loadLine(at); transposed {
				s.addScaled(other, line, entry)
				s.storeLine(other, at)
			} else {
				s.addScaled(line, other, entry)
			}
			s.advance(1, e)
		})
		if !transposed {
			s.storeLine(line, Mem{Base: u})
		}
		s.advance(lineBytes, u)
		s.advance(8, starts)
	})
}
