package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const exponentLimit = 300 // kernel.exponentLimit

// Adding shifter rounds to an integer n, and leaves n + 1023 in the low bits, from where a shift makes it 2ⁿ.
const shifter = 1.5*(1<<52) + 1023

// elementwise sets dst to f of the named slices and then the named lanes. f must leave the lanes unchanged.
func (s isa) elementwise(slices, lanes []string, f func(v ...Register) Register) {
	dst, left, offset := s.base("dst"), s.length("dst"), s.integer(0)
	var inputs []Register
	for _, name := range slices {
		inputs = append(inputs, s.base(name))
	}
	var held [][]Register
	for _, name := range lanes {
		held = append(held, s.loadLine(Mem{Base: s.value(name)}))
	}
	at := func(p Register, part int) Mem { return Mem{Base: p, Index: offset, Scale: 1, Disp: part * s.bytes()} }
	// compute takes so many parts of a row, from first on, as a gang.
	compute := func(first, parts int, load func(Mem) Register) Register {
		var args []Register
		for _, p := range inputs {
			args = append(args, newGang(parts, func(i int) Register { return load(at(p, first+i)) }))
		}
		for _, line := range held {
			args = append(args, newGang(parts, func(i int) Register { return line[first+i] }))
		}
		return f(args...)
	}
	masked := func(first, parts int, mask Register) {
		result := compute(first, parts, func(m Mem) Register { return s.load(m, mask) })
		for i := range parts {
			s.store(member(result, i), at(dst, first+i), mask)
		}
	}
	together := min(s.parts(), 2) // more would not fit in the registers
	s.holdingConstants(func() {
		s.consume(left, width, func() {
			for first := 0; first < s.parts(); first += together {
				masked(first, together, nil)
			}
			s.advance(lineBytes, offset)
		})
		// A lone value, such as a sampled step's score, goes without a mask, which would wait for it to reach the cache.
		s.when(left, equal, 1, func() { s.storeFirst(compute(0, 1, s.broadcast), at(dst, 0)) })
		s.when(left, atLeast, 2, func() {
			for part := range s.parts() {
				s.partly(left, part, func(mask Register) { masked(part, 1, mask) })
			}
		})
	})
}

func (s isa) combine() {
	s.elementwise([]string{"x", "y"}, []string{"a", "b"}, func(v ...Register) Register {
		x, y, a, b := v[0], v[1], v[2], v[3]
		return s.fma(s.apply(mul, b, y), a, x)
	})
}

func (s isa) multiply() {
	s.elementwise([]string{"x", "y"}, []string{"a"}, func(v ...Register) Register {
		x, y, a := v[0], v[1], v[2]
		return s.apply(mul, s.apply(mul, a, x), y)
	})
}

func (s isa) divide() {
	s.elementwise([]string{"x", "y"}, nil, func(v ...Register) Register {
		return s.apply(div, v[0], v[1])
	})
}

func (s isa) affine() {
	s.elementwise([]string{"x"}, []string{"a", "b"}, func(v ...Register) Register {
		x, a, b := v[0], v[1], v[2]
		return s.fma(s.copy(b), a, x)
	})
}

func (s isa) root() {
	s.elementwise([]string{"x"}, []string{"a"}, func(v ...Register) Register {
		return s.sqrt(s.apply(mul, v[0], v[1]))
	})
}

func (s isa) clip() {
	s.elementwise([]string{"x"}, []string{"a", "low", "high"}, func(v ...Register) Register {
		x, a, low, high := v[0], v[1], v[2], v[3]
		return s.clamp(s.apply(mul, a, x), low, high)
	})
}

// clamp keeps NaN.
func (s isa) clamp(x, low, high Register) Register {
	return s.apply(lesser, high, s.apply(greater, low, x))
}

func (s isa) rampSlope() {
	s.elementwise([]string{"u", "b"}, []string{"sharpness"}, func(v ...Register) Register {
		scalar := func(name string) Register { return s.broadcast(place(s.param(name))) }
		return s.rampAt(v[0], v[1], v[2], scalar("tilt"), scalar("reach"))
	})
}

func (s isa) rampAt(u, b, sharpness, tilt, reach Register) Register {
	middle := s.apply(mul, tilt, b)
	return s.clamp(s.apply(mul, sharpness, s.apply(sub, u, b)), s.apply(sub, middle, reach), s.apply(add, middle, reach))
}

