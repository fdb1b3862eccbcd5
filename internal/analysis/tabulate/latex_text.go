package tabulate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gosimple/unidecode"
	"golang.org/x/text/unicode/norm"
)

// A glyph is one character as pdflatex can set it without a package.
type glyph struct {
	latex string
	width float64 // in em; about that of Computer Modern, and rather more than less
}

type glyphs []glyph

// commands is the LaTeX for each character that has some, and is not its own.
var commands = func() map[rune]string {
	table := map[rune]string{}
	add := func(format, pairs string) {
		for pair := range strings.FieldsSeq(pairs) {
			letters := []rune(pair)
			table[letters[0]] = fmt.Sprintf(format, string(letters[1:]))
		}
	}
	add(`\%s`, `{{ }} $$ && ## %% __`)
	add(`{%s}`, "[[ ** `` ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX οo") // the \\ before [ or * would take it for its own
	add(`%s`, "\"\\texttt{\\char34} –-- —--- ‘` ’' “`` ”''")
	add(`\%s{}`, `\textbackslash ^textasciicircum ~textasciitilde <textless >textgreater |textbar …ldots
		ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi`)
	add(`$\%s$`, `αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda
		μmu νnu ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega
		ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
		≤le ≥ge ≠neq ≈approx ∼sim ∝propto ≪ll ≫gg ×times ÷div ±pm ·cdot ⋅cdot ∞infty √surd ∇nabla ∂partial ∑Sigma
		∈in →to ←leftarrow ↑uparrow ↓downarrow ℓell ‖| ⟨langle ⟩rangle ⋆star`)
	add(`$%s$`, `−- ′' °^\circ`)
	add(`$^{%s}$`, `⁰0 ¹1 ²2 ³3 ⁴4 ⁵5 ⁶6 ⁷7 ⁸8 ⁹9 ⁺+ ⁻- ⁿn ᵏk`)
	add(`$_{%s}$`, `₀0 ₁1 ₂2 ₃3 ₄4 ₅5 ₆6 ₇7 ₈8 ₉9 ᵢi ₖk ₙn ₜt`)
	return table
}()

// accents is the command for each combining mark that LaTeX's default font encoding has.
var accents = map[rune]string{
	0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u", 0x307: ".", 0x308: `"`, 0x30a: "r",
	0x30b: "H", 0x30c: "v", 0x323: "d", 0x327: "c",
}

// glyphsOf sets text in any script. Greek and common symbols become mathematics, other scripts are written in Latin
// letters, and what has none of those shows its code point.
func glyphsOf(text string) (set glyphs) {
	for _, r := range norm.NFC.String(text) {
		plain := []rune(norm.NFKD.String(string(r)))
		switch latin := unidecode.Unidecode(string(r)); {
		case r == '-' && len(set) > 0 && strings.HasSuffix(set[len(set)-1].latex, "-"):
			set = append(set, glyph{"{}-", widthOf(r)}) // and no dash
		case commands[r] != "":
			set = append(set, glyph{commands[r], widthOf(r)})
		case r <= unicode.MaxASCII:
			set = append(set, glyph{string(r), widthOf(r)})
		case len(plain) == 2 && plain[0] <= unicode.MaxASCII && unicode.IsLetter(plain[0]) && accents[plain[1]] != "":
			set = append(set, glyph{fmt.Sprintf(`\%s{%c}`, accents[plain[1]], plain[0]), widthOf(plain[0])})
		case plain[0] != r && (commands[plain[0]] != "" || len(plain) == 1): // such as ά, µ or a bold letter
			set = append(set, glyphsOf(strings.Map(dropMark, string(plain)))...)
		case latin != "" && !strings.Contains(latin, "[?]"):
			set = append(set, glyphsOf(strings.Map(printableASCII, latin))...)
		case !unicode.In(r, unicode.Mark, unicode.Cf):
			set = append(set, glyphsOf(fmt.Sprintf("[%U]", r))...)
		}
	}
	return set
}

func dropMark(r rune) rune {
	if unicode.IsMark(r) {
		return -1
	}
	return r
}

func printableASCII(r rune) rune {
	if r < ' ' || r > '~' {
		return ' '
	}
	return r
}

func widthOf(r rune) float64 {
	switch {
	case strings.ContainsRune(" fijlrstI.,:;'!|()[]-", r):
		return 0.4
	case strings.ContainsRune("mMW%#…—∞→←↔æÆœŒ", r):
		return 1.05
	case r == 'w' || r > unicode.MaxASCII || unicode.IsUpper(r) || strings.ContainsRune("+=<>&@", r):
		return 0.8
	}
	return 0.56
}

func (set glyphs) width() (em float64) {
	for _, g := range set {
		em += g.width
	}
	return em
}

func (set glyphs) String() string {
	var out strings.Builder
	for _, g := range set {
		out.WriteString(g.latex)
	}
	return out.String()
}

// startsPart reports whether a part of a key or a path, such as data.test_file, starts at i.
func (set glyphs) startsPart(i int) bool {
	return i > 1 && slices.Contains([]string{".", `\_`, "/"}, set[i-1].latex) &&
		len(set[i].latex) == 1 && unicode.IsLower(rune(set[i].latex[0]))
}

// wrapped is the text in lines of at most that width. A word that is wider breaks too.
func (set glyphs) wrapped(width float64) string {
	if set.width() <= width {
		return set.String()
	}
	var out strings.Builder
	word := 0.0
	for i, g := range set {
		word += g.width
		if g.latex == " " {
			word = 0
		} else if word > width || set.startsPart(i) {
			out.WriteString(`\allowbreak{}`)
			word = g.width
		}
		out.WriteString(g.latex)
	}
	return fmt.Sprintf(`\parbox[t]{%gem}{\raggedright\strut{}%s\strut}`, width, &out)
}
