package config

import "richex/internal/system/digest"

// ProblemFiles lists all the files that the problem reads. Their contents are in the key of the optimum and of every run.
func (c *Config) ProblemFiles() []string {
	files := c.Data.Files()
	for _, name := range c.formulas.Files {
		files = append(files, c.LoadedFile(name))
	}
	return files
}

// DataIsSeeded reports whether the data depends on the seed.
func (c *Config) DataIsSeeded() bool { return c.Data.Synthetic != nil || c.Data.TestFraction > 0 }

// Random reports whether the run's repeats would differ.
func (r *Run) Random() bool { return r.random }

// RepeatsOf is how many times a run is done: once, unless its repeats would differ.
func (c *Config) RepeatsOf(run *Run) int {
	if run.random {
		return c.Repeats
	}
	return 1
}

// PhysicalWorkdir is the workdir as an absolute path without links.
func (c *Config) PhysicalWorkdir() string { return physical(c.Workdir) }

// Settings is a hash of all in the config that shapes one run's numbers. It leaves out the run's name, the other runs,
// the title, the claims and the figures; and the names of the data and the iterates, which count by their contents.
func (c *Config) Settings(run Run) string {
	var seed int64
	if run.random || c.DataIsSeeded() || c.formulas.Draws {
		seed = c.Seed
	}
	var checkpoints []any
	if !run.direct {
		checkpoints = []any{c.Iterations, c.Checkpoints, c.Timed}
	}
	var workdir string
	if run.Kind() == KindCommand {
		workdir = c.PhysicalWorkdir()
	}
	data := c.Data
	data.File, data.TestFile = "", ""
	run.Name, run.Schedule, run.Iterates, run.Seconds = "", 0, "", ""
	return digest.Of(data, c.Problem, seed, c.RepeatsOf(&run), checkpoints, c.SaveIterates, workdir, run)
}

// HasDefaultStep reports whether a run of a saved config gave no step of its own.
func (r *Run) HasDefaultStep() bool { return r.defaultStep }
