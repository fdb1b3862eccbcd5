package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// paddedStride is the bytes between the rows of x in dotPairs and addPairs.
func paddedStride() strided {
	stride := value("cols")
	ADDQ(U32(width-1), stride)
	ANDQ(I32(-width), stride)
	return newStrided(inBytes(stride))
}

// pickRows returns pointers to the next n rows of a that rows lists.
func pickRows(rows Register, n int) (picked []Register) {
	cols, a := value("cols"), base("a")
	for i := range n {
		p := GP64()
		MOVQ(Mem{Base: rows, Disp: 8 * i}, p)
		IMULQ(cols, p)
		LEAQ(Mem{Base: a, Index: p, Scale: 8}, p)
		picked = append(picked, p)
	}
	advance(8*n, rows)
	return picked
}

// dots is dotRows if all rows share one x, and dotPairs if not.
func (s isa) dots(shared bool) {
	dst, rows, x := base("dst"), base("rows"), base("x")
	var stride strided
	if !shared {
		stride = paddedStride()
	}
	inBlocks(length("dst"), []int{4, 1}, func(n int) {
		pointers := pickRows(rows, n)
		var xs []Mem
		if shared {
			pointers = append(pointers, clone(x))
		} else {
			var moving []Register
			xs, moving = stride.rows(x, n)
			pointers = append(pointers, moving...)
			stride.skip(x, n)
		}
		var sums [2][]VecVirtual // of even and odd registers, for shorter chains
		for range n {
			sums[0], sums[1] = append(sums[0], s.zero()), append(sums[1], s.zero())
		}
		accumulate := func(half int, mask Register) {
			offset := half * s.bytes()
			var common VecVirtual
			if shared {
				common = s.load(Mem{Base: pointers[n], Disp: offset}, mask)
			}
			for i, sum := range sums[half] {
				xi := common
				if !shared {
					xi = s.load(xs[i].Offset(offset), mask)
				}
				fma(sum, xi, s.operand(Mem{Base: pointers[i], Disp: offset}, mask))
			}
		}
		left := value("cols")
		consume(left, 2*s.doubles, func() {
			accumulate(0, nil)
			accumulate(1, nil)
			advance(2*s.bytes(), pointers...)
		})
		s.along(left, func(mask Register) {
			accumulate(0, mask)
			if mask == nil {
				advance(s.bytes(), pointers...)
			}
		})
		for i, sum := range sums[0] {
			VADDPD(sums[1][i], sum, sum)
		}
		s.storeTotals(dst, sums[0])
		advance(8*n, dst)
	})
}

// storeTotals writes the sum of each of one or four registers, adding in the same order for both.
func (s isa) storeTotals(dst Register, sums []VecVirtual) {
	// pair returns (a₀+a₁, b₀+b₁, a₂+a₃, b₂+b₃), with the upper half of a ZMM added in.
	pair := func(a, b VecVirtual) Register {
		v := s.apply(VADDPD, s.apply(VUNPCKLPD, a, b), s.apply(VUNPCKHPD, a, b))
		if s == avx2 {
			return v
		}
		upper := YMM()
		VEXTRACTF64X4(U8(1), v, upper)
		return avx2.apply(VADDPD, v.AsY(), upper)
	}
	if len(sums) == 1 {
		v, upper := pair(sums[0], sums[0]).(VecVirtual), XMM()
		VEXTRACTF128(U8(1), v, upper)
		VADDSD(upper, v.AsX(), upper)
		VMOVSD(upper, Mem{Base: dst})
		return
	}
	ab, cd := pair(sums[0], sums[1]), pair(sums[2], sums[3])
	lower, upper := YMM(), YMM()
	VPERM2F128(U8(0x20), cd, ab, lower)
	VPERM2F128(U8(0x31), cd, ab, upper)
	VMOVUPD(avx2.apply(VADDPD, lower, upper), Mem{Base: dst})
}

func (s isa) addPairs() {
	rows, stride, done := base("rows"), paddedStride(), GP64()
	XORQ(done, done)
	inBlocks(length("rows"), []int{4, 1}, func(n int) {
		var toX, toY []VecVirtual
		c, w := base("c"), base("w")
		for i := range n {
			toX = append(toX, s.broadcast(Mem{Base: c, Index: done, Scale: 8, Disp: 8 * i}))
			toY = append(toY, s.apply(VMULPD, toX[i], s.broadcast(Mem{Base: w, Index: done, Scale: 8, Disp: 8 * i})))
		}
		picked, offset := pickRows(rows, n), clone(done)
		IMULQ(stride.one, offset)
		x, y := base("x"), base("y")
		ADDQ(offset, x)
		ADDQ(offset, y)
		xs, movingX := stride.rows(x, n)
		ys, movingY := stride.rows(y, n)
		s.along(value("cols"), func(mask Register) {
			for i, row := range picked {
				// Stores are whole, since the next load would have to wait for a masked one.
				v := s.load(Mem{Base: row}, mask)
				s.store(fma(s.load(xs[i], nil), v, toX[i]), xs[i], nil)
				s.store(fma(s.load(ys[i], nil), v, toY[i]), ys[i], nil)
			}
			if mask == nil {
				advance(s.bytes(), slices.Concat(picked, movingX, movingY)...)
			}
		})
		advance(n, done)
	})
}

func (s isa) addRows() {
	a, c, left := base("a"), base("c"), length("c")
	stride := newStrided(inBytes(value("stride")))
	ahead := clone(left)
	IMULQ(stride.one, ahead)
	ADDQ(a, ahead)
	inBlocks(left, []int{8, 4, 1}, func(n int) {
		rows, pointers := stride.rows(a, n)
		factors := make([]VecVirtual, n)
		for i := range factors {
			factors[i] = s.broadcast(Mem{Base: c, Disp: 8 * i})
		}
		dst, next := base("dst"), clone(ahead)
		s.along(length("dst"), func(mask Register) {
			sum := s.load(Mem{Base: dst}, mask)
			for i, row := range rows {
				fma(sum, factors[i], s.operand(row, mask))
			}
			s.store(sum, Mem{Base: dst}, mask)
			for offset := 0; offset < n*s.bytes(); offset += lineBytes {
				PREFETCHT0(Mem{Base: next, Disp: offset})
			}
			advance(n*s.bytes(), next)
			advance(s.bytes(), append(pointers, dst)...)
		})
		stride.skip(a, n)
		stride.skip(ahead, n)
		advance(8*n, c)
	})
}

func (isa) prefetch() {
	const most = 8 * lineBytes // the processor's own prefetcher takes over from there
	a, rows, rowBytes, span := value("a"), base("rows"), value("rowBytes"), GP64()
	MOVQ(U32(most), span)
	CMPQ(rowBytes, span)
	CMOVQLT(rowBytes, span)
	advance(2*lineBytes-8, span) // a row need not start or end on a line
	consume(length("rows"), 1, func() {
		p := GP64()
		MOVQ(Mem{Base: rows}, p)
		IMULQ(rowBytes, p)
		ADDQ(a, p)
		consume(clone(span), lineBytes, func() {
			PREFETCHT0(Mem{Base: p})
			advance(lineBytes, p)
		})
		advance(8, rows)
	})
}
