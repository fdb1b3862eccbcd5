// Package starter suggests a first experiment for a data file: one that runs
// in a few seconds, and in which extrapolation has something to show.
package starter

import (
	"context"
	"fmt"
	"strconv"

	"richex/internal/config"
	"richex/internal/dataset"
	"richex/internal/matrix"
	"richex/internal/parallel"
	"richex/internal/spectrum"
	"richex/internal/table"
)

// maxWordClasses is the most classes in a column of words that is guessed to be the target.
const maxWordClasses = 30

// A Plan is the choices made for one file.
type Plan struct {
	Data       config.Data
	Survey     dataset.Survey
	Notes      []string // on what the data section reads
	Classify   bool
	L2         float64
	Iterations int
}

// Suggest reads the file and plans an experiment. An empty target is guessed.
func Suggest(ctx context.Context, path, target string, pool *parallel.Pool) (*Plan, error) {
	p := &Plan{Data: config.Data{File: path, Target: target, Missing: "drop"}}
	if err := p.chooseColumns(ctx, pool); err != nil {
		return nil, err
	}
	if p.Survey.Labels < 2 {
		return nil, fmt.Errorf("%s: the target is %.40s in every row, so there is nothing to learn; name another column with --target", path, p.Survey.Commonest)
	}
	if p.Survey.Dropped == 0 {
		p.Data.Missing = ""
	}
	if p.Classify = p.Survey.Words || p.Survey.Labels == 2; p.Classify && p.Survey.Labels > 2 {
		p.Data.Positive = p.Survey.Commonest
	}
	p.Data.Scale, p.Data.BiasColumn = "standard", p.Classify // a centred regression needs no intercept
	if p.Survey.Sparse {
		p.Data.Scale, p.Data.BiasColumn = "max-abs", true
	}
	d, err := dataset.Load(ctx, p.Data, dataset.Options{Classify: p.Classify, Pool: pool})
	if err != nil {
		return nil, err
	}
	p.Notes = d.Notes
	top := spectrum.Top(ctx, pool, d.A, matrix.NewOperator(pool, d.A))
	if top == 0 && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: no feature varies from row to row, so there is nothing to learn", path)
	}
	p.chooseLength(d.A, top)
	return p, ctx.Err()
}

// chooseColumns settles the target and the columns to ignore, and surveys the rest.
func (p *Plan) chooseColumns(ctx context.Context, pool *parallel.Pool) error {
	columns, err := dataset.Columns(p.Data.File)
	if err != nil {
		return err
	}
	if columns == nil {
		p.Survey, err = dataset.Inspect(ctx, p.Data, pool)
		return err
	}
	targets := candidates(columns)
	if p.Data.Target != "" {
		given, err := table.Find(columns, p.Data.Target)
		if err != nil {
			return fmt.Errorf("%s: --target: %w", p.Data.File, err)
		}
		targets = []int{given}
	}
	for _, target := range targets {
		p.Data.Target, p.Data.Ignore = key(columns, target), unusable(columns, target)
		if p.Survey, err = dataset.Inspect(ctx, p.Data, pool); err != nil || !p.Survey.Words || p.Survey.Labels <= maxWordClasses {
			break
		}
	}
	return err
}

// chooseLength takes as many iterations as a second or two allow, and a penalty to match.
// With κ = L/l2, the average's gap falls like (κ/k)² and its extrapolation's like exp(−k/κ),
// so they part only if k is several times κ.
func (p *Plan) chooseLength(a matrix.Matrix, top float64) {
	const (
		budget     = 4e9 // in multiplications by one dense entry
		kOverKappa = 20
	)
	rows, cols := a.Dims()
	cost := float64(a.Bytes())/8 + 10*float64(rows+cols)
	if p.Survey.Sparse {
		cost *= 2
	}
	p.Iterations = int(oneDigit(min(max(budget/cost, 200), 10_000)))
	smoothness := top
	if p.Classify {
		smoothness /= 4
	}
	p.L2 = oneDigit(kOverKappa * smoothness / float64(p.Iterations))
}

// oneDigit rounds x to one significant digit.
func oneDigit(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 0, 64), 64) // parses what it wrote
	return rounded
}
