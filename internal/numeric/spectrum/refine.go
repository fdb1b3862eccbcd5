package spectrum

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
)

// A refinement is one step of iterative refinement that serves a whole path.
//
// The first tier decomposes G + E, where E is the rounding of the Gram matrix G. That leaves a solution x off by
// (G + λ)⁻¹E·x, which is up to ε·cond(A)². The residual on A itself gives E·x for the least λ, where it matters most.
// Any other solution is corrected for its part along that one, which can only shorten the vector that E multiplies.
type refinement struct {
	direction []float64 // that solution along the eigenvectors, scaled to length 1
	residual  []float64 // a panel of E·direction, along the eigenvectors
}

// refine returns nil if the solution at lambda is 0.
func (p *Path) refine(lambda float64) *refinement {
	r := p.r
	solution := r.filter(p.along, r.tiers[0], kernel.Splat(lambda))
	f := &refinement{direction: lane(solution, 0), residual: kernel.Make(len(solution))}
	length := floats.Norm(f.direction, 2)
	if length == 0 {
		return nil
	}
	x := r.synthesise(slices.Clone(solution))[0]
	if r.byRows {
		x = r.transposedTimes(x)
	}
	rest := r.coordinates(r.unfitted(p.targets, lane(x, 0)))
	for _, i := range r.tiers[0] {
		*row(f.residual, i) = *kernel.Splat((rest[i*width] - lambda*f.direction[i]) / length)
		f.direction[i] /= length
	}
	return f
}

// corrected returns Path.along, plus the residual times each lane's solution's part along the direction.
func (p *Path) corrected(f *refinement, lambdas *kernel.Lanes) []float64 {
	if f == nil {
		return p.along
	}
	var parts kernel.Lanes
	along := p.r.filter(p.along, p.r.tiers[0], lambdas)
	kernel.Product(parts[:], f.direction, 0, 1, along)
	kernel.Combine(along, kernel.One, p.along, &parts, f.residual)
	return along
}
