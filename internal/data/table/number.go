package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"unsafe"
)

// maxDigits is how many decimal digits always fit in a uint64.
const maxDigits = 19

// Number reads the finite decimal number that text starts with, correctly rounded,
// and returns its length in bytes: 0 if there is none. mark is the decimal mark.
//
// It gives the value of strconv.ParseFloat faster, and without being told where the number ends. It reads the text as
// mantissa·10^exponent, which scaled nearly always rounds. The rest goes to hardNumber.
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
		mantissa, i = longDigitRun(text, fraction, mantissa)
		exponent = fraction - i
		digits -= exponent
	}
	if digits == 0 {
		return 0, 0
	}
	if i < len(text) && text[i]|0x20 == 'e' { // or E
		power, n := exponentPart(text[i:])
		exponent, i = exponent+power, i+n
	}
	for j := start; digits > maxDigits && (text[j] == '0' || text[j] == mark); j++ { // leading zeros do not count
		digits -= int(oneIf(text[j] == '0'))
	}
	value, sure := scaled(mantissa, exponent)
	if !sure || digits > maxDigits {
		return hardNumber(text[:i], mark)
	}
	return math.Float64frombits(math.Float64bits(value) | sign<<63), i
}

func isDigit(b byte) bool { return b-'0' <= 9 } // bytes below '0' wrap round

// oneIf is 1 or 0. It compiles to no branch, which matters because the processor cannot predict the signs of data.
func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// digitRun appends the digits from text[i] on to n, and returns where they end. n wraps past maxDigits.
func digitRun(text []byte, i int, n uint64) (uint64, int) {
	for ; i < len(text) && isDigit(text[i]); i++ {
		n = 10*n + uint64(text[i]-'0')
	}
	return n, i
}

// longDigitRun is digitRun, eight digits at a time in one word.
func longDigitRun(text []byte, i int, n uint64) (uint64, int) {
	const each = 0x0101010101010101 // 1 in each byte
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:]) - '0'*each
		if (word|(word+(0x7f-9)*each))&(0x80*each) != 0 { // some byte is not from 0 to 9
			break
		}
		// Neighbours join into numbers of two, four and then eight digits.
		word = (10*word + word>>8) & 0x00ff00ff00ff00ff
		word = (100*word + word>>16) & 0x0000ffff0000ffff
		n = 1e8*n + (1e4*word+word>>32)&0xffffffff
	}
	return digitRun(text, i, n)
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

// widePowers holds 10^q for |q| ≤ maxWidePower, rounded down to 64 bits: fraction·2^(exponent−64).
var widePowers = func() (powers [2*maxWidePower + 1]struct {
	fraction uint64
	exponent int
}) {
	for i := range powers {
		exact, _ := new(big.Rat).SetString("1e" + strconv.Itoa(i-maxWidePower))
		power := new(big.Float).SetPrec(64).SetMode(big.ToZero).SetRat(exact)
		powers[i].exponent = power.MantExp(nil)
		powers[i].fraction, _ = power.SetMantExp(power, 64-powers[i].exponent).Uint64()
	}
	return powers
}()

// maxWidePower covers the exponents of ordinary data. Numbers beyond it take hardNumber.
const maxWidePower = 48

// scaled rounds mantissa·10^exponent by the first step of Eisel and Lemire's method. The product's
// top word is short by less than 2, so the rounding is sure unless that could cross a halfway point.
func scaled(mantissa uint64, exponent int) (value float64, sure bool) {
	if mantissa == 0 || exponent < -maxWidePower || exponent > maxWidePower {
		return 0, mantissa == 0
	}
	power, zeros := widePowers[exponent+maxWidePower], bits.LeadingZeros64(mantissa)
	top, _ := bits.Mul64(mantissa<<zeros, power.fraction)
	spare := 10 + int(top>>63) // bits beyond a float64's 53
	rest, half := top&(1<<spare-1), uint64(1)<<(spare-1)
	rounded := top>>spare + oneIf(rest > half)
	// The leading 1 of rounded, or its carry, adds to the biased exponent.
	return math.Float64frombits(uint64(power.exponent-zeros+spare+1074)<<52 + rounded), rest != half && rest != half-1
}

// hardNumber leaves the rare cases to strconv. text is the whole number.
func hardNumber(text []byte, mark byte) (value float64, length int) {
	if mark != '.' {
		text = bytes.Replace(text, []byte{mark}, []byte{'.'}, 1)
	}
	value, err := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	if err != nil {
		return 0, 0
	}
	return value, len(text)
}
