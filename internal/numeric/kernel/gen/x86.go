package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

var (
	avx2   = isa{backend: x86(4), name: "AVX2", unroll: 1, dotChains: 2, productRows: 6}
	avx512 = isa{backend: x86(8), name: "AVX512", unroll: 1, dotChains: 2, productRows: 20}
)

// x86 is the backend for amd64, on avo. Its value is the doubles in a register.
type x86 int

const (
	scalar x86 = 1
	xmm    x86 = 2
	ymm    x86 = 4
	zmm    x86 = 8
)

func (x86) function(name, params string, body func()) {
	TEXT(name, NOSPLIT, "func("+params+")")
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
}

// held are the constants that stay in registers during the current call of holdingConstants, or nil outside one.
var held *[]heldConstant

type heldConstant struct {
	bits uint64
	Register
}

// holdingConstants loads them in a prologue that follows body, since only then are they known.
func (s x86) holdingConstants(body func()) {
	if s != zmm { // the others have only 16 registers
		body()
		return
	}
	prologue, start, end := newLabel(), newLabel(), newLabel()
	var constants []heldConstant
	s.jump(prologue)
	s.label(start)
	held = &constants
	body()
	held = nil
	s.jump(end)
	s.label(prologue)
	for _, c := range constants {
		VBROADCASTSD(x86Constant(c.bits), c.Register)
	}
	s.jump(start)
	s.label(end)
}

func (x86) param(name string) gotypes.Component { return Param(name) }
func (x86) label(name string)                   { Label(name) }
func (x86) jump(label string)                   { JMP(LabelRef(label)) }
func (x86) prefetch(m Mem)                      { PREFETCHT0(m) }
func (x86) read(c gotypes.Component) Register   { return Load(c, GP64()) }

func (x86) jumpIf(x Register, c comparison, y int, label string) {
	CMPQ(x, U32(y))
	[...]func(Op){below: JL, atLeast: JGE, equal: JE, unequal: JNE}[c](LabelRef(label))
}

func (x86) index(m Mem, bytes int) Register {
	r := GP64()
	map[int]func(Op, Op){2: MOVWQZX, 4: MOVLQSX, 8: MOVQ}[bytes](m, r)
	return r
}

func (x86) indexPair(m Mem) (first, second Register) {
	low, high := GP64(), GP64()
	MOVL(m, high.As32())
	MOVWLZX(high.As16(), low.As32())
	SHRL(U8(16), high.As32())
	return low, high
}

func (x86) integer(n int) Register {
	r := GP64()
	MOVQ(I32(n), r)
	return r
}

func (x86) address(m Mem) Register {
	r := GP64()
	if m == (Mem{Base: m.Base}) {
		MOVQ(m.Base, r)
	} else {
		LEAQ(m, r)
	}
	return r
}

func (x86) update(x Register, op integerOp, y any) {
	source, _ := y.(Op)
	n, isConstant := y.(int)
	if isConstant {
		source = U32(n)
	}
	switch {
	case op == plus:
		ADDQ(source, x)
	case op == minus:
		SUBQ(source, x)
	case op == shiftedLeft:
		SHLQ(U8(n), x)
	case op == shiftedRight:
		SHRQ(U8(n), x)
	case isConstant:
		IMUL3Q(source, x, x)
	default:
		IMULQ(source, x)
	}
}

// rows reaches four rows from each pointer, as there are few registers.
func (s x86) rows(first, stride Register, n int) (rows []Mem, pointers []Register) {
	var three Register
	if n > 3 {
		three = s.address(Mem{Base: stride, Index: stride, Scale: 2})
	}
	for next := (Mem{Base: first}); len(rows) < n; {
		p := s.address(next)
		pointers = append(pointers, p)
		rows = append(rows, Mem{Base: p}, Mem{Base: p, Index: stride, Scale: 1},
			Mem{Base: p, Index: stride, Scale: 2}, Mem{Base: p, Index: three, Scale: 1})
		next = Mem{Base: p, Index: stride, Scale: 4}
	}
	return rows[:n], pointers
}

