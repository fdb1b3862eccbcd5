package formula

import "fmt"

// An Error is a fault at a place in a formula.
type Error struct {
	Part         string // the key that holds the formula, such as update
	Line, Column int    // from 1
	Text         string // of the line
	Cause        string
	K            int // the iteration at which it arose, or 0
}

func (e *Error) Error() string {
	const reach = 60 // characters of the line that are shown on either side of the column
	line := []rune(e.Text)
	from, to := max(e.Column-1-reach, 0), min(e.Column+reach, len(line))
	return fmt.Sprintf("%s\n      %s\n      %*s", e.Brief(), string(line[min(from, to):to]), e.Column-from, "^")
}

// Brief is the message on one line, without the formula's text.
func (e *Error) Brief() string {
	if e.K > 0 {
		return fmt.Sprintf("line %d, column %d, at k = %d: %s", e.Line, e.Column, e.K, e.Cause)
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// A place is a position in a script.
type place struct {
	script       *Script
	line, column int
}

func (p place) fault(format string, args ...any) *Error {
	return &Error{
		Part: p.script.part, Line: p.line, Column: p.column, Text: p.script.lines[p.line-1], Cause: fmt.Sprintf(format, args...),
	}
}
