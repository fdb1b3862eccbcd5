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

// RunFiles names the files that runs have of their own. It holds what stands for each run in them.
type RunFiles map[string]string

// FilesOfRuns takes the names of all the runs of a folder, as one's files must not collide with another's.
func FilesOfRuns(runs []string) RunFiles { return FileNames(runs) }

// Iterates names the file of a run's estimates.
func (f RunFiles) Iterates(run string) string { return "iterates-" + f[run] + ".npy" }

// Log names the file of what a run's program printed.
func (f RunFiles) Log(run string) string { return "output-" + f[run] + ".log" }

// Files encodes the results.
func (r *Results) Files(pool *parallel.Pool) ([]File, error) {
	summary := r.Summary
	summary.Format, summary.Rows, summary.Iterates = Format, len(r.Rows), r.Iterates != nil
	summary.Runs = slices.Clone(summary.Runs)
	runFiles := FilesOfRuns(slices.Collect(maps.Keys(r.Iterates)))
	for i, run := range summary.Runs {
		if summary.Iterates {
			summary.Runs[i].IteratesFile = runFiles.Iterates(run.Name)
		}
	}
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
		files = append(files, File{runFiles.Iterates(run), array.Bytes()})
	}
	return files, nil
}
