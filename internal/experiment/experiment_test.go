package experiment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/results"
	"richex/internal/system/parallel"
)

func parse(text string) (*config.Config, error) {
	return config.Parse([]byte(text), "test.yaml", nil, Catalogue())
}

func load(t *testing.T, text string) *Experiment {
	t.Helper()
	cfg, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	e, err := Load(t.Context(), cfg, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func newStore(t *testing.T) *results.Store {
	folder, err := results.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(folder.Close)
	store, err := folder.Join(false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Leave)
	return store
}

func quietly(store *results.Store) Options {
	return Options{Store: store, Progress: func(string, float64) {}, Note: func(string) {}}
}

// For the tests outside the package.
var NewStore, Quietly = newStore, quietly

func run(t *testing.T, text string) *results.Results {
	t.Helper()
	r, err := load(t, text).Run(t.Context(), quietly(newStore(t)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// find returns the first matching row of a run, and its saved estimate if there is one.
func find(t *testing.T, r *results.Results, name, estimator string, order, k int) (results.Row, []float64) {
	t.Helper()
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row results.Row) bool { return row.Run != name })
	i := slices.IndexFunc(rows, func(row results.Row) bool { return row.Estimator == estimator && row.Order == order && row.K == k })
	if i < 0 {
		t.Fatalf("%s has no %s of order %d at %d", name, estimator, order, k)
	}
	if d := r.Summary.Data.Features; r.Iterates != nil {
		return rows[i], r.Iterates[name][i*d:][:d]
	}
	return rows[i], nil
}

const smallData = "data: {synthetic: {samples: 80, features: 6}}\n"

func TestTheExtrapolatedAverageIsTheTailAverage(t *testing.T) {
	const last = 41
	every := strings.ReplaceAll(fmt.Sprint(slices.Collect(func(yield func(int) bool) {
		for k := 1; k <= last && yield(k); k++ {
		}
	})), " ", ",")
	r := run(t, smallData+`problem: logistic
save_iterates: true
checkpoints: `+every+`
runs:
  - {method: gradient, average: true, extrapolate: iterations}
  - {method: sgd, average: true, extrapolate: iterations}`)
	for _, name := range []string{"gradient", "sgd"} {
		for k := 2; k <= last; k++ {
			tail := make([]float64, 6)
			for i := k / 2; i < k; i++ {
				_, x := find(t, r, name, results.Last, 0, i)
				floats.AddScaled(tail, 1/float64(k-k/2), x)
			}
			if _, x := find(t, r, name, extrap.Richardson, 1, k); !floats.EqualApprox(x, tail, 1e-13) {
				t.Fatalf("%s at %d: %v, but the tail's average is %v", name, k, x, tail)
			}
		}
	}
}

func TestBachsGridNeeds202Trajectories(t *testing.T) {
	plan := load(t, smallData+`problem: {loss: squared, l1: 0.01}
runs: [{method: accelerated, smoothing: entropic, lambda: {from: 2^-18, to: 2, points: 96}, extrapolate: {orders: [1, 2, 3]}}]`).Plan()
	if plan.Trajectories != 202 {
		t.Errorf("%d trajectories", plan.Trajectories)
	}
}

func TestKeptIteratesDoNotGrowWithK(t *testing.T) {
	bytes := func(iterations string) float64 {
		return load(t, `data: {synthetic: {samples: 3, features: 100000}}
problem: squared
iterations: `+iterations+`
runs: [{method: gradient, extrapolate: {orders: [1, 2]}}]`).Plan().Bytes
	}
	if short, long := bytes("1e4"), bytes("1e11"); long > short {
		t.Errorf("%g bytes for a short run, and %g for a long one", short, long)
	}
}

func TestCostsCountEveryTrajectory(t *testing.T) {
	r := run(t, smallData+`problem: {loss: logistic, l1: 0.01}
iterations: 40
runs:
  - {method: sgd, batch: 4, extrapolate: {over: step, orders: 2}}
  - {method: gradient, extrapolate: {over: iterations, orders: 2}}
  - {method: accelerated, smoothing: quadratic, lambda: 0.1, extrapolate: {orders: 2}}`)
	for name, want := range map[string]float64{"sgd": 3 * 40 * 4 / 80.0, "gradient": 40, "accelerated": 120} {
		if row, _ := find(t, r, name, extrap.Richardson, 2, 40); row.Gradients != want {
			t.Errorf("%s costs %v passes, want %v", name, row.Gradients, want)
		}
	}
}

func TestAutomaticExponents(t *testing.T) {
	r := run(t, smallData+`problem: squared
iterations: 4000
runs:
  - {method: gradient, average: true, extrapolate: {exponent: auto}}
  - {method: ridge, lambda: 1e-4, extrapolate: {exponent: auto}}`)
	for _, described := range r.Summary.Runs {
		if math.Abs(described.Exponent-1) > 0.01 {
			t.Errorf("%s has exponent %v", described.Name, described.Exponent)
		}
	}
	if found := r.Summary.Runs[0].Diagnosis; found.Behaviour != "power" {
		t.Errorf("averaging was diagnosed as %+v", found)
	}
}

func TestTheSolutionIsNeverInfeasible(t *testing.T) {
	r := run(t, `data: {synthetic: {samples: 50, features: 30, signal: 3}}
problem: {loss: logistic, constraint: {set: l1-ball, radius: 3}}
iterations: 1001
runs: [{method: frank-wolfe, step: 2/(k+1), extrapolate: {orders: [1, 2, 3]}}]`)
	if !slices.ContainsFunc(r.Rows, func(row results.Row) bool { return row.Violation > 0 && row.Gap < 0 }) {
		t.Error("no extrapolated point left the set")
	}
	if norm := floats.Norm(r.Solutions[0].X, 1); norm > 3+1e-11 {
		t.Errorf("the solution has norm %v", norm)
	}
}

// Each interruption comes at the first round's end, so that the runs are done in many pieces.
func TestResumingGivesTheSameBytes(t *testing.T) {
	e := load(t, smallData+`problem: {loss: squared, l2: 0.01}
iterations: 300
checkpoints: 7
repeats: 3
save_iterates: true
runs:
  - {method: sgd, step: 0.1/R2, average: true, extrapolate: {over: step, orders: [1, 2]}}
  - {method: accelerated, extrapolate: {with: [richardson, anderson], orders: 2, exponent: auto}}
  - {method: ridge, lambda: [0.1, 1], extrapolate: lambda}`)
	encode := func(r *results.Results) []results.File {
		r.Summary.Times = results.Times{}
		files, err := r.Files(nil)
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	unbroken, err := e.Run(t.Context(), quietly(newStore(t)))
	if err != nil {
		t.Fatal(err)
	}
	defer func(usual time.Duration) { round = usual }(round)
	round = 0
	store := newStore(t)
	for pieces := 1; ; pieces++ {
		ctx, interrupt := context.WithCancel(t.Context())
		pool := parallel.New(1 + pieces%3)
		r, err := e.Run(ctx, Options{Pool: pool, Store: store, Note: func(string) {}, Progress: func(phase string, _ float64) {
			if phase == PhaseRuns || phase == PhasePilots || strings.HasPrefix(phase, "solving") && pieces%2 == 0 {
				interrupt()
			}
		}})
		pool.Close()
		if err == nil {
			if pieces < 20 || !slices.EqualFunc(encode(r), encode(unbroken), func(a, b results.File) bool { return bytes.Equal(a.Data, b.Data) }) {
				t.Errorf("the results differ, or %d pieces are too few to tell", pieces)
			}
			return
		}
		if !errors.Is(err, context.Canceled) || r != nil && r.Summary.Status != results.Partial {
			t.Fatal(err)
		}
	}
}

// A countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptAtAnyMomentChangesNothing(t *testing.T) {
	e := load(t, smallData+`problem: {loss: logistic, l2: 0.1}
iterations: 5
runs: [{method: accelerated, step: {from: 0.1, to: 1, points: 20}, extrapolate: iterations}]`)
	unbroken, err := e.Run(t.Context(), quietly(newStore(t)))
	for moment := 0; err == nil; moment++ {
		store := newStore(t)
		solver := &driver{Experiment: e, ctx: t.Context(), first: new(*e.first), Options: quietly(store)}
		if err := solver.findOptimum(); err != nil { // so that the moments do not go to the optimum
			t.Fatal(err)
		}
		if _, err := e.Run(&countdown{t.Context(), moment}, quietly(store)); err == nil {
			return
		}
		var resumed *results.Results
		if resumed, err = e.Run(t.Context(), quietly(store)); err == nil && fmt.Sprint(resumed.Rows) != fmt.Sprint(unbroken.Rows) {
			t.Fatalf("an interrupt at moment %d changed the rows", moment)
		}
	}
	t.Fatal(err)
}

func TestEveryPhaseIsReportedAndAFinishedOptimumIsKept(t *testing.T) {
	e := load(t, smallData+"problem: squared\niterations: 9\nruns: [{method: gradient, extrapolate: {exponent: auto}}, {method: ridge, lambda: 1}]")
	store := newStore(t)
	phases := func(stopAt string) (seen []string) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, _ = e.Run(ctx, Options{Store: store, Note: func(string) {}, Progress: func(phase string, _ float64) {
			seen = append(seen, phase)
			if phase == stopAt {
				interrupt()
			}
		}})
		return slices.Compact(seen)
	}
	if got := phases(PhaseSetUp); !slices.Equal(got, []string{PhaseOptimum, PhaseSetUp}) {
		t.Errorf("up to the interrupt: %q", got)
	}
	if got := phases(""); !slices.Equal(got, []string{PhaseSetUp, PhasePilots, PhaseSetUp, PhaseRuns, "solving ridge"}) {
		t.Errorf("after it: %q", got)
	}
}
