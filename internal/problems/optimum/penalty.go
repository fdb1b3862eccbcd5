package optimum

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// A penalty is all that the solver knows about an l1 term or a set. The zero value stands for none.
type penalty struct {
	l1  float64      // the weight of an l1 term
	set problems.Set // or else the set

	// prox evaluates the envelope at v = centre + e.shift.
	prox func(e *envelope, centre []float64)
	// restore removes the rounding by which a result of prox may lie outside the set.
	restore func(x []float64)
	// corner returns how far coordinate j's forecast is from its multiplier, and how far j is from the kink
	// that the forecast points to. It is nil if there are no kinks along the axes.
	corner func(e *envelope, j int) (slack, distance float64)
	// merit is how much a column at 0 gains by leaving 0, given its gradient. It is nil unless solutions are sparse.
	merit func(gradient float64) float64

	thresholds  bool // its prox is a soft threshold
	outwardOnly bool // a multiplier always has the sign of its coordinate
	fixesSum    bool // Σx is constant: that constraint is always active, and even empty columns may take weight
	isotropic   bool // it is the same in any orthonormal basis
}

// describe is the one place that knows the kinds of penalty. It refuses all others.
func describe(p *problems.Linear) (penalty, error) {
	switch g := p.Penalty.(type) {
	case nil:
		return penalty{isotropic: true}, nil
	case problems.L1:
		weight := float64(g)
		if weight == 0 {
			return penalty{isotropic: true}, nil
		}
		return penalty{
			l1: weight, corner: twoSidedCorner, merit: math.Abs, thresholds: true,
			prox:    func(e *envelope, centre []float64) { e.softThreshold(centre, -weight, weight) },
			restore: func([]float64) {},
		}, nil
	case problems.Indicator:
		if p.Intercept {
			return penalty{}, errors.New("cannot find the optimum: its solver does not know an intercept beside a set")
		}
		return describeSet(g.Set)
	}
	return penalty{}, fmt.Errorf("cannot find the optimum: its solver does not know the penalty %T", p.Penalty)
}

// describeSet restores the l1 ball and the simplex by scaling. A projection would spread the rounding
// over every coordinate, the zeros and the tiny ones too.
func describeSet(set problems.Set) (penalty, error) {
	switch set := set.(type) {
	case problems.L2Ball:
		return penalty{
			set: set, restore: set.Project, isotropic: true,
			prox: func(e *envelope, centre []float64) { e.ball(centre, set.Radius) },
		}, nil
	case problems.Box:
		return penalty{
			set: set, restore: set.Project, outwardOnly: true,
			prox: func(e *envelope, centre []float64) { e.box(centre, set.Radius) },
			corner: func(e *envelope, j int) (slack, distance float64) {
				return math.Abs(e.slack(j)), set.Radius - e.nearest[j]*math.Copysign(1, e.forecast[j])
			},
		}, nil
	case problems.L1Ball:
		return penalty{
			set: set, corner: twoSidedCorner, merit: set.Merit, thresholds: true,
			prox:    func(e *envelope, centre []float64) { e.face(centre, set.Radius, false) },
			restore: func(x []float64) { floats.Scale(min(set.Radius/floats.Norm(x, 1), 1), x) },
		}, nil
	case problems.Simplex:
		return penalty{
			set: set, corner: oneSidedCorner, merit: set.Merit, fixesSum: true,
			prox: func(e *envelope, centre []float64) { e.face(centre, set.Radius, true) },
			restore: func(x []float64) {
				kernel.Clip(x, kernel.One, x, kernel.Zero, kernel.Splat(set.Radius))
				floats.Scale(set.Radius/floats.SumCompensated(x), x)
			},
		}, nil
	}
	return penalty{}, fmt.Errorf("cannot find the optimum: its solver does not know the set %T", set)
}

// oneSidedCorner is the kink of xⱼ ≥ 0.
func oneSidedCorner(e *envelope, j int) (slack, distance float64) {
	return e.slack(j), math.Abs(e.nearest[j])
}

// twoSidedCorner is the kink of |xⱼ|, whose multiplier lies between −level and level.
func twoSidedCorner(e *envelope, j int) (slack, distance float64) {
	return min(e.slack(j), 2*e.level), math.Abs(e.nearest[j])
}
