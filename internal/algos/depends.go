package algos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// scriptTypes are those of source files, which a program does not write. Other arguments may well be its outputs.
var scriptTypes = []string{".py", ".jl", ".r", ".m", ".sh"}

// FindDependencies lists the files that decide a program's results: its executable, and then the scripts in its command
// and the files of its `depends`. It also names all but the first from the workdir, which must be absolute.
func FindDependencies(workdir string, command, depends []string) (paths, names []string, err error) {
	executable := command[0]
	if filepath.Base(executable) != executable {
		executable = under(workdir, executable)
	}
	if executable, err = exec.LookPath(executable); err != nil {
		return nil, nil, fmt.Errorf("cannot start the program: %w; write the command as a list, such as [python3, solver.py]", err)
	}
	for _, entry := range depends {
		files := filesMatching(workdir, entry)
		if len(files) == 0 {
			return nil, nil, fmt.Errorf("depends: no file in %s matches %q", workdir, entry)
		}
		paths = append(paths, files...)
	}
	for _, argument := range command[1:] {
		if slices.Contains(scriptTypes, strings.ToLower(filepath.Ext(argument))) {
			paths = append(paths, filesMatching(workdir, argument)...)
		}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	for _, path := range paths {
		name, _ := filepath.Rel(workdir, path) // there is none to another drive
		names = append(names, name)
	}
	return slices.Insert(paths, 0, executable), names, nil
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
