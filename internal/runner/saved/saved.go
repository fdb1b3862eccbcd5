// Package saved finds folders of results, and reads them for the commands that compute nothing.
package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/plotting"
	"richex/internal/plotting/chart"
	"richex/internal/results"
	"richex/internal/runner/sweep"
	"richex/internal/system/parallel"
)

// A Folder holds the results of one experiment, or of a sweep.
type Folder struct {
	Dir  string
	Name string // its own, or its path if another has the same
}

// DefaultRoot is where `richex run` puts results unless it is told otherwise.
const DefaultRoot = "results"

// Find lists the folders in or below the roots, or under the DefaultRoot if there are none.
// If cells is set, a sweep's finished cells take its place.
func Find(roots []string, cells bool) ([]Folder, error) {
	if !cells {
		return find(roots, nil)
	}
	return find(roots, func(sweep.Study) bool { return true })
}

// FindCurves is Find for folders that have whole curves: a sweep stays whole only if it has seeds to pool.
func FindCurves(roots []string) ([]Folder, error) {
	return find(roots, func(study sweep.Study) bool { return !study.HasSeeds() })
}

func find(roots []string, byCell func(sweep.Study) bool) (folders []Folder, err error) {
	if len(roots) == 0 {
		roots = []string{DefaultRoot}
	}
	seen, count := map[string]bool{}, map[string]int{}
	for _, root := range roots {
		dirs, err := under(root, byCell)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			if absolute, _ := filepath.Abs(dir); !seen[absolute] {
				folders, seen[absolute] = append(folders, Folder{dir, filepath.Base(absolute)}), true
				count[filepath.Base(absolute)]++
			}
		}
	}
	for i, folder := range folders {
		if count[folder.Name] > 1 {
			folders[i].Name = folder.Dir
		}
	}
	return folders, nil
}

func under(root string, byCell func(sweep.Study) bool) (dirs []string, err error) {
	if info, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: name one that `richex run` wrote", root)
	}
	found, err := results.Find(root)
	if err != nil {
		return nil, err
	}
	for _, dir := range found {
		if byCell == nil || !results.IsSweep(dir) {
			dirs = append(dirs, dir)
			continue
		}
		study, err := sweep.OpenAsSaved(dir)
		if err != nil {
			return nil, err
		}
		if !byCell(study) {
			dirs = append(dirs, dir)
			continue
		}
		for i := range study.Len() {
			if study.Inspect(i).Finished() {
				dirs = append(dirs, study.CellDir(i))
			}
		}
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("%s holds no results: there is no %s in it or below it", root, results.SummaryFile)
	}
	return dirs, nil
}

// Overview reads the cells of a sweep's folder.
func (f Folder) Overview(ctx context.Context, pool *parallel.Pool) (*sweep.Overview, error) {
	study, err := sweep.OpenAsSaved(f.Dir)
	if err != nil {
		return nil, err
	}
	if study.Config.Sweep == nil {
		return nil, fmt.Errorf("%s holds no results: its %s has no sweep, and there is no %s",
			f.Dir, results.ConfigFile, results.SummaryFile)
	}
	return study.Gather(ctx, pool)
}

// Each visits every folder, even after one has failed, and returns all their errors.
func Each(ctx context.Context, folders []Folder, visit func(Folder) error) error {
	var errs []error
	for _, folder := range folders {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		errs = append(errs, visit(folder))
	}
	return errors.Join(errs...)
}

// Source reads an experiment's results, with its config.yaml.
func (f Folder) Source() (source plotting.Source, err error) {
	source = plotting.Source{Name: f.Name, Dir: f.Dir}
	if source.Results, err = results.Read(f.Dir); err == nil {
		path := filepath.Join(f.Dir, results.ConfigFile)
		source.Config, err = config.Parse(source.Results.Config, path, nil, experiment.Catalogue().ForSaved())
	}
	return source, err
}

// Sources reads every folder.
func Sources(ctx context.Context, folders []Folder) (sources []plotting.Source, err error) {
	err = Each(ctx, folders, func(folder Folder) error {
		source, err := folder.Source()
		sources = append(sources, source)
		return err
	})
	return sources, err
}

// From is the path to the folder from another, as a page there would link to it.
func (f Folder) From(dir string) string {
	from, _ := filepath.Abs(dir)
	to, _ := filepath.Abs(f.Dir)
	relative, _ := filepath.Rel(from, to) // there is none to another drive
	return filepath.ToSlash(cmp.Or(relative, to))
}

// Gallery gives a page for the folders, to be put in dir.
func Gallery(ctx context.Context, folders []Folder, outline plotting.Outline, dir string, pool *parallel.Pool) (chart.Page, error) {
	var experiments []plotting.Experiment
	err := Each(ctx, folders, func(folder Folder) error {
		experiment, err := folder.experiment(ctx, pool)
		experiment.Name, experiment.Dir = folder.Name, folder.From(dir)
		experiments = append(experiments, experiment)
		return err
	})
	if err != nil {
		return chart.Page{}, err
	}
	return plotting.Gallery(experiments, outline)
}

func (f Folder) experiment(ctx context.Context, pool *parallel.Pool) (experiment plotting.Experiment, err error) {
	text, err := os.ReadFile(filepath.Join(f.Dir, results.ConfigFile))
	if err != nil {
		return experiment, err
	}
	experiment.ConfigText = string(text)
	if !results.IsSweep(f.Dir) {
		experiment.Source, err = f.Source()
		return experiment, err
	}
	overview, err := f.Overview(ctx, pool)
	if err == nil {
		experiment.Config = overview.Config
		experiment.Sweep, err = overview.Exhibit(ctx, pool)
	}
	return experiment, err
}
