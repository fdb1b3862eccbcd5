package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

const faultsShown = 30

// A source is where a config came from. Its nodes have the file's line, or −1−i if they come from overrides[i].
type source struct {
	path      string
	overrides []string
	catalogue Catalogue
}

func (s source) place(line int) string {
	switch {
	case line < 0:
		return fmt.Sprintf("%s: --set %s", s.path, shorten(s.overrides[-1-line]))
	case line == 0:
		return s.path
	}
	return fmt.Sprintf("%s:%d", s.path, line)
}

type fault struct {
	line int
	text string
}

// A reader gathers all the faults of a config. Paths name its values, as in runs.0.step.
type reader struct {
	source
	faults []fault
	lines  map[string]int  // of the paths that were given
	spoilt map[string]bool // paths at or above a fault, on which no other check may rely
}

func newReader(s source) *reader {
	return &reader{source: s, lines: map[string]int{}, spoilt: map[string]bool{}}
}

func (r *reader) faultAt(line int, format string, args ...any) {
	r.faults = append(r.faults, fault{line, fmt.Sprintf(format, args...)})
}

// refuse records a fault of the value at path, on the line of the nearest value that was given.
func (r *reader) refuse(path, format string, args ...any) {
	at := path
	for !r.given(at) && at != "" {
		at = parent(at)
	}
	r.faultAt(r.lines[at], "%s: %s", cmp.Or(path, "the config"), fmt.Sprintf(format, args...))
	r.spoil(path)
}

func (r *reader) spoil(path string) {
	for ; path != ""; path = parent(path) {
		r.spoilt[path] = true
	}
}

func (r *reader) given(path string) bool {
	_, ok := r.lines[path]
	return ok
}

func (r *reader) sound(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return r.spoilt[path] })
}

// err lists the faults in the order of the file.
func (r *reader) err() error {
	if len(r.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(r.faults, func(a, b fault) int { return cmp.Compare(a.line, b.line) })
	faults := slices.Compact(r.faults)
	var lines []string
	if len(faults) > 1 {
		lines = append(lines, fmt.Sprintf("%s has %d faults:", r.path, len(faults)))
	}
	for _, f := range faults[:min(len(faults), faultsShown)] {
		lines = append(lines, r.place(f.line)+": "+f.text)
	}
	if len(faults) > faultsShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(faults)-faultsShown))
	}
	return errors.New(strings.Join(lines, "\n  "))
}

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

func child(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

var separators = strings.NewReplacer("-", "_", " ", "_")

// fold removes the differences of spelling that never change what a key or name means.
func fold(name string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(name))) }

func indexOf(names []string, name string) int {
	name = fold(name)
	return slices.IndexFunc(names, func(valid string) bool { return fold(valid) == name })
}

func either(names []string) string { return english.WordSeries(names, "or") }
func both(names []string) string   { return english.WordSeries(names, "and") }

func shorten(text string) string {
	if short := fmt.Sprintf("%.60s", text); short != text {
		return short + "…"
	}
	return text
}
