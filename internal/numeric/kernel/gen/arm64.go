package main

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

var (
	neonFile = &listing{Collection: NewCollection()}
	neon     = isa{backend: arm64{neonFile, 2}, name: "NEON", unroll: 4, dotChains: 4, productRows: 6}
)

// arm64 is the backend for NEON. It borrows avo's virtual registers and addresses, but none of its instructions.
type arm64 struct {
	*listing
	lanes int // 2, or 1 if loads and stores take only the lower one
}

func (s arm64) label(name string) { s.code = append(s.code, instruction{label: name}) }
func (s arm64) jump(label string) {
	s.code = append(s.code, instruction{format: "B " + label, target: label})
}
func (s arm64) prefetch(m Mem) { s.access("PRFM %s, PLDL1KEEP", s.offsetOnly(m), nil, 8) }

func (s arm64) jumpIf(x Register, c comparison, y int, label string) {
	s.emit(fmt.Sprintf("CMP $%d, R%%d", y), x)
	branch := [...]string{below: "BLT ", atLeast: "BGE ", equal: "BEQ ", unequal: "BNE "}[c]
	s.code = append(s.code, instruction{format: branch + label, target: label})
}

func (s arm64) read(c gotypes.Component) Register {
	return s.index(place(c), 8)
}

func (s arm64) index(m Mem, bytes int) Register {
	r := s.GP64()
	s.access(map[int]string{2: "MOVHU", 4: "MOVW", 8: "MOVD"}[bytes]+" %s, R%%[1]d", m, r, bytes)
	return r
}

func (s arm64) indexPair(m Mem) (first, second Register) {
	first, second = s.GP64(), s.GP64()
	s.access("MOVWU %s, R%%[1]d", m, second, 4)
	s.emit("AND $0xffff, R%d, R%d", second, first)
	s.update(second, shiftedRight, 16)
	return first, second
}

// access emits a load or a store of so many bytes. In its format, %s is the address and operand 1 is r.
func (s arm64) access(format string, m Mem, r Register, bytes int) {
	if m.Disp != 0 || bytes == 16 || m.Scale != 1 && int(m.Scale) != bytes {
		m = s.offsetOnly(m)
	}
	switch {
	case m.Base == FramePointer:
		s.emit(fmt.Sprintf(format, m.Asm()), r)
	case m.Index == nil:
		s.emit(fmt.Sprintf(format, fmt.Sprintf("%d(R%%[2]d)", m.Disp)), r, m.Base)
	case m.Scale == 1:
		s.emit(fmt.Sprintf(format, "(R%[2]d)(R%[3]d)"), r, m.Base, m.Index)
	default:
		s.emit(fmt.Sprintf(format, fmt.Sprintf("(R%%[2]d)(R%%[3]d<<%d)", bits.TrailingZeros8(m.Scale))), r, m.Base, m.Index)
	}
}

// offsetOnly adds any index to the base, as an address cannot have both an index and an offset.
func (s arm64) offsetOnly(m Mem) Mem {
	if m.Index == nil {
		return m
	}
	r := s.GP64()
	s.emit(fmt.Sprintf("ADD R%%d<<%d, R%%d, R%%d", bits.TrailingZeros8(m.Scale)), m.Index, m.Base, r)
	return Mem{Base: r, Disp: m.Disp}
}

func (s arm64) integer(n int) Register {
	r := s.GP64()
	s.emit(fmt.Sprintf("MOVD $%d, R%%d", n), r)
	return r
}

func (s arm64) address(m Mem) Register {
	if m.Index != nil && m.Disp == 0 {
		return s.offsetOnly(m).Base
	}
	r := s.GP64()
	s.emit(fmt.Sprintf("ADD $%d, R%%d, R%%d", m.Disp), s.offsetOnly(m).Base, r)
	return r
}

func (s arm64) update(x Register, op integerOp, y any) {
	name := [...]string{plus: "ADD", minus: "SUB", times: "MUL", shiftedLeft: "LSL", shiftedRight: "LSR"}[op]
	switch n, isConstant := y.(int); {
	case !isConstant:
		s.emit(name+" R%d, R%d", y.(Register), x)
	case op == times:
		s.update(x, times, s.integer(n))
	default:
		s.emit(fmt.Sprintf("%s $%d, R%%d", name, n), x)
	}
}

func (s arm64) rows(first, stride Register, n int) (rows []Mem, pointers []Register) {
	for next := (Mem{Base: first}); len(rows) < n; {
		p := s.address(next)
		rows, pointers = append(rows, Mem{Base: p}), append(pointers, p)
		next = Mem{Base: p, Index: stride, Scale: 1}
	}
	return rows, pointers
}

func (s arm64) doubles() int                 { return s.lanes }
func (s arm64) narrowed(doubles int) backend { return arm64{s.listing, min(s.lanes, doubles)} }

// With two lanes, the only mask is that of the lower one. Any register stands for it.
func (arm64) mask(n Register, _ int) Register { return n }

func (s arm64) load(m Mem, mask Register) Register {
	v := s.XMM()
	if mask == nil && s.lanes == 2 {
		s.access("FMOVQ %s, F%%[1]d", m, v, 16)
	} else {
		s.access("FMOVD %s, F%%[1]d", m, v, 8)
	}
	return v
}

func (s arm64) store(v Register, m Mem, mask Register) {
	if mask == nil && s.lanes == 2 {
		s.access("FMOVQ F%%[1]d, %s", m, v, 16)
	} else {
		s.access("FMOVD F%%[1]d, %s", m, v, 8)
	}
}

func (s arm64) storeFirst(v Register, m Mem) { s.narrowed(1).store(v, m, nil) }

