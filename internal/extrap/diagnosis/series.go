package diagnosis

import (
	"context"
	"errors"
	"math"
	"slices"

	"richex/internal/extrap/vector"
	"richex/internal/numeric/kernel"

	"gonum.org/v1/gonum/floats"
)

// A series is what the analysis sees of a sequence: each term less the last, projected and scaled.
type series struct {
	k        []float64 // the indices, increasing and positive
	cells    []float64
	width    int
	rounding rounding
	toZero   bool // the indices are the reciprocals of step sizes
	meshes   bool // each term was computed by itself, and not from the one before
	source   ordered
	origin   []float64 // the last term as it was read
	unit     float64   // the true length of a distance of 1
	skipped  int       // leading terms that count in running means only
	averaged bool
	noise    noise
}

func (s *series) len() int { return len(s.k) }

func (s *series) term(i int) []float64 { return s.cells[i*s.width : (i+1)*s.width] }

func (s *series) last() []float64 { return s.term(s.len() - 1) }

func (s *series) logK(i int) float64 { return math.Log(s.k[i]) }

// index is that of term i, as it was given.
func (s *series) index(i int) float64 { return s.source.index(s.skipped + i) }

// stepTo is the step to term i, and stride its length.
func (s *series) stepTo(i int) []float64 { return vector.Difference(s.term(i), s.term(i-1)) }
func (s *series) stride(i int) float64   { return vector.Distance(s.term(i), s.term(i-1)) }

// rate is the length of the step to term i over that of the one before.
func (s *series) rate(i int) float64 { return s.stride(i) / s.stride(i-1) }

// part is the series of the terms from first up to end.
func (s *series) part(first, end int) *series {
	p := *s
	p.k, p.cells, p.skipped = s.k[first:end], s.cells[first*s.width:end*s.width], s.skipped+first
	p.noise = p.measureNoise()
	return &p
}

// nearest is the term whose index is closest to k; of two, the earlier.
func (s *series) nearest(k float64) int {
	i, _ := slices.BinarySearch(s.k, k)
	if i == s.len() || i > 0 && k-s.k[i-1] <= s.k[i]-k {
		i--
	}
	return i
}

// readSeries passes once over the terms.
func readSeries(ctx context.Context, terms ordered, o Options) (*series, error) {
	count, width := terms.Shape()
	s := &series{
		width: min(width, sketchWidth), origin: make([]float64, width),
		source: terms, unit: 1, averaged: o.Average, toZero: o.ToZero, meshes: o.ToZero || o.Meshes,
	}
	s.cells = make([]float64, count*s.width)
	if err := terms.Read(count-1, s.origin); err != nil {
		return nil, err
	}
	term, digits := make([]float64, width), newSample(count, width)
	for i := range count {
		if err := errors.Join(ctx.Err(), terms.Read(i, term)); err != nil {
			return nil, err
		}
		s.project(s.term(i), term)
		if !kernel.AllFinite(s.term(i)) && !kernel.AllFinite(term) {
			j := slices.IndexFunc(term, func(v float64) bool { return !kernel.Finite(v) })
			return nil, NotFiniteError{terms.place(i), j, term[j]}
		}
		digits.add(i, term, s.origin)
	}
	s.measureRounding(digits)
	if o.Average {
		s.takeRunningMeans(count)
	}
	if !kernel.AllFinite(s.cells) || !kernel.Finite(s.rounding.size) {
		return nil, errors.New("the terms are too large to subtract in float64; scale them down")
	}
	s.normalise()

	// An index of 0, the starting point, has no place on a logarithmic scale.
	if terms.k[0] == 0 {
		s.skipped = 1
	}
	s.k, s.cells = terms.k[s.skipped:], s.cells[s.skipped*s.width:]
	return s, nil
}

// project sets dst to the series' image of a full term.
func (s *series) project(dst, term []float64) {
	if len(term) == s.width {
		floats.SubTo(dst, term, s.origin)
	} else {
		sketch(dst, term, s.origin)
	}
	floats.Scale(1/s.unit, dst)
}

func (s *series) takeRunningMeans(count int) {
	sum, lost := make([]float64, s.width), make([]float64, s.width)
	for i := range count {
		for j, v := range s.term(i) { // Kahan's summation
			v -= lost[j]
			next := sum[j] + v
			sum[j], lost[j] = next, next-sum[j]-v
			s.term(i)[j] = next / float64(i+1)
		}
	}
}

// normalise scales the cells to at most 1, by a power of two.
func (s *series) normalise() {
	const widest = 1000 // binary exponent whose reciprocal is still a normal number
	r := &s.rounding
	_, exponent := math.Frexp(max(floats.Norm(s.cells, math.Inf(1)), r.floor))
	s.unit = math.Ldexp(1, max(-widest, min(exponent, widest)))
	floats.Scale(1/s.unit, s.cells)
	r.atLast = max(r.atLast/s.unit, math.SmallestNonzeroFloat64/min(s.unit, 1))
	r.floor, r.size = r.floor/s.unit, r.size/s.unit
}

// sum returns Σ shareᵢ·nodeᵢ in full, for shares that add up to 1. It reads only the terms that it needs.
func (s *series) sum(ctx context.Context, nodes []node, shares []float64) ([]float64, error) {
	weights := make([]float64, s.skipped+s.len())
	for i, n := range nodes {
		own := make([]float64, n.last-n.first+1)
		for j := range own {
			own[j] = s.weight(n.span, n.first+j)
		}
		floats.AddScaled(weights[s.skipped+n.first:][:len(own)], shares[i]/floats.Sum(own), own)
	}
	if s.averaged {
		share := 0.0
		for i, w := range slices.Backward(weights) {
			share += w / float64(i+1)
			weights[i] = share
		}
	}
	total, term := make([]float64, len(s.origin)), make([]float64, len(s.origin))
	count, _ := s.source.Shape()
	_, pooled := s.source.Terms.(means)
	for i, w := range weights {
		if w == 0 || i == count-1 && !pooled { // that term is the origin
			continue
		}
		if err := errors.Join(ctx.Err(), s.source.Read(i, term)); err != nil {
			return nil, err
		}
		floats.Sub(term, s.origin)
		floats.AddScaled(total, w, term)
	}
	floats.Add(total, s.origin)
	return total, nil
}
