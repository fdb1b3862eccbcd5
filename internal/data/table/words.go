package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxCategories limits the different cells in a column of categories.
const MaxCategories = 1 << 20

// Text turns a cell into valid text, with single spaces and composed accents.
// A byte that is not UTF-8 is written like \xe9, so cells that differ stay different.
func Text(cell []byte) string {
	var text strings.Builder
	for len(cell) > 0 {
		r, size := utf8.DecodeRune(cell)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, `\x%02x`, cell[0])
		} else {
			text.WriteRune(r)
		}
		cell = cell[size:]
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(norm.NFC.String(text.String()), `""`, `"`)), " ")
}

var escapedByte = regexp.MustCompile(`\\x[89a-f][0-9a-f]`)

// noteEncoding says so if a name or a word is not UTF-8.
func (t *Table) noteEncoding(options Options) {
	var names Dictionary
	for _, column := range t.heading.Listed {
		names.Words = append(names.Words, column.Name)
	}
	for _, d := range append([]Dictionary{names, t.Labels}, t.Words...) {
		if i := slices.IndexFunc(d.Words, escapedByte.MatchString); i >= 0 {
			t.Notes.Addf("The text is not UTF-8, as in %s; if it is Latin-1 or Windows-1252, set %s.",
				Quote(d.Words[i]), options.setting("encoding", "latin1"))
			return
		}
	}
}

// A Dictionary numbers the words of one column in the order of their first appearance.
type Dictionary struct {
	Words    []string
	Verbatim bool // as in its Column

	values map[string]float64 // what stands for each cell in a Table
}

// add returns the value of a cell: its number among the words, inside a NaN if the column may also hold numbers.
func (d *Dictionary) add(cell []byte, mixed bool) float64 {
	value, known := d.values[string(cell)]
	if known {
		return value
	}
	value = float64(len(d.Words))
	if mixed {
		value = math.Float64frombits(quietNaN | uint64(len(d.Words)))
	}
	if d.values == nil {
		d.values = map[string]float64{}
	}
	d.values[string(cell)] = value
	d.Words = append(d.Words, Text(cell))
	return value
}

// quietNaN is the bits of a NaN. Its low bits are free to hold a word's number, which WordCode reads back.
const quietNaN = 0x7ff8 << 48

// WordCode tells whether a value of a table read as Mixed or as a Log is a word, and which of its column's.
func WordCode(value float64) (code int, ok bool) {
	return int(uint32(math.Float64bits(value))), math.IsNaN(value)
}
