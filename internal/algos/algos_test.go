package algos

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/formula"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

const rows, features = 60, 23

func twins(seed uint64, template problems.Linear) [2]*problems.Linear {
	return made(seed, rows, features, template)
}

// made returns one random problem twice: dense, and sparse.
func made(seed uint64, rows, features int, template problems.Linear) [2]*problems.Linear {
	rng := rand.New(rand.NewPCG(seed, 0))
	dense, sparse := matrix.NewDense(rows, features), &matrix.Sparse{Rows: rows, Cols: features, Starts: []int{0}}
	for i := range rows {
		for j := range features {
			// With an intercept no row is otherwise empty, where the classes would tie.
			ones := template.Intercept && j == features-1
			if ones || template.Intercept && j == 0 || rng.IntN(2) == 0 {
				v := 1.0
				if !ones {
					v = rng.NormFloat64() / math.Sqrt(float64(j+1))
				}
				dense.Data[i*features+j] = v
				sparse.Columns, sparse.Values = append(sparse.Columns, int32(j)), append(sparse.Values, v)
			}
		}
		sparse.Starts = append(sparse.Starts, len(sparse.Values))
		template.B = append(template.B, math.Copysign(1, dense.Data[i*features]+rng.NormFloat64()))
	}
	template.Classes = min(template.Classes, rows) // classes without a row would tie, and rounding would part them
	for i := range rows {
		if template.Classes > 0 {
			template.B[i] = float64(i % template.Classes)
		}
	}
	var pair [2]*problems.Linear
	for i, a := range []matrix.Matrix{dense, sparse} {
		p := template
		p.A, p.Op = a, matrix.NewOperator(nil, a)
		pair[i] = &p
	}
	return pair
}

var gradient, accelerated, subgradient = Named("gradient"), Named("accelerated"), Named("subgradient")

func newEnv(t *testing.T, p *problems.Linear, pool *parallel.Pool) *Env {
	return &Env{
		Context: t.Context(), Pool: pool, Config: &config.Config{Iterations: 1000, Problem: config.Problem{L1: p.L1(), L2: p.L2}},
		Data: &dataset.Dataset{A: p.A, B: p.B}, Objective: p, Linear: p, Scope: formula.Scope{"n": formula.Number(float64(p.Rows()))},
	}
}

func start(t *testing.T, m *Method, p *problems.Linear, run config.Run, workers int, trajectories ...Trajectory) []Batch {
	pool := parallel.New(workers)
	defer pool.Close()
	return startIn(t, newEnv(t, p, pool), m, run, trajectories)
}

func startIn(t *testing.T, env *Env, m *Method, run config.Run, trajectories []Trajectory) []Batch {
	run.Average, run.Batch = config.FullAverage, max(run.Batch, m.Batch)
	if run.Step == nil {
		run.Step = config.Steps{{}}
	}
	batches, err := m.Start(env, Job{Run: &run, Trajectories: trajectories})
	if err != nil {
		t.Fatal(err)
	}
	return batches
}

// finish advances the batches, and returns each trajectory's iterate followed by its sum.
func finish(t *testing.T, p *problems.Linear, batches []Batch, from, to int) (points [][]float64) {
	for _, b := range batches {
		if err := b.Advance(t.Context(), nil, from, to); err != nil {
			t.Fatal(err)
		}
		for lane := range b.Size() {
			point := make([]float64, 2*p.Dim())
			b.Iterate(point[:p.Dim()], lane)
			b.(Averager).Sum(point[p.Dim():], lane)
			points = append(points, point)
		}
	}
	return points
}

func stateOf(batches []Batch) (vectors [][]float64) {
	for _, b := range batches {
		vectors = append(vectors, b.(Resumer).State()...)
	}
	return vectors
}

func requireClose(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if distance := floats.Distance(got, want, 2); !(distance <= 1e-11*floats.Norm(want, 2)) {
		t.Errorf("%s: off by %g of %g", what, distance, floats.Norm(want, 2))
	}
}

