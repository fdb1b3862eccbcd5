package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A mover takes n walkers, from the given one on, from the first of rows to the second. The moves and the result,
// which is their products with the second, have a lane for each of them.
type mover func(n int, walker, rows, moveX, moveY Register) (products Register)

// A slope returns two factors of the loss's derivative at the score scale·product. Only the first must wait for product.
type slope func(s isa, product, scale, label Register) (late, early Register)

func logisticFactors(s isa, product, scale, label Register) (late, early Register) {
	toExponent := s.apply(mul, s.apply(mul, label, scale), s.constant(math.Log2E))
	return s.logisticInBase2(s.apply(mul, product, toExponent)), s.apply(sub, s.zero(), label)
}

func rampFactors(s isa, product, scale, label Register) (late, early Register) {
	shape := s.value("ramp")
	of := func(field int) Register { return s.broadcast(Mem{Base: shape, Disp: 8 * field}) }
	return s.rampAt(s.apply(mul, product, scale), label, of(0), of(1), of(2)), s.constant(1)
}

// steps has a loop for each kind of slope.
func (s isa) steps(move mover) {
	s.ifZero(s.value("ramp"), func() { s.stepsWith(logisticFactors, move) }, func() { s.stepsWith(rampFactors, move) })
}

// stepsWith takes two walkers at a time, whose scalars share a register.
func (s isa) stepsWith(factors slope, move mover) {
	pair, walker := s.narrow(2), s.integer(0)
	own := func(slice string) Mem { return s.element(s.field(slice), walker) }
	s.inBlocks(s.index(Mem{Base: s.read(s.field("Groups").Base())}, 8), []int{2, 1}, func(n int) {
		product, weight := pair.load(own("Out"), nil), pair.load(own("Weight"), nil)
		rows, place := s.base("rows"), s.clone(walker) // of the step's scalars in their panels
		s.consume(s.panelRows("scales"), 1, func() {
			ofStep := func(panel string) Register { return pair.load(s.element(s.param(panel), place), nil) }
			labelOf := func(row Mem) Mem { return s.element(s.param("labels"), s.index(row, 8)) }
			s.prefetch(labelOf(laterRow(rows)))
			scale := ofStep("scales")
			late, early := factors(pair, product, scale, pair.broadcast(labelOf(Mem{Base: rows})))
			pair.into(weight, sub, weight, scale)
			moveX := pair.apply(mul, late, pair.apply(mul, early, ofStep("rates")))
			pair.assign(product, move(n, walker, rows, moveX, pair.apply(mul, moveX, weight)))
			s.advance(8, rows)
			s.advance(width, place)
		})
		s.narrow(n).store(product, own("Out"), nil)
		s.narrow(n).store(weight, own("Weight"), nil)
		s.advance(n, walker)
	})
}

func laterRow(rows Register) Mem { return Mem{Base: rows, Disp: 8 * walkAhead} }

// In walkSteps each step must wait for the last one's slope, so the rest is kept off that chain:
// (X + move·row)·next is formed as X·next + move·(row·next).
func (s isa) walkSteps() {
	pair := s.narrow(2)
	s.steps(func(n int, walker, rows, moveX, moveY Register) Register {
		var toX, toY []Register
		for i := range n {
			toX, toY = append(toX, s.spread(moveX, i)), append(toY, s.spread(moveY, i))
		}
		cols, stride := s.value("cols"), s.inBytes(s.read(s.field("Stride")))
		xs, pointers := s.vectorsOf("X", walker, stride, n)
		ys, more := s.vectorsOf("Y", walker, stride, n)
		from, to := s.pickRow(Mem{Base: rows}, cols), s.pickRow(Mem{Base: rows, Disp: 8}, cols)
		later := s.pickRow(laterRow(rows), cols)
		s.prefetch(Mem{Base: later})
		sums := s.newChains(n+1, s.unroll) // X·next for each walker, then row·next
		s.along(cols, s.unroll, append(append(pointers, more...), from, to, later), func(slot int, mask Register) {
			at := slot * s.bytes()
			if at%lineBytes == 0 {
				s.prefetch(Mem{Base: later, Disp: at + lineBytes - 8})
			}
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
		return pair.apply(add, s.totals(joined[0], joined[n-1]), pair.apply(mul, moveX, s.totals(joined[n], joined[n])))
	})
}

// walkSparseSteps moves a walker's x and y, which lie side by side, with one store.
func (s isa) walkSparseSteps() {
	const pairBytes = 16
	pair, single := s.narrow(2), s.narrow(1)
	s.steps(func(n int, walker, rows, moveX, moveY Register) Register {
		s.prefetchSparseRow(laterRow(rows))
		first, stride := s.clone(walker), s.inBytes(s.read(s.field("Stride")))
		s.update(first, times, pairBytes)
		s.advance(s.read(s.field("X").Base()), first)
		pairAt := func(offset Register, i int) Mem {
			return Mem{Base: first, Index: offset, Scale: 1, Disp: pairBytes * i}
		}
		var moves []Register
		for i := range n {
			moves = append(moves, pair.paired(moveX, moveY, i))
		}
		s.eachEntry(Mem{Base: rows}, func(_ int, column Register, entry Mem) {
			s.update(column, times, stride)
			value := pair.factor(entry, n)
			for i := range n {
				pair.addAt(pairAt(column, i), moves[i], value)
			}
		})
		sums := single.newChains(n, sparseUnroll)
		s.eachEntry(Mem{Base: rows, Disp: 8}, func(slot int, column Register, entry Mem) {
			s.update(column, times, stride)
			value := single.load(entry, nil)
			for i := range n {
				single.fma(sums[i][slot], value, single.operand(pairAt(column, i), nil))
			}
		})
		joined := single.joined(sums)
		return pair.paired(joined[0], joined[n-1], 0)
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
