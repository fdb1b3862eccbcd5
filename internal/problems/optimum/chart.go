package optimum

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// A chart writes x as a smooth function of free coordinates z, so that a smooth search can meet a set or an l1 term.
// Every z gives a feasible x, so the objective need not be defined, or be bounded, outside the set.
type chart struct {
	// lift returns a z whose point is near a feasible x. It keeps off the boundary, where the gradient in z is 0.
	lift func(x []float64) []float64
	// point sets x from z, and returns the l1 term.
	point func(x, z []float64) float64
	// pullBack sets dz to the gradient in z, given the smooth part's gradient g at z's point x.
	pullBack func(dz, g, x, z []float64)
}

// inset is how far inside the set a search starts, relative to its size. Any small share would do.
const inset = 1e-3

// chartOf returns the chart of a problem's set or l1 term, or the identity if it has neither.
func chartOf(p *problems.Own) (chart, error) {
	switch set := p.Set().(type) {
	case nil:
		if p.L1() > 0 {
			return l1Chart(p.L1()), nil
		}
		return chart{
			lift:     slices.Clone[[]float64],
			point:    func(x, z []float64) float64 { copy(x, z); return 0 },
			pullBack: func(dz, g, _, _ []float64) { copy(dz, g) },
		}, nil
	case problems.Box:
		return boxChart(set.Radius), nil
	case problems.L2Ball:
		return ballChart(set.Radius), nil
	case problems.Simplex:
		return polytopeChart(set.Radius, p.Dim(), []float64{1}), nil
	case problems.L1Ball:
		return polytopeChart(set.Radius, p.Dim(), bothSigns), nil
	}
	return chart{}, fmt.Errorf("cannot find the optimum: its search does not know the set %T", p.Set())
}

var bothSigns = []float64{1, -1}

// signedSquares sets x = Σ sign·z², where z has a part as long as x for each sign.
func signedSquares(x, z, signs []float64) {
	clear(x)
	for k, v := range z {
		x[k%len(x)] += signs[k/len(x)] * v * v
	}
}

// signedRoots undoes signedSquares, but for a slack that it adds to each square.
func signedRoots(x, signs []float64, slack func(j int) float64) (z []float64) {
	for _, sign := range signs {
		for j, v := range x {
			z = append(z, math.Sqrt(max(sign*v, 0)+slack(j)))
		}
	}
	return z
}

// l1Chart is x = u² − v², with the term l1·Σ(u² + v²). That is l1‖x‖₁ at the best u and v for an x (Hoff, 2017).
// The gradient is 2u·(g + l1) in u, and 2v·(l1 − g) in v.
func l1Chart(l1 float64) chart {
	return chart{
		lift: func(x []float64) []float64 {
			sizes := sizesOf(x)
			return signedRoots(x, bothSigns, func(j int) float64 { return inset * sizes[j] })
		},
		point: func(x, z []float64) float64 {
			signedSquares(x, z, bothSigns)
			return l1 * kernel.Dot(z, z)
		},
		pullBack: func(dz, g, _, z []float64) {
			for k, v := range z {
				dz[k] = 2 * v * (bothSigns[k/len(g)]*g[k%len(g)] + l1)
			}
		},
	}
}

// polytopeChart gives the vertices ±radius·eⱼ the weights z²/‖z‖². Those of one sign span the simplex, and all the l1 ball.
// The gradient in zₖ is 2zₖ·(g·vertexₖ − g·x)/‖z‖².
func polytopeChart(radius float64, dim int, signs []float64) chart {
	return chart{
		lift: func(x []float64) []float64 {
			// Weight that is spread evenly over all the vertices of the ball cancels, so it takes up what x leaves.
			slack := (max(radius-floats.Norm(x, 1), 0) + inset*radius) / float64(dim*len(signs))
			z := signedRoots(x, signs, func(int) float64 { return slack })
			floats.Scale(1/math.Sqrt(radius), z)
			return z
		},
		point: func(x, z []float64) float64 {
			signedSquares(x, z, signs)
			floats.Scale(radius/kernel.Dot(z, z), x)
			return 0
		},
		pullBack: func(dz, g, x, z []float64) {
			total, mean := kernel.Dot(z, z), kernel.Dot(g, x)
			for k, v := range z {
				dz[k] = 2 * v / total * (radius*signs[k/dim]*g[k%dim] - mean)
			}
		},
	}
}

// boxChart is x = radius·sin(z).
func boxChart(radius float64) chart {
	return chart{
		lift: func(x []float64) (z []float64) {
			for _, v := range x {
				z = append(z, math.Asin((1-inset)*v/radius))
			}
			return z
		},
		point: func(x, z []float64) float64 {
			for j, v := range z {
				x[j] = radius * math.Sin(v)
			}
			return 0
		},
		pullBack: func(dz, g, _, z []float64) {
			for j, v := range z {
				dz[j] = radius * math.Cos(v) * g[j]
			}
		},
	}
}

// ballChart drops the last coordinate of radius·z/‖z‖, which lies on a sphere in one more dimension.
// The gradient is radius·(g, 0)/‖z‖ − (g·x)·z/‖z‖².
func ballChart(radius float64) chart {
	return chart{
		lift: func(x []float64) []float64 {
			z := floats.ScaleTo(make([]float64, len(x)), 1/radius, x)
			return append(z, math.Sqrt(max(1-kernel.Dot(z, z), inset)))
		},
		point: func(x, z []float64) float64 {
			floats.ScaleTo(x, radius/kernel.Norm(z), z[:len(x)])
			return 0
		},
		pullBack: func(dz, g, x, z []float64) {
			length := kernel.Norm(z)
			floats.ScaleTo(dz, -kernel.Dot(g, x)/(length*length), z)
			floats.AddScaled(dz[:len(g)], radius/length, g)
		},
	}
}
