package config

import (
	"slices"

	"richex/internal/system/digest"
)

// Fingerprint is equal for configs that say the same, wherever they lie.
func (c *Config) Fingerprint() string {
	moved := *c
	moved.Runs = slices.Clone(c.Runs)
	names := []*string{&moved.Data.File, &moved.Data.TestFile, &moved.Workdir}
	for i := range moved.Runs {
		names = append(names, &moved.Runs[i].Iterates, &moved.Runs[i].Seconds)
	}
	for _, name := range names {
		if *name != "" {
			*name = "file"
		}
	}
	return digest.Of(moved)
}

// RunIdentities are equal for runs that have the same settings and name the same files.
func (c *Config) RunIdentities() (identities []string) {
	for _, run := range c.Runs {
		var names []string
		for _, name := range append(c.ProblemFiles(), run.Iterates, run.Seconds) {
			if name != "" {
				names = append(names, physicalFile(name))
			}
		}
		identities = append(identities, digest.Of(c.Settings(run), names))
	}
	return identities
}
