package problems

import (
	"context"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// A Quadratic is the squared loss and the l2 term as ½xᵀHx − mᵀx. Its gradient costs d², where the data's costs 2nd.
type Quadratic struct {
	hessian *matrix.Dense
	offset  [kernel.Width + 1][]float64 // −m, by width
}

// QuadraticPays reports whether forming the Quadratic saves time over so many gradients, in little memory beside the data's.
func (p *Linear) QuadraticPays(gradients float64) bool {
	_, d := p.A.Dims()
	_, squared := p.Loss.(Squared)
	return squared && p.gramPays(d, gradients)
}

func (p *Linear) gramPays(side int, gradients float64) bool {
	return 8*side*side <= max(int(p.A.Bytes())/2, 16<<20) && side*side < 2*p.A.Entries() && gradients > float64(side)/4
}

// Quadratic forms H = AᵀA/n + l2·I and m = Aᵀb/n.
func (p *Linear) Quadratic(ctx context.Context, pool *parallel.Pool) *Quadratic {
	n, d := p.A.Dims()
	h := matrix.Gram(ctx, pool, p.A)
	for i := range h.Data {
		h.Data[i] /= float64(n)
	}
	vector, panel := kernel.Make(d), kernel.Make(d*kernel.Width)
	p.Op.MulTransposed(pool, vector, p.B)
	for j := range d {
		if p.Penalised(j) {
			h.Data[j*d+j] += p.L2
		}
		vector[j] /= -float64(n)
		copy(panel[j*kernel.Width:], kernel.Splat(vector[j])[:])
	}
	return &Quadratic{h, [...][]float64{1: vector, kernel.Width: panel}}
}

// RowGramPays is QuadraticPays for RowGram.
func (p *Linear) RowGramPays(gradients float64) bool {
	n, d := p.A.Dims()
	return p.L1() == 0 && p.Set() == nil && !p.Intercept && n < d && p.gramPays(n, gradients)
}

// RowGram forms AAᵀ. Without an l1 term, a set or an intercept, gradient methods stay among the points x = Aᵀα,
// and can step in α instead: the margins are AAᵀα, so a gradient costs n², where the data's costs 2nd.
func (p *Linear) RowGram(ctx context.Context, pool *parallel.Pool) *matrix.Dense {
	return p.Op.MulRows(ctx, pool, p.A)
}
