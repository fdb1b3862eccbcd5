package problems

import (
	"context"

	"richex/internal/kernel"
	"richex/internal/matrix"
	"richex/internal/parallel"
)

// An Oracle gives gradients for one point or one panel. It is not safe for concurrent use.
type Oracle struct {
	p         *Problem
	width     int
	quadratic *Quadratic
	smoothing *Smoothing
	sharpness kernel.Lanes
	visit     func(matrix.Block)
}

// NewOracle returns an oracle for f with its kinks smoothed, each lane by its own λ, or for f itself if s is nil.
// If q is not nil, it stands in for the data.
func (p *Problem) NewOracle(width int, q *Quadratic, s *Smoothing, lambda *kernel.Lanes) *Oracle {
	o := &Oracle{p: p, width: width, quadratic: q, smoothing: s}
	o.visit = func(b matrix.Block) { p.Loss.Slopes(b.U, b.U, p.targets(b, width)) }
	if s == nil {
		return o
	}
	for t, l := range lambda {
		o.sharpness[t] = min(1/l, sharpest[t])
	}
	if kinked, ok := p.Loss.(Kinked); ok {
		o.visit = func(b matrix.Block) { kinked.SmoothedSlopes(b.U, b.U, p.targets(b, width), s, &o.sharpness) }
	}
	return o
}

// Gradient sets g to the gradient at x of the loss and the l2 term.
func (o *Oracle) Gradient(pool *parallel.Pool, g, x []float64) {
	if o.quadratic != nil {
		o.quadratic.gradient(pool, o.width, g, x)
		return
	}
	o.p.Op.Pass(pool, o.width, g, x, o.visit)
	kernel.Combine(g, kernel.Splat(1/float64(len(o.p.B))), g, kernel.Splat(o.p.L2), x)
}

// Signs sets dst to the derivative of ‖x‖₁: smoothed, or else its subgradient with sign(0) = 0.
func (o *Oracle) Signs(dst, x []float64) {
	if o.smoothing == nil {
		quadratic.sign(dst, sharpest, x)
	} else {
		o.smoothing.sign(dst, &o.sharpness, x)
	}
}

// A Quadratic is the squared loss and the l2 term as ½xᵀHx − mᵀx. Its gradient costs d², where the data's costs 2nd.
type Quadratic struct {
	op     *matrix.Operator
	offset map[int][]float64 // −m, by width
}

// QuadraticPays reports whether forming the Quadratic saves time over so many gradients, in no more memory than the data has.
func (p *Problem) QuadraticPays(gradients float64) bool {
	_, d := p.A.Dims()
	_, squared := p.Loss.(Squared)
	return squared && 8*d*d <= max(int(p.A.Bytes()), 8<<20) && d*d < 2*p.A.Entries() && gradients > float64(d)/8
}

// Quadratic forms H = AᵀA/n + l2·I and m = Aᵀb/n.
func (p *Problem) Quadratic(ctx context.Context, pool *parallel.Pool) *Quadratic {
	n, d := p.A.Dims()
	h := matrix.Gram(ctx, pool, p.A, nil)
	for i := range h.Data {
		h.Data[i] /= float64(n)
	}
	vector, panel := kernel.Make(d), kernel.Make(d*kernel.Width)
	p.Op.MulTransposed(pool, vector, p.B)
	for j := range d {
		h.Data[j*d+j] += p.L2
		vector[j] /= -float64(n)
		copy(panel[j*kernel.Width:], kernel.Splat(vector[j])[:])
	}
	return &Quadratic{matrix.NewOperator(pool, h), map[int][]float64{1: vector, kernel.Width: panel}}
}

func (q *Quadratic) gradient(pool *parallel.Pool, width int, g, x []float64) {
	offset := q.offset[width]
	q.op.Pass(pool, width, nil, x, func(b matrix.Block) {
		kernel.Combine(g[b.First*width:][:len(b.U)], kernel.One, b.U, kernel.One, offset[b.First*width:])
	})
}
