package analysis

import (
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/results"
)

// A Point is a quantity at one checkpoint and parameter, over all repeats.
type Point struct {
	X          float64
	Y          float64 // the mean over repeats, raised to the floor unless Infeasible
	Mean       float64 // Y as it was measured
	NoiseFloor float64 // of a bias that the repeats measure; otherwise 0
	K          int
	Parameter  float64
	Row        int // the first repeat's, in Results.Rows

	AtFloor    bool // of precision or of noise
	InNoise    bool // at the floor of noise
	NearFloor  bool // so near either that it would bend a fit
	AtEdge     bool // the parameter wanted may lie outside the grid
	Infeasible bool // in any repeat
	Diverged   bool // in any repeat

	cell []int32 // the repeats' rows
}

// noiseMargin is how many times its noise floor a bias must exceed to enter a fit.
// The mean is then off by twice the reach of its 95% interval, and noise adds about 6% or less to the bias.
const noiseMargin = 4

// point merges the repeats of one checkpoint and parameter.
func (s *Estimate) point(cell []int32, x string, q Quantity) Point {
	first := &s.Run.rows[cell[0]]
	p := Point{X: along(x, first), K: first.K, Parameter: first.Parameter, Row: int(cell[0]), cell: cell}
	if s.Run.Pools(q) {
		p.Mean, p.NoiseFloor = s.momentAt(p).of(q)
	} else {
		var few [16]float64 // spares most points an allocation
		p.Mean = SpreadOf(s.appendValues(few[:0], p, q)).Mean
	}
	for _, i := range cell {
		p.Infeasible = p.Infeasible || q != Violation && s.Run.rows[i].Violation > 0
	}
	// The mean of the repeats that survive would flatter the method.
	k, diverges := s.divergesAt(p.Parameter)
	p.Diverged = diverges && (k <= p.K || len(cell) < s.Run.Repeats)
	p.Y = p.Mean
	if floor := s.Floor(q); !p.Infeasible {
		p.Y = max(p.Mean, floor, p.NoiseFloor)
		p.AtFloor = p.Mean <= max(floor, p.NoiseFloor)
		p.InNoise = p.AtFloor && p.NoiseFloor > floor
		p.NearFloor = p.Mean <= max(results.FloorMargin*floor, noiseMargin*p.NoiseFloor)
	}
	return p
}

// appendValues appends q for each repeat behind a point.
func (s *Estimate) appendValues(values []float64, p Point, q Quantity) []float64 {
	definition := q.Definition()
	for _, i := range p.cell {
		values = append(values, definition.Of(&s.Run.rows[i].Values))
	}
	return values
}

// BandFor is the band that q gets if one is asked for. A quantity that the run Pools has only its confidence interval.
func (r *Run) BandFor(q Quantity, asked Band) Band {
	if r.Pools(q) && asked != NoBand {
		return CI95
	}
	return asked
}

// Band gives the ends of a band at a point of the estimate's line of q. They are not raised to the floor.
func (s *Estimate) Band(p Point, q Quantity, band Band) (low, high float64) {
	switch {
	case !s.Run.Pools(q):
		return band.Of(s.appendValues(nil, p, q))
	case band == NoBand || !kernel.Finite(p.Y):
		return math.NaN(), math.NaN()
	}
	return s.momentAt(p).interval(q)
}

// standardError is that of a point's Mean. It is NaN without repeats, and for a variance that the run Pools.
func (s *Estimate) standardError(p Point, q Quantity) float64 {
	if q == Bias && s.Run.Pools(q) {
		return s.momentAt(p).biasError()
	}
	return StandardError(s.appendValues(nil, p, q))
}

// Sound reports whether the point's value is that of an estimate which a user could take.
func (p Point) Sound() bool { return !p.Infeasible && !p.Diverged }

// Fits reports whether the point may enter the fit of a slope.
func (p Point) Fits() bool { return p.Sound() && !p.NearFloor && !p.AtEdge && p.X > 0 && p.Y > 0 }
