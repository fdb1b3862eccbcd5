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

// A row is one curve of one setting.
type row struct {
	*setting
	results.Curve
}

// rows lists the curves that the options ask for.
func (o *Overview) rows(opts plotting.Options) (rows []row) {
	for _, s := range o.settings {
		for _, c := range s.summary.Curves {
			if opts.Chooses(c.Run, c.Order) {
				rows = append(rows, row{s, c})
			}
		}
	}
	return rows
}

// Table is the closing tables of the settings, one below the other, up to mostRows rows.
func (o *Overview) Table(opts plotting.Options, mostRows int) tabulate.Table {
	rows := o.rows(opts)
	t := o.table(rows[:min(len(rows), mostRows)])
	if more := len(rows) - mostRows; more > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%d more rows are left out; richex plot with --table text prints them all.", more))
	}
	return t
}

// leftOut are the columns of a closing table that would make a sweep's too wide.
var leftOut = []string{"slope over", "at equal cost", "overtakes at"}

func (o *Overview) table(rows []row) tabulate.Table {
	keys := slices.Concat(o.axes...)
	names := pick(o.Config.Sweep.Keys(), keys)
	t := tabulate.Table{Title: o.Config.Title}
	records, texts := []map[string]any{}, []map[string]string{} // by the column's name
	for _, r := range rows {
		summary := *r.summary
		summary.Curves = []results.Curve{r.Curve}
		single := analysis.SummaryTable(&summary)
		text := map[string]string{}
		for i, column := range single.Columns {
			text[column.Name] = single.Rows[0][i]
			if !slices.Contains(t.Columns, column) && !slices.Contains(leftOut, column.Name) {
				t.Columns = slices.Insert(t.Columns, min(i, len(t.Columns)), column)
			}
		}
		text["cells"], text["status"] = strconv.Itoa(len(r.cells)), r.status()
		record := r.record()
		for i, value := range pick(r.values, keys) {
			record[names[i]] = value
		}
		records, texts = append(records, record), append(texts, text)
		for _, note := range single.Notes[:len(single.Notes)-len(analysis.Diagnoses(&summary))] {
			if topic, _, _ := strings.Cut(note, ":"); !slices.Contains(t.Notes, note) && !slices.Contains(leftOut, topic) {
				t.Notes = append(t.Notes, note)
			}
		}
	}
	const afterEstimate = 2
	t.Columns = slices.Insert(t.Columns, min(afterEstimate, len(t.Columns)), tabulate.Column{Name: "cells", Numeric: true})
	for i, r := range rows {
		var line []string
		for _, value := range pick(r.values, keys) {
			line = append(line, plotting.Brief(value))
		}
		for _, column := range t.Columns {
			line = append(line, texts[i][column.Name])
		}
		t.Rows = append(t.Rows, line)
	}
	for i, name := range names {
		t.Columns = slices.Insert(t.Columns, i, tabulate.Column{Name: name})
	}
	t.Records = records
	if slices.ContainsFunc(rows, func(r row) bool { return len(r.cells) > 1 }) {
		t.Notes = slices.Insert(t.Notes, 0, "A row describes the mean curve of its cells, and each seed is one repeat. "+TableFile+" has every cell.")
	}
	if warning := o.warning(); warning != "" {
		t.Notes = append(t.Notes, warning+".")
	}
	return t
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
	{results.AboveStart, "above_start"},
}

// status counts the cells that did not simply complete. It gives the mean curve's own status if no cell has that.
func (r row) status() string {
	var remarks []string
	if analysis.UsesOracle(r.Curve) {
		remarks = append(remarks, analysis.Oracle)
	}
	counts := r.statuses[keyOf(r.Curve)]
	if r.Status != results.Complete && counts[r.Status] == 0 {
		remarks = append(remarks, r.Status)
	}
	for _, counted := range countedStatuses {
		if count := counts[counted.status]; count > 0 {
			remarks = append(remarks, fmt.Sprintf("%d %s", count, counted.status))
		}
	}
	return strings.Join(remarks, ", ")
}

// record is the row in JSON.
func (r row) record() map[string]any {
	record := map[string]any{
		"run": r.Run, "estimator": r.Estimator, "order": r.Order, "cells": len(r.cells), "parameter": r.Parameter,
		"by": r.By, "final": r.Final, "final_bound": analysis.FinalBound(r.Curve), "gain": r.Gain, "gain_bound": r.GainBound,
		"effect": r.Effect, "speedup": r.Speedup, "equal_cost_gain": r.EqualCostGain,
		"slope": r.Slope, "test_loss": r.TestLoss, "bias": r.Bias, "bias_floor": r.BiasFloor, "variance": r.Variance,
		"standard_errors": r.StandardErrors, analysis.Oracle: analysis.UsesOracle(r.Curve),
	}
	for _, counted := range countedStatuses {
		record[counted.field] = r.statuses[keyOf(r.Curve)][counted.status]
	}
	return record
}
