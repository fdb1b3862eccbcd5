package durable

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckOutput refuses to write over one of the inputs, under any name, or into a missing folder.
func CheckOutput(path string, inputs ...string) error {
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s: there is no folder %s", path, filepath.Dir(path))
	}
	output, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !output.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file; choose another name", path)
	}
	for _, name := range inputs {
		input, err := os.Stat(name)
		if name == "-" {
			input, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(input, output) {
			return fmt.Errorf("%s is an input, and will not be overwritten; choose another name", path)
		}
	}
	return nil
}

// WriteKeeping writes path whole or not at all. A file of that name with other contents is first moved, to the path kept.
func WriteKeeping(path string, write func(io.Writer) error) (kept string, err error) {
	digest := sha256.New()
	hashed := func(w io.Writer) error { return write(io.MultiWriter(w, digest)) }
	err = Replace(path, hashed, func() (err error) {
		if wouldLose(path, digest.Sum(nil)) {
			kept, err = moveAside(path)
		}
		return err
	})
	if err != nil {
		return kept, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return kept, nil
}

// wouldLose says whether path exists, and cannot be shown to have that SHA-256 sum.
func wouldLose(path string, sum []byte) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return err != nil || !bytes.Equal(digest.Sum(nil), sum)
}

// moveAside renames a.csv to the first of a.1.csv, a.2.csv, … that is free.
func moveAside(path string) (string, error) {
	extension := filepath.Ext(path)
	for n := 1; ; n++ {
		kept := fmt.Sprintf("%s.%d%s", strings.TrimSuffix(path, extension), n, extension)
		_, err := os.Lstat(kept)
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.Rename(path, kept); err == nil {
				return kept, nil
			}
		}
		if err != nil {
			return "", err
		}
	}
}
