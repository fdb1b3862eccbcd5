// Package algos holds the sources of iterates: built-in methods, users' formulas, programs and files.
// A source only steps. The experiment decides when to look, and measures.
package algos

import (
	"context"
	"errors"
	"slices"

	"richex/internal/config"
	"richex/internal/system/parallel"
)

// Methods lists the methods that a config can name.
var Methods = append(baselines(), frankWolfe, sgd, ridge)

// Named returns the method of that name, or nil.
func Named(name string) *Method {
	if i := slices.IndexFunc(Methods, func(m *Method) bool { return m.Name == name }); i >= 0 {
		return Methods[i]
	}
	return nil
}

// Of returns a run's source of iterates, or says what is wrong with the run.
func Of(cfg *config.Config, run *config.Run) (*Method, *config.Flaw) {
	if run.Continues() {
		return continuation, nil
	}
	switch run.Kind() {
	case config.KindUpdate:
		return ownFormula(cfg, run)
	case config.KindCommand:
		return command, nil
	case config.KindIterates:
		return savedIterates, nil
	}
	m := Named(run.Method)
	if cfg.Problem.IsOwn() && m.Formula != nil {
		return m.asFormula(m.Formula(run)), nil
	}
	return m, nil
}

// A Method says which keys and problems it takes, and how it starts. It has either Start or Solve.
type Method struct {
	config.Method
	// Start sets the job's trajectories at x₀, cut in order into batches.
	Start func(env *Env, job Job) ([]Batch, error)
	// Solve gives the trajectories' points at once. Such a run has no k.
	Solve func(env *Env, job Job) (*Solutions, error)
	// Memory is what so many repeats of the job take. It refuses a run that does not fit the problem's shapes.
	Memory func(env *Env, job Job, repeats int) (Memory, error)
	// KeepsZeros says that the weight of an empty column stays at 0, and affects no other.
	KeepsZeros bool

	// The rest may be nil.

	// Rate is what theory says of the method's error.
	Rate func(Regime) Rate
	// Formula is the same method as an update, if Start needs a linear model. Any other problem gets that.
	Formula func(run *config.Run) string
	// Available lists the only iterations that the source can give, in order, with notes for the user.
	Available func(env *Env, run *config.Run) (iterations []int, notes []string, err error)
}

// Memory is in bytes.
type Memory struct {
	Own       float64
	Shared    Shared
	Workspace float64 // for each worker that is stepping
}

// Shared is memory that is made once for all the runs that name it, such as a Gram matrix.
type Shared struct {
	Name  string
	Bytes float64
}

// A Job is the trajectories of one run.
type Job struct {
	Run          *config.Run
	Trajectories []Trajectory
	Stops        []int // the iterations at which their points will be read, increasing
}

// A Trajectory is what tells apart the members of a batch.
type Trajectory struct {
	Step, Lambda float64
	Params       map[string]float64
	Order        int    // of continuation, which extrapolates as it goes
	Stream       uint64 // trajectories with the same stream draw the same rows and numbers
}

// A Batch is trajectories that advance together. If it holds more than memory, it is an io.Closer too.
type Batch interface {
	// Size is the number of trajectories.
	Size() int
	// Advance does iterations from+1, …, to. How a range is cut into calls does not change the result.
	// After ErrNotYet it is called again with the same range. Any other error fails the run.
	Advance(ctx context.Context, pool *parallel.Pool, from, to int) error
	// Iterate sets dst to trajectory t's current iterate.
	Iterate(dst []float64, t int)
	// RowsRead is trajectory t's cost after k iterations: the rows of the data that it has read, or NaN if that is not known.
	RowsRead(t, k int) float64
}

// ErrNotYet means that a batch is still waiting for its iterates.
var ErrNotYet = errors.New("the iterates have not arrived")

// ErrMalformed marks a failure after which none of the batch's earlier iterates can be trusted.
var ErrMalformed = errors.New("wrote records of the wrong size or order")

// What a Batch may offer besides.
type (
	// An Averager is the batch of a method that reads the key average.
	Averager interface {
		// Sum sets dst to the sum of trajectory t's earlier iterates, x₀ + … + x_{k−1}.
		Sum(dst []float64, t int)
	}
	// A Resumer can go on in another process. Any other batch starts again.
	Resumer interface {
		// State returns views of all that Advance carries over. Filling them in restores the batch.
		// Joined over a run's batches, their layout does not depend on the number of workers.
		State() [][]float64
	}
	// An Outsider's work is done outside richex, so that only it knows how the work goes.
	Outsider interface {
		// Seconds is the time that all its trajectories took to their current iterates, or NaN.
		Seconds() float64
		// Done is the share of its work that is done.
		Done() float64
		// Explain says why trajectory t is no longer finite, or is "".
		Explain(t int) string
	}
)
