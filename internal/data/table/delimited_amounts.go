package table

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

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
	if len(cell) < 2 || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) {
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
	sign = bytes.TrimFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-−+()", r) })
	if len(sign) == 0 || !isSign(sign) {
		return nil, cell
	}
	bracketed := bytes.ContainsRune(rest, '(') && bytes.ContainsRune(rest, ')') // accountants write -$5 as ($5)
	if bracketed || bytes.ContainsAny(rest, "-−") {
		digits = append([]byte{'-'}, digits...)
	}
	return sign, digits
}
