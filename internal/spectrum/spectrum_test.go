package spectrum

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"richex/internal/matrix"
	"richex/internal/parallel"
)

func normals(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}

// withSpectrum returns a matrix whose AᵀA/n has the given eigenvalues: a diagonal one, reflected at random on both sides.
func withSpectrum(n, d int, eigenvalue func(i int) float64) *matrix.Dense {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(d)))
	a := matrix.NewDense(n, d)
	for i := range min(n, d) {
		a.Data[i*d+i] = math.Sqrt(eigenvalue(i) * float64(n))
	}
	for range 8 {
		v := normals(rng, a.Cols)
		for row := range slices.Chunk(a.Data, a.Cols) {
			floats.AddScaled(row, -2*floats.Dot(row, v)/floats.Dot(v, v), v)
		}
		a = a.Transpose().(*matrix.Dense)
	}
	return a
}

// asSparse stores every entry.
func asSparse(a *matrix.Dense) *matrix.Sparse {
	starts, columns := make([]int, a.Rows+1), make([]int32, len(a.Data))
	for k := range columns {
		columns[k], starts[k/a.Cols+1] = int32(k%a.Cols), k+1
	}
	return &matrix.Sparse{Rows: a.Rows, Cols: a.Cols, Starts: starts, Columns: columns, Values: a.Data}
}

var spectra = map[string]func(i int) float64{
	"harmonic":  func(i int) float64 { return 1 / float64(i+1) },
	"flat":      func(int) float64 { return 3 },
	"zero":      func(int) float64 { return 0 },
	"low rank":  func(i int) float64 { return float64(max(5-i, 0)) },
	"steps":     func(i int) float64 { return 1 / float64(1+i/7) },
	"cluster":   func(i int) float64 { return (1 - 1e-10*float64(i)) / float64(1+i/3) },
	"crowded":   func(i int) float64 { return 2 + math.Cos(float64(i)/100) },
	"geometric": func(i int) float64 { return math.Pow(0.7, float64(i)) },
	"huge":      func(i int) float64 { return 1e280 / float64(i+1) },
	"tiny":      func(i int) float64 { return 1e-280 / float64(i+1) },
}

func TestKnownEigenvalues(t *testing.T) {
	for name, eigenvalue := range spectra {
		for _, shape := range [][2]int{{1, 1}, {1, 9}, {9, 1}, {2, 2}, {40, 70}, {310, 290}} {
			dense := withSpectrum(shape[0], shape[1], eigenvalue)
			for _, a := range []matrix.Matrix{dense, asSparse(dense)} {
				op, want := matrix.NewOperator(nil, a), eigenvalue(0)
				if top := Top(t.Context(), nil, a, op); !(math.Abs(top-want) <= 1e-12*want) {
					t.Errorf("%s %v %T: top is %v, want %v", name, shape, a, top, want)
				}
				for i, e := range Factor(t.Context(), nil, a, op).Eigenvalues() {
					if !(math.Abs(e-eigenvalue(i)) <= 1e-13*want) {
						t.Fatalf("%s %v %T: eigenvalue %d is %v, want %v", name, shape, a, i, e, eigenvalue(i))
					}
				}
			}
		}
	}
}

func TestTopOfVeryWideMatrix(t *testing.T) {
	a := &matrix.Sparse{Rows: 2, Cols: 1 << 20, Starts: []int{0, 2, 3}, Columns: []int32{5, 1<<20 - 1, 7}, Values: []float64{3, 4, 1}}
	if top := Top(t.Context(), nil, a, matrix.NewOperator(nil, a)); math.Abs(top-12.5) > 1e-12 {
		t.Errorf("top is %v, want 12.5", top)
	}
}

func TestRidgeAgreesWithSVD(t *testing.T) {
	lambdas := []float64{1e-20, 1e-9, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 1e6}
	for _, name := range []string{"harmonic", "flat", "zero", "low rank", "steps", "cluster", "crowded"} {
		for _, shape := range [][2]int{{1, 1}, {3, 50}, {90, 130}, {150, 77}} {
			n, d := shape[0], shape[1]
			a, b := withSpectrum(n, d, spectra[name]), normals(rand.New(rand.NewPCG(1, 2)), n)
			var svd mat.SVD
			var u, v mat.Dense
			svd.Factorize(mat.NewDense(n, d, a.Data), mat.SVDThin)
			svd.UTo(&u)
			svd.VTo(&v)
			for k, x := range Factor(t.Context(), nil, a, matrix.NewOperator(nil, a)).Path(b).At(lambdas...) {
				want := make([]float64, d)
				for i, s := range svd.Values(nil) {
					if s > 1e-9 {
						floats.AddScaled(want, s/(s*s+float64(n)*lambdas[k])*floats.Dot(mat.Col(nil, i, &u), b), mat.Col(nil, i, &v))
					}
				}
				if off := floats.Distance(x, want, 2); !(off <= 1e-11*floats.Norm(want, 2)) {
					t.Errorf("%s %v, λ = %v: off by %v", name, shape, lambdas[k], off)
				}
			}
		}
	}
}