var cases = []struct {
	method  *Method
	problem problems.Linear
	run     config.Run
}{
	{gradient, problems.Linear{Loss: problems.Logistic{}, Penalty: problems.L1(0.01)}, config.Run{}},
	{accelerated, problems.Linear{Loss: problems.Squared{}, Penalty: problems.L1(0.01)}, config.Run{Smoothing: "entropic"}},
	{accelerated, problems.Linear{Loss: problems.Hinge{}, L2: 0.1}, config.Run{Smoothing: "quadratic"}},
	{accelerated, problems.Linear{Loss: problems.Squared{}, Penalty: problems.PenaltyOf(0, problems.Simplex{Radius: 1})}, config.Run{}},
	{subgradient, problems.Linear{Loss: problems.Absolute{}, Penalty: problems.L1(0.01)}, config.Run{}},
	{sgd, problems.Linear{Loss: problems.Logistic{}}, config.Run{}},
	{sgd, problems.Linear{Loss: problems.Logistic{}, L2: 0.5}, config.Run{Batch: 3}},
	{sgd, problems.Linear{Loss: problems.Squared{}, Penalty: problems.L1(0.01), L2: 0.1}, config.Run{Step: config.Steps{{Decays: true}}}},
	{sgd, problems.Linear{Loss: problems.Hinge{}, Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 1})}, config.Run{Sampling: "cyclic"}},
}

func family() (trajectories []Trajectory) {
	for i := range 13 {
		trajectories = append(trajectories, Trajectory{Step: 0.01 * float64(i+1), Lambda: 0.2 * float64(i+1), Stream: uint64(i / 3)})
	}
	return trajectories
}

func TestABatchedTrajectoryEqualsTheSameOneAlone(t *testing.T) {
	for i, c := range cases {
		pair := twins(uint64(i), c.problem)
		for _, p := range pair {
			together := finish(t, p, start(t, c.method, p, c.run, 2, family()...), 0, 200)
			for j, trajectory := range family() {
				alone := finish(t, p, start(t, c.method, pair[0], c.run, 1, trajectory), 0, 200)
				requireClose(t, fmt.Sprintf("case %d, %T, trajectory %d", i, p.A, j), together[j], alone[0])
			}
		}
	}
}

func TestStateRestoresABatchExactlyOnOtherWorkers(t *testing.T) {
	check := func(m *Method, p *problems.Linear, run config.Run, trajectories []Trajectory) {
		unbroken := finish(t, p, start(t, m, p, run, 1, trajectories...), 0, 1100)
		before, after := start(t, m, p, run, 2, trajectories...), start(t, m, p, run, 5, trajectories...)
		finish(t, p, before, 0, 77)
		for i, vector := range stateOf(before) {
			copy(stateOf(after)[i], vector)
		}
		if !slices.EqualFunc(finish(t, p, after, 77, 1100), unbroken, slices.Equal) {
			t.Errorf("%s on %s differs after a restore", m.Name, p.Loss.Name())
		}
	}
	for i, c := range cases {
		check(c.method, twins(uint64(i), c.problem)[i%2], c.run, family())
	}
	ball := problems.Linear{Loss: problems.Logistic{}, Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 2})}
	check(frankWolfe, twins(1, ball)[0], config.Run{Step: config.Steps{{Rule: "1/k"}}}, family()[:1])
}

func fullGradient(p *problems.Linear, x []float64) []float64 {
	g := make([]float64, features)
	p.NewOracle(problems.OracleOptions{Width: 1}).Gradient(nil, g, x, slices.Clone(x))
	return g
}

// The scaled representation must give the plain recursion, also when one step shrinks x to 0 or past it.
func TestSGDFollowsItsFormula(t *testing.T) {
	for _, l2 := range []float64{0, 0.01, 3, 10, 15} {
		const gamma, steps = 0.1, 2500
		pair := twins(7, problems.Linear{Loss: problems.Logistic{}, L2: l2})
		want := make([]float64, 2*features)
		x, sum := want[:features], want[features:]
		for k := range steps {
			_, a := pair[0].A.Row(k % rows)
			b := pair[0].B[k%rows]
			slope := -b / (1 + math.Exp(b*floats.Dot(a, x)))
			floats.Add(sum, x)
			floats.Scale(1-gamma*l2, x)
			floats.AddScaled(x, -gamma*slope, a)
		}
		for _, p := range pair {
			got := finish(t, p, start(t, sgd, p, config.Run{Sampling: "cyclic"}, 1, Trajectory{Step: gamma}), 0, steps)
			requireClose(t, fmt.Sprint("l2 = ", l2), got[0], want)
		}
	}
}

