package formula

import (
	"math"
	"math/rand/v2"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/random"
)

// Streams name the random numbers of each trajectory. Those with the same stream draw the same numbers.
type Streams = [kernel.Width]uint64

// generator returns the random numbers of one call, for trajectory t at the current iteration. They depend on
// nothing else, so there is no state to save, and a branch that is skipped does not shift later draws.
func (m *Machine) generator(t, site int) *rand.Rand {
	if m.random == nil {
		m.random = rand.New(&m.source)
	}
	m.source = random.Counter(m.streams[t], uint64(site), uint64(m.k))
	return m.random
}

func (c *compiler) randomNumbers(n *node) *register {
	dst := c.result(n)
	if len(n.args) > 0 {
		return c.randomIndex(n, dst, c.compile(n.args[0]))
	}
	draw := (*rand.Rand).Float64
	if n.name == "randn" {
		draw = (*rand.Rand).NormFloat64
	}
	return c.emit(instruction{dst: dst, run: func(m *Machine) {
		out := m.at(dst)
		for t := range dst.width {
			if t > 0 && m.streams[t] == m.streams[t-1] {
				for i := t; i < len(out); i += dst.width {
					out[i] = out[i-1]
				}
				continue
			}
			generator := m.generator(t, n.site)
			for i := t; i < len(out); i += dst.width {
				out[i] = draw(generator)
			}
		}
	}})
}

// randomIndex emits randint or choice.
func (c *compiler) randomIndex(n *node, dst, arg *register) *register {
	draw, needs := weightedIndex, "choice needs finite weights that are not negative, and not all 0"
	if n.name == "randint" {
		draw, needs = uniformIndex, "randint needs a whole number from 1 to 2^53"
	}
	return c.emit(instruction{dst: dst, args: []*register{arg}, run: func(m *Machine) {
		for t := range dst.width {
			i, ok := draw(m.generator(t, n.site), m.at(arg)[min(t, arg.width-1):], arg.width)
			if !ok {
				i = m.stop(n, t, "%s", needs)
			}
			m.at(dst)[t] = float64(i)
		}
	}})
}

func uniformIndex(generator *rand.Rand, count []float64, _ int) (index int, ok bool) {
	if n := count[0]; n >= 1 && n <= 1<<53 && n == math.Trunc(n) {
		return generator.IntN(int(n)), true
	}
	return 0, false
}

// weightedIndex counts the partial sums, which are stride apart, that a uniform share of the total reaches.
func weightedIndex(generator *rand.Rand, sums []float64, stride int) (index int, ok bool) {
	last := (len(sums) - 1) / stride
	total := sums[last*stride]
	if !(total > 0 && total <= math.MaxFloat64) {
		return 0, false
	}
	// Numbers that are not negative are ordered as their bits are. Bisection on those needs no branch, which would be random.
	share := int64(math.Float64bits(generator.Float64() * total))
	for left := last + 1; left > 1; left -= left / 2 {
		passes := int64(math.Float64bits(sums[(index+left/2-1)*stride])) - share // positive if that sum is above the share
		index += left / 2 & int((passes-1)>>63)
	}
	return index, true
}

// partialSums emits those of each row of weights. They are NaN from a negative weight on.
func (c *compiler) partialSums(n *node) *register {
	dst, weights := c.result(n), c.compile(n.args[0])
	width, rowLength := dst.width, n.shape.Cols*dst.width
	return c.emit(instruction{dst: dst, args: []*register{weights}, inPlace: 1, run: func(m *Machine) {
		sums, weights := m.at(dst), m.at(weights)
		for row := 0; row < len(sums); row += rowLength {
			for t := range width {
				sum := 0.0
				for i := row + t; i < row+rowLength; i += width {
					sum += weights[i]
					if weights[i] < 0 {
						sum = math.NaN()
					}
					sums[i] = sum
				}
			}
		}
	}})
}

// problemCall emits grad, fullgrad, f, prox or vertex.
func (c *compiler) problemCall(n *node) *register {
	dst := c.result(n)
	y, scratch := c.atWidth(n.args[0], c.width), &register{size: n.args[0].shape.Size(), width: c.width}
	in := instruction{dst: dst, args: []*register{y}, scratch: scratch}
	switch n.name {
	case "f":
		in.scratch = nil
		in.run = func(m *Machine) { m.charge(m.problem.Values(m.pool, m.at(dst), m.at(y))) }
	case "prox":
		step := c.lanes(n.args[1])
		in.args, in.inPlace = append(in.args, step), 1
		in.run = func(m *Machine) { m.problem.Prox(m.startFrom(dst, y), m.lanes(step), m.at(scratch)) }
	case "vertex":
		in.inPlace = 1
		in.run = func(m *Machine) { m.problem.Vertex(m.startFrom(dst, y), m.at(scratch)) }
	default:
		full := n.name == "fullgrad"
		in.run = func(m *Machine) { m.charge(m.problem.Gradient(m.pool, m.at(dst), m.at(y), m.at(scratch), m.k, full)) }
	}
	return c.emit(in)
}
