package algos

// Stochastic gradient descent (Robbins and Monro, 1951):
//
//	x_k = x_{k−1} − γ·(mean gradient of the loss on a batch + l2·x_{k−1}).
//
// A step touches only the batch's non-zeros. The iterate is kept as x = scale·v, and the sum of the
// recent ones as recent − weight·v, so that shrinking and summing change only scalars (Bottou, 2012).

import (
	"context"
	"math"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

var sgd = &Method{
	Method: config.Method{
		Name: "sgd", Keys: []string{"step", "average", "batch", "sampling"}, DefaultStep: sampledStep, Batch: 1,
		Decaying: true, Kinks: true, L1: true, Set: true,
	},
	Start: startSGD, KeepsZeros: true,
	Memory: func(env *Env, job Job, repeats int) (Memory, error) {
		p, run, trajectories := env.Linear, job.Run, repeats*len(job.Trajectories)
		own := vectorBytes(p, 4*trajectories) + drawBytes(env, run, trajectories)
		if _, sparse := p.A.(*matrix.Sparse); sparse && trajectories <= kernel.Width { // it may be fused
			own += vectorBytes(p, 2*trajectories)
		}
		if isLazy(p) {
			own += vectorBytes(p, trajectories) + 24*float64(trajectories*carryInterval(p))
		}
		return Memory{Own: own}, nil
	},
	Rate: sgdRate,
	Formula: func(run *config.Run) string {
		if run.Step[0].Decays {
			return "rate = step/sqrt(k)\nx = prox(x - rate*grad(x), rate)"
		}
		return "x = prox(x - step*grad(x), step)"
	},
}

// sgdRate is for the average with a constant step, which has a bias in the step unless the loss is quadratic.
func sgdRate(r Regime) Rate {
	switch {
	case !r.Average || r.StepRule != "":
	case r.AgainstKnob && r.Loss != problems.Squared{}.Name():
		return r.biasRate()
	case !r.AgainstKnob && r.Quantity == "gap" && r.Over == config.OverStep && r.Order == r.HighestOrder:
		return exactly(-1) // the variance, which is all that is left without the bias
	}
	return Rate{}
}

// An sgdBatch keeps its trajectories' vectors one after another, stride apart, and their scalars side by side.
// With several classes, all the trajectories' vectors for one class come before those for the next.
type sgdBatch struct {
	problem         *problems.Linear
	sampler         *sampler
	classes, size   int
	columns, stride int
	penalised       int // of the columns
	decays          bool
	carryEvery      int

	v                    []float64
	sum                  *runningSum
	gamma, scale, weight []float64
	slopes               []float64
	point, scratch       []float64 // for the prox
	proxStep             kernel.Lanes
	walkers              kernel.Walkers // over one class's part of v and sum.recent
	logs                 []proxLog      // by trajectory, if the prox is lazy
	fused                *fusedSteps    // nil unless one kernel takes many steps

	_ [128]byte // keeps the next batch off the cache lines that this one writes
}

// startSGD gives each worker the same number of batches, each small enough for its first-level cache.
// Trajectories do not affect one another, so the cut does not change the result.
func startSGD(env *Env, job Job) (batches []Batch, err error) {
	const cachedNumbers, fewest, most = 1024, 8, 64 // coordinates of all its iterates; trajectories
	run, trajectories := job.Run, job.Trajectories
	n, workers := len(trajectories), env.Pool.Workers()
	largest := min(max(cachedNumbers/env.Linear.Dim(), fewest), most)
	count := min(n, (n+largest*workers-1)/(largest*workers)*workers)
	for i := range count {
		batch := newSGDBatch(env.Linear, run, trajectories[i*n/count:(i+1)*n/count])
		if fuses(env.Linear, job) {
			batch.fuse(fusedInterval(env.Linear, job))
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

func newSGDBatch(p *problems.Linear, run *config.Run, trajectories []Trajectory) *sgdBatch {
	_, d := p.A.Dims()
	size, lanes, stride := len(trajectories), kernel.Padded(len(trajectories)), kernel.Padded(d)
	numbers := p.Scores() * size * stride
	b := &sgdBatch{
		problem: p, sampler: newSampler(p.A, p.B, run, trajectories), decays: run.Step[0].Decays,
		classes: p.Scores(), size: size, columns: d, stride: stride, penalised: d, carryEvery: carryInterval(p),
		sum: &runningSum{total: kernel.Make(numbers), lost: kernel.Make(numbers)},
	}
	hot := carve[float64](numbers, numbers, lanes, lanes, lanes, p.Scores()*lanes*run.Batch, lanes)
	b.v, b.sum.recent, b.gamma, b.scale, b.weight, b.slopes = hot[0], hot[1], hot[2], hot[3], hot[4], hot[5]
	b.walkers = kernel.Walkers{Groups: b.sampler.groups, Stride: stride, Rate: hot[6], Weight: b.weight}
	_, b.sampler.selfFetching = p.A.(*matrix.Sparse)
	if p.Intercept {
		b.penalised--
	}
	if isLazy(p) {
		for range size {
			b.logs = append(b.logs, newProxLog(p.Dim(), b.carryEvery))
		}
	} else if p.Penalty != nil {
		b.point, b.scratch = kernel.Make(p.Dim()), kernel.Make(p.Dim())
	}
	start := p.Start()
	for t, trajectory := range trajectories {
		b.set(t, start)
		b.gamma[t], b.scale[t] = trajectory.Step, 1
	}
	return b
}

// carryInterval is the iterations between two carries of the sum: so many that their O(d) does not count.
func carryInterval(p *problems.Linear) int {
	const shortest, stepsPerSweep = 1024, 64 // the steps between carries read this many times d entries
	n, d := p.A.Dims()
	interval := stepsPerSweep * d / (p.A.Entries()/n + 1)
	if isLazy(p) {
		interval = min(interval, d) // its log is that long
	}
	return max(interval, shortest)
}

// at is where trajectory t's vector for class c begins.
func (b *sgdBatch) at(t, c int) int { return (c*b.size + t) * b.stride }

// of returns trajectory t's part of vectors, for class c.
func (b *sgdBatch) of(vectors []float64, t, c int) []float64 { return vectors[b.at(t, c):][:b.columns] }

// turnTo points the walkers at class c.
func (b *sgdBatch) turnTo(c int) *kernel.Walkers {
	if b.classes > 1 || b.walkers.X == nil {
		from, to := b.at(0, c), b.at(0, c+1)
		b.walkers.X, b.walkers.Y = b.v[from:to], b.sum.recent[from:to]
	}
	return &b.walkers
}

// set makes x trajectory t's v.
func (b *sgdBatch) set(t int, x []float64) {
	for c := range b.classes {
		copy(b.of(b.v, t, c), x[c*b.columns:])
	}
}

func (b *sgdBatch) Size() int { return b.size }

func (b *sgdBatch) RowsRead(_, k int) float64 { return float64(k) * float64(b.sampler.batch) }

func (b *sgdBatch) Advance(_ context.Context, _ *parallel.Pool, from, to int) error {
	for from < to {
		carryAt := from - from%b.carryEvery + b.carryEvery
		end := min(to, carryAt)
		if b.fused != nil {
			b.stepFused(from, end)
		} else {
			b.stepSingly(from, end)
		}
		if end == carryAt {
			b.separate()
			for t := range b.size {
				b.settle(t)
			}
			b.sum.carry()
		}
		from = end
	}
	return nil
}

// stepSingly does iterations from+1, …, to, between which there is no carry.
func (b *sgdBatch) stepSingly(from, to int) {
	for k := from + 1; k <= to; k++ {
		switch decay := b.decay(k); {
		case b.problem.Penalty == nil:
			b.step(k, decay, k > from+1, k < to)
		case b.logs != nil:
			b.catchUpOnRows(k)
			b.step(k, decay, false, false)
			b.deferProx(decay)
		default:
			b.step(k, decay, false, false)
			b.constrain(decay)
		}
	}
}

// decay is the factor of the step at iteration k.
func (b *sgdBatch) decay(k int) float64 {
	if b.decays {
		return 1 / math.Sqrt(float64(k))
	}
	return 1
}

// ratesChange reports whether shrink has something to do at every iteration.
func (b *sgdBatch) ratesChange() bool { return b.problem.L2 > 0 || b.decays }

// step does iteration k, but for the prox or projection. With beginNext it also forms the next iteration's
// first margins, which then cost almost nothing; begun says that the last step did so.
func (b *sgdBatch) step(k int, decay float64, begun, beginNext bool) {
	p, lanes, streams, batch := b.problem, len(b.gamma), len(b.sampler.groups), b.sampler.batch
	rows, targets := b.sampler.draw(k)
	for c := range b.classes {
		w, scores := b.turnTo(c), b.slopes[c*len(targets):]
		for i := range batch {
			w.Out = scores[i*lanes:][:lanes]
			if i > 0 || !begun {
				p.A.Walk(w, nil, rows[i*streams:])
			}
			if p.L2 > 0 {
				kernel.Multiply(w.Out, kernel.One, w.Out, b.scale)
			}
		}
	}
	p.Loss.Slopes(b.slopes, b.slopes, targets)
	kernel.Add(b.weight, kernel.MinusOne, b.scale) // x_{k−1} joins the sum
	if !begun || b.ratesChange() {
		b.shrink(decay)
	}
	for c := range b.classes {
		w, slopes := b.turnTo(c), b.slopes[c*len(targets):]
		for i := range batch {
			var next []int
			if beginNext && i == batch-1 {
				next = rows[batch*streams:]
			}
			w.In, w.Out = slopes[i*lanes:], slopes
			p.A.Walk(w, rows[i*streams:], next)
		}
	}
}

// shrink takes the l2 term's step, and sets the rate at which a slope then moves v.
func (b *sgdBatch) shrink(decay float64) {
	l2, down := decay*b.problem.L2, -decay/float64(b.sampler.batch)
	spares := b.problem.Intercept && l2 > 0
	for t, gamma := range b.gamma[:b.size] {
		if spares {
			b.shrinkWeights(t, 1-l2*gamma)
		} else {
			b.scale[t] *= 1 - l2*gamma
			if math.Abs(b.scale[t]) < smallestScale {
				b.settle(t)
			}
		}
		b.walkers.Rate[t] = down * gamma / b.scale[t]
	}
}

// smallestScale is where a scale is moved into v. The sum loses as many bits as v is larger than x.
const smallestScale = 0x1p-10

// shrinkWeights multiplies a trajectory by factor, except for its intercepts: their v makes up for the new scale.
func (b *sgdBatch) shrinkWeights(t int, factor float64) {
	last := b.columns - 1
	if math.Abs(b.scale[t]*factor) < smallestScale { // factor may be 0
		b.settle(t)
		for c := range b.classes {
			weights := b.of(b.v, t, c)[:last]
			kernel.Affine(weights, kernel.Splat(factor), weights, kernel.Zero)
		}
		return
	}
	b.scale[t] *= factor
	growth := (1 - factor) / factor
	for c := range b.classes {
		j := b.at(t, c) + last
		change := growth * b.v[j]
		b.v[j] += change
		b.sum.recent[j] += b.weight[t] * change
	}
}

// constrain applies the l1 term's prox or the projection, which take O(d).
func (b *sgdBatch) constrain(decay float64) {
	for t := range b.size {
		b.settle(t)
		b.proxStep = *kernel.Splat(decay * b.gamma[t])
		if b.classes == 1 {
			b.problem.Prox(b.of(b.v, t, 0), 1, &b.proxStep, b.scratch)
			continue
		}
		b.Iterate(b.point, t) // a set ties the classes together
		b.problem.Prox(b.point, 1, &b.proxStep, b.scratch)
		b.set(t, b.point)
	}
}

// settle moves a trajectory's scalars into its vectors, so that v is x.
func (b *sgdBatch) settle(t int) {
	if b.logs != nil {
		b.emptyLog(t)
	}
	for c := range b.classes {
		v := b.of(b.v, t, c)
		kernel.Add(b.of(b.sum.recent, t, c), kernel.Splat(-b.weight[t]), v)
		if b.scale[t] != 1 {
			kernel.Combine(v, kernel.Splat(b.scale[t]), v, kernel.Zero, v)
		}
	}
	b.scale[t], b.weight[t] = 1, 0
}

// current returns v and its recent sum, for trajectory t's column j of class c. Looking never alters a run.
func (b *sgdBatch) current(t, c, j int) (v, recent float64) {
	if b.fused != nil && b.fused.holds {
		pair := b.fused.interleaved[2*(j*b.size+t):]
		return pair[0], pair[1]
	}
	v, recent = b.v[b.at(t, c)+j], b.sum.recent[b.at(t, c)+j]
	if b.logs == nil || j >= b.penalised {
		return v, recent
	}
	v, gain := b.logs[t].owed(c*b.columns+j, v)
	return v, recent + gain
}

func (b *sgdBatch) Iterate(dst []float64, t int) {
	for c := range b.classes {
		for j := range b.columns {
			v, _ := b.current(t, c, j)
			dst[c*b.columns+j] = b.scale[t] * v
		}
	}
}

func (b *sgdBatch) Sum(dst []float64, t int) {
	for c := range b.classes {
		for j := range b.columns {
			v, recent := b.current(t, c, j)
			dst[c*b.columns+j] = b.sum.with(b.at(t, c)+j, recent) - b.weight[t]*v
		}
	}
}

func (b *sgdBatch) State() (state [][]float64) {
	b.separate()
	for t := range b.size {
		for c := range b.classes {
			for _, vectors := range [][]float64{b.v, b.sum.recent, b.sum.total, b.sum.lost} {
				state = append(state, b.of(vectors, t, c))
			}
		}
		state = append(state, b.scale[t:t+1], b.weight[t:t+1])
		if b.fused != nil {
			state = append(state, b.slopes[t:t+1])
		} else if b.logs != nil {
			state = append(state, b.logs[t].state()...)
		}
	}
	return state
}
