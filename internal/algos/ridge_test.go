package algos

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"richex/internal/data/dataset"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
)

var orders = []spectrum.Mixture{
	{Of: []int{0}, Weights: vector{1}}, {Of: []int{0, 1}, Weights: vector{2, -1}}, {Of: []int{0, 1, 2}, Weights: vector{3, -3, 1}},
}

func assessOrders(t *testing.T, env *Env, lambda float64) []Assessment {
	solutions, err := ridge.Solve(env, Job{Trajectories: []Trajectory{{Lambda: lambda}, {Lambda: 2 * lambda}, {Lambda: 3 * lambda}}})
	if err != nil {
		t.Fatal(err)
	}
	return solutions.Assess(orders)
}

// On one feature with eigenvalue e, order m keeps the share 1 − ∏_{j=1}^{m+1} j/(e/λ + j).
func TestRidgeRiskFollowsTheSpectralFilter(t *testing.T) {
	const e, lambda, w, noise = 4.0, 0.7, 3.0, 0.5
	a := &matrix.Dense{Rows: 2, Cols: 1, Data: []float64{2, -2}}
	env := newEnv(t, &problems.Linear{A: a, Op: matrix.NewOperator(nil, a), B: []float64{5, -7}, Loss: problems.Squared{}}, nil)
	env.Data.Truth = &dataset.Truth{W: []float64{w}, Noise: noise}
	lost := 1.0
	for m, got := range assessOrders(t, env, lambda) {
		lost *= float64(m+1) / (e/lambda + float64(m+1))
		requireClose(t, fmt.Sprint("order ", m), vector{got.Bias, got.Variance}, vector{lost * lost * e * w * w, (1 - lost) * (1 - lost) * noise * noise / 2})
	}
}

// An estimate's predictions are H·b, for a matrix H that is found here column by column.
func TestRidgeRiskWithAnInterceptIsThatOfItsHatMatrix(t *testing.T) {
	const lambda, noise = 0.1, 0.5
	for _, p := range shapes(problems.Linear{Loss: problems.Squared{}, Intercept: true}) {
		a, n, env := denseOf(p), len(p.B), newEnv(t, p, nil)
		w, clean := each(p.Start(), func(j int) float64 { return float64(j%3) - 0.5 }), make(vector, n)
		p.Op.Mul(nil, clean, w)
		env.Data.Truth = &dataset.Truth{W: w, Noise: noise}
		for m, got := range assessOrders(t, env, lambda) {
			miss, squares := slices.Clone(clean), 0.0
			for i := range n {
				unit, column, x := make(vector, n), make(vector, n), p.Start()
				unit[i] = 1
				for node, weight := range orders[m].Weights {
					floats.AddScaled(x, weight, ridgeFit(a, unit, float64(n*(node+1))*lambda, true))
				}
				p.Op.Mul(nil, column, x)
				floats.AddScaled(miss, -clean[i], column)
				squares += floats.Dot(column, column)
			}
			want := vector{floats.Dot(miss, miss) / float64(n), noise * noise * squares / float64(n)}
			requireClose(t, fmt.Sprint("order ", m), vector{got.Bias, got.Variance}, want)
		}
	}
}

// centre takes the mean out of each column and of the targets, and returns those means.
func centre(a *mat.Dense, b vector) (means vector, level float64) {
	n, d := a.Dims()
	for j := range d {
		means = append(means, stat.Mean(mat.Col(nil, j, a), nil))
	}
	for i := range n {
		floats.Sub(a.RawRowView(i), means)
	}
	level = stat.Mean(b, nil)
	floats.AddConst(-level, b)
	return means, level
}

// refitWithout predicts a row from ridge on the others, which are centred again if asked.
func refitWithout(row int, a *mat.Dense, b vector, penalty float64, centred bool) float64 {
	n, d := a.Dims()
	rest := mat.NewDense(n-1, d, slices.Delete(slices.Clone(a.RawMatrix().Data), row*d, (row+1)*d))
	targets, means, level := slices.Delete(slices.Clone(b), row, row+1), make(vector, d), 0.0
	if centred {
		means, level = centre(rest, targets)
	}
	return level + floats.Dot(floats.SubTo(means, a.RawRowView(row), means), ridgeFit(rest, targets, penalty, false))
}

func TestLeaveOneOutEqualsRefittingWithoutEachRow(t *testing.T) {
	for _, size := range [][2]int{{130, 11}, {9, 21}, {12, 12}} {
		for _, units := range []dataset.Units{{}, {Shift: vector{0}}, {Shift: vector{0}, Ones: true}, {Ones: true}} {
			for _, lambda := range []float64{1e-5, 0.3} {
				intercept := units.Ones && units.Shift == nil
				p := made(4, size[0], size[1], problems.Linear{Loss: problems.Squared{}, Intercept: intercept})[1]
				a, n := denseOf(p), len(p.B)
				if units.Shift != nil {
					centre(a, p.B)
					prepared := mat.DenseCopyOf(a)
					if units.Ones {
						prepared = &mat.Dense{}
						prepared.Augment(a, mat.NewDense(n, 1, slices.Repeat(vector{1}, n)))
					}
					p.A = &matrix.Dense{Rows: n, Cols: prepared.RawMatrix().Cols, Data: prepared.RawMatrix().Data}
					p.Op = matrix.NewOperator(nil, p.A)
				}
				env := newEnv(t, p, nil)
				env.Data.Units = units
				for m, got := range assessOrders(t, env, lambda) {
					want := 0.0
					for i, miss := range p.B {
						for node, weight := range orders[m].Weights {
							penalty := float64(n*(node+1)) * lambda
							miss -= weight * refitWithout(i, a, p.B, penalty, units.Shift != nil || intercept)
						}
						want += miss * miss / 2 / float64(n)
					}
					if !floats.EqualApprox(vector{got.LeaveOneOut}, vector{want}, 1e-7) {
						t.Errorf("%v, %+v, λ = %g, order %d: got %v, want %v", size, units, lambda, m, got.LeaveOneOut, want)
					}
				}
			}
		}
	}
}
