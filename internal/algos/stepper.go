package algos

import (
	"context"
	"math"

	"richex/internal/config"
	"richex/internal/formula"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// A machineStepper is the machine of a formula that does not call the problem, so its cost is not known.
type machineStepper struct{ *formula.Machine }

func (s machineStepper) step(_ *parallel.Pool, k int) error {
	if fault := s.Step(k); fault != nil {
		return StepFault{fault}
	}
	return nil
}

func (s machineStepper) current() []float64      { return s.X() }
func (s machineStepper) state() [][]float64      { return s.State() }
func (machineStepper) rowsRead(_, _ int) float64 { return math.NaN() }

// A formulaStepper is any formula's machine for one panel, or for one trajectory.
type formulaStepper struct {
	machineStepper
	calls *formulaCalls
	size  int // how many of the lanes are not spare

	// What it was made from, so that it can be run again to find a fault.
	env       *Env
	run       *config.Run
	program   *formula.Program
	opts      problems.OracleOptions
	dependent dependence
	lanes     [kernel.Width]Trajectory
	start     formula.Launch

	uncounted bool // its calls to the problem are not its cost: it reads the data itself, or makes none
}

// prepare gives each lane a trajectory and its inputs. Spare lanes repeat the last.
func (s *formulaStepper) prepare(members []Trajectory, x0 []float64, inputs map[string]bool) {
	s.size = len(members)
	s.opts.Width, s.opts.SharedRows = kernel.WidthFor(len(members)), true
	s.start = formula.Launch{X0: x0, Inputs: map[string][]float64{}}
	for t := range s.lanes {
		s.lanes[t] = members[min(t, len(members)-1)]
		s.opts.Lambda[t], s.start.Streams[t] = s.lanes[t].Lambda, s.lanes[t].Stream
		s.opts.SharedRows = s.opts.SharedRows && s.lanes[t].Stream == members[0].Stream
	}
	for name := range inputs {
		for _, trajectory := range s.lanes {
			s.start.Inputs[name] = append(s.start.Inputs[name], input(name, s.env, s.run, trajectory))
		}
	}
}

func (s *formulaStepper) launch() (fault *formula.Error) {
	start := s.start
	s.calls = s.newCalls()
	start.Problem = s.calls
	s.Machine, fault = s.program.NewMachine(s.env.Pool, start)
	return fault
}

func (s *formulaStepper) newCalls() *formulaCalls {
	p, linear, opts := s.env.Objective, s.env.Linear, s.opts
	if linear != nil && opts.RowGram == nil && opts.Batch == 0 {
		opts.Screen = linear.NewRowScreen(opts.Width)
	}
	c := &formulaCalls{
		problem: p, oracle: p.NewOracle(opts), width: opts.Width, screen: opts.Screen, dependent: s.dependent,
		proximal: p.Set() != nil || opts.SkipL1 && p.L1() > 0,
	}
	if opts.Batch > 0 {
		c.sampler = newSampler(s.env.Data.A, s.env.Data.B, s.run, s.lanes[:opts.Width])
		c.draws = problems.Draws{Groups: c.sampler.groups, Slopes: carve[float64](s.env.scores() * opts.Batch * kernel.Width)[0]}
	}
	return c
}

func (s *formulaStepper) state() [][]float64 { return append(s.State(), s.calls.screen.State()...) }

func (s *formulaStepper) rowsRead(t, _ int) float64 {
	if s.uncounted {
		return math.NaN()
	}
	return s.RowsRead(t)
}

// Faults runs the panel again from its start, with every operation watched. Steps need no watch otherwise.
func (s *formulaStepper) Faults(ctx context.Context, pool *parallel.Pool, wanted []int, k int) []*Fault {
	start := s.start
	start.Problem = s.newCalls()
	m, tracer := s.program.NewTracer(pool, start)
	m.Begin(pool)
	defer m.End()
	faults, found := make([]*Fault, len(wanted)), make([]bool, len(wanted))
	for done, left := 0, len(wanted); ctx.Err() == nil; done++ {
		for i, t := range wanted {
			if origin := tracer.OfX(t); origin != nil && !found[i] {
				faults[i], found[i], left = FaultOf(origin, s.env.Objective), true, left-1
			}
		}
		if left == 0 || done == k || m.Step(done+1) != nil {
			break
		}
	}
	return faults
}

// formulaCalls is the problem as a formula sees it.
type formulaCalls struct {
	problem  problems.Objective
	oracle   problems.Oracle
	width    int
	proximal bool     // else prox does nothing
	sampler  *sampler // nil if grad reads all rows
	draws    problems.Draws

	screen    *problems.RowScreen // or nil
	dependent dependence          // among the rows, if it steps in their space

	_ [128]byte // keeps the next one off the cache lines that this one writes
}

func (c *formulaCalls) Gradient(pool *parallel.Pool, g, y, scratch []float64, k int, full bool) (rows int) {
	if full || c.sampler == nil {
		c.oracle.Gradient(pool, g, y, scratch)
		c.dependent.fold(g, c.width, scratch)
		return c.problem.Rows()
	}
	c.draws.Rows, c.draws.Targets = c.sampler.draw(max(k, 1)) // the start sees the first iteration's rows
	c.oracle.SampledGradient(g, y, scratch, &c.draws)
	return c.sampler.batch
}

func (c *formulaCalls) Values(pool *parallel.Pool, values, y []float64) (rows int) {
	c.oracle.Values(pool, values, y)
	return c.problem.Rows()
}

func (c *formulaCalls) Prox(y []float64, step *kernel.Lanes, scratch []float64) {
	if c.proximal {
		c.problem.Prox(y, c.width, step, scratch)
	}
}

func (c *formulaCalls) Vertex(g, scratch []float64) {
	point := scratch[:len(g)/c.width]
	for t := range c.width {
		kernel.Lane(point, g, c.width, t)
		c.problem.Set().Vertex(point, point)
		kernel.SetLane(g, c.width, t, point)
	}
}
