package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// findHeader returns the names of the columns, or nil, and the first row of data.
func (src *Source) findHeader(s *sample) (names []string, first int, err error) {
	first = s.firstDataRow()
	wanted, header := src.options.Header, first-1
	if first > 1 && s.holdsUnits(s.rows[first-1], s.rows[first-2]) {
		src.notef("Line %d is taken as the columns' units.", s.line(s.rows[header].start))
		header--
	}
	if first == 0 {
		names = s.namesInComment()
	} else if names, err = s.namesIn(header, first); err != nil {
		return nil, 0, err
	}
	switch {
	case wanted == nil:
		src.noteDoubtfulHeader(s, first, names != nil)
	case *wanted && names == nil:
		names, header, first = s.cells(s.rows[first].start), first, first+1
	case !*wanted && names != nil:
		names, first = nil, max(0, first-1)
	}
	if first == len(s.rows) {
		return nil, 0, errors.New("it holds a header and no rows of data")
	}
	titles := first
	if names != nil {
		titles = header
	}
	if titles > 0 {
		src.notef("The text up to line %d is taken as a title.", s.line(s.rows[titles-1].start))
	}
	return names, first, nil
}

// noteDoubtfulHeader says what was assumed of a row that could hold either names or data.
func (src *Source) noteDoubtfulHeader(s *sample, first int, found bool) {
	options := src.options
	if found && first > 0 {
		if header := s.rows[first-1]; header.numbers() > 0 || s.misplaced(header, s.rows[first:]) == 0 {
			src.HeaderNote = fmt.Sprintf("Line %d is taken as the header; if it is data, set %s.",
				s.line(header.start), options.setting("header", "false"))
		}
	} else if row := s.rows[first]; !found {
		run := wholeRun(s.cells(row.start))
		if row.numbers() == 0 && row.count[textual] > 0 || len(run) == s.width && (s.width > 1 || run[0] == 0) {
			src.HeaderNote = fmt.Sprintf("No header was found, so line %d is data; if it holds names, set %s.",
				s.line(row.start), options.setting("header", "true"))
		}
	}
	if src.HeaderNote != "" {
		src.Notes = append(src.Notes, src.HeaderNote)
	}
}

// namesInComment reads the comment above the first row, where numpy.savetxt and OpenFOAM put the names.
func (s *sample) namesInComment() []string {
	above := bytes.TrimRight(s.text[:s.rows[0].start], " \t\r\n")
	at := bytes.LastIndexByte(above, '\n') + 1
	if !bytes.HasPrefix(above[at:], []byte("#")) {
		return nil
	}
	names := s.cells(at + 1)
	switch {
	case len(names) == s.width && !slices.ContainsFunc(names, isNumber):
		return names
	case strings.HasPrefix(names[0]+" ", "Time "): // OpenFOAM gives a whole vector one name, and a probe none
		return []string{"Time"}
	}
	return nil
}

var wideGap = regexp.MustCompile(`\s*\t\s*|\s{2,}`)

var bracketed = regexp.MustCompile(`^(\(.*\)|\[.*\])$`)

// holdsUnits recognises a row of units below a full row of names: some of its cells are empty, or all are in brackets.
func (s *sample) holdsUnits(r, above row) bool {
	if len(r.cells) != s.width || len(above.cells) != s.width || above.count[textual] != s.width {
		return false
	}
	bare := func(cell string) bool { return !bracketed.MatchString(cell) }
	return r.filled() < s.width && r.numbers() == 0 || !slices.ContainsFunc(s.cells(r.start), bare)
}

// namesIn reads a row above the data. It returns nil if that is a title.
func (s *sample) namesIn(header, first int) ([]string, error) {
	above := s.rows[header]
	names := s.cells(above.start)
	if s.separator == aligned && len(names) > s.width { // names with spaces in them
		line, _, _ := bytes.Cut(s.text[above.start:], newline)
		names = nil
		for _, name := range wideGap.Split(string(bytes.TrimSpace(line)), -1) {
			names = append(names, Text([]byte(name)))
		}
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	switch used := s.usedWidth(first); {
	case len(names) >= used && len(names) <= s.width:
		return names, nil
	case len(names) == len(above.cells)-1 && len(above.cells) == used && len(names) > 1: // the last name is empty
		return names, nil
	case len(names) == used-1 && s.startsWithRowNames(first, len(names)):
		return slices.Insert(names, 0, ""), nil
	case len(names) == 1 || 2*len(names) < used || s.separator == aligned:
		return nil, nil
	default:
		return nil, atLine(s.line(s.rows[first].start),
			"the row has %d cells, and the header on line %d has %d; "+
				"give every row one cell for each name, or start that line with # if it is a title",
			used, s.line(above.start), len(names))
	}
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

// startsWithRowNames recognises a first column that the header leaves out, as R and pandas do:
// words, or distinct whole numbers with some sign that they are not data under a title or a faulty header.
func (s *sample) startsWithRowNames(first, names int) bool {
	r, header := s.rows[first], s.rows[first-1].start
	if r.cells[0] == textual {
		return true
	}
	seen, counts := map[string]bool{}, true
	for i, other := range s.rows[first:] {
		name := s.cells(other.start)[0]
		if s.regular(other) && (seen[name] || !isWhole(name)) {
			return false
		}
		seen[name], counts = true, counts && (name == strconv.Itoa(i) || name == strconv.Itoa(i+1))
	}
	marked := s.text[r.start] == '"' || s.indent(header) > s.indent(r.start)
	return marked || names > 1 && (counts || s.separator == aligned || s.separator == '\t')
}
