package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var extremes = []float64{
	0, math.Copysign(0, -1), 1e-300, -1e-20, 1e-8, 0.3466, -19.9, 20.1, 37, -299, 301, 710, -746, 1e300,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

var ramps = []*[3]float64{nil, {0.7, -0.5, 0.5}, nil, {1, 0, 2}}

func normal(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// onEachPath runs compute on every path that this processor has, and compares with the portable one.
// A result may differ by 4 ulps, or by absolute if that is more. The guard after it must stay as it was.
func onEachPath(t *testing.T, name string, absolute float64, start []float64, compute func(dst []float64)) {
	t.Helper()
	defer func(best instructionSet) { path = best }(path)
	const guard = 9
	var want []float64
	for _, path = range paths {
		got := append(slices.Clone(start), slices.Repeat([]float64{42}, guard)...)
		compute(got[:len(start):len(start)])
		if path == portable {
			want = got
		}
		for i, w := range want {
			g, slack := got[i], max(0x1p-50*math.Abs(w), absolute)
			if g != w && !(math.IsNaN(g) && math.IsNaN(w)) && !(math.Abs(g-w) <= slack) {
				t.Fatalf("%s on %s, length %d: element %d is %v, want %v", name, Path(), len(start), i, g, w)
			}
		}
	}
}

func TestElementwisePathsAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 70 {
		for _, scale := range []float64{1e-9, 1, 30} {
			x, y, labels := normal(rng, n), normal(rng, n), make([]float64, n)
			a, b := Lanes(normal(rng, Width)), Lanes(normal(rng, Width))
			for i := range x {
				x[i] *= scale
				if rng.IntN(4) == 0 {
					x[i] = extremes[rng.IntN(len(extremes))]
				}
				labels[i] = math.Copysign(1, y[i])
			}
			onEachPath(t, "Combine", 2e-15, x, func(dst []float64) { Combine(dst, &a, dst, &b, y) })
			onEachPath(t, "Multiply", 0, x, func(dst []float64) { Multiply(dst, &a, dst, y) })
			onEachPath(t, "Divide", 0, x, func(dst []float64) { Divide(dst, y, dst) })
			onEachPath(t, "Affine", 2e-15, x, func(dst []float64) { Affine(dst, &a, dst, &b) })
			onEachPath(t, "Root", 0, x, func(dst []float64) { Root(dst, &a, dst) })
			onEachPath(t, "Clip", 0, x, func(dst []float64) { Clip(dst, &a, dst, MinusOne, Splat(0.5)) })
			onEachPath(t, "Max", 0, x, func(dst []float64) { Max(dst, dst, y) })
			onEachPath(t, "Max reversed", 0, x, func(dst []float64) { Max(dst, y, dst) })
			onEachPath(t, "Min", 0, x, func(dst []float64) { Min(dst, dst, y) })
			onEachPath(t, "Min reversed", 0, x, func(dst []float64) { Min(dst, y, dst) })
			onEachPath(t, "Abs", 0, x, func(dst []float64) { Abs(dst, dst) })
			onEachPath(t, "Where", 0, x, func(dst []float64) { Where(dst, dst, y, labels) })
			for _, other := range [][]float64{x, y, make([]float64, n)} {
				onEachPath(t, "Comparison", 0, x, func(dst []float64) { (&Comparison{1, 2, 3, 4}).Apply(dst, dst, other) })
			}
			onEachPath(t, "Exp", 0, x, func(dst []float64) { Exp(dst, &a, dst) })
			onEachPath(t, "Log", 0, x, func(dst []float64) { Log(dst, dst) })
			onEachPath(t, "Tanh", 0, x, func(dst []float64) { Tanh(dst, &a, dst) })
			onEachPath(t, "Ramp", 0, x, func(dst []float64) { Ramp{-0.5, 0.5}.Slopes(dst, dst, labels, &a) })
			onEachPath(t, "LogisticLoss", 0, x, func(dst []float64) { LogisticLoss(dst, dst, labels) })
			onEachPath(t, "LogisticSlope", 0, x, func(dst []float64) { LogisticSlope(dst, dst, labels) })
		}
	}
}

func TestExpAndLogHoldOverTheirWholeRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	const n = 20_000
	exponents, positive := make([]float64, n), make([]float64, n)
	for i := range n {
		exponents[i] = -320 + 1029*rng.Float64()
		positive[i] = math.Ldexp(1+rng.Float64(), rng.IntN(2046)-1022)
		if i%2 == 0 {
			positive[i] = 1 + math.Ldexp(rng.Float64()-0.5, -rng.IntN(50))
		}
	}
	onEachPath(t, "Exp", 0, exponents, func(dst []float64) { Exp(dst, One, dst) })
	onEachPath(t, "Log", 0, positive, func(dst []float64) { Log(dst, dst) })
	onEachPath(t, "Log of subnormal numbers", 0, []float64{0x1p-1074, 0x1.8p-1030}, func(dst []float64) {
		Log(dst, dst)
		if math.Abs(dst[0]+1074*math.Ln2) > 1e-12 {
			t.Errorf("%s: the log of 2^-1074 is %v", Path(), dst[0])
		}
	})
	onEachPath(t, "Exp far below zero", 0, []float64{-720, math.Inf(-1)}, func(dst []float64) {
		Exp(dst, One, dst)
		if dst[0] != dst[1] || dst[0] > 1e-130 || dst[0]*dst[0] < 0x1p-1022 {
			t.Errorf("%s: got %v", Path(), dst)
		}
	})
}

