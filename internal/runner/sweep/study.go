// Package sweep expands a config into cells, runs those that are missing, and compares them.
//
// All that it knows of a study's progress is in the study's folder, so any number of processes on any hosts can share the work.
package sweep

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
)

// A Study is a config's cells and the folder that holds them. A config without a sweep has one cell: the folder itself.
type Study struct {
	Config *config.Config
	Dir    string
	// filesMatter says whether cells of other files than the present ones count as missing. If it is nil, they do.
	filesMatter func() bool
}

// Open returns the study that was last run or submitted in dir.
func Open(dir string) (Study, error) {
	cfg, err := savedConfig(dir)
	return Study{Config: cfg, Dir: dir}, err
}

// OpenAsSaved is Open for drawing, which does not need the data. If the files have changed since
// every cell was made, the cells still count. Those of old and of new files are never pooled.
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

// Name is that of a cell's folder, such as problem.l1=0.1,seed=3. It depends on the cell's own keys and values alone,
// so it stays when the sweep is widened or reordered.
func (s Study) Name(i int) string {
	if s.Config.Sweep == nil {
		return filepath.Base(s.Dir)
	}
	return nameOf(s.Config.Sweep.Keys(), s.Config.Sweep.Values(i), results.FileName)
}

// plainWord matches what is safe in a name everywhere, even where case is ignored.
var plainWord = regexp.MustCompile(`^[a-z0-9_.+-]*[a-z0-9]$`)

// relativeStep matches 0.5/L and 1/R2.
var relativeStep = regexp.MustCompile(`^[0-9.e+-]+/(L|R2)$`)

// safe leaves to fileName the words that cannot stand in a name as they are.
func safe(word string, fileName func(string) string) string {
	if relativeStep.MatchString(word) {
		return strings.Replace(word, "/", "-over-", 1)
	}
	if plainWord.MatchString(word) {
		return word
	}
	return fileName(word)
}

func keyWord(key string) string { return strings.Replace(key, ".*.", ".all.", 1) }

func nameOf(keys, values []string, fileName func(string) string) string {
	pairs := make([]string, len(keys))
	for i, key := range keys {
		pairs[i] = safe(keyWord(key), fileName) + "=" + safe(values[i], fileName)
	}
	slices.Sort(pairs)
	name := strings.Join(pairs, ",")
	if len(name) > 150 {
		return fmt.Sprintf("%s_%.8x", strings.ToValidUTF8(name[:130], ""), sha256.Sum256([]byte(name)))
	}
	return name
}

// CellDir is a cell's results folder.
func (s Study) CellDir(i int) string {
	if s.Config.Sweep == nil {
		return s.Dir
	}
	return filepath.Join(s.Dir, results.CellsDir, s.Name(i))
}
