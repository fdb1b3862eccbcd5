// Package predict applies the weights in a results folder to new rows.
package predict

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"richex/internal/config"
	"richex/internal/data/dataset"
	"richex/internal/data/table"
	"richex/internal/experiment"
	"richex/internal/results"
)

// A Model is one column of solution.csv, and what it takes to apply it to a file.
type Model struct {
	// Data says how to read a file. It starts as the training file's.
	Data  config.Data
	Notes []string // for the user

	schema    *dataset.Schema
	weights   []float64 // one class's after another, each followed by its intercept if there is one
	intercept bool
	scores    int // for each row
}

// Load reads the model that a run found, or with "" that of the run that ended lowest.
func Load(dir, run string) (*Model, error) {
	if results.IsSweep(dir) {
		return nil, fmt.Errorf("%s is a sweep; name one of the folders in %s",
			dir, filepath.Join(dir, results.CellsDir))
	}
	res, err := results.Read(dir)
	if err != nil {
		return nil, err
	}
	cfg, err := config.Parse(res.Config, filepath.Join(dir, results.ConfigFile), nil, experiment.Catalogue().ForSaved())
	if err != nil {
		return nil, err
	}
	summary := &res.Summary
	if cfg.Problem.IsOwn() {
		return nil, fmt.Errorf("%s is of a problem that is written as formulas, "+
			"so richex does not know what its x predicts; x is in %s", dir, results.SolutionFile)
	}
	solution, err := choose(res, run)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	m := &Model{
		Data: cfg.Data, schema: summary.Solution.Schema, weights: solution.X,
		intercept: summary.Solution.Intercept, scores: max(len(summary.Data.Classes), 1),
	}
	switch {
	case cfg.Data.Synthetic != nil:
		return nil, fmt.Errorf("%s was trained on synthetic data, so it has no file's columns to read", dir)
	case summary.Solution.Units == results.PreparedUnits:
		if err := m.fromFormat1(res); err != nil {
			return nil, fmt.Errorf("%s is in results format 1, %w; run its config again", dir, err)
		}
	}
	if !m.consistent() {
		return nil, fmt.Errorf("%s does not describe the weights in %s; run the config again",
			filepath.Join(dir, results.SummaryFile), results.SolutionFile)
	}
	m.Notes = append(m.Notes, fmt.Sprintf("The weights are those of the run %q.", solution.Name))
	if summary.Status == results.Partial {
		m.Notes = append(m.Notes, "The results are partial; run the config again to finish them.")
	}
	return m, nil
}

// consistent reports whether there is a weight for each feature and a label for each class, as an edit may undo.
func (m *Model) consistent() bool {
	s := m.schema
	if s == nil || s.Width < 1 || s.Columns != nil && len(s.Columns) != s.Width {
		return false
	}
	perClass := s.Width
	if s.Columns != nil {
		perClass = len(s.Features())
	}
	if m.intercept {
		perClass++
	}
	return len(m.weights) == m.scores*perClass && (m.scores == 1 || len(s.Labels) == m.scores)
}

func choose(res *results.Results, run string) (results.Solution, error) {
	solutions := res.Solutions
	if len(solutions) == 0 {
		return results.Solution{}, fmt.Errorf("no run has a solution in %s, as each diverged, failed or was stopped",
			results.SolutionFile)
	}
	if run == "" {
		run = lowestRun(res)
	}
	i := slices.IndexFunc(solutions, func(s results.Solution) bool { return s.Name == run })
	if i < 0 {
		return results.Solution{}, fmt.Errorf("%s has no column %q; give --run one of %s", results.SolutionFile, run,
			table.List(len(solutions), func(i int) string { return table.Quote(solutions[i].Name) }))
	}
	return solutions[i], nil
}

// lowestRun names the run whose solution has the lowest objective. Held-out rows never choose.
func lowestRun(res *results.Results) string {
	name, lowest := res.Solutions[0].Name, math.Inf(1)
	for _, run := range res.Summary.Runs {
		best, objective := run.Best, math.Inf(1)
		for i := range res.Rows { // in the order of k, so the last that matches is the solution
			row := &res.Rows[i]
			if best != nil && row.Run == run.Name && row.Estimator == best.Estimator && row.Order == best.Order &&
				row.Repeat == best.Repeat && (best.Parameter == nil || row.Parameter == *best.Parameter) {
				objective = row.Objective
			}
		}
		if objective < lowest {
			name, lowest = run.Name, objective
		}
	}
	return name
}
