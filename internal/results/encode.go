package results

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"richex/internal/data/npy"
	"richex/internal/system/parallel"
)

// The files of a results folder.
const (
	CurvesFile   = "curves.csv"
	SummaryFile  = "summary.json"
	ConfigFile   = "config.yaml"
	SolutionFile = "solution.csv"
	SweepFile    = "sweep.csv"
	HistoryDir   = "history"
	CellsDir     = "cells"
)

// A File is a name inside a folder, and its contents.
type File struct {
	Name string
	Data []byte
}

// IteratesFile names the file of a run's estimates.
func IteratesFile(run string) string { return "iterates-" + FileName(run) + ".npy" }

// LogFile names the file of what a run's program printed.
func LogFile(run string) string { return "output-" + FileName(run) + ".log" }

// Files encodes the results.
func (r *Results) Files(pool *parallel.Pool) ([]File, error) {
	summary := r.Summary
	summary.Format, summary.Rows, summary.Iterates = Format, len(r.Rows), r.Iterates != nil
	var sideTables []File
	sideTables, summary.Tables = r.encodeSideTables(pool)
	text, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return nil, err
	}
	files := []File{
		{SummaryFile, append(text, '\n')},
		{CurvesFile, tableOf(CurvesFile).encode(pool, r.Rows)},
		{ConfigFile, r.Config},
		{SolutionFile, r.encodeSolutions()},
	}
	files = append(files, sideTables...)
	for _, run := range summary.Runs {
		if run.Printed != "" {
			files = append(files, File{run.Log, []byte(run.Printed + "\n")})
		}
	}
	for _, run := range slices.Sorted(maps.Keys(r.Iterates)) {
		var array bytes.Buffer
		points, d := r.Iterates[run], summary.Dimension()
		array.Grow(8*len(points) + 256)
		if err := npy.Write(&array, []int{len(points) / d, d}, points); err != nil {
			return nil, err
		}
		files = append(files, File{IteratesFile(run), array.Bytes()})
	}
	return files, nil
}
