package algos

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"richex/internal/config"
	"richex/internal/problems"
)

// shapes are tall, wide and sparse data: the first two invite a Gram matrix.
func shapes(template problems.Linear) []*problems.Linear {
	return []*problems.Linear{made(1, 30, 6, template)[0], made(2, 7, 19, template)[0], made(3, 25, 12, template)[1]}
}

// templates are every loss with every penalty and set, and with an intercept where that is allowed.
// Ten classes make a panel and two lone vectors.
func templates() (all []problems.Linear) {
	penalties := []problems.Penalty{nil, problems.L1(0.03)}
	for _, set := range problems.Sets(0.6) {
		penalties = append(penalties, problems.PenaltyOf(0, set))
	}
	costly := problems.MaxMargin{Costs: [][]float64{{0, 0.3, 2}, {1.1, 0, 0.7}, {0.2, 1.6, 0}}}
	for _, loss := range append(problems.AllLosses(), costly) {
		for i, penalty := range penalties {
			p := problems.Linear{Loss: loss, L2: 0.05, Penalty: penalty}
			if margin, _ := loss.(problems.MaxMargin); margin.Costs != nil {
				p.Classes = len(margin.Costs)
			} else if problems.IsMulticlass(loss) {
				p.Classes = []int{10, 2, 4}[i%3]
			}
			all = append(all, p)
			p.Intercept = true
			if p.Set() == nil {
				all = append(all, p)
			}
		}
	}
	return all
}

// runsOf are the ways in which a method says that it can take a problem.
func runsOf(m *Method, p problems.Linear) (runs []config.Run) {
	_, kinked := p.Loss.(problems.Smoothable)
	if m.OnlyLoss != "" && m.OnlyLoss != p.Loss.Name() || p.Set() != nil && !m.Set || p.Set() == nil && m.NeedsSet {
		return nil
	}
	if (!kinked || m.Kinks) && (p.L1() == 0 || m.L1) {
		runs = append(runs, config.Run{Batch: m.Batch})
	}
	for _, smoothing := range problems.Smoothings {
		if slices.Contains(m.Keys, "smoothing") && (kinked || p.L1() > 0) {
			runs = append(runs, config.Run{Batch: m.Batch, Smoothing: smoothing.Name})
		}
	}
	for _, run := range runs {
		run.Batch = 3
		if slices.Contains(m.Keys, "batch") {
			runs = append(runs, run)
		}
	}
	return runs
}

// conform holds a method to a plain loop: its iterates and their sum, with a resume in the middle.
// Nine trajectories make a full panel and a lone vector.
func conform(t *testing.T, m *Method, loop func(plain) func(int, vector) vector, p *problems.Linear, run config.Run) error {
	const middle, last = 17, 40
	run.Sampling, run.Step = "cyclic", config.Steps{{Rule: "1/k"}}
	var trajectories []Trajectory
	for i := range 9 {
		trajectories = append(trajectories, Trajectory{Step: 0.011 * float64(i+1), Lambda: 0.5 + 0.1*float64(i), Params: m.Params})
	}
	if len(m.StepRules) > 0 {
		trajectories = trajectories[:1]
	}
	before, after := start(t, m, p, run, 2, trajectories...), start(t, m, p, run, 3, trajectories...)
	finish(t, p, before, 0, middle)
	restored := stateOf(after)
	for i, vector := range stateOf(before) {
		copy(restored[i], vector)
	}
	points := finish(t, p, after, middle, last)
	for _, i := range slices.Compact([]int{0, len(trajectories) / 2, len(trajectories) - 1}) {
		x, sum, next := p.Start(), make(vector, p.Dim()), loop(plain{p, trajectories[i], &run})
		for k := 1; k <= last; k++ {
			floats.Add(sum, x)
			x = next(k, x)
		}
		want := slices.Concat(x, sum)
		if off := floats.Distance(points[i], want, 2); !(off <= 1e-9*floats.Norm(want, 2)) {
			return fmt.Errorf("trajectory %d is off by %g of %g", i, off, floats.Norm(want, 2))
		}
	}
	return nil
}

