package dataset

import (
	"archive/zip"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"richex/internal/config"
	"richex/internal/data/npy"
)

// npz takes names and arrays in turn.
func npz(members ...string) string {
	var file strings.Builder
	w := zip.NewWriter(&file)
	for i := 0; i < len(members); i += 2 {
		member, err := w.Create(members[i] + ".npy")
		if err != nil {
			panic(err)
		}
		fmt.Fprint(member, members[i+1])
	}
	w.Close()
	return file.String()
}

func vector(values ...float64) string { return array(npy.Float64, []int{len(values)}, values...) }

func layoutName(format string) string {
	return strings.Replace(strings.TrimSuffix(array("|u1", nil, 0), "\x00"), "|u1", "|S3", 1) + format
}

// compressedRows is a 2 × 3 matrix in scipy's CSR layout.
func compressedRows(starts, columns, values string, more ...string) string {
	return npz(append(more, "indices", columns, "indptr", starts, "format", layoutName("csr"),
		"shape", vector(2, 3), "data", values)...)
}

func TestArraysOfEveryLayout(t *testing.T) {
	x, y := array(npy.Float32, []int{2, 2}, 0, 2, 3, 0), vector(5, 6)
	text := edited(y, "<f8", "<U2")
	for name, c := range map[string]struct {
		content string
		spec    config.Data
	}{
		"X and y":    {content: npz("y", y, "X", x, "names", text)},
		"positional": {content: npz("arr_0", x, "arr_1", array("<i8", []int{2, 1}, 5, 6))},
		"named":      {npz("m", x, "price", y), config.Data{Target: "price"}},
		"one array":  {content: npz("m", array(npy.Float64, []int{2, 3}, 0, 2, 5, 3, 0, 6))},
		"Fortran":    {content: gzipped(npz("X", edited(array(npy.Float64, []int{2, 2}, 0, 3, 2, 0), "False", "True"), "y", y))},
		"gaps": {npz("X", array(npy.Float64, []int{3, 2}, 0, 2, 1, 1, 3, 0), "y", vector(5, math.NaN(), 6)),
			config.Data{Missing: "drop"}},
		"appended rows":   {content: vector(0, 2, 5) + array("<i4", []int{3}, 3, 0, 6)},
		"appended blocks": {content: array(npy.Float64, []int{1, 3}, 0, 2, 5) + array(npy.Float64, []int{1, 3}, 3, 0, 6)},

		"CSR, unsorted and repeated": {content: compressedRows(vector(0, 3, 5), vector(1, 2, 1, 0, 2), vector(1, 5, 1, 3, 6))},
		"CSR with y": {compressedRows(vector(0, 2, 3), vector(0, 2, 1), vector(9, 2, 3), "y", y),
			config.Data{Ignore: []string{"1"}}},
		"CSC": {content: npz("format", layoutName("csc"), "shape", vector(2, 2), "data", vector(3, 2),
			"indices", vector(1, 0), "indptr", vector(0, 1, 2), "y", y)},
		"COO": {content: npz("format", layoutName("coo"), "shape", vector(2, 3), "data", vector(6, 2, 3, 5),
			"row", vector(1, 0, 1, 0), "col", vector(2, 1, 0, 2))},
	} {
		t.Run(name, func(t *testing.T) {
			c.spec.File = save(t, c.content)
			if rows := fmt.Sprint(rowsOf(load(t, c.spec, regress))); rows != "[[0 2 5] [3 0 6]]" {
				t.Error(rows)
			}
		})
	}
	d := load(t, config.Data{File: save(t, npz("X", x, "y", y)), Categorical: []string{"2"}}, regress)
	mentions(t, fmt.Sprint(d.Features, rowsOf(d)), "[x1 x2=0 x2=2] [[0 0 1 5] [3 1 0 6]]")
}

func TestFaultyArrays(t *testing.T) {
	x, one := array(npy.Float64, []int{2, 2}, 1, 2, 3, 4), vector(1)
	sparse := func(shape string) string {
		return npz("format", layoutName("coo"), "shape", shape, "data", one, "row", one, "col", one)
	}
	for want, content := range map[string]string{
		`"p", "q", "r"`:           npz("p", x, "q", x, "r", x),
		"have the shape [3]":      npz("X", x, "y", vector(1, 2, 3)),
		"one number for each row": npz("X", x, "y", x),
		"row 2, the target":       npz("X", x, "y", vector(1, math.NaN())),
		"do not stack":            x + vector(1, 2),
		"after array 1":           x + x[:len(x)-1],
		"not compressed":          gzipped(x + x),
		"does not fit in its":     npz("X", edited(x, "(2, 2)", "(2, 2000000000)"), "y", vector(1, 2)),
		"indices do not fit":      compressedRows(vector(0, 1, 1), vector(3), one),
		"fit its shape":           compressedRows(vector(0, 2, 1), vector(0), one),
		"row 1, column 1 is +Inf": compressedRows(vector(0, 1, 1), vector(0), vector(math.Inf(1))),
		"memory":                  sparse(vector(1e15, 2)),
		"2^27":                    sparse(vector(2, 1e15)),
	} {
		refused(t, config.Data{File: save(t, content)}, regress, want)
	}
}

// FuzzArchive changes the arrays and not the archive, whose checksums would stop nearly every change.
func FuzzArchive(f *testing.F) {
	f.Add("csr", vector(0, 1, 2), vector(1, 2), vector(5, 6), vector(1, 2), true)
	f.Add("coo", vector(0, 1), vector(1, 2), vector(5, 6), vector(1, 2), false)
	f.Add("", "", "", array(npy.Float32, []int{2, 2}, 1, 2, 3, 4), vector(1, 2), true)
	path := save(f, "")
	f.Fuzz(func(t *testing.T, format, first, second, data, y string, withTargets bool) {
		members := []string{"data", data}
		if format != "" {
			members = append(members, "format", layoutName(format), "shape", vector(2, 3),
				"indptr", first, "indices", second, "row", first, "col", second)
		}
		if withTargets {
			members = append(members, "y", y)
		}
		if err := os.WriteFile(path, []byte(npz(members...)), 0o666); err != nil {
			t.Fatal(err)
		}
		if d, err := Load(t.Context(), config.Data{File: path, Missing: "drop"}, regress); err == nil {
			checkSound(t, d)
		}
	})
}
