package algos

import (
	"slices"

	"richex/internal/config"
	"richex/internal/kernel"
	"richex/internal/parallel"
	"richex/internal/problems"
)

// A descent is what the gradient methods share: the iterate, and a step down from a point.
type descent struct {
	problem  *problems.Problem
	oracle   *problems.Oracle
	width    int
	gamma    kernel.Lanes
	proximal bool // an l1 term is met by a proximal step, not by its derivative
	x, next  []float64
	scratch  []float64
}

// startDescents is Method.Start for a method built on a descent.
func startDescents(wrap func(*descent) stepper) func(*Env, *config.Run, []Trajectory) []Batch {
	return func(env *Env, run *config.Run, trajectories []Trajectory) (batches []Batch) {
		quadratic := env.quadraticFor(len(trajectories))
		for group := range slices.Chunk(trajectories, kernel.Width) {
			width := kernel.WidthFor(len(group))
			for members := range slices.Chunk(group, width) {
				d := newDescent(env.Problem, quadratic, problems.SmoothingNamed(run.Smoothing), members, width)
				batches = append(batches, newLockstep(wrap(d), len(members), width, run.Average))
			}
		}
		return batches
	}
}

func newDescent(p *problems.Problem, q *problems.Quadratic, s *problems.Smoothing, members []Trajectory, width int) *descent {
	d := &descent{problem: p, width: width, proximal: s == nil}
	var lambda kernel.Lanes
	for t := range kernel.Width {
		member := members[min(t, len(members)-1)] // spare lanes repeat the last
		d.gamma[t], lambda[t] = member.Step, member.Lambda
	}
	d.oracle = p.NewOracle(width, q, s, &lambda)
	start := p.Start()
	d.x, d.next, d.scratch = kernel.Make(len(start)*width), kernel.Make(len(start)*width), kernel.Make(len(start)*width)
	for t := range width {
		kernel.SetLane(d.x, width, t, start)
	}
	return d
}

// descend sets next to a step of length decay·γ from a point, then applies the l1 term's prox or the projection.
func (d *descent) descend(pool *parallel.Pool, from []float64, decay float64) {
	l1 := d.problem.L1
	d.oracle.Gradient(pool, d.next, from)
	if l1 > 0 && !d.proximal {
		d.oracle.Signs(d.scratch, from)
		kernel.Add(d.next, kernel.Splat(l1), d.scratch)
	}
	kernel.Combine(d.next, kernel.Scaled(-decay, &d.gamma), d.next, kernel.One, from)
	if l1 > 0 && d.proximal {
		softThreshold(d.next, d.scratch, kernel.Scaled(decay*l1, &d.gamma))
	}
	if set := d.problem.Set; set != nil {
		point := d.scratch[:len(d.next)/d.width]
		for t := range d.width {
			kernel.Lane(point, d.next, d.width, t)
			set.Project(point)
			kernel.SetLane(d.next, d.width, t, point)
		}
	}
}

// accept makes next the iterate.
func (d *descent) accept() { d.x, d.next = d.next, d.x }

func (d *descent) current() []float64 { return d.x }
func (d *descent) state() [][]float64 { return [][]float64{d.x} }

// softThreshold is the prox of level·‖x‖₁: x − clip(x, −level, level).
func softThreshold(x, scratch []float64, level *kernel.Lanes) {
	kernel.Clip(scratch[:len(x)], kernel.One, x, kernel.Scaled(-1, level), level)
	kernel.Add(x, kernel.MinusOne, scratch)
}
