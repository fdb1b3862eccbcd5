package table

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"richex/internal/numeric/kernel"

	"github.com/parquet-go/parquet-go"
)

// A parquetColumn gives the values of one column.
type parquetColumn struct {
	parquetType
	open func(group, firstRow int) parquet.ValueReader
}

func (s *Source) openParquet(ctx context.Context) error {
	stored, err := s.Random(ctx)
	if err != nil {
		return err
	}
	file, err := openParquetFile(stored)
	if err != nil {
		return damagedParquet(err)
	}
	var columns []parquetColumn
	add := func(c Column, values parquetColumn) {
		c.Place, c.Opaque = len(columns), values.opaque
		c.anyWords, c.Verbatim = values.number == nil, values.isString
		s.Listed, columns = append(s.Listed, c), append(columns, values)
	}
	declared, namedRange := readPandas(file.File)
	for _, leaf := range file.Root().Columns() {
		values := parquetColumn{parquetType: parquetType{opaque: "list or struct"}}
		if leaf.Leaf() && !leaf.Repeated() {
			values.parquetType = typeOf(leaf.Type())
			values.open = func(group, _ int) parquet.ValueReader { return file.values(group, leaf.Index()) }
		}
		c := declared[leaf.Name()]
		c.Name = Text([]byte(leaf.Name()))
		c.RowNames = c.RowNames || strings.HasPrefix(leaf.Name(), "__index_level_")
		add(c, values)
	}
	if r := namedRange; r != nil {
		add(Column{Name: Text([]byte(r.Name)), RowNames: true}, parquetColumn{typeOf(parquet.Int64Type), r.open})
	}
	s.Width, s.dialect = len(columns), dialect{mark: '.'}
	s.read = func(ctx context.Context, r *request) error { return readParquet(ctx, r, file.RowGroups(), columns) }
	if s.Width == 0 {
		return errors.New("it has no columns")
	}
	return checkColumns(s.Width)
}

// A rangeIndex is an index that pandas describes and does not store.
type rangeIndex struct {
	Name              string
	Start, Stop, Step int64
}

// readPandas reads what pandas declares of the columns, by name, in the metadata that its developer's guide describes.
func readPandas(file *parquet.File) (declared map[string]Column, namedRange *rangeIndex) {
	var metadata struct {
		Index   []json.RawMessage `json:"index_columns"`
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"pandas_type"`
		}
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &metadata) // other programs write none
	declared = map[string]Column{}
	for _, c := range metadata.Columns {
		declared[c.Name] = Column{Categorical: c.Type == "categorical"}
	}
	for _, level := range metadata.Index {
		var name string
		var r rangeIndex
		if json.Unmarshal(level, &name) == nil {
			declared[name] = Column{Categorical: declared[name].Categorical, RowNames: true}
		} else if json.Unmarshal(level, &r) == nil && r.Name != "" && r.length() == float64(file.NumRows()) {
			namedRange = &r // one of another length was left behind by a program that removed rows
		}
	}
	return declared, namedRange
}

func (r *rangeIndex) length() float64 { return math.Ceil(float64(r.Stop-r.Start) / float64(r.Step)) }

func (r *rangeIndex) open(_, row int) parquet.ValueReader {
	return parquet.ValueReaderFunc(func(values []parquet.Value) (int, error) {
		for i := range values {
			values[i] = parquet.Int64Value(r.Start + int64(row)*r.Step)
			row++
		}
		return len(values), nil
	})
}

const (
	columnsPerTask = 8    // they fill a cache line of each row
	rowsPerBatch   = 2048 // few enough that those lines stay in cache
)

// A parquetReader reads a few columns on each worker. No two workers use one dictionary.
type parquetReader struct {
	*converter
	groups []parquet.RowGroup
	stored []parquetColumn // by place
}

func readParquet(ctx context.Context, r *request, groups []parquet.RowGroup, columns []parquetColumn) error {
	c, err := newConverter(r, len(columns))
	if err != nil {
		return err
	}
	rows := 0.0 // a float, so that the counts of a damaged file cannot overflow
	for _, group := range groups {
		rows += math.Abs(float64(group.NumRows()))
	}
	if err := r.allocate(rows, r.width); err != nil {
		return err
	}
	var places []int
	for place, role := range c.roles {
		if role != skipped {
			places = append(places, place)
		}
	}
	p, tasks := parquetReader{c, groups, columns}, slices.Collect(slices.Chunk(places, columnsPerTask))
	found, errs := make([]findings, len(tasks)), make([]error, len(tasks))
	r.pool.Do(len(tasks), func(i int) {
		found[i].signs = map[signedColumn]int{}
		errs[i] = guarded(func() error { return p.readColumns(ctx, tasks[i], &found[i]) })
	})
	for i := range found {
		c.gather(&found[i])
	}
	return cmp.Or(cmp.Or(errs...), c.noteSigns())
}

func (p parquetReader) readColumns(ctx context.Context, places []int, found *findings) error {
	batch, first := make([]parquet.Value, rowsPerBatch), 0
	for g, group := range p.groups {
		readers := make([]parquet.ValueReader, len(places))
		for k, place := range places {
			readers[k] = p.stored[place].open(g, first)
		}
		for end := first + int(group.NumRows()); first < end; {
			rows := min(rowsPerBatch, end-first)
			for k, place := range places {
				if err := cmp.Or(ctx.Err(), p.readBatch(readers[k], batch[:rows], first, place, found)); err != nil {
					return err
				}
			}
			first += rows
		}
		for _, reader := range readers {
			if closer, ok := reader.(io.Closer); ok {
				closer.Close()
			}
		}
	}
	return nil
}

// readBatch puts as many values as the batch holds into the table, from a row on.
func (p parquetReader) readBatch(reader parquet.ValueReader, batch []parquet.Value, row, place int, found *findings) error {
	dst, stride := p.table.values(int(p.columns[place]))
	column, wantsNumbers := p.stored[place], p.roles[place].takesNumbers()
	for end := row + len(batch); row < end; {
		n, err := reader.ReadValues(batch[:end-row])
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return damagedParquet(cmp.Or(err, io.ErrUnexpectedEOF))
		}
		for i, v := range batch[:n] {
			if wantsNumbers && column.number != nil && !v.IsNull() {
				x := column.number(v)
				dst[(row+i)*stride] = x
				if kernel.Finite(x) {
					continue
				}
			}
			if dst[(row+i)*stride], err = p.convert(found, column.cell(v), row+i, place); err != nil {
				return fmt.Errorf("row %d: %w", row+i+1, err)
			}
		}
		row += n
		if err := p.addWords(found, p.table); err != nil { // before the page that holds them is released
			return err
		}
	}
	return nil
}
