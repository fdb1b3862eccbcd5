package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Reader has seen the start of a table, and can read the rest once.
type Reader struct {
	Columns   []Column // those that hold data: no row names, and none that is empty and unnamed
	HasHeader bool
	Notes     []string // sentences on how the file is understood

	dialect
	file     *File
	width    int // the cells that a row must have
	rowNames int // the place of the column of row names, or −1
	hashTag  bool
}

// A Column is a column of a table.
type Column struct {
	Place int    // from 0, among all the cells of a row
	Name  string // "" if it has none
	Text  bool   // its first rows hold words more than numbers
	words bool   // they hold a word at all
}

// String names the column in a message.
func (c Column) String() string {
	if c.Name == "" {
		return fmt.Sprint("column ", c.Place+1)
	}
	return fmt.Sprintf("column %.60q", c.Name)
}

// NewReader tells from the first rows how cells are separated and where the header and the data start.
func NewReader(f *File) (*Reader, error) {
	head, err := f.Head()
	if err != nil {
		return nil, err
	}
	s := bestSample(head)
	if len(s.rows) == 0 {
		return nil, f.Errorf(0, "it holds no rows of data")
	}
	if s.width == 0 {
		return nil, f.Errorf(s.line(s.rows[0].start), "there is no number here or in the rows that follow; "+
			"save numbers in columns separated by commas, semicolons, tabs or spaces")
	}
	first := s.firstDataRow()
	r := &Reader{dialect: s.dialect, file: f, rowNames: -1}
	names, err := r.header(s, first)
	if err != nil {
		return nil, err
	}
	r.findColumns(s, first, names)
	if len(r.Columns) == 0 {
		return nil, f.Errorf(0, "it holds row names and no data")
	}
	if s.mark == ',' || s.mark == 0 && s.separator == ';' && bytes.IndexByte(head[s.rows[first].start:], ',') >= 0 {
		r.Notes = append(r.Notes, "Commas are read as decimal marks.")
	}
	start := s.rows[first].start
	if r.hashTag { // rows that the sample took for comments may come first
		c := cursor{dialect: s.dialect, text: head, at: s.rows[first-1].start, inRow: true}
		c.cells()
		start = c.at
	}
	f.line, f.pending = s.line(start), f.pending[start:]
	return r, nil
}

func (s *sample) line(at int) int { return 1 + bytes.Count(s.text[:at], newline) }

// firstDataRow skips titles and the header. A faulty row counts as data, so that it is refused and not lost.
func (s *sample) firstDataRow() int {
	last := len(s.rows) - 1
	for !s.regular(s.rows[last]) {
		last--
	}
	headed := false
	for i, r := range s.rows[:last] {
		if s.looksLikeData(r) && (headed || !s.namesColumns(r, s.rows[i+1:])) {
			return i
		}
		headed = len(r.cells) == s.width && r.filled() >= max(2, s.width-1)
	}
	return last
}

// namesColumns tells a header or title that holds numbers, such as years or pandas' 0, 1, 2, from data.
func (s *sample) namesColumns(r row, below []row) bool {
	columns, misplaced := s.columnKinds(below), 0
	for j, kind := range r.cells[:min(len(r.cells), s.width)] {
		if kind == textual && columns[j][numeric] > columns[j][textual] {
			misplaced++
		}
	}
	if misplaced == 0 {
		return r.count[textual] == 0 && s.countsColumns(r, below)
	}
	if r.count[textual] >= r.numbers() && (misplaced > 1 || r.filled() < s.width) {
		return true
	}
	var values []float64
	for j, cell := range s.cells(r.start) {
		if number, kind := s.interpret([]byte(cell)); kind == numeric {
			values = append(values, number.value)
		} else if j > 0 && j < len(r.cells)-1 {
			return false
		}
	}
	return len(values) > 1 && slices.IsSorted(values) && len(slices.Compact(values)) == r.numbers()
}

