package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// A fault is a way for file operations to go wrong.
type fault struct {
	name    string
	err     error
	lasting bool // all later operations fail too, as after a kill
	late    bool // the operation takes effect, and still reports the error
}

// A faultyDisk has its fault at one operation.
type faultyDisk struct {
	realDisk
	fault
	at      int64
	noLinks bool // as between two file systems
	count   atomic.Int64
}

func (d *faultyDisk) do(operation func() error) error {
	n := d.count.Add(1)
	if n < d.at || n > d.at && !d.lasting {
		return operation()
	}
	if d.late && n == d.at {
		_ = operation()
	}
	return d.err
}

// look is do for an operation that changes nothing. It never denies that a file exists.
func (d *faultyDisk) look() error {
	if d.do(func() error { return nil }) != nil {
		return syscall.EIO
	}
	return nil
}

func (d *faultyDisk) Open(path string) (io.ReadCloser, error) {
	if err := d.look(); err != nil {
		return nil, err
	}
	return d.realDisk.Open(path)
}

func (d *faultyDisk) Lstat(path string) (fs.FileInfo, error) {
	if err := d.look(); err != nil {
		return nil, err
	}
	return d.realDisk.Lstat(path)
}

// Write leaves a part of the file when it fails. It does not wait for the disk, which no test can tell.
func (d *faultyDisk) Write(path string, contents io.Reader) error {
	data := must(io.ReadAll(contents))
	if !d.lasting || d.count.Load() < d.at {
		_ = os.WriteFile(path, data[:len(data)/2], 0o666)
	}
	return d.do(func() error { return os.WriteFile(path, data, 0o666) })
}

func (d *faultyDisk) Link(from, to string) error {
	if d.noLinks {
		return syscall.EXDEV
	}
	return d.do(func() error { return d.realDisk.Link(from, to) })
}

func (d *faultyDisk) SyncFolder(string) error { return d.look() }

func (d *faultyDisk) Mkdir(path string) error {
	return d.do(func() error { return d.realDisk.Mkdir(path) })
}

func (d *faultyDisk) MkdirAll(path string) error {
	return d.do(func() error { return d.realDisk.MkdirAll(path) })
}

func (d *faultyDisk) Rename(from, to string) error {
	return d.do(func() error { return d.realDisk.Rename(from, to) })
}

func (d *faultyDisk) Remove(path string) error {
	return d.do(func() error { return d.realDisk.Remove(path) })
}

func (d *faultyDisk) RemoveAll(path string) error {
	return d.do(func() error { return d.realDisk.RemoveAll(path) })
}

// version is the files of some results, each of which differs from that of another version.
func version(title string) (files []File) {
	for _, name := range []string{SummaryFile, CurvesFile, ConfigFile} {
		files = append(files, File{name, []byte(title + " " + name)})
	}
	return files
}

func holds(dir string, files []File) bool {
	for _, file := range files {
		if data, err := os.ReadFile(filepath.Join(dir, file.Name)); err != nil || string(data) != string(file.Data) {
			return false
		}
	}
	return true
}

// wholeUnder reports whether one folder at or below top holds all the files.
func wholeUnder(top string, files []File) (found bool) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		found = found || entry.IsDir() && holds(path, files)
		return nil
	})
	return found
}

// replace is one command that saves results.
func replace(dir string, d disk, files []File) (history string, err error) {
	folder, err := Open(dir)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	folder.disk = d
	return folder.Replace(files, true)
}

func sound() disk { return &faultyDisk{} }

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestEachOperationOfACommitFails(t *testing.T) {
	for _, f := range []fault{
		{name: "full", err: syscall.ENOSPC},
		{name: "no such folder", err: syscall.ENOENT},
		{name: "lost reply", err: syscall.EIO, late: true},
		{name: "killed", err: syscall.EIO, lasting: true},
	} {
		for _, elsewhere := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, history elsewhere %v", f.name, elsewhere), func(t *testing.T) {
				at := int64(1)
				for failOnce(t, &faultyDisk{fault: f, at: at, noLinks: elsewhere}) {
					at++
				}
				if at < 30 {
					t.Errorf("a commit had only %d operations", at-1)
				}
			})
		}
	}
}

