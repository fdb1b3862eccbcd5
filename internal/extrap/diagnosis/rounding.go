package diagnosis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/extrap/vector"
)

// A sample holds some terms' values, to tell how they were rounded: those of each coordinate,
// or one list for all coordinates of wide terms.
type sample struct {
	every  int
	values [][]float64
	// Of wide terms: how many coordinates move, and their length in the last term. Those that move at all
	// nearly always differ between the first term and the last.
	moving int
	size   float64
}

func newSample(count, width int) *sample {
	lists := width
	if width > sketchWidth {
		lists = 1
	}
	return &sample{every: count/sampledTerms + 1, values: make([][]float64, lists)}
}

// add takes values from term i, and may then overwrite it.
func (d *sample) add(i int, term, last []float64) {
	if i%d.every != 0 {
		return
	}
	if len(d.values) == len(term) {
		for j, v := range term {
			d.values[j] = append(d.values[j], v)
		}
		return
	}
	for j := 0; j < len(term); j++ {
		if term[j] != last[j] {
			d.values[0] = append(d.values[0], term[j])
			j += len(term) / sampledCoordinates
		}
	}
	if i == 0 {
		for j, v := range last {
			if term[j] != v {
				term[d.moving] = v
				d.moving++
			}
		}
		d.size = vector.Norm(term[:d.moving])
	}
}

// rounding describes the rounding errors of a series' terms, in its units.
type rounding struct {
	atLast   float64   // its length in the last term
	relative []float64 // how it grows with each coordinate's distance from there
	floor    float64   // the least error that can be claimed, which also counts what the analysis leaves out
	doubt    float64   // the part of that which may be no rounding at all
	size     float64   // the length of the last term, in the coordinates that move
}

// measureRounding judges each coordinate by itself, so that a large one that never moves hides nothing.
// One that moves by rounding alone is set to its last value.
func (s *series) measureRounding(d *sample) {
	r := rounding{relative: make([]float64, s.width)}
	var still, jitter float64
	if len(s.origin) > s.width {
		p := precisionOf(d.values[0])
		floats.AddConst(p.relative, r.relative)
		r.size, r.atLast = d.size, max(p.relative*d.size, p.absolute*math.Sqrt(float64(d.moving)))
		if d.moving == 0 {
			r.atLast = p.relative * vector.Norm(s.origin)
		}
	} else {
		for j, v := range s.origin {
			p, reach := precisionOf(d.values[j]), 0.0
			for i := j; i < len(s.cells); i += s.width {
				reach = max(reach, math.Abs(s.cells[i]))
			}
			r.relative[j], r.doubt = p.relative, math.Hypot(r.doubt, p.doubt)
			switch {
			case reach == 0:
				still = math.Hypot(still, p.of(v))
			case reach <= equalWithin*p.relative*math.Abs(v) && s.width > 1:
				jitter = math.Hypot(jitter, reach)
				for i := j; i < len(s.cells); i += s.width {
					s.cells[i] = 0
				}
			default:
				r.atLast, r.size = math.Hypot(r.atLast, p.of(v)), math.Hypot(r.size, v)
			}
		}
	}
	if !slices.ContainsFunc(s.cells, func(v float64) bool { return v != 0 }) {
		jitter = math.Hypot(jitter, still)
	}
	r.floor = max(math.Hypot(r.atLast, jitter), r.doubt)
	s.rounding = r
}

// roundingAt is the length of term i's rounding error.
func (s *series) roundingAt(i int) float64 {
	total := s.rounding.atLast
	for j, v := range s.term(i) {
		total += s.rounding.relative[j] * math.Abs(v) / math.Sqrt(float64(s.width))
	}
	return total
}

// piledUp is the rounding that builds up, like a random walk, over the steps that made the terms.
func (s *series) piledUp() float64 {
	return math.Sqrt(float64(s.len())) * vector.UnitRoundoff * s.rounding.size
}

// moving counts the terms up to the point from which they stay within so many rounding errors of the last.
func (s *series) moving(roundings float64) int {
	atWorst := float64(s.len()) * vector.UnitRoundoff * s.rounding.size
	for i := range slices.Backward(s.k) {
		if vector.Distance(s.term(i), s.last()) > roundings*s.roundingAt(i)+atWorst {
			return i + 1
		}
	}
	return 0
}

// roundingFloor is the least error that rounding allows.
func (s *series) roundingFloor() float64 {
	return max(s.rounding.floor, equalWithin*vector.UnitRoundoff*s.largestPassed(), s.piledUp())
}

// largestPassed is the size of the largest term that an iteration has passed through. A running sum keeps the rounding error that it had there.
func (s *series) largestPassed() float64 {
	if s.meshes {
		return 0
	}
	return math.Sqrt(float64(s.width)) * floats.Norm(s.cells, math.Inf(1))
}

// shortfall is how far from their limit the terms may be if they have stopped dead, and else 0.
func (v verdict) shortfall() float64 {
	i, last := v.moving(equalWithin), v.len()-1
	if !v.settled || v.choice != v.final || i == 0 || v.stride(i) <= provenGain*v.roundingAt(i) {
		return 0
	}
	if !v.meshes { // a solver stalls once its steps are less than it can judge
		travel := vector.Distance(v.term(i), v.term(max(i-fewSteps, 0)))
		return min(travel, stallsAt*max(v.rounding.size, v.largestPassed()))
	}
	// Values on meshes may be equal by chance. Their error falls like the mesh, or as fast as their last step did.
	shrink := v.k[i] / v.k[last]
	if i > 1 {
		shrink = min(shrink, math.Pow(v.rate(i), float64(last-i)))
	}
	return shrink * v.stride(i)
}

// atRounding says whether c's error is so near the rounding of the terms that no other estimate
// can be told to be better.
func (s *series) atRounding(c *candidate) bool {
	return c != nil && c.error < equalWithin*max(equalWithin*s.roundingAt(s.len()-1), s.piledUp())
}
