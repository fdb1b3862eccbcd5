package diagnosis

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"richex/internal/extrap/vector"
)

// precision bounds the rounding of a stored value v by the larger of relative·|v| and absolute.
type precision struct {
	relative, absolute float64
	// doubt is half the last decimal place of values so few and short that they may be exact, such as 1.5, 1.4, 1.3.
	// They are extrapolated as if they were, and no smaller error is claimed.
	doubt float64
}

func (p precision) of(v float64) float64 { return max(p.relative*math.Abs(v), p.absolute) }

const (
	sampledTerms       = 32 // whose values show how a sequence was rounded
	sampledCoordinates = 16 // of each, if the terms are wide
	float64Digits      = 16
	float32Digits      = 8
)

// binaryFormats are the bits in the significands of float32, float16 and bfloat16.
var binaryFormats = []int{24, 11, 8}

// precisionOf tells how some values of a sequence were rounded. They say more than the file's type does:
// float32 iterates are often saved as float64, or printed.
//
// Values count as rounded to n digits when none has more and most have n. Exact ones such as 1.5, 1.25, 1.125
// have ever more digits instead.
func precisionOf(sample []float64) precision {
	values := slices.Compact(slices.Sorted(slices.Values(sample)))
	values = slices.DeleteFunc(values, func(v float64) bool { return v == 0 })
	p := precision{relative: vector.UnitRoundoff}
	if len(values) == 0 {
		return p
	}
	var binary, digits, decimals []int
	printedFloat32 := true
	for _, v := range values {
		text := strconv.FormatFloat(math.Abs(v), 'e', -1, 64)
		mantissa, power, _ := strings.Cut(text, "e")
		exponent, _ := strconv.Atoi(power) // FormatFloat wrote it
		n := max(1, len(mantissa)-1)
		digits, decimals = append(digits, n), append(decimals, n-1-exponent)
		binary = append(binary, 53-bits.TrailingZeros64(math.Float64bits(v)|1<<52))
		printedFloat32 = printedFloat32 && text == strconv.FormatFloat(math.Abs(float64(float32(v))), 'e', -1, 32)
	}
	mostDigits, sameDigits := filled(digits, 0)
	mostDecimals, sameDecimals := filled(decimals, 0)
	if mostDigits <= shortDigits && (len(values) <= FewestTerms || len(sample) <= fewValues) {
		if sameDecimals && len(values) > 1 && mostDecimals > 0 {
			p.doubt = math.Pow10(-mostDecimals) / 2
		}
		return p
	}
	for _, format := range binaryFormats {
		if most, full := filled(binary, 2); full && most <= format && most >= format-1 {
			p.relative = math.Ldexp(1, -format)
		}
	}
	switch {
	case printedFloat32 && mostDigits >= float32Digits:
		p.relative = math.Ldexp(1, -binaryFormats[0])
	case mostDigits >= float64Digits-1:
	case sameDecimals:
		p.absolute = math.Pow10(-mostDecimals) / 2
	case sameDigits:
		p.relative = max(p.relative, 2*math.Pow10(-mostDigits)) // from 0.5 to 5, by the leading digit
	}
	return p
}

// filled returns the largest count, and whether the median is within slack of it. It sorts the counts.
func filled(counts []int, slack int) (most int, full bool) {
	slices.Sort(counts)
	most = counts[len(counts)-1]
	return most, counts[(len(counts)-1)/2] >= most-slack
}