func TestSamplesAreUniform(t *testing.T) {
	const draws = 60_000
	p := twins(1, problems.Linear{})[0]
	s := newSampler(p.A, p.B, &config.Run{Batch: 1}, []Trajectory{{Stream: 5}, {Stream: 77}})
	counts, coincidences := make([]float64, rows), 0
	for k := 1; k <= draws; k++ {
		picked, _ := s.draw(k)
		counts[picked[0]]++
		if picked[0] == picked[1] {
			coincidences++
		}
	}
	chiSquared := 0.0
	for _, count := range counts {
		chiSquared += (count - draws/rows) * (count - draws/rows) / (draws / rows)
	}
	if chiSquared > rows+4*math.Sqrt(2*rows) || math.Abs(float64(coincidences)-draws/rows) > 4*math.Sqrt(draws/rows) {
		t.Errorf("χ² = %.0f on %d rows, and %d coincidences between streams", chiSquared, rows, coincidences)
	}
}

// Screening and updated margins must not change a single vertex.
func TestFrankWolfeFollowsItsFormula(t *testing.T) {
	for i, set := range problems.Sets(1) { // with the optimum inside the l2 ball, its vertices would amplify rounding
		for _, l2 := range []float64{0, 0.05} {
			const steps = 3000
			pair := twins(uint64(i), problems.Linear{Loss: problems.Logistic{}, L2: l2, Penalty: problems.PenaltyOf(0, set)})
			x, vertex := pair[0].Start(), make([]float64, features)
			for k := 1.0; k <= steps; k++ {
				set.Vertex(vertex, fullGradient(pair[0], x))
				floats.Scale(1-1/k, x)
				floats.AddScaled(x, 1/k, vertex)
			}
			for _, p := range pair {
				got := finish(t, p, start(t, frankWolfe, p, config.Run{Step: config.Steps{{Rule: "1/k"}}}, 1, Trajectory{}), 0, steps)
				requireClose(t, set.Name(), got[0][:features], x)
			}
		}
	}
}

func TestLineSearchStopsWhereTheSlopeIsZero(t *testing.T) {
	p := twins(3, problems.Linear{Loss: problems.Logistic{}, L2: 0.02, Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 5})})[0]
	batches, x := start(t, frankWolfe, p, config.Run{Step: config.Steps{{Rule: "line-search"}}}, 1, Trajectory{}), p.Start()
	for k := range 100 {
		next := finish(t, p, batches, k, k+1)[0][:features]
		move := floats.SubTo(make([]float64, features), next, x)
		if before, after := floats.Dot(fullGradient(p, x), move), floats.Dot(fullGradient(p, next), move); !(math.Abs(after) <= -1e-8*before) {
			t.Fatalf("step %d: the slope went from %g to %g", k+1, before, after)
		}
		x = next
	}
}

// f(x_k) − f* ≤ L‖x*‖²/2k for gradient descent, and 2L‖x*‖²/(k+1)² with acceleration.
func TestDescentMeetsItsBounds(t *testing.T) {
	p := twins(5, problems.Linear{Loss: problems.Squared{}})[0]
	a := mat.NewDense(rows, features, p.A.(*matrix.Dense).Data)
	var best mat.VecDense
	var svd mat.SVD
	if err := best.SolveVec(a, mat.NewVecDense(rows, p.B)); err != nil || !svd.Factorize(a, mat.SVDNone) {
		t.Fatal(err)
	}
	l, optimum := p.Smoothness(math.Pow(svd.Values(nil)[0], 2)/rows, nil, 0), p.Value(nil, best.RawVector().Data)
	scale := l * mat.Dot(&best, &best)
	for method, bound := range map[*Method]func(k float64) float64{
		gradient:    func(k float64) float64 { return scale / (2 * k) },
		accelerated: func(k float64) float64 { return 2 * scale / (k + 1) / (k + 1) },
	} {
		batches := start(t, method, p, config.Run{}, 1, Trajectory{Step: 1 / l})
		for k := 1; k <= 300; k++ {
			if gap := p.Value(nil, finish(t, p, batches, k-1, k)[0][:features]) - optimum; !(gap <= bound(float64(k))) {
				t.Fatalf("%s: the gap at %d is %g, above %g", method.Name, k, gap, bound(float64(k)))
			}
		}
	}
}

