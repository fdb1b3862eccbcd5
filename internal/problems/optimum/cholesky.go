package optimum

import (
	"context"
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

const width = kernel.Width

// A cholesky holds the lower triangle of a symmetric matrix, and then of its factor L.
// Each kernel.Width rows are one panel, as long as its last row; the rows of padding are those of I.
type cholesky struct {
	size   int
	data   []float64
	terms  []float64 // for addOuterProducts
	counts []int     // 0, 1, 2, …
	shares []float64 // for solve
}

func (c *cholesky) panels() int { return kernel.Padded(c.size) / width }

func panelStart(p int) int { return p * (p + 1) / 2 * width * width }

func (c *cholesky) panel(p int) []float64 { return c.data[panelStart(p):panelStart(p+1)] }

// at is entry (i, j), for j ≤ i.
func (c *cholesky) at(i, j int) *float64 { return &c.data[panelStart(i/width)+j*width+i%width] }

// reset makes c a matrix of zeros.
func (c *cholesky) reset(size int) {
	c.size = size
	if need := panelStart(c.panels()); need > len(c.data) {
		c.data = nil // the old one may be collected first
		c.data = kernel.Make(need)
	} else {
		clear(c.data[:need])
	}
	for i := size; i < kernel.Padded(size); i++ {
		*c.at(i, i) = 1
	}
	for len(c.counts) < size {
		c.counts, c.shares = append(c.counts, len(c.counts)), append(c.shares, 0)
	}
}

// workers returns the pool if so many products of blocks are worth sharing.
func workers(pool *parallel.Pool, blocks int) *parallel.Pool {
	const minShared = 200
	if blocks < minShared {
		return nil
	}
	return pool
}

// addOuterProducts adds Σ v·vᵀ over count vectors. read sets dst to the entries of one of them from first on.
func (c *cholesky) addOuterProducts(
	ctx context.Context, pool *parallel.Pool, count int, read func(dst []float64, term, first int),
) {
	panels := c.panels()
	most := min(max(4096/panels, 64), 256, count)
	if len(c.terms) < panels*most*width {
		c.terms = kernel.Make(panels * most * width)
	}
	for start := 0; start < count && ctx.Err() == nil; start += most {
		depth := min(most, count-start)
		terms := func(p int) []float64 { return c.terms[p*depth*width:][:depth*width] }
		pool := workers(pool, panels*panels*depth/width)
		pool.Do(panels, func(p int) {
			mine, filled := terms(p), min(width, c.size-p*width)
			clear(mine)
			for k := range depth {
				read(mine[k*width:][:filled], start+k, p*width)
			}
		})
		pool.Do(panels, func(p int) {
			for q := range p + 1 {
				kernel.AddProduct(c.panel(p)[q*width*width:][:width*width], terms(q), 1, width, terms(p))
			}
		})
	}
}

// addSparseOuterProduct adds weight·v·vᵀ for a v with the given values at increasing places.
func (c *cholesky) addSparseOuterProduct(weight float64, places []int32, values []float64) {
	for e, i := range places {
		row, v := c.data[panelStart(int(i)/width)+int(i)%width:], weight*values[e]
		for f, j := range places[:e+1] {
			row[int(j)*width] += v * values[f]
		}
	}
}

// addBlock adds sign times a symmetric block, whose entry (k, l) goes to (rows[k], columns[l]).
// It leaves out places that are −1, or above the diagonal.
func (c *cholesky) addBlock(sign float64, block *cholesky, rows, columns []int) {
	for l, j := range columns {
		for k, i := range rows {
			if 0 <= j && j <= i {
				*c.at(i, j) += sign * *block.at(max(k, l), min(k, l))
			}
		}
	}
}

// decompose replaces the matrix by L, a few columns of blocks at a time.
// Each panel below them then comes from memory once for all of those columns.
func (c *cholesky) decompose(ctx context.Context, pool *parallel.Pool) {
	const together = 8 // twice as fast as one at a time on 5000 rows; more gain under a tenth
	for first := 0; first < c.panels() && ctx.Err() == nil; first += together {
		end := min(first+together, c.panels())
		for p := first; p < end; p++ {
			c.finishBlocks(p, first, p)
			c.finishCorner(p)
		}
		below := c.panels() - end
		workers(pool, below*together*end).Do(below, func(i int) { c.finishBlocks(end+i, first, end) })
	}
}

// finishBlocks sets Lₚq = (Aₚq − Σₖ Lₚₖ·Lqₖᵀ)·Lqq⁻ᵀ for q in [first, end). Those panels q must be finished.
func (c *cholesky) finishBlocks(p, first, end int) {
	for q := first; q < end; q++ {
		block, corner := c.reduced(p, q), c.panel(q)[q*width*width:]
		for j := range width {
			scale(eliminate(block, corner, j), 1/corner[j*width+j])
		}
	}
}

// finishCorner factors the block on the diagonal of panel q, whose other blocks must be finished.
func (c *cholesky) finishCorner(q int) {
	var original kernel.Lanes
	for t := range width {
		original[t] = *c.at(q*width+t, q*width+t)
	}
	corner := c.reduced(q, q)
	for j := range width {
		column := eliminate(corner, corner, j)
		if !(column[j] > eps*original[j]) { // rounding has taken the pivot: leave the direction out
			*column = kernel.Lanes{}
			column[j] = original[j]
		}
		scale(column, 1/math.Sqrt(column[j]))
	}
}

// reduced subtracts the earlier columns' share from block (p, q), and returns it.
func (c *cholesky) reduced(p, q int) []float64 {
	var share [width * width]float64
	done := q * len(share)
	kernel.AddProduct(share[:], c.panel(q), 1, width, c.panel(p)[:done])
	block := c.panel(p)[done:][:len(share)]
	kernel.Add(block, kernel.MinusOne, share[:])
	return block
}

// eliminate subtracts from column j of block the share of the columns before it, and returns it.
func eliminate(block, corner []float64, j int) *kernel.Lanes {
	var share kernel.Lanes
	kernel.AddProduct(share[:], corner[j:], 0, width, block[:j*width])
	column := (*kernel.Lanes)(block[j*width:])
	for t := range column {
		column[t] -= share[t]
	}
	return column
}

func scale(column *kernel.Lanes, factor float64) {
	for t := range column {
		column[t] *= factor
	}
}

// solve sets x = (L·Lᵀ)⁻¹·x. x is padded with zeros.
func (c *cholesky) solve(x []float64) {
	for p := range c.panels() {
		var share kernel.Lanes
		first := p * width
		kernel.AddProduct(share[:], x, 0, 1, c.panel(p)[:first*width])
		corner, mine := c.panel(p)[first*width:], x[first:][:width]
		for j := range width {
			mine[j] = (mine[j] - share[j]) / corner[j*width+j]
			for t := j + 1; t < width; t++ {
				share[t] += corner[j*width+t] * mine[j]
			}
		}
	}
	for p := c.panels() - 1; p >= 0; p-- {
		first := p * width
		corner, mine := c.panel(p)[first*width:], x[first:][:width]
		for j := width - 1; j >= 0; j-- {
			for t := j + 1; t < width; t++ {
				mine[j] -= corner[j*width+t] * mine[t]
			}
			mine[j] /= corner[j*width+j]
		}
		kernel.DotRows(c.shares[:first], c.panel(p), c.counts, mine)
		kernel.Add(x[:first], kernel.MinusOne, c.shares)
	}
}
