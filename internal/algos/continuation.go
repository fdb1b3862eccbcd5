package algos

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"richex/internal/config"
	"richex/internal/extrap"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// Continuation with extrapolation, which `lambda: auto` asks for. It is richex's own, and not in Bach's paper.
//
// It solves the smoothed problem for λ₀, λ₀/3, λ₀/9, … by accelerated descent with restarts. At order m, the polynomial
// through the last m + 1 solutions gives the next stage's start at the next λ, and an estimate of the optimum at λ = 0.
// Order 0 keeps the restarts and the warm starts, so it shows what the extrapolation adds.

var continuation = &Method{
	Method: config.Method{DefaultStep: descentStep},
	Start:  startContinuation, KeepsZeros: true,
	Memory: func(env *Env, job Job, repeats int) (Memory, error) {
		p, run, trajectories := env.Linear, job.Run, repeats*len(job.Trajectories)
		highest := slices.Max(append([]int{0}, run.Orders()...))
		own := vectorBytes(p, trajectories*(6+highest)) + float64(trajectories)*p.RowScreenBytes(1)
		return Memory{Own: own, Shared: gramMemory(p, false)}, nil
	},
}

const (
	lambdaRatio = 3   // between one stage and the next
	stageFall   = 100 // by which a stage must lower the gradient
	// stageGain is by how much it must also end below the stage before. Without this, the steep directions alone
	// give the fall, λ shrinks before the flat ones have moved, and order 0 stalls.
	stageGain = 1.3
	// reviewGrowth is the factor in k between estimates within a stage. They then take about 4% of 10⁴ passes at order 1,
	// and the latest is at most 3% of the passes old.
	reviewGrowth = 1 + 1.0/32
)

// A path is one trajectory of continuation.
type path struct {
	problem  *problems.Linear
	opts     problems.OracleOptions
	order    int
	lambdaAt func(stage float64) float64
	stepAt   func(lambda float64) float64

	x, z     []float64   // the iterate, and the point ahead of it
	ends     [][]float64 // the solutions of the last stages, the latest first
	best     []float64   // the lowest in f of the estimates so far
	counters [counterCount]float64

	oracle        problems.Oracle // for the λ in opts
	step          float64
	next, scratch []float64
}

// The scalars of a path's state.
const (
	stage         = iota // how many have ended
	momentum             // the steps since the last restart; 0 before a stage's first
	tolerance            // the gradient's norm at which the stage ends
	unjudged             // how many of the latest estimates have yet to be evaluated
	midStage             // 1 if those take the iterate for its stage's solution, and 0 if the stage has ended
	nextReview           // the pass from which such estimates are next due
	bestObjective        // f(best)
	counterCount
)

func startContinuation(env *Env, job Job) (batches []Batch, err error) {
	p, run := env.Linear, job.Run
	opts := problems.OracleOptions{Width: 1, Smoothing: problems.SmoothingNamed(run.Smoothing)}
	env.useGram(&opts, 1, false) // so that an order's bytes do not depend on the other orders
	first, start := firstLambda(env), p.Value(env.Pool, p.Start())
	for _, t := range job.Trajectories {
		opts.Screen = p.NewRowScreen(1)
		b := &path{
			problem: p, opts: opts, order: t.Order,
			lambdaAt: func(stage float64) float64 { return first * math.Pow(lambdaRatio, -min(stage, lastStage)) },
			stepAt:   func(lambda float64) float64 { return env.StepSize(run.Step[0], run, lambda) },
			x:        p.Start(), z: p.Start(), best: p.Start(), next: p.Start(), scratch: p.Start(),
		}
		for range t.Order + 1 {
			b.ends = append(b.ends, p.Start())
		}
		b.counters[tolerance], b.counters[bestObjective] = math.Inf(1), start
		b.stepAt(first) // which finds L now, and not while workers step
		batches = append(batches, b)
	}
	return batches, nil
}

// lastStage takes λ far below the rounding of λ₀. Where every gradient is 0, stages end at once, and λ would underflow.
const lastStage = 40

// firstLambda is the problem's own scale: that of the margins, of the residuals, or of a first step.
func firstLambda(env *Env) float64 {
	p, scale := env.Linear, 1.0
	if _, smooth := p.Loss.(problems.Curved); smooth {
		g := p.Start()
		p.NewOracle(problems.OracleOptions{Width: 1, SkipL1: true}).Gradient(env.Pool, g, p.Start(), p.Start())
		scale = floats.Norm(g, math.Inf(1)) / env.Constant(config.UnitL, "", 0)
	} else if !p.Loss.Classifies() {
		scale = floats.Norm(p.B, 1) / float64(len(p.B))
	}
	if scale == 0 { // x₀ is optimal
		return 1
	}
	return scale
}

