package table

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"richex/internal/data/npy"
	"richex/internal/system/parallel"
)

func TestFewColumnsOfAWideArrayTakeLittleMemory(t *testing.T) {
	const rows, width = 301, 200
	const number, category, target = 3, 77, 150 // the columns that are read
	element := func(i, j int) float64 { return float64(i%41*width + j) }
	var byRow, byColumn []float64
	for at := range rows * width {
		byRow, byColumn = append(byRow, element(at/width, at%width)), append(byColumn, element(at%rows, at/rows))
	}
	save := func(values []float64, shape ...int) string {
		var file bytes.Buffer
		if err := npy.Write(&file, shape, values); err != nil {
			t.Fatal(err)
		}
		return file.String()
	}
	plain := save(byRow, rows, width)
	fortran := strings.Replace(save(byColumn, rows, width), "False", "True ", 1) // in the header
	var vectors string
	for row := range slices.Chunk(byRow, width) {
		vectors += save(row, width)
	}
	uses := map[int]Use{}
	for j := range width {
		uses[j] = Skip
	}
	uses[number], uses[category], uses[target] = AsNumber, AsCategory, AsQuantity
	pool := parallel.New(3)
	defer pool.Close()

	for name, c := range map[string]struct {
		content string
		room    int // the most columns' worth of memory
	}{
		"plain":           {plain, 6},
		"Fortran":         {fortran, 6},
		"gzipped":         {gzipped(plain), 6},
		"two arrays":      {save(byRow[:100*width], 100, width) + save(byRow[100*width:], rows-100, width), 6},
		"vectors":         {vectors, 6},
		"gzipped Fortran": {gzipped(fortran), width},
	} {
		path := filepath.Join(t.TempDir(), "data.npy")
		if err := os.WriteFile(path, []byte(c.content), 0o666); err != nil {
			t.Fatal(err)
		}
		var read *Table
		err := With(context.Background(), path, Options{}, func(s *Source) (err error) {
			read, err = s.Read(context.Background(), Selection{Uses: uses}, pool)
			return err
		})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if room := cap(read.Dense().Data) / rows; room > c.room || read.Rows() != rows {
			t.Errorf("%s: %d rows, with room for %d columns", name, read.Rows(), room)
		}
		for i := range rows {
			_, row := read.Row(i)
			word, _ := strconv.ParseFloat(read.Words[1].Words[int(row[1])], 64)
			got := []float64{row[0], word, read.Target[i]}
			if want := []float64{element(i, number), element(i, category), element(i, target)}; !slices.Equal(got, want) {
				t.Fatalf("%s: row %d is %v, want %v", name, i, got, want)
			}
		}
	}
}
