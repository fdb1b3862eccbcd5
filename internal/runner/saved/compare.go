package saved

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/config"
	"richex/internal/results"
)

// An agreement is a row of Compare's table.
type agreement struct {
	Folder    string   `json:"folder"`
	Values    int      `json:"values"`
	Differing int      `json:"differing"`
	Drifted   int      `json:"drifted"`
	Largest   *float64 `json:"largest_difference"`
	Where     string   `json:"where"`
	Agrees    bool     `json:"agrees"`
}

func (a agreement) cells() []string {
	drifted, verdict := "", "differs"
	if a.Drifted > 0 {
		drifted = strconv.Itoa(a.Drifted)
	}
	if a.Agrees {
		verdict = "agrees"
	}
	return []string{
		a.Folder, strconv.Itoa(a.Values), strconv.Itoa(a.Differing), drifted, tabulate.Number(a.Largest, tabulate.Short), a.Where, verdict,
	}
}

// Compare holds each experiment or cell under root against the one at the same path under other.
// It gives a table with a row for each, and how many differ.
func Compare(ctx context.Context, root, other string) (table tabulate.Table, differing int, err error) {
	pairs := map[string][]string{}
	for _, side := range []string{root, other} {
		folders, err := Find([]string{side}, true)
		if err != nil {
			return table, 0, err
		}
		for _, folder := range folders {
			pairs[folder.From(side)] = append(pairs[folder.From(side)], folder.Dir)
		}
	}
	table = tabulate.Table{Title: "Compared with " + other, Columns: []tabulate.Column{
		{Name: "folder"}, {Name: "values", Numeric: true}, {Name: "differing", Numeric: true},
		{Name: "drifted", Numeric: true, Optional: true}, {Name: "largest difference", Numeric: true},
		{Name: "at", Optional: true}, {Name: "verdict"},
	}}
	table.Notes = []string{"values: each estimate's error at every parameter and shared checkpoint. Two differ if they are apart by over " +
		tabulate.Short(100*analysis.Tolerance) + "%, beyond the floor."}
	var rows []agreement
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		row, err := compare(ctx, pairs[name])
		if err != nil {
			return table, 0, err
		}
		row.Folder = filepath.Join(root, name)
		if !row.Agrees {
			differing++
		}
		rows, table.Rows = append(rows, row), append(table.Rows, row.cells())
	}
	if slices.ContainsFunc(rows, func(row agreement) bool { return row.Drifted > 0 }) {
		table.Notes = append(table.Notes, "drifted: the two were computed with different kernels. "+
			"These values' curves start alike to rounding, and then amplify it, which does not count as a difference.")
	}
	table.Records = rows
	return table, differing, nil
}

// compare holds the results in two folders against each other. One that is alone does not agree.
func compare(ctx context.Context, dirs []string) (agreement, error) {
	if len(dirs) == 1 {
		return agreement{Where: "there is only " + dirs[0]}, nil
	}
	sources, err := Sources(ctx, []Folder{{Dir: dirs[0]}, {Dir: dirs[1]}})
	if err != nil {
		return agreement{}, err
	}
	a, b := sources[0], sources[1]
	otherRounding := a.Results.Summary.Kernel != b.Results.Summary.Kernel && sameRuns(a.Config, b.Config)
	d := analysis.Compare(a.Results, b.Results, otherRounding)
	if d.Values == 0 {
		return agreement{Where: "neither has a value"}, nil
	}
	return agreement{
		Values: d.Values, Differing: d.Differing, Drifted: d.Drifted,
		Largest: results.Known(d.Largest), Where: d.Where, Agrees: d.Differing == 0,
	}, nil
}

// sameRuns reports whether two configs ask for the same computation.
func sameRuns(a, b *config.Config) bool {
	return slices.EqualFunc(a.Runs, b.Runs, func(x, y config.Run) bool { return a.Settings(x) == b.Settings(y) })
}
