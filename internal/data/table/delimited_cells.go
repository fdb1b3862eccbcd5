package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// A kind is what a cell holds.
type kind uint8

const (
	empty kind = iota
	missing
	numeric
	infinite
	ambiguous // 1,234 where nothing tells a decimal comma from a thousands separator
	textual
	kinds // how many there are
)

var (
	missingWords = map[string]bool{
		"na": true, "n/a": true, "#n/a": true, "<na>": true, "nan": true, "-nan": true,
		"null": true, "none": true, "missing": true, "?": true, "-": true, ".": true,
	}
	infinity     = regexp.MustCompile(`^[-+]?(inf|infinity|∞|[\d.]+e\+?\d{3,})$`)
	wholeAsFloat = regexp.MustCompile(`^(-?\d+)\.0*$`) // pandas writes 3 as 3.0 in a column with gaps
	// grouped matches a number with thousands separators, by its decimal mark.
	grouped = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
	}
)

// A reading is a cell taken as a number with one decimal mark.
type reading struct {
	value float64
	ok    bool
}

// readWith reads a whole cell as a number with a decimal mark, and perhaps with thousands separators.
func readWith(cell []byte, mark byte) reading {
	value, n := Number(cell, mark)
	if n == 0 || n == len(cell) {
		return reading{value, n > 0 && cell[n-1] != ','}
	}
	if !grouped[mark].Match(cell) {
		return reading{}
	}
	ungrouped := bytes.Map(func(r rune) rune {
		if r == rune(mark) || r == '-' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, cell)
	value, n = Number(ungrouped, mark)
	return reading{value, n > 0}
}

// readings takes a cell with a decimal point, and with a decimal comma.
func readings(cell []byte) (point, comma reading) {
	if rest, ok := bytes.CutPrefix(cell, []byte("−")); ok {
		cell = append([]byte{'-'}, rest...)
	}
	return readWith(cell, '.'), readWith(cell, ',')
}

// interpret reads a cell. Only one that is a number with either mark, such as 1.234, needs the dialect.
func (d dialect) interpret(cell []byte) (float64, kind) {
	if len(cell) == 0 {
		return 0, empty
	}
	sign, bare := splitAmount(cell)
	point, comma := readings(bare)
	switch {
	case !point.ok && !comma.ok:
		return 0, wordKind(cell)
	case !point.ok:
		return comma.value, numeric
	case !comma.ok || point == comma || d.mark == '.':
		return point.value, numeric
	case d.mark == ',':
		return comma.value, numeric
	// From here on the cell has two readings, and no other cell has shown the decimal mark.
	case isCurrency(sign) && (d.separator == ';' || bytes.IndexByte(cell, ',') >= 0):
		// $1,650 and 1.650 € are thousands.
		return math.Copysign(max(math.Abs(point.value), math.Abs(comma.value)), point.value), numeric
	case bytes.IndexByte(cell, '.') >= 0:
		return point.value, numeric
	case d.separator == ';': // spreadsheets write semicolons where the comma marks decimals
		return comma.value, numeric
	}
	return 0, ambiguous
}

// wordKind tells what a cell that is not a finite number stands for.
func wordKind(cell []byte) kind {
	const longestSpecial = 32 // bytes, more than a float is printed with. Free text is spared the matching
	if len(cell) > longestSpecial {
		return textual
	}
	switch word := strings.ToLower(string(cell)); {
	case missingWords[word]:
		return missing
	case infinity.MatchString(word):
		return infinite
	}
	return textual
}

// fault says why a cell is not a number.
func (k kind) fault() error {
	switch k {
	case empty, missing:
		return ErrMissing
	case infinite:
		return fmt.Errorf("not finite, and so %w; correct the value or remove the row", ErrUnusable)
	case ambiguous:
		return fmt.Errorf("ambiguous, and so %w: its comma may mark decimals or thousands; "+
			"save the numbers with decimal points and without thousands separators", ErrUnusable)
	}
	return ErrText
}

// Fault says why a word of a table is not a number.
func Fault(word string) error {
	_, kind := dialect{}.interpret([]byte(word))
	return kind.fault()
}

// Value reads a label as a number, as a table's cell would be.
func Value(label string) (float64, bool) {
	number, kind := dialect{}.interpret([]byte(label))
	return number, kind == numeric
}

func isNumber(cell string) bool {
	_, ok := Value(cell)
	return ok
}

// Boolean reads true as 1 and false as 0, in any letter case.
func Boolean(word string) (value float64, ok bool) {
	if strings.EqualFold(word, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(word, "false")
}

// IsMissing tells whether a cell stands for a missing number, as NA, ? and an empty one do.
func IsMissing(word string) bool { return word == "" || wordKind([]byte(word)) == missing }

// CategoryOf names the category or class of a word, which is "" for a missing one. A verbatim word is its own.
func CategoryOf(word string, verbatim bool) string {
	switch {
	case verbatim:
		return word
	case IsMissing(word) && word != "-" && !strings.EqualFold(word, "none"): // those two also name classes
		return ""
	}
	return wholeAsFloat.ReplaceAllString(word, "$1")
}
