// Package config turns YAML into a checked, complete description of an experiment.
package config

// Config is an experiment with its defaults filled in.
type Config struct {
	Title        string
	Seed         int64
	Repeats      int
	Iterations   int
	Checkpoints  Checkpoints
	SaveIterates bool
	Data         Data
	Problem      Problem
	Runs         []Run
	Expect       []Claim
}

// Checkpoints is a number of geometrically spaced iterations, or a list of them.
type Checkpoints struct {
	Count int
	List  []int
}

// Data says where the rows come from and how they are prepared. Paths are ready to open.
type Data struct {
	File         string
	Target       string // a name or a 1-based number; "" is the last column
	Positive     string
	Ignore       []string
	Missing      string // refuse or drop
	Scale        string // none, standard or max-abs
	BiasColumn   bool
	TestFraction float64
	TestFile     string
	Synthetic    *Synthetic
}

// Synthetic describes generated data.
type Synthetic struct {
	Samples, Features int
	Nonzeros          int
	Decay             float64
	Signal            float64
	SignalDecay       float64
	Noise             float64
}

// Problem is the objective.
type Problem struct {
	Loss       string
	L1, L2     float64
	Constraint *Constraint
}

// Constraint is the feasible set.
type Constraint struct {
	Set    string
	Radius float64
}

// Run is one method with its settings.
type Run struct {
	Name        string
	Method      string
	Step        Steps
	Average     bool
	Smoothing   string
	Lambda      Grid
	Schedule    float64 // c in the practical schedule λ = c·k^(−2/(m+2))
	Batch       int
	Sampling    string // shared, independent or cyclic
	Extrapolate *Extrapolate
}

// Grid is the values that a number, a list or {from, to, points} stands for.
type Grid []float64

// Steps is the values that a step, a list of them or {from, to, points} stands for.
type Steps []Step

// Step is Factor/Unit, divided by √k if Decays; or else a named Rule.
type Step struct {
	Factor float64
	Unit   string // "", "L" or "R2"
	Decays bool   // written c/sqrt(k), c/L/sqrt(k) or c/R2/sqrt(k)
	Rule   string // one of the method's StepRules
}

// Extrapolate says which estimates are formed besides the plain one.
type Extrapolate struct {
	Over         string // iterations, step or lambda
	Orders       []int  // increasing, each from 1 to 12
	Exponent     Exponent
	ExponentStep Exponent // auto if Exponent is and no value is given
	Nodes        string   // multiples or doubling
	With         []string
}

// Exponent is a positive power of the knob, or Auto.
type Exponent float64

// Auto asks for the exponent to be found from the iterates.
const Auto Exponent = 0

// Claim is a statement about the curves that `richex check` tests.
type Claim struct {
	Claim           string
	Theory          string // what theory predicts, as text for the table
	Measure         string // slope, final, lowest, highest or median
	Of              Curve
	Against         *Curve // if set, the measure is of Of relative to it
	X               string // k, gradients or parameter
	Y               string // gap, distance, violation, test_loss, test_accuracy, bias, variance or risk
	From, To        *float64
	AtLeast, AtMost *float64
}

// Curve selects rows of the results.
type Curve struct {
	Run       string
	Estimator string // plain if Order is 0, else richardson
	Order     int
	Parameter string // "", best, schedule or a number
}