// countsColumns tells whether a row is 0, 1, 2, … above rows that are not whole numbers, or after an empty cell.
func (s *sample) countsColumns(r row, below []row) bool {
	if len(r.cells) < 2 || r.cells[len(r.cells)-1] != numeric {
		return false
	}
	cells := s.cells(r.start)
	indexed := cells[0] == "" && below[0].cells[0] != empty
	if indexed {
		cells = cells[1:]
	}
	for j, cell := range cells {
		if cell != strconv.Itoa(j) {
			return false
		}
	}
	return indexed || len(cells) > 2 && slices.ContainsFunc(s.cells(below[0].start), func(cell string) bool { return strings.ContainsAny(cell, ".,") })
}

var wideGap = regexp.MustCompile(`\s*\t\s*|\s{2,}`)

// header returns the names in the row above the data, or in a comment there as numpy.savetxt writes it.
func (r *Reader) header(s *sample, first int) (names []string, err error) {
	start := s.rows[first].start
	if first == 0 {
		above := bytes.TrimRight(s.text[:start], " \t\r\n")
		at := bytes.LastIndexByte(above, '\n') + 1
		if bytes.HasPrefix(above[at:], []byte("#")) {
			names = s.cells(at + 1)
			r.HasHeader = len(names) == s.width && !slices.ContainsFunc(names, func(name string) bool { _, ok := Value(name); return ok })
		}
		if !r.HasHeader {
			return nil, nil
		}
		return names, nil
	}
	above := s.rows[first-1]
	names, titles := s.cells(above.start), first-1
	if s.separator == aligned && len(names) > s.width { // names with spaces in them
		line, _, _ := bytes.Cut(s.text[above.start:], newline)
		names = wideGap.Split(strings.ToValidUTF8(string(bytes.TrimSpace(line)), "\uFFFD"), -1)
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	switch used := s.usedWidth(first); {
	case len(names) >= used && len(names) <= s.width:
	case len(names) == used-1 && s.startsWithRowNames(first):
		names = slices.Insert(names, 0, "")
	case len(names) == len(above.cells)-1 && len(above.cells) == used && len(names) > 1: // the last name is empty
	case len(names) == 1 || s.separator == aligned:
		names, titles = nil, first
	default:
		return nil, r.file.Errorf(s.line(start), "the row has %d cells, and the header on line %d has %d; give every row one cell for each name",
			used, s.line(above.start), len(names))
	}
	r.HasHeader = names != nil
	if titles > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("The text up to line %d is taken as a title.", s.line(s.rows[titles-1].start)))
	}
	if r.HasHeader && above.numbers() > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Line %d is taken as the header, though it holds numbers.", s.line(above.start)))
	}
	return names, nil
}

// usedWidth is the width without the empty columns that a separator at each row's end makes.
func (s *sample) usedWidth(first int) (width int) {
	for _, r := range s.rows[first:] {
		for j := len(r.cells); s.regular(r) && j > width; j-- {
			if r.cells[j-1] != empty {
				width = j
			}
		}
	}
	return width
}

// startsWithRowNames recognises the first column of R's write.table and of a printed data frame,
// which the header leaves out: words, quoted numbers or a count.
func (s *sample) startsWithRowNames(first int) bool {
	r := s.rows[first]
	if r.cells[0] == textual || s.text[r.start] == '"' && !bytes.HasPrefix(bytes.TrimLeft(s.text[r.start+1:], "0123456789.-\"")[1:], []byte{'"'}) {
		return true
	}
	from, err := strconv.Atoi(s.cells(r.start)[0])
	for i, r := range s.rows[first:] {
		if s.cells(r.start)[0] != strconv.Itoa(from+i) {
			return false
		}
	}
	return err == nil && s.separator == aligned
}

func (r *Reader) findColumns(s *sample, first int, names []string) {
	for j, count := range s.columnKinds(s.rows[first:]) {
		c := Column{Place: j, Text: count[textual] > count[numeric], words: count[textual] > 0}
		if j < len(names) {
			c.Name = names[j]
		}
		if c.Name == "" && count[missing]+count[numeric]+count[infinite]+count[ambiguous]+count[textual] == 0 {
			continue
		}
		if r.width == 0 {
			r.hashTag = j == 0 && c.Text && first > 0
		}
		if r.width == 0 && r.HasHeader && (c.Name == "" || c.Name == "Unnamed: 0") {
			r.rowNames = j
			r.Notes = append(r.Notes, "The unnamed first column is taken as row names.")
		} else {
			r.Columns = append(r.Columns, c)
		}
		r.width = j + 1
	}
}
