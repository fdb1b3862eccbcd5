package optimum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

func pose(a matrix.Matrix, b []float64, loss problems.Loss) *problems.Linear {
	return &problems.Linear{A: a, Op: matrix.NewOperator(nil, a), B: b, Loss: loss}
}

func rowsOf(rows ...[]float64) *matrix.Dense {
	return &matrix.Dense{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
}

// gaussian has variance j^−decay in column j.
func gaussian(rng *rand.Rand, n, d int, decay float64) *matrix.Dense {
	a := matrix.NewDense(n, d)
	for j := range d {
		scale := math.Pow(float64(j+1), -decay/2)
		for i := range n {
			a.Data[i*d+j] = scale * rng.NormFloat64()
		}
	}
	return a
}

// words has columns that are drawn by Zipf's law.
func words(rng *rand.Rand, n, d, perRow int) *matrix.Sparse {
	a := &matrix.Sparse{Rows: n, Cols: d, Starts: []int{0}}
	for range n {
		drawn := make([]int32, perRow)
		for e := range drawn {
			drawn[e] = int32(math.Pow(float64(d), rng.Float64())) - 1
		}
		slices.Sort(drawn)
		for e, j := range drawn {
			if e == 0 || j != drawn[e-1] {
				a.Columns, a.Values = append(a.Columns, j), append(a.Values, 0)
			}
			a.Values[len(a.Values)-1] += 0.125
		}
		a.Starts = append(a.Starts, len(a.Values))
	}
	return a
}

func sparseCopy(a *matrix.Dense) *matrix.Sparse {
	s := &matrix.Sparse{Rows: a.Rows, Cols: a.Cols, Starts: []int{0}}
	for row := range slices.Chunk(a.Data, a.Cols) {
		for j, v := range row {
			if v != 0 {
				s.Columns, s.Values = append(s.Columns, int32(j)), append(s.Values, v)
			}
		}
		s.Starts = append(s.Starts, len(s.Values))
	}
	return s
}

// planted draws targets from a linear model whose signal has size 2.
func planted(rng *rand.Rand, a matrix.Matrix, loss problems.Loss, noise float64) *problems.Linear {
	n, d := a.Dims()
	p := pose(a, make([]float64, n), loss)
	p.Op.Mul(nil, p.B, gaussian(rng, 1, d, 0).Data)
	scale := 2 * math.Sqrt(float64(n)) / (floats.Norm(p.B, 2) + 1e-300)
	for i, u := range p.B {
		p.B[i] = scale*u + noise*rng.NormFloat64()
		if loss.Classifies() {
			p.B[i] = math.Copysign(1, p.B[i])
		}
	}
	return p
}

// randomProblem draws the loss, the penalties, the shape and a flaw in the data.
func randomProblem(seed uint64, size int) (*problems.Linear, string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	n, d := 1+rng.IntN(3*size), 1+rng.IntN(size)
	if rng.IntN(4) == 0 {
		n, d = d, n
	}
	dense := gaussian(rng, n, d, float64(rng.IntN(3)))
	flaw := []string{"none", "unscaled", "duplicate", "empty", "binary", "offset", "correlated", "repeated"}[rng.IntN(8)]
	for j := range d {
		unit := between(1e-4, 1e4)
		for i := range n {
			switch v := &dense.Data[i*d+j]; {
			case flaw == "unscaled":
				*v *= unit
			case flaw == "duplicate" && j%3 == 1:
				*v = dense.Data[i*d+j-1]
			case flaw == "empty" && j%3 == 1:
				*v = 0
			case flaw == "binary":
				*v = float64(rng.IntN(5) / 4)
			case flaw == "offset":
				*v += 30
			case flaw == "correlated" && j > 0:
				*v = 0.05**v + dense.Data[i*d+j-1]
			case flaw == "repeated":
				*v = dense.Data[i/3*d+j]
			}
		}
	}
	var a matrix.Matrix = dense
	if rng.IntN(3) == 0 {
		a = sparseCopy(dense)
	}
	noise := []float64{0, 0.1, 1, 3}[rng.IntN(4)]
	p := planted(rng, a, problems.Losses[rng.IntN(len(problems.Losses))], noise)
	if rng.IntN(3) == 0 {
		p.L2 = between(1e-8, 1)
	}
	sets := problems.Sets(between(0.03, 100))
	switch kind := rng.IntN(len(sets) + 4); {
	case kind < len(sets):
		p.Penalty = problems.Indicator{Set: sets[kind]}
	case kind < len(sets)+2:
		p.Penalty = problems.L1(between(1e-5, 0.3))
	}
	return p, fmt.Sprintf("seed %d: %s, %d × %d %T, %s, noise %g, l1 %.2g, l2 %.2g, %T%.2v", seed, p.Loss.Name(), n, d, a, flaw, noise, p.L1(), p.L2, p.Set(), p.Set())
}
