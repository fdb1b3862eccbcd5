package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/formula"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/numeric/random"
	"richex/internal/problems"
	"richex/internal/problems/optimum"
	"richex/internal/system/digest"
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

// preparedData is what does not depend on the penalties or the set. Its Dataset is nil if the config has no data.
type preparedData struct {
	*dataset.Dataset
	op, testOp *matrix.Operator
}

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
	var fault *formula.Error
	in.scope, fault = formulas.Define(cfg.Problem, in.scope, source)
	penalty := problems.PenaltyOf(cfg.Problem.L1, setOf(cfg.Problem.Constraint))
	if fault == nil && cfg.Problem.IsOwn() {
		in.problem, fault = formulas.Own(cfg.Problem, in.scope, rows, penalty, source)
	} else if fault == nil {
		err = in.setLinear(cfg.Problem, penalty)
	}
	if fault != nil {
		return nil, cfg.Refuse("problem", problems.FlawOf(fault))
	}
	return in, err
}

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

// sourceOf gives each of the problem's formulas a stream of its own, and the files beside the config.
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

// refusal gives a fault in a formula the line of the config at which it stands. Any other error stays as it is.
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

func loadData(ctx context.Context, pool *parallel.Pool, cache *Cache, cfg *config.Config, repeat int) (preparedData, error) {
	opts := dataset.Options{SignWords: true, Repeat: repeat}
	if loss := problems.LossNamed(cfg.Problem.Loss); loss != nil {
		opts = dataset.Options{
			Classify: loss.Classifies(), Multiclass: problems.IsMulticlass(loss), Repeat: repeat, DropEmpty: ignoresEmptyColumns(cfg),
		}
	}
	if cfg.DataIsSeeded() {
		opts.Seed = cfg.Seed // otherwise all seeds share the data
	}
	spec := cfg.Data
	spec.BiasColumn = spec.BiasColumn || cfg.Problem.Intercept
	key := digest.Of(spec, opts, digest.Stamp(spec.Files()...))
	opts.Pool = pool
	return cache.data(key, func() (preparedData, error) { return prepareData(ctx, spec, opts) })
}

// ignoresEmptyColumns reports whether every run leaves the weight of an empty column at 0, and nothing else sees them.
func ignoresEmptyColumns(cfg *config.Config) bool {
	origin := []float64{0}
	if set := setOf(cfg.Problem.Constraint); set != nil {
		set.Project(origin)
	}
	movesThem := func(run config.Run) bool { return !methodOf(cfg, &run).KeepsZeros }
	return origin[0] == 0 && !cfg.SaveIterates && cfg.Problem.Define == "" && !slices.ContainsFunc(cfg.Runs, movesThem)
}

// widestRange bounds squared norms from both sides, so that their squares stay within float64.
const widestRange = 1e150

func prepareData(ctx context.Context, spec config.Data, opts dataset.Options) (preparedData, error) {
	data, err := dataset.Load(ctx, spec, opts)
	if err != nil {
		return preparedData{}, err
	}
	prepared := preparedData{Dataset: data, op: matrix.NewOperator(opts.Pool, data.A)}
	r2 := prepared.op.MeanRowSquare
	tooLarge := !(max(r2, kernel.Dot(data.B, data.B)) < widestRange)
	if tooLarge || r2 > 0 && r2 < 1/widestRange {
		return preparedData{}, fmt.Errorf("%s has numbers so large or so small that their products "+
			"leave the range of float64: rescale them, or set data.scale",
			cmp.Or(spec.File, "data.synthetic"))
	}
	if data.Test != nil {
		prepared.testOp = matrix.NewOperator(opts.Pool, data.Test.A)
	}
	return prepared, nil
}

// name tells apart data sets, and one with its empty columns from one without.
func (d preparedData) name() string {
	if d.Dataset == nil {
		return ""
	}
	return fmt.Sprintf("%s %t %q", d.Hash, d.Used != nil, d.Classes)
}

// bytes is the memory of the rows.
func (d preparedData) bytes() (bytes float64) {
	for part := d.Dataset; part != nil; part = part.Test {
		bytes += float64(part.A.Bytes()) + 16*float64(len(part.B))
	}
	return bytes
}

// newEnv is the instance as methods see it, so far without what the driver finds out.
func (in *instance) newEnv(ctx context.Context, pool *parallel.Pool, cfg *config.Config) *algos.Env {
	return &algos.Env{Context: ctx, Pool: pool, Config: cfg, Data: in.data.Dataset, Objective: in.problem, Linear: in.linear, Scope: in.scope}
}

// constants returns the function that gives L, R2 and Lmax, where the problem has them.
// sigma is the top eigenvalue of AᵀA/n.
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
