package mathtext

// An alphabet is one of Unicode's Mathematical Alphanumeric Symbols, given by its A, its a and its 0 if it has digits.
type alphabet struct{ capital, small, digit rune }

var alphabets = map[string]alphabet{
	"mathbb":  {'𝔸', '𝕒', '𝟘'},
	"mathcal": {'𝒜', '𝒶', 0},
	"mathbf":  {'𝐀', '𝐚', '𝟎'},
}

// letterlike fills the holes in those alphabets: Unicode already had these letters elsewhere.
var letterlike = map[rune]rune{
	0x1D53A: 'ℂ', 0x1D53F: 'ℍ', 0x1D545: 'ℕ', 0x1D547: 'ℙ', 0x1D548: 'ℚ', 0x1D549: 'ℝ', 0x1D551: 'ℤ',
	0x1D49D: 'ℬ', 0x1D4A0: 'ℰ', 0x1D4A1: 'ℱ', 0x1D4A3: 'ℋ', 0x1D4A4: 'ℐ', 0x1D4A7: 'ℒ', 0x1D4A8: 'ℳ', 0x1D4AD: 'ℛ',
	0x1D4BA: 'ℯ', 0x1D4BC: 'ℊ', 0x1D4C4: 'ℴ',
}

// form gives a character's form in the alphabet, or the character itself if it has none.
func (a alphabet) form(r rune) rune {
	switch {
	case a.capital != 0 && 'A' <= r && r <= 'Z':
		r += a.capital - 'A'
	case a.small != 0 && 'a' <= r && r <= 'z':
		r += a.small - 'a'
	case a.digit != 0 && '0' <= r && r <= '9':
		r += a.digit - '0'
	}
	if older, found := letterlike[r]; found {
		return older
	}
	return r
}
