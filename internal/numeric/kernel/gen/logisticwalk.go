package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// walkLogistic takes two walkers at a time, whose scalars share a register. Each step must wait for the last one's
// slope, so the rest is kept off that chain: (X + move·row)·next is formed as X·next + move·(row·next).
func (s isa) walkLogistic() {
	pair := s.narrow(2)
	walker, stride := s.integer(0), s.inBytes(s.read(s.field("Stride")))
	own := func(slice string) Mem { return s.element(s.field(slice), walker) }
	s.inBlocks(s.index(Mem{Base: s.read(s.field("Groups").Base())}, 8), []int{2, 1}, func(n int) {
		product, weight := pair.load(own("Out"), nil), pair.load(own("Weight"), nil)
		rows, place := s.base("rows"), s.clone(walker) // of the step's scalars in their panels
		s.consume(s.panelRows("labels"), 1, func() {
			ofStep := func(panel string) Register { return pair.load(s.element(s.param(panel), place), nil) }
			label, scale := ofStep("labels"), ofStep("scales")
			toExponent := pair.apply(mul, pair.apply(mul, label, scale), pair.constant(math.Log2E))
			share := pair.logisticInBase2(pair.apply(mul, product, toExponent)) // the slope is −label·share
			rate := pair.fms(pair.zero(), label, ofStep("rates"))
			pair.into(weight, sub, weight, scale)
			moveX := pair.apply(mul, share, rate)
			moveY := pair.apply(mul, moveX, weight)
			var toX, toY []Register
			for i := range n {
				toX, toY = append(toX, s.spread(moveX, i)), append(toY, s.spread(moveY, i))
			}

			cols := s.value("cols")
			from, to := s.pickRow(Mem{Base: rows}, cols), s.pickRow(Mem{Base: rows, Disp: 8}, cols)
			xs, pointers := s.vectorsOf("X", walker, stride, n)
			ys, more := s.vectorsOf("Y", walker, stride, n)
			sums := s.newChains(n+1, s.unroll) // X·next for each walker, then row·next
			s.along(cols, s.unroll, append(append(pointers, more...), from, to), func(slot int, mask Register) {
				at := slot * s.bytes()
				row, next := s.load(Mem{Base: from, Disp: at}, mask), s.load(Mem{Base: to, Disp: at}, mask)
				s.fma(sums[n][slot], row, next)
				for i := range n {
					x := s.load(xs[i].Offset(at), nil)
					s.fma(sums[i][slot], x, next)
					s.store(s.fma(x, row, toX[i]), xs[i].Offset(at), nil)
					s.addAt(ys[i].Offset(at), row, toY[i])
				}
			})
			joined := s.joined(sums)
			pair.into(product, add, s.totals(joined[0], joined[n-1]), pair.apply(mul, moveX, s.totals(joined[n], joined[n])))
			s.advance(8, rows)
			s.advance(width, place)
		})
		s.narrow(n).store(product, own("Out"), nil)
		s.narrow(n).store(weight, own("Weight"), nil)
		s.advance(n, walker)
	})
}

// logisticInBase2 returns 1/(1 + 2ᵗ) with less latency than logisticSlope: t = n + r splits exactly.
func (s isa) logisticInBase2(t Register) Register {
	const limit = 433 // exponentLimit in base 2
	shifted := s.apply(add, t, s.constant(shifter))
	r := s.apply(sub, t, s.apply(sub, shifted, s.constant(shifter)))
	scale := s.shift(s.clamp(shifted, s.constant(shifter-limit), s.constant(shifter+limit)), 52)
	even, odd := s.pade(r, math.Ln2)

	// P(−r) + scale·P(r) = (scale + 1)·even + (scale − 1)·r·odd
	denominator := s.apply(mul, s.apply(add, scale, s.constant(1)), even)
	s.fma(denominator, s.apply(mul, s.apply(sub, scale, s.constant(1)), r), odd)
	return s.apply(div, s.fms(even, r, odd), denominator)
}