// extreme is the lesser or the greater operand, and NaN if either is.
func (s isa) extreme(op vectorOp) {
	s.elementwise([]string{"x", "y"}, nil, func(v ...Register) Register {
		// The two orders differ only in which NaN or which zero they keep, and or-ing keeps any NaN.
		return s.apply(orBits, s.apply(op, v[0], v[1]), s.apply(op, v[1], v[0]))
	})
}

func (s isa) abs() {
	allButSign := math.Float64frombits(1<<63 - 1)
	s.elementwise([]string{"x"}, nil, func(v ...Register) Register { return s.apply(andBits, v[0], s.constant(allButSign)) })
}

func (s isa) compare() {
	outcomes := s.value("outcomes")
	outcome := func(i int) Register { return s.broadcast(Mem{Base: outcomes, Disp: 8 * i}) }
	ifLess, ifEqual, ifGreater, ifUnordered := outcome(0), outcome(1), outcome(2), outcome(3)
	s.elementwise([]string{"x", "y"}, nil, func(v ...Register) Register {
		x, y := v[0], v[1]
		result := s.choose(x, below, y, ifLess, ifUnordered)
		result = s.choose(x, equal, y, ifEqual, result)
		return s.choose(y, below, x, ifGreater, result)
	})
}

func (s isa) where() {
	s.elementwise([]string{"condition", "x", "y"}, nil, func(v ...Register) Register {
		condition, x, y := v[0], v[1], v[2]
		return s.choose(condition, equal, s.zero(), y, x)
	})
}

func (s isa) exp() {
	s.elementwise([]string{"x"}, []string{"a"}, func(v ...Register) Register {
		const overflows = 710
		t := s.clamp(s.apply(mul, v[0], v[1]), s.constant(-exponentLimit), s.constant(overflows))
		scale, r := s.reduce(t)
		// (exp(r) − 1 − r)/r² by Taylor's series: |r| ≤ 0.35 leaves 4e-18 after r¹³.
		taylor := []float64{0.5}
		for i := 3; i <= 13; i++ {
			taylor = append(taylor, taylor[len(taylor)-1]/float64(i))
		}
		rest := s.fma(r, s.polynomial(r, taylor), s.apply(mul, r, r))
		// The scale may be 2¹⁰²⁴, which is infinite, so it is halved on its bits.
		half := s.apply(subBits, scale, s.constant(0x1p-1022))
		half = s.fma(half, half, rest)
		return s.apply(add, half, half)
	})
}

// log(2ᵏ·m) = k·ln 2 + 2·atanh(z), with √½ ≤ m < √2 and z = (m − 1)/(m + 1).
func (s isa) log() {
	bits := func(b uint64) Register { return s.constant(math.Float64frombits(b)) }
	s.elementwise([]string{"x"}, nil, func(v ...Register) Register {
		const smallestNormal, mantissa = 0x1p-1022, 1<<52 - 1
		x, rootHalf := v[0], math.Float64bits(math.Sqrt2/2)
		lift := s.choose(x, below, s.constant(smallestNormal), s.constant(0x1p52), s.constant(1))
		shifted := s.apply(addBits, s.apply(mul, x, lift), bits(math.Float64bits(1)-rootHalf))
		m := s.apply(addBits, s.apply(andBits, shifted, bits(mantissa)), bits(rootHalf))
		// exponent returns 2⁵² plus the exponent's field.
		exponent := func(y Register) Register { return s.apply(orBits, s.shift(y, -52), s.constant(0x1p52)) }
		k := s.apply(sub, exponent(shifted), exponent(lift))
		z := s.apply(div, s.apply(sub, m, s.constant(1)), s.apply(add, m, s.constant(1)))
		log := s.fma(s.twiceAtanh(z, 11), k, s.constant(math.Ln2))

		log = s.choose(x, below, bits(1), s.constant(math.Inf(-1)), log)
		log = s.choose(x, below, s.zero(), s.constant(math.NaN()), log)
		return s.choose(x, below, s.constant(math.Inf(1)), log, x)
	})
}

// twiceAtanh sums the first terms of the series 2·atanh(z) = 2z + 2z³/3 + ...
func (s isa) twiceAtanh(z Register, terms int) Register {
	series := make([]float64, terms)
	for i := range series {
		series[i] = 2 / float64(2*i+1)
	}
	return s.apply(mul, z, s.polynomial(s.apply(mul, z, z), series))
}

