package algos

// The Frank-Wolfe method (Frank and Wolfe, 1956): x_k = (1 − ρ_k)·x_{k−1} + ρ_k·v,
// where v minimises ⟨∇f(x_{k−1}), v⟩ over the set.

import (
	"math"

	"richex/internal/config"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

var frankWolfe = &Method{
	Method: config.Method{
		Name: "frank-wolfe", Keys: []string{"step", "average"}, Set: true, NeedsSet: true,
		StepRules:   []string{"1/k", "2/(k+1)", "line-search"},
		DefaultStep: func(*config.Run, config.Problem) config.Step { return config.Step{Rule: "1/k"} },
	},
	Start: startFrankWolfe, KeepsZeros: true,
	Memory: func(env *Env, job Job, _ int) (Memory, error) {
		p := env.Linear
		scores := float64(p.Scores() * len(p.B))
		return Memory{Own: vectorBytes(p, 10+sumVectors(job.Run)), Shared: Shared{"Aᵀ", float64(p.A.Bytes()) + 64*scores}}, nil
	},
	Rate: frankWolfeRate,
	Formula: func(run *config.Run) string {
		return "rho = " + run.Step[0].Rule + "\nx = (1 - rho)*x + rho*vertex(grad(x))"
	},
}

// frankWolfeRate is for a polytope. The iterates zigzag inside the optimal face, so extrapolation gains in the gap alone.
func frankWolfeRate(r Regime) Rate {
	harmonic := r.StepRule == "1/k" && r.Order <= 1
	switch {
	case r.Average || r.AgainstKnob:
	case harmonic && r.Quantity == "distance":
		return exactly(-1)
	case harmonic && r.Quantity == "gap":
		return exactly(-(r.Order + 1))
	case r.StepRule == "2/(k+1)" && r.Order == 0 && r.Quantity == "gap":
		return exactly(-2)
	}
	return Rate{}
}

// The margins A·x follow the same recursion as x, so that no step has to form them.
type frankWolfeStepper struct {
	problem               *problems.Linear
	rule                  string
	screen                *screen // if the vertices lie on the axes
	x, margins            []float64
	vertex, vertexMargins []float64
	slopes                []float64
}

func startFrankWolfe(env *Env, job Job) ([]Batch, error) {
	p, n, run := env.Linear, env.Linear.Scores()*len(env.Linear.B), job.Run
	s := &frankWolfeStepper{
		problem: p, rule: run.Step[0].Rule, x: p.Start(), vertex: kernel.Make(p.Dim()),
		margins: kernel.Make(n), vertexMargins: kernel.Make(n), slopes: kernel.Make(n),
	}
	p.Stack().Mul(env.Pool, s.margins, s.x)
	if set, ok := p.Set().(problems.AxisSet); ok {
		s.screen = newScreen(env.transposed(), p.Scores(), set, p.L2)
	}
	return []Batch{newLockstep(s, 1, 1, run.Averages())}, nil
}

func (s *frankWolfeStepper) current() []float64 { return s.x }
func (s *frankWolfeStepper) state() [][]float64 { return [][]float64{s.x, s.margins} }

func (s *frankWolfeStepper) rowsRead(_, k int) float64 { return float64(k) * float64(len(s.problem.B)) }

func (s *frankWolfeStepper) step(pool *parallel.Pool, k int) error {
	s.problem.Loss.Slopes(s.slopes, s.margins, s.problem.B)
	s.findVertex(pool)
	var rho float64
	switch s.rule {
	case "1/k":
		rho = 1 / float64(k)
	case "2/(k+1)":
		rho = 2 / float64(k+1)
	default:
		rho = s.lineSearch()
	}
	stay, move := kernel.Splat(1-rho), kernel.Splat(rho)
	kernel.Combine(s.x, stay, s.x, move, s.vertex)
	kernel.Combine(s.margins, stay, s.margins, move, s.vertexMargins)
	return nil
}

func (s *frankWolfeStepper) findVertex(pool *parallel.Pool) {
	p := s.problem
	if s.screen != nil {
		j, reach := s.screen.best(pool, s.slopes, s.x)
		clear(s.vertex)
		clear(s.vertexMargins)
		s.vertex[j] = reach
		d, n := s.screen.columns.Dims()
		s.screen.columns.AddRow(s.vertexMargins[j/d*n:], reach, j%d)
		return
	}
	g := s.vertex
	p.Stack().MulTransposed(pool, g, s.slopes)
	kernel.Combine(g, kernel.Splat(1/float64(len(p.B))), g, kernel.Splat(p.L2), s.x)
	p.Set().Vertex(s.vertex, g)
	p.Stack().Mul(pool, s.vertexMargins, s.vertex)
}

// lineSearch finds the ρ in [0, 1] where f stops falling, by false position with the Illinois rule.
func (s *frankWolfeStepper) lineSearch() float64 {
	const maxTries, flatShare = 50, 1e-10 // of the slope at ρ = 0
	low, high := 0.0, 1.0
	atLow, atHigh := s.derivative(low), s.derivative(high)
	if !(atLow < 0) {
		return low
	}
	if atHigh <= 0 {
		return high
	}
	rho, flat, lastSign := low, -flatShare*atLow, 0.0
	for range maxTries {
		rho = low + (high-low)*atLow/(atLow-atHigh)
		at := s.derivative(rho)
		if math.Abs(at) <= flat || rho <= low || rho >= high {
			break
		}
		if at*lastSign > 0 { // the same end moves again: draw the other one in
			atLow, atHigh = atLow/2, atHigh/2
		}
		lastSign = at
		if at < 0 {
			low, atLow = rho, at
		} else {
			high, atHigh = rho, at
		}
	}
	return rho
}

// derivative is that of f((1 − ρ)·x + ρ·v) in ρ. It overwrites slopes.
func (s *frankWolfeStepper) derivative(rho float64) float64 {
	p := s.problem
	kernel.Combine(s.slopes, kernel.Splat(1-rho), s.margins, kernel.Splat(rho), s.vertexMargins)
	p.Loss.Slopes(s.slopes, s.slopes, p.B)
	loss := (kernel.Dot(s.slopes, s.vertexMargins) - kernel.Dot(s.slopes, s.margins)) / float64(len(p.B))
	xv := kernel.Dot(s.x, s.vertex)
	return loss + p.L2*((1-rho)*(xv-kernel.Dot(s.x, s.x))+rho*(kernel.Dot(s.vertex, s.vertex)-xv))
}
