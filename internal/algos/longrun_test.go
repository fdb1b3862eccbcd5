package algos

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"richex/internal/config"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// A fast path can follow the plain loop for thousands of steps and still drift, above all on singular data.
const longRun = 1_000_000

// singular returns rows of which the last two repeat the first two, with other targets, and whose columns are centred.
// Only one entry in so many is not 0. The first two rows stay apart from their copies by a relative distance.
func singular(n, d, oneIn int, apart float64) (rows []vector, targets vector) {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(d)))
	for i := range n {
		rows, targets = append(rows, make(vector, d)), append(targets, float64(1-i%3%2*2))
	}
	for j := range d {
		var used []int
		for i := range n {
			if (i%(n-2)+j)%oneIn == 0 {
				used = append(used, i)
			}
		}
		var column vector
		for _, i := range used {
			rows[i][j] = rng.NormFloat64()
			if i >= n-2 {
				rows[i][j] = rows[i-(n-2)][j] + apart*rng.NormFloat64()
			}
			column = append(column, rows[i][j])
		}
		for _, i := range used {
			rows[i][j] -= stat.Mean(column, nil)
		}
	}
	targets[n-2], targets[n-1] = -targets[0], -targets[1]
	return rows, targets
}

// withRows gives the template so many copies of each row, which leaves its objective as it is.
func withRows(template problems.Linear, rows []vector, targets vector, copies int, sparse bool) *problems.Linear {
	rows, template.B = slices.Repeat(rows, copies), slices.Repeat(targets, copies)
	template.A = &matrix.Dense{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
	if sparse {
		a := &matrix.Sparse{Rows: len(rows), Cols: len(rows[0]), Starts: []int{0}}
		for _, row := range rows {
			for j, v := range row {
				if v != 0 {
					a.Columns, a.Values = append(a.Columns, int32(j)), append(a.Values, v)
				}
			}
			a.Starts = append(a.Starts, len(a.Values))
		}
		template.A = a
	}
	for i, b := range template.B {
		if template.Classes > 0 {
			template.B[i] = float64((int(b) + 1 + i%len(targets)%2) % template.Classes)
		}
	}
	template.Op = matrix.NewOperator(nil, template.A)
	return &template
}

// A fastPath is a run that takes one. Strands are tested in package matrix, and empty columns in package experiment.
type fastPath struct {
	method      string
	problem     problems.Linear
	run         config.Run
	n, d, oneIn int
	apart       float64
	copies      int
	sparse      bool
	lanes       int
	taken       func(p *problems.Linear, b Batch) bool
}

func TestFastPathsFollowThePlainLoopOverALongRun(t *testing.T) {
	inRowSpace := func(_ *problems.Linear, b Batch) bool { _, ok := b.(rowSpaceBatch); return ok }
	inColumns := func(p *problems.Linear, b Batch) bool { return !inRowSpace(p, b) }
	gram := func(p *problems.Linear, b Batch) bool { return p.QuadraticPays(longRun) && inColumns(p, b) }
	screened := func(_ *problems.Linear, b Batch) bool {
		state := b.(*lockstep).stepper.(*formulaStepper).calls.screen.State()
		pause := state[len(state)-1][1]
		return pause == 0
	}
	fused := func(_ *problems.Linear, b Batch) bool { return b.(*sgdBatch).fused != nil }
	scaled := func(p *problems.Linear, b Batch) bool { return !fused(p, b) }
	lazy := func(p *problems.Linear, _ Batch) bool { return isLazy(p) }
	axes := func(_ *problems.Linear, b Batch) bool {
		return b.(*lockstep).stepper.(*frankWolfeStepper).screen != nil
	}

	squared, logistic := problems.Linear{Loss: problems.Squared{}}, problems.Linear{Loss: problems.Logistic{}}
	ridge := problems.Linear{Loss: problems.Squared{}, L2: 0.01}
	lasso := problems.Linear{Loss: problems.Squared{}, Penalty: problems.L1(0.002), L2: 0.001}
	softmax := problems.Linear{Loss: problems.Softmax{}, Classes: 3, L2: 1e-12}
	hinge := problems.Linear{Loss: problems.Hinge{}, L2: 0.1}
	ball := problems.Linear{Loss: problems.Squared{}, Penalty: problems.PenaltyOf(0, problems.L1Ball{Radius: 0.3})}
	smoothed, sampled := config.Run{Smoothing: "quadratic"}, config.Run{Batch: 1}

	for name, path := range map[string]fastPath{
		"rows' space":            {method: "accelerated", problem: squared, n: 6, d: 9, taken: inRowSpace},
		"rows' space, panel":     {method: "accelerated", problem: squared, n: 6, d: 9, lanes: 8, taken: inRowSpace},
		"rows' space, l2":        {method: "accelerated", problem: ridge, n: 6, d: 9, taken: inRowSpace},
		"rows' space, classes":   {method: "heavy-ball", problem: softmax, n: 6, d: 9, taken: inRowSpace},
		"rows nearly alike":      {method: "accelerated", problem: squared, n: 6, d: 14, apart: 1e-9, taken: inColumns},
		"Gram":                   {method: "accelerated", problem: squared, n: 6, d: 5, taken: gram},
		"Gram, panel":            {method: "accelerated", problem: lasso, n: 6, d: 9, lanes: 8, taken: gram},
		"row screen":             {method: "accelerated", problem: hinge, run: smoothed, n: 15, d: 3, copies: 223, taken: screened},
		"sliced sparse rows":     {method: "accelerated", problem: logistic, n: 8, d: 2, oneIn: 2, sparse: true, taken: inColumns},
		"fused SGD":              {method: "sgd", problem: ridge, run: sampled, n: 6, d: 9, taken: fused},
		"fused SGD, no l2":       {method: "sgd", problem: squared, run: sampled, n: 6, d: 9, lanes: 3, taken: fused},
		"fused SGD, sparse":      {method: "sgd", problem: ridge, run: sampled, n: 8, d: 9, oneIn: 2, sparse: true, taken: fused},
		"SGD with a scale":       {method: "sgd", problem: ridge, run: config.Run{Batch: 2}, n: 7, d: 9, taken: scaled},
		"lazy SGD":               {method: "sgd", problem: lasso, run: sampled, n: 28, d: 13, oneIn: 13, sparse: true, taken: lazy},
		"Frank-Wolfe's shortcut": {method: "frank-wolfe", problem: ball, n: 6, d: 9, taken: axes},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path.test(t)
		})
	}
}

