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
		src.Notes.Addf("Line %d is taken as the columns' units.", s.line(s.rows[header].start))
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
		names = s.cells(s.rows[first].start)
		header, first = first, first+1
	case !*wanted && names != nil:
		names, first = nil, max(0, first-1)
	}
	if first == len(s.rows) {
		return nil, 0, errors.New("it holds a header and no rows of data")
	}
	titles := first // the rows above the header, or above the data if there is none
	if names != nil {
		titles = header
	}
	if titles > 0 {
		src.Notes.Addf("The text up to line %d is taken as a title.", s.line(s.rows[titles-1].start))
	}
	return names, first, nil
}

// noteDoubtfulHeader says what was assumed of a row that could hold either names or data.
func (src *Source) noteDoubtfulHeader(s *sample, first int, hasNames bool) {
	if hasNames && first > 0 {
		header := s.rows[first-1]
		if header.numbers() > 0 || s.wordsAboveNumbers(header, s.rows[first:]) == 0 {
			src.HeaderNote = fmt.Sprintf("Line %d is taken as the header; if it is data, set %s.",
				s.line(header.start), src.options.setting("header", "false"))
		}
	} else if !hasNames {
		row := s.rows[first]
		run := wholeRun(s.cells(row.start))
		wordsOnly := row.numbers() == 0 && row.count[textual] > 0
		couldNumberColumns := len(run) == s.width && (s.width > 1 || run[0] == 0)
		if wordsOnly || couldNumberColumns {
			src.HeaderNote = fmt.Sprintf("No header was found, so line %d is data; if it holds names, set %s.",
				s.line(row.start), src.options.setting("header", "true"))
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
	someEmpty := r.filled() < s.width && r.numbers() == 0
	return someEmpty || !slices.ContainsFunc(s.cells(r.start), bare)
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
	case len(names) == 1 || 2*len(names) < used || s.separator == aligned: // a title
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
	seen := map[string]bool{}
	counts := true // the column is 0, 1, 2, … or 1, 2, 3, …
	for i, other := range s.rows[first:] {
		name := s.cells(other.start)[0]
		if s.regular(other) && (seen[name] || !isWhole(name)) {
			return false
		}
		seen[name] = true
		counts = counts && (name == strconv.Itoa(i) || name == strconv.Itoa(i+1))
	}
	quoted := s.text[r.start] == '"'                       // as by R's write.table
	headerIndented := s.indent(header) > s.indent(r.start) // as in a printed data frame
	spaced := s.separator == aligned || s.separator == '\t'
	return quoted || headerIndented || names > 1 && (counts || spaced)
}

func (s *sample) line(at int) int { return 1 + bytes.Count(s.text[:at], newline) }

func (s *sample) indent(at int) int { return at - bytes.LastIndexByte(s.text[:at], '\n') - 1 }
