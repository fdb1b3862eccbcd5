package results

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"richex/internal/problems/measure"
	"richex/internal/system/parallel"
)

// Some numbers lie beside curves.csv, in tables that only some experiments have.
// Times are among them, so that the bytes of curves.csv stay reproducible.

// TimingsFile holds the seconds that each run took to each checkpoint.
const TimingsFile = "timings.csv"

var timings = table{
	{"run", func(r *Row) any { return &r.Run }},
	{"k", func(r *Row) any { return &r.K }},
	{"seconds", func(r *Row) any { return &r.Seconds }},
}

// SideTables names every such table.
func SideTables() []string { return append(tablesOfRows(), MomentsFile) }

// tablesOfRows names those that hold more values of the rows of curves.csv.
func tablesOfRows() []string {
	names := []string{TimingsFile}
	for _, q := range measure.Quantities {
		if q.File != "" && !slices.Contains(names, q.File) {
			names = append(names, q.File)
		}
	}
	return names
}

// sideTable returns a table's columns, and how many of the first say which rows a line is for.
func sideTable(name string) (columns table, keys int) {
	if name == TimingsFile {
		return timings, 2
	}
	return tableOf(name), len(keyColumns)
}

func (t table) key(row *Row) (key string) {
	for _, c := range t {
		switch cell := c.cell(row).(type) {
		case *string:
			key += strconv.Quote(*cell)
		case *int:
			key += strconv.Itoa(*cell) + ","
		case *float64:
			key += string(appendFloat(nil, *cell)) + ","
		}
	}
	return key
}

// encodeSideTables returns the tables that have any value, with one line for each key, and how many lines those are.
func (r *Results) encodeSideTables(pool *parallel.Pool) (files []File, counts map[string]int) {
	rows, counts := r.Rows, map[string]int{}
	if len(r.Moments) > 0 {
		files, counts[MomentsFile] = []File{{MomentsFile, encodeMoments(pool, r.Moments)}}, len(r.Moments)
	}
	for _, name := range tablesOfRows() {
		columns, keys := sideTable(name)
		var lines []Row
		for i := range rows {
			known := slices.ContainsFunc(columns[keys:], func(c column) bool { return !math.IsNaN(*c.cell(&rows[i]).(*float64)) })
			if known && (len(lines) == 0 || columns[:keys].key(&rows[i]) != columns[:keys].key(&lines[len(lines)-1])) {
				lines = append(lines, rows[i])
			}
		}
		if len(lines) > 0 {
			files = append(files, File{name, columns.encode(pool, lines)})
			counts[name] = len(lines)
		}
	}
	return files, counts
}

// readSideTable gives its values to the rows that they are for.
func (r *Results) readSideTable(name string, text []byte, count int) error {
	if name == MomentsFile {
		return r.readMoments(text, count)
	}
	if !slices.Contains(tablesOfRows(), name) {
		return errors.New("richex has no such table")
	}
	columns, keys := sideTable(name)
	lines, err := columns.decodeAll(text, count)
	if err != nil {
		return err
	}
	byKey := map[string]*Row{}
	for i := range lines {
		byKey[columns[:keys].key(&lines[i])] = &lines[i]
	}
	for i := range r.Rows {
		if line := byKey[columns[:keys].key(&r.Rows[i])]; line != nil {
			for _, c := range columns[keys:] {
				*c.cell(&r.Rows[i]).(*float64) = *c.cell(line).(*float64)
			}
		}
	}
	return nil
}
