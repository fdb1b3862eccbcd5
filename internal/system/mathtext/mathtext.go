// Package mathtext reads labels whose formulas stand between dollar signs, in a small part of TeX's notation.
package mathtext

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style is a set of the flags below.
type Style rune

// The flags.
const (
	Italic Style = 1 << iota
	Raised
	Lowered
)

// A Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Parse sets a label. In a formula letters are italic, ^ raises and _ lowers a character or a {group},
// and \lambda is λ. Anywhere, \$ is a dollar sign. After an error, the spans hold what could be read.
func Parse(label string) ([]Span, error) {
	p := parser{rest: label}
	for p.rest != "" {
		switch {
		case p.skip(`\$`):
			p.write("$", 0)
		case p.skip("$"):
			p.list("$", Italic)
		default:
			p.write(p.next(), 0)
		}
	}
	return p.spans, p.err
}

type parser struct {
	rest  string
	spans []Span
	err   error // the first

	alphabet alphabet // inside \mathbb or the like
}

func (p *parser) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() (character string) {
	_, size := utf8.DecodeRuneInString(p.rest)
	character, p.rest = p.rest[:size], p.rest[size:]
	return character
}

func (p *parser) write(text string, style Style) {
	if last := len(p.spans) - 1; last >= 0 && p.spans[last].Style == style {
		p.spans[last].Text += text
	} else {
		p.spans = append(p.spans, Span{text, style})
	}
}

// list reads up to the end of a formula or a group.
func (p *parser) list(end string, style Style) {
	for !p.skip(end) {
		if p.rest == "" || p.rest[0] == '$' {
			p.fail(fmt.Errorf(`a closing %s is missing; a dollar sign itself is written \$`, end))
			return
		}
		p.atom(style)
	}
}

// atom reads a character, a group, a script or a command.
func (p *parser) atom(style Style) {
	if p.rest == "" || p.rest[0] == '$' {
		p.fail(errors.New("the formula ends where a character or a {group} should follow"))
		return
	}
	switch character := p.next(); character {
	case "{":
		p.list("}", style)
	case "}":
		p.fail(errors.New("a } closes no group"))
	case "^", "_":
		if style&(Raised|Lowered) != 0 {
			p.fail(errors.New("a subscript or superscript cannot have one of its own"))
		}
		p.atom(style | map[string]Style{"^": Raised, "_": Lowered}[character])
	case `\`:
		p.command(style)
	case "-":
		p.symbol("−", style)
	default:
		p.symbol(character, style)
	}
}

// symbol writes a character, in italics only if it is a letter in its usual form.
func (p *parser) symbol(character string, style Style) {
	form := strings.Map(p.alphabet.form, character)
	if form != character || !strings.ContainsFunc(character, unicode.IsLetter) {
		style &^= Italic
	}
	p.write(form, style)
}

var (
	commandName = regexp.MustCompile(`^[a-zA-Z]+`)
	greekLetter = regexp.MustCompile(`^[Α-Ωα-ω]$`)
	operators   = strings.Fields("log ln exp min max sin cos lim inf sup")
	accents     = map[string]string{"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
	// symbols are the commands besides the Greek letters, which HTML names as TeX does.
	symbols = map[string]string{
		"infty": "∞", "cdot": "·", "to": "→", "neq": "≠", "partial": "∂", "dots": "…", "ldots": "…", "star": "*",
		"ast": "*", "times": "×", "pm": "±", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "approx": "≈", "sim": "~",
		"ell": "ℓ", "sum": "∑", "prod": "∏", "int": "∫", "nabla": "∇", "prime": "′", "dagger": "†",
		"in": "∈", "top": "⊤", "langle": "⟨", "rangle": "⟩", "varepsilon": "ε", "varphi": "φ", "|": "||", ",": " ", ";": " ",
	}
)

func (p *parser) command(style Style) {
	name := commandName.FindString(p.rest)
	p.skip(name)
	if name == "" {
		character := p.next()
		p.symbol(cmp.Or(symbols[character], character), style)
		return
	}
	letter := html.UnescapeString("&" + name + ";")
	switch {
	case slices.Contains(operators, name):
		p.write(name, style&^Italic)
	case name == "text" || name == "mathrm":
		p.atom(style &^ Italic)
	case alphabets[name] != alphabet{}:
		outer := p.alphabet
		p.alphabet = alphabets[name]
		p.skip(" ")
		p.atom(style)
		p.alphabet = outer
	case name == "sqrt":
		p.symbol("√", style)
		p.operand(style)
	case name == "frac":
		p.operand(style)
		p.symbol("/", style)
		p.operand(style)
	case accents[name] != "":
		p.skip(" ")
		p.atom(style)
		if len(p.spans) > 0 {
			p.spans[len(p.spans)-1].Text += accents[name]
		}
	case symbols[name] != "" || greekLetter.MatchString(letter):
		p.symbol(cmp.Or(symbols[name], letter), style)
	default:
		p.fail(fmt.Errorf(`\%s is unknown; Greek letters and a few signs such as \times are known`, name))
	}
}

// operand sets the argument of a root or a fraction on the line, in brackets unless it is one letter or a number.
func (p *parser) operand(style Style) {
	p.skip(" ")
	if simpleOperand.MatchString(p.rest) {
		p.atom(style)
		return
	}
	p.symbol("(", style)
	p.atom(style)
	p.symbol(")", style)
}

var simpleOperand = regexp.MustCompile(`^([^{]|\{(\pL|[0-9.]+|\\[a-zA-Z]+)\})`)
