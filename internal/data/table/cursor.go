package table

import (
	"bytes"
	"regexp"
	"slices"
)

// aligned is the separator that stands for any run of spaces and tabs.
const aligned = ' '

// A dialect is how cells are written.
type dialect struct {
	separator byte
	mark      byte // the decimal mark; 0 if no cell has shown it
}

// A cursor walks through the rows and cells of whole lines. Cells are quoted as in RFC 4180.
// The text ends in "\n", which stops every loop here, and lets a method look one byte past any other.
// Unlike encoding/csv it splits aligned columns, and reads numbers without making strings.
type cursor struct {
	dialect
	text  []byte
	at    int
	inRow bool // a cell is left in the row
}

var spreadsheetError = regexp.MustCompile(`^#(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?)`)

// nextRow moves to the next row's first cell, past empty rows and comments.
// A line that starts with '#' is a row if it has the shape of one with that many cells.
func (c *cursor) nextRow(width int) bool {
	for c.at < len(c.text) {
		c.skipBlanks()
		if !c.atEmptyRow() && (!c.atHash() || c.atHashRow(width)) {
			c.inRow = true
			return true
		}
		c.skipLine()
	}
	return false
}

func (c *cursor) skipLine() { c.at += bytes.IndexByte(c.text[c.at:], '\n') + 1 }

// atHash tells whether the line starts with a '#' that is not a cell of its own or a spreadsheet's error.
func (c *cursor) atHash() bool {
	rest := c.text[c.at:]
	if rest[0] != '#' || rest[1] == c.separator && c.separator != aligned {
		return false
	}
	return !spreadsheetError.Match(rest[:min(8, len(rest))])
}

// atHashRow tells a line such as "#1004,0.5,2" from a comment in words.
func (c *cursor) atHashRow(width int) bool {
	if width < 2 || c.text[c.at+1] <= ' ' {
		return false
	}
	cells := c.cellsAt(c.at)
	return len(cells) == width && (c.separator != aligned || slices.ContainsFunc(cells, isNumber))
}

// atEmptyRow tells whether the line holds only separators, blanks and empty quotes.
func (c *cursor) atEmptyRow() bool {
	for i := c.at; ; i++ {
		switch b := c.text[i]; {
		case b == '"' && c.text[i+1] == '"':
			i++
		case b != c.separator && !isBlank(b):
			return b == '\n'
		}
	}
}

// isBlank reports whether b is white space within a line.
func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

func (c *cursor) skipBlanks() {
	for b := c.text[c.at]; isBlank(b) && (b != '\t' || c.separator != '\t'); b = c.text[c.at] {
		c.at++
	}
}

// endCell moves to the next cell, if only blanks lie between end and the next separator or line end.
// Otherwise it stays, and returns false.
func (c *cursor) endCell(end int) bool {
	start := c.at
	c.at = end
	c.skipBlanks()
	switch b := c.text[c.at]; {
	case b == '\n':
		c.at++
		c.inRow = false
	case b == c.separator:
		c.at++
		c.skipBlanks()
	case c.separator != aligned || c.at == end:
		c.at = start
		return false
	}
	return true
}

// number takes the cell if it is a plain number, as nearly all are.
func (c *cursor) number(mark byte) (value float64, ok bool) {
	value, n := Number(c.text[c.at:], mark)
	end := c.at + n
	switch {
	case n == 0 || c.text[end-1] == ',': // "1," is not a number with a decimal comma
		return 0, false
	case c.text[end] == c.separator && c.text[end+1] > ' ': // the usual case, with no blanks to skip
		c.at = end + 1
	case !c.endCell(end):
		return 0, false
	}
	return value, true
}

// cell takes any cell, without its quotes and outer spaces.
func (c *cursor) cell() []byte {
	start := c.at
	if c.text[start] == '"' {
		if end := closingQuote(c.text, start+1); end >= 0 && c.endCell(end+1) {
			return bytes.TrimSpace(c.text[start+1 : end])
		}
	}
	end := start
	for b := c.text[end]; b != '\n' && b != c.separator && (c.separator != aligned || !isBlank(b)); b = c.text[end] {
		end++
	}
	c.endCell(end)
	return bytes.TrimSpace(c.text[start:end])
}

// closingQuote finds the first quote from i on that is not doubled, or returns −1.
func closingQuote(text []byte, i int) int {
	for {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		if text[i+1] != '"' {
			return i
		}
		i += 2
	}
}

// cellsAt returns the text of the row that starts at a position, and leaves the cursor where it is.
func (c *cursor) cellsAt(at int) (cells []string) {
	row := cursor{dialect: c.dialect, text: c.text, at: at, inRow: true}
	for row.skipBlanks(); row.inRow; {
		cells = append(cells, Text(row.cell()))
	}
	return cells
}

// skipRow moves past the rest of the row.
func (c *cursor) skipRow() {
	for c.inRow {
		c.cell()
	}
}