func (s x86) doubles() int                 { return int(s) }
func (s x86) narrowed(doubles int) backend { return min(s, x86(doubles)) }

func (s x86) vec() VecVirtual {
	return map[x86]func() VecVirtual{scalar: XMM, xmm: XMM, ymm: YMM, zmm: ZMM}[s]()
}

func (s x86) load(m Mem, mask Register) Register {
	v := s.vec()
	switch {
	case s == scalar:
		VMOVSD(m, v)
	case mask == nil:
		VMOVUPD(m, v)
	case s == zmm:
		VMOVUPD_Z(m, mask, v)
	default:
		VMASKMOVPD(m, mask, v)
	}
	return v
}

func (s x86) store(v Register, m Mem, mask Register) {
	switch {
	case s == scalar:
		VMOVSD(v, m)
	case mask == nil:
		VMOVUPD(v, m)
	case s == zmm:
		VMOVUPD(v, mask, m)
	default:
		VMASKMOVPD(v, mask, m)
	}
}

func (x86) storeFirst(v Register, m Mem) { VMOVSD(v.(VecVirtual).AsX(), m) }

// maskTable is width words of ones, then width of zeros.
var maskTable = func() Mem {
	table := GLOBL("masks", RODATA|NOPTR)
	for i := range 2 * width {
		DATA(8*i, U64(math.MaxUint64*uint64(1-i/width)))
	}
	return table
}()

func (s x86) mask(n Register, part int) Register {
	scratch := GP64()
	if s == zmm {
		k := K()
		MOVQ(I32(-1), scratch)
		BZHIQ(n, scratch, scratch)
		KMOVW(scratch.As32(), k)
		return k
	}
	MOVQ(n, scratch)
	NEGQ(scratch)
	return s.load(Mem{Base: s.address(maskTable), Index: scratch, Scale: 8, Disp: lineBytes + 8*part*int(s)}, nil)
}

func (s x86) operand(m Mem, mask Register) Op {
	if mask == nil {
		return m
	}
	return s.load(m, mask)
}

// An embeddedBroadcast is a double that AVX-512 spreads over the lanes as it multiplies.
type embeddedBroadcast struct{ Mem }

func (s x86) factor(m Mem, uses int) Op {
	if s == zmm && uses == 1 {
		return embeddedBroadcast{m}
	}
	return s.broadcast(m)
}

func (s x86) broadcast(m Mem) Register {
	if s == scalar {
		return s.load(m, nil)
	}
	v := s.vec()
	if s == xmm {
		VMOVDDUP(m, v)
	} else {
		VBROADCASTSD(m, v)
	}
	return v
}

func (s x86) spread(pair Register, lane int) Register {
	if lane == 1 {
		upper := XMM()
		VUNPCKHPD(pair, pair, upper)
		pair = upper
	}
	v := s.vec()
	VBROADCASTSD(pair, v)
	return v
}

var x86Constants = map[uint64]Mem{}

func x86Constant(bits uint64) Mem {
	if _, ok := x86Constants[bits]; !ok {
		x86Constants[bits] = ConstData(fmt.Sprintf("c%016x", bits), U64(bits))
	}
	return x86Constants[bits]
}

func (s x86) constant(value float64) Register {
	const mostHeld = 20 // of 32 registers
	bits := math.Float64bits(value)
	if held != nil {
		if i := slices.IndexFunc(*held, func(c heldConstant) bool { return c.bits == bits }); i >= 0 {
			return (*held)[i].Register
		}
		if len(*held) < mostHeld {
			*held = append(*held, heldConstant{bits, s.vec()})
			return s.constant(value)
		}
	}
	return s.broadcast(x86Constant(bits))
}

// writable returns v, or a copy of it if it is a held constant.
func (s x86) writable(v Register) Register {
	if held != nil && slices.ContainsFunc(*held, func(c heldConstant) bool { return c.Register == v }) {
		return s.copy(v)
	}
	return v
}

func (s x86) zero() Register {
	v := s.vec()
	VXORPD(v, v, v)
	return v
}

