package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// loadLine reads one row of a panel.
func (s isa) loadLine(m Mem) (line []VecVirtual) {
	for part := range s.parts() {
		line = append(line, s.load(m.Offset(part*s.bytes()), nil))
	}
	return line
}

func (s isa) storeLine(line []VecVirtual, m Mem) {
	for part, v := range line {
		s.store(v, m.Offset(part*s.bytes()), nil)
	}
}

// addScaled sets sum += line times the double at factor.
func (s isa) addScaled(sum, line []VecVirtual, factor Mem) {
	if s == avx512 {
		VFMADD231PD_BCST(factor, line[0], sum[0])
		return
	}
	f := s.broadcast(factor)
	for part := range sum {
		fma(sum[part], line[part], f)
	}
}

// addProduct keeps a block of dst in registers while it runs down x. Every size has its own loop,
// since a second small block at the end would wait on the latency of its additions.
func (s isa) addProduct() {
	dst, a, left := base("dst"), base("a"), length("dst")
	stride, colStride := newStrided(inBytes(value("rowStride"))), inBytes(value("colStride"))
	SHRQ(U8(3), left)
	var sizes []int
	for n := map[isa]int{avx2: 6, avx512: 20}[s]; n > 0; n-- {
		sizes = append(sizes, n)
	}
	inBlocks(left, sizes, func(n int) {
		rows, pointers := stride.rows(a, n)
		sums := make([][]VecVirtual, n)
		for i := range sums {
			sums[i] = s.loadLine(Mem{Base: dst, Disp: i * lineBytes})
		}
		x := base("x")
		consume(length("x"), width, func() {
			line := s.loadLine(Mem{Base: x})
			for i, sum := range sums {
				s.addScaled(sum, line, rows[i])
			}
			advance(lineBytes, x)
			for _, p := range pointers {
				ADDQ(colStride, p)
			}
		})
		for i, sum := range sums {
			s.storeLine(sum, Mem{Base: dst, Disp: i * lineBytes})
		}
		advance(n*lineBytes, dst)
		stride.skip(a, n)
	})
}

// sparseProduct is u = M·x, or x += Mᵀ·u if transposed.
func (s isa) sparseProduct(transposed bool) {
	u, starts, columns, values, x := base("u"), base("starts"), base("columns"), base("values"), base("x")
	consume(length("u"), width, func() {
		e, left := GP64(), GP64()
		MOVQ(Mem{Base: starts}, e)
		MOVQ(Mem{Base: starts, Disp: 8}, left)
		SUBQ(e, left)
		var line []VecVirtual
		if transposed {
			line = s.loadLine(Mem{Base: u})
		} else {
			for range s.parts() {
				line = append(line, s.zero())
			}
		}
		consume(left, 1, func() {
			column := GP64()
			MOVLQSX(Mem{Base: columns, Index: e, Scale: 4}, column)
			SHLQ(U8(6), column)
			entry, at := Mem{Base: values, Index: e, Scale: 8}, Mem{Base: x, Index: column, Scale: 1}
			if other := s.loadLine(at); transposed {
				s.addScaled(other, line, entry)
				s.storeLine(other, at)
			} else {
				s.addScaled(line, other, entry)
			}
			INCQ(e)
		})
		if !transposed {
			s.storeLine(line, Mem{Base: u})
		}
		advance(lineBytes, u)
		advance(8, starts)
	})
}
