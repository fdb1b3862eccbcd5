package algos

import (
	"slices"
	"testing"

	"richex/internal/config"
	"richex/internal/formula"
)

// repeated is a grid of steps in each of so many streams.
func repeated(repeats int, steps ...float64) (trajectories []Trajectory) {
	for repeat := range repeats {
		for _, step := range steps {
			trajectories = append(trajectories, Trajectory{Step: step, Stream: uint64(repeat)})
		}
	}
	return trajectories
}

func TestManyRepeatsOfAGridRunAsEachDoesAloneOverALongRun(t *testing.T) {
	const iterations = 1_000_000
	p := made(1, 5, 3, smoothProblem)[0]
	m := own(t, "i = randint(5)\nx = x - step*(x + (A[i]@x - b[i])*A[i])")
	begin := func(trajectories []Trajectory) []Batch {
		env := newEnv(t, p, nil)
		env.Scope["A"], env.Scope["b"] = formula.Data(p.A, p.Op), formula.Vector(p.B)
		return startIn(t, env, m, config.Run{}, trajectories)
	}
	trajectories := repeated(fewestRepeatsOnGrid+1, 0.01, 0.02, 0.1)
	interrupted, resumed := begin(trajectories), begin(trajectories)
	if _, onGrid := resumed[0].(gridBatch); !onGrid {
		t.Fatal("these run in panels")
	}
	finish(t, p, interrupted, 0, 1001)
	for i, vector := range stateOf(interrupted) {
		copy(stateOf(resumed)[i], vector)
	}
	got := finish(t, p, resumed, 1001, iterations)
	if len(got) != len(trajectories) {
		t.Fatalf("%d trajectories came back", len(got))
	}
	for _, i := range []int{0, 7, 23, 25, len(trajectories) - 1} {
		requireClose(t, "a trajectory", got[i], finish(t, p, begin(trajectories[i:i+1]), 0, iterations)[0])
	}
}

func TestAGridTellsWhichTrajectoriesMetANaN(t *testing.T) {
	p := made(1, 5, 3, smoothProblem)[0]
	batch := start(t, own(t, "x = x + rand()\nx = x + log(1 - k*step)"), p, config.Run{}, 1, repeated(fewestRepeatsOnGrid, 0.01, 0.3, 0.15)...)[1]
	finish(t, p, []Batch{batch}, 0, 10)
	var at []int
	for _, fault := range batch.(gridBatch).Faults(t.Context(), nil, []int{1, 2, 20, 22}, 10) {
		at = append(at, fault.K)
	}
	if !slices.Equal(at, []int{4, 7, 7, 4}) {
		t.Error("the faults are at", at)
	}
}
