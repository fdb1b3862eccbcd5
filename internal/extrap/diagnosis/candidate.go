package diagnosis

import (
	"math"
	"slices"

	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"

	"gonum.org/v1/gonum/floats"
)

// A candidate is one estimate of the limit, with the evidence for it.
type candidate struct {
	method   method
	view     view
	order    int
	nodes    []node
	exponent float64
	limit    []float64
	error    float64   // infinite if nothing could test it
	noise    float64   // the part of the error that rounding and noise cause
	moves    []float64 // how far each order up to this one lies from the one below
	above    float64   // how far the next order lies, beyond its noise
	residue  float64   // how far it moves from window to window, as a share of how far the terms do
}

// try makes an estimate from the first window, and tests it against the same estimate from the earlier ones.
// slowest is the least power of 1/k at which its error is assumed to fall. It returns nil if there are too few terms.
func (s *series) try(m method, order int, windows []*window, slowest float64) *candidate {
	nodes := windows[0].take(m.reads(order))
	if nodes == nil {
		return nil
	}
	c := &candidate{method: m, view: windows[0].view, order: order, nodes: nodes, error: math.Inf(1), residue: 1}
	c.limit, c.exponent = m.apply(order, nodes)
	if !kernel.AllFinite(c.limit) || m.regular && !regular(nodes) || s.hasLeft(c.limit) {
		return c
	}
	h := s.historyOf(c, windows[1:])
	tests := len(h.ages)
	if tests < max(1, min((s.len()-2)/fullTests, fullTests)) {
		return c
	}
	c.residue = h.residue()
	if m.sumsGrowth && s.recedes(c.limit, windows) && !s.turnsBack(c, windows[0]) {
		return c
	}
	c.noise = c.amplifiedNoise()
	// An estimate that keeps a share of the terms' movement keeps about that share of their error.
	jump := vector.Distance(c.limit, s.last())
	drift := max(h.remainingDrift(c.noise, slowest), min(c.residue, 1)*jump)
	drift *= fullTests / float64(min(tests, fullTests)) // fewer tests pass more often by chance
	e := safety * max(drift, c.noise)
	// Lower orders are a weaker test, so with them the estimate must gain at least usefulGain.
	if !math.IsNaN(e) && (!h.lowerOrders || usefulGain*e < jump) {
		c.error = e
	}
	return c
}

// turnsBack says whether terms that move away from the estimate show that they will return to it.
// If they do not, it is only the value that the formula gives a divergent series.
func (s *series) turnsBack(c *candidate, w *window) bool {
	fitsRates := c.method.Estimator != levin && c.method.Estimator != rho
	return c.residue <= steadyResidue && (s.fades() || fitsRates && !persists(w.steps()))
}

// truncation estimates the error as Romberg's table does, by the move from the order below. That is sharp, but may
// be small by chance, so it is at least the move to the order above.
// It only ranks estimates, and is never reported.
func (c *candidate) truncation() float64 {
	n := len(c.moves)
	if c.noise == 0 || n < 2 && c.above <= 0 {
		return math.Inf(1)
	}
	if n < 2 { // the only move is that from the last term, which measures the term's error and not the estimate's
		return max(c.above, c.noise/safety)
	}
	move := c.moves[n-1]
	if c.method.reads(2)-c.method.reads(1) > 1 { // the last order read two more terms, and gained as much again
		move *= math.Sqrt(clamp(move/c.moves[n-2], 0, 1))
	}
	return max(move, c.above, c.noise/safety)
}

// recedes says whether the last term is further from x than the one at the end of every other window.
func (s *series) recedes(x []float64, windows []*window) bool {
	now := vector.Distance(s.last(), x)
	return !slices.ContainsFunc(windows[1:], func(w *window) bool { return vector.Distance(s.term(w.end), x) > now })
}

// amplifiedNoise is how far the estimate moves when each node is shaken by its own rounding and noise.
// The first coordinate's signs alternate, as Richardson's weights do, and the others' are random.
func (c *candidate) amplifiedNoise() float64 {
	shaken := slices.Clone(c.nodes)
	for i, n := range c.nodes {
		x := slices.Clone(n.x)
		size := n.noise / math.Sqrt(float64(len(x)))
		x[0] += size * float64(1-2*(i%2))
		floats.AddScaled(x[1:], size, sketchFactors[i*sketchWidth:][:len(x)-1])
		shaken[i].x = x
	}
	limit, _ := c.method.apply(c.order, shaken)
	return max(vector.Distance(limit, c.limit), c.nodes[len(c.nodes)-1].noise)
}

// weights returns the share of each node in the estimate. Each node is given one more coordinate of its own,
// too small to sway the method, and the shares are read from what becomes of those.
func (c *candidate) weights() []float64 {
	width, marked := len(c.limit), slices.Clone(c.nodes)
	const unseen, leastSpread = 0x1p-100, 1e-200
	mark := unseen * max(vector.Distance(marked[0].x, marked[len(marked)-1].x), leastSpread)
	for i := range marked {
		marked[i].x = append(slices.Clone(marked[i].x), make([]float64, len(marked))...)
		marked[i].x[width+i] = mark
	}
	limit, _ := c.method.apply(c.order, marked)
	floats.Scale(1/mark, limit[width:])
	return limit[width:]
}
