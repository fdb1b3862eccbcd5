package problems

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/pages"
	"richex/internal/system/parallel"
)

func BenchmarkMulticlassGradient(b *testing.B) {
	for _, c := range []struct {
		loss                 Loss
		smoothing            *Smoothing
		n, d, classes, width int
	}{
		{Softmax{}, nil, 10_000, 200, 10, 1},
		{MaxMargin{}, entropic, 1000, 50, 5, kernel.Width},
		{MaxMargin{}, quadratic, 1000, 50, 5, kernel.Width},
	} {
		rng := rand.New(rand.NewPCG(1, 1))
		p := randomProblem(rng, c.loss, c.n, c.d)
		p.Classes, p.Penalty = c.classes, nil
		for i := range p.B {
			p.B[i] = float64(rng.IntN(c.classes))
		}
		x, g, scratch := kernel.Make(p.Dim()*c.width), kernel.Make(p.Dim()*c.width), kernel.Make(p.Dim()*c.width)
		kernel.Add(x, kernel.Splat(0.02), normal(rng, len(x)))
		oracle := p.NewOracle(OracleOptions{Width: c.width, Smoothing: c.smoothing, Lambda: *kernel.Splat(0.1)})
		name := c.loss.Name()
		if c.smoothing != nil {
			name = fmt.Sprint(name, " ", c.smoothing.Name)
		}
		b.Run(name, func(b *testing.B) {
			pool := parallel.New(runtime.GOMAXPROCS(0))
			defer pool.Close()
			for b.Loop() {
				oracle.Gradient(pool, g, x, scratch)
			}
		})
	}
}

func BenchmarkLogisticGradient(b *testing.B) {
	for _, c := range []struct{ n, d, width int }{
		{2000, 100, kernel.Width}, {2000, 50, kernel.Width}, {2000, 512, kernel.Width}, {200, 20, kernel.Width}, {200_000, 60, kernel.Width},
		{4000, 400, 1}, {1_000_000, 20, 1}, {2_000_000, 7, 1}, {200_000, 100, 1}, {10_000, 2000, 1},
	} {
		b.Run(fmt.Sprintf("%dx%d width %d", c.n, c.d, c.width), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			p := randomProblem(rng, Logistic{}, c.n, c.d)
			a := p.A.(*matrix.Dense)
			a.Data = append(pages.Make[float64](0, len(a.Data)), a.Data...) // as the readers allocate it
			x, g, scratch := kernel.Make(c.d*c.width), kernel.Make(c.d*c.width), kernel.Make(c.d*c.width)
			kernel.Add(x, kernel.Splat(0.02), normal(rng, len(x)))
			oracle := p.NewOracle(OracleOptions{Width: c.width, SkipL1: true})
			pool := parallel.New(runtime.GOMAXPROCS(0))
			defer pool.Close()
			for b.Loop() {
				oracle.Gradient(pool, g, x, scratch)
			}
		})
	}
}
