package kernel

// Walkers are vectors that each take one row of a matrix at a time, as in SGD. They come in groups that share their rows.
type Walkers struct {
	Groups  []int     // how many walkers each group has
	X, Y    []float64 // a vector for each walker, Stride apart, with zeros between
	Stride  int       // the number of columns, Padded
	C, W, U []float64 // a value for each walker
}

// Step makes either or both of two moves, with one row of a for each group.
// If from is not empty, it adds C times that row to X, and C·W times it to Y.
// Then, if to is not empty, it sets U to the product of X and that row. U may be C.
func (w *Walkers) Step(a []float64, cols int, from, to []int) {
	stepWalkers(w.Groups, w.X, w.Y, w.Stride, w.C, w.W, w.U, a, cols, from, to)
}

func stepWalkersGo(groups []int, xs, ys []float64, stride int, c, w, u, a []float64, cols int, from, to []int) {
	t := 0
	for g, size := range groups {
		for end := t + size; t < end; t++ {
			x, y := xs[t*stride:][:cols], ys[t*stride:][:cols]
			if len(from) > 0 {
				toX, toY := c[t], c[t]*w[t]
				for j, v := range a[from[g]*cols:][:cols] {
					x[j] += toX * v
					y[j] += toY * v
				}
			}
			if len(to) > 0 {
				u[t] = dotGo(x, a[to[g]*cols:])
			}
		}
	}
}

// StepSparse is Step for a matrix as in SparseProduct.
func (w *Walkers) StepSparse(starts []int, columns []int32, values []float64, from, to []int) {
	row := func(i int) ([]int32, []float64) { return columns[starts[i]:starts[i+1]], values[starts[i]:starts[i+1]] }
	t := 0
	for g, size := range w.Groups {
		for end := t + size; t < end; t++ {
			x, y := w.X[t*w.Stride:], w.Y[t*w.Stride:]
			if len(from) > 0 {
				toX, toY := w.C[t], w.C[t]*w.W[t]
				columns, values := row(from[g])
				for e, j := range columns {
					x[j] += toX * values[e]
					y[j] += toY * values[e]
				}
			}
			if len(to) > 0 {
				columns, values := row(to[g])
				w.U[t] = SparseDot(columns, values, x)
			}
		}
	}
}