func (s arm64) operand(m Mem, mask Register) Op { return s.load(m, mask) }

// A lowerLane is a double that fmla spreads over the lanes as it multiplies.
type lowerLane struct{ Register }

func (s arm64) factor(m Mem, _ int) Op { return lowerLane{s.narrowed(1).load(m, nil)} }

func (s arm64) broadcast(m Mem) Register { return s.spread(s.narrowed(1).load(m, nil), 0) }

func (s arm64) spread(pair Register, lane int) Register {
	v := s.XMM()
	s.emit(fmt.Sprintf("VDUP V%%d.D[%d], V%%d.D2", lane), pair, v)
	return v
}

func (s arm64) constant(value float64) Register {
	pattern := math.Float64bits(value)
	if !slices.Contains(s.constants, pattern) {
		s.constants = append(s.constants, pattern)
	}
	return s.load(Mem{Base: s.constantTable(), Disp: 16 * slices.Index(s.constants, pattern)}, nil)
}

func (arm64) holdingConstants(body func()) { body() }

func (s arm64) zero() Register {
	v := s.XMM()
	s.emit("VMOVI $0, V%d.B16", v)
	return v
}

func (s arm64) copy(x Register) Register {
	v := s.XMM()
	s.assign(v, x)
	return v
}

func (s arm64) assign(dst, v Register) { s.emit("VMOV V%d.B16, V%d.B16", v, dst) }

func (s arm64) paired(a, b Register, lane int) Register {
	return s.on(inGo([...]string{"VZIP1", "VZIP2"}[lane], "D2"), s.XMM(), a, b)
}

// These are the instructions that Go's assembler lacks, as in the Arm Architecture Reference Manual.
// Their registers go into bits 0, 5 and 16. .ci/arm64 checks each use against a disassembler.
var (
	fadd       = instruction{word: 0x4e60d400, format: "fadd" + threeVectors}
	fsub       = instruction{word: 0x4ee0d400, format: "fsub" + threeVectors}
	fmul       = instruction{word: 0x6e60dc00, format: "fmul" + threeVectors}
	fdiv       = instruction{word: 0x6e60fc00, format: "fdiv" + threeVectors}
	fmin       = instruction{word: 0x4ee0f400, format: "fmin" + threeVectors}
	fmax       = instruction{word: 0x4e60f400, format: "fmax" + threeVectors}
	faddp      = instruction{word: 0x6e60d400, format: "faddp" + threeVectors}
	fcmgt      = instruction{word: 0x6ee0e400, format: "fcmgt" + threeVectors}
	fcmeq      = instruction{word: 0x4e60e400, format: "fcmeq" + threeVectors}
	fsqrt      = instruction{word: 0x6ee1f800, format: "fsqrt v%d.2d, v%d.2d"}
	fmlaByLane = instruction{word: 0x4fc01000, format: "fmla v%d.2d, v%d.2d, v%d.d[0]"}
)

const threeVectors = " v%d.2d, v%d.2d, v%d.2d"

// on emits an instruction with the given operands, and returns the first, which is its result.
func (s arm64) on(in instruction, operands ...Register) Register {
	in.operands = operands
	s.code = append(s.code, in)
	return operands[0]
}

// inGo is an instruction that Go's assembler has. It writes the operands in the opposite order.
func inGo(name, lanes string) instruction {
	return instruction{format: fmt.Sprintf("%s V%%[3]d.%[2]s, V%%[2]d.%[2]s, V%%[1]d.%[2]s", name, lanes)}
}

func (s arm64) apply(op vectorOp, x Register, y Op) Register { return s.into(s.XMM(), op, x, y) }

func (s arm64) into(dst Register, op vectorOp, x Register, y Op) Register {
	return s.on([...]instruction{
		add: fadd, sub: fsub, mul: fmul, div: fdiv, lesser: fmin, greater: fmax,
		andBits: inGo("VAND", "B16"), orBits: inGo("VORR", "B16"), addBits: inGo("VADD", "D2"), subBits: inGo("VSUB", "D2"),
	}[op], dst, x, y.(Register))
}

func (s arm64) fma(sum, x Register, y Op) Register {
	if lane, ok := y.(lowerLane); ok {
		return s.on(fmlaByLane, sum, x, lane.Register)
	}
	return s.on(inGo("VFMLA", "D2"), sum, x, y.(Register))
}

func (s arm64) fms(sum, x, y Register) Register { return s.on(inGo("VFMLS", "D2"), sum, x, y) }
func (s arm64) sqrt(x Register) Register        { return s.on(fsqrt, s.XMM(), x) }

func (s arm64) shift(x Register, bits int) Register {
	name, v := "VSHL", s.XMM()
	if bits < 0 {
		name, bits = "VUSHR", -bits
	}
	s.emit(fmt.Sprintf("%s $%d, V%%d.D2, V%%d.D2", name, bits), x, v)
	return v
}

func (s arm64) choose(x Register, c comparison, y, then, otherwise Register) Register {
	compare := map[comparison]instruction{below: fcmgt, equal: fcmeq}[c]
	return s.on(inGo("VBSL", "B16"), s.on(compare, s.XMM(), y, x), then, otherwise)
}

func (s arm64) totals(a, b Register) Register { return s.on(faddp, s.XMM(), a, b) }

func (s arm64) storeTotals(dst Mem, sums []Register) {
	if len(sums) == 1 {
		s.narrowed(1).store(s.totals(sums[0], sums[0]), dst, nil)
		return
	}
	for i := 0; i < len(sums); i += 2 {
		s.store(s.totals(sums[i], sums[i+1]), dst.Offset(8*i), nil)
	}
}
