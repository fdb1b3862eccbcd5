package tabulate

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Number writes a value that may be unknown.
func Number(v *float64, write func(float64) string) string {
	if v == nil {
		return ""
	}
	return write(*v)
}

// Scientific writes a gap.
func Scientific(v float64) string { return fmt.Sprintf("%.2e", v) }

// PlusMinus joins a mean to two digits of its standard error, which has an exponent if the mean has one.
func PlusMinus(mean string, standardError float64) string {
	if strings.Contains(mean, "e") {
		return fmt.Sprintf("%s ± %.1e", mean, standardError)
	}
	return mean + " ± " + Significant(standardError, 2)
}

// Hundredths writes a slope.
func Hundredths(v float64) string { return fmt.Sprintf("%.2f", v) }

// Ratio is Short, but keeps the zeros of a value near 1, which would look exact without them.
func Ratio(v float64) string {
	if size := math.Abs(v); size >= 1 && size < 10 {
		return Hundredths(v)
	}
	return Short(v)
}

// Short writes three digits.
func Short(v float64) string { return Significant(v, 3) }

// Significant rounds v, and writes an exponent only where plain digits would be long.
func Significant(v float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	if size := math.Abs(rounded); size != 0 && (size < 1e-3 || size >= 1e6) {
		return strings.NewReplacer("e+0", "e", "e+", "e").Replace(strconv.FormatFloat(rounded, 'e', -1, 64))
	}
	return strconv.FormatFloat(rounded+0, 'f', -1, 64) // −0 + 0 is 0
}
