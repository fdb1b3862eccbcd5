package matrix

import (
	"context"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// Gram returns Aᵀ·A. If ctx ends first, the result is unfinished.
func Gram(ctx context.Context, pool *parallel.Pool, a Matrix) *Dense {
	_, cols := a.Dims()
	gram := NewDense(cols, cols)
	switch a := a.(type) {
	case *Dense:
		addDenseGram(ctx, pool, gram, a)
	case *Sparse:
		addSparseGram(ctx, pool, gram, a)
	}
	const tile = 32
	pool.Do((cols+tile-1)/tile, func(task int) {
		for j := range min((task+1)*tile, cols) {
			for i := max(task*tile, j+1); i < min((task+1)*tile, cols); i++ {
				gram.Data[j*cols+i] = gram.Data[i*cols+j]
			}
		}
	})
	return gram
}

// addDenseGram fills the lower triangle, kernel.Width rows of it at a time, from blocks of A that stay in cache.
func addDenseGram(ctx context.Context, pool *parallel.Pool, gram, a *Dense) {
	const w, depth = kernel.Width, 256
	const tasksPerWorker, mostPanels = 4, 12 // the panels of a task share each reading of a block
	d := a.Cols
	panels := make([][]float64, kernel.Padded(d)/w)
	space := kernel.Make(len(panels) * (len(panels) + 1) / 2 * w * w) // in one piece, for huge pages
	for p := range panels {
		panels[p], space = space[:min((p+1)*w, d)*w], space[(p+1)*w*w:]
	}
	together := min(max(len(panels)/(tasksPerWorker*pool.Workers()), 1), mostPanels)
	packed := kernel.Panels(len(panels), depth)
	blockRows := max(65536/d/depth, 1) * depth
	for start := 0; start < a.Rows && ctx.Err() == nil; start += blockRows {
		pool.Do((len(panels)+together-1)/together, func(task int) {
			from, to := task*together, min((task+1)*together, len(panels))
			for first, end := start, min(start+blockRows, a.Rows); first < end; first += depth {
				rows := min(depth, end-first)
				for p := from; p < to; p++ {
					packed[p] = packed[p][:rows*w]
				}
				for k := range rows {
					row := a.Data[(first+k)*d:][:d]
					for p := from; p < to; p++ {
						copy(packed[p][k*w:][:w], row[p*w:])
					}
				}
				kernel.AddProducts(panels[from:to], a.Data[first*d:], 1, d, packed[from:to])
			}
		})
	}
	pool.Do(len(panels), func(p int) {
		for i := p * w; i < min((p+1)*w, d); i++ {
			kernel.Lane(gram.Data[i*d:][:i+1], panels[p], w, i%w)
		}
	})
}

// addSparseGram fills the lower triangle. Each worker owns some of its rows, so the order of additions is fixed.
func addSparseGram(ctx context.Context, pool *parallel.Pool, gram *Dense, a *Sparse) {
	owners := pool.Workers()
	pool.Do(owners, func(owner int) {
		for i := 0; i < a.Rows && (i%64 > 0 || ctx.Err() == nil); i++ {
			columns, values := a.Row(i)
			for e, j := range columns {
				if int(j)%owners == owner {
					kernel.SparseAdd(gram.Data[int(j)*a.Cols:], values[e], columns[:e+1], values)
				}
			}
		}
	})
}
