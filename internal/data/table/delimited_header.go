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
		src.Notes.Addf("The text up to line %d is taken as a title.", s.line(s.rows[titles-1].start))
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
		wordsOnly := row.numbers() == 0 && row.count[textual] > 0
		couldCount := len(run) == s.width && (s.width > 1 || run[0] == 0)
		if wordsOnly || couldCount {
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

func (s *sample) line(at int) int { return 1 + bytes.Count(s.text[:at], newline) }

func (s *sample) indent(at int) int { return at - bytes.LastIndexByte(s.text[:at], '\n') - 1 }

// firstDataRow skips titles and the header. A faulty row counts as data, so that it is refused and not lost.
func (s *sample) firstDataRow() int {
	last := len(s.rows) - 1
	for !s.regular(s.rows[last]) {
		last--
	}
	headed := false // the row above is full enough to be the header
	for i, r := range s.rows[:last] {
		below := s.rows[i+1:]
		if s.looksLikeData(r) && (headed || !s.namesColumns(r, below)) {
			return i
		}
		wordsOnly := len(r.cells) == s.width && r.numbers() == 0
		if wordsOnly && (headed && s.misplaced(r, below) == 0 || s.recurs(r, below)) {
			return i
		}
		headed = len(r.cells) == s.width && r.filled() >= max(2, s.width-1)
	}
	return last
}

// misplaced counts a row's words that stand above numbers.
func (s *sample) misplaced(r row, below []row) (n int) {
	columns := s.columnKinds(below)
	for j, kind := range r.cells[:min(len(r.cells), s.width)] {
		if kind == textual && columns[j][numeric] > columns[j][textual] {
			n++
		}
	}
	return n
}

// recurs tells whether most of a row's words come again in their own columns, as categories do and names do not.
func (s *sample) recurs(r row, below []row) bool {
	if r.count[textual] == 0 {
		return false
	}
	cells, again := s.cells(r.start), map[int]bool{}
	for _, other := range below {
		if other.count[textual] == 0 || !s.regular(other) {
			continue
		}
		others := s.cells(other.start)
		if slices.Equal(cells, others) { // it may be the header again
			continue
		}
		for j := range min(len(cells), len(others)) {
			if r.cells[j] == textual && cells[j] == others[j] {
				again[j] = true
			}
		}
	}
	return 2*len(again) > r.count[textual]
}

// namesColumns tells a header or title that holds numbers, such as years or pandas' 0, 1, 2, from data.
func (s *sample) namesColumns(r row, below []row) bool {
	misplaced := s.misplaced(r, below)
	if misplaced == 0 {
		return s.countsColumns(r, below)
	}
	if s.recurs(r, below) {
		return false
	}
	headerFollows := below[0].count[textual] == s.width
	moreThanATypo := misplaced > 1 || r.filled() < s.width // one word in a full row may be a faulty cell
	if headerFollows || r.count[textual] >= r.numbers() && moreThanATypo {
		return true
	}
	// What is left is a name at either end of rising numbers, as in "country, 1990, 2000".
	var values []float64
	for j, cell := range s.cells(r.start) {
		if number, kind := s.interpret([]byte(cell)); kind == numeric {
			values = append(values, number)
		} else if j > 0 && j < len(r.cells)-1 {
			return false
		}
	}
	return len(values) > 1 && slices.IsSorted(values) && len(slices.Compact(values)) == r.numbers()
}

// What it takes for consecutive whole numbers to be names, and not data.
const (
	firstYear      = 1000 // the least that is taken for a year
	fewestOrdinals = 4    // of numbers such as 1, 2, 3, 4, since shorter runs come by chance
	fewestNumbered = 3    // beside other names, and in pandas' 0, 1, 2 above whole numbers
)

// countsColumns recognises names that are consecutive whole numbers: pandas' 0, 1, 2, …, years, or 1, 2, 3, 4, ….
func (s *sample) countsColumns(r row, below []row) bool {
	cells := s.cells(r.start)
	indexed := cells[0] == "" && below[0].cells[0] != empty
	if indexed {
		cells = cells[1:]
	}
	run := wholeRun(cells)
	n := len(run)
	consecutive := n > 0 && run[n-1]-run[0] == n-1
	switch {
	case !consecutive || n != r.numbers() || n+r.count[textual] != len(cells):
		return false
	case indexed && run[0] == 0:
		return true
	case n < len(cells) && (n < fewestNumbered || s.recurs(r, below)):
		return false
	}
	countsOn := true // the first column goes on counting from this row
	wholeBelow, fractionBelow := false, make([]bool, n)
	for i, other := range below {
		others := s.cells(other.start)
		anotherRun := run[0] > 0 && n >= fewestOrdinals && len(wholeRun(others)) == n
		if anotherRun || slices.Equal(others, cells) {
			return false
		}
		countsOn = countsOn && others[0] == strconv.Itoa(run[0]+i+1)
		for j, cell := range others[:min(n, len(others))] {
			wholeBelow = wholeBelow || isWhole(cell)
			fractionBelow[j] = fractionBelow[j] || other.cells[j] == numeric && !isWhole(cell)
		}
	}
	fromPandas := run[0] == 0 && (n >= fewestNumbered || !wholeBelow)
	years := run[0] >= firstYear && n > 1
	ordinals := n >= fewestOrdinals && !slices.Contains(fractionBelow, false)
	return !countsOn && (fromPandas || years || ordinals)
}

func isWhole(cell string) bool {
	_, err := strconv.Atoi(cell)
	return err == nil
}

// wholeRun returns, in rising order, the whole numbers that cells start with, if they rise or fall throughout.
func wholeRun(cells []string) (run []int) {
	for _, cell := range cells {
		n, err := strconv.Atoi(cell)
		if err != nil {
			break
		}
		run = append(run, n)
	}
	if len(run) > 1 && run[0] > run[1] {
		slices.Reverse(run)
	}
	if !slices.IsSorted(run) || len(slices.Compact(slices.Clone(run))) < len(run) {
		return nil
	}
	return run
}
