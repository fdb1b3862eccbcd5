package table

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// sampleRows is the most rows from which a layout is told.
const sampleRows = 300

// mostTitles is the most rows of words above a short table of numbers that are still taken for titles.
const mostTitles = 20

// A sample is the first rows of a file, split in one dialect.
type sample struct {
	dialect
	text   []byte
	rows   []row
	widths map[int]int // how many rows that hold a number have each width
	width  int         // the commonest
	wordy  bool        // most rows hold no number, and then they count too
}

// A row is the place of one of a sample's rows in its text, and the kinds of its cells.
type row struct {
	start, end int
	cells      []kind
	count      [kinds]int
}

func (r row) numbers() int { return r.count[numeric] + r.count[infinite] + r.count[ambiguous] }
func (r row) filled() int  { return len(r.cells) - r.count[empty] }

// bestSample splits text with the separator that makes the best table of it.
func bestSample(text []byte) *sample {
	var best *sample
	for _, separator := range []byte{'\t', ';', '|', ',', aligned} { // the first wins a tie
		if separator != aligned && bytes.IndexByte(text, separator) < 0 {
			continue
		}
		s := newSample(text, separator)
		lastResort := best == nil && separator == aligned // only then may the table have one column
		if lastResort || s.width > 1 && s.beats(best) {
			best = s
		}
		if best.merit() == 1 {
			break
		}
	}
	if best.separator == ',' && best.splitsDecimals() {
		return newSample(text, ';')
	}
	return best
}

// beats compares two separators. The comma loses, whatever its merit, if the other leaves commas only in numbers:
// cut at its commas, "1,5;Oslo;N;2,5" would seem to be mostly numbers.
func (s *sample) beats(other *sample) bool {
	return s.merit() > other.merit() && (other == nil || s.separator != ',' || other.hasCommaInWord())
}

// hasCommaInWord looks at the header and the data, and not at titles.
func (s *sample) hasCommaInWord() bool {
	header := max(0, slices.IndexFunc(s.rows, s.looksLikeData)-1)
	for _, r := range s.rows[header:] {
		for j, cell := range s.cells(r.start) {
			if r.cells[j] == textual && strings.Contains(cell, ",") {
				return true
			}
		}
	}
	return false
}

func newSample(text []byte, separator byte) *sample {
	s := &sample{dialect: dialect{separator: separator}, text: text, widths: map[int]int{}}
	var points, commas bool // cells that only one decimal mark can read
	previous := 0           // the last row's width
	for c := (&cursor{dialect: s.dialect, text: text}); len(s.rows) < sampleRows && c.nextRow(previous); {
		r := row{start: c.at}
		for c.inRow {
			cell, kind := c.cell(), numeric
			_, bare := splitAmount(cell)
			point, comma := readings(bare)
			if !point.ok && !comma.ok {
				_, kind = s.interpret(cell)
			}
			points = points || point.ok && !comma.ok
			commas = commas || !point.ok && comma.ok
			r.cells = append(r.cells, kind)
			r.count[kind]++
		}
		r.end = c.at
		s.rows, previous = append(s.rows, r), len(r.cells)
	}
	s.findWidth()
	switch {
	case points && !commas:
		s.mark = '.'
	case commas && !points:
		s.mark = ','
	}
	return s
}

// findWidth takes the commonest width among the rows with numbers, or among all rows if most have none.
func (s *sample) findWidth() {
	withWordsOnly := 0
	for _, r := range s.rows {
		if r.numbers() == 0 && len(r.cells) > 1 {
			withWordsOnly++
		}
	}
	if len(s.rows) > 1 && 2*withWordsOnly > len(s.rows) {
		mayBeTitles := s.rows[len(s.rows)-1].numbers() > 0 && withWordsOnly <= mostTitles
		s.wordy = !mayBeTitles
	}
	for _, r := range s.rows {
		if n := len(r.cells); r.numbers() > 0 || s.wordy {
			s.widths[n]++
			if cmp.Or(cmp.Compare(s.widths[n], s.widths[s.width]), cmp.Compare(n, s.width)) > 0 { // the wider wins a tie
				s.width = n
			}
		}
	}
}

// cells splits the row that starts at a position.
func (s *sample) cells(at int) []string {
	return (&cursor{dialect: s.dialect, text: s.text}).cellsAt(at)
}

// regular tells whether a row has the commonest width, and a number unless most rows have none.
func (s *sample) regular(r row) bool { return len(r.cells) == s.width && (r.numbers() > 0 || s.wordy) }

// looksLikeData tells whether a row has numbers and the usual width, or is a faulty row and no title.
func (s *sample) looksLikeData(r row) bool {
	mostlyNumbers := r.numbers() > r.count[textual]
	gapsWithoutWords := r.count[missing] > 0 && r.count[textual] == 0
	return s.regular(r) && r.numbers() > 0 || mostlyNumbers || gapsWithoutWords
}

// merit scores a separator from 0 to 1. It is the mean score of the rows below any titles:
// 0 for an irregular row, and for a regular one the share of numbers among its numbers and words.
func (s *sample) merit() float64 {
	if s == nil || len(s.rows) == 0 {
		return 0
	}
	least := 0.5 // a regular row of words is some evidence too
	if s.separator == aligned {
		least = 0.1 // but little here, since any sentence splits at spaces
	}
	rows := s.rows[max(0, slices.IndexFunc(s.rows, s.looksLikeData)):]
	total := 0.0
	for _, r := range rows {
		if s.regular(r) {
			total += max(least, float64(r.numbers())/float64(max(1, r.numbers()+r.count[textual])))
		}
	}
	return total / float64(len(rows))
}

var decimalComma = regexp.MustCompile(`^[-+]?\d+(,\d+([eE][-+]?\d+)?)?\s*\n`)

// splitsDecimals tells whether two comma-separated columns are really one with decimal commas:
// every row reads as such, and the header has one name or a second cell has a leading zero.
func (s *sample) splitsDecimals() bool {
	first := slices.IndexFunc(s.rows, func(r row) bool { return r.count[textual] == 0 })
	if s.width != 2 || first < 0 {
		return false
	}
	evidence := first > 0 && len(s.rows[first-1].cells) == 1
	for _, r := range s.rows[first:] {
		if !decimalComma.Match(s.text[r.start:]) {
			return false
		}
		cells := s.cells(r.start)
		evidence = evidence || len(cells) == 2 && len(cells[1]) > 1 && cells[1][0] == '0'
	}
	return evidence
}

// columnKinds counts what each column holds in the regular ones of some rows.
func (s *sample) columnKinds(rows []row) [][kinds]uint16 {
	counts := make([][kinds]uint16, s.width)
	for _, r := range rows {
		if s.regular(r) {
			for j, kind := range r.cells {
				counts[j][kind]++
			}
		}
	}
	return counts
}
