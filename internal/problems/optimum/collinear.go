package optimum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/spectrum"
	"richex/internal/problems"
)

// Nearly dependent columns, such as those with a large offset, leave directions so flat that the gradient's noise
// hides how far f falls along them. On the data's singular vectors those directions are columns of their own, which
// only have small units.

const (
	// maxCancellation is how far the terms of A·v may outweigh their sum before the columns count as nearly dependent.
	maxCancellation = 1e4
	// The singular vectors, and the data on them, may each take spareBytes and spareShare times the data's size.
	spareBytes, spareShare = 60e6, 1.5
)

// spectrumBytes is the memory that finding the singular vectors takes, or 0 if that is too much.
func spectrumBytes(p *problems.Linear) float64 { return affordable(p, spectrum.FactorBytes(p.A)) }

// rotatedBytes is the memory for the singular vectors and the data on them.
// It is 0 if the problem cannot be solved there.
func rotatedBytes(p *problems.Linear, g penalty) float64 {
	n, d := p.A.Dims()
	switch {
	case spectrumBytes(p) == 0:
		return 0
	case interceptsOf(p, g) != nil && !g.isotropic: // the centred columns too, and an axis for each
		return affordable(p, 16*float64(n+d)*float64(d))
	case interceptsOf(p, g) != nil:
		return affordable(p, 8*float64(n)*float64(d)+8*float64(n+2*d)*float64(min(d, n+2)))
	case !g.isotropic:
		return 0
	}
	return affordable(p, 8*float64(n+d)*float64(min(d, n+1)))
}

func affordable(p *problems.Linear, bytes float64) float64 {
	if bytes > spareBytes+spareShare*float64(p.A.Bytes()) {
		return 0
	}
	return bytes
}

// reconsider returns o, the result for best, if the flat directions are exactly flat. Otherwise it
// solves again on the singular vectors or, failing that, falls back on the strict bound.
func (s *solver) reconsider(o *Optimum, best candidate) *Optimum {
	if spectrumBytes(s.p) == 0 {
		return s.reconsiderLarge(o, best)
	}
	basis := spectrum.Factor(s.ctx, s.pool, s.p.A, s.p.Op)
	// The singular vectors of wide data have the rounding of its largest column, which may drown small columns.
	if s.columns > s.n && rank(basis) < s.n {
		if scaled, scales := s.factorScaled(); rank(scaled) > rank(basis) {
			return s.reconsiderScaled(o, best, scaled, scales)
		}
	}
	switch {
	case basis.Cancellation < maxCancellation:
		return o
	case rotatedBytes(s.p, s.penalty) == 0:
		return s.strictly(best)
	case s.intercepts != nil:
		return s.reconsiderCentred(o, best, basis.Cancellation)
	}
	return s.solveOn(basis.Axes(s.ctx), basis.Cancellation, o.Attained)
}

// reconsiderCentred solves again on centred columns, which changes only the intercept and so no penalty.
func (s *solver) reconsiderCentred(o *Optimum, best candidate, cancellation float64) *Optimum {
	centred, means := s.centredFeatures()
	basis := spectrum.Factor(s.ctx, s.pool, centred, matrix.NewOperator(s.pool, centred))
	switch {
	case s.penalty.isotropic:
		return s.solveOn(withIntercept(basis.Axes(s.ctx), means), cancellation, o.Attained)
	case basis.Cancellation < maxCancellation:
		identity := matrix.NewDense(len(means), len(means))
		for j := range means {
			identity.Data[j*len(means)+j] = 1
		}
		return s.solveOn(withIntercept(identity, means), cancellation, o.Attained)
	}
	return s.strictly(best)
}

func rank(basis *spectrum.Ridge) int {
	return floats.Count(func(eigenvalue float64) bool { return eigenvalue > 0 }, basis.Eigenvalues())
}

// factorScaled decomposes A·diag(scales), whose columns have about the same size.
// The scales are powers of two, so they add no rounding.
func (s *solver) factorScaled() (basis *spectrum.Ridge, scales []float64) {
	for _, c := range s.meanSquares[:s.columns] {
		scales = append(scales, math.Ldexp(1, -math.Ilogb(c)/2))
	}
	a := matrix.ScaleColumns(s.p.A, scales)
	return spectrum.Factor(s.ctx, s.pool, a, matrix.NewOperator(s.pool, a)), scales
}

// reconsiderScaled is reconsider on the singular vectors of the scaled columns.
// Scaled back, they are not orthonormal, so they do not serve any penalty.
func (s *solver) reconsiderScaled(o *Optimum, best candidate, basis *spectrum.Ridge, scales []float64) *Optimum {
	switch {
	case basis.Cancellation < maxCancellation:
		return o
	case s.unpenalised() && rotatedBytes(s.p, s.penalty) > 0:
		axes := basis.Axes(s.ctx)
		for axis := range slices.Chunk(axes.Data, s.columns) {
			floats.Mul(axis, scales)
		}
		return s.solveOn(axes, basis.Cancellation, o.Attained)
	}
	return s.strictly(best)
}

// strictly describes a candidate by the bound that assumes nothing.
func (s *solver) strictly(best candidate) *Optimum {
	best.gap, best.converged = best.strict, false
	o, _ := s.conclude(best)
	return o
}

// solveOn solves for the coordinates of x along the rows of axes.
func (s *solver) solveOn(axes *matrix.Dense, cancellation float64, attained bool) *Optimum {
	rotated, a := *s.p, s.p.Op.MulRows(s.ctx, s.pool, axes)
	rotated.A, rotated.Op = a, matrix.NewOperator(s.pool, a)
	inner := s.newSolver(&rotated)
	best := inner.improve(inner.assess(rotated.Start()))
	pressure := 0.0 // on the ball: by how much f* falls as log ‖x‖ grows
	if inner.envelope != nil {
		pressure = math.Abs(kernel.Dot(inner.envelope.dual, best.x))
	}
	o, _ := inner.conclude(best)

	x := kernel.Make(s.d)
	for c := range s.classes {
		kernel.AddRows(x[c*s.columns:][:s.columns], axes.Data, s.columns, o.X[c*axes.Rows:][:axes.Rows])
	}
	if s.penalty.set != nil {
		// The axes are orthonormal only to their rounding, so the ball was another one by that much.
		o.Certificate += 2 * pressure * math.Abs(kernel.Norm(x)/(kernel.Norm(o.X)+tiny)-1)
		s.penalty.restore(x)
	}
	c := s.assess(x)
	o.Certificate = min(o.Certificate+math.Abs(c.value-o.Value), c.value)
	o.X, o.Value, o.Floor = x, c.value, max(o.Certificate, o.Floor, c.rounding)
	// The new columns carry the rounding of the old, which may also hide a direction that recedes.
	if o.DistanceFloor *= cancellation; s.stronglyConvex() {
		o.DistanceFloor = min(o.DistanceFloor, math.Sqrt(2*o.Floor/s.p.L2))
	}
	if !attained {
		o.Attained, o.Unique, o.DistanceFloor = false, false, 0
	}
	return o
}
