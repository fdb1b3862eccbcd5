package experiment

import (
	"slices"
	"strings"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/system/digest"
)

// This file says what "the same work" is. The store adds the executable to every key.
//
//	data     the numbers as they were loaded
//	problem  the data, the config's problem, the contents of config.ProblemFiles, and the seed if its formulas draw
//	run      the problem, config.Settings, and the run's own files

func (e *Experiment) dataKey() string { return digest.Of(e.first.data.name()) }

func (e *Experiment) keyOfProblem() string {
	var seed int64
	if e.config.Formulas().Draws {
		seed = e.config.Seed
	}
	return digest.Of(e.dataKey(), e.config.Problem, e.files, seed)
}

// keyOfRun has the settings as a part of their own, so that the store can forget a run whose data is not loaded.
func (e *Experiment) keyOfRun(t *task, workers int) string {
	if !e.config.Timed { // only times depend on them
		workers = 0
	}
	return strings.Join([]string{e.problemKey, digest.Of(t.files.Hash, t.files.executable, workers), e.config.Settings(*t.run)}, "-")
}

// Reusable reports whether all that shapes a run is known. What a program reads is known only from its `depends`.
func Reusable(run *config.Run) bool { return run.Kind() != config.KindCommand || len(run.Depends) > 0 }

// RunFiles describes a run's own files as they are at one moment.
type RunFiles struct {
	Hash       string // of their contents, or "" if there are none
	stamp      string
	executable string // its place matters too: each virtual environment has its own link to the same Python
}

// FilesOf reads a run's iterates and their times, or its program's executable and `depends`.
func FilesOf(cfg *config.Config, run *config.Run) (RunFiles, error) {
	if len(run.Depends) == 0 {
		paths := slices.DeleteFunc([]string{run.Iterates, run.Seconds}, func(path string) bool { return path == "" })
		stamp := digest.Stamp(paths...)
		contents, err := digest.Files(paths)
		return RunFiles{Hash: contents, stamp: stamp}, err
	}
	paths, names, err := algos.FindDependencies(cfg.PhysicalWorkdir(), run.Command, run.Depends)
	if err != nil {
		return RunFiles{}, err
	}
	stamp := digest.Stamp(paths...)
	contents, err := digest.Files(paths)
	return RunFiles{digest.Of(names, contents), stamp, paths[0]}, err
}
