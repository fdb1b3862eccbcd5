package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"richex/internal/results"
)

// saved is a folder that holds one experiment's results.
type saved struct {
	dir  string
	name string // the shortest that tells it from the others
}

// findSaved lists the results in or below each argument of `plot` or `check`. A sweep stands for its cells.
func findSaved(args []string) (folders []saved, err error) {
	if len(args) == 0 {
		args = []string{"results"}
	}
	seen := map[string]bool{}
	for _, arg := range args {
		dirs, err := experimentsUnder(arg)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			if absolute, _ := filepath.Abs(dir); !seen[absolute] {
				folders, seen[absolute] = append(folders, saved{dir, filepath.Base(absolute)}), true
			}
		}
	}
	count := map[string]int{}
	for _, folder := range folders {
		count[folder.name]++
	}
	for i, folder := range folders {
		if count[folder.name] > 1 {
			folders[i].name = folder.dir
		}
	}
	return folders, nil
}

func experimentsUnder(root string) (experiments []string, err error) {
	if info, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: name one that `richex run` wrote", root)
	}
	dirs, err := results.Find(root)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		found := []string{dir}
		if isSweep(dir) {
			if found, err = results.Find(filepath.Join(dir, results.CellsDir)); err != nil {
				return nil, err
			}
		}
		experiments = slices.Concat(experiments, found)
	}
	if len(experiments) == 0 {
		return nil, fmt.Errorf("%s holds no results: there is no %s in it or below it", root, results.SummaryFile)
	}
	return experiments, nil
}

func isSweep(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, results.SummaryFile))
	return err != nil
}

// eachSaved visits every folder, even after one has failed, and returns all their errors.
func eachSaved(ctx context.Context, folders []saved, visit func(saved) error) error {
	var errs []error
	for _, folder := range folders {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		errs = append(errs, visit(folder))
	}
	return errors.Join(errs...)
}
