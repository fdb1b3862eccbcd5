package table

import "math"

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
