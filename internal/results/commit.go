package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A journal is a change to a folder. It is recorded once the new files are staged and the earlier ones have their
// copies in history. What then remains stays inside the folder, and whoever opens the folder next finishes it.
// So a change happens whole or not at all.
type journal struct {
	History string   `json:",omitempty"` // the folder that takes Archive
	Archive []string `json:",omitempty"` // to be copied there, and then removed
	Copies  string   `json:",omitempty"` // the folder with copies of Remove, which is of no use unless the journal is recorded
	Remove  []string // summary.json is removed first …
	Arrive  []string // … and put in place last, so that no reader sees it beside files of other results
}

// Add writes files beside those in the folder. It replaces only files that are as richex wrote them;
// where a name is otherwise taken, the new file gets a number, and its Name is updated.
func (f *Folder) Add(files []File) error {
	written, err := f.begin()
	if err != nil {
		return f.failure(err)
	}
	return f.commit(&journal{}, written, files, func(name string) bool { return f.intact(written, name) })
}

// Replace puts files in place of all that richex wrote in the folder. The earlier ones move under
// history/ if keep is set or the user has changed them, and Replace returns where.
// Changed figures are the user's, and stay.
func (f *Folder) Replace(files []File, keep bool) (history string, err error) {
	written, err := f.begin()
	if err != nil {
		return "", f.failure(err)
	}
	var leaving []string
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if f.intact(written, name) {
			leaving = append(leaving, name)
		} else if isCore(name) && !f.missing(name) {
			leaving, keep = append(leaving, name), true
		}
	}
	if i := slices.Index(leaving, SummaryFile); i > 0 {
		leaving[0], leaving[i] = leaving[i], leaving[0]
	}
	change := &journal{Remove: leaving}
	if keep {
		change = &journal{Archive: leaving}
	}
	err = f.commit(change, manifest{}, files, func(name string) bool { return slices.Contains(leaving, name) })
	if err != nil || change.History == "" {
		return "", err
	}
	return f.path(change.History), nil
}

// begin finishes an earlier change that failed, and returns the files that the next may replace.
func (f *Folder) begin() (manifest, error) {
	if err := f.finishCommit(); err != nil {
		return nil, err
	}
	text, err := f.readFile(manifestFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return f.parseManifest(text), nil
}

func (f *Folder) commit(change *journal, written manifest, files []File, replaceable func(string) bool) error {
	for i, file := range files {
		files[i].Name = f.freeName(file.Name, replaceable)
		written[files[i].Name] = checksum(file.Data)
	}
	list, err := json.Marshal(written)
	if err != nil {
		return err
	}
	files = append([]File{{manifestFile, list}}, files...)
	if i := slices.IndexFunc(files, func(file File) bool { return file.Name == SummaryFile }); i > 0 {
		files[i], files[len(files)-1] = files[len(files)-1], files[i]
	}
	for _, file := range files {
		change.Arrive = append(change.Arrive, file.Name)
	}
	if err = f.stage(files); err == nil {
		err = f.record(change)
	}
	return f.failure(errors.Join(err, f.finishCommit()))
}

func stagedName(i int) string { return fmt.Sprintf("%s/%d.tmp", stagingDir, i) }

func (f *Folder) stage(files []File) error {
	if err := f.disk.MkdirAll(f.path(stagingDir)); err != nil {
		return err
	}
	var writes errgroup.Group // they mostly wait for the disk, which takes them together
	writes.SetLimit(16)
	for i, file := range files {
		writes.Go(func() error { return f.disk.Write(f.path(stagedName(i)), bytes.NewReader(file.Data)) })
	}
	return writes.Wait()
}

const stagedJournal = stagingDir + "/journal.tmp"

// record archives what the change keeps, and then saves the rest of it as the journal.
func (f *Folder) record(change *journal) (err error) {
	if len(change.Archive) > 0 {
		if change.History, err = f.newHistory(); err != nil {
			return err
		}
	}
	rest := journal{Copies: change.History, Remove: slices.Concat(change.Archive, change.Remove), Arrive: change.Arrive}
	text, _ := json.Marshal(rest) // it holds only text
	err = f.disk.Write(f.path(stagedJournal), bytes.NewReader(text))
	if change.History != "" && err != nil {
		_ = f.disk.Remove(f.path(change.History)) // it is still empty
	} else if change.History != "" {
		err = f.archive(change.Archive, change.History)
	}
	if err != nil {
		return err
	}
	return f.disk.Rename(f.path(stagedJournal), f.path(journalFile))
}

// abandon undoes a change that was never recorded. Its copies go only if every original is still there.
func (f *Folder) abandon() error {
	var change journal
	text, _ := f.readFile(stagedJournal) // without it there are no copies
	if json.Unmarshal(text, &change) == nil && change.isLocal() && filepath.IsLocal(change.Copies) &&
		strings.HasPrefix(
			change.Copies,
			HistoryDir,
		) && filepath.Dir(change.Copies) != "." && f.missing(journalFile) && !slices.ContainsFunc(change.Remove, f.missing) {
		for _, name := range change.Remove {
			_ = f.disk.Remove(f.path(filepath.Join(change.Copies, name)))
		}
		_ = f.disk.Remove(f.path(change.Copies))
	}
	return f.disk.RemoveAll(f.path(stagingDir))
}

// finishCommit carries out what is left of the journal, if there is one, and clears the staging folder.
func (f *Folder) finishCommit() error {
	text, err := f.readFile(journalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return f.abandon()
	} else if err != nil {
		return err
	}
	var change journal
	if json.Unmarshal(text, &change) != nil || !change.isLocal() {
		return fmt.Errorf("%s is damaged; delete it, and run the config again", journalFile)
	}
	if err := f.apply(change); err != nil {
		return err
	}
	if err := f.disk.Remove(f.path(journalFile)); err != nil {
		return err
	}
	return f.disk.RemoveAll(f.path(stagingDir))
}

// isLocal reports whether the journal names only files of its own folder.
func (j journal) isLocal() bool {
	foreign := func(name string) bool { return name != manifestFile && !isPlainName(name) }
	return (j.History == "" || filepath.IsLocal(j.History)) &&
		!slices.ContainsFunc(slices.Concat(j.Archive, j.Remove, j.Arrive), foreign)
}

// apply may be repeated. A step counts as done only if its source is gone, never because it failed in a certain way.
func (f *Folder) apply(change journal) error {
	// The manifest arrives first. Once it has, the earlier files are gone, and their names belong to new ones.
	switch _, err := f.disk.Lstat(f.path(stagedName(0))); {
	case err == nil:
		if err := f.clear(change); err != nil {
			return err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	for i, name := range change.Arrive {
		if err := f.disk.Rename(f.path(stagedName(i)), f.path(name)); err != nil && !f.missing(stagedName(i)) {
			return err
		}
	}
	return nil
}

// clear removes the earlier files. The first release recorded journals before archiving, so that may be left to do.
func (f *Folder) clear(change journal) error {
	if len(change.Archive) > 0 && f.archive(change.Archive, change.History) != nil {
		history, err := f.newHistory()
		if err == nil {
			err = f.archive(change.Archive, history)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(change.Archive, change.Remove) {
		if err := f.disk.Remove(f.path(name)); err != nil && !f.missing(name) {
			return err
		}
	}
	return nil
}
