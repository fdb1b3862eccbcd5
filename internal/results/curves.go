package results

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"richex/internal/extrap"
	"richex/internal/problems/measure"
	"richex/internal/system/escape"
	"richex/internal/system/parallel"
)

// A column points to its cell in a row: a *string, an *int or a *float64.
type column struct {
	name string
	cell func(*Row) any
}

// A table is the columns of a CSV file of rows.
type table []column

// keyColumns say which estimate a row is of.
var keyColumns = table{
	{"run", func(r *Row) any { return &r.Run }},
	{"estimator", func(r *Row) any { return &r.Estimator }},
	{"order", func(r *Row) any { return &r.Order }},
	{"parameter", func(r *Row) any { return &r.Parameter }},
	{"repeat", func(r *Row) any { return &r.Repeat }},
	{"k", func(r *Row) any { return &r.K }},
}

// tableOf is the key columns, and the quantities that a file holds.
func tableOf(file string) table {
	t := slices.Clone(keyColumns)
	for _, q := range measure.Quantities {
		if q.Field != nil && cmp.Or(q.File, CurvesFile) == file {
			t = append(t, column{q.Name, func(r *Row) any { return q.Field(&r.Values) }})
		}
	}
	return t
}

func (t table) names() (names []string) {
	for _, c := range t {
		names = append(names, c.name)
	}
	return names
}

// appendFloat writes the fewest digits that read back exactly, and nothing for NaN.
func appendFloat(text []byte, v float64) []byte {
	if math.IsNaN(v) {
		return text
	}
	if math.Float64bits(v) == 0 { // most weights of wide data
		return append(text, '0')
	}
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

// record returns cells of text as a line of CSV, without its end.
func record(cells ...string) []byte { return escapedRecord(escape.Cell, cells...) }

func escapedRecord(escaped func(string) string, cells ...string) []byte {
	var text bytes.Buffer
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = escaped(cell)
	}
	_ = csv.NewWriter(&text).WriteAll([][]string{safe}) // a buffer cannot fail
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

func (t table) encode(pool *parallel.Pool, rows []Row) []byte {
	chunks := slices.Collect(slices.Chunk(rows, 4096))
	texts := make([][]byte, 1+len(chunks))
	texts[0] = append(record(t.names()...), '\n')
	pool.Do(len(chunks), func(c int) {
		text, quoted := make([]byte, 0, 140*len(chunks[c])), map[string][]byte{}
		for i := range chunks[c] {
			for _, column := range t {
				switch field := column.cell(&chunks[c][i]).(type) {
				case *string:
					if quoted[*field] == nil {
						quoted[*field] = record(*field)
					}
					text = append(text, quoted[*field]...)
				case *int:
					text = strconv.AppendInt(text, int64(*field), 10)
				case *float64:
					text = appendFloat(text, *field)
				}
				text = append(text, ',')
			}
			text[len(text)-1] = '\n'
		}
		texts[1+c] = text
	})
	return slices.Concat(texts...)
}

// decode reads a file that has these columns. It may lack the last quantities, which were added after it was written.
func (t table) decode(text []byte) ([]Row, error) {
	if !bytes.HasSuffix(text, []byte("\n")) {
		return nil, errors.New("it is cut off inside its last line")
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.ReuseRecord = true
	header, err := reader.Read()
	columns := t.names()
	if err != nil || len(header) < min(len(t), len(keyColumns)+1) || !slices.Equal(header, columns[:min(len(header), len(t))]) {
		return nil, fmt.Errorf("its first line is not %s", record(columns...))
	}
	t = t[:len(header)]
	rows, names := make([]Row, 0, min(bytes.Count(text, []byte("\n")), len(text)/len(t))), map[string]string{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, Row{Values: measure.Unknown})
		for i, column := range t {
			if !decodeCell(column.cell(&rows[len(rows)-1]), cells[i], names) {
				line, _ := reader.FieldPos(i)
				return nil, fmt.Errorf("line %d has %q for %s", line, cells[i], columns[i])
			}
		}
		if row := rows[len(rows)-1]; row.Order > extrap.MaxOrder {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d has the order %d", line, row.Order)
		}
	}
}

// decodeAll is decode for a file of which the summary says that it has so many rows.
func (t table) decodeAll(text []byte, count int) ([]Row, error) {
	rows, err := t.decode(text)
	if err == nil && len(rows) != count {
		return nil, fmt.Errorf("it has %d rows, where %s says %d", len(rows), SummaryFile, count)
	}
	return rows, err
}

// decodeCell keeps one copy of each text in names, so that rows do not hold on to their lines.
func decodeCell(field any, cell string, names map[string]string) (ok bool) {
	var err error
	switch field := field.(type) {
	case *string:
		*field, ok = names[cell]
		if !ok {
			*field = escape.FromCell(cell)
			names[cell] = *field
		}
	case *int:
		*field, err = strconv.Atoi(cell)
		return err == nil && *field >= 0
	case *float64:
		*field = math.NaN()
		if cell != "" {
			*field, err = strconv.ParseFloat(cell, 64)
			return err == nil && !math.IsInf(*field, 0)
		}
	}
	return true
}
