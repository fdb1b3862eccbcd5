package algos

import (
	"slices"
	"testing"

	"richex/internal/config"
	"richex/internal/problems"
)

func own(t *testing.T, update string) *Method {
	t.Helper()
	m, flaw := ownFormula(&config.Config{Data: config.Data{File: "rows"}, Problem: config.Problem{Loss: "logistic"}}, &config.Run{Update: config.Formula(update)})
	if flaw != nil {
		t.Fatal(flaw.Text)
	}
	return m
}

func TestASampledFormulaDrawsTheRowsThatSGDDraws(t *testing.T) {
	for _, p := range twins(1, problems.Linear{Loss: problems.Logistic{}, L2: 0.1, Penalty: problems.L1(0.01)}) {
		for _, batch := range []int{1, 5} {
			run := config.Run{Batch: batch}
			got := finish(t, p, start(t, own(t, "x = prox(x - step*grad(x), step)"), p, run, 1, family()...), 0, 300)
			want := finish(t, p, start(t, sgd, p, run, 2, family()...), 0, 300)
			requireClose(t, "sgd", slices.Concat(got...), slices.Concat(want...))
		}
	}
}

func TestFrankWolfeAsAFormula(t *testing.T) {
	p := twins(2, problems.Linear{Loss: problems.Logistic{}, Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 2})})[0]
	if err := conform(t, own(t, "x = x + (vertex(grad(x)) - x)/k"), plainLoops["frank-wolfe"], p, config.Run{}); err != nil {
		t.Error(err)
	}
}

func TestEachTrajectoryPaysForTheBranchesThatItTakes(t *testing.T) {
	p := twins(3, smoothProblem)[0]
	m := own(t, "x = x - where(k <= 100*step, step*fullgrad(x), 0*f(x)*x) - 0*grad(x)")
	batch := start(t, m, p, config.Run{Batch: 2}, 1, Trajectory{Step: 0.035}, Trajectory{Step: 0.5}, Trajectory{Step: 0.001})[0]
	finish(t, p, []Batch{batch}, 0, 10)
	for lane := range batch.Size() {
		if got, want := batch.RowsRead(lane, 10), 10.0*(rows+2); got != want {
			t.Errorf("trajectory %d read %v rows, want %v", lane, got, want)
		}
	}
	svrg := start(t, Named("svrg"), p, config.Run{Batch: 1}, 1, Trajectory{Step: 0.01})
	finish(t, p, svrg, 0, rows+1)
	if got := svrg[0].RowsRead(0, rows+1); got != 2*rows+2*(rows+1) {
		t.Errorf("svrg read %v rows", got)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, b := range Baselines {
		for _, loss := range []problems.Loss{problems.Squared{}, problems.Logistic{}} {
			for _, batch := range []int{0, 2} {
				p := twins(1, problems.Linear{Loss: loss, Penalty: problems.L1(0.01)})[0]
				trajectories := family()[:9]
				for i := range trajectories {
					trajectories[i].Params = b.Params
				}
				for _, started := range start(t, Named(b.Name), p, config.Run{Batch: batch}, 1, trajectories...) {
					machine, k := started.(*lockstep).stepper.(*formulaStepper), 0
					machine.Begin(nil)
					if count := testing.AllocsPerRun(100, func() { k++; _ = machine.Step(k) }); count > 0 {
						t.Errorf("%s on %s with batch %d allocates %v times a step", b.Name, loss.Name(), batch, count)
					}
				}
			}
		}
	}
}
