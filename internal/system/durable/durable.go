// Package durable writes files that survive a crash.
package durable

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Write creates path, and returns once its contents are on the disk.
func Write(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return fill(file, write, (*os.File).Sync)
}

func fill(file *os.File, write func(io.Writer) error, sync func(*os.File) error) error {
	buffered := bufio.NewWriter(file)
	return errors.Join(write(buffered), buffered.Flush(), sync(file), file.Close())
}

// TemporaryPrefix starts the name of a file that Replace has not finished.
const TemporaryPrefix = ".richex-"

// Replace writes path whole or not at all. A file that it replaces hands on its permissions.
// If makeRoom is not nil, it is called just before the new file takes the name.
func Replace(path string, write func(io.Writer) error, makeRoom func() error) error {
	return replace(path, write, (*os.File).Sync, makeRoom)
}

// ReplaceUnsynced is Replace without waiting for the disk, so a power cut may leave the file cut short.
func ReplaceUnsynced(path string, write func(io.Writer) error) error {
	return replace(path, write, func(*os.File) error { return nil }, nil)
}

func replace(path string, write func(io.Writer) error, sync func(*os.File) error, makeRoom func() error) error {
	temporary := filepath.Join(filepath.Dir(path), TemporaryPrefix+rand.Text())
	file, err := createLike(temporary, path)
	if err == nil {
		err = fill(file, write, sync)
	}
	if err == nil && makeRoom != nil {
		err = makeRoom()
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	return err
}

// createLike creates path with the permissions of model, if that exists. It is at no time open to more users.
func createLike(path, model string) (*os.File, error) {
	info, err := os.Stat(model)
	if err != nil {
		return os.Create(path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err == nil {
		_ = file.Chmod(info.Mode().Perm()) // gives back what the umask took; some file systems have no modes
	}
	return file, err
}

// SyncFolder returns once the names in a folder are on the disk, where the file system offers that.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
