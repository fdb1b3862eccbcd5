package problems

import (
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// OracleOptions say which gradients an Oracle gives.
type OracleOptions struct {
	Width     int        // 1 for a point, kernel.Width for a panel
	Smoothing *Smoothing // nil gives subgradients, with sign(0) = 0
	Lambda    kernel.Lanes
	SkipL1    bool // the caller meets the l1 term itself
	// Batch is the rows of a sampled gradient. With SharedRows, all of a panel's lanes draw the same.
	Batch      int
	SharedRows bool

	// The rest are the fast paths of a linear model.

	Screen *RowScreen // of that width, or nil. A RowGram leaves it unused
	// At most one of these is set, and then stands in for the data. With RowGram, points and gradients are in α.
	Quadratic *Quadratic
	RowGram   *matrix.Dense
}

type linearOracle struct {
	OracleOptions
	penaltyTerms
	p             *Linear
	columns       int                  // of the data
	slopes        func(u, b []float64) // turns predictions into slopes
	visit         func(matrix.Block)
	visitRelative func(matrix.Block) // nil unless relativePass serves
	lanes         kernel.Lanes       // scratch

	_ [128]byte // keeps the next oracle off the cache lines that this one writes
}

// NewOracle implements Objective.
func (p *Linear) NewOracle(opts OracleOptions) Oracle {
	o := &linearOracle{OracleOptions: opts, penaltyTerms: newPenaltyTerms(opts, p.L1(), p.L2), p: p}
	_, o.columns = p.A.Dims()
	o.slopes = func(u, b []float64) { p.Loss.Slopes(u, u, b) }
	if kinked, ok := p.Loss.(Smoothable); ok && opts.Smoothing != nil {
		o.slopes = func(u, b []float64) { kinked.SmoothedSlopes(u, u, b, o.smoothing, &o.sharpness) }
	}
	o.visit = func(b matrix.Block) { o.slopes(b.U, spread(b, p.B, o.Width)) }
	// A subgradient compares scores for ties, which only the same arithmetic for every class keeps exact.
	if _, curved := p.Loss.(Curved); p.Classes > 0 && (curved || opts.Smoothing != nil) {
		o.visitRelative = func(b matrix.Block) {
			others := len(b.U)
			b.U = b.U[:others+b.Rows*o.Width]
			clear(b.U[others:])
			o.visit(b)
		}
	}
	return o
}

func (o *linearOracle) Values(pool *parallel.Pool, values, x []float64) {
	copy(values, o.p.Values(pool, o.Width, x))
}

func (o *linearOracle) Gradient(pool *parallel.Pool, g, x, scratch []float64) {
	if q := o.Quadratic; q != nil {
		if offset := q.offset[o.Width]; o.l1[0] > 0 {
			o.smoothing.sign(g, &o.sharpness, x)
			if o.p.Intercept {
				clear(g[len(g)-o.Width:])
			}
			kernel.Combine(g, &o.l1, g, kernel.One, offset)
		} else {
			copy(g, offset)
		}
		q.hessian.AddSymmetric(pool, o.Width, g, x)
		return
	}
	switch {
	case o.RowGram != nil:
		clear(g)
		size := len(o.p.B) * o.Width
		for from := 0; from < len(g); from += size { // for each class
			o.RowGram.AddSymmetric(pool, o.Width, g[from:][:size], x[from:][:size])
		}
		o.visit(matrix.Block{Rows: len(o.p.B), U: g, Scratch: scratch})
	case o.Screen != nil:
		o.Screen.pass(pool, o, g, x, scratch)
	case o.visitRelative != nil:
		o.relativePass(pool, g, x, scratch)
	default:
		o.p.Stack().Pass(pool, o.Width, g, x, o.visit)
	}
	perRow := kernel.Splat(1 / float64(len(o.p.B)))
	for s := range o.p.spans(len(g), o.Width) {
		kernel.Combine(g[s.from:s.to], perRow, g[s.from:], &o.l2, x[s.from:])
		for j := s.to; j < s.end; j++ {
			g[j] *= perRow[0]
		}
	}
	o.addL1(g, x, scratch)
}

// relativePass saves one class's products. A multiclass loss reads only differences of scores, so the last class
// can score 0 and the others their lead over it. Its slopes sum to 0, so its gradient is minus the sum of the others'.
func (o *linearOracle) relativePass(pool *parallel.Pool, g, x, scratch []float64) {
	size := o.columns * o.Width
	last := len(x) - size
	for from := 0; from < last; from += size {
		kernel.Combine(scratch[from:][:size], kernel.One, x[from:], kernel.MinusOne, x[last:])
	}
	o.p.Op.Stack(o.p.Classes-1).Pass(pool, o.Width, g[:last], scratch[:last], o.visitRelative)
	clear(g[last:])
	for from := 0; from < last; from += size {
		kernel.Add(g[last:], kernel.MinusOne, g[from:])
	}
}

// addL1 adds the l1 term's smoothed gradient or subgradient, unless the caller meets that term itself.
func (o *linearOracle) addL1(g, x, scratch []float64) {
	if o.l1[0] > 0 {
		o.smoothing.sign(scratch, &o.sharpness, x)
		for s := range o.p.spans(len(g), o.Width) {
			kernel.Add(g[s.from:s.to], &o.l1, scratch[s.from:])
		}
	}
}
