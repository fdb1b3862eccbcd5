package spectrum

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// A Mixture is a weighted sum of the solutions at some of a list of penalties.
type Mixture struct {
	Of      []int
	Weights []float64
}

// An Intercept says how a fit gets its constant term, which a fit without some row has to find again.
type Intercept int

// The kinds of intercept.
const (
	NoIntercept Intercept = iota
	ByCentring            // the columns and the targets were centred on all the rows
	OnOnes                // the last column is ones, and the penalty leaves it out
)

const (
	blockRows = 240 // of U at a time: whole blocks of kernel.AddProduct
	// A row is interpolated if less than this of it lies outside the span of the columns. The rest is then rounding.
	interpolated = 1e-9
)

// LeaveOneOut returns, for each mixture, the mean over the rows of the squared error on a row that is left out of the fit.
// The penalty n·λ‖x‖²/2 on the sum of the losses stays as it is. If ctx ends first, the result means nothing.
//
// That error is rᵢ/(1 − hᵢ) (Allen, 1974). With A = U·√(ne)·Vᵀ and the share s = λ/(e + λ) that ridge drops,
// the residual is r = (b − UUᵀb) + U·s·Uᵀb, and 1 − hᵢ = (1 − ‖Uᵢ‖²) + Σⱼ Uᵢⱼ²·sⱼ.
// An intercept on a column of ones takes q·qᵀb from r, and qᵢ² from 1 − hᵢ: see intercept.go.
func (p *Path) LeaveOneOut(
	ctx context.Context, b []float64, intercept Intercept, penalties []float64, mixtures []Mixture,
) []float64 {
	r := p.r
	v := newValidation(ctx, p, penalties)
	if v.targets, v.intercept = b, intercept; intercept == OnOnes {
		v.freeOnes()
	}
	blocks := (r.n + blockRows - 1) / blockRows
	parts := make([][]float64, min(blocks, matrix.MaxParts))
	spare := sync.Pool{New: func() any { return v.newRowBlock() }}
	r.pool.Do(len(parts), func(part int) {
		parts[part] = make([]float64, len(mixtures))
		b, mixed := spare.Get().(*rowBlock), make([]float64, blockRows)
		defer spare.Put(b)
		for block := part * blocks / len(parts); block < (part+1)*blocks/len(parts) && ctx.Err() == nil; block++ {
			b.first, b.rows = block*blockRows, min(blockRows, r.n-block*blockRows)
			v.leftVectors(b)
			v.errors(b)
			for i, mixture := range mixtures {
				clear(mixed)
				for j, penalty := range mixture.Of {
					floats.AddScaled(mixed[:b.rows], mixture.Weights[j], b.errors[penalty*blockRows:][:b.rows])
				}
				parts[part][i] += kernel.Dot(mixed, mixed) / float64(r.n)
			}
		}
	})
	for _, part := range parts[1:] {
		floats.Add(parts[0], part)
	}
	return parts[0]
}

// A validation is what the leave-one-out errors of all rows share.
type validation struct {
	*Ridge
	targets   []float64
	intercept Intercept
	penalties []float64

	rank               int
	axes               [][]float64 // panels of the columns of U if byRows, and else of V/√(ne), which A turns into U
	projection         []float64   // Uᵀb
	dropped, residuals [][]float64 // panels over the penalties: s, and s·Uᵀb
	terms              [][]float64 // the same for Uᵀq, if the intercept is OnOnes
}

func newValidation(ctx context.Context, p *Path, penalties []float64) *validation {
	r := p.r
	places := slices.Concat(r.tiers...)
	v := &validation{Ridge: r, penalties: penalties, rank: len(places), projection: p.projection()}
	v.axes = unitPanels(len(r.values), places)
	for t, i := range places {
		row(v.axes[t/width], i)[t%width] = r.axisLength(i)
	}
	r.inSheaves(ctx, v.rank, func(first, end int) { r.synthesise(v.axes[first/width : kernel.Padded(end)/width]...) })
	for group := range slices.Chunk(penalties, width) {
		dropped, residuals := kernel.Make(v.rank*width), kernel.Make(v.rank*width)
		for j, i := range places {
			for t, lambda := range group {
				dropped[j*width+t] = lambda / (r.values[i] + lambda)
				residuals[j*width+t] = dropped[j*width+t] * v.projection[j]
			}
		}
		v.dropped, v.residuals = append(v.dropped, dropped), append(v.residuals, residuals)
	}
	return v
}

// projection returns Uᵀb, tier by tier.
func (p *Path) projection() (projection []float64) {
	r, n := p.r, float64(p.r.n)
	for _, i := range slices.Concat(r.tiers...) {
		projection = append(projection, n*p.along[i*width]*r.axisLength(i))
	}
	return projection
}