func TestDensePathsAgree(t *testing.T) {
	const slack = 1e-13
	rng := rand.New(rand.NewPCG(2, 2))
	for rows := 1; rows < 30; rows++ {
		for cols := 1; cols < 42; cols++ {
			a, picks := normal(rng, rows*cols), rng.Perm(rows)
			if rng.IntN(8) == 0 {
				a[rng.IntN(len(a))] = math.NaN()
			}
			x, c := normal(rng, cols), normal(rng, rows)
			panel, tall := normal(rng, cols*Width), normal(rng, rows*Width)
			onEachPath(t, "DotRows", slack, c, func(dst []float64) { DotRows(dst, a, picks, x) })
			onEachPath(t, "AddRows", slack, x, func(dst []float64) { AddRows(dst, a, cols, c) })
			onEachPath(t, "AddAndDotRows", slack, slices.Concat(c, x), func(dst []float64) {
				AddAndDotRows(dst[rows:], a, cols, dst[:rows], x)
			})
			onEachPath(t, "AddPickedRows", slack, x, func(dst []float64) { AddPickedRows(dst, a, picks, 0.3, c, 0) })
			onEachPath(t, "AddPickedRows ahead", slack, x, func(dst []float64) { AddPickedRows(dst, a, picks, 0.3, c, 64) })
			onEachPath(t, "FillLanes", 0, panel, func(dst []float64) { FillLanes(dst, x) })
			symmetric := make([]float64, cols*cols)
			for i := range symmetric {
				symmetric[i] = a[i/cols] * a[i%cols]
			}
			onEachPath(t, "AddSymmetricProduct", slack, panel, func(dst []float64) {
				AddSymmetricProduct(dst, symmetric, panel)
			})
			onEachPath(t, "Product", slack, tall, func(dst []float64) { Product(dst, a, cols, 1, panel) })
			matrices := normal(rng, rows*cols*Width)
			onEachPath(t, "LaneProduct", slack, tall, func(dst []float64) { LaneProduct(dst, matrices, cols*Width, Width, panel) })
			onEachPath(t, "LaneProduct transposed", slack, panel, func(dst []float64) { LaneProduct(dst, matrices, Width, cols*Width, tall) })
			onEachPath(t, "AddProduct", slack, tall, func(dst []float64) { AddProduct(dst, a, cols, 1, panel) })
			onEachPath(t, "AddProduct transposed", slack, panel, func(dst []float64) { AddProduct(dst, a, 1, cols, tall) })
		}
	}
}

