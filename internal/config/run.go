package config

import (
	"maps"
	"slices"

	"richex/internal/extrap"
)

// Run is one source of iterates with its settings. It has exactly one of Method, Update, Command and Iterates.
type Run struct {
	Name        string       `yaml:"name" doc:"Its name in tables and figures. Default: the method's."`
	Method      string       `yaml:"method,omitempty" is:"short" oneof:"methods" doc:"A built-in optimiser."`
	Start       Formula      `yaml:"start,omitempty" is:"methodical" doc:"Lines that run once, before those of update."`
	Update      Formula      `yaml:"update,omitempty" doc:"Your own method: lines such as x = x - step*grad(x), which run in order for each k."`
	Command     []string     `yaml:"command,omitempty,flow" doc:"Your own program and its arguments. It is run without a shell."`
	Depends     []string     `yaml:"depends,omitempty,flow" doc:"The files, folders or patterns that decide the program's results, relative to workdir. Without it the program is never reused."`
	Iterates    string       `yaml:"iterates,omitempty" is:"file" doc:"A file of saved iterates, one a row."`
	At          []int        `yaml:"at,omitempty,flow" is:"methodical" range:"[0,1e12]" doc:"The iteration of each row of iterates. Default: 1, 2, ..."`
	Seconds     string       `yaml:"seconds,omitempty" is:"methodical file" doc:"A file with the time of each row of iterates."`
	Params      Params       `yaml:"params,omitempty,flow" is:"methodical" doc:"The method's own constants. One may be a list or a grid."`
	Step        Steps        `yaml:"step" is:"methodical" doc:"A number, c/L, c/R2, c/Lmax, one of those over sqrt(k), or a rule of the method; or a list or grid of steps."`
	Average     Average      `yaml:"average" is:"methodical" doc:"true replaces the iterates by their running mean, and tail by that of their later half."`
	Smoothing   string       `yaml:"smoothing,omitempty" is:"methodical" oneof:"smoothings" doc:"Smooths the l1 term and a non-smooth loss. Needs lambda."`
	Lambda      Lambdas      `yaml:"lambda,omitempty" is:"methodical" doc:"The smoothing or ridge parameter: a number, a list or a grid. auto lowers it as the run goes."`
	Schedule    float64      `yaml:"schedule" is:"methodical" default:"1" range:"(0,1e100]" doc:"c in the practical schedule lambda = c k^(-2/(m+2))."`
	Batch       int          `yaml:"batch,omitempty" is:"methodical" range:"[1,1e7]" doc:"Rows drawn for each step. Default: 1 for sgd and svrg; otherwise every step reads all rows."`
	Sampling    string       `yaml:"sampling" is:"methodical" default:"shared" oneof:"shared independent reshuffle cyclic" doc:"Whether trajectories draw the same rows or their own; or take the rows in a new order at each pass, or in file order."`
	Extrapolate *Extrapolate `yaml:"extrapolate,omitempty,flow" doc:"The estimates to form besides the plain one."`

	GradientsPerStep string `yaml:"gradients_per_step,omitempty" doc:"The rows that one step of your own method reads: a number, or n for all."`

	unread      []string // keys that have no effect on this run
	random      bool     // its repeats differ
	defaultStep bool     // it lies beside results, and gave none
	direct      bool     // it does not iterate
}

// The kinds of run that are not a named method. Each is also the key that makes it.
const (
	KindUpdate   = "update"
	KindCommand  = "command"
	KindIterates = "iterates"
)

// kinds lists what the run says it is. A sound run is one thing.
func (run *Run) kinds() (kinds []string) {
	for _, kind := range []struct {
		name  string
		given bool
	}{
		{run.Method, run.Method != ""},
		{KindUpdate, run.Update != ""},
		{KindCommand, len(run.Command) > 0},
		{KindIterates, run.Iterates != ""},
	} {
		if kind.given {
			kinds = append(kinds, kind.name)
		}
	}
	return kinds
}

// Kind is the name of the run's method, or one of the kinds above.
func (run *Run) Kind() string { return append(run.kinds(), "")[0] }

// allRows is the gradients_per_step of a step that reads all the data.
const allRows = "n"

// RowsPerStep is gradients_per_step on data of n rows, or 0 if the run does not say.
func (run *Run) RowsPerStep(n int) float64 {
	if run.GradientsPerStep == allRows {
		return float64(n)
	}
	rows, _ := parseNumber(run.GradientsPerStep) // it has been checked
	return rows
}

// What a run can vary and extrapolate over, besides its params.
const (
	OverIterations = "iterations"
	OverStep       = "step"
	OverLambda     = "lambda"
)

// Over is what the run extrapolates over, or "".
func (run *Run) Over() string {
	if run.Extrapolate == nil {
		return ""
	}
	return run.Extrapolate.Over
}

