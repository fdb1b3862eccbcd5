package problems

import (
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// A RowScreen lets an Oracle skip the rows of a kinked loss that are far from their kink.
//
// While x stays within a radius of a centre, aᵢ·x moves by at most ‖aᵢ‖·radius. A convex loss that has the same slope
// at both ends of that interval has it all along. Such rows add a constant to the gradient, and only the others, the
// live ones, are read. So the gradient is that of a full pass, in another order of summation.
type RowScreen struct {
	width  int
	centre []float64
	radius kernel.Lanes
	counts [countCount]float64

	// These follow from the centre, the radius and the oracle. They are out of date unless that is builtFor.
	builtFor *linearOracle
	constant []float64
	live     []int
	targets  []float64 // of the live rows
	visit    func(matrix.Block)
}

// The counts in a screen's state.
const (
	age   = iota // gradients since the centre was set
	pause        // how many of them go unscreened; 0 if the screen is in use
	countCount
)

const (
	horizon = 24 // gradients that a radius is meant to last
	// Screening pays if less than this share of the rows is live. Copying a row counts for more beside one vector.
	livePanelShare, liveVectorShare = 0.7, 0.25
	firstPause, longestPause        = 16, 1024
	minScreened                     = 10_000 // entries
	leastRadius                     = 1e-12  // of ‖x‖, so that a point that only jitters stays inside
)

// Screens reports whether NewRowScreen returns a screen.
func (p *Linear) Screens() bool {
	_, kinked := p.Loss.(Kinked)
	return kinked && p.A.Entries() >= minScreened
}

// NewRowScreen returns a screen for gradients of that width, or nil if none can pay.
func (p *Linear) NewRowScreen(width int) *RowScreen {
	if !p.Screens() {
		return nil
	}
	size := p.Dim() * width
	s := &RowScreen{width: width, centre: kernel.Make(size), constant: kernel.Make(size)}
	s.counts[pause] = firstPause
	return s
}

// RowScreenBytes bounds the memory of a screen.
func (p *Linear) RowScreenBytes(width int) float64 {
	if !p.Screens() {
		return 0
	}
	return 16*float64(p.Dim()*width) + 16*livePanelShare*float64(len(p.B))
}

// State returns views of all that lasts from one gradient to the next. Filling them in restores the screen.
func (s *RowScreen) State() [][]float64 {
	if s == nil {
		return nil
	}
	s.builtFor = nil
	return [][]float64{s.centre, s.radius[:], s.counts[:]}
}

// pass sets g to the sum of the rows' gradients at x. scratch is as long as they are.
func (s *RowScreen) pass(pool *parallel.Pool, o *linearOracle, g, x, scratch []float64) {
	if s.counts[age] >= s.counts[pause] {
		kernel.Combine(scratch[:len(x)], kernel.One, x, kernel.MinusOne, s.centre)
		if moved := s.norms(scratch[:len(x)], scratch); s.counts[pause] > 0 || !s.holds(&moved) {
			s.recentre(pool, o, x, &moved, scratch)
		}
	}
	s.counts[age]++
	if s.counts[pause] > 0 {
		o.p.Op.Pass(pool, s.width, g, x, o.visit)
		return
	}
	if s.builtFor != o {
		s.build(pool, o, len(o.p.B))
	}
	if len(s.live) == 0 {
		copy(g, s.constant)
		return
	}
	o.p.Op.PassOver(pool, s.live, s.width, g, x, s.visit)
	kernel.Add(g, kernel.One, s.constant)
}

// norms returns the norm of each vector of x. scratch may be x.
func (s *RowScreen) norms(x, scratch []float64) (norms kernel.Lanes) {
	if s.width == 1 {
		return *kernel.Splat(kernel.Norm(x))
	}
	kernel.Multiply(scratch[:len(x)], kernel.One, x, x)
	kernel.AddLanes(&norms, scratch[:len(x)])
	kernel.Root(norms[:], kernel.One, norms[:])
	return norms
}

// holds reports whether points that have moved so far from the centre are still within the radius.
func (s *RowScreen) holds(moved *kernel.Lanes) bool {
	for t, distance := range moved {
		if !(distance <= s.radius[t]) {
			return false
		}
	}
	return true
}

// recentre moves the centre to x, and fits the radius to the speed so far. It pauses if too many rows are then live.
func (s *RowScreen) recentre(pool *parallel.Pool, o *linearOracle, x []float64, moved *kernel.Lanes, scratch []float64) {
	sizes := s.norms(x, scratch)
	for t, distance := range moved {
		// It shrinks slowly while in use: one lane's short way says little if another has ended the stretch.
		least := max(leastRadius*sizes[t], s.radius[t]/2)
		if s.counts[pause] > 0 {
			least = leastRadius * sizes[t]
		}
		s.radius[t] = max(horizon*distance/s.counts[age], least)
	}
	copy(s.centre, x)
	s.counts[age] = 0
	share := livePanelShare
	if s.width == 1 {
		share = liveVectorShare
	}
	if s.build(pool, o, int(share*float64(len(o.p.B)))) {
		s.counts[pause] = 0
	} else {
		s.counts[pause] = min(max(2*s.counts[pause], firstPause), longestPause)
	}
}

// build finds the live rows and the constant, and reports whether at most so many are live.
func (s *RowScreen) build(pool *parallel.Pool, o *linearOracle, most int) bool {
	p, width := o.p, s.width
	norms, inward := p.Op.RowNorms(), kernel.Scaled(-1, &s.radius)
	var live [matrix.MaxParts][]int
	p.Stack().Pass(pool, width, s.constant, s.centre, func(b matrix.Block) {
		low, high := b.U, b.U[len(b.U):][:len(b.U)]
		reach := spread(b, norms, width)
		kernel.Combine(high, &s.radius, reach, kernel.One, low)
		kernel.Add(low, inward, reach)
		targets := spread(b, p.B, width)
		o.slopes(low, targets)
		o.slopes(high, targets)
		for i := range b.Rows {
			if slopes := low[i*width:][:width]; !slices.Equal(slopes, high[i*width:][:width]) {
				live[b.Part] = append(live[b.Part], b.Row(i))
				clear(slopes)
			}
		}
	})
	count := 0
	for _, rows := range live {
		count += len(rows)
	}
	if count > most {
		return false
	}
	s.live, s.targets, s.builtFor = slices.Grow(s.live[:0], count), slices.Grow(s.targets[:0], count), o
	for _, rows := range live {
		for _, i := range rows {
			s.live, s.targets = append(s.live, i), append(s.targets, p.B[i])
		}
	}
	s.visit = func(b matrix.Block) { o.slopes(b.U, spread(b, s.targets, width)) }
	return true
}
