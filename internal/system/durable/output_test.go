package durable

import (
	"errors"
	"io"
	"os"
	"testing"
)

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("limit.csv", []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := WriteKeeping("limit.csv", func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1e5))
		return errors.Join(err, io.ErrShortWrite)
	})
	old, _ := os.ReadFile("limit.csv")
	if left, _ := os.ReadDir("."); !errors.Is(err, io.ErrShortWrite) || string(old) != "old" || len(left) != 1 {
		t.Errorf("got %v, with %d bytes in the file and %v in the folder", err, len(old), left)
	}
}
