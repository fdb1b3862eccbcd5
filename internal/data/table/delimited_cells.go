package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	kinds
)

var (
	missingWords = map[string]bool{
		"na": true, "n/a": true, "#n/a": true, "<na>": true, "nan": true, "-nan": true,
		"null": true, "none": true, "missing": true, "?": true, "-": true, ".": true,
	}
	infinity     = regexp.MustCompile(`^[-+]?(inf|infinity|∞|[\d.]+e\+?\d{3,})$`)
	wholeAsFloat = regexp.MustCompile(`^(-?\d+)\.0*$`) // pandas writes 3 as 3.0 in a column with gaps
	grouped      = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
	}
)

// A reading is a cell taken as a number with one decimal mark.
type reading struct {
	value float64
	ok    bool
}

func readWith(cell []byte, mark byte) reading {
	value, n := Number(cell, mark)
	if n == 0 || n == len(cell) {
		return reading{value, n > 0 && cell[n-1] != ','}
	}
	if !grouped[mark].Match(cell) {
		return reading{}
	}
	value, n = Number(bytes.Map(func(r rune) rune {
		if r == rune(mark) || r == '-' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, cell), mark)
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
	case isCurrency(sign) && (d.separator == ';' || bytes.IndexByte(cell, ',') >= 0):
		// $1,650 and 1.650 € are thousands.
		return math.Copysign(max(math.Abs(point.value), math.Abs(comma.value)), point.value), numeric
	case bytes.IndexByte(cell, '.') >= 0:
		return point.value, numeric
	case d.separator == ';':
		return comma.value, numeric
	}
	return 0, ambiguous
}

func wordKind(cell []byte) kind {
	if len(cell) > 32 {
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

// lettered are the signs of money that have letters. Any other is one character, such as $ or €.
var lettered = []string{
	"US$", "AU$", "CA$", "HK$", "NZ$", "A$", "C$", "R$", "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR",
}

func isSign(text []byte) bool {
	r, size := utf8.DecodeRune(text)
	if size == len(text) {
		return r == '%' || unicode.Is(unicode.Sc, r)
	}
	return slices.Contains(lettered, string(text))
}

func isCurrency(sign []byte) bool { return sign != nil && sign[0] != '%' }

// splitAmount takes a currency or percent sign off a cell, such as -$5, $-5, ($5), 5 € or 2.5%.
// Any other cell comes back as it is, with no sign.
func splitAmount(cell []byte) (sign, number []byte) {
	if len(cell) < 2 || cell[0]-'0' <= 9 && cell[len(cell)-1]-'0' <= 9 {
		return nil, cell
	}
	var rest []byte // all but the digits and what lies between them
	from := bytes.IndexAny(cell, "0123456789.")
	to := bytes.LastIndexAny(cell, "0123456789") + 1
	digits := []byte{'0'} // accountants write zero as a dash
	switch {
	case from >= 0 && from < to:
		digits, rest = cell[from:to], slices.Concat(cell[:from], cell[to:])
	case bytes.IndexByte(cell, '-') >= 0:
		rest = bytes.Replace(cell, []byte{'-'}, nil, 1)
	default:
		return nil, cell
	}
	negative := false
	sign = bytes.TrimFunc(rest, func(r rune) bool {
		negative = negative || r == '-' || r == '−' || r == '(' && bytes.IndexByte(rest, ')') >= 0
		return unicode.IsSpace(r) || r == '-' || r == '−' || r == '+' || r == '(' || r == ')'
	})
	if len(sign) == 0 || !isSign(sign) {
		return nil, cell
	}
	if negative {
		digits = append([]byte{'-'}, digits...)
	}
	return sign, digits
}
