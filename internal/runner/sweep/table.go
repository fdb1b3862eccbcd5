package sweep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"richex/internal/analysis"
	"richex/internal/analysis/tabulate"
	"richex/internal/plotting"
	"richex/internal/results"
)

// Table gives the medians over seeds of each curve, for each combination of the other keys.
// Past mostRows rows it pools the cells: first along the last key, then along the one before.
func (o *Overview) Table(opts plotting.Options, mostRows int) tabulate.Table {
	t, _ := o.table(opts, mostRows)
	return t
}

// table also gives the cells behind each row.
func (o *Overview) table(opts plotting.Options, mostRows int) (t tabulate.Table, behind []group) {
	axes := o.axes
	groups := o.split(o.all(), slices.Concat(axes...))
	for len(axes) > 0 && len(groups)*len(o.curves) > mostRows {
		axes = axes[:len(axes)-1]
		groups = o.split(o.all(), slices.Concat(axes...))
	}
	keys := pick(o.Config.Sweep.Keys(), slices.Concat(axes...))
	t = tabulate.Table{Title: o.Config.Title}
	for _, name := range append(slices.Clone(keys), "run", "estimate") {
		t.Columns = append(t.Columns, tabulate.Column{Name: name})
	}
	t.Columns = append(t.Columns, tabulate.Column{Name: "cells", Numeric: true})
	for _, by := range o.criteria() {
		t.Columns = append(t.Columns, tabulate.Column{Name: "final " + by, Numeric: true})
	}
	t.Columns = append(t.Columns,
		tabulate.Column{Name: "test loss", Numeric: true, Optional: true},
		tabulate.Column{Name: "slope", Numeric: true},
		tabulate.Column{Name: "gain", Numeric: true, Optional: true},
		tabulate.Column{Name: "status", Optional: true})

	oracles := make([]bool, len(o.curves))
	for index, c := range o.curves {
		oracles[index] = opts.Chooses(c.run, c.order) && o.usesOracle(c)
	}
	records := []map[string]any{}
	for _, g := range groups {
		for index, c := range o.curves {
			if cells := g.of(index); len(cells.outcomes) > 0 && opts.Chooses(c.run, c.order) {
				row, record := o.row(keys, c, cells, oracles[index])
				t.Rows, records, behind = append(t.Rows, row), append(records, record), append(behind, cells)
			}
		}
	}
	t.Records = records
	t.Notes = []string{"Each number is a median over cells; " + TableFile + " has every cell. " +
		"gain: the plain estimate's final value over this one's."}
	if slices.Contains(oracles, true) {
		t.Notes = append(t.Notes, analysis.OracleNote)
	}
	if warning := o.warning(); warning != "" {
		t.Notes = append(t.Notes, warning+".")
	}
	if merged := pick(o.Config.Sweep.Keys(), slices.Concat(o.axes[len(axes):]...)); len(merged) > 0 {
		t.Notes = append(t.Notes, "To keep the table short, it pools all values of "+strings.Join(merged, ", ")+".")
	}
	return t, behind
}

// row describes one curve in some cells, as text and as a JSON record.
func (o *Overview) row(keys []string, c curve, cells group, oracle bool) (row []string, record map[string]any) {
	final, slope, gain := cells.pool(finalOf), cells.pool(slopeOf), cells.pool(gainOf)
	testLoss := cells.pool(testLossOf)
	record = map[string]any{
		"run": c.run, "estimator": c.estimator, "order": c.order, "cells": len(cells.outcomes), "by": c.by,
		"final": results.Known(final.median), "final_bound": final.bound,
		"gain": results.Known(gain.median), "gain_bound": gain.bound,
		"slope": results.Known(slope.median), "test_loss": results.Known(testLoss.median),
	}
	for i, key := range keys {
		row, record[key] = append(row, brief(cells.values[i])), cells.values[i]
	}
	row = append(row, c.run, c.name(), strconv.Itoa(len(cells.outcomes)))
	for _, by := range o.criteria() {
		text := ""
		if by == c.by {
			text = final.text(tabulate.Scientific)
		}
		row = append(row, text)
	}
	row = append(row, testLoss.text(func(v float64) string { return tabulate.Significant(v, 4) }))
	var remarks []string
	if record[analysis.Oracle] = oracle; oracle {
		remarks = append(remarks, analysis.Oracle)
	}
	for _, counted := range countedStatuses {
		count := cells.count(counted.status)
		record[counted.field] = count
		if count > 0 {
			remarks = append(remarks, fmt.Sprintf("%d %s", count, counted.status))
		}
	}
	return append(row, slope.text(tabulate.Hundredths), gain.text(tabulate.Ratio), strings.Join(remarks, ", ")), record
}

// countedStatuses are the statuses whose cells a row counts, each with its field in JSON.
var countedStatuses = []struct{ status, field string }{
	{results.Diverged, "diverged"},
	{results.Infeasible, "infeasible"},
	{results.AtFloor, "at_floor"},
	{results.Unresolved, "unresolved"},
	{results.Rebounded, "rebounded"},
	{results.AtEdge, "at_edge"},
	{results.Stopped, "stopped"},
}
