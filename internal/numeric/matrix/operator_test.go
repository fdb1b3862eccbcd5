package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// randomSparse has frequent and rare columns, empty rows, and a share of entries with one value.
func randomSparse(rng *rand.Rand, rows, cols, perRow int, uniform float64) *Sparse {
	a := &Sparse{Rows: rows, Cols: cols, Starts: []int{0}}
	for range rows {
		var columns []int32
		for range rng.IntN(2 * perRow) {
			columns = append(columns, int32(math.Pow(float64(cols+1), rng.Float64()))-1)
		}
		slices.Sort(columns)
		for _, j := range slices.Compact(columns) {
			value := 0.25
			if rng.Float64() >= uniform {
				value = rng.NormFloat64()
			}
			a.Columns, a.Values = append(a.Columns, j), append(a.Values, value)
		}
		a.Starts = append(a.Starts, len(a.Values))
	}
	return a
}

func normal(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func eachEntry(a Matrix, visit func(i, j int, v float64)) {
	rows, _ := a.Dims()
	_, dense := a.(*Dense)
	for i := range rows {
		columns, values := a.Row(i)
		for e, v := range values {
			if dense {
				visit(i, e, v)
			} else {
				visit(i, int(columns[e]), v)
			}
		}
	}
}

func examples(rng *rand.Rand) []Matrix {
	list := []Matrix{
		randomSparse(rng, 1, 1, 1, 0), randomSparse(rng, 50, 9, 3, 1), randomSparse(rng, 3000, 70, 20, 0.9),
		randomSparse(rng, 300, 140_000, 200, 0.6), randomSparse(rng, 70_000, 40, 2, 0),
	}
	for _, shape := range [][2]int{{1, 1}, {7, 3}, {2501, 37}, {45, 9001}, {9007, 19}, {3, 50_000}} {
		list = append(list, &Dense{shape[0], shape[1], normal(rng, shape[0]*shape[1])})
	}
	return list
}

func requireClose(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if distance := kernel.Distance(got, want); !(distance <= 1e-13*kernel.Norm(want)) {
		t.Errorf("%s is off by %g", what, distance)
	}
}

func TestPassIsRightAndTheSameOnAnyWorkers(t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(1, 2)), parallel.New(3)
	defer pool.Close()
	for _, a := range examples(rng) {
		rows, cols := a.Dims()
		for _, op := range []*Operator{NewOperator(pool, a), {a: a}} { // with and without sliced ELLPACK
			for _, width := range []int{1, kernel.Width} {
				x, weights := normal(rng, cols*width), normal(rng, rows*width)
				u, want := make([]float64, rows*width), make([]float64, cols*width)
				eachEntry(a, func(i, j int, v float64) {
					for l := range width {
						u[i*width+l] += v * x[j*width+l]
					}
				})
				eachEntry(a, func(i, j int, v float64) {
					for l := range width {
						want[j*width+l] += v * u[i*width+l] * weights[i*width+l]
					}
				})
				weigh := func(b Block) {
					ofBlock := weights[b.First*width:]
					if width == 1 {
						ofBlock = b.Of(weights)
					}
					kernel.Multiply(b.U, kernel.One, b.U, ofBlock)
				}
				alone, shared := normal(rng, len(want)), normal(rng, len(want))
				op.Pass(nil, width, alone, x, weigh)
				requireClose(t, "AᵀWAx", alone, want)
				for range 2 {
					op.Pass(pool, width, shared, x, weigh)
					if !slices.Equal(alone, shared) {
						t.Errorf("%d × %d: the bytes depend on the workers", rows, cols)
					}
				}
			}
		}
	}
}

func TestTransposeAndGram(t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(3, 4)), parallel.New(3)
	defer pool.Close()
	for _, a := range examples(rng) {
		rows, cols := a.Dims()
		op, x := NewOperator(pool, a), normal(rng, cols)
		u, viaTranspose := make([]float64, rows), make([]float64, rows)
		op.Mul(pool, u, x)
		NewOperator(pool, a.Transpose()).MulTransposed(pool, viaTranspose, x)
		requireClose(t, "(Aᵀ)ᵀx", viaTranspose, u)
		if cols > 600 {
			continue
		}
		got, want := make([]float64, cols), make([]float64, cols)
		op.MulTransposed(pool, want, u)
		gram := Gram(t.Context(), pool, a)
		NewOperator(pool, gram).Mul(pool, got, x)
		requireClose(t, "Gram·x", got, want)
		if !slices.Equal(gram.Data, Gram(t.Context(), nil, a).Data) {
			t.Errorf("%d × %d: the Gram matrix depends on the workers", rows, cols)
		}
	}
}
