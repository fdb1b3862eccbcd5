package results

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
)

// Shows reports whether the folder's results are those among files, but for their times and their machine.
func (f *Folder) Shows(files []File) bool {
	if !f.Repeats(files) || slices.ContainsFunc(files, func(file File) bool { return !f.Wrote(file.Name) }) {
		return false
	}
	timeless := func(text []byte) (s Summary) {
		_ = json.Unmarshal(text, &s) // richex wrote both
		s.Times, s.Machine = Times{}, ""
		return s
	}
	saved, _ := f.readFile(SummaryFile)
	return reflect.DeepEqual(timeless(saved), timeless(contents(files, SummaryFile)))
}

// Repeats reports whether the folder already holds the numbers and the config among files, byte for byte.
// The summary does not count: it names the build and the times.
func (f *Folder) Repeats(files []File) bool {
	written := f.manifest()
	return !slices.ContainsFunc(files, func(file File) bool {
		return file.Name != SummaryFile && written[file.Name] != checksum(file.Data)
	})
}

// LeadsTo reports whether the folder holds unfinished results of the config among files, and no row that they lack.
func (f *Folder) LeadsTo(files []File) bool {
	summary, err := ReadSummary(f.dir)
	if err != nil || summary.Finished() || f.manifest()[ConfigFile] != checksum(contents(files, ConfigFile)) {
		return false
	}
	unmatched, err := f.readFile(CurvesFile)
	for row := range bytes.Lines(contents(files, CurvesFile)) {
		unmatched = bytes.TrimPrefix(unmatched, row)
	}
	return err == nil && len(unmatched) == 0
}

func contents(files []File, name string) []byte {
	return files[slices.IndexFunc(files, func(file File) bool { return file.Name == name })].Data
}
