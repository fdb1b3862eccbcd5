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
func (p *Path) LeaveOneOut(ctx context.Context, intercept Intercept, penalties []float64, mixtures []Mixture) []float64 {
	r, v := p.r, newValidation(ctx, p, intercept, penalties, mixtures)
	blocks := (r.n + blockRows - 1) / blockRows
	parts := make([][]float64, min(blocks, matrix.MaxParts))
	spare := sync.Pool{New: func() any { return v.newRoom() }}
	r.pool.Do(len(parts), func(part int) {
		w := spare.Get().(*room)
		defer spare.Put(w)
		clear(w.squares)
		for block := part * blocks / len(parts); block < (part+1)*blocks/len(parts) && ctx.Err() == nil; block++ {
			v.addSquares(w, block*blockRows, min((block+1)*blockRows, r.n))
		}
		for lanes := range slices.Chunk(w.squares, width) {
			parts[part] = append(parts[part], floats.Sum(lanes)/float64(r.n))
		}
	})
	for _, part := range parts[1:] {
		floats.Add(parts[0], part)
	}
	return parts[0]
}

// A validation is what the leave-one-out errors of all rows share.
// It takes kernel.Width rows at a time, one in each lane, so a panel has a row for each eigenvalue, penalty or mixture.
type validation struct {
	*Path
	intercept       Intercept
	rank, penalties int
	dropped         *filters
	mixtures        matrix.Sparse // their weights on the penalties

	axes       [][]float64 // panels of the columns of U if byRows, and else of V/√(ne), which A turns into U
	projection []float64   // Uᵀb, in every lane
	// If the intercept is OnOnes, these are in every lane too: Uᵀ1, and for each penalty √(1ᵀS·1) and qᵀb.
	ones, lengths, overlaps []float64
}

func newValidation(ctx context.Context, p *Path, intercept Intercept, penalties []float64, mixtures []Mixture) *validation {
	r, places := p.r, p.r.decreasing()
	v := &validation{Path: p, intercept: intercept, rank: len(places), penalties: len(penalties)}
	v.dropped = newFilters(r.Eigenvalues()[:v.rank], penalties)
	v.mixtures = matrix.Sparse{Rows: len(mixtures), Cols: len(penalties), Starts: []int{0}}
	for _, mixture := range mixtures {
		for _, penalty := range mixture.Of {
			v.mixtures.Columns = append(v.mixtures.Columns, int32(penalty))
		}
		v.mixtures.Values = append(v.mixtures.Values, mixture.Weights...)
		v.mixtures.Starts = append(v.mixtures.Starts, len(v.mixtures.Values))
	}
	v.axes = kernel.Panels(kernel.Padded(v.rank)/width, len(r.values))
	r.inSheaves(ctx, v.rank, func(first, end int) {
		for t := first; t < end; t++ {
			row(v.axes[t/width], places[t])[t%width] = r.axisLength(places[t])
		}
		r.synthesise(v.axes[first/width : kernel.Padded(end)/width]...)
	})
	v.projection = v.project(p)
	if intercept == OnOnes {
		v.findInterceptTerms()
	}
	return v
}

// project returns Uᵀb in every lane, for the targets b of a path.
func (v *validation) project(p *Path) []float64 {
	panel := kernel.Make(v.rank * width)
	kernel.FillLanes(panel, p.Coordinates()[:v.rank])
	floats.Scale(math.Sqrt(float64(v.r.n)), panel)
	return panel
}

// axisLength scales eigenvector i into a column of validation.axes.
func (r *Ridge) axisLength(i int) float64 {
	if r.byRows {
		return 1
	}
	return 1 / math.Sqrt(float64(r.n)*r.values[i])
}

// findInterceptTerms sets ones, lengths and overlaps.
func (v *validation) findInterceptTerms() {
	w := v.newRoom()
	v.ones, v.lengths, v.overlaps = v.project(v.r.Ones()), kernel.Make(v.penalties*width), kernel.Make(v.penalties*width)
	v.sumDropped(w, v.lengths, v.ones, v.ones)
	kernel.Root(v.lengths, kernel.One, v.lengths)
	v.sumDropped(w, v.overlaps, v.ones, v.projection)
	kernel.Divide(v.overlaps, v.overlaps, v.lengths)
}

