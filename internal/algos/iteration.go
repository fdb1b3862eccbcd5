package algos

import (
	"maps"
	"math"
	"slices"
	"sync"

	"richex/internal/algos/formula"
	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// An iteration runs a formula on a problem, eight trajectories to a panel.
type iteration struct {
	*formula.Formula
	// inRowSpace lets it step in α, where x = Aᵀα, if that is faster. It is right only for a linear formula.
	inRowSpace bool
	l1InGrad   bool
}

// method describes what follows from the formula alone.
func (it iteration) method() *Method {
	m := &Method{Start: it.start, Memory: it.memory}
	m.Keys = []string{"average"}
	if it.Reads("step") {
		m.Keys = append(m.Keys, "step")
	}
	m.L1 = it.Reads("prox") || it.Reads("l1")
	m.Set = it.Reads("prox") || it.Reads("vertex")
	m.NeedsSet = it.Reads("vertex")
	return m
}

func (it iteration) memory(p *problems.Problem, run *config.Run, trajectories int) Memory {
	lasting, temporary := it.Vectors()
	width := kernel.WidthFor(trajectories)
	lanes := (trajectories + width - 1) / width * width
	memory := Memory{Own: vectorBytes(p, lanes*(lasting+sumVectors(run))), Workspace: vectorBytes(p, width*temporary)}
	if run.Batch > 0 {
		memory.Own += drawBytes(p, run, trajectories)
	} else {
		memory.Own += float64(lanes/width) * p.RowScreenBytes(width)
		memory.Shared = gramBytes(p, it.inRowSpace)
		if always := math.Inf(1); it.inRowSpace && p.RowGramPays(always) && mayDrift(p, math.MaxInt) {
			memory.Own += 16 * float64(len(p.B)*len(p.B)) // the factor and the relations of findDependence
		}
	}
	return memory
}

func (it iteration) start(env *Env, job Job) (batches []Batch, err error) {
	run := job.Run
	opts := problems.OracleOptions{
		Smoothing: problems.SmoothingNamed(run.Smoothing),
		SkipL1:    run.Smoothing == "" && !it.l1InGrad,
	}
	if run.Batch == 0 {
		env.useGram(&opts, len(job.Trajectories), it.inRowSpace)
	}
	var dependent dependence
	if opts.RowGram != nil && mayDrift(env.Problem, env.Config.Iterations) {
		if found, ok := findDependence(env, opts.RowGram); ok {
			dependent = found
		} else {
			opts.RowGram = nil
		}
	}
	var spare [kernel.Width + 1]sync.Pool // by width
	for group := range slices.Chunk(job.Trajectories, kernel.Width) {
		opts.Width = kernel.WidthFor(len(group))
		for members := range slices.Chunk(group, opts.Width) {
			if err := env.Context.Err(); err != nil {
				return nil, err
			}
			stepper := it.newStepper(env, run, opts, dependent, members, &spare[opts.Width])
			batch := newLockstep(stepper, len(members), opts.Width, run.Average)
			if opts.RowGram != nil {
				batches = append(batches, rowSpaceBatch{batch, env.Problem})
			} else {
				batches = append(batches, batch)
			}
		}
	}
	return batches, nil
}

func (it iteration) newStepper(
	env *Env, run *config.Run, opts problems.OracleOptions, dependent dependence, members []Trajectory, spare *sync.Pool,
) stepper {
	p, lanes := env.Problem, make([]Trajectory, kernel.Width)
	given := map[string]kernel.Lanes{}
	for t := range lanes {
		lanes[t] = members[min(t, len(members)-1)] // spare lanes repeat the last
		opts.Lambda[t] = lanes[t].Lambda
		for name, value := range it.given(env, run, lanes[t]) {
			values := given[name]
			values[t] = value
			given[name] = values
		}
	}
	if opts.RowGram == nil && run.Batch == 0 {
		opts.Screen = p.NewRowScreen(opts.Width)
	}
	calls := &formulaCalls{problem: p, oracle: p.NewOracle(opts), dependent: dependent}
	if opts.SkipL1 || p.Set() != nil {
		calls.proximal = p.Penalty != nil
	}
	if run.Batch > 0 {
		calls.sampler = newSampler(p, run, lanes[:opts.Width])
		calls.draws = problems.Draws{
			Groups: calls.sampler.groups, Slopes: carve[float64](p.Scores() * run.Batch * kernel.Width)[0],
		}
	}

	start := p.Start()
	if opts.RowGram != nil {
		start = make([]float64, p.Scores()*len(p.B))
	}
	panel := make([]float64, len(start)*opts.Width)
	for t := range opts.Width {
		kernel.SetLane(panel, opts.Width, t, start)
	}
	return formulaStepper{it.NewMachine(env.Pool, calls, opts.Width, panel, given, spare), opts.Screen}
}

// given holds the scalars that a trajectory's formula reads.
func (it iteration) given(env *Env, run *config.Run, t Trajectory) map[string]float64 {
	p := env.Problem
	given := map[string]float64{"step": t.Step, "n": float64(len(p.B)), "l1": p.L1(), "l2": p.L2}
	for _, unit := range []string{config.UnitL, config.UnitR2} {
		if it.Reads(unit) { // L takes time to find
			given[unit] = env.Constant(unit, run.Smoothing, t.Lambda)
		}
	}
	maps.Copy(given, t.Params)
	return given
}

type formulaStepper struct {
	*formula.Machine
	screen *problems.RowScreen
}

func (s formulaStepper) step(_ *parallel.Pool, k int) { s.Step(k) }
func (s formulaStepper) current() []float64           { return s.X() }
func (s formulaStepper) state() [][]float64           { return append(s.State(), s.screen.State()...) }
func (s formulaStepper) rowsRead(t, _ int) float64    { return s.RowsRead(t) }

// formulaCalls is the problem as a formula sees it.
type formulaCalls struct {
	problem  *problems.Problem
	oracle   *problems.Oracle
	proximal bool     // else prox does nothing
	sampler  *sampler // nil if grad reads all rows
	draws    problems.Draws

	dependent dependence // among the rows, if it steps in their space

	_ [128]byte // keeps the next one off the cache lines that this one writes
}

func (c *formulaCalls) Gradient(pool *parallel.Pool, g, y, scratch []float64, k int, full bool) (rows int) {
	if full || c.sampler == nil {
		c.oracle.Gradient(pool, g, y, scratch)
		c.dependent.fold(g, c.oracle.Width, scratch)
		return len(c.problem.B)
	}
	c.draws.Rows, c.draws.Targets = c.sampler.draw(max(k, 1)) // the start sees the first iteration's rows
	c.oracle.SampledGradient(g, y, scratch, &c.draws)
	return c.sampler.batch
}

func (c *formulaCalls) Values(pool *parallel.Pool, y []float64) (values kernel.Lanes, rows int) {
	copy(values[:], c.problem.Values(pool, c.oracle.Width, y))
	return values, len(c.problem.B)
}

func (c *formulaCalls) Prox(y []float64, step *kernel.Lanes, scratch []float64) {
	if c.proximal {
		c.problem.Prox(y, c.oracle.Width, step, scratch)
	}
}

func (c *formulaCalls) Vertex(g, scratch []float64) {
	width := c.oracle.Width
	point := scratch[:len(g)/width]
	for t := range width {
		kernel.Lane(point, g, width, t)
		c.problem.Set().Vertex(point, point)
		kernel.SetLane(g, width, t, point)
	}
}
