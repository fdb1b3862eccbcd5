package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"richex/internal/data/npy"
)

// Read returns the results saved in dir, or says what is wrong with them.
func Read(dir string) (*Results, error) {
	// A journal is a write that is under way, and soon done, or else one that a kill interrupted and Open finishes.
	for patience := time.Now().Add(10 * time.Second); exists(filepath.Join(dir, journalFile)); time.Sleep(10 * time.Millisecond) {
		if folder, err := Open(dir); err == nil {
			folder.Close()
		} else if !errors.Is(err, ErrBusy) || time.Now().After(patience) {
			return nil, err
		}
	}
	return read(os.DirFS(dir), dir)
}

// ReadSummary returns only the summary saved in dir.
func ReadSummary(dir string) (*Summary, error) { return readSummary(os.DirFS(dir), dir) }

func readSummary(files fs.FS, dir string) (*Summary, error) {
	text, err := fs.ReadFile(files, SummaryFile)
	if err != nil {
		return nil, fmt.Errorf("%s holds no results: %w", dir, err)
	}
	// A newer format may give a field another type. Unmarshal then fills in the other fields, and returns an error.
	var summary Summary
	err = json.Unmarshal(text, &summary)
	if summary.Format > Format {
		return nil, fmt.Errorf("%s is in results format %d, newer than the format %d that this richex reads: upgrade richex",
			dir, summary.Format, Format)
	}
	if err != nil {
		return nil, damaged(dir, SummaryFile, err)
	}
	if summary.Format < 1 || summary.Dimension() < 1 {
		return nil, damaged(dir, SummaryFile, errors.New("it lacks format or data.features"))
	}
	if summary.Format == 1 {
		migrateSummary(&summary)
	}
	for i, run := range summary.Runs {
		if summary.Iterates && run.IteratesFile == "" { // earlier releases did not record it, and named it so
			summary.Runs[i].IteratesFile = "iterates-" + FileName(run.Name) + ".npy"
		}
	}
	return &summary, nil
}

func damaged(dir, name string, cause error) error {
	return fmt.Errorf("%s is cut off or damaged: %w; restore it, or run the experiment again", filepath.Join(dir, name), cause)
}

func read(files fs.FS, dir string) (*Results, error) {
	summary, err := readSummary(files, dir)
	if err != nil {
		return nil, err
	}
	r := &Results{Summary: *summary}
	type part struct {
		name   string
		decode func(text []byte) error
	}
	parts := []part{
		{CurvesFile, r.readCurves},
		{ConfigFile, func(text []byte) error { r.Config = text; return nil }},
		{SolutionFile, r.readSolutions},
	}
	for _, name := range slices.Sorted(maps.Keys(summary.Tables)) {
		parts = append(parts, part{name, func(text []byte) error { return r.readSideTable(name, text, summary.Tables[name]) }})
	}
	if summary.Iterates {
		r.Iterates = map[string][]float64{}
		for _, run := range summary.Runs {
			parts = append(parts, part{run.IteratesFile, func(text []byte) error { return r.readIterates(run.Name, text) }})
		}
	}
	for _, p := range parts {
		text, err := fs.ReadFile(files, p.name)
		if err == nil {
			err = p.decode(text)
		}
		if err != nil {
			return nil, damaged(dir, p.name, err)
		}
	}
	if summary.Format == 1 {
		migrateDivergences(r)
	}
	return r, nil
}

func (r *Results) readCurves(text []byte) (err error) {
	if r.Rows, err = tableOf(CurvesFile).decodeAll(text, r.Summary.Rows); err != nil {
		return err
	}
	for i, row := range r.Rows {
		if i > 0 && row.Run == r.Rows[i-1].Run {
			continue
		}
		if !slices.ContainsFunc(r.Summary.Runs, func(run Run) bool { return run.Name == row.Run }) {
			return fmt.Errorf("it has a run %q that %s lacks", row.Run, SummaryFile)
		}
	}
	return nil
}

func (r *Results) readIterates(run string, text []byte) error {
	header, points, err := npy.Read(bytes.NewReader(text))
	if err != nil {
		return err
	}
	rows := 0
	for i := range r.Rows {
		if r.Rows[i].Run == run {
			rows++
		}
	}
	if want := []int{rows, r.Summary.Dimension()}; !slices.Equal(header.Shape, want) {
		return fmt.Errorf("its shape is %v, not %v", header.Shape, want)
	}
	r.Iterates[run] = points
	return nil
}

// Find lists the folders below root that hold results or a sweep. It does not look inside them.
func Find(root string) (dirs []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		dir := filepath.Join(root, name)
		if exists(filepath.Join(dir, SummaryFile)) || IsSweep(dir) {
			dirs = append(dirs, dir)
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot look for results under %s: %w", root, err)
	}
	return dirs, nil
}

// IsSweep reports whether dir is the folder of a sweep.
func IsSweep(dir string) bool {
	return exists(filepath.Join(dir, CellsDir)) && exists(filepath.Join(dir, ConfigFile)) && !exists(filepath.Join(dir, SummaryFile))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
