package algos

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// thinned keeps a few entries of each row, and the last column.
func thinned(seed uint64, template problems.Linear) (dense, sparse *problems.Linear) {
	const rows, cols, keepEvery = 60, 90, 13
	both := made(seed, rows, cols, template)
	full, few := both[0].A.(*matrix.Dense), &matrix.Sparse{Rows: rows, Cols: cols, Starts: []int{0}}
	for i := range rows {
		_, values := full.Row(i)
		for j, v := range values {
			if (i+j)%keepEvery > 0 && j < cols-1 {
				values[j] = 0
			} else if v != 0 {
				few.Columns, few.Values = append(few.Columns, int32(j)), append(few.Values, v)
			}
		}
		few.Starts = append(few.Starts, len(few.Values))
	}
	both[1].A, both[1].Op = few, matrix.NewOperator(nil, few)
	return both[0], both[1]
}

// SGD may be fused, and on sparse rows lazy. Each is held to single steps on dense rows.
func TestSGDAgreesOnDenseAndSparseRowsHoweverItIsCut(t *testing.T) {
	const last = 2500 // past two carries
	logistic, l1 := problems.Logistic{}, problems.L1(0.002)
	for i, template := range []problems.Linear{
		{Loss: logistic},
		{Loss: logistic, Intercept: true},
		{Loss: logistic, L2: 0.003},
		{Loss: logistic, L2: 0.05}, // carries early, if fused
		{Loss: problems.Squared{}, L2: 0.003},
		{Loss: problems.Huber{}, Intercept: true},
		{Loss: problems.Hinge{}, L2: 0.003},
		{Loss: problems.Absolute{}, L2: 0.003},
		{Loss: logistic, Penalty: l1},
		{Loss: logistic, Penalty: l1, L2: 0.1}, // settles between carries
		{Loss: logistic, Penalty: l1, L2: 0.1, Intercept: true},
		{Loss: problems.Softmax{}, Classes: 3, Penalty: l1, L2: 0.01, Intercept: true},
	} {
		dense, sparse := thinned(uint64(i), template)
		for _, run := range []config.Run{{Batch: 1}, {Batch: 3}, {Batch: 1, Step: config.Steps{{Decays: true}}}} {
			trajectories := []Trajectory{{Step: 0.2, Stream: 7}, {Step: 0.4, Stream: 7}, {Step: 0.6, Stream: 7}}
			if plain := template.Penalty == nil; isLazy(sparse) == plain ||
				fuses(dense, Job{Run: &run, Trajectories: trajectories}) != (plain && run.Batch == 1) {
				t.Fatalf("problem %d does not take the path that it is to test", i)
			}
			single := newSGDBatch(dense, &config.Run{Batch: run.Batch, Step: append(run.Step, config.Step{})}, trajectories)
			want := slices.Concat(finish(t, dense, []Batch{single}, 0, last)...)
			for _, p := range []*problems.Linear{dense, sparse} {
				whole := slices.Concat(finish(t, p, start(t, sgd, p, run, 1, trajectories...), 0, last)...)
				var cut [][]float64
				var saved []Batch
				from := 0
				for j, to := range []int{1, 45, 1024, 1025, 1800, last} {
					batches := start(t, sgd, p, run, 1+j%3, trajectories...)
					restored := stateOf(batches)
					for v, vector := range stateOf(saved) {
						copy(restored[v], vector)
					}
					cut, saved, from = finish(t, p, batches, from, to), batches, to
				}
				if !slices.Equal(whole, slices.Concat(cut...)) {
					t.Errorf("problem %d, %T, batch %d: resuming on other cores changes the bytes", i, p.A, run.Batch)
				}
				if !floats.EqualApprox(whole, want, 1e-9) {
					t.Errorf("problem %d, %T, batch %d: %g from single steps", i, p.A, run.Batch, floats.Distance(whole, want, 2))
				}
			}
		}
	}
}