// A room is a worker's panels.
type room struct {
	block               [][]float64 // blockRows rows of U, with its columns in the lanes
	u, terms            []float64   // by eigenvalue
	nodes               []float64   // for the filters
	residuals, slack, q []float64   // by penalty: r, 1 − h, and the intercept's term
	errors, squares     []float64   // by mixture
}

func (v *validation) newRoom() *room {
	panel := func(rows int) []float64 { return kernel.Make(rows * width) }
	return &room{
		block: kernel.Panels(len(v.axes), blockRows), u: panel(kernel.Padded(v.rank)), terms: panel(v.rank), nodes: panel(v.dropped.nodes),
		residuals: panel(v.penalties), slack: panel(v.penalties), q: panel(v.penalties),
		errors: panel(v.mixtures.Rows), squares: panel(v.mixtures.Rows),
	}
}

// addSquares adds to w.squares the squared errors on a block of rows.
func (v *validation) addSquares(w *room, first, end int) {
	for p := range w.block {
		w.block[p] = w.block[p][:(end-first)*width]
		if v.r.byRows {
			copy(w.block[p], v.axes[p][first*width:])
		} else {
			clear(w.block[p])
		}
	}
	if !v.r.byRows {
		v.r.op.RowsTimesPanels(w.block, first, v.axes)
	}
	for i := first; i < end; i += width {
		rows := min(width, end-i)
		for p, columns := range w.block {
			transpose((*square)(w.u[p*width*width:]), columns[(i-first)*width:][:rows*width])
		}
		v.findErrors(w, v.targets[i:][:rows])
		kernel.Multiply(w.errors, kernel.One, w.errors, w.errors)
		var counted kernel.Lanes
		copy(counted[:rows], kernel.One[:])
		kernel.Add(w.squares, &counted, w.errors)
	}
}

// A square is kernel.Width rows of a panel.
type square = [width * width]float64

// transpose makes each of some rows of a panel a lane of dst. Any further lanes repeat the last row.
func transpose(dst *square, rows []float64) {
	for t := range width {
		r := row(rows, min(t, len(rows)/width-1))
		dst[t], dst[width+t], dst[2*width+t], dst[3*width+t] = r[0], r[1], r[2], r[3]
		dst[4*width+t], dst[5*width+t], dst[6*width+t], dst[7*width+t] = r[4], r[5], r[6], r[7]
	}
}

// findErrors sets w.errors for the rows of U in w.u, which have the given targets.
func (v *validation) findErrors(w *room, targets []float64) {
	var fitted, inside, unfitted, outside kernel.Lanes // UUᵀb and ‖Uᵢ‖², and what they leave of b and of 1
	v.sumDropped(w, w.residuals, w.u, v.projection)
	kernel.AddLanes(&fitted, w.terms)
	v.sumDropped(w, w.slack, w.u, w.u)
	kernel.AddLanes(&inside, w.terms)
	for t := range width {
		unfitted[t], outside[t] = targets[min(t, len(targets)-1)]-fitted[t], 1-inside[t]
		if v.intercept == ByCentring {
			outside[t] -= 1 / float64(v.r.n) // the leverage of an intercept
		}
		if outside[t] < interpolated {
			unfitted[t], outside[t] = 0, 0
		}
	}
	if v.intercept == OnOnes {
		v.sumDropped(w, w.q, w.u, v.ones)
		kernel.Divide(w.q, w.q, v.lengths)
		subtractProduct(w.residuals, w.q, v.overlaps)
		subtractProduct(w.slack, w.q, w.q)
	}
	kernel.Affine(w.residuals, kernel.One, w.residuals, &unfitted)
	kernel.Affine(w.slack, kernel.One, w.slack, &outside)
	kernel.Divide(w.residuals, w.residuals, w.slack)
	kernel.SparseProduct(w.errors, v.mixtures.Starts, v.mixtures.Columns, v.mixtures.Values, w.residuals)
}

// sumDropped sets dst to Σⱼ xⱼ·yⱼ·sⱼ for each penalty, and leaves the products xⱼ·yⱼ in w.terms.
func (v *validation) sumDropped(w *room, dst, x, y []float64) {
	kernel.Multiply(w.terms, kernel.One, x, y)
	v.dropped.multiply(dst, w.terms, w.nodes)
}

// subtractProduct sets dst −= x·y, element by element.
func subtractProduct(dst, x, y []float64) {
	for i := range dst {
		dst[i] -= x[i] * y[i]
	}
}
