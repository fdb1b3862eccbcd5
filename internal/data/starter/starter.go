// Package starter suggests a first experiment for a data file: one that runs
// in a few seconds, and in which extrapolation has something to show.
package starter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/data/table"
	"richex/internal/problems"
	"richex/internal/system/parallel"
)

// A Plan is the choices made for one file.
type Plan struct {
	Data       config.Data
	Survey     dataset.Survey
	Notes      table.Notes // on what the data section reads, and why
	Problem    config.Problem
	Iterations int

	declaredClasses bool // the file or the user says that the target holds categories
}

// Suggest reads a file and plans an experiment. It keeps the columns' uses, the loss and the l1 term
// that are given, and chooses the rest.
func Suggest(ctx context.Context, given config.Data, problem config.Problem, pool *parallel.Pool) (*Plan, error) {
	if err := checkProblem(&problem); err != nil {
		return nil, err
	}
	p := &Plan{Data: given, Problem: problem}
	p.Data.Missing = "drop"
	err := table.With(ctx, given.File, dataset.SourceOptions(given), func(src *table.Source) error {
		return p.chooseColumns(ctx, src, pool)
	})
	if err != nil {
		return nil, err
	}
	if p.Survey, err = dataset.Inspect(ctx, p.Data, pool); err != nil {
		return nil, withOption(err)
	}
	if p.Survey.Labels < 2 {
		return nil, fmt.Errorf("%s: the target is %.40s in every row, so there is nothing to learn; "+
			"name another column with --target", given.File, p.Survey.Commonest)
	}
	if !p.Survey.Gaps {
		p.Data.Missing = ""
	}
	p.chooseLoss()
	p.Data.Scale = "standard"
	if p.Survey.Sparse {
		p.Data.Scale = "max-abs"
	}
	withOnes := p.Data
	withOnes.BiasColumn, p.Problem.Intercept = true, true
	opts := dataset.Options{Classify: p.Classifies(), Multiclass: problems.IsMulticlass(p.loss()), Pool: pool}
	d, err := dataset.Load(ctx, withOnes, opts)
	if err != nil {
		return nil, withOption(err)
	}
	p.Notes = slices.Concat(d.Notes, p.Notes)
	if given.Target == "" && d.Schema.Target != nil {
		p.Notes.Addf("The target is a guess; to predict another column, give init --target COLUMN.")
	}
	return p, p.chooseLength(ctx, d, pool)
}

// withOption adds to a fault in a column the option that avoids it.
func withOption(err error) error {
	switch {
	case errors.Is(err, table.ErrTarget):
		return fmt.Errorf("%w; --target names another column to predict", err)
	case errors.Is(err, table.ErrText):
		return fmt.Errorf("%w; --ignore leaves a column out, and --categorical takes its values for categories", err)
	case errors.Is(err, table.ErrUnusable):
		return fmt.Errorf("%w; --ignore leaves a column out", err)
	}
	return err
}

// chooseColumns settles a table's target, its categories and the columns to ignore. An array's need no choice.
func (p *Plan) chooseColumns(ctx context.Context, src *table.Source, pool *parallel.Pool) error {
	if src.Listed == nil {
		return nil
	}
	categorical, err := src.FindAll(p.Data.Categorical)
	if err != nil {
		return fmt.Errorf("--categorical: %w", err)
	}
	ignored, err := src.FindAll(p.Data.Ignore)
	if err != nil {
		return fmt.Errorf("--ignore: %w", err)
	}
	columns := src.Listed
	for _, i := range categorical {
		columns[i].Categorical, columns[i].RowNames = true, false
	}
	found, err := profiles(ctx, src, pool)
	if err != nil {
		return err
	}
	uses := make([]use, len(found))
	for i := range found {
		uses[i] = found[i].use()
	}
	for _, i := range categorical {
		uses[i] = asCategories
	}
	for _, i := range ignored {
		uses[i] = onRequest
	}
	target, guessed := guessTarget(found, uses)
	if p.Data.Target != "" {
		if target, err = src.Find(p.Data.Target); err != nil {
			return fmt.Errorf("--target: %w", err)
		}
		if uses[target] == onRequest {
			return fmt.Errorf("%v is in both --target and --ignore; keep one", columns[target])
		}
	} else if !guessed {
		return errors.New("no column can be the target: each is constant, mostly empty, an identifier or free text; " +
			"name one with --target")
	}
	spareRows(found, uses, target)
	return p.record(found, uses, target, keys(columns))
}

// record writes the uses into the data section, with a note for each reason to leave columns out.
func (p *Plan) record(found []profile, uses []use, target int, keys []string) error {
	p.Data.Target, p.Data.Ignore, p.Data.Categorical = keys[target], nil, nil
	p.declaredClasses = found[target].Categorical || uses[target] == asCategories
	if t := found[target]; uses[target] == asCategories && (t.numbers > 0 || t.Categorical && !t.Verbatim) {
		p.Data.Categorical = []string{keys[target]} // its first rows may hold only numbers
	}
	left, anyVaries := map[use][]table.Column{}, false
	for i, u := range uses {
		switch {
		case u == faulty && i != target:
			return found[i].fault(keys[i])
		case i == target || found[i].RowNames:
		case u == asCategories:
			p.Data.Categorical = append(p.Data.Categorical, keys[i])
			anyVaries = anyVaries || found[i].varies() || len(found[i].gaps) > 0 // a missing value is a category
		case u == asNumbers:
			anyVaries = anyVaries || found[i].varies()
		default:
			p.Data.Ignore, left[u] = append(p.Data.Ignore, keys[i]), append(left[u], found[i].Column)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(left)) {
		if reason != onRequest {
			p.Notes.Addf("Ignored as %s: %s.", reason, table.Names(left[reason]))
		}
	}
	if !anyVaries && len(found) > 1 {
		text := fmt.Sprintf("no feature varies beside the target, %v; name another with --target, "+
			"or columns of words with --categorical. %s", found[target].Column, strings.Join(p.Notes, " "))
		return errors.New(strings.TrimSpace(text))
	}
	return nil
}
