package spectrum

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

func TestFiltersKeepTheDigitsOfEveryShare(t *testing.T) {
	penalties := floats.LogSpan(make([]float64, 200), 1e-40, 1e20)
	for name, eigenvalues := range map[string][]float64{
		"dense":  floats.LogSpan(make([]float64, 1000), 1e3, 1e-9),
		"sparse": floats.LogSpan(make([]float64, 30), 1, 1e-20),
		"equal":  slices.Repeat([]float64{3}, 50),
	} {
		f := newFilters(eigenvalues, penalties)
		if name != "sparse" && f.nodes > len(eigenvalues)/2 {
			t.Errorf("%s: %d nodes stand for %d eigenvalues", name, f.nodes, len(eigenvalues))
		}
		column, space := kernel.Make(len(penalties)*width), kernel.Make(f.nodes*width)
		for j, e := range eigenvalues {
			f.multiply(column, unitPanels(len(eigenvalues), []int{j})[0], space)
			for i, lambda := range penalties {
				if got, want := column[i*width], lambda/(e+lambda); !(math.Abs(got-want) <= 16*eps*want) {
					t.Fatalf("%s, e = %v, λ = %v: got %v, want %v", name, e, lambda, got, want)
				}
			}
		}
	}
}

// missWithout is the error on a row of ridge on the other rows, by QR. An intercept is the last column.
func missWithout(left int, a *matrix.Dense, b []float64, lambda float64, intercept Intercept) float64 {
	n, d := a.Dims()
	stacked, targets := mat.NewDense(n+d, d, slices.Concat(a.Data, make([]float64, d*d))), slices.Concat(b, make([]float64, d))
	clear(stacked.RawRowView(left))
	targets[left] = 0
	for j := range d {
		if j < d-1 || intercept != OnOnes {
			stacked.Set(n+j, j, math.Sqrt(float64(n)*lambda))
		}
	}
	var x mat.VecDense
	if err := x.SolveVec(stacked, mat.NewVecDense(n+d, targets)); err != nil {
		panic(err)
	}
	return b[left] - floats.Dot(a.Data[left*d:][:d], x.RawVector().Data)
}

// The data has bands of more eigenvalues than nodes, and order 7 amplifies the rounding 255 times.
func TestLeaveOneOutOfAHighOrderEqualsRefitting(t *testing.T) {
	order7 := Mixture{Of: []int{0, 1, 2, 3, 4, 5, 6, 7}, Weights: []float64{8, -28, 56, -70, 56, -28, 8, -1}}
	for _, shape := range [][2]int{{59, 45}, {43, 60}} {
		for _, intercept := range []Intercept{NoIntercept, OnOnes} {
			n, d := shape[0], shape[1]
			a, b := withSpectrum(n, d, spectra["harmonic"]), normals(rand.New(rand.NewPCG(1, 2)), n)
			for i := 0; i < n && intercept == OnOnes; i++ {
				a.Data[i*d+d-1] = 1
			}
			path := Factor(t.Context(), nil, a, matrix.NewOperator(nil, a)).Path(b)
			for _, lambda := range []float64{1e-7, 0.02} {
				penalties, want := floats.Span(make([]float64, 8), lambda, 8*lambda), 0.0
				for i := range n {
					miss := 0.0
					for j, weight := range order7.Weights {
						miss += weight * missWithout(i, a, b, penalties[j], intercept)
					}
					want += miss * miss / float64(n)
				}
				if got := path.LeaveOneOut(t.Context(), intercept, penalties, []Mixture{order7})[0]; !(math.Abs(got-want) <= 1e-10*want) {
					t.Errorf("%v, intercept %v, λ = %v: got %v, want %v", shape, intercept, lambda, got, want)
				}
			}
		}
	}
}

func TestLeaveOneOutOnDataOfZerosIsTheMeanSquare(t *testing.T) {
	for _, a := range []*matrix.Dense{matrix.NewDense(2, 1), matrix.NewDense(2, 5)} {
		path := Factor(t.Context(), nil, a, matrix.NewOperator(nil, a)).Path([]float64{1, 3})
		if got := path.LeaveOneOut(t.Context(), NoIntercept, []float64{1}, []Mixture{{[]int{0}, []float64{1}}})[0]; got != 5 {
			t.Errorf("%d columns: got %v, want 5", a.Cols, got)
		}
	}
}

func TestWorkersDoNotChangeLeaveOneOut(t *testing.T) {
	pool := parallel.New(3)
	defer pool.Close()
	a, b := withSpectrum(4*blockRows+3, 130, spectra["harmonic"]), normals(rand.New(rand.NewPCG(5, 6)), 4*blockRows+3)
	op, mixtures := matrix.NewOperator(nil, a), []Mixture{{Of: []int{0, 1}, Weights: []float64{2, -1}}}
	result := func(pool *parallel.Pool) float64 {
		return Factor(t.Context(), pool, a, op).Path(b).LeaveOneOut(t.Context(), NoIntercept, []float64{0.1, 0.2}, mixtures)[0]
	}
	if one, three := result(nil), result(pool); one != three {
		t.Errorf("one worker gives %v, and three %v", one, three)
	}
}