// A column in huge units must not hide the others. Each equation of the gradient is checked at its own scale.
func TestRidgeWithUnscaledColumns(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, shape := range [][2]int{{200, 30}, {20, 45}} {
		n, d := shape[0], shape[1]
		a, b := &matrix.Dense{Rows: n, Cols: d, Data: normals(rng, n*d)}, normals(rng, n)
		unit := func(j int) float64 { return math.Pow(1000, float64(j/2%5-1)) }
		for k := range a.Data {
			if a.Data[k] *= unit(k % d); k%d == 9 {
				a.Data[k] = a.Data[k-1]
			}
		}
		op, residual, gradient := matrix.NewOperator(nil, a), make([]float64, n), make([]float64, d)
		path := Factor(t.Context(), nil, a, op).Path(b)
		for _, lambda := range []float64{1e-20, 1e-3, 10, 1e8} {
			x := path.At(lambda)[0]
			op.Mul(nil, residual, x)
			floats.Sub(residual, b)
			op.MulTransposed(nil, gradient, residual)
			for j, g := range gradient {
				if g = (g/float64(n) + lambda*x[j]) / unit(j); !(math.Abs(g) < 1e-10) {
					t.Fatalf("%v, λ = %v: gradient %d is %v", shape, lambda, j, g)
				}
			}
			if math.Abs(x[8]-x[9]) > 1e-9*math.Abs(x[8]) {
				t.Errorf("%v, λ = %v: equal columns have weights %v and %v", shape, lambda, x[8], x[9])
			}
		}
	}
}

func TestCoordinatesGiveTheBias(t *testing.T) {
	const lambda = 0.05
	for _, shape := range [][2]int{{30, 50}, {50, 30}} {
		a := withSpectrum(shape[0], shape[1], spectra["harmonic"])
		op, signal, fitted := matrix.NewOperator(nil, a), make([]float64, a.Rows), make([]float64, a.Rows)
		op.Mul(nil, signal, normals(rand.New(rand.NewPCG(3, 4)), a.Cols))
		ridge := Factor(t.Context(), nil, a, op)
		path, bias := ridge.Path(signal), 0.0
		for i, c := range path.Coordinates() {
			bias += math.Pow(c*lambda/(ridge.Eigenvalues()[i]+lambda), 2)
		}
		op.Mul(nil, fitted, path.At(lambda)[0])
		if want := math.Pow(floats.Distance(fitted, signal, 2), 2) / float64(a.Rows); math.Abs(bias-want) > 1e-12*want {
			t.Errorf("%v: bias is %v, want %v", shape, bias, want)
		}
	}
}

func TestWorkersDoNotChangeTheBytes(t *testing.T) {
	pool := parallel.New(3)
	defer pool.Close()
	a, b := withSpectrum(600, 530, spectra["harmonic"]), normals(rand.New(rand.NewPCG(5, 6)), 600)
	op := matrix.NewOperator(nil, a)
	results := func(pool *parallel.Pool) []float64 {
		return append(Factor(t.Context(), pool, a, op).Path(b).At(0.1)[0], Top(t.Context(), pool, a, op))
	}
	if !slices.Equal(results(nil), results(pool)) {
		t.Error("one worker and three disagree")
	}
}

func TestEndedContextDoesNotPanic(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := withSpectrum(80, 70, spectra["harmonic"])
	op := matrix.NewOperator(nil, a)
	if Top(ctx, nil, a, op) != 0 || Factor(ctx, nil, a, op).Eigenvalues()[0] != 0 {
		t.Error("work was done after the context ended")
	}
}

func BenchmarkRidge(b *testing.B) {
	pool := parallel.New(2)
	defer pool.Close()
	for _, shape := range [][2]int{{200, 100}, {1000, 500}, {2000, 1000}, {4000, 2000}, {200, 20000}} {
		rng := rand.New(rand.NewPCG(1, 2))
		a := &matrix.Dense{Rows: shape[0], Cols: shape[1], Data: normals(rng, shape[0]*shape[1])}
		op, targets := matrix.NewOperator(pool, a), normals(rng, a.Rows)
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			for b.Loop() {
				Factor(b.Context(), pool, a, op).Path(targets).At(floats.LogSpan(make([]float64, 300), 1e-8, 1)...)
			}
		})
	}
}
