package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/problems"
	"richex/internal/system/digest"
	"richex/internal/system/parallel"
)

// preparedData is what does not depend on the penalties or the set. Its Dataset is nil if the config has no data.
type preparedData struct {
	*dataset.Dataset
	op, testOp *matrix.Operator
}

func loadData(ctx context.Context, pool *parallel.Pool, cache *Cache, cfg *config.Config, repeat int) (preparedData, error) {
	opts := dataset.Options{OwnProblem: true, Repeat: repeat}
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

// ignoresEmptyColumns reports whether columns of zeros can be dropped from the data without changing any result.
// Their weights must stay at 0 under the constraint and in every run, and no formula or saved iterate may see them.
func ignoresEmptyColumns(cfg *config.Config) bool {
	if cfg.SaveIterates || cfg.Problem.Define != "" {
		return false
	}
	origin := []float64{0}
	if set := setOf(cfg.Problem.Constraint); set != nil {
		set.Project(origin)
	}
	movesThem := func(run config.Run) bool { return !methodOf(cfg, &run).KeepsZeros }
	return origin[0] == 0 && !slices.ContainsFunc(cfg.Runs, movesThem)
}

// largestSquaredNorm and its inverse bound the data's squared norms, so that their squares stay within float64 (1e±308).
const largestSquaredNorm = 1e150

func prepareData(ctx context.Context, spec config.Data, opts dataset.Options) (preparedData, error) {
	data, err := dataset.Load(ctx, spec, opts)
	if err != nil {
		return preparedData{}, err
	}
	prepared := preparedData{Dataset: data, op: matrix.NewOperator(opts.Pool, data.A)}
	r2 := prepared.op.MeanRowSquare
	tooLarge := !(max(r2, kernel.Dot(data.B, data.B)) < largestSquaredNorm) // or NaN
	tooSmall := 0 < r2 && r2 < 1/largestSquaredNorm
	if tooLarge || tooSmall {
		return preparedData{}, fmt.Errorf("%s has numbers so large or so small that their products "+
			"leave the range of float64: rescale them, or set data.scale",
			cmp.Or(spec.File, "data.synthetic"))
	}
	if data.Test != nil {
		prepared.testOp = matrix.NewOperator(opts.Pool, data.Test.A)
	}
	return prepared, nil
}

// name identifies the data in keys: its hash, whether empty columns were dropped, and the names of its classes.
func (d preparedData) name() string {
	if d.Dataset == nil {
		return ""
	}
	return fmt.Sprintf("%s %t %q", d.Hash, d.Used != nil, d.Classes)
}

// bytes is the memory of the training and test rows: A, and two numbers for each row.
func (d preparedData) bytes() (bytes float64) {
	for part := d.Dataset; part != nil; part = part.Test {
		bytes += float64(part.A.Bytes()) + 16*float64(len(part.B))
	}
	return bytes
}
