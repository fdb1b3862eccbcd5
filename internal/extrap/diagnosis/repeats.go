package diagnosis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"richex/internal/extrap/vector"
)

// measurements describe the noise in a series whose terms are means of repeats, or have standard errors.
type measurements struct {
	stderr  []float64 // the length of each term's standard error
	freedom []float64 // the degrees of freedom of each of those
	total   float64   // and of all together
	// paired holds, for each repeat and term, the deviation from the mean, if the repeats share their noise
	// from term to term, as they do with the same seeds.
	paired [][][]float64
}

// givenFreedom stands for the infinite degrees of freedom of a standard error that was given.
const givenFreedom = 1e6

// margin is the half-width of the confidence interval of Σwᵢxᵢ.
func (m *measurements) margin(weights []float64) float64 {
	var variance, freedom float64
	if m.paired != nil {
		freedom = float64(len(m.paired) - 1)
		for _, deviations := range m.paired {
			sum := make([]float64, len(deviations[0]))
			for i, w := range weights {
				floats.AddScaled(sum, w, deviations[i])
			}
			variance += floats.Dot(sum, sum) / freedom / (freedom + 1)
		}
	} else {
		var spread float64
		for i, w := range weights {
			part := w * w * m.stderr[i] * m.stderr[i]
			variance, spread = variance+part, spread+part*part/m.freedom[i]
		}
		freedom = clamp(variance*variance/spread, 1, m.total) // Welch and Satterthwaite
	}
	return math.Sqrt(variance) * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1+coverage)/2)
}

// means are the weighted means of runs of terms.
type means struct {
	Terms
	runs   []span
	shares []float64 // of each term in its mean
}

func (m means) Shape() (count, width int) {
	_, width = m.Terms.Shape()
	return len(m.runs), width
}

func (m means) Read(i int, dst []float64) error {
	term := make([]float64, len(dst))
	clear(dst)
	for row := m.runs[i].first; row <= m.runs[i].last; row++ {
		if err := m.Terms.Read(row, term); err != nil {
			return err
		}
		floats.AddScaled(dst, m.shares[row], term)
	}
	return nil
}

// pool replaces the terms of each index by their mean, and measures its noise: from stderr, which has one value
// for each term as it was given, or else from the repeats. There are no measurements if the noise is only rounding.
func (s *series) pool(stderr []float64) (*series, *measurements) {
	if stderr == nil && !s.source.repeated {
		return s, nil
	}
	source := means{Terms: s.source, shares: make([]float64, s.skipped+s.len())}
	for i := range s.k {
		if i == 0 || !sameIndex(s.k[i-1], s.k[i]) {
			source.runs = append(source.runs, span{first: s.skipped + i})
		}
		source.runs[len(source.runs)-1].last = s.skipped + i
	}
	p, m := *s, &measurements{total: givenFreedom}
	p.k, p.cells, p.skipped = nil, make([]float64, len(source.runs)*s.width), 0
	p.source = ordered{Terms: source}
	deviations := make([][][]float64, len(source.runs))
	for i, run := range source.runs {
		p.k = append(p.k, s.source.k[run.first])
		p.source.given = append(p.source.given, s.source.index(run.first))
		shares := source.shares[run.first : run.last+1]
		for j := range shares {
			shares[j] = 1
			if stderr != nil {
				given := stderr[s.source.place(run.first+j)] * math.Sqrt(float64(len(s.origin))) / s.unit
				given = max(given, s.roundingAt(run.first+j-s.skipped))
				shares[j] = math.Pow(clamp(given, leastNoise, 1/leastNoise), -2)
			}
		}
		m.stderr, m.freedom = append(m.stderr, 1/math.Sqrt(floats.Sum(shares))), append(m.freedom, givenFreedom)
		floats.Scale(1/floats.Sum(shares), shares)
		for j, share := range shares {
			floats.AddScaled(p.term(i), share, s.term(run.first+j-s.skipped))
		}
		for j := range shares {
			deviations[i] = append(deviations[i], vector.Difference(s.term(run.first+j-s.skipped), p.term(i)))
		}
	}
	if stderr == nil {
		m.fromRepeats(deviations)
	}
	noisy := false
	for i := range m.stderr {
		noisy = noisy || m.stderr[i] > p.roundingAt(i)+leastNoise
		m.stderr[i] = max(m.stderr[i], p.roundingAt(i), leastNoise)
	}
	if !noisy {
		return &p, nil
	}
	return &p, m
}

// leastNoise and its reciprocal keep variances, and their squares, in the range of float64.
const leastNoise = 1e-40

// fromRepeats measures the noise by each term's deviations from its mean.
func (m *measurements) fromRepeats(deviations [][][]float64) {
	squares, repeats, balanced := make([]float64, len(deviations)), len(deviations[0]), true
	m.total = 0
	for i, own := range deviations {
		squares[i] = math.Pow(rootMeanSquare(own), 2) * float64(len(own))
		m.total += float64(len(own) - 1)
		balanced = balanced && len(own) == repeats
	}
	pooled := floats.Sum(squares) / m.total
	for i, own := range deviations {
		m.freedom[i] = float64(len(own)-1) + pooledFreedom
		m.stderr[i] = math.Sqrt((squares[i] + pooledFreedom*pooled) / m.freedom[i] / float64(len(own)))
	}
	if !balanced || repeats < FewestTerms {
		return
	}
	correlation, pairs := 0.0, float64(len(deviations)-1)
	for i := 1; i < len(deviations); i++ {
		for j := range repeats {
			correlation += floats.Dot(deviations[i-1][j], deviations[i][j]) / math.Sqrt(squares[i-1]*squares[i]) / pairs
		}
	}
	if correlation*math.Sqrt(pairs*float64(repeats-1)) > sharedBeyond {
		m.paired = make([][][]float64, repeats)
		for _, own := range deviations {
			for j, deviation := range own {
				m.paired[j] = append(m.paired[j], deviation)
			}
		}
	}
}

// scatter measures the noise of single values at step sizes, or is nil if they show none.
func (s *series) scatter() *measurements {
	const degree, fewest = 2, fewSteps - 1 // a parabola, and its misfits
	last := s.len() - 1
	if last-degree < fewest {
		return nil
	}
	misfits := s.misfits(degree)
	size := rootMeanSquare(misfits)
	inLastTerms := s.stride(last)+s.stride(last-1) > size/2
	if !isWhite(misfits) || !inLastTerms || size <= clearBeyond*s.roundingAt(last) {
		return nil
	}
	return &measurements{
		stderr:  slices.Repeat([]float64{size}, s.len()),
		freedom: slices.Repeat([]float64{givenFreedom}, s.len()),
		total:   float64(len(misfits)+1) / 2, // neighbouring misfits share their terms
	}
}

// isWhite says whether misfits are those of noise: they tend to alternate, and are alike in size early and late.
func isWhite(misfits [][]float64) bool {
	turning, half := 0.0, len(misfits)/2
	for i := 1; i < len(misfits); i++ {
		turning += vector.Cosine(misfits[i], misfits[i-1])
	}
	early, late := rootMeanSquare(misfits[:half+1]), rootMeanSquare(misfits[half:])
	return turning <= 0 && early < abrupt*late && late < abrupt*early
}
