package table

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"

	"richex/internal/system/machine"
)

var stringOrNotFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// asJSON returns a line if it is valid. Python also writes NaN and Infinity, which JSON lacks.
// They get a 0 in front, so that gjson takes them for numbers.
func asJSON(line []byte) (valid []byte, ok bool) {
	if gjson.ValidBytes(line) {
		return line, true
	}
	replace := func(template string) []byte {
		return stringOrNotFinite.ReplaceAllFunc(line, func(word []byte) []byte {
			if word[0] == '"' {
				return word
			}
			return stringOrNotFinite.ReplaceAll(word, []byte(template))
		})
	}
	return replace("0$0"), gjson.ValidBytes(replace("0"))
}

const (
	maxJSONDepth = 16
	maxKeyBytes  = 1000
	// A table has a cell for every key in every row.
	// Past freeCells, it may have cellsPerByte for each byte of the file.
	freeCells, cellsPerByte = 1 << 24, 16
)

// A jsonLines turns lines of JSON into as many lines of CSV. Each key becomes a column when it first comes.
type jsonLines struct {
	columns []Column
	numeric []bool // by place: the column has held a number
	places  map[string]int
	cells   []gjson.Result // of the current line, by place
	key     []byte         // of the current value, such as eval.loss or x.2
	csv     []byte
}

// openJSONLines reads the whole file, since any line may bring a new column.
func (s *Source) openJSONLines(ctx context.Context) error {
	j := jsonLines{places: map[string]int{}}
	rows, size := 0, 0
	faultyLine := 0 // it starts like JSON and is not valid. That is allowed of the last line, which may still be written
	for {
		line, err := s.takeLine()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if len(line) == 0 {
			break
		}
		size += len(line)
		j.csv = reserve(s.share(len(s.pending)), j.csv, len(j.csv)+len(line))
		line, valid := asJSON(bytes.TrimSpace(line))
		switch {
		case len(line) == 0:
		case faultyLine > 0 && rows == 0:
			return jsonDocument.refusal(s.Name)
		case faultyLine > 0 || !valid && line[0] != '{' && line[0] != '[':
			return atLine(cmp.Or(faultyLine, s.line-1), "it is not valid JSON; correct it or remove it")
		case !valid:
			faultyLine = s.line - 1
		default:
			rows++
			if err := j.addRow(line, rows, size); err != nil {
				return atLine(s.line-1, "%w", err)
			}
		}
		j.csv = append(j.csv, '\n')
	}
	if rows < 2 || len(j.columns) == 0 {
		return jsonDocument.refusal(s.Name)
	}
	if faultyLine > 0 {
		s.Notes.addRemark(cutOffRow, []int{faultyLine})
	}
	raw := bytes.NewReader(j.csv)
	content := bufio.NewReaderSize(raw, peekBytes)
	csv := &File{line: 1, size: raw.Size(), raw: raw, ahead: content, content: content}
	s.Heading, s.dialect = HeadingOf(j.columns), dialect{',', '.'}
	s.read = layout{file: csv, cells: s.Width, ragged: true}.read
	return nil
}

// addRow appends a line's cells. rows and size are the file's rows and bytes so far.
func (j *jsonLines) addRow(line []byte, rows, size int) error {
	j.cells = j.cells[:0]
	if err := j.addValue(gjson.ParseBytes(line), 0); err != nil {
		return err
	}
	cells := rows * len(j.columns)
	if cells > max(freeCells, cellsPerByte*size) {
		return fmt.Errorf("the lines have %d different keys, and each only a few; "+
			"keep the lines and keys that you need", len(j.columns))
	}
	for place, cell := range j.cells {
		if place > 0 {
			j.csv = append(j.csv, ',')
		}
		j.addCell(place, cell)
	}
	j.csv = append(j.csv, ',') // a row without values is still a row
	return machine.Fits("the table", float64(2*len(j.csv)))
}

// addCell appends a value. It makes a column Verbatim if that has no JSON number, and has a string that is not a number in quotes.
func (j *jsonLines) addCell(place int, cell gjson.Result) {
	column := &j.columns[place]
	switch {
	case cell.Type == gjson.Null:
	case cell.Type == gjson.String:
		if !column.Verbatim && !j.numeric[place] && cell.Str != "" {
			column.Verbatim = !gjson.Valid(cell.Str) || !isNumber(cell.Str)
		}
		j.csv = appendQuoted(j.csv, cell.Str)
		column.anyWords = true
	case cell.Type != gjson.Number: // true or false
		j.csv = append(j.csv, cell.Raw...)
		column.anyWords = true
	case cell.Raw == "0NaN" && !j.numeric[place]: // among strings, NaN is pandas' null
	default:
		if !isDigit(cell.Raw[len(cell.Raw)-1]) { // NaN or Infinity, with the 0 that asJSON put in front
			cell.Raw = cell.Raw[1:]
		}
		j.csv = append(j.csv, cell.Raw...)
		j.numeric[place], column.Verbatim = true, false
	}
}

// addValue spreads objects and lists over columns, whose names join the keys and positions with dots.
func (j *jsonLines) addValue(value gjson.Result, depth int) (err error) {
	if depth > maxJSONDepth || len(j.key) > maxKeyBytes {
		return fmt.Errorf("it is past the limit of %d levels, or of %d bytes in a key", maxJSONDepth, maxKeyBytes)
	}
	if value.Type == gjson.JSON {
		parent, position, isList := len(j.key), 0, value.IsArray()
		value.ForEach(func(key, inner gjson.Result) bool {
			j.key = j.key[:parent]
			if depth > 0 {
				j.key = append(j.key, '.')
			}
			position++
			if isList {
				key.Str = strconv.Itoa(position)
			}
			j.key = append(j.key, key.Str...)
			err = j.addValue(inner, depth+1)
			return err == nil
		})
		j.key = j.key[:parent]
		return err
	}
	place, known := j.places[string(j.key)]
	if !known {
		place = len(j.columns)
		j.places[string(j.key)] = place
		j.columns, j.numeric = append(j.columns, Column{Place: place, Name: Text(j.key)}), append(j.numeric, false)
	}
	for len(j.cells) <= place {
		j.cells = append(j.cells, gjson.Result{})
	}
	j.cells[place] = value
	return checkColumns(len(j.columns))
}
