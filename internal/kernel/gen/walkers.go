package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// stepWalkers has a loop for each use. With both moves, the product hides behind the stores.
func (s isa) stepWalkers() {
	done := newLabel()
	unlessZero(length("from"), func() {
		unlessZero(length("to"), func() {
			s.walk(true, true)
			JMP(LabelRef(done))
		})
		s.walk(true, false)
		JMP(LabelRef(done))
	})
	s.walk(false, true)
	Label(done)
}

func (s isa) walk(add, dot bool) {
	group, walker := GP64(), GP64()
	XORQ(group, group)
	XORQ(walker, walker)
	stride := newStrided(inBytes(value("stride")))
	at := func(slice string, i Register) Mem { return Mem{Base: base(slice), Index: i, Scale: 8} }
	vectors := func(slice string, n int) ([]Mem, []Register) {
		first := clone(walker)
		IMULQ(stride.one, first)
		ADDQ(base(slice), first)
		return stride.rows(first, n)
	}
	consume(length("groups"), 1, func() {
		size := GP64()
		MOVQ(at("groups", group), size)
		inBlocks(size, []int{4, 1}, func(n int) {
			var from, to Register
			var ys []Mem
			var toX, toY, sums []VecVirtual
			cols := value("cols")
			xs, pointers := vectors("x", n)
			if add {
				c, w := at("c", walker), at("w", walker)
				for i := range n {
					toX = append(toX, s.broadcast(c.Offset(8*i)))
					toY = append(toY, s.apply(VMULPD, toX[i], s.broadcast(w.Offset(8*i))))
				}
				var moving []Register
				ys, moving = vectors("y", n)
				from = pickRow(at("from", group), cols)
				pointers = append(append(pointers, moving...), from)
			}
			if dot {
				for range n {
					sums = append(sums, s.zero())
				}
				to = pickRow(at("to", group), cols)
				pointers = append(pointers, to)
			}
			// Only the matrix is masked: a load would have to wait for a masked store.
			s.along(cols, pointers, func(mask Register) {
				var old, next VecVirtual
				if add {
					old = s.load(Mem{Base: from}, mask)
				}
				if dot {
					next = s.load(Mem{Base: to}, mask)
				}
				for i := range n {
					if add {
						s.store(fma(s.load(ys[i], nil), old, toY[i]), ys[i], nil)
					}
					x := s.load(xs[i], nil)
					if add {
						s.store(fma(x, old, toX[i]), xs[i], nil)
					}
					if dot {
						fma(sums[i], x, next)
					}
				}
			})
			if dot {
				s.storeTotals(at("u", walker), sums)
			}
			advance(n, walker)
		})
		advance(1, group)
	})
}
