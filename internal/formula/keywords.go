package formula

const (
	noBranches  = "write where(c, a, b), which is a where c holds and b elsewhere"
	noLoops     = "work on whole arrays, as in sum(x^2) or A@x; richex itself repeats the update for k = 1, 2, …"
	noFunctions = "write the expression where it is used, or give its value a name on a line of its own"
	noImports   = "call a function by its name alone, as in exp(x) or sum(x)"
)

// insteadOfKeyword says what to write for the keywords of Python. They are not reserved, as lambda is a common name
// for a weight, so this advice is given only for a line that has a fault.
var insteadOfKeyword = map[string]string{
	"if": noBranches, "elif": noBranches, "else": noBranches,
	"for": noLoops, "while": noLoops, "break": noLoops, "continue": noLoops,
	"def": noFunctions, "lambda": noFunctions,
	"import": noImports, "from": noImports,
	"return": "an objective's value is its last line, and an update assigns x",
	"and":    "multiply the conditions, as in (a > 0)*(b > 0)",
	"or":     "join the conditions with max, as in max(a > 0, b > 0)",
	"not":    "subtract the condition from 1, as in 1 - (a > 0)",
}

func keywordFault(at place, keyword string) *Error {
	return at.fault("a formula has no `%s`; %s", keyword, insteadOfKeyword[keyword])
}

// blameKeyword moves the fault of a statement that does not parse to its first keyword, if it has one.
func blameKeyword(fault *Error, tokens []token) *Error {
	for i, t := range tokens {
		isWeight := t.text == "lambda" && tokens[i+1].kind != nameToken // a function's lambda has an argument after it
		if insteadOfKeyword[t.text] != "" && !isWeight {
			return keywordFault(t.place, t.text)
		}
	}
	return fault
}
