package optimum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// lowRank returns [B, B·C + δ·N] and [B, N], whose columns span the same space; with δ = 0, N is 0.
// B, C and N hold small integers and δ is a power of two, so that nothing is rounded.
func lowRank(rng *rand.Rand, n, d, rank int, delta float64) (raw, tame *matrix.Dense) {
	integer := func() float64 { return float64(rng.IntN(9) - 4) }
	raw, tame = matrix.NewDense(n, d), matrix.NewDense(n, d)
	for j := range d {
		for i := range n {
			if v := integer(); j < rank {
				raw.Data[i*d+j], tame.Data[i*d+j] = v, v
			} else if delta > 0 {
				raw.Data[i*d+j], tame.Data[i*d+j] = delta*v, v
			}
		}
		for k := 0; k < rank && j >= rank; k++ {
			c := integer()
			for i := range n {
				raw.Data[i*d+j] += c * raw.Data[i*d+k]
			}
		}
	}
	return raw, tame
}

// lowRankProblem draws a problem without a penalty, and a well-conditioned one with the same least value.
func lowRankProblem(seed uint64) (p, tame *problems.Linear, name string) {
	rng := rand.New(rand.NewPCG(seed, 1))
	n, d := 5+rng.IntN(80), 2+rng.IntN(14)
	if rng.IntN(4) == 0 {
		n, d = d, n
	}
	rank, delta := 1+rng.IntN(min(n, d)-1), 0.0
	if rng.IntN(5) > 0 {
		delta = math.Ldexp(1, -8-rng.IntN(28))
	}
	a, b := lowRank(rng, n, d, rank, delta)
	scaled := rng.IntN(3) == 0
	for j := 0; j < d && scaled; j++ {
		unit := math.Ldexp(1, rng.IntN(41)-20)
		for i := range n {
			a.Data[i*d+j] *= unit
		}
	}
	tame = planted(rng, b, problems.Losses[rng.IntN(len(problems.Losses))], []float64{0, 0.1, 2}[rng.IntN(3)])
	if size := math.Pow(10, float64(rng.IntN(4))); !tame.Loss.Classifies() {
		for i := range tame.B {
			tame.B[i] *= size
		}
	}
	name = fmt.Sprintf("seed %d: %s, %d × %d, rank %d, δ %.1g, scaled %v",
		seed, tame.Loss.Name(), n, d, rank, delta, scaled)
	return pose(a, tame.B, tame.Loss), tame, name
}

func TestLowRankDataWithoutAPenalty(t *testing.T) {
	for seed := range uint64(900) {
		p, tame, name := lowRankProblem(seed)
		o, want := mustSolve(t, p), mustSolve(t, tame)
		if math.Abs(o.Value-want.Value) > o.Floor+want.Floor {
			t.Errorf("%s: got %v within %v, want %v", name, o.Value, o.Floor, want.Value)
		}
	}
}

// penalised returns p under every kind of penalty and set.
func penalised(rng *rand.Rand, p *problems.Linear) (all []*problems.Linear) {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	add := func(l1, l2 float64, set problems.Set) { all = append(all, with(new(*p), l1, l2, set)) }
	add(between(1e-10, 0.1), 0, nil)
	add(0, between(1e-16, 0.1), nil)
	add(between(1e-10, 0.1), between(1e-16, 0.1), nil)
	for _, set := range problems.Sets(between(0.1, 1e7)) {
		add(0, 0, set)
	}
	return all
}

// The rivals of each optimum are those of the other penalties and of the mirrored data, and points on the way to them.
func TestNoFeasiblePointIsBelowTheFloorOnLowRankData(t *testing.T) {
	for seed := range uint64(40) {
		base, _, name := lowRankProblem(seed)
		all := penalised(rand.New(rand.NewPCG(seed, 2)), base)
		var optima []*Optimum
		var rivals [][]float64
		for _, p := range all {
			o, other := mustSolve(t, p), mustSolve(t, mirrored(p))
			slices.Reverse(other.X)
			optima, rivals = append(optima, o), append(rivals, o.X, other.X)
		}
		for i, p := range all {
			if below := deepest(t, p, optima[i], rivals); below > optima[i].Floor {
				t.Errorf("%s, l2 %.2g, %#v: a point is lower by %.3g; the floor is %.3g",
					name, p.L2, p.Penalty, below, optima[i].Floor)
			}
		}
	}
}

// deepest is how far below o a feasible point lies, of some between o and its rivals.
func deepest(t *testing.T, p *problems.Linear, o *Optimum, rivals [][]float64) (below float64) {
	t.Helper()
	x := make([]float64, len(o.X))
	for _, rival := range rivals {
		for share := 1.0; share > 1e-16; share /= 100 {
			for j := range x {
				x[j] = (1-share)*o.X[j] + share*rival[j]
			}
			if set := p.Set(); set != nil {
				set.Project(x)
			}
			if depth := o.Value - o.FeasibleValue(nil, p, x, p.Value(nil, x)); depth > o.Floor {
				// Far along a null direction, f has more rounding than at the optimum.
				below = max(below, depth-solverFor(t, p).assess(x).rounding)
			}
		}
	}
	return below
}

// padded is p with so many empty rows and columns that its singular vectors are not affordable.
func padded(p *problems.Linear) *problems.Linear {
	const size = 1200
	a := sparseCopy(p.A.(*matrix.Dense))
	a.Starts = append(a.Starts, slices.Repeat([]int{len(a.Values)}, size-a.Rows)...)
	b := append(slices.Clone(p.B), slices.Repeat([]float64{1}, size-a.Rows)...)
	a.Rows, a.Cols = size, size
	return pose(a, b, p.Loss)
}

func TestLowRankDataTooLargeForSingularVectors(t *testing.T) {
	for seed := uint64(1250); seed < 1350; seed++ {
		p, tame, name := lowRankProblem(seed)
		o, want := mustSolve(t, padded(p)), mustSolve(t, padded(tame))
		if o.Value-want.Value > o.Floor+want.Floor {
			t.Errorf("%s: got %v within %v, want %v", name, o.Value, o.Floor, want.Value)
		}
		if want.Floor > 1e-9*(1+want.Value) {
			t.Errorf("%s: columns that are only exactly dependent have a floor of %v", name, want.Floor)
		}
	}
}

// A large gradient turns a distance from the set that passes for rounding into a gap below the floor.
func TestAPointOutsideByRoundingIsNotBelowTheFloor(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	a, _ := lowRank(rng, 200, 10, 2, 0x1p-17)
	for _, set := range problems.Sets(3) {
		p := with(planted(rng, a, squared, 1), 0, 0, set)
		floats.Scale(1000, p.B)
		o := mustSolve(t, p)
		x := floats.ScaleTo(make([]float64, a.Cols), 1+5e-13, o.X)
		value := p.Value(nil, x)
		if problems.Violation(p.Set(), x, 1) > 0 || value >= o.Value-o.Floor {
			t.Fatalf("%s: the point should count as feasible, and lie below the floor", set.Name())
		}
		if gap := o.FeasibleValue(nil, p, x, value) - o.Value; math.Abs(gap) > o.Floor {
			t.Errorf("%s: a gap of %v, under a floor of %v", set.Name(), gap, o.Floor)
		}
	}
}
