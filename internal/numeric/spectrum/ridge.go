package spectrum

import (
	"context"
	"math"
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

// FactorBytes is the most memory that Factor and its paths take. Well-conditioned data needs about half.
func FactorBytes(a matrix.Matrix) float64 {
	n, d := a.Dims()
	size := float64(min(n, d))
	bytes := 8 * size * (7*size + 200)
	if d > n {
		return bytes + float64(a.Bytes()) + 8*4*width*float64(d)
	}
	return bytes + 8*2*float64(n)
}

// Eigenvalues returns the min(n, d) largest eigenvalues of AᵀA/n, in decreasing order. Those lost in the rounding of A are 0.
func (r *Ridge) Eigenvalues() []float64 {
	return r.sorted(func(i int) float64 { return r.values[i] })
}

// sorted returns a value for each of Eigenvalues, and 0 where that is 0.
func (r *Ridge) sorted(value func(place int) float64) []float64 {
	sorted := make([]float64, len(r.values))
	for k, i := range r.decreasing() {
		sorted[k] = value(i)
	}
	return sorted
}

// decreasing returns the places of the positive eigenvalues, from the largest down.
func (r *Ridge) decreasing() []int {
	places := slices.DeleteFunc(ascending(r.values), func(i int) bool { return !(r.values[i] > 0) })
	slices.Reverse(places)
	return places
}

// A Path gives the ridge solutions for one vector of targets b. It is safe for concurrent use.
type Path struct {
	r       *Ridge
	targets []float64
	along   []float64 // in every lane of a panel: Aᵀb/n, or b/n if byRows, along each eigenvector
}

// Path prepares the solutions for the targets b.
func (r *Ridge) Path(b []float64) *Path {
	p := &Path{r, b, r.coordinates(b)}
	if r.byRows {
		return p
	}
	// Each tier sees only what the earlier ones leave of b: the rounding in Aᵀb would drown it.
	rest := b
	for k, tier := range r.tiers[1:] {
		rest = r.unfitted(rest, lane(r.solve(p.along, r.tiers[k], kernel.Zero), 0))
		all := r.coordinates(rest)
		for _, i := range tier {
			*row(p.along, i) = *row(all, i)
		}
	}
	return p
}

// coordinates returns Path.along for the targets b, with no regard to tiers.
func (r *Ridge) coordinates(b []float64) []float64 {
	if !r.byRows {
		moments := kernel.Make(r.d)
		r.op.MulTransposed(r.pool, moments, b)
		b = moments
	}
	panel := kernel.Make(len(b) * width)
	kernel.AddProduct(panel, b, 1, 0, kernel.Splat(1 / float64(r.n))[:])
	return r.analyse(panel)
}

// unfitted returns b − A·x.
func (r *Ridge) unfitted(b, x []float64) []float64 {
	rest := kernel.Make(r.n)
	r.op.Mul(r.pool, rest, x)
	kernel.Combine(rest, kernel.One, b, kernel.MinusOne, rest)
	return rest
}

// Coordinates returns uᵢ·b/√n for the left singular vector uᵢ of each of Eigenvalues, and 0 where that is 0.
// For b = A·w their squares sum to ‖A·w‖²/n.
func (p *Path) Coordinates() []float64 {
	return p.r.sorted(func(i int) float64 {
		if p.r.byRows {
			return p.along[i*width] * math.Sqrt(float64(p.r.n))
		}
		return p.along[i*width] / math.Sqrt(p.r.values[i])
	})
}

// At returns, for each λ, the x that minimises ‖Ax − b‖²/2n + λ‖x‖²/2; it has no part along an eigenvalue of 0.
// kernel.Width of them cost as much as one, and more are shared among the workers.
func (p *Path) At(lambdas ...float64) [][]float64 {
	solutions, f := make([][]float64, len(lambdas)), p.refine(slices.Min(lambdas))
	p.r.inSheaves(context.Background(), len(lambdas), func(first, end int) {
		panels := p.panels(f, lambdas[first:end])
		for t := range end - first {
			solutions[first+t] = lane(panels[t/width], t%width)
		}
	})
	return solutions
}

// panels returns the solutions for some λs. f may be nil.
func (p *Path) panels(f *refinement, lambdas []float64) (panels [][]float64) {
	r := p.r
	for group := range slices.Chunk(lambdas, width) {
		var lanes kernel.Lanes
		copy(lanes[:], group)
		if along := p.corrected(f, &lanes); r.byRows {
			panels = append(panels, r.panelByRows(along, &lanes))
		} else {
			panels = append(panels, r.filter(along, slices.Concat(r.tiers...), &lanes))
		}
	}
	if r.byRows {
		return panels
	}
	return r.synthesise(panels...)
}

func (r *Ridge) panelByRows(along []float64, lambdas *kernel.Lanes) (x []float64) {
	// The product with Aᵀ spills a tier's rounding into the larger ones, so they come later and make up for it.
	last := len(r.tiers) - 1
	x = r.transposedTimes(r.solve(along, r.tiers[last], lambdas))
	for _, tier := range slices.Backward(r.tiers[:last]) {
		rest := r.analyse(r.times(x))
		kernel.Combine(rest, kernel.Splat(-1/float64(r.n)), rest, kernel.One, along)
		kernel.Add(x, kernel.One, r.transposedTimes(r.solve(rest, tier, lambdas)))
	}
	return x
}

// Axes returns the right singular vectors as rows. If A maps some directions to 0, rows of zeros stand for them.
func (r *Ridge) Axes(ctx context.Context) *matrix.Dense {
	axes, places := matrix.NewDense(min(r.d, r.n+1), r.d), slices.Concat(r.tiers...)
	r.inPanels(ctx, len(places), func(first, end int) {
		p := Path{r: r, along: kernel.Make(len(r.values) * width)} // for the targets A·v
		for t, i := range places[first:end] {
			p.along[i*width+t] = r.values[i]
			if r.byRows {
				p.along[i*width+t] = math.Sqrt(r.values[i] / float64(r.n))
			}
		}
		unpack(axes.Data, first, end, p.panels(nil, kernel.Zero[:])...)
	})
	return axes
}

func lane(panel []float64, t int) []float64 {
	v := kernel.Make(len(panel) / width)
	kernel.Lane(v, panel, width, t)
	return v
}
