package experiment

import (
	"maps"
	"slices"

	"richex/internal/algos"
	"richex/internal/config"
	"richex/internal/system/digest"
)

// A key is a hash of all that decides some numbers, so that the store can give them back in place of computing them.
// The store adds the executable to every key. The three kinds of key cover:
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

// keyOfRun ends with the run's settings as a separate part. They can be had without loading the data,
// so the store can find a run by them and forget it.
func (e *Experiment) keyOfRun(t *task, workers int) string {
	if !e.config.Timed { // only times depend on the number of workers
		workers = 0
	}
	return e.problemKey + "-" + digest.Of(t.files.Hash, t.files.executable, workers) + "-" + e.config.Settings(*t.run)
}

// Reusable reports whether all that shapes a run is known. What a program reads is known only from its `depends`.
func Reusable(run *config.Run) bool { return run.Kind() != config.KindCommand || len(run.Depends) > 0 }

// RunFiles describes a run's own files as they are at one moment.
type RunFiles struct {
	Hash       string            // of their contents, or "" if there are none
	stamps     map[string]string // by path
	executable string            // its place matters too: each virtual environment has its own link to the same Python
}

// FilesOf reads a run's iterates and their times, or its program's executable, scripts and `depends`.
func FilesOf(cfg *config.Config, run *config.Run) (files RunFiles, err error) {
	var names []string
	paths := slices.DeleteFunc([]string{run.Iterates, run.Seconds}, func(path string) bool { return path == "" })
	if len(run.Depends) > 0 {
		if paths, names, err = algos.FindDependencies(cfg.PhysicalWorkdir(), run.Command, run.Depends); err != nil {
			return files, err
		}
		files.executable = paths[0]
	}
	files.stamps = map[string]string{}
	for _, path := range paths {
		files.stamps[path] = digest.Stamp(path)
	}
	files.Hash, err = digest.Files(paths)
	if names != nil {
		files.Hash = digest.Of(names, files.Hash)
	}
	return files, err
}

// writtenFile names one of the task's files that was written, added or removed since it was loaded, or is "".
func (t *task) writtenFile() string {
	now, _ := FilesOf(t.config, t.run) // on an error, the loop still finds the missing file among t.files
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(t.files.stamps)), slices.Sorted(maps.Keys(now.stamps))) {
		if digest.Stamp(path) != t.files.stamps[path] {
			return path
		}
	}
	return ""
}
