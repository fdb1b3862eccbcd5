package formula

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// The limits of one script. They keep the time to compile it under a second.
const (
	maxStatements = 200
	maxLength     = 200_000 // bytes
)

// A Script is the parsed text of one key.
type Script struct {
	part       string
	lines      []string
	statements []statement
	calls      int // how many it has
}

// A statement is `target = value`, or a value alone. A target is a name, or an index into a target.
type statement struct{ target, value *expression }

// An expression is a node of the syntax tree.
type expression struct {
	place
	kind   expressionKind
	text   string // the name, the function, the operator, or what is between quotes
	number float64
	args   []*expression
	axis   *expression // of a call, or nil
	site   int         // numbers a call within its script
}

type expressionKind int

const (
	numberExpression expressionKind = iota
	nameExpression
	quotedExpression
	operatorExpression // of one or two args
	chainExpression    // a < b < c: the first operand, then each comparison with its right operand
	callExpression
	listExpression
	tupleExpression
	transposeExpression
	indexExpression // the array, then a subscript for each axis
	sliceExpression // from, to and stride, each of which may be nil
)

// walk visits e and all below it.
func (e *expression) walk(visit func(*expression)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.args {
		arg.walk(visit)
	}
	e.axis.walk(visit)
}

// root is the name that a target assigns, or nil if e is no target.
func (e *expression) root() *expression {
	switch e.kind {
	case nameExpression:
		return e
	case indexExpression:
		return e.args[0].root()
	}
	return nil
}

// parse reads the text of a key. With hasValue, its last line may be a value alone.
func parse(part, text string, hasValue bool) (*Script, *Error) {
	s := &Script{part: part, lines: strings.Split(strings.NewReplacer("\r", "", "\t", " ").Replace(text), "\n")}
	tooLong := place{s, 1, 1}.fault("this is past the limit of %d lines, and %d characters in all", maxStatements, maxLength)
	if len(text) > maxLength {
		return nil, tooLong
	}
	statements := s.scan()
	if len(statements) > maxStatements {
		return nil, tooLong
	}
	for i, tokens := range statements {
		p := &parser{script: s, tokens: tokens}
		s.statements = append(s.statements, p.statement(hasValue && i == len(statements)-1))
		if p.fault != nil {
			return nil, blameKeyword(p.fault, tokens)
		}
	}
	if hasValue && len(statements) == 0 {
		return nil, place{s, 1, 1}.fault("there is no formula here")
	}
	return s, nil
}

// A parser reads one statement by recursive descent, with Python's precedence. After a fault it sees only the end.
type parser struct {
	script *Script
	tokens []token // those that are left, and the end
	fault  *Error
}