func (s x86) copy(x Register) Register {
	v := s.vec()
	s.assign(v, x)
	return v
}

func (x86) assign(dst, v Register) { VMOVAPD(v, dst) }

func (x86) paired(a, b Register, lane int) Register {
	v := XMM()
	[...]func(...Op){VUNPCKLPD, VUNPCKHPD}[lane](b, a, v)
	return v
}

func (s x86) apply(op vectorOp, x Register, y Op) Register { return s.into(s.vec(), op, x, y) }

func (s x86) into(v Register, op vectorOp, x Register, y Op) Register {
	emit := [...]func(...Op){
		add: VADDPD, sub: VSUBPD, mul: VMULPD, div: VDIVPD, lesser: VMINPD, greater: VMAXPD,
		andBits: VANDPD, orBits: VORPD, addBits: VPADDQ, subBits: VPSUBQ,
	}[op]
	if s == scalar {
		emit = [...]func(...Op){add: VADDSD, sub: VSUBSD, mul: VMULSD, div: VDIVSD, lesser: VMINSD, greater: VMAXSD}[op]
	}
	emit(y, x, v)
	return v
}

func (s x86) fma(sum, x Register, y Op) Register {
	sum = s.writable(sum)
	switch embedded, ok := y.(embeddedBroadcast); {
	case ok:
		VFMADD231PD_BCST(embedded.Mem, x, sum)
	case s == scalar:
		VFMADD231SD(y, x, sum)
	default:
		VFMADD231PD(y, x, sum)
	}
	return sum
}

func (s x86) fms(sum, x, y Register) Register {
	sum = s.writable(sum)
	VFNMADD231PD(y, x, sum)
	return sum
}

func (s x86) sqrt(x Register) Register {
	v := s.vec()
	VSQRTPD(x, v)
	return v
}

func (s x86) shift(x Register, bits int) Register {
	v := s.vec()
	if bits > 0 {
		VPSLLQ(U8(bits), x, v)
	} else {
		VPSRLQ(U8(-bits), x, v)
	}
	return v
}

func (s x86) choose(x Register, c comparison, y, then, otherwise Register) Register {
	predicate := map[comparison]U8{below: 0x11, equal: 0x00}[c] // LT_OQ and EQ_OQ, which are false for NaN
	v := s.vec()
	if s == zmm {
		k := K()
		v = s.zero().(VecVirtual) // avo takes a masked blend to read its result, which would then live from the entry on
		VCMPPD(predicate, y, x, k)
		VBLENDMPD(then, otherwise, k, v)
	} else {
		VCMPPD(predicate, y, x, v)
		VBLENDVPD(v, then, otherwise, v)
	}
	return v
}

// halfTotals returns (a₀+a₁, b₀+b₁, a₂+a₃, b₂+b₃), with the upper half of a ZMM added in.
func (s x86) halfTotals(a, b Register) VecVirtual {
	even, odd := s.vec(), s.vec()
	VUNPCKLPD(b, a, even)
	VUNPCKHPD(b, a, odd)
	VADDPD(odd, even, even)
	if s == ymm {
		return even
	}
	upper := YMM()
	VEXTRACTF64X4(U8(1), even, upper)
	VADDPD(upper, even.AsY(), upper)
	return upper
}

func (s x86) totals(a, b Register) Register {
	halves, upper := s.halfTotals(a, b), XMM()
	VEXTRACTF128(U8(1), halves, upper)
	return xmm.apply(add, halves.AsX(), upper)
}

func (s x86) storeTotals(dst Mem, sums []Register) {
	if len(sums) == 1 {
		VMOVSD(s.totals(sums[0], sums[0]), dst)
		return
	}
	ab, cd := s.halfTotals(sums[0], sums[1]), s.halfTotals(sums[2], sums[3])
	lower, upper := YMM(), YMM()
	VPERM2F128(U8(0x20), cd, ab, lower)
	VPERM2F128(U8(0x31), cd, ab, upper)
	VMOVUPD(ymm.apply(add, lower, upper), dst)
}
