package table

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
)

// openDelimited guesses from the first rows how cells are separated, and where the header and the data start.
func (s *Source) openDelimited() error {
	l := layout{file: s.File}
	if vectorRow.Match(s.head) {
		l.rewrite = withoutParentheses
		_, _ = withoutParentheses(s.head[:0], s.head) // it keeps the length, and cannot fail
	}
	sample := bestSample(s.head)
	switch {
	case len(sample.rows) == 0:
		return errors.New("it holds no rows of data")
	case sample.width == 0 && len(sample.rows) == 1:
		return atLine(sample.line(sample.rows[0].start), "there is no number here, and no row of data follows")
	case sample.width == 0 || sample.wordy && sample.width == 1:
		return atLine(sample.line(sample.rows[0].start), "there is no number here or in the rows that follow; "+
			"save the data in columns separated by commas, semicolons, tabs or spaces")
	}
	// Describing millions of columns is slow, so a file that cannot fit is refused first.
	if err := s.share(0).Fits(8 * sample.width * sample.widths[sample.width]); err != nil {
		return err
	}
	names, first, err := s.findHeader(sample)
	if err != nil {
		return err
	}
	s.Heading, s.dialect = HeadingOf(sample.columns(first, names)), sample.dialect
	if s.Width == 0 || s.Width == 1 && s.Listed[0].RowNames {
		return errors.New("it holds row names and no data")
	}
	hasCommas := bytes.IndexByte(s.head[sample.rows[first].start:], ',') >= 0
	likelyCommas := sample.mark == 0 && sample.separator == ';' && hasCommas // see interpret
	if sample.mark == ',' || likelyCommas {
		s.Notes.Addf("Commas are read as decimal marks.")
	}
	if names != nil && first > 0 && sample.rows[first-1].numbers() < sample.width { // a header of numbers only is not looked for again, as data may equal it
		line, _, _ := bytes.Cut(s.head[sample.rows[first-1].start:], newline)
		l.headerLine = bytes.Clone(bytes.TrimRight(line, "\r"))
	}
	l.cells, l.fullWidth = s.Listed[s.Width-1].Place+1, sample.width
	start := 0 // where reading begins: right after the header, so that comments above the first row are still remarked on
	if first > 0 {
		start = sample.rows[first-1].end
	} else if names != nil { // they are in a comment
		start = sample.rows[0].start
	}
	s.line, s.pending = sample.line(start), s.pending[start:]
	s.read = l.read
	return nil
}

// columns describes all the columns but those that are empty and unnamed.
func (s *sample) columns(first int, names []string) []Column {
	columns := make([]Column, 0, s.width)
	for j, count := range s.columnKinds(s.rows[first:]) {
		c := Column{Place: j, anyWords: count[textual] > 0, mostlyWords: count[textual] > count[numeric]}
		if j < len(names) {
			c.Name = names[j]
		}
		anyFilled := slices.Max(count[empty+1:]) > 0
		if c.Name != "" || anyFilled {
			// pandas writes its index first and without a name, and calls it "Unnamed: 0" when it reads that back.
			c.RowNames = len(columns) == 0 && names != nil && (c.Name == "" || c.Name == "Unnamed: 0")
			columns = append(columns, c)
		}
	}
	return columns
}

// vectorRow matches a row as OpenFOAM writes vectors: 0.1 (1 0 0).
var vectorRow = regexp.MustCompile(`\A(?:\s*#.*\n)*\s*[-+.\de]+[ \t]+\(+[-+.\de]+ [-+.\d]`)

// withoutParentheses makes each component of a vector a cell. It is a layout's rewrite.
func withoutParentheses(dst, line []byte) ([]byte, error) {
	for _, b := range line {
		if b == '(' || b == ')' || b == '\t' {
			b = ' '
		}
		dst = append(dst, b)
	}
	return dst, nil
}