func (b *path) Size() int                 { return 1 }
func (b *path) RowsRead(_, k int) float64 { return float64(k) * float64(len(b.problem.B)) }

func (b *path) State() [][]float64 {
	return slices.Concat([][]float64{b.counters[:], b.x, b.z, b.best}, b.ends, b.opts.Screen.State())
}

// Advance counts each pass over the data as an iteration, whether it gives a gradient or judges an estimate.
// Estimates are judged on a schedule of their own, so the best never rises, and does not depend on the checkpoints.
func (b *path) Advance(_ context.Context, pool *parallel.Pool, from, to int) error {
	c := &b.counters
	for k := from + 1; k <= to; k++ {
		if c[unjudged] > 0 {
			b.judge(pool)
			continue
		}
		if solved := b.descend(pool); solved {
			b.endStage()
		} else if float64(k) >= c[nextReview] {
			c[unjudged], c[midStage], c[nextReview] = float64(b.degree()+1), 1, float64(k)*reviewGrowth
		}
	}
	return nil
}

// descend takes an accelerated step on the stage's problem, and reports whether that is solved.
func (b *path) descend(pool *parallel.Pool) (solved bool) {
	c := &b.counters
	if b.oracle == nil || c[momentum] == 0 {
		b.opts.Lambda = *kernel.Splat(b.lambdaAt(c[stage]))
		b.oracle, b.step = b.problem.NewOracle(b.opts), b.stepAt(b.opts.Lambda[0])
	}
	b.oracle.Gradient(pool, b.next, b.z, b.scratch)
	kernel.Combine(b.next, kernel.Splat(-b.step), b.next, kernel.One, b.z)
	b.project(b.next)

	descent, move := b.scratch, b.z
	kernel.Combine(descent, kernel.One, b.next, kernel.MinusOne, b.z)
	kernel.Combine(move, kernel.One, b.next, kernel.MinusOne, b.x)
	gradient := kernel.Norm(descent) / b.step
	if c[momentum] == 0 {
		c[tolerance] = min(gradient/stageFall, c[tolerance]/stageGain)
	}
	c[momentum]++
	if uphill := kernel.Dot(descent, move) < 0; uphill {
		c[momentum] = 1
	}
	kernel.Combine(b.z, kernel.Splat((c[momentum]-1)/(c[momentum]+2)), move, kernel.One, b.next)
	b.x, b.next = b.next, b.x
	return gradient <= c[tolerance]
}

func (b *path) project(x []float64) {
	if set := b.problem.Set(); set != nil {
		set.Project(x)
	}
}

// degree is the highest that the order and the stages so far allow.
func (b *path) degree() int { return min(int(b.counters[stage]), b.order) }

// endStage records the stage's solution, and starts the next from its prediction.
func (b *path) endStage() {
	for i := b.order; i > 0; i-- {
		copy(b.ends[i], b.ends[i-1])
	}
	copy(b.ends[0], b.x)
	b.predict(b.x, b.ends[:b.degree()+1], 1.0/lambdaRatio)
	copy(b.z, b.x)
	c := &b.counters
	c[unjudged], c[midStage], c[momentum] = float64(b.degree()+1), 0, 0
	c[stage]++
	if c[tolerance] == 0 { // the stage began at its solution, which says nothing of the next
		c[tolerance] = math.Inf(1)
	}
}

// predict sets dst to the polynomial through the solutions of successive stages, at a share of the latest one's λ.
func (b *path) predict(dst []float64, solutions [][]float64, share float64) {
	nodes := make([]float64, len(solutions))
	for i := range nodes {
		nodes[i] = math.Pow(lambdaRatio, float64(i)) - share // Richardson's weights give the value at 0
	}
	extrap.Combine(dst, extrap.Weights(nodes, 1, 1), solutions)
	b.project(dst)
}

// judge evaluates one of the latest estimates, the highest degree first.
func (b *path) judge(pool *parallel.Pool) {
	c := &b.counters
	solutions := b.ends
	if c[midStage] == 1 {
		solutions = append([][]float64{b.x}, b.ends...)
	}
	b.predict(b.next, solutions[:int(c[unjudged])], 0)
	c[unjudged]--
	if value := b.problem.Value(pool, b.next); value < c[bestObjective] {
		c[bestObjective] = value
		copy(b.best, b.next)
	}
}

// Iterate gives the best estimate so far.
func (b *path) Iterate(dst []float64, _ int) { copy(dst, b.best) }
