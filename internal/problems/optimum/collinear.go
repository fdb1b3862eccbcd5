package optimum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/spectrum"
)

// Nearly dependent columns, such as those with a large offset, leave directions so flat that the gradient's noise
// hides how far f falls along them. On the data's singular vectors those directions are columns of their own, which
// only have small units.

// maxCancellation is how far the terms of A·v may outweigh their sum before the columns count as nearly dependent.
const maxCancellation = 1e4

// A dependence says how nearly dependent the columns are, and what to do about it.
type dependence struct {
	cancellation float64
	axes         *matrix.Dense // its rows are the directions on which to solve again; nil if there is no need or no way
}

// examineColumns finds the dependence from the singular vectors, which must fit in memory.
func (m *model) examineColumns() dependence {
	basis := spectrum.Factor(m.ctx, m.pool, m.p.A, m.p.Op)
	// The singular vectors of wide data have the rounding of its largest column, which may drown small columns.
	if m.columns > m.n && rank(basis) < m.n {
		if scaled, scales := m.factorScaled(); rank(scaled) > rank(basis) {
			return m.examineScaled(scaled, scales)
		}
	}
	found := dependence{cancellation: basis.Cancellation}
	switch {
	case found.cancellation < maxCancellation || rotatedBytes(m.p, m.penalty) == 0:
	case m.intercepts != nil:
		found.axes = m.centredAxes()
	default:
		found.axes = basis.Axes(m.ctx)
	}
	return found
}

// centredAxes are those of the centred columns, or nil if the penalty allows none that help.
// Centring changes only the intercept, and so no penalty.
func (m *model) centredAxes() *matrix.Dense {
	centred, means := m.centredFeatures()
	basis := spectrum.Factor(m.ctx, m.pool, centred, matrix.NewOperator(m.pool, centred))
	switch {
	case m.penalty.isotropic:
		return withIntercept(basis.Axes(m.ctx), means)
	case basis.Cancellation < maxCancellation:
		identity := matrix.NewDense(len(means), len(means))
		for j := range means {
			identity.Data[j*len(means)+j] = 1
		}
		return withIntercept(identity, means)
	}
	return nil
}

func rank(basis *spectrum.Ridge) int {
	return floats.Count(func(eigenvalue float64) bool { return eigenvalue > 0 }, basis.Eigenvalues())
}

// factorScaled decomposes A·diag(scales), whose columns have about the same size.
// The scales are powers of two, so they add no rounding.
func (m *model) factorScaled() (basis *spectrum.Ridge, scales []float64) {
	for _, c := range m.meanSquares[:m.columns] {
		scales = append(scales, math.Ldexp(1, -math.Ilogb(c)/2))
	}
	a := matrix.ScaleColumns(m.p.A, scales)
	return spectrum.Factor(m.ctx, m.pool, a, matrix.NewOperator(m.pool, a)), scales
}

// examineScaled is examineColumns on the singular vectors of the scaled columns.
// Scaled back, they are not orthonormal, so they do not serve any penalty.
func (m *model) examineScaled(basis *spectrum.Ridge, scales []float64) dependence {
	found := dependence{cancellation: basis.Cancellation}
	if found.cancellation < maxCancellation || !m.unpenalised() || rotatedBytes(m.p, m.penalty) == 0 {
		return found
	}
	found.axes = basis.Axes(m.ctx)
	for axis := range slices.Chunk(found.axes.Data, m.columns) {
		floats.Mul(axis, scales)
	}
	return found
}

// willSolveAgain reports whether a review will replace the result of a search that has stopped short.
func (s *solver) willSolveAgain() bool {
	return s.outermost && spectrumBytes(s.p) > 0 && s.dependence().axes != nil
}

// A review is a second look at a result whose certificate a flat direction puts in doubt.
type review struct {
	*solver
	result *Optimum
	best   candidate // which the result describes
}

// reconsider keeps the result if the flat directions are exactly flat. Otherwise it
// solves again on the singular vectors or, failing that, falls back on the strict bound.
func (r review) reconsider() *Optimum {
	if spectrumBytes(r.p) == 0 {
		return r.reconsiderLarge()
	}
	switch found := r.dependence(); {
	case found.cancellation < maxCancellation:
		return r.result
	case found.axes != nil:
		return r.solveOn(found.axes, found.cancellation)
	}
	return r.strictly()
}

// strictly describes the candidate by the bound that assumes nothing.
func (r review) strictly() *Optimum {
	best := r.best
	best.gap, best.converged = best.strict, false
	o, _ := r.conclude(best)
	return o
}

// solveOn solves for the coordinates of x along the rows of axes.
func (r review) solveOn(axes *matrix.Dense, cancellation float64) *Optimum {
	rotated, a := *r.p, r.p.Op.MulRows(r.ctx, r.pool, axes)
	rotated.A, rotated.Op = a, matrix.NewOperator(r.pool, a)
	inner := r.newSolver(&rotated)
	best := inner.search(inner.assess(rotated.Start()))
	pressure := 0.0 // on the ball: by how much f* falls as log ‖x‖ grows
	if inner.envelope != nil {
		pressure = math.Abs(kernel.Dot(inner.envelope.dual, best.x))
	}
	o, _ := inner.conclude(best)

	x := kernel.Make(r.d)
	for c := range r.classes {
		kernel.AddRows(x[c*r.columns:][:r.columns], axes.Data, r.columns, o.X[c*axes.Rows:][:axes.Rows])
	}
	if r.penalty.set != nil {
		// The axes are orthonormal only to their rounding, so the ball was another one by that much.
		o.Certificate += 2 * pressure * math.Abs(kernel.Norm(x)/(kernel.Norm(o.X)+tiny)-1)
		r.penalty.restore(x)
	}
	c := r.assess(x)
	o.Certificate = min(o.Certificate+math.Abs(c.value-o.Value), c.value)
	o.X, o.Value, o.Floor = x, c.value, max(o.Certificate, o.Floor, c.rounding)
	// The new columns carry the rounding of the old, which may also hide a direction that recedes.
	o.DistanceFloor *= cancellation
	if r.stronglyConvex() {
		o.DistanceFloor = min(o.DistanceFloor, math.Sqrt(2*o.Floor/r.p.L2))
	}
	if !r.result.Attained {
		o.Attained, o.Unique, o.DistanceFloor = false, false, 0
	}
	return o
}
