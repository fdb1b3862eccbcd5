package sequence

import (
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"richex/internal/data/npy"
	"richex/internal/system/durable"
	"richex/internal/system/escape"
)

// Writer returns the function that writes a limit in the format of path's extension.
func (s *Sequence) Writer(path string) (func(w io.Writer, limit []float64) error, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case s.extension:
		return s.write, nil
	case ".csv":
		return s.writeCSV, nil
	case ".npy":
		return func(w io.Writer, limit []float64) error { return npy.Write(w, []int{len(limit)}, limit) }, nil
	}
	return nil, fmt.Errorf("%s: the limit of these terms is saved as %s or .csv", path, s.extension)
}

func (s *Sequence) writeCSV(w io.Writer, limit []float64) error {
	var header, row []string
	for _, name := range s.Names {
		header = append(header, escape.Cell(name))
	}
	for _, v := range limit {
		row = append(row, strconv.FormatFloat(v, 'g', -1, 64))
	}
	if header == nil {
		return csv.NewWriter(w).WriteAll([][]string{row})
	}
	return csv.NewWriter(w).WriteAll([][]string{header, row})
}

// CheckOutput refuses to write over one of the sequence's own files, under any name, or into a missing folder.
func (s *Sequence) CheckOutput(path string) error { return durable.CheckOutput(path, s.paths...) }