// test compares the predictions of the iterate and of the average. Along the null space, both loops wander with rounding.
func (path fastPath) test(t *testing.T) {
	rows, targets := singular(path.n, path.d, max(path.oneIn, 1), path.apart)
	fast := withRows(path.problem, rows, targets, max(path.copies, 1), path.sparse)
	slow := withRows(path.problem, rows, targets, 1, false)
	m, run := Named(path.method), path.run
	run.Sampling, run.Step = "cyclic", config.Steps{{Rule: "1/k"}}
	trajectory := Trajectory{Step: 0.25 / slow.Op.MaxRowSquare, Lambda: 0.25, Params: m.Params}

	env := newEnv(t, fast, nil)
	env.Config.Iterations = longRun
	batches := startIn(t, env, m, run, slices.Repeat([]Trajectory{trajectory}, max(path.lanes, 1)))
	points := finish(t, fast, batches, 0, longRun)
	if !path.taken(fast, batches[0]) {
		t.Fatal("the run does not take the path")
	}

	x, sum, next := slow.Start(), make(vector, slow.Dim()), plainLoops[m.Name](plain{slow, trajectory, &run})
	const block = 1000 // terms, so that the sum's rounding stays small
	for done := 0; done < longRun; done += block {
		part := make(vector, len(x))
		for k := done + 1; k <= done+block; k++ {
			floats.Add(part, x)
			x = next(k, x)
		}
		floats.Add(sum, part)
	}
	predictions := func(point vector) vector {
		u := make(vector, 2*slow.Scores()*path.n)
		slow.Stack().Mul(nil, u, point[:len(x)])
		slow.Stack().Mul(nil, u[len(u)/2:], point[len(x):])
		floats.Scale(1.0/longRun, u[len(u)/2:])
		return u
	}
	const tolerance = 1e-8 // in a flat direction, each loop may gather k·ε, times 10 for momentum
	want := predictions(slices.Concat(x, sum))
	for lane, point := range points {
		off := floats.Distance(predictions(point), want, math.Inf(1))
		if !(off <= tolerance) {
			t.Errorf("lane %d: the predictions are off by %g", lane, off)
		}
	}
}
