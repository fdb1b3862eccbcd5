package algos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Dependencies are the files that decide a program's results.
type Dependencies struct {
	Executable string   // absolute
	Names      []string // those that `depends` lists, sorted, and relative to the workdir
	Paths      []string // of the executable, and then of Names
}

// FindDependencies looks up a command's executable, and the files, folders and patterns of its `depends`.
func FindDependencies(workdir string, command, depends []string) (found Dependencies, err error) {
	if workdir, err = filepath.Abs(workdir); err == nil {
		workdir, err = filepath.EvalSymlinks(workdir)
	}
	if err != nil {
		return found, fmt.Errorf("workdir: %w", err)
	}
	found.Executable = command[0]
	if filepath.Base(command[0]) != command[0] {
		found.Executable = under(workdir, command[0])
	}
	if found.Executable, err = exec.LookPath(found.Executable); err != nil {
		return found, fmt.Errorf("cannot start the program: %w; write the command as a list, such as [python3, solver.py]", err)
	}
	for _, entry := range depends {
		files := filesMatching(workdir, entry)
		if len(files) == 0 {
			return found, fmt.Errorf("depends: no file in %s matches %q", workdir, entry)
		}
		found.Paths = append(found.Paths, files...)
	}
	slices.Sort(found.Paths)
	found.Paths = slices.Compact(found.Paths)
	for _, path := range found.Paths {
		name, _ := filepath.Rel(workdir, path) // there is none to another drive
		found.Names = append(found.Names, name)
	}
	found.Paths = slices.Insert(found.Paths, 0, found.Executable)
	return found, nil
}

func under(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// literal turns a path into the pattern that matches only it.
var literal = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// filesMatching lists the files of one entry of `depends`. In a/**/*.py, ** stands for any folders.
func filesMatching(workdir, entry string) (files []string) {
	visited := map[string]bool{}
	if _, err := os.Stat(under(workdir, entry)); err == nil {
		return filesIn(under(workdir, entry), "*", visited)
	}
	top, namePattern := entry, "*"
	if before, _, anyDepth := strings.Cut(entry, "**"); anyDepth {
		top, namePattern = before+"*", filepath.Base(entry)
	}
	matches, _ := filepath.Glob(under(literal.Replace(workdir), top)) // a malformed pattern matches nothing
	for _, match := range slices.DeleteFunc(matches, isByproduct) {
		files = append(files, filesIn(match, namePattern, visited)...)
	}
	return files
}

// filesIn lists the files at or below path whose names match a pattern. It follows links, to each folder once.
func filesIn(path, namePattern string, visited map[string]bool) (files []string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if matches, _ := filepath.Match(namePattern, filepath.Base(path)); matches {
			return []string{path}
		}
		return nil
	}
	folder, err := filepath.EvalSymlinks(path)
	if err != nil || visited[folder] {
		return nil
	}
	visited[folder] = true
	entries, _ := os.ReadDir(path) // none if it is no folder, or one that the program cannot list either
	for _, entry := range entries {
		if inner := filepath.Join(path, entry.Name()); !isByproduct(inner) {
			files = append(files, filesIn(inner, namePattern, visited)...)
		}
	}
	return files
}

// isByproduct reports whether path is a folder that changes by itself: Git's, Python's cache, or one of results.
func isByproduct(path string) bool {
	_, err := os.Stat(filepath.Join(path, ".richex"))
	return err == nil || slices.Contains([]string{".git", "__pycache__", ".richex"}, filepath.Base(path))
}
