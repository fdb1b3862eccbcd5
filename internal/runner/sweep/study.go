// Package sweep expands a config into cells, runs those that are missing, and compares them.
//
// The words of this package, with the files that define them:
//
//	cell      one combination of the swept values. It is an experiment with a results folder of its own
//	study     all the cells, and the folder that holds them (study.go)
//	shard     the cells that one process is asked to run (plan.go)
//	axis      swept keys that vary together
//	setting   the cells that differ only in their seed, pooled as the repeats of one experiment (settings.go)
//	facet     the settings of one figure, which differ only along one axis (comparisons.go)
//
// Study.Plan checks the cells, Plan.Run computes them (run.go), and Study.Gather compares them in an Overview (gather.go).
// Their progress is kept only in the study's folder (state.go), so any number of processes on any hosts can share the work.
package sweep

import (
	"fmt"
	"path/filepath"
	"sync"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
)

// A Study is a config's cells and the folder that holds them. A config without a sweep has one cell: the folder itself.
type Study struct {
	Config *config.Config
	Dir    string
	// filesMatter says whether a cell counts as missing once its data or other files have changed. If it is nil, it does.
	filesMatter func() bool
}

// Open returns the study that was last run or submitted in dir.
func Open(dir string) (Study, error) {
	cfg, err := savedConfig(dir)
	return Study{Config: cfg, Dir: dir}, err
}

// OpenAsSaved is Open for drawing, which does not need the data. Cells whose files have changed still count,
// unless some cell was made from the present files. So cells of old and of new files are never pooled.
func OpenAsSaved(dir string) (Study, error) {
	s, err := Open(dir)
	strict := s
	s.filesMatter = sync.OnceValue(func() bool {
		for i := range strict.Len() {
			if strict.Inspect(i).Finished() {
				return true
			}
		}
		return false
	})
	return s, err
}

func savedConfig(dir string) (*config.Config, error) {
	return config.Load(filepath.Join(dir, results.ConfigFile), nil, experiment.Catalogue().ForSaved())
}

// Len is the number of cells.
func (s Study) Len() int {
	if s.Config.Sweep == nil {
		return 1
	}
	return s.Config.Sweep.Len()
}

func (s Study) cell(i int) (*config.Config, error) {
	if s.Config.Sweep == nil {
		return s.Config, nil
	}
	cfg, err := s.Config.Sweep.Cell(i)
	if err != nil {
		return nil, fmt.Errorf("in the cell %s: %w", s.Name(i), err)
	}
	return cfg, nil
}

// CellDir is a cell's results folder.
func (s Study) CellDir(i int) string {
	if s.Config.Sweep == nil {
		return s.Dir
	}
	return filepath.Join(s.Dir, results.CellsDir, s.Name(i))
}
