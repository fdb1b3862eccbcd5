package table

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Number reads the finite decimal number that text starts with, correctly rounded,
// and returns its length in bytes: 0 if there is none. mark is the decimal mark.
func Number(text []byte, mark byte) (value float64, length int) {
	i, sign := 0, uint64(0)
	if len(text) > 0 {
		sign = oneIf(text[0] == '-')
		i = int(sign | oneIf(text[0] == '+'))
	}
	start, exponent := i, 0
	mantissa, i := digitRun(text, i, 0)
	digits := i - start
	if i < len(text) && text[i] == mark {
		fraction := i + 1
		mantissa, i = digitRun(text, fraction, mantissa)
		exponent = fraction - i
		digits -= exponent
	}
	if digits == 0 {
		return 0, 0
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		power, n := exponentPart(text[i:])
		exponent, i = exponent+power, i+n
	}
	// With both operands exact, one operation rounds correctly (Clinger, 1990).
	switch exact := digits <= 19 && mantissa <= 1<<53; {
	case exact && -len(exactPowers) < exponent && exponent <= 0:
		value = float64(int64(mantissa)) / exactPowers[-exponent]
	case exact && 0 < exponent && exponent < len(exactPowers):
		value = float64(int64(mantissa)) * exactPowers[exponent]
	default:
		return longNumber(text[:i], mark)
	}
	return math.Float64frombits(math.Float64bits(value) | sign<<63), i
}

// oneIf compiles to no branch, and signs are too random to predict.
func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// digitRun appends the digits from text[i] on to n, and returns where they end. n wraps past 19 digits.
func digitRun(text []byte, i int, n uint64) (uint64, int) {
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		n = 10*n + uint64(text[i]-'0')
	}
	return n, i
}

// exponentPart reads "e-12" or the like. The length is 0 if no digit follows.
func exponentPart(text []byte) (power, length int) {
	start := 1
	if len(text) > 1 && (text[1] == '-' || text[1] == '+') {
		start++
	}
	n, end := digitRun(text, start, 0)
	switch {
	case end == start:
		return 0, 0
	case end-start > 9:
		n = 1e9 // out of any fast path's range
	}
	if text[1] == '-' {
		return -int(n), end
	}
	return int(n), end
}

func longNumber(text []byte, mark byte) (value float64, length int) {
	if mark != '.' {
		text = bytes.Replace(text, []byte{mark}, []byte{'.'}, 1)
	}
	value, err := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	if err != nil {
		return 0, 0
	}
	return value, len(text)
}

// Digits is the most digits that a column's numbers were printed with.
type Digits struct {
	Significant int
	Decimals    int // the finest place printed is 10^−Decimals; 0 for whole numbers
}

// Rounding bounds the error of printing v in the column, be its format like %.6f or like %.6g.
// It is 0.5 for whole numbers, which may well be exact.
func (d Digits) Rounding(v float64) float64 {
	place := -d.Decimals
	if v != 0 {
		place = max(place, int(math.Floor(math.Log10(math.Abs(v))))+1-d.Significant)
	}
	return math.Pow10(place) / 2
}

var noDigits = Digits{Decimals: math.MinInt32}

func (d Digits) max(e Digits) Digits {
	return Digits{max(d.Significant, e.Significant), max(d.Decimals, e.Decimals)}
}

// digitsOf counts the digits in a number that Number has read.
func digitsOf(text []byte, mark byte) (d Digits) {
	fraction := false
	for i, c := range text {
		switch {
		case c == mark:
			fraction = true
		case c|0x20 == 'e':
			power, _ := exponentPart(text[i:])
			d.Decimals -= power
			return d
		case c-'0' <= 9:
			d.Significant += int(oneIf(c != '0' || d.Significant > 0))
			d.Decimals += int(oneIf(fraction))
		}
	}
	return d
}
