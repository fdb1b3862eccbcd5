package results

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"richex/internal/system/durable"
)

// A disk is the file operations of a commit. Tests put one in its place that fails.
type disk interface {
	Open(path string) (io.ReadCloser, error)
	Lstat(path string) (fs.FileInfo, error)
	Mkdir(path string) error
	MkdirAll(path string) error
	Write(path string, contents io.Reader) error // returns once the contents are on the disk
	SyncFolder(path string) error
	Link(from, to string) error
	Rename(from, to string) error
	Remove(path string) error
	RemoveAll(path string) error
}

type realDisk struct{}

func (realDisk) Open(path string) (io.ReadCloser, error) { return os.Open(path) }
func (realDisk) Lstat(path string) (fs.FileInfo, error)  { return os.Lstat(path) }
func (realDisk) Mkdir(path string) error                 { return os.Mkdir(path, 0o777) }
func (realDisk) MkdirAll(path string) error              { return os.MkdirAll(path, 0o777) }
func (realDisk) SyncFolder(path string) error            { return durable.SyncFolder(path) }
func (realDisk) Link(from, to string) error              { return os.Link(from, to) }
func (realDisk) Rename(from, to string) error            { return os.Rename(from, to) }
func (realDisk) Remove(path string) error                { return os.Remove(path) }
func (realDisk) RemoveAll(path string) error             { return os.RemoveAll(path) }

func (realDisk) Write(path string, contents io.Reader) error {
	return durable.Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, contents)
		return err
	})
}

// missing reports whether the folder is known to have nothing of that name. It is false if the lookup fails for another reason.
func (f *Folder) missing(name string) bool {
	_, err := f.disk.Lstat(f.path(name))
	return errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) readFile(name string) ([]byte, error) {
	file, err := f.disk.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
