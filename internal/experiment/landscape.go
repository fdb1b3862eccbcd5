package experiment

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/results"
	"richex/internal/system/digest"
	"richex/internal/system/parallel"
)

// landscape tabulates the gap around the paths, so that they can be drawn without the data.
// Without an objective it has only the axes.
func (d *driver) landscape() *results.Landscape {
	const (
		side        = 8 * kernel.Width // points along each axis
		marginShare = 0.15             // of the paths' extent, added all round
		mostGrowth  = 4                // points with more times the starting error are left out, or a diverging path would hide the others
	)
	p, best := d.first.problem, d.first.optimum
	l := &results.Landscape{Start: [2]float64(p.Start()), X: make([]float64, side), Y: make([]float64, side)}
	low, high := l.Start, l.Start
	include := func(x []float64) {
		for j, v := range x[:2] {
			low[j], high[j] = min(low[j], v), max(high[j], v)
		}
	}
	if best.Attained {
		l.Optimum = (*[2]float64)(best.X)
		include(best.X)
	}
	farthest := mostGrowth * d.first.startError()
	for _, outcome := range d.outcomes {
		for i, row := range outcome.Rows {
			if d.first.errorOf(&row) <= farthest {
				include(outcome.iterates[2*i:])
			}
		}
	}
	margin := marginShare * max(high[0]-low[0], high[1]-low[1])
	if margin == 0 {
		margin = 1
	}
	floats.Span(l.X, low[0]-margin, high[0]+margin)
	floats.Span(l.Y, low[1]-margin, high[1]+margin)
	if d.config.Problem.HasObjective() {
		// If the store cannot keep the table, writing the results will say why.
		l.Gap, _ = remembered(d.Store, d.problemKey+"-"+digest.Of(fmt.Sprint(l.X, l.Y)), func() ([][]float64, error) {
			return tabulateGap(d.Pool, p, best.Value, l.X, l.Y), nil
		})
	}
	if p.Set() != nil {
		l.Boundary = boundary(p.Set())
	}
	return l
}

// tabulateGap returns f(xs[i], ys[j]) − least at [j][i]. Every entry is finite, so that JSON can hold it.
func tabulateGap(pool *parallel.Pool, p problems.Objective, least float64, xs, ys []float64) [][]float64 {
	gaps := make([][]float64, len(ys))
	pool.Do(len(ys), func(j int) {
		for some := range slices.Chunk(xs, kernel.Width) {
			panel := slices.Concat(some, kernel.Splat(ys[j])[:])
			for _, value := range p.Values(pool, kernel.Width, panel) {
				if !kernel.Finite(value) { // outside the objective's domain
					value = math.MaxFloat64
				}
				gaps[j] = append(gaps[j], min(value-least, math.MaxFloat64))
			}
		}
	})
	return gaps
}

// boundary traces a set in the plane by its vertices in all directions, and ends where it began.
func boundary(set problems.Set) (points [][2]float64) {
	const directions = 180
	for i := range directions + 1 {
		var vertex [2]float64
		sin, cos := math.Sincos(2 * math.Pi * (float64(i%directions) + 0.5) / directions)
		set.Vertex(vertex[:], []float64{cos, sin})
		if i == 0 || vertex != points[len(points)-1] {
			points = append(points, vertex)
		}
	}
	return points
}
