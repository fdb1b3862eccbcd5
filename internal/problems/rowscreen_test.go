package problems

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// halfEmpty returns the problem with every other entry left out, as a sparse matrix.
func halfEmpty(p *Linear) *Linear {
	n, d := p.A.Dims()
	a := &matrix.Sparse{Rows: n, Cols: d, Starts: []int{0}}
	for i := range n {
		_, row := p.A.Row(i)
		for j := i % 2; j < d && i%50 > 0; j += 2 {
			a.Columns, a.Values = append(a.Columns, int32(j)), append(a.Values, row[j])
		}
		a.Starts = append(a.Starts, len(a.Values))
	}
	sparse := *p
	sparse.A, sparse.Op = a, matrix.NewOperator(nil, a)
	return &sparse
}

// wander checks a screen along a path that drifts, stands still, jumps, and loses a lane to NaN.
// A second screen, on other workers, is restored from the first at some steps, and must give the same bytes.
func wander(t *testing.T, rng *rand.Rand, p *Linear, opts OracleOptions) {
	const steps, lost = 400, 380
	pool := parallel.New(3)
	defer pool.Close()
	screened := func() *linearOracle {
		own := opts
		own.Screen = p.NewRowScreen(opts.Width)
		return p.NewOracle(own).(*linearOracle)
	}
	plain, first, second := p.NewOracle(opts), screened(), screened()
	size := p.Dim() * opts.Width
	x, drift := normal(rng, size), normal(rng, size)
	want, got, again, scratch := kernel.Make(size), kernel.Make(size), kernel.Make(size), kernel.Make(size)
	read := 0
	for k := range steps {
		switch {
		case k == 200:
			x = normal(rng, size)
		case k == lost:
			x[0] = math.NaN()
		case k/50 != 2:
			floats.AddScaled(x, 1e-4, drift)
		}
		if k%37 == 0 {
			second = screened()
			for i, part := range second.Screen.State() {
				copy(part, first.Screen.State()[i])
			}
		}
		plain.Gradient(nil, want, x, scratch)
		first.Gradient(nil, got, x, scratch)
		second.Gradient(pool, again, x, scratch)
		for j := range want {
			if math.IsNaN(want[j]) != math.IsNaN(got[j]) || math.Abs(got[j]-want[j]) > 1e-13 {
				t.Fatalf("step %d: coordinate %d is %v, want %v", k, j, got[j], want[j])
			}
		}
		if !floats.Same(got, again) {
			t.Fatalf("step %d: a restored screen gives other bytes", k)
		}
		read += len(first.Screen.live)
		if first.Screen.counts[pause] > 0 {
			read += len(p.B)
		}
	}
	if 2*read > steps*len(p.B) {
		t.Errorf("it read %d rows of %d", read, steps*len(p.B))
	}
}

func TestAScreenGivesTheFullGradientFromFewRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for _, loss := range Losses {
		dense, stranded := randomProblem(rng, loss, 2500, 11), randomProblem(rng, loss, 12_003, 11)
		if _, kinked := loss.(Kinked); !kinked {
			continue
		}
		for _, smoothing := range slices.Concat(Smoothings, []*Smoothing{nil}) {
			for i, p := range []*Linear{dense, halfEmpty(dense), stranded} {
				for _, width := range []int{1, kernel.Width} {
					if p == stranded && width > 1 { // a panel is never read in strands
						continue
					}
					t.Run(fmt.Sprint(loss.Name(), " ", i, " ", width), func(t *testing.T) {
						lambdas := kernel.Lanes{0.01, 0.02, 0.001, 1e-5, 0.01, 0.005, 1e-9, 0.02}
						if width == 1 {
							lambdas = *kernel.Splat(0.01)
						}
						wander(t, rng, p, OracleOptions{Width: width, Smoothing: smoothing, Lambda: lambdas})
					})
				}
			}
		}
	}
}
