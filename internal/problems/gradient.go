package problems

import (
	"context"

	"richex/internal/kernel"
	"richex/internal/matrix"
	"richex/internal/parallel"
)

// OracleOptions say which gradients an Oracle gives.
type OracleOptions struct {
	Width     int        // 1 for a point, kernel.Width for a panel
	Smoothing *Smoothing // nil gives subgradients, with sign(0) = 0
	Lambda    kernel.Lanes
	SkipL1    bool       // the caller meets the l1 term itself
	Quadratic *Quadratic // if not nil, it stands in for the data
}

// An Oracle gives gradients of f. It is not safe for concurrent use.
type Oracle struct {
	OracleOptions
	p         *Problem
	l1        kernel.Lanes
	sharpness kernel.Lanes
	signs     []float64
	visit     func(matrix.Block)
}

// NewOracle returns an oracle for f.
func (p *Problem) NewOracle(opts OracleOptions) *Oracle {
	o := &Oracle{OracleOptions: opts, p: p, sharpness: *sharpest}
	if opts.Smoothing == nil {
		o.Smoothing = quadratic
	} else {
		for t, lambda := range opts.Lambda {
			o.sharpness[t] = min(1/lambda, sharpest[t])
		}
	}
	if _, d := p.A.Dims(); p.L1 > 0 && !opts.SkipL1 {
		if o.l1 = *kernel.Splat(p.L1); opts.Quadratic == nil {
			o.signs = kernel.Make(d * o.Width)
		}
	}
	o.visit = func(b matrix.Block) { p.Loss.Slopes(b.U, b.U, p.targets(b, o.Width)) }
	if kinked, ok := p.Loss.(Kinked); ok {
		o.visit = func(b matrix.Block) {
			kinked.SmoothedSlopes(b.U, b.U, p.targets(b, o.Width), o.Smoothing, &o.sharpness)
		}
	}
	return o
}

// Gradient sets g to the gradient at x.
func (o *Oracle) Gradient(pool *parallel.Pool, g, x []float64) {
	withL1 := o.l1[0] > 0
	if q := o.Quadratic; q != nil {
		if offset := q.offset[o.Width]; withL1 {
			o.Smoothing.sign(g, &o.sharpness, x)
			kernel.Combine(g, &o.l1, g, kernel.One, offset)
		} else {
			copy(g, offset)
		}
		q.hessian.AddMul(pool, o.Width, g, x)
		return
	}
	o.p.Op.Pass(pool, o.Width, g, x, o.visit)
	kernel.Combine(g, kernel.Splat(1/float64(len(o.p.B))), g, kernel.Splat(o.p.L2), x)
	if withL1 {
		o.Smoothing.sign(o.signs, &o.sharpness, x)
		kernel.Add(g, &o.l1, o.signs)
	}
}

// A Quadratic is the squared loss and the l2 term as ½xᵀHx − mᵀx. Its gradient costs d², where the data's costs 2nd.
type Quadratic struct {
	hessian *matrix.Dense
	offset  [kernel.Width + 1][]float64 // −m, by width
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
	return &Quadratic{h, [...][]float64{1: vector, kernel.Width: panel}}
}