func TestEveryMethodFollowsItsPlainLoop(t *testing.T) {
	for _, m := range Methods {
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			if m.Start != nil && plainLoops[m.Name] == nil {
				t.Fatal("write the method's plain loop in plain_test.go")
			}
			tried := 0
			for _, template := range templates() {
				for _, run := range runsOf(m, template) {
					for shape, p := range shapes(template) {
						var err error
						tried++
						if m.Start != nil {
							err = conform(t, m, plainLoops[m.Name], p, run)
						} else {
							err = solvesNormalEquations(t, m, p)
						}
						if err != nil {
							t.Errorf("shape %d, %#v, %#v, intercept %v, smoothing %q, batch %d: %v",
								shape, p.Loss, p.Penalty, p.Intercept, run.Smoothing, run.Batch, err)
						}
					}
				}
			}
			if tried == 0 {
				t.Error("the method takes no problem")
			}
		})
	}
}

func solvesNormalEquations(t *testing.T, m *Method, p *problems.Linear) error {
	const lambda = 0.02
	solutions, err := m.Solve(newEnv(t, p, nil), Job{Trajectories: []Trajectory{{Lambda: lambda}}})
	if err != nil {
		return err
	}
	want := ridgeFit(denseOf(p), p.B, float64(len(p.B))*(p.L2+lambda), p.Intercept)
	if !floats.EqualApprox(solutions.Points[0], want, 1e-11) {
		return fmt.Errorf("got %v, want %v", solutions.Points[0], want)
	}
	return nil
}

func denseOf(p *problems.Linear) *mat.Dense {
	a := mat.NewDense(len(p.B), p.Dim(), nil)
	for i := range p.B {
		p.A.AddRow(a.RawRowView(i), 1, i)
	}
	return a
}

// ridgeFit solves (AᵀA + penalty·I)x = Aᵀb. With an intercept, the last entry of I is 0.
func ridgeFit(a *mat.Dense, b vector, penalty float64, intercept bool) vector {
	var gram mat.Dense
	var moments, x mat.VecDense
	gram.Mul(a.T(), a)
	moments.MulVec(a.T(), mat.NewVecDense(len(b), b))
	for j := range moments.Len() {
		if !intercept || j < moments.Len()-1 {
			gram.Set(j, j, gram.At(j, j)+penalty)
		}
	}
	if err := x.SolveVec(&gram, &moments); err != nil {
		panic(err)
	}
	return x.RawVector().Data
}

var smoothProblem = problems.Linear{Loss: problems.Logistic{}, L2: 0.05}

func TestConformanceCatchesACoordinateWiseMethodInTheRowsSpace(t *testing.T) {
	adam := Baselines[slices.IndexFunc(Baselines, func(b Baseline) bool { return b.Name == "adam" })]
	it := builtIn(adam.Start, adam.Update, []string{"beta1", "beta2", "epsilon"})
	it.inRowSpace = true
	wrong := it.method()
	wrong.Params = adam.Params
	tall, wide := shapes(smoothProblem)[0], shapes(smoothProblem)[1]
	if conform(t, wrong, plainLoops["adam"], tall, config.Run{}) != nil || conform(t, wrong, plainLoops["adam"], wide, config.Run{}) == nil {
		t.Error("want it right on tall data, and caught on wide data")
	}
}

type forgetful struct {
	*lockstep
	forgotten int
}

func (b forgetful) State() [][]float64 {
	return slices.Delete(b.lockstep.State(), b.forgotten, b.forgotten+1)
}

func TestConformanceCatchesAStateThatIsLeftOut(t *testing.T) {
	for forgotten, name := range map[int]string{1: "x", 2: "m", 3: "v", 4: "the sum"} {
		wrong := *Named("adam")
		wrong.Start = func(env *Env, job Job) ([]Batch, error) {
			batches, err := Named("adam").Start(env, job)
			for i := range batches {
				batches[i] = forgetful{batches[i].(*lockstep), forgotten}
			}
			return batches, err
		}
		if conform(t, &wrong, plainLoops["adam"], shapes(smoothProblem)[0], config.Run{}) == nil {
			t.Errorf("leaving out %s went unnoticed", name)
		}
	}
}
