package matrix

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// The matrix is large enough to be cut into parts and blocks, and the counts give every mix of panels and vectors.
func TestAStackIsItsMembersOneByOneForAnyWorkers(t *testing.T) {
	const rows, cols = 1500, 21
	rng, pool := rand.New(rand.NewPCG(1, 1)), parallel.New(3)
	defer pool.Close()
	dense, sparse := NewDense(rows, cols), &Sparse{Rows: rows, Cols: cols, Starts: make([]int, rows+1)}
	for at := range dense.Data {
		if rng.IntN(3) > 0 {
			dense.Data[at] = rng.NormFloat64()
			sparse.Columns = append(sparse.Columns, int32(at%cols))
			sparse.Values = append(sparse.Values, dense.Data[at])
		}
		sparse.Starts[at/cols+1] = len(sparse.Values)
	}
	square := func(b Block) { kernel.Multiply(b.U, kernel.One, b.U, b.U) }
	for _, op := range []*Operator{NewOperator(nil, dense), NewOperator(nil, sparse)} {
		for _, count := range []int{2, 3, 8, 10, 19} {
			for _, width := range []int{1, kernel.Width} {
				size := cols * width
				x := make([]float64, count*size)
				for j := range x {
					x[j] = rng.NormFloat64()
				}
				alone, shared, want := slices.Clone(x), slices.Clone(x), slices.Clone(x)
				op.Stack(count).Pass(nil, width, alone, x, square)
				op.Stack(count).Pass(pool, width, shared, x, square)
				for c := range count {
					op.Pass(nil, width, want[c*size:][:size], x[c*size:][:size], square)
				}
				if !slices.Equal(alone, shared) || !floats.EqualApprox(alone, want, 1e-9) {
					t.Errorf("%T, %d members of width %d: off by %g",
						op.a, count, width, floats.Distance(alone, want, 2))
				}
			}
		}
	}
}

// The rows do not divide evenly among the parts, the strands or the blocks.
func TestProductsInStrandsReachEveryRowOnce(t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(2, 2)), parallel.New(3)
	defer pool.Close()
	for _, shape := range [][2]int{{9007, 19}, {150_001, 1}, {403, 331}, {131, 1027}, {3, 50_000}} {
		rows, cols := shape[0], shape[1]
		a := &Dense{rows, cols, normal(rng, rows*cols)}
		for count := 1; count <= 5; count++ {
			x, u := normal(rng, count*cols), normal(rng, count*rows)
			wantU, wantX := make([]float64, len(u)), make([]float64, len(x))
			eachEntry(a, func(i, j int, v float64) {
				for c := range count {
					wantU[c*rows+i] += v * x[c*cols+j]
					wantX[c*cols+j] += v * u[c*rows+i]
				}
			})
			stack, gotU, gotX := NewOperator(pool, a).Stack(count), normal(rng, len(u)), normal(rng, len(x))
			stack.Mul(pool, gotU, x)
			stack.MulTransposed(pool, gotX, u)
			requireClose(t, "A·x", gotU, wantU)
			requireClose(t, "Aᵀ·u", gotX, wantX)
		}
	}
}