// tanh(t) = (e − 1)/(e + 1) with e = exp(2t). Near 0 the scale is 1, and nothing cancels.
func (s isa) tanh() {
	s.elementwise([]string{"x"}, []string{"a"}, func(v ...Register) Register {
		t := s.clamp(s.apply(mul, v[0], v[1]), s.constant(-20), s.constant(20)) // tanh(20) rounds to 1
		scale, even, odd := s.rationalExp(s.apply(add, t, t))
		less, more := s.apply(sub, scale, s.constant(1)), s.apply(add, scale, s.constant(1))
		return s.apply(div, s.fma(s.apply(mul, more, odd), less, even), s.fma(s.apply(mul, less, odd), more, even))
	})
}

func (s isa) logisticSlope() {
	s.elementwise([]string{"u", "b"}, nil, func(v ...Register) Register {
		u, b := v[0], v[1]
		t := s.clamp(s.apply(mul, u, b), s.constant(-exponentLimit), s.constant(exponentLimit))
		scale, even, odd := s.rationalExp(t)
		numerator := s.apply(mul, b, s.apply(sub, odd, even))
		return s.apply(div, numerator, s.fma(s.apply(sub, even, odd), scale, s.apply(add, even, odd)))
	})
}

// log(1 + exp(−t)) = log(1 + e) − min(t, 0) with e = exp(−|t|), and log(1 + e) = 2·atanh(z) with z = e/(2 + e) ≤ 1/3.
func (s isa) logisticLoss() {
	s.elementwise([]string{"u", "b"}, nil, func(v ...Register) Register {
		t := s.apply(mul, v[0], v[1])
		negative := s.apply(orBits, t, s.constant(math.Copysign(0, -1)))
		scale, even, odd := s.rationalExp(s.apply(greater, s.constant(-exponentLimit), negative))
		above, below := s.apply(mul, scale, s.apply(add, even, odd)), s.apply(sub, even, odd) // e is their ratio
		z := s.apply(div, above, s.apply(add, above, s.apply(add, below, below)))
		return s.apply(sub, s.twiceAtanh(z, 17), s.apply(lesser, s.constant(0), t))
	})
}

// reduce splits exp(x) into scale·exp(r), with scale = 2ⁿ and r = x − n·ln 2. It overwrites x.
func (s isa) reduce(x Register) (scale, r Register) {
	const ln2High = 0x1.62e42fefa39efp-1
	shifted := s.fma(s.constant(shifter), x, s.constant(math.Log2E))
	n := s.apply(sub, shifted, s.constant(shifter))
	r = s.fma(s.fma(x, n, s.constant(-ln2High)), n, s.constant(ln2High-math.Ln2))
	return s.shift(shifted, 52), r
}

// rationalExp gives exp(x) as scale·(even + odd)/(even − odd), for a caller that must divide anyway. It overwrites x.
func (s isa) rationalExp(x Register) (scale, even, odd Register) {
	scale, r := s.reduce(x)
	even, odd = s.pade(r, 1)
	return scale, even, s.apply(mul, r, odd)
}

// pade returns the two parts of P(r) = even + r·odd, for which exp(rate·r) = P(r)/P(−r).
// With degree 6 that is right to 2e-19 where |rate·r| ≤ 0.35.
func (s isa) pade(r Register, rate float64) (even, odd Register) {
	const degree = 6
	c := []float64{1}
	for i := range degree {
		c = append(c, c[i]*rate*float64(degree-i)/float64((2*degree-i)*(i+1)))
	}
	square := s.apply(mul, r, r)
	fourth := s.apply(mul, square, square)
	linear := func(i int) Register { return s.fma(s.constant(c[i]), square, s.constant(c[i+2])) }
	return s.fma(linear(0), fourth, linear(4)), s.fma(linear(1), fourth, s.constant(c[5]))
}

// polynomial returns Σ c[i]·xⁱ. Even and odd powers are summed apart, which halves the latency.
func (s isa) polynomial(x Register, c []float64) Register {
	square := s.apply(mul, x, x)
	var sums [2]Register
	for i := len(c) - 1; i >= 0; i-- {
		term := s.constant(c[i])
		if sums[i%2] != nil {
			term = s.fma(term, sums[i%2], square)
		}
		sums[i%2] = term
	}
	return s.fma(sums[0], sums[1], x)
}
