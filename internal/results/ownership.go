package results

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A manifest holds the hash of each file that richex wrote in a folder. No other file is ever replaced or moved.
type manifest map[string]string

var coreFiles = []string{SummaryFile, CurvesFile, ConfigFile, SolutionFile}

func isCore(name string) bool {
	return slices.Contains(coreFiles, name) || slices.Contains(SideTables(), name) || name == SweepFile ||
		slices.Contains([]string{".npy", ".log"}, filepath.Ext(name))
}

// isPlainName reports whether name lies directly in its folder.
func isPlainName(name string) bool { return filepath.Base(name) == name && filepath.IsLocal(name) }

func (f *Folder) manifest() manifest {
	text, _ := f.readFile(manifestFile) // a change checks this error before it begins
	return f.parseManifest(text)
}

func (f *Folder) parseManifest(text []byte) manifest {
	written := manifest{}
	if json.Unmarshal(text, &written) == nil && written != nil {
		maps.DeleteFunc(written, func(name, _ string) bool { return !isPlainName(name) })
		return written
	}
	// A copy of results may lack the hidden manifest. Its files still count as richex's.
	written = manifest{}
	if IsSweep(f.dir) {
		written[ConfigFile], written[SweepFile] = "", ""
	}
	if summary, err := ReadSummary(f.dir); err == nil {
		for _, name := range slices.Concat(coreFiles, slices.Collect(maps.Keys(summary.Tables))) {
			if isCore(name) && isPlainName(name) {
				written[name] = ""
			}
		}
		for _, run := range summary.Runs {
			if filepath.Ext(run.IteratesFile) == ".npy" && isPlainName(run.IteratesFile) {
				written[run.IteratesFile] = ""
			}
		}
	}
	return written
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// intact reports whether the file is as richex wrote it.
func (f *Folder) intact(written manifest, name string) bool {
	file, err := f.disk.Open(f.path(name))
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == written[name]
}

// Reserve refuses a folder in which the user's own files have the names that results need.
func (f *Folder) Reserve(names ...string) error {
	written := f.manifest()
	for _, name := range slices.Concat(coreFiles, names) {
		if _, ours := written[name]; !ours && exists(f.path(name)) {
			return fmt.Errorf("%s was not written by richex, and the results need its name: move it, or choose another folder with --out",
				f.path(name))
		}
	}
	return nil
}

// freeName returns name, or a numbered variant if name is taken by a file that is not replaceable.
func (f *Folder) freeName(name string, replaceable func(string) bool) string {
	for n := 1; ; n++ {
		if free := numbered(name, n); !exists(f.path(free)) || replaceable(free) {
			return free
		}
	}
}

// numbered is gap.png for 1, and gap.2.png for 2.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	extension := filepath.Ext(name)
	return fmt.Sprintf("%s.%d%s", strings.TrimSuffix(name, extension), n, extension)
}

// Wrote reports whether the folder has a file of that name, as richex wrote it.
func (f *Folder) Wrote(name string) bool { return f.intact(f.manifest(), name) }

// Holds reports whether the folder has all the files that richex wrote there, and name among them.
func (f *Folder) Holds(name string) bool {
	written := f.manifest()
	return written[name] != "" && !slices.ContainsFunc(slices.Collect(maps.Keys(written)), f.missing)
}