// The number of iterations decides whether a Gram matrix is formed, and nothing else.
func TestGramMatricesGiveTheSameIterates(t *testing.T) {
	for _, n := range []int{7, rows} {
		for _, loss := range []problems.Loss{problems.Squared{}, problems.Hinge{}} {
			p := twins(9, problems.Linear{Loss: loss, L2: 0.01})[0]
			p.A, p.B = &matrix.Dense{Rows: n, Cols: features, Data: p.A.(*matrix.Dense).Data[:n*features]}, p.B[:n]
			p.Op = matrix.NewOperator(nil, p.A)
			run := config.Run{Smoothing: "entropic"}
			with, without := newEnv(t, p, nil), newEnv(t, p, nil)
			without.Config.Iterations = 0
			got, want := finish(t, p, startIn(t, with, accelerated, run, family()[:9]), 0, 200), finish(t, p, startIn(t, without, accelerated, run, family()[:9]), 0, 200)
			if (with.rowGram != nil) != (n < features) || (with.quadratic != nil) != (n > features && !loss.Classifies()) {
				t.Errorf("%s on %d rows took the wrong form", loss.Name(), n)
			}
			requireClose(t, loss.Name(), slices.Concat(got...), slices.Concat(want...))
		}
	}
}

func TestRunsThatScreenTheirRowsResumeWithTheSameBytes(t *testing.T) {
	const middle, last = 333, 600
	p := made(5, 1200, 10, problems.Linear{Loss: problems.Hinge{}, L2: 0.01})[0]
	run := config.Run{Smoothing: "quadratic", Step: config.Steps{{Factor: 1, Unit: config.UnitL}}}
	trajectories := slices.Repeat([]Trajectory{{Step: 0.002, Lambda: 0.01, Order: 1}}, 9)
	for _, m := range []*Method{accelerated, continuation} {
		begin := func() []Batch {
			env := newEnv(t, p, nil)
			env.Constant = func(_, _ string, lambda float64) float64 { return 1 / lambda }
			return startIn(t, env, m, run, trajectories)
		}
		advance := func(batches []Batch, from, to int) []float64 {
			for _, b := range batches {
				if err := b.Advance(t.Context(), nil, from, to); err != nil {
					t.Fatal(err)
				}
			}
			return slices.Concat(stateOf(batches)...)
		}
		before, after := begin(), begin()
		saved := advance(before, 0, middle)
		for _, part := range stateOf(after) {
			saved = saved[copy(part, saved):]
		}
		if !p.Screens() || !slices.Equal(advance(after, middle, last), advance(begin(), 0, last)) {
			t.Errorf("%q: the resumed run differs, or screens nothing", m.Name)
		}
	}
}

func TestReshufflingTakesEachRowOnceAPassInAnyOrderAlike(t *testing.T) {
	const passes = 6000
	s := newSampler(nil, make([]float64, 3), &config.Run{Batch: 1, Sampling: "reshuffle"}, []Trajectory{{Stream: 5}})
	drawn, again := make([]int, 3*passes), make([]int, 7)
	s.pick(drawn, 0)
	s.pick(again, 100)
	if !slices.Equal(again, drawn[100:107]) {
		t.Error("a draw must depend on its position alone")
	}
	counts := map[[3]int]float64{}
	for pass := range slices.Chunk(drawn, 3) {
		counts[[3]int(pass)]++
	}
	for order, count := range counts {
		slices.Sort(order[:])
		if order != [3]int{0, 1, 2} || math.Abs(count-passes/6) > 4*math.Sqrt(passes/6) {
			t.Errorf("the orders are not the six permutations, equally often: %v", counts)
		}
	}
}
