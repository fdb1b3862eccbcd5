package saved

import (
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/results"
)

// An agreement is a row of Compare's table.
type agreement struct {
	Folder  string   `json:"folder"`
	Values  int      `json:"values"`
	Largest *float64 `json:"largest_difference"`
	Where   string   `json:"where"`
	Agrees  bool     `json:"agrees"`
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
		{Name: "folder"}, {Name: "values", Numeric: true}, {Name: "largest difference", Numeric: true},
		{Name: "at", Optional: true}, {Name: "verdict"},
	}}
	var records []agreement
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		d, err := difference(ctx, pairs[name])
		if err != nil {
			return table, 0, err
		}
		row := agreement{filepath.Join(root, name), d.Values, results.Known(d.Largest), d.Where, d.Largest <= analysis.Tolerance}
		verdict := "agrees"
		if !row.Agrees {
			verdict, differing = "differs", differing+1
		}
		records = append(records, row)
		table.Rows = append(table.Rows,
			[]string{row.Folder, strconv.Itoa(row.Values), tabulate.Number(row.Largest, tabulate.Short), row.Where, verdict})
	}
	table.Records = records
	table.Notes = []string{"difference: relative, of any estimate's error at any checkpoint, beyond the floor. Up to " +
		tabulate.Short(analysis.Tolerance) + " agrees."}
	return table, differing, nil
}

// difference is that between the results in two folders. It is infinite if there is only one.
func difference(ctx context.Context, dirs []string) (analysis.Difference, error) {
	if len(dirs) == 1 {
		return analysis.Difference{Largest: math.Inf(1), Where: "there is only " + dirs[0]}, nil
	}
	sources, err := Sources(ctx, []Folder{{Dir: dirs[0]}, {Dir: dirs[1]}})
	if err != nil {
		return analysis.Difference{}, err
	}
	return analysis.Compare(sources[0].Results, sources[1].Results), nil
}
