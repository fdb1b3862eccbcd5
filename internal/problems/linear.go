package problems

import (
	"iter"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// A Linear is a linear model: f(x) = (1/n) Σ loss(aᵢ·x, bᵢ) + l1‖x‖₁ + (l2/2)‖x‖², optionally over a set.
//
// With several classes, x is one class's weights after another, and the loss reads a score aᵢ·xⱼ for each class j.
// With an intercept, the last column of A is ones, and the penalties leave out each class's weight on it.
type Linear struct {
	A       matrix.Matrix
	Op      *matrix.Operator // of A
	B       []float64        // for a Multiclass loss, the classes' ranks 0, 1, …
	Loss    Loss
	L2      float64
	Penalty Penalty // nil if there is none

	// Classes is at least 2 for a Multiclass loss, and else 0. A class may have no row.
	Classes int
	// Intercept says that the last column of A is ones, and that no penalty counts it. There is then no set.
	Intercept bool
}

// Scores is the number of scores that a row has: one for each class, or else 1.
func (p *Linear) Scores() int { return max(p.Classes, 1) }

// Stack multiplies A by each class's weights. Its Mul gives the scores in the layout that the loss reads.
func (p *Linear) Stack() matrix.Stack { return p.Op.Stack(p.Scores()) }

// Dim is the number of coordinates of x. Class c's weight on column j of d is x[c*d+j].
func (p *Linear) Dim() int {
	_, d := p.A.Dims()
	return p.Scores() * d
}

// Penalised reports whether the penalties count coordinate j of x.
func (p *Linear) Penalised(j int) bool {
	_, d := p.A.Dims()
	return !p.Intercept || j%d != d-1
}

// A span is some coordinates of a vector or a panel: penalised ones in [from, to), then an intercept in [to, end).
type span struct{ from, to, end int }

// spans cuts up a vector or a panel of that length. Without an intercept there is one span, all of it penalised.
func (p *Linear) spans(length, width int) iter.Seq[span] {
	size, free := length, 0
	if p.Intercept {
		size, free = length/p.Scores(), width
	}
	return func(yield func(span) bool) {
		for from := 0; from < length; from += size {
			if !yield(span{from, from + size - free, from + size}) {
				return
			}
		}
	}
}

// Start implements Objective.
func (p *Linear) Start() []float64 { return origin(p.Dim(), p.Set()) }

// Rows implements Objective.
func (p *Linear) Rows() int { return len(p.B) }

// Value returns f(x), whether or not x is feasible.
func (p *Linear) Value(pool *parallel.Pool, x []float64) float64 { return p.Values(pool, 1, x)[0] }

// Values returns f at each point, with x as in Means.
func (p *Linear) Values(pool *parallel.Pool, width int, x []float64) []float64 {
	values := p.Means(pool, width, x, p.Loss.Values)
	l1, size := p.L1(), p.Dim()*width
	if l1 == 0 && p.L2 == 0 {
		return values
	}
	for t := range len(x) / p.Dim() {
		var penalty kernel.Sum
		member := x[t/width*size:][:size]
		for s := range p.spans(size, width) {
			addPenalty(&penalty, member[min(s.from+t%width, s.to):s.to], width, l1, p.L2)
		}
		values[t] += penalty.Value()
	}
	return values
}

// Means returns, for each point, the mean over the rows of score(aᵢ·x, bᵢ), which is laid out as Loss.Values.
// x is one panel, or vectors one after another. They share one reading of the data.
func (p *Linear) Means(
	pool *parallel.Pool, width int, x []float64, score func(dst, u, b []float64),
) []float64 {
	points := len(x) / p.Dim()
	stride := kernel.Padded(points) // keeps the parts' sums on cache lines of their own
	means, sums := make([]float64, points), make([]kernel.Sum, matrix.MaxParts*stride)
	p.Op.Stack(points/width*p.Scores()).Pass(pool, width, nil, x, func(block matrix.Block) {
		targets, size := spread(block, p.B, width), block.Rows*width*p.Scores()
		for first := 0; first < points; first += width {
			u := block.U[first/width*size:][:size]
			score(u, u, targets)
			addByLane(sums[block.Part*stride+first:][:width], u[:len(targets)])
		}
	})
	for t := range points {
		var total kernel.Sum
		for part := range matrix.MaxParts {
			if sum := sums[part*stride+t]; sum != (kernel.Sum{}) { // most parts are not used
				total.Add(sum.Value())
			}
		}
		means[t] = total.Value() / float64(len(p.B))
	}
	return means
}

// addByLane adds up a vector into one sum, or a panel into kernel.Width of them.
// Short plain sums, carried in a compensated one, are as accurate as compensating every term.
func addByLane(sums []kernel.Sum, terms []float64) {
	for chunk := range slices.Chunk(terms, 8*kernel.Width) {
		if len(sums) == 1 {
			sums[0].Add(kernel.Total(chunk))
			continue
		}
		var short kernel.Lanes
		kernel.AddLanes(&short, chunk)
		for t, v := range short {
			sums[t].Add(v)
		}
	}
}

// spread returns the block's part of a vector with a value for each row, laid out like one class's part of its u.
func spread(block matrix.Block, byRow []float64, width int) []float64 {
	b := block.Of(byRow)
	if width == 1 {
		return b
	}
	panel := block.Scratch[:len(b)*width]
	kernel.FillLanes(panel, b)
	return panel
}

// Smoothness is L, given σ, the top eigenvalue of AᵀA/n. Without smoothing, a kinked loss counts as c = 1.
func (p *Linear) Smoothness(sigma float64, s *Smoothing, lambda float64) float64 {
	curvature, penalty := 1.0, p.L2
	if smooth, ok := p.Loss.(Curved); ok {
		curvature = smooth.MaxCurvature()
	} else if s != nil {
		curvature = p.Loss.(Smoothable).SmoothedCurvature(s) / lambda
	}
	if s != nil {
		penalty += p.L1() / lambda
	}
	return curvature*sigma + penalty
}
