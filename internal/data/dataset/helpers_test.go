package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"richex/internal/config"
	"richex/internal/data/npy"
	"richex/internal/numeric/matrix"
)

var (
	regress  = Options{}
	classify = Options{Classify: true}
)

// save writes a file whose name says nothing of its format.
func save(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "rows.DAT")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, content)
	w.Close()
	return packed.String()
}

func array(kind npy.Type, shape []int, values ...float64) string {
	var file strings.Builder
	if err := npy.WriteAs(&file, kind, shape, values); err != nil {
		panic(err)
	}
	return file.String()
}

// edited changes an array's header, and keeps its length.
func edited(array, old, replacement string) string {
	header, elements, _ := strings.Cut(array, "\n")
	return (strings.Replace(header, old, replacement, 1) + strings.Repeat(" ", len(old)))[:len(header)] + "\n" + elements
}

func load(t *testing.T, spec config.Data, opts Options) *Dataset {
	t.Helper()
	d, err := Load(t.Context(), spec, opts)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func refused(t *testing.T, spec config.Data, opts Options, parts ...string) {
	t.Helper()
	_, err := Load(t.Context(), spec, opts)
	if err == nil {
		t.Errorf("no refusal, want one with %q", parts)
		return
	}
	mentions(t, err.Error(), parts...)
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

// rowsOf writes out each row with its target last.
func rowsOf(d *Dataset) [][]float64 {
	n, cols := d.A.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = append(make([]float64, cols), d.B[i])
		columns, values := d.A.Row(i)
		for k, v := range values {
			rows[i][matrix.ColumnOf(columns, k)] = v
		}
	}
	return rows
}
