package spectrum

import (
	"context"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// inPanels cuts count things into tasks of a panel each.
func (r *Ridge) inPanels(ctx context.Context, count int, task func(first, end int)) {
	r.inTasks(ctx, count, width, task)
}

// inSheaves cuts them into tasks of several panels, which share each reading of the factors.
func (r *Ridge) inSheaves(ctx context.Context, count int, task func(first, end int)) {
	const mostPanels, tasksPerWorker = 6, 4
	panels := kernel.Padded(count) / width / (tasksPerWorker * r.pool.Workers())
	r.inTasks(ctx, count, min(max(panels, 1), mostPanels)*width, task)
}

func (r *Ridge) inTasks(ctx context.Context, count, each int, task func(first, end int)) {
	r.pool.Do((count+each-1)/each, func(i int) {
		if ctx.Err() == nil {
			task(i*each, min(i*each+each, count))
		}
	})
}

// unitPanels returns the unit vectors of that size at the given places.
func unitPanels(size int, places []int) [][]float64 {
	panels := kernel.Panels(kernel.Padded(len(places))/width, size)
	for t, i := range places {
		row(panels[t/width], i)[t%width] = 1
	}
	return panels
}

// panel returns some rows of r.vectors.
func (r *Ridge) panel(first, end int) []float64 {
	panel := kernel.Make(len(r.values) * width)
	for t := range end - first {
		kernel.SetLane(panel, width, t, r.vector(first+t))
	}
	return panel
}

// unpack copies the vectors of some panels to some rows of a matrix.
func unpack(rows []float64, first, end int, panels ...[]float64) {
	size := len(panels[0]) / width
	for t := range end - first {
		kernel.Lane(rows[(first+t)*size:][:size], panels[t/width], width, t%width)
	}
}

// times returns A·x for a panel.
func (r *Ridge) times(x []float64) []float64 {
	u := kernel.Make(r.n * width)
	r.op.Pass(r.pool, width, nil, x, func(block matrix.Block) { copy(u[block.First*width:], block.U) })
	return u
}

// transposedTimes returns Aᵀ·u for a panel.
func (r *Ridge) transposedTimes(u []float64) []float64 {
	x := kernel.Make(r.d * width)
	r.op.Pass(r.pool, width, x, nil, func(block matrix.Block) { copy(block.U, u[block.First*width:]) })
	return x
}

// gramTimes returns Aᵀ·(A·v), or A·(Aᵀ·v) if byRows, for a panel.
func (r *Ridge) gramTimes(v []float64) []float64 {
	if r.byRows {
		return r.times(r.transposedTimes(v))
	}
	product := kernel.Make(len(v))
	r.op.Pass(r.pool, width, product, v, func(matrix.Block) {})
	return product
}

// analyse overwrites a panel with its coordinates along the eigenvectors, and returns it.
func (r *Ridge) analyse(panel []float64) []float64 {
	small := kernel.Make(len(r.small) * width)
	kernel.AddProduct(small, r.vectors, len(r.values), 1, panel)
	r.first.analyse(panel)
	for k, i := range r.small {
		copy(panel[i*width:][:width], small[k*width:])
	}
	return panel
}

// synthesise undoes analyse, for each panel.
func (r *Ridge) synthesise(panels ...[]float64) [][]float64 {
	small := make([][]float64, len(panels))
	for p, panel := range panels {
		small[p] = kernel.Make(len(r.small) * width)
		for k, i := range r.small {
			*row(small[p], k), *row(panel, i) = *row(panel, i), *kernel.Zero
		}
	}
	r.first.tree.synthesise(panels, 0)
	r.first.q.apply(panels)
	kernel.AddProducts(panels, r.vectors, 1, len(r.values), small)
	return panels
}

// solve returns the panel Σ vᵢ·alongᵢ/(eᵢ + λ), over the eigenpairs at the given places.
func (r *Ridge) solve(along []float64, places []int, lambdas *kernel.Lanes) []float64 {
	return r.synthesise(r.filter(along, places, lambdas))[0]
}

// filter returns the coordinates of that panel along the eigenvectors.
func (r *Ridge) filter(along []float64, places []int, lambdas *kernel.Lanes) []float64 {
	panel := kernel.Make(len(along))
	for _, i := range places {
		for t, lambda := range lambdas {
			panel[i*width+t] = along[i*width+t] / (r.values[i] + lambda)
		}
	}
	return panel
}
