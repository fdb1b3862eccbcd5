package formula

import (
	"cmp"
	"regexp"
	"unicode/utf8"
)

type tokenKind int

const (
	symbolToken tokenKind = iota // an operator, a bracket, or any other character
	numberToken
	nameToken
	quotedToken
	endToken // of a statement
)

type token struct {
	place
	kind tokenKind
	text string
}

// nextToken has a group for a number, a name, a quoted text and a symbol. It matches nothing at a comment.
var nextToken = regexp.MustCompile(`^[\s\pZ]*(?:` +
	`((?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+−]?\d+)?)|` +
	`([\pL_][\pL\pN_]*)|` +
	`("[^"]*"|'[^']*')|` +
	`(\*\*|//|[-+*/<>=!]=|[^#\s\pZ]))`)

var groupKinds = [...]tokenKind{numberToken, nameToken, quotedToken, symbolToken}

// synonyms are other spellings of symbols, such as those pasted from a paper.
var synonyms = map[string]string{"**": "^", "−": "-", "·": "*", "×": "*"}

var bracketDepth = map[string]int{"(": 1, "[": 1, ")": -1, "]": -1}

// scan cuts a script into statements. As in Python, one goes on into the next line while a bracket is open.
func (s *Script) scan() (statements [][]token) {
	var tokens []token
	var end place
	depth := 0
	for i, rest := range s.lines {
		for column := 1; ; {
			match := nextToken.FindStringSubmatchIndex(rest)
			if match == nil {
				break
			}
			group := 0
			for match[2+2*group] < 0 {
				group++
			}
			from, to := match[2+2*group], match[1]
			text := cmp.Or(synonyms[rest[from:to]], rest[from:to])
			tokens = append(tokens, token{place{s, i + 1, column + utf8.RuneCountInString(rest[:from])}, groupKinds[group], text})
			depth += bracketDepth[text]
			column, rest = column+utf8.RuneCountInString(rest[:to]), rest[to:]
			end = place{s, i + 1, column}
		}
		if len(tokens) > 0 && (depth <= 0 || i == len(s.lines)-1) {
			statements = append(statements, append(tokens, token{end, endToken, ""}))
			tokens, depth = nil, 0
		}
	}
	return statements
}
