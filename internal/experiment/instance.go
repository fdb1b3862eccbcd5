package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/problems/optimum"
	"richex/internal/system/parallel"
)

// An instance is the problem on one draw of the data.
type instance struct {
	*preparedData
	repeat  int
	problem *problems.Problem
	test    *problems.Problem // the loss on held-out rows, or nil
	optimum *optimum.Optimum
	start   float64 // f(x₀)
}

// preparedData is what does not depend on the penalties or the set.
type preparedData struct {
	*dataset.Dataset
	op, testOp *matrix.Operator
}

func loadInstance(
	ctx context.Context, pool *parallel.Pool, cache *Cache, cfg *config.Config, repeat int,
) (*instance, error) {
	loss := problems.LossNamed(cfg.Problem.Loss)
	opts := dataset.Options{
		Classify: loss.Classifies(), Multiclass: problems.IsMulticlass(loss), Repeat: repeat,
		DropEmpty: ignoresEmptyColumns(cfg),
	}
	if cfg.DataIsSeeded() {
		opts.Seed = cfg.Seed // otherwise all seeds share the data
	}
	spec := cfg.Data
	spec.BiasColumn = spec.BiasColumn || cfg.Problem.Intercept
	key, err := json.Marshal([]any{spec, opts})
	if err != nil {
		return nil, err
	}
	opts.Pool = pool
	data, err := cached(cache, string(key), func() (*preparedData, error) { return prepareData(ctx, spec, opts) })
	if err != nil {
		return nil, err
	}
	if loss, err = lossOf(cfg.Problem, data.Classes); err != nil {
		return nil, err
	}
	in := &instance{preparedData: data, repeat: repeat, problem: &problems.Problem{
		A: data.A, Op: data.op, B: data.B, Loss: loss, Classes: len(data.Classes), Intercept: cfg.Problem.Intercept,
		L2: cfg.Problem.L2, Penalty: problems.PenaltyOf(cfg.Problem.L1, setOf(cfg.Problem.Constraint)),
	}}
	if data.Test != nil {
		in.test = &problems.Problem{
			A: data.Test.A, Op: data.testOp, B: data.Test.B, Loss: loss, Classes: len(data.Classes),
		}
	}
	return in, nil
}

// ignoresEmptyColumns reports whether every run leaves the weight of an empty column at 0, and no file lists the iterates.
func ignoresEmptyColumns(cfg *config.Config) bool {
	origin := []float64{0}
	if set := setOf(cfg.Problem.Constraint); set != nil {
		set.Project(origin)
	}
	movesThem := func(run config.Run) bool { return !methodOf(&run).KeepsZeros }
	return origin[0] == 0 && !cfg.SaveIterates && !slices.ContainsFunc(cfg.Runs, movesThem)
}

// widestRange bounds squared norms from both sides, so that their squares stay within float64.
const widestRange = 1e150

func prepareData(ctx context.Context, spec config.Data, opts dataset.Options) (*preparedData, error) {
	data, err := dataset.Load(ctx, spec, opts)
	if err != nil {
		return nil, err
	}
	prepared := &preparedData{Dataset: data, op: matrix.NewOperator(opts.Pool, data.A)}
	r2 := prepared.op.MeanRowSquare
	tooLarge := !(max(r2, kernel.Dot(data.B, data.B)) < widestRange)
	if tooLarge || r2 > 0 && r2 < 1/widestRange {
		return nil, fmt.Errorf("%s has numbers so large or so small that their products "+
			"leave the range of float64: rescale them, or set data.scale",
			cmp.Or(spec.File, "data.synthetic"))
	}
	if data.Test != nil {
		prepared.testOp = matrix.NewOperator(opts.Pool, data.Test.A)
	}
	return prepared, nil
}

// dataName tells apart data sets, and one with its empty columns from one without.
func (in *instance) dataName() string { return fmt.Sprint(in.Hash, in.Used != nil) }

// problemName tells apart the problems on one data set.
func (in *instance) problemName() string {
	p := in.problem
	return fmt.Sprintf("%#v %v %#v %v %v", p.Loss, p.L2, p.Penalty, p.Classes, p.Intercept)
}

// constants returns the function that gives L, R2 and Lmax. sigma is the top eigenvalue of AᵀA/n.
func (in *instance) constants(sigma func() float64) func(unit, smoothing string, lambda float64) float64 {
	return func(unit, smoothing string, lambda float64) float64 {
		value := in.op.MeanRowSquare
		switch unit {
		case config.UnitL:
			value = in.problem.Smoothness(sigma(), problems.SmoothingNamed(smoothing), lambda)
		case config.UnitLmax:
			value = in.problem.Smoothness(in.op.MaxRowSquare, problems.SmoothingNamed(smoothing), lambda)
		}
		if value == 0 || math.IsNaN(value) { // f is flat, and any step will do
			return 1
		}
		return value
	}
}