func TestTiledProductsGiveTheBytesOfPlainOnes(t *testing.T) {
	const rows, cols = 2*maxTileRows + 3, 2*tileCols + 5
	rng := rand.New(rand.NewPCG(9, 9))
	for _, strides := range [][2]int{{cols, 1}, {2 * collideSideBySide, 1}, {1, rows}, {1, collideInTurn}} {
		a := normal(rng, rows*strides[0]+cols*strides[1])
		var got, want, x [][]float64
		for p := range 51 {
			x = append(x, normal(rng, cols*Width))
			got = append(got, normal(rng, min(1+5*p, rows)*Width))
			want = append(want, slices.Clone(got[p]))
			addProduct(want[p], a, strides[0], strides[1], x[p], nil, 1)
		}
		AddProducts(got, a, strides[0], strides[1], x)
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("strides %v: AddProducts differs", strides)
		}
		Product(got[50], a, strides[0], strides[1], x[0])
		addProduct(want[50], a, strides[0], strides[1], x[0], nil, 0)
		if !slices.Equal(got[50], want[50]) {
			t.Errorf("strides %v: Product differs", strides)
		}
	}
}

func TestWalkersAgreeAcrossPathsAndWhenTheirMovesAreApart(t *testing.T) {
	const rows, walkers = 5, 17
	rng := rand.New(rand.NewPCG(5, 5))
	for cols := 1; cols < 42; cols++ {
		a, rates, weights, size := normal(rng, rows*cols), normal(rng, walkers), normal(rng, walkers), walkers*Padded(cols)
		from, to, start := rng.Perm(rows), rng.Perm(rows), normal(rng, 2*size+walkers)
		for i := range 2 * walkers {
			clear(start[i*Padded(cols):][cols:Padded(cols)])
		}
		over := func(state []float64) *Walkers {
			slopes := state[2*size:]
			return &Walkers{[]int{1, 4, 9, 3}, state[:size], state[size:], Padded(cols), rates, weights, slopes, slopes}
		}
		onEachPath(t, "Walkers", 1e-13, start, func(together []float64) {
			apart := slices.Clone(together)
			Prefetch(a, to, cols)
			Walk(over(together), a, cols, from, to)
			Walk(over(apart), a, cols, from, nil)
			Walk(over(apart), a, cols, nil, to)
			if !slices.Equal(together, apart) {
				t.Errorf("%s, %d columns: one step differs from two", Path(), cols)
			}
		})
	}
}

func TestWalksOfManyStepsAgreeAcrossPathsAndHoweverTheyAreCut(t *testing.T) {
	const rows, steps = 5, 6
	rng := rand.New(rand.NewPCG(8, 8))
	for cols := 1; cols < 42; cols++ {
		walkers, size := 1+cols%Width, Width*Padded(cols)
		a, scales, rates := normal(rng, rows*cols), normal(rng, steps*Width), normal(rng, steps*Width)
		labels, start := normal(rng, steps*Width), normal(rng, 2*size+2*Width)
		for i := range labels {
			labels[i], rates[i] = math.Copysign(1, labels[i]), rates[i]/float64(cols)
		}
		start[2*size+Width] = []float64{0, 1e-9, 30, -30, 800, -800, 1e17, -1e31, 1e300}[cols%9] // the first product
		picks := append([]int{3, 0, 0, 4, 1, 2, 3}, make([]int, WalkAhead)...)
		walk := func(state []float64, first, count, from, to int) {
			w := &Walkers{Groups: []int{count}, Stride: Padded(cols)}
			w.X, w.Y = state[first*w.Stride:], state[size+first*w.Stride:]
			w.Weight, w.Out = state[2*size+first:], state[2*size+Width+first:]
			cut := func(panel []float64) []float64 { return append(panel, Zero[:]...)[from*Width+first : to*Width+first] }
			WalkSteps(w, a, cols, Steps{picks[from:], labels, cut(scales), cut(rates), ramps[cols%len(ramps)]})
		}
		onEachPath(t, "WalkSteps", 1e-13, start, func(together []float64) {
			apart := append(slices.Clone(together), 0)
			walk(together, 0, walkers, 0, steps)
			for walker := range walkers {
				walk(apart, walker, 1, 0, 2)
				walk(apart, walker, 1, 2, steps)
			}
			if !slices.Equal(together, apart[:len(together)]) {
				t.Errorf("%s, %d columns: the cut changes the result", Path(), cols)
			}
		})
	}
}

