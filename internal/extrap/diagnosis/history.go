package diagnosis

import (
	"math"
	"slices"

	"richex/internal/extrap/vector"
)

// A history says how far an estimate lies from the same estimate made at earlier terms, the nearest first.
type history struct {
	ages        []float64 // of those terms, in log k
	moved       []float64
	termMoved   []float64 // how far the terms themselves have moved since
	lowerOrders bool      // some of the earlier estimates had only the terms for a lower order
}

func (s *series) historyOf(c *candidate, windows []*window) (h history) {
	for _, w := range windows {
		if len(h.ages) >= fullTests && (h.lowerOrders || w.nodesFor(c.method, c.order) == nil) {
			break
		}
		limit, order := w.estimate(c.method, c.order)
		if limit == nil {
			break
		}
		h.lowerOrders = h.lowerOrders || order < c.order
		h.ages = append(h.ages, s.logK(s.len()-1)-s.logK(w.end))
		h.moved = append(h.moved, vector.Distance(limit, c.limit))
		h.termMoved = append(h.termMoved, vector.Distance(s.term(w.end), s.last()))
	}
	return h
}

// residue is how far the estimate moves, as a share of how far the terms do.
func (h history) residue() float64 {
	switch {
	case slices.Max(h.termMoved) == 0:
		return 1
	case h.lowerOrders:
		return h.nearest() / h.termMoved[0]
	}
	return slices.Max(h.moved) / slices.Max(h.termMoved)
}

// nearest is how far the estimate moved most recently. That may be small by chance, so it is at least
// what the next two movements predict: moved[1]·min(moved[1]/moved[2], 1).
func (h history) nearest() float64 {
	if len(h.moved) < fullTests {
		return h.moved[0]
	}
	return max(h.moved[0], h.moved[1]*clamp(h.moved[1]/h.moved[2], 0, 1))
}

// remainingDrift estimates how far the estimate has yet to go. If its error was g times larger at some age,
// then what it moved since is g − 1 times its error now. g comes from comparing the movement over all ages with that
// over the nearer half. If all the earlier estimates have the same order, g is at most that of the terms themselves.
func (h history) remainingDrift(noise, slowest float64) float64 {
	oldest, near := h.ages[len(h.ages)-1], 1
	for near < len(h.ages)-1 && h.ages[near] <= nearerHalf*oldest {
		near++
	}
	nearAge, nearMoved := h.ages[near-1], slices.Max(h.moved[:near])
	growth := func(moved []float64) float64 {
		return math.Pow(slices.Max(moved)/slices.Max(moved[:near])-1, nearAge/(oldest-nearAge))
	}
	g := math.Exp(slowest * nearAge)
	if near < len(h.ages) {
		seen := growth(h.moved)
		if !h.lowerOrders {
			seen = min(seen, growth(h.termMoved))
		}
		g = clamp(seen, g, math.Inf(1))
	}
	// The nearer half may be small by chance, so the movement over all ages is tried too.
	// Each end of a movement has noise, so twice the noise is taken off.
	drift := max(0, nearMoved-2*noise) / (g - 1)
	drift = max(drift, max(0, slices.Max(h.moved)-2*noise)/(math.Pow(g, oldest/nearAge)-1))
	return max(drift, h.nearest()/safety)
}
