package results

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"richex/internal/system/exit"
)

// What richex keeps for itself in a folder.
const (
	privateDir   = ".richex"
	lockFile     = privateDir + "/lock"
	usersFile    = privateDir + "/users"
	manifestFile = privateDir + "/written.json"
	journalFile  = privateDir + "/journal.json"
	outdatedFile = privateDir + "/outdated"
	stagingDir   = privateDir + "/staging"
)

// ErrBusy means that another process holds the folder.
var ErrBusy = errors.New("another richex process is writing there; wait for it, or choose another folder with --out")

// A Folder is a results folder that this process alone may write, until Close.
type Folder struct {
	dir  string
	lock *flock.Flock
	disk disk
}

// Open creates and locks dir, and finishes or clears away any write that a kill interrupted.
func Open(dir string) (*Folder, error) { return open(dir, (*flock.Flock).TryLock) }

// OpenWhenFree is Open that waits for another process to release the folder. It calls waiting if that takes a second.
func OpenWhenFree(ctx context.Context, dir string, waiting func()) (*Folder, error) {
	defer time.AfterFunc(time.Second, waiting).Stop()
	return open(dir, func(lock *flock.Flock) (bool, error) { return lock.TryLockContext(ctx, 100*time.Millisecond) })
}

func open(dir string, tryLock func(*flock.Flock) (bool, error)) (*Folder, error) {
	f := &Folder{dir: dir, disk: realDisk{}}
	f.lock = newLock(f.path(lockFile))
	if err := os.MkdirAll(f.path(privateDir), 0o777); err != nil {
		return nil, f.failure(err)
	}
	if locked, err := tryLock(f.lock); !locked {
		return nil, f.failure(cmp.Or(err, ErrBusy))
	}
	if err := f.finishCommit(); err != nil {
		f.Close()
		return nil, f.failure(err)
	}
	return f, nil
}

func newLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666)) // NFS locks need write access
}

// Outdate marks the results in dir, if there are any, as waiting to be computed again. A sweep then leaves them out.
func Outdate(dir string) error {
	f := &Folder{dir: dir}
	if !exists(f.path(SummaryFile)) {
		return nil
	}
	return f.failure(errors.Join(os.MkdirAll(f.path(privateDir), 0o777), os.WriteFile(f.path(outdatedFile), nil, 0o666)))
}

// IsOutdated reports whether dir has the mark of Outdate.
func IsOutdated(dir string) bool { return exists(filepath.Join(dir, outdatedFile)) }

// MarkCurrent undoes Outdate.
func (f *Folder) MarkCurrent() error { return f.failure(os.RemoveAll(f.path(outdatedFile))) }

// Probe finds out, before any work is done, if the folder is read-only or its disk lacks room for so many bytes.
// It writes at most 256 MB.
func (f *Folder) Probe(bytes float64) error {
	file, err := os.Create(f.path(privateDir + "-probe"))
	if err != nil {
		return f.failure(err)
	}
	defer os.Remove(file.Name())
	zeros := make([]byte, int(min(bytes, 1<<20))+1)
	for written := 0.0; written <= min(bytes, 256e6) && err == nil; written += float64(len(zeros)) {
		_, err = file.Write(zeros)
	}
	return f.failure(errors.Join(err, file.Close()))
}

// Close releases the folder.
func (f *Folder) Close() { _ = f.lock.Close() } // the system releases the lock in any case

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Folder) failure(err error) error {
	if err == nil {
		return nil
	}
	return exit.Failure(fmt.Errorf("cannot write to %s: %w", f.dir, err))
}

// WriteFiles adds files to dir, as Folder.Add does.
func WriteFiles(dir string, files []File) error {
	f, err := Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Add(files)
}
