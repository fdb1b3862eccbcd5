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
	dst, draw := c.result(n), (*rand.Rand).Float64
	switch n.name {
	case "randint":
		return c.randomInteger(n)
	case "choice":
		return c.choice(n)
	case "randn":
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

// randomInteger emits randint.
func (c *compiler) randomInteger(n *node) *register {
	dst := c.result(n)
	counts := c.atWidth(n.args[0], dst.width)
	return c.emit(instruction{dst: dst, args: []*register{counts}, run: func(m *Machine) {
		for t, count := range m.at(counts) {
			if count >= 1 && count <= 1<<53 && count == math.Trunc(count) {
				m.at(dst)[t] = float64(m.generator(t, n.site).IntN(int(count)))
			} else {
				m.at(dst)[t] = float64(m.stop(n, t, "randint needs a whole number from 1 to 2^53"))
			}
		}
	}})
}

// choice emits that function. Its arg is the partial sums of the weights. If they are a row of a table, it reads them there.
func (c *compiler) choice(n *node) *register {
	array, count := n.args[0], n.args[0].shape.Size()
	position := c.position(c.number(0), 1, 0)
	if readsRow(array) {
		array, position = array.args[0], array.args[1]
	}
	dst, sums := c.result(n), c.compile(array)
	index := c.atWidth(position.args[0], dst.width)
	return c.emit(instruction{dst: dst, args: []*register{sums, index}, run: func(m *Machine) {
		var searches [kernel.Width]search
		out, table, width := m.at(dst), m.at(sums), sums.width
		for t, offset := range m.offsets(position, index) {
			first := offset*width + min(t, width-1)
			total := table[first+(count-1)*width]
			if !(total > 0 && total <= math.MaxFloat64) {
				m.stop(n, t, "choice needs finite weights that are not negative, and not all 0")
			}
			share := m.generator(t, n.site).Float64() * total
			searches[t] = search{first: first, share: int64(math.Float64bits(share))}
		}
		bisect(searches[:len(out)], table, count, width)
		for t := range out {
			out[t] = float64(searches[t].reached)
		}
	}})
}

// A search counts the partial sums, from the first on, that a share of their total reaches.
// The share is given by its bits. Numbers that are not negative are ordered as those are.
type search struct {
	first, reached int
	share          int64
}

// bisect does searches among count sums that are stride apart. It takes no branch on a comparison, which would be
// random, and it takes the searches side by side, so that none waits for a load.
func bisect(searches []search, sums []float64, count, stride int) {
	for left := count; left > 1; left -= left / 2 {
		half := left / 2
		for t := range searches {
			s := &searches[t]
			excess := int64(math.Float64bits(sums[s.first+(s.reached+half-1)*stride])) - s.share
			s.reached += half & int((excess-1)>>63) // unless the excess is positive
		}
	}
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
