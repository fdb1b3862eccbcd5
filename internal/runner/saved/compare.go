package saved

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/results"
)

// An agreement is a row of Compare's table.
type agreement struct {
	Folder       string   `json:"folder"`
	Values       int      `json:"values"`
	Differing    int      `json:"differing"`
	Largest      *float64 `json:"largest_difference"`
	Where        string   `json:"where"`
	Agrees       bool     `json:"agrees"`
	OtherKernels bool     `json:"other_kernels"`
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
		{Name: "largest difference", Numeric: true},
		{Name: "at", Optional: true}, {Name: "verdict"},
	}}
	table.Notes = []string{"values: each estimate's error at every checkpoint and parameter. Two differ if they are apart by over " +
		tabulate.Short(100*analysis.Tolerance) + "%, beyond the floor."}
	var rows []agreement
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		row, err := compare(ctx, pairs[name])
		if err != nil {
			return table, 0, err
		}
		row.Folder = filepath.Join(root, name)
		verdict := "agrees"
		if !row.Agrees {
			verdict, differing = "differs", differing+1
		}
		rows = append(rows, row)
		table.Rows = append(table.Rows, []string{
			row.Folder, strconv.Itoa(row.Values), strconv.Itoa(row.Differing), tabulate.Number(row.Largest, tabulate.Short), row.Where, verdict,
		})
	}
	if slices.ContainsFunc(rows, func(row agreement) bool { return !row.Agrees && row.OtherKernels }) {
		table.Notes = append(table.Notes, "The two were computed with different kernels, which round differently. "+
			"Some trajectories amplify that, so the claims are the better test.")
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
	a, b := sources[0].Results, sources[1].Results
	d := analysis.Compare(a, b)
	return agreement{
		Values: d.Values, Differing: d.Differing, Largest: results.Known(d.Largest), Where: d.Where,
		Agrees: d.Differing == 0, OtherKernels: a.Summary.Kernel != b.Summary.Kernel,
	}, nil
}
