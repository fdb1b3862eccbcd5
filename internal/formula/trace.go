package formula

import (
	"math"
	"slices"

	"richex/internal/numeric/kernel"
)

// An Origin is where a number that is not finite first arose.
type Origin struct {
	*Error
	// Overflow says that the numbers had grown too large. Otherwise the operation was undefined, as 0/0 is.
	Overflow bool
	// Point is set if the problem gave that number, for this finite point.
	Point []float64
}

// A Tracer runs a machine slowly, and follows each number that is not finite back to its origin.
// One that is thrown away, as by where, leaves no trace.
type Tracer struct {
	m       *Machine
	origins [][kernel.Width]*Origin // by slot and trajectory; nil while its numbers are finite
	before  [2][]float64            // the operands of an instruction that may overwrite them
}

func (m *Machine) trace() *Tracer {
	m.tracer = &Tracer{m: m, origins: make([][kernel.Width]*Origin, len(m.slots))}
	return m.tracer
}

// OfX returns the origin of what is not finite in trajectory t's x, or nil.
func (tr *Tracer) OfX(t int) *Origin { return tr.origins[tr.m.program.variables[0].slot][t] }

func (tr *Tracer) run(b *block) {
	m := tr.m
	for next := 0; next < len(b.code); next = m.after(next) {
		in := &b.code[next]
		if in.of.op == opElementwise {
			for i, arg := range in.args[:min(len(in.args), len(tr.before))] {
				tr.before[i] = append(tr.before[i][:0], m.at(arg)...)
			}
		}
		in.run(m)
		if in.dst != nil {
			tr.origins[in.dst.slot] = tr.originsOf(in)
		}
	}
	for _, pair := range b.swaps {
		i, j := pair[0], pair[1]
		m.slots[i], m.slots[j], tr.origins[i], tr.origins[j] = m.slots[j], m.slots[i], tr.origins[j], tr.origins[i]
	}
}

// originsOf gives those of an instruction's result: an argument's, or else the instruction itself.
func (tr *Tracer) originsOf(in *instruction) (origins [kernel.Width]*Origin) {
	result := tr.m.at(in.dst)
	if writesPart := in.of.op == opScatter && in.inPlace > 0; writesPart { // the array may be far larger than that part
		in, result = &instruction{dst: in.args[2], args: in.args, of: in.of}, tr.m.at(in.args[2])
		origins = tr.origins[in.args[0].slot]
	}
	if kernel.AllFinite(result) {
		return origins
	}
	for t := range tr.m.width {
		at := min(t, in.dst.width-1)
		for at < len(result) && kernel.Finite(result[at]) {
			at += in.dst.width
		}
		if at >= len(result) || origins[t] != nil {
			continue
		}
		if i := slices.IndexFunc(in.args, func(arg *register) bool { return tr.origins[arg.slot][t] != nil }); i >= 0 {
			origins[t] = tr.origins[in.args[i].slot][t]
		} else {
			origins[t] = tr.describe(in, at)
		}
	}
	return origins
}

// describe says why element at of the instruction's result is not finite.
func (tr *Tracer) describe(in *instruction, at int) *Origin {
	n, o := in.of, &Origin{}
	cause := ""
	switch undefined := elementwise[n.name].undefined; {
	case n.op == opElementwise && undefined != nil && len(in.args) > 1 && at < min(len(tr.before[0]), len(tr.before[1])):
		cause = undefined(tr.before[0][at], tr.before[1][at])
	case n.op == opElementwise && n.name == "sqrt":
		cause = undefined(0, 0)
	case n.op == opProblem && n.name != "prox" && n.name != "vertex":
		y := in.args[0]
		o.Point = make([]float64, y.size)
		kernel.Lane(o.Point, tr.m.at(y), y.width, at%y.width)
	}
	if slices.ContainsFunc(in.args, func(arg *register) bool { return arg.stage == constant && slices.ContainsFunc(arg.numbers, math.IsNaN) }) {
		cause = "a constant that is NaN"
	}
	o.Overflow = cause == ""
	if o.Overflow {
		cause = "an overflow"
	}
	o.Error = n.fault("%s", cause)
	o.K = tr.m.k
	return o
}
