package matrix

import (
	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// Dense is a matrix in row-major order, without padding.
type Dense struct {
	Rows, Cols int
	Data       []float64
}

// NewDense returns a matrix of zeros.
func NewDense(rows, cols int) *Dense {
	return &Dense{Rows: rows, Cols: cols, Data: kernel.Make(rows * cols)}
}

// Dims implements Matrix.
func (a *Dense) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Entries implements Matrix.
func (a *Dense) Entries() int { return len(a.Data) }

// Bytes implements Matrix.
func (a *Dense) Bytes() int64 { return 8 * int64(len(a.Data)) }

// Row implements Matrix.
func (a *Dense) Row(i int) (columns []int32, values []float64) {
	return nil, a.Data[i*a.Cols : (i+1)*a.Cols]
}

// Transpose implements Matrix.
func (a *Dense) Transpose() Matrix {
	const tile = 32
	t := NewDense(a.Cols, a.Rows)
	for first := 0; first < a.Rows; first += tile {
		for j := range a.Cols {
			for i := first; i < min(first+tile, a.Rows); i++ {
				t.Data[j*a.Rows+i] = a.Data[i*a.Cols+j]
			}
		}
	}
	return t
}

// DotRows implements Matrix.
func (a *Dense) DotRows(dst []float64, rows []int, x []float64) {
	kernel.DotRows(dst, a.Data, rows, x[:a.Cols])
}

// AddRow implements Matrix.
func (a *Dense) AddRow(dst []float64, c float64, i int) {
	kernel.Add(dst[:a.Cols], kernel.Splat(c), a.Data[i*a.Cols:])
}

// AddRows implements Matrix.
func (a *Dense) AddRows(dst []float64, scale float64, c []float64, rows []int) {
	kernel.AddPickedRows(dst[:a.Cols], a.Data, rows, scale, c, 0)
}

// Walk implements Matrix.
func (a *Dense) Walk(w *kernel.Walkers, from, to []int) { kernel.Walk(w, a.Data, a.Cols, from, to) }

// Prefetch implements Matrix.
func (a *Dense) Prefetch(rows []int) { kernel.Prefetch(a.Data, rows, a.Cols) }

// Pick implements Matrix.
func (a *Dense) Pick(rows []int, room Matrix) Matrix {
	picked, _ := room.(*Dense)
	if picked == nil || cap(picked.Data) < len(rows)*a.Cols {
		picked = NewDense(len(rows), a.Cols)
	}
	data := picked.Data[:len(rows)*a.Cols]
	for k, i := range rows {
		copy(data[k*a.Cols:], a.Data[i*a.Cols:][:a.Cols])
	}
	picked.Rows, picked.Data = len(rows), data
	return picked
}

// About what a core's own cache holds, and what the last level does.
const nearBytes, cachedBytes = 1 << 20, 32 << 20

func (a *Dense) product(u []float64, first int, x []float64, width int) {
	block := a.Data[first*a.Cols : (first+len(u)/width)*a.Cols]
	if width == 1 {
		kernel.DotRows(u, block, consecutive[:], x[:a.Cols])
		return
	}
	kernel.Product(u, block, a.Cols, 1, x[:a.Cols*width])
	if a.Bytes() > cachedBytes { // the next block then arrives while the caller works on this one
		kernel.Prefetch(a.Data[first*a.Cols+len(block):], consecutive[:len(u)/width], a.Cols)
	}
}

func (a *Dense) addTransposed(g []float64, first int, u []float64, width int) {
	if block := a.Data[first*a.Cols:]; width == 1 {
		kernel.AddRows(g[:a.Cols], block, a.Cols, u)
	} else {
		kernel.AddProduct(g[:a.Cols*width], block, 1, a.Cols, u)
	}
}

// AddSymmetric sets dst += A·x for a symmetric A, and vectors or panels of the given width.
// It has less overhead than a Pass.
func (a *Dense) AddSymmetric(pool *parallel.Pool, width int, dst, x []float64) {
	const taskEntries = 50_000
	switch tasks := min(len(a.Data)/taskEntries, a.Rows/40) &^ 1; {
	case tasks > 0:
		pool.Do(tasks, func(i int) {
			first, end := i*a.Rows/tasks, (i+1)*a.Rows/tasks
			a.addMul(width, dst[first*width:end*width], first, x)
		})
	case width > 1:
		kernel.AddSymmetricProduct(dst, a.Data, x)
	default:
		a.addMul(width, dst, 0, x)
	}
}

func (a *Dense) addMul(width int, dst []float64, first int, x []float64) {
	if width > 1 {
		kernel.AddProduct(dst, a.Data[first*a.Cols:], a.Cols, 1, x)
		return
	}
	var buffer [128]float64
	for i := 0; i < len(dst); i += len(buffer) {
		products := buffer[:min(len(buffer), len(dst)-i)]
		a.product(products, first+i, x, 1)
		kernel.Add(dst[i:][:len(products)], kernel.One, products)
	}
}
