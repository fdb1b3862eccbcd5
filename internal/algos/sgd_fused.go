package algos

import (
	"math"

	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
)

// A few trajectories of SGD spend their time waiting for each step's slope, and on calls. One kernel then takes many
// steps at a time. It rounds differently, so a whole run uses it or does not.

// fuses reports whether the job's steps can go to kernel.WalkSteps.
func fuses(p *problems.Linear, job Job) bool {
	_, ramped := p.Loss.(problems.Ramped)
	if !ramped && p.Loss != (problems.Logistic{}) || p.Penalty != nil || p.Intercept && p.L2 > 0 {
		return false
	}
	for _, t := range job.Trajectories {
		if t.Stream != job.Trajectories[0].Stream {
			return false
		}
	}
	const mostCarries = 8 // times as many as single steps would take. On wide data they would outweigh the steps
	lasts := mostCarries*fusedInterval(p, job) >= carryInterval(p)
	return job.Run.Batch == 1 && len(job.Trajectories) <= kernel.Width && lasts
}

// fusedInterval is the iterations between carries. The kernel cannot stop to settle, so every scale must last that long.
func fusedInterval(p *problems.Linear, job Job) int {
	interval := float64(carryInterval(p))
	for _, t := range job.Trajectories {
		if shrink := min(p.L2*t.Step, 1); shrink > 0 {
			interval = min(interval, math.Log(2*smallestScale)/math.Log1p(-shrink))
		}
	}
	return int(interval)
}

// fusedSteps are the next few steps, as the kernel takes them.
type fusedSteps struct {
	kernel.Steps
	// On sparse rows the kernel keeps each coordinate of v beside its recent sum. While it holds them, the batch's own are stale.
	interleaved []float64
	holds       bool
}

// fusedSpan is the most steps in one call of the kernel.
const fusedSpan = 128

func (b *sgdBatch) fuse(carryEvery int) {
	b.carryEvery = carryEvery
	panels := carve[float64](fusedSpan*kernel.Width, fusedSpan*kernel.Width)
	b.fused = &fusedSteps{Steps: kernel.Steps{
		Rows: carve[int](fusedSpan + kernel.WalkAhead)[0], Labels: b.problem.B, Scales: panels[0], Rates: panels[1],
	}}
	if loss, ok := b.problem.Loss.(problems.Ramped); ok {
		ramp, sharpness := loss.Ramp()
		b.fused.Ramp = &[...]float64{sharpness[0], ramp.Tilt, ramp.Reach}
	}
	if _, sparse := b.problem.A.(*matrix.Sparse); sparse {
		b.fused.interleaved = kernel.Make(2 * b.size * b.columns)
	}
	if !b.ratesChange() {
		b.planSteps(1, fusedSpan)
	}
}

// planSteps takes the scalars through so many iterations from k on, and notes them for the kernel.
func (b *sgdBatch) planSteps(k, steps int) {
	scales, rates := b.fused.Scales, b.fused.Rates
	for i := range steps {
		for t, scale := range b.scale[:b.size] {
			scales[i*kernel.Width+t] = scale
		}
		b.shrink(b.decay(k + i))
		for t, rate := range b.walkers.Rate[:b.size] {
			rates[i*kernel.Width+t] = rate
		}
	}
}

// stepFused is stepSingly for a batch that is fused. Between calls, slopes holds the next row's products with v.
func (b *sgdBatch) stepFused(from, to int) {
	w := b.turnTo(0)
	w.Out = b.slopes
	if from%b.carryEvery == 0 { // v has just been settled
		b.sampler.pick(b.fused.Rows[:1], uint64(from))
		b.problem.A.Walk(w, nil, b.fused.Rows[:1])
	}
	switch a := b.problem.A.(type) {
	case *matrix.Dense:
		b.inSpans(from, to, func(steps kernel.Steps) { kernel.WalkSteps(w, a.Data, a.Cols, steps) })
	case *matrix.Sparse:
		b.interleave()
		sideBySide := *w
		sideBySide.X, sideBySide.Stride = b.fused.interleaved, 2*b.size
		b.inSpans(from, to, func(steps kernel.Steps) {
			kernel.WalkSparseSteps(&sideBySide, a.Starts, a.Columns, a.Values, steps)
		})
	}
}

// interleave hands v and the recent sum to the sparse kernel, unless it holds them.
func (b *sgdBatch) interleave() {
	for t := 0; t < b.size && !b.fused.holds; t++ {
		kernel.SetLane(b.fused.interleaved, 2*b.size, 2*t, b.of(b.v, t, 0))
		kernel.SetLane(b.fused.interleaved, 2*b.size, 2*t+1, b.of(b.sum.recent, t, 0))
	}
	b.fused.holds = true
}

// separate takes them back.
func (b *sgdBatch) separate() {
	if b.fused == nil || !b.fused.holds {
		return
	}
	for t := range b.size {
		kernel.Lane(b.of(b.v, t, 0), b.fused.interleaved, 2*b.size, 2*t)
		kernel.Lane(b.of(b.sum.recent, t, 0), b.fused.interleaved, 2*b.size, 2*t+1)
	}
	b.fused.holds = false
}

// inSpans draws and plans iterations from+1, …, to, and hands them to walk a few at a time.
func (b *sgdBatch) inSpans(from, to int, walk func(kernel.Steps)) {
	for done := from; done < to; done += fusedSpan {
		steps, count := b.fused.Steps, min(fusedSpan, to-done)
		b.sampler.pick(steps.Rows[:count+kernel.WalkAhead], uint64(done))
		if b.ratesChange() {
			b.planSteps(done+1, count)
		}
		steps.Scales = steps.Scales[:count*kernel.Width]
		walk(steps)
	}
}
