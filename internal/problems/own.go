package problems

import (
	"math"
	"slices"
	"sync"

	"richex/internal/formula"
	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// An Own is a problem that is written as formulas: f(x) = objective(x) + l1‖x‖₁ + (l2/2)‖x‖², optionally over a set.
// It has an objective, a solution, or both.
type Own struct {
	Solution []float64 // or nil

	objective *formula.Script // or nil
	scope     formula.Scope
	start     []float64
	rows      int
	l2        float64
	penalty   Penalty // or nil

	programs sync.Map // for each formula.Request, a function that compiles it once
}

// HasObjective reports whether there is an f, and not only a solution.
func (p *Own) HasObjective() bool { return p.objective != nil }

// Dim implements Objective.
func (p *Own) Dim() int { return len(p.start) }

// Start implements Objective.
func (p *Own) Start() []float64 { return slices.Clone(p.start) }

// Rows implements Objective.
func (p *Own) Rows() int { return p.rows }

// L1 implements Objective.
func (p *Own) L1() float64 { return weightOf(p.penalty) }

// Set implements Objective.
func (p *Own) Set() Set { return setOf(p.penalty) }

// Prox implements Objective.
func (p *Own) Prox(x []float64, width int, step *kernel.Lanes, scratch []float64) {
	p.penalty.Prox(x, width, step, scratch)
}

func (p *Own) compile(r formula.Request) (*formula.Program, *formula.Error) {
	once, _ := p.programs.LoadOrStore(r, sync.OnceValues(func() (*formula.Program, *formula.Error) {
		return p.objective.Compile(p.scope, p.Dim(), r)
	}))
	return once.(func() (*formula.Program, *formula.Error))()
}

// check refuses an objective whose shapes do not fit, or that is not finite at the start or the solution.
func (p *Own) check() *formula.Error {
	if !p.HasObjective() {
		return nil
	}
	for _, gradient := range []bool{false, true} {
		if _, fault := p.compile(formula.Request{Gradient: gradient, Width: 1}); fault != nil {
			return fault
		}
	}
	if origin := p.Explain(p.start, false); origin != nil {
		origin.Cause = "at the start there is " + origin.Cause + "; set problem.start to a point where the objective is finite"
		return origin.Error
	}
	if p.Solution == nil {
		return nil
	}
	if origin := p.Explain(p.Solution, false); origin != nil {
		origin.Cause = "at the solution there is " + origin.Cause
		return origin.Error
	}
	return nil
}

// Explain says where the objective, or its gradient, stops being finite at x. It is nil if it does not.
func (p *Own) Explain(x []float64, gradient bool) *formula.Origin {
	program, _ := p.compile(formula.Request{Gradient: gradient, Width: 1}) // check has compiled it
	return program.Explain(x)
}

// OracleBytes is the memory of an oracle: that which it holds, and that which it takes while it works.
// It refuses options that the objective does not fit, with which NewOracle must not be called.
func (p *Own) OracleBytes(opts OracleOptions) (held, working float64, fault *formula.Error) {
	if !p.HasObjective() {
		return 0, 0, nil
	}
	for _, r := range requestsOf(opts) {
		program, fault := p.compile(r)
		if fault != nil {
			return 0, 0, fault
		}
		own, borrowed, constants := program.Bytes()
		held, working = held+own, working+borrowed+constants
	}
	return held, working, nil
}

// What an oracle may be asked for: the value, the gradient, and the gradient on a batch.
const (
	valueRequest = iota
	gradientRequest
	batchRequest
	requestKinds
)

func requestsOf(opts OracleOptions) [requestKinds]formula.Request {
	return [...]formula.Request{
		valueRequest:    {Width: opts.Width},
		gradientRequest: {Width: opts.Width, Gradient: true},
		batchRequest:    {Width: opts.Width, Gradient: true, Batch: opts.Batch, SharedRows: opts.Batch > 0 && opts.SharedRows},
	}
}

// Values implements Objective.
func (p *Own) Values(pool *parallel.Pool, width int, x []float64) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(x)/p.Dim())
	if !p.HasObjective() {
		return values
	}
	oracle := p.NewOracle(OracleOptions{Width: width})
	for first := 0; first < len(values); first += width {
		oracle.Values(pool, values[first:][:width], x[first*p.Dim():][:width*p.Dim()])
	}
	return values
}

// An ownOracle adds the penalties to what the objective's functions give. Each is made when it is first needed.
type ownOracle struct {
	p *Own
	penaltyTerms
	requests  [requestKinds]formula.Request
	functions [requestKinds]*formula.Function
}

// NewOracle implements Objective.
func (p *Own) NewOracle(opts OracleOptions) Oracle {
	return &ownOracle{p: p, penaltyTerms: newPenaltyTerms(opts, p.L1(), p.l2), requests: requestsOf(opts)}
}

func (o *ownOracle) function(i int) *formula.Function {
	if o.functions[i] == nil {
		program, _ := o.p.compile(o.requests[i]) // OracleBytes or check has compiled it
		o.functions[i] = program.NewFunction()
	}
	return o.functions[i]
}

func (o *ownOracle) Values(pool *parallel.Pool, values, x []float64) {
	o.function(valueRequest).Call(pool, values, x)
	for t := range values {
		var penalty kernel.Sum
		addPenalty(&penalty, x[t:], len(values), o.p.L1(), o.p.l2)
		values[t] += penalty.Value()
	}
}

func (o *ownOracle) Gradient(pool *parallel.Pool, g, x, scratch []float64) {
	o.function(gradientRequest).Call(pool, g, x)
	o.addPenalties(g, x, scratch)
}

func (o *ownOracle) SampledGradient(g, x, scratch []float64, d *Draws) {
	f, streams := o.function(batchRequest), len(d.Groups)
	rows := f.Rows()
	for i := range o.requests[batchRequest].Batch {
		for s, lanes := range d.Groups {
			if o.requests[batchRequest].SharedRows {
				lanes = 1
			}
			for t := range lanes {
				rows[t] = float64(d.Rows[i*streams+s])
			}
			rows = rows[lanes:]
		}
	}
	f.Call(nil, g, x)
	o.addPenalties(g, x, scratch)
}

func (o *ownOracle) addPenalties(g, x, scratch []float64) {
	if o.l2[0] > 0 {
		kernel.Add(g, &o.l2, x)
	}
	if o.l1[0] > 0 {
		o.smoothing.sign(scratch, &o.sharpness, x)
		kernel.Add(g, &o.l1, scratch)
	}
}

// Smooth returns the function that gives f without its l1 term, and sets g to its gradient. It is for one goroutine.
func (p *Own) Smooth(pool *parallel.Pool) func(g, x []float64) float64 {
	oracle, value := p.NewOracle(OracleOptions{Width: 1, SkipL1: true}).(*ownOracle), []float64{0}
	return func(g, x []float64) float64 {
		oracle.Gradient(pool, g, x, nil)
		oracle.function(valueRequest).Call(pool, value, x)
		return value[0] + p.l2/2*kernel.Dot(x, x)
	}
}

// Work is about how many numbers one gradient reads.
func (p *Own) Work() float64 {
	held, working, _ := p.OracleBytes(OracleOptions{Width: 1}) // check has compiled it
	return (held+working)/8 + float64(p.scope["A"].Entries())
}
