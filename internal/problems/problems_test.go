package problems

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
)

func normal(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 2 * rng.NormFloat64()
	}
	return x
}

func randomProblem(rng *rand.Rand, loss Loss, n, d int) *Linear {
	a, b := &matrix.Dense{Rows: n, Cols: d, Data: normal(rng, n*d)}, normal(rng, n)
	p := &Linear{A: a, Op: matrix.NewOperator(nil, a), B: b, Loss: loss, Penalty: L1(0.2), L2: 0.3}
	if IsMulticlass(loss) {
		p.Classes = 2 + rng.IntN(11)
	}
	for i := range b {
		if p.Classes > 0 {
			b[i] = float64(rng.IntN(p.Classes))
		} else if loss.Classifies() {
			b[i] = sign(b[i])
		}
	}
	return p
}

// scalar turns a function on slices into one on numbers.
func scalar(f func(dst, u, b []float64), b float64) func(float64) float64 {
	return func(u float64) float64 {
		dst := []float64{u}
		f(dst, dst, []float64{b})
		return dst[0]
	}
}

func derivative(f func(float64) float64, u float64) float64 { return (f(u+1e-6) - f(u-1e-6)) / 2e-6 }

func requireNear(t *testing.T, what string, got, want, slack float64) {
	t.Helper()
	if !(math.Abs(got-want) <= slack) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestLossesAgreeWithTheirDerivativesAndConjugates(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, loss := range Losses {
		for _, b := range randomProblem(rng, loss, 200, 1).B {
			u, value, slope := 2*rng.NormFloat64(), scalar(loss.Values, b), scalar(loss.Slopes, b)
			requireNear(t, loss.Name()+" slope", slope(u), derivative(value, u), 1e-7)
			switch loss := loss.(type) {
			case Smooth:
				curvature := scalar(loss.Curvatures, b)(u)
				requireNear(t, loss.Name()+" curvature", curvature, derivative(slope, u), 1e-7)
				requireNear(t, loss.Name()+" bounded curvature", min(curvature, loss.MaxCurvature()), curvature, 0)
				requireNear(t, loss.Name()+" Fenchel's equality", value(u)+loss.Conjugate(slope(u), b), u*slope(u), 1e-12)
			case Kinked:
				low, high := loss.Sides(b)
				requireNear(t, loss.Name()+" sides", value(u), max(low*(u-b), high*(u-b)), 1e-15)
				requireNear(t, loss.Name()+" slope at the kink", slope(b), 0, 0)
			default:
				t.Fatalf("%s is neither Smooth nor Kinked", loss.Name())
			}
		}
	}
}

func TestSmoothingHasItsStatedCurvatureAndVanishes(t *testing.T) {
	for _, loss := range []Kinked{Hinge{}, Absolute{}} {
		for _, s := range Smoothings {
			const lambda, b = 0.1, -1
			slope := scalar(func(dst, u, b []float64) { loss.SmoothedSlopes(dst, u, b, s, kernel.Splat(1/lambda)) }, b)
			steepest := 0.0
			for u := -3.0005; u < 1; u += 0.001 {
				steepest = max(steepest, derivative(slope, u))
			}
			requireNear(t, s.Name+" "+loss.Name()+" curvature", steepest*lambda, loss.SmoothedCurvature(s), 1e-4)
			for _, far := range []float64{-5, 3} {
				requireNear(t, s.Name+" "+loss.Name()+" far from the kink", slope(far), scalar(loss.Slopes, b)(far), 1e-15)
			}
		}
	}
}

func TestGradientsMatchFiniteDifferencesInEveryLane(t *testing.T) {
	const n, d = 37, 5
	rng := rand.New(rand.NewPCG(2, 2))
	for i, loss := range slices.Repeat(AllLosses(), 4) {
		p := randomProblem(rng, loss, n, d)
		p.Intercept = i/len(AllLosses())%2 == 1
		quadratics := []*Quadratic{nil}
		if p.QuadraticPays(1e3) {
			quadratics = append(quadratics, p.Quadratic(t.Context(), nil))
		}
		for _, q := range quadratics {
			for _, width := range []int{1, kernel.Width} {
				x, g := normal(rng, p.Dim()*width), make([]float64, p.Dim()*width)
				p.NewOracle(OracleOptions{Width: width, Quadratic: q}).Gradient(nil, g, x, slices.Clone(x))
				for i := range x {
					want := derivative(func(v float64) float64 {
						moved := slices.Clone(x)
						moved[i] = v
						return p.Values(nil, width, moved)[i%width]
					}, x[i])
					requireNear(t, loss.Name()+" gradient", g[i], want, 1e-6)
				}
			}
		}
	}
}

// y = P(x) exactly when y is feasible and ⟨x − y, v − y⟩ ≤ 0 for every v in the set, the best vertex above all.
func TestProjectionsAndVerticesAreOptimal(t *testing.T) {
	const radius = 1.5
	excess := map[string]func(y []float64) float64{
		"l1-ball": func(y []float64) float64 { return floats.Norm(y, 1) - radius },
		"l2-ball": func(y []float64) float64 { return floats.Norm(y, 2) - radius },
		"box":     func(y []float64) float64 { return floats.Norm(y, math.Inf(1)) - radius },
		"simplex": func(y []float64) float64 { return max(math.Abs(floats.Sum(y)-radius), -floats.Min(y)) },
	}
	rng := rand.New(rand.NewPCG(3, 3))
	for _, set := range Sets(radius) {
		p := &Linear{Penalty: PenaltyOf(0, set)}
		for range 300 {
			x := normal(rng, 1+rng.IntN(12))
			y, g, vertex := slices.Clone(x), make([]float64, len(x)), make([]float64, len(x))
			set.Project(y)
			floats.SubTo(g, y, x)
			set.Vertex(vertex, g)
			requireNear(t, set.Name()+" infeasibility", max(excess[set.Name()](y), excess[set.Name()](vertex), 0), 0, 1e-14)
			requireNear(t, set.Name()+" optimality", floats.Dot(g, y), floats.Dot(g, vertex), 1e-12)
			requireNear(t, set.Name()+" violation", Violation(p.Set(), x, 1), floats.Norm(g, 2), 1e-12)
			requireNear(t, set.Name()+" violation inside", Violation(p.Set(), y, 1), 0, 0)
		}
	}
}