// Wide data and long rows reach the loops that prefetch.
func TestSparsePathsAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 2 * 24 {
		rows, cols := 1+trial%24, []int{11, 5000}[trial/24]
		starts, columns := []int{0}, []int32{}
		for range rows {
			for _, j := range rng.Perm(cols)[:rng.IntN(min(cols, 70))] {
				columns = append(columns, int32(j))
			}
			starts = append(starts, len(columns))
		}
		values, x, u := normal(rng, len(columns)), normal(rng, cols*Width), normal(rng, rows*Width)
		from, to, rates := []int{rng.IntN(rows), 0}, []int{rows - 1, rng.IntN(rows)}, normal(rng, 3)
		ahead := slices.Repeat(to, 1+WalkAhead)
		for _, moves := range [][2][]int{{from, to}, {from, nil}, {nil, to}, {from, ahead}} {
			onEachPath(t, "WalkSparse", 1e-13, normal(rng, 6*cols+3), func(s []float64) {
				w := &Walkers{[]int{2, 1}, s[:3*cols], s[3*cols:], cols, rates, x, s[6*cols:], s[6*cols:]}
				WalkSparse(w, starts, columns, values, moves[0], moves[1])
			})
		}
		steps := Steps{nil, normal(rng, rows), normal(rng, 3*Width), normal(rng, 3*Width), ramps[rows%len(ramps)]}
		for range 3 + WalkAhead {
			steps.Rows = append(steps.Rows, rng.IntN(rows))
		}
		for i, v := range steps.Labels {
			steps.Labels[i] = math.Copysign(1, v)
		}
		for size := 1; size <= Width; size++ {
			onEachPath(t, "WalkSparseSteps", 1e-12, normal(rng, 2*size*cols+2*Width), func(s []float64) {
				w := &Walkers{Groups: []int{size}, Weight: s, Out: s[Width:], X: s[2*Width:], Stride: 2 * size}
				WalkSparseSteps(w, starts, columns, values, steps)
			})
		}
		onEachPath(t, "SparseProduct", 1e-13, u, func(dst []float64) { SparseProduct(dst, starts, columns, values, x) })
		onEachPath(t, "AddSparseTransposed", 1e-13, x, func(dst []float64) {
			AddSparseTransposed(dst, starts, columns, values, u)
		})
	}
}

func TestEllpackPathsAgree(t *testing.T) {
	const size = 300
	rng := rand.New(rand.NewPCG(7, 7))
	var uniform Ellpack
	var values []Lanes
	for length := range 6 {
		uniform.Index = append(uniform.Index, [Width]uint16{uint16(length)})
		for range 1 + length { // the rows, then the columns
			var line [Width]uint16
			for lane := range line {
				line[lane] = uint16(rng.IntN(size))
			}
			uniform.Index = append(uniform.Index, line)
		}
		for range length {
			values = append(values, Lanes(normal(rng, Width)))
		}
	}
	x := normal(rng, size)
	for _, m := range []Ellpack{uniform, {uniform.Index, values}} {
		onEachPath(t, "Ellpack", 1e-13, normal(rng, size), func(dst []float64) { m.AddProduct(dst, 0.7, x) })
	}
}

// Cutting work among cores relies on this.
func TestADotDoesNotDependOnItsNeighbours(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	const rows, cols = 7, 53
	a, x := normal(rng, rows*cols), normal(rng, cols)
	onEachPath(t, "DotRows", 1e-13, make([]float64, rows), func(dst []float64) {
		DotRows(dst, a, []int{0, 1, 2, 3, 4, 5, 6}, x)
		for i, together := range dst {
			if alone := Dot(x, a[i*cols:]); alone != together {
				t.Errorf("%s: row %d gives %v alone and %v in a block", Path(), i, alone, together)
			}
		}
	})
}

func TestSumsDoNotDrift(t *testing.T) {
	const n = 1_000_000
	var sum Sum
	total, lost := []float64{0}, []float64{0}
	for range n {
		sum.Add(0.1)
		Carry(total, lost, []float64{0.1})
	}
	want, _ := new(big.Float).Mul(big.NewFloat(0.1), big.NewFloat(n)).Float64()
	if sum.Value() != want || total[0]+lost[0] != want {
		t.Errorf("got %v and %v, want %v", sum.Value(), total[0]+lost[0], want)
	}
}