// axisLength scales eigenvector i into a column of validation.axes.
func (r *Ridge) axisLength(i int) float64 {
	if r.byRows {
		return 1
	}
	return 1 / math.Sqrt(float64(r.n)*r.values[i])
}

// freeOnes takes the intercept's term out of the residuals, and keeps it for the leverages.
func (v *validation) freeOnes() {
	ones := v.Ones().projection()
	var eigenvalues []float64
	for _, i := range slices.Concat(v.tiers...) {
		eigenvalues = append(eigenvalues, v.values[i])
	}
	for i, lambda := range v.penalties {
		group, t := i/width, i%width
		if t == 0 {
			v.terms = append(v.terms, kernel.Make(v.rank*width))
		}
		q := InterceptTerm(ones, eigenvalues, lambda)
		kernel.SetLane(v.terms[group], width, t, q)
		along := floats.Dot(q, v.projection)
		for j := range q {
			v.residuals[group][j*width+t] -= along * q[j]
		}
	}
}

// A rowBlock is a worker's room for some rows of U, and for what follows from them.
type rowBlock struct {
	first, rows   int
	u             []float64
	products      [][]float64 // panels
	errors, terms []float64   // a stretch of blockRows for each penalty
}

func (v *validation) newRowBlock() *rowBlock {
	const together = 48 // that share each reading of the rows
	size := len(v.penalties) * blockRows
	return &rowBlock{
		u: kernel.Make(blockRows * v.rank), products: kernel.Panels(together, blockRows),
		errors: make([]float64, size), terms: make([]float64, size),
	}
}

// eachProduct has multiply fill b.products for some panels at a time, and hands each product to use.
func (b *rowBlock) eachProduct(
	panels [][]float64,
	multiply func(dst, x [][]float64),
	use func(panel int, product []float64),
) {
	for first := 0; first < len(panels); first += len(b.products) {
		products := b.products[:min(len(b.products), len(panels)-first)]
		for p := range products {
			products[p] = products[p][:b.rows*width]
			clear(products[p])
		}
		multiply(products, panels[first:][:len(products)])
		for p, product := range products {
			use(first+p, product)
		}
	}
}

// leftVectors sets b.u to its rows of U.
func (v *validation) leftVectors(b *rowBlock) {
	place := func(panel int, columns []float64) {
		count := min(width, v.rank-panel*width)
		for i := range b.rows {
			copy(b.u[i*v.rank+panel*width:][:count], columns[i*width:])
		}
	}
	if !v.byRows {
		b.eachProduct(v.axes, func(dst, x [][]float64) { v.op.RowsTimesPanels(dst, b.first, x) }, place)
		return
	}
	for panel, axes := range v.axes {
		place(panel, axes[b.first*width:])
	}
}

// errors sets b.errors from b.u, which it overwrites.
func (v *validation) errors(b *rowBlock) {
	dst, terms, u, first, rows := b.errors, b.terms, b.u[:b.rows*v.rank], b.first, b.rows
	var unfitted, outside [blockRows]float64 // b − UUᵀb, and 1 − ‖Uᵢ‖²
	mean := 1 / float64(v.n)                 // the leverage of an intercept
	for i := range rows {
		row := u[i*v.rank:][:v.rank]
		unfitted[i], outside[i] = v.targets[first+i]-kernel.Dot(row, v.projection), 1-kernel.Dot(row, row)
		if v.intercept == ByCentring {
			outside[i] -= mean
		}
		if outside[i] < interpolated {
			unfitted[i], outside[i] = 0, 0
		}
	}
	eachPenalty := func(panels [][]float64, use func(penalty, row int, product float64)) {
		timesU := func(dst, x [][]float64) { kernel.AddProducts(dst, u, v.rank, 1, x) }
		b.eachProduct(panels, timesU, func(group int, products []float64) {
			for t := range min(width, len(v.penalties)-group*width) {
				for i := range rows {
					use(group*width+t, i, products[i*width+t])
				}
			}
		})
	}
	eachPenalty(v.residuals, func(penalty, i int, product float64) { dst[penalty*blockRows+i] = unfitted[i] + product })
	clear(terms)
	eachPenalty(v.terms, func(penalty, i int, q float64) { terms[penalty*blockRows+i] = -q * q })
	kernel.Multiply(u, kernel.One, u, u)
	eachPenalty(v.dropped, func(penalty, i int, product float64) {
		dst[penalty*blockRows+i] /= outside[i] + (product + terms[penalty*blockRows+i])
	})
}