// failOnce checks a commit on d, and reports whether it got as far as the fault.
func failOnce(t *testing.T, d *faultyDisk) bool {
	top := t.TempDir()
	dir, link := filepath.Join(top, "results"), filepath.Join(top, "results", HistoryDir)
	must(replace(dir, sound(), version("first")))
	write(t, filepath.Join(dir, "notes.txt"), "mine")
	if d.noLinks {
		check(t, os.Mkdir(filepath.Join(top, "scratch"), 0o777), os.Symlink("../scratch", link))
	}

	_, err := replace(dir, d, version("second"))
	if !wholeUnder(top, version("first")) {
		t.Fatalf("operation %d: the earlier results are lost (%v)", d.at, err)
	}
	if exists(filepath.Join(dir, SummaryFile)) && !holds(dir, version("first")) && !holds(dir, version("second")) {
		t.Fatalf("operation %d: a summary lies beside other results (%v)", d.at, err)
	}
	if err == nil && !holds(dir, version("second")) {
		t.Fatalf("operation %d: the commit failed without an error", d.at)
	}

	if d.noLinks {
		check(t, os.Remove(link))
	}
	must(Open(dir)).Close()
	committed := holds(dir, version("second"))
	if !committed && !holds(dir, version("first")) {
		t.Fatalf("operation %d: the next command finds neither version (%v)", d.at, err)
	}
	must(replace(dir, sound(), version("third")))
	if !holds(dir, version("third")) || text(dir, "notes.txt") != "mine" ||
		!wholeUnder(top, version("first")) || committed && !wholeUnder(top, version("second")) {
		t.Fatalf("operation %d: the next command lost something (%v)", d.at, err)
	}
	return d.count.Load() >= d.at
}

func TestHistoryOfAnyKind(t *testing.T) {
	linkTo := func(target string) func(string) error {
		return func(path string) error { return os.Symlink(target, path) }
	}
	type kind struct {
		create func(path string) error
		parent string
	}
	kinds := map[string]kind{
		"link":          {linkTo(t.TempDir()), "history"},
		"dangling link": {linkTo("nowhere"), "history.2"},
		"circular link": {linkTo(HistoryDir), "history.2"},
		"file":          {func(path string) error { return os.WriteFile(path, []byte("mine"), 0o666) }, "history.2"},
	}
	if other, err := os.MkdirTemp("/dev/shm", "history"); err == nil { // on Linux, a file system of its own
		defer os.RemoveAll(other)
		kinds["link to another file system"] = kind{linkTo(other), "history"}
	}
	for name, kind := range kinds {
		dir := t.TempDir()
		check(t, kind.create(filepath.Join(dir, HistoryDir)))
		before := must(os.Lstat(filepath.Join(dir, HistoryDir)))
		must(replace(dir, realDisk{}, version("first")))
		first := must(replace(dir, realDisk{}, version("second")))
		second := must(replace(dir, realDisk{}, version("third")))
		if !holds(first, version("first")) || !holds(second, version("second")) || !holds(dir, version("third")) {
			t.Errorf("%s: results are lost", name)
		}
		after := must(os.Lstat(filepath.Join(dir, HistoryDir)))
		if filepath.Dir(second) != filepath.Join(dir, kind.parent) || !os.SameFile(before, after) {
			t.Errorf("%s: the history is in %s", name, second)
		}
	}
}

// leaveJournal leaves a change whose new files are staged.
func leaveJournal(t *testing.T, dir string, change journal, files []File) {
	folder := must(Open(dir))
	defer folder.Close()
	files = append([]File{{manifestFile, []byte("{}")}}, files...)
	for _, file := range files {
		change.Arrive = append(change.Arrive, file.Name)
	}
	check(t, folder.stage(files))
	write(t, folder.path(journalFile), string(must(json.Marshal(change))))
}

// The first release left such a journal if history was a link, which may since have been removed or broken.
func TestAJournalThatHasYetToArchive(t *testing.T) {
	for _, target := range []string{"", "nowhere"} {
		dir := t.TempDir()
		must(replace(dir, sound(), version("first")))
		if target != "" {
			check(t, os.Symlink(target, filepath.Join(dir, HistoryDir)))
		}
		leaveJournal(t, dir, journal{History: "history/x", Archive: coreFiles}, version("second"))
		must(Open(dir)).Close()
		if !holds(dir, version("second")) || !wholeUnder(dir, version("first")) {
			t.Errorf("with a link to %q results are lost", target)
		}
	}
}

func TestAJournalStaysInItsFolder(t *testing.T) {
	top := t.TempDir()
	write(t, filepath.Join(top, "notes.txt"), "mine")
	leaveJournal(t, filepath.Join(top, "results"), journal{Remove: []string{"../notes.txt"}}, nil)
	if _, err := Open(filepath.Join(top, "results")); err == nil || !strings.Contains(err.Error(), "damaged") ||
		text(top, "notes.txt") != "mine" {
		t.Error(err)
	}
}