// varied names the keys that have several values. A sound run has at most one.
func (run *Run) varied() (names []string) {
	if len(run.Step) > 1 {
		names = append(names, OverStep)
	}
	if len(run.Lambda) > 1 {
		names = append(names, OverLambda)
	}
	for _, name := range run.Params.Names() {
		if len(run.Params[name]) > 1 {
			names = append(names, name)
		}
	}
	return names
}

// Knob names the parameter that tells the run's trajectories apart: the one that it varies or
// extrapolates over, or else λ, or else a constant step. It is "" if there is none.
func (run *Run) Knob() string {
	switch varied, over := run.varied(), run.Over(); {
	case run.Continues():
		return ""
	case len(varied) > 0:
		return varied[0]
	case over != "" && over != OverIterations:
		return over
	case len(run.Lambda) > 0:
		return OverLambda
	case run.hasConstantStep():
		return OverStep
	}
	return ""
}

func (run *Run) hasConstantStep() bool {
	return len(run.Step) > 0 && run.Step[0].Rule == "" && !run.Step[0].Decays
}

// Continues reports whether the run has `lambda: auto`.
func (run *Run) Continues() bool { return slices.Equal(run.Lambda, autoLambda) }

// Orders are those of the run's extrapolation, if it has any.
func (run *Run) Orders() []int {
	if run.Extrapolate == nil {
		return nil
	}
	return run.Extrapolate.Orders
}

// Multiples are the factors of the knob at which an order is evaluated. Over iterations there is only 1.
func (run *Run) Multiples(order int) []float64 {
	if over := run.Over(); over == "" || over == OverIterations {
		return []float64{1}
	}
	return extrap.Multiples(order, run.Extrapolate.Nodes == "doubling")
}

// PilotMultiples are the factors of the knob at which `exponent: auto` tries it.
var PilotMultiples = []float64{0.5, 1, 2, 4}

// LargestStepMultiple is the most by which any of the run's trajectories multiplies a listed step.
func (run *Run) LargestStepMultiple() float64 {
	if run.Over() != OverStep {
		return 1
	}
	multiples := run.Multiples(slices.Max(run.Extrapolate.Orders))
	if run.Extrapolate.Exponent == Auto {
		multiples = append(multiples, PilotMultiples...)
	}
	return slices.Max(multiples)
}

// Average says which of a run's iterates are averaged.
type Average int

// The kinds of Average.
const (
	NoAverage   Average = iota
	FullAverage         // x₀, …, x_{k−1}
	TailAverage         // x_{⌊k/2⌋}, …, x_{k−1}
)

// Averages reports whether the run's sequence is a mean of its iterates.
func (run *Run) Averages() bool { return run.Average != NoAverage }

// A Formula is lines of assignments.
type Formula string

// Params are a method's own constants. Their names are case-sensitive.
type Params map[string]Numbers

// Names lists the params in order.
func (p Params) Names() []string { return slices.Sorted(maps.Keys(p)) }

// Numbers is the values that a number, a list or {from, to, points} stands for. Listed ones may have any sign.
type Numbers []float64

// Lambdas is positive Numbers, or auto.
type Lambdas []float64

// autoLambda stands for auto, as no λ can be 0.
var autoLambda = Lambdas{0}

// Steps is the values that a step, a list of them or {from, to, points} stands for.
type Steps []Step

// Step is Factor/Unit, divided by √k if Decays; or else a named Rule.
type Step struct {
	Factor float64
	Unit   string // "", or one of those below
	Decays bool   // written over sqrt(k)
	Rule   string // one of the method's StepRules
}

// The units of a step.
const (
	UnitL    = "L"    // the smoothness of f
	UnitR2   = "R2"   // the rows' mean squared norm
	UnitLmax = "Lmax" // the smoothness of the worst row's term
	UnitAuto = "auto" // R2, or more if the l2 term needs a smaller step
)

// Extrapolate says which estimates are formed besides the plain one.
type Extrapolate struct {
	Over         string   `yaml:"over" is:"short" doc:"The knob: iterations, step, lambda or one of params. Default: lambda if the run has one, or else iterations."`
	Orders       Orders   `yaml:"orders" default:"1" doc:"How many terms of the error to cancel: each from 1 to 12."`
	Exponent     Exponent `yaml:"exponent" default:"1" doc:"The power of the knob in the error's first term, or auto."`
	ExponentStep Exponent `yaml:"exponent_step" doc:"What each further term adds to that power. Default: exponent."`
	Nodes        string   `yaml:"nodes,omitempty" oneof:"multiples doubling" doc:"Except over iterations: 1, 2, 3, ... (the default) or 1, 2, 4, ... times the value."`
	With         []string `yaml:"with" default:"richardson" oneof:"estimators" doc:"The estimators. Except over iterations, only richardson."`
}

// Orders increase, each from 1 to extrap.MaxOrder.
type Orders []int

// Exponent is a positive power of the knob, or Auto.
type Exponent float64

// Auto asks for the exponent to be found from the iterates.
const Auto Exponent = 0