func (p *parser) fail(at place, format string, args ...any) {
	if p.fault == nil {
		p.fault = at.fault(format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

// sees reports whether one of the symbols comes next.
func (p *parser) sees(wanted ...string) bool {
	return p.tokens[0].kind == symbolToken && slices.Contains(wanted, p.tokens[0].text)
}

// skip passes over the symbol, if it comes next.
func (p *parser) skip(symbol string) bool {
	seen := p.sees(symbol)
	if seen {
		p.next()
	}
	return seen
}

// symbols are those that an expression can hold.
var symbols = strings.Fields("+ - * / % @ ^ < <= > >= == != ( ) [ ] , : .")

// replacements say what to write for the symbols of Python that a formula lacks.
var replacements = map[string]string{
	"//": "write a // b as (a - a%b)/b", "&": "multiply conditions with *", "|": "join conditions with max", `\`: "a line goes on while a bracket is open",
}

func (p *parser) unexpected(t token) {
	switch {
	case t.kind == endToken:
		p.fail(t.place, "unexpected end of the line")
	case t.kind == symbolToken && !slices.Contains(symbols, t.text):
		p.fail(t.place, "%q has no meaning in a formula; %s", t.text, cmp.Or(replacements[t.text], "write one `name = expression` a line"))
	default:
		p.fail(t.place, "unexpected %s", t.text)
	}
}

func (p *parser) statement(mayBeValue bool) (s statement) {
	first := p.tokens[0]
	s.value = p.comparison()
	switch {
	case p.sees("+=", "-=", "*=", "/="):
		t := p.next()
		p.fail(t.place, "write it out: %s = %[1]s %s (…)", p.textBetween(first.place, t.place), t.text[:1])
	case s.value.root() != nil && p.skip("="):
		s.target, s.value = s.value, p.comparison()
	case p.sees("=") || !mayBeValue && p.tokens[0].kind == endToken:
		p.fail(first.place, "write each line as `name = expression`")
	}
	if i := slices.IndexFunc(p.tokens, func(t token) bool { return t.text == "=" }); i >= 0 && s.target != nil && i < 2 {
		p.fail(p.tokens[i].place, "a line holds one assignment; for several, write `%s: |` and one on each line below it", p.script.part)
	}
	if p.tokens[0].kind != endToken {
		p.unexpected(p.tokens[0])
	}
	return s
}

func (p *parser) textBetween(from, to place) string {
	if from.line != to.line {
		return "…"
	}
	return strings.TrimSpace(string([]rune(p.script.lines[from.line-1])[from.column-1 : to.column-1]))
}

func operation(t token, args ...*expression) *expression {
	return &expression{place: t.place, kind: operatorExpression, text: t.text, args: args}
}

func (p *parser) comparison() *expression {
	first := p.sum()
	chain := &expression{place: p.tokens[0].place, kind: chainExpression, args: []*expression{first}}
	for p.sees("<", "<=", ">", ">=", "==", "!=") {
		t := p.next()
		chain.args = append(chain.args, operation(t, p.sum()))
	}
	if len(chain.args) == 1 {
		return first
	}
	return chain
}

func (p *parser) sum() *expression     { return p.leftToRight(p.product, "+", "-") }
func (p *parser) product() *expression { return p.leftToRight(p.signed, "*", "/", "%", "@") }

func (p *parser) leftToRight(operand func() *expression, operators ...string) *expression {
	e := operand()
	for p.sees(operators...) {
		t := p.next()
		e = operation(t, e, operand())
	}
	return e
}

// signed reads a power with any signs before it: -a^-b is -(a^(-b)).
func (p *parser) signed() *expression {
	if p.skip("+") {
		return p.signed()
	}
	if p.sees("-") {
		t := p.next()
		t.text = negate
		return operation(t, p.signed())
	}
	base := p.suffixed()
	if !p.sees("^") {
		return base
	}
	t := p.next()
	return operation(t, base, p.signed())
}

// suffixed reads a value with any indices and .T after it.
func (p *parser) suffixed() *expression {
	e := p.atom()
	for p.sees("[", ".") {
		t := p.next()
		if t.text == "[" && p.sees("]") {
			p.unexpected(p.next())
		}
		if t.text == "[" {
			e = &expression{place: t.place, kind: indexExpression, args: append([]*expression{e}, p.items("]", p.subscript)...)}
			continue
		}
		if name := p.next(); name.text != "T" {
			p.fail(t.place, "only T can follow a dot; call a function by its name alone, as in exp(x) or sum(x)")
		}
		e = &expression{place: t.place, kind: transposeExpression, args: []*expression{e}}
	}
	return e
}

func (p *parser) subscript() *expression {
	slice := &expression{place: p.tokens[0].place, kind: sliceExpression, args: make([]*expression, 3)}
	for i := range slice.args {
		if !p.sees(":", ",", "]") {
			slice.args[i] = p.comparison()
		}
		switch {
		case i < 2 && p.skip(":"):
		case i > 0:
			return slice
		case slice.args[0] == nil:
			p.unexpected(p.next())
		default:
			return slice.args[0]
		}
	}
	return slice
}

// items reads a list up to its closing bracket. A comma may follow the last item.
func (p *parser) items(closing string, item func() *expression) (items []*expression) {
	for p.fault == nil && !p.skip(closing) {
		items = append(items, item())
		if !p.skip(",") && !p.sees(closing) {
			p.unexpected(p.next())
		}
	}
	return items
}

func (p *parser) atom() *expression {
	t := p.next()
	e := &expression{place: t.place, text: t.text}
	switch {
	case t.kind == numberToken:
		number, err := strconv.ParseFloat(strings.NewReplacer("_", "", "−", "-").Replace(t.text), 64)
		e.number = number
		if err != nil {
			p.fail(t.place, "%s is too large for float64", t.text)
		}
	case t.kind == quotedToken:
		e.kind, e.text = quotedExpression, t.text[1:len(t.text)-1]
	case t.kind == nameToken && p.skip("("):
		p.call(e)
	case t.kind == nameToken:
		e.kind = nameExpression
	case t.text == "[":
		e.kind, e.args = listExpression, p.items("]", p.comparison)
	case t.text == "(":
		first := p.comparison()
		if p.skip(")") {
			return first
		}
		if !p.skip(",") {
			p.unexpected(p.next())
		}
		e.kind, e.args = tupleExpression, append([]*expression{first}, p.items(")", p.comparison)...)
	default:
		p.unexpected(t)
	}
	return e
}

// call reads the arguments of a function, of which only axis may be named.
func (p *parser) call(e *expression) {
	p.script.calls++
	e.kind, e.site = callExpression, p.script.calls
	args := p.items(")", func() *expression {
		if p.tokens[0].kind != nameToken || p.tokens[1].text != "=" {
			return p.comparison()
		}
		keyword := p.next()
		if keyword.text != "axis" || e.axis != nil {
			p.fail(keyword.place, "only axis can be given by name, and only once")
		}
		p.next()
		e.axis = p.comparison()
		return nil
	})
	e.args = slices.DeleteFunc(args, func(arg *expression) bool { return arg == nil })
}
