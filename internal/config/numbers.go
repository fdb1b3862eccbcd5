package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"richex/internal/numeric/kernel"
)

var (
	decimal  = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	spelling = strings.NewReplacer("−", "-", "**", "^")

	errNumber = errors.New(
		"is not a finite number; write it like 0.001, 1e-3, 2^-10 or 1/3, with a decimal point and no thousands separator",
	)
)

// parseNumber reads a decimal, a power such as 2^-10, or a quotient of two of those. A leading zero does not make it octal.
func parseNumber(text string) (float64, error) {
	top, bottom, divided := strings.Cut(spelling.Replace(text), "/")
	x := parsePower(top)
	if divided {
		x /= parsePower(bottom)
	}
	if !kernel.Finite(x) {
		return 0, errNumber
	}
	return x, nil
}

func parsePower(text string) float64 {
	baseText, powerText, raised := strings.Cut(text, "^")
	base := parseDecimal(baseText)
	if !raised {
		return base
	}
	power := parseDecimal(strings.Trim(powerText, " ()"))
	switch {
	case math.IsNaN(base + power):
		return math.NaN()
	case base == 10 && power == math.Trunc(power):
		return parseDecimal("1e" + strconv.FormatFloat(power, 'f', 0, 64)) // correctly rounded, which Pow is not
	}
	return math.Copysign(math.Pow(math.Abs(base), power), base)
}

func parseDecimal(text string) float64 {
	text = strings.TrimSpace(text)
	x, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil || !decimal.MatchString(text) {
		return math.NaN()
	}
	return x
}

// parseWhole reads a count or a seed.
func parseWhole(text string, limits interval) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, limits.check(float64(n))
	}
	x, err := parseNumber(text)
	switch {
	case err != nil:
		return 0, errors.New("is not a whole number; write it like 10000 or 1e4, with no thousands separator")
	case x != math.Trunc(x):
		return 0, errors.New("is not a whole number")
	case limits.check(x) == nil && math.Abs(x) > 1<<53:
		return 0, errors.New("is too large: write out its digits, and stay below 2^63")
	}
	return int64(x), limits.check(x)
}

// FormatNumber writes a whole number in digits, and any other in the shortest form that reads back as it.
func FormatNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// plainNumber is the one spelling of a number that has several. If text is no number, it comes back trimmed.
func plainNumber(text string) (plain string, isNumber bool) {
	text = strings.TrimSpace(text)
	x, err := parseNumber(text)
	if err != nil {
		return text, false
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && whole != 0 { // a seed may have more digits than x
		return strconv.FormatInt(whole, 10), true
	}
	return FormatNumber(x), true
}

// geometric spaces points evenly in the logarithm, from and to included.
// Powers of two are exact, and a point within rounding of a short decimal is that decimal.
func geometric(from, to float64, points int) []float64 {
	values := make([]float64, points)
	low, high, last := math.Log2(from), math.Log2(to), float64(points-1)
	for i := range values {
		x := math.Exp2((float64(low*(last-float64(i))) + float64(high*float64(i))) / last) // the conversions forbid fused operations
		if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64); math.Abs(short-x) <= 1e-14*x {
			x = short
		}
		values[i] = x
	}
	values[points-1], values[0] = to, from
	return values
}

// An interval is a range of numbers. The zero interval holds them all.
type interval struct {
	low, high         float64
	openLow, openHigh bool
	lowText, highText string
}

// parseInterval reads the likes of "[0,1)".
func parseInterval(text string) (r interval) {
	if text == "" {
		return r
	}
	r.lowText, r.highText, _ = strings.Cut(text[1:len(text)-1], ",")
	r.low, _ = parseNumber(r.lowText)
	r.high, _ = parseNumber(r.highText)
	r.openLow, r.openHigh = text[0] == '(', text[len(text)-1] == ')'
	return r
}

func (r interval) check(x float64) error {
	switch {
	case r == interval{}:
		return nil
	case r.openLow && x <= r.low:
		return fmt.Errorf("must be above %s", r.lowText)
	case x < r.low:
		return fmt.Errorf("must be at least %s", r.lowText)
	case r.openHigh && x >= r.high:
		return fmt.Errorf("must be below %s", r.highText)
	case x > r.high || math.IsNaN(x):
		return fmt.Errorf("is past the limit of %s", r.highText)
	}
	return nil
}
