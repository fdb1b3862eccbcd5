package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/formula"
	"richex/internal/numeric/random"
	"richex/internal/problems"
	"richex/internal/problems/optimum"
	"richex/internal/system/parallel"
)

// An instance is the problem on one draw of the data.
type instance struct {
	data    preparedData
	repeat  int
	problem problems.Objective
	linear  *problems.Linear // the problem, if it is a linear model
	test    *problems.Linear // the loss on held-out rows, or nil
	scope   formula.Scope    // the constants that formulas can read
	optimum *optimum.Optimum
	start   float64 // f(x₀), or NaN if there is no objective
}

// loadInstance loads a repeat's draw of the data, if the config has data, and builds the problem on it.
func loadInstance(ctx context.Context, pool *parallel.Pool, cache *Cache, cfg *config.Config, repeat int) (in *instance, err error) {
	in = &instance{repeat: repeat, scope: formula.Scope{}}
	rows := 1
	if cfg.HasData() {
		if in.data, err = loadData(ctx, pool, cache, cfg, repeat); err != nil {
			return nil, err
		}
		var columns int
		rows, columns = in.data.A.Dims()
		in.scope = formula.Scope{
			"A": formula.Data(in.data.A, in.data.op), "b": formula.Vector(in.data.B),
			"n": formula.Number(float64(rows)), "d": formula.Number(float64(columns)),
		}
	}
	formulas, _ := problems.ParseFormulas(cfg) // they were checked with the config
	source := sourceOf(ctx, cfg)
	penalty := problems.PenaltyOf(cfg.Problem.L1, setOf(cfg.Problem.Constraint))
	var fault *formula.Error
	in.scope, fault = formulas.Define(cfg.Problem, in.scope, source)
	if fault == nil && cfg.Problem.IsOwn() {
		in.problem, fault = formulas.Own(cfg.Problem, in.scope, rows, penalty, source)
	}
	if fault != nil {
		return nil, cfg.Refuse("problem", problems.FlawOf(fault))
	}
	if !cfg.Problem.IsOwn() {
		err = in.setLinear(cfg.Problem, penalty)
	}
	return in, err
}

// setLinear makes the problem a linear model. The loss on held-out rows has no penalties.
func (in *instance) setLinear(p config.Problem, penalty problems.Penalty) error {
	data := in.data
	loss, err := lossOf(p, data.Classes)
	in.linear = &problems.Linear{
		A: data.A, Op: data.op, B: data.B, Loss: loss, Classes: len(data.Classes), Intercept: p.Intercept, L2: p.L2, Penalty: penalty,
	}
	in.problem = in.linear
	if data.Test != nil {
		in.test = &problems.Linear{A: data.Test.A, Op: data.testOp, B: data.Test.B, Loss: loss, Classes: len(data.Classes)}
	}
	return err
}

// sourceOf gives each of the problem's formulas a random stream of its own, and lets it load the files beside the config.
func sourceOf(ctx context.Context, cfg *config.Config) problems.Source {
	load := func(name string) (formula.Value, error) {
		numbers, lengths, err := dataset.ReadArray(ctx, cfg.LoadedFile(name))
		switch {
		case err != nil:
			return formula.Value{}, err
		case len(lengths) > 2 || len(numbers) == 0:
			return formula.Value{}, fmt.Errorf("%s has the shape %v; an array has at most two axes, and is not empty", name, lengths)
		}
		return formula.Value{Shape: formula.ShapeOf(lengths...), Numbers: numbers}, nil
	}
	return func(key string) formula.Sources {
		return formula.Sources{Stream: random.Source(cfg.Seed, key).Uint64(), Load: load}
	}
}

// refusal says where in the config an error of a run comes from: the line of a formula, or else the run's name.
func refusal(cfg *config.Config, run int, err error) error {
	fault, ok := errors.AsType[*formula.Error](err)
	switch {
	case !ok:
		return fmt.Errorf("run %q: %w", cfg.Runs[run].Name, err)
	case fault.Part == "objective":
		return cfg.Refuse("problem", problems.FlawOf(fault))
	}
	return cfg.Refuse(fmt.Sprint("runs.", run), problems.FlawOf(fault))
}

// newEnv is the instance as methods see it. driver.newEnv adds the optimum and the constants, once they are known.
func (in *instance) newEnv(ctx context.Context, pool *parallel.Pool, cfg *config.Config) *algos.Env {
	return &algos.Env{Context: ctx, Pool: pool, Config: cfg, Data: in.data.Dataset, Objective: in.problem, Linear: in.linear, Scope: in.scope}
}

// constants returns the function that gives the units of a step:
//
//	R2    the mean of the rows' squared norms
//	L     the smoothness of f, from sigma, the top eigenvalue of AᵀA/n
//	Lmax  the largest smoothness of one row's term
//
// A problem of one's own states its L. Smoothing its l1 penalty adds l1/λ.
func (in *instance) constants(p config.Problem, sigma func() float64) func(unit, smoothing string, lambda float64) float64 {
	return func(unit, smoothing string, lambda float64) (value float64) {
		switch {
		case unit == config.UnitR2:
			value = in.data.op.MeanRowSquare
		case in.linear == nil && smoothing != "":
			value = p.L + p.L1/lambda
		case in.linear == nil:
			value = p.L
		case unit == config.UnitL:
			value = in.linear.Smoothness(sigma(), problems.SmoothingNamed(smoothing), lambda)
		default:
			value = in.linear.Smoothness(in.data.op.MaxRowSquare, problems.SmoothingNamed(smoothing), lambda)
		}
		if value == 0 || math.IsNaN(value) { // f is flat, and any step will do
			return 1
		}
		return value
	}
}
