package refine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"richex/internal/numeric/kernel"
	"richex/internal/system/exit"
	"richex/internal/system/program"
)

// The knob's name, and the fields of a command.
const knobName, knobField, seedField = "h", "{h}", "{seed}"

// A point is what one run is given.
type point struct {
	h    float64
	seed int
}

// knobText writes a whole number without an exponent, so that a program can read it as an integer.
func knobText(h float64) string {
	if h >= 1 {
		return strconv.FormatFloat(h, 'f', -1, 64)
	}
	return strconv.FormatFloat(h, 'g', -1, 64)
}

// runOnce runs the command, and reads the numbers on its last line.
func runOnce(ctx context.Context, command []string, at point) ([]float64, error) {
	fields := strings.NewReplacer(knobField, knobText(at.h), seedField, strconv.Itoa(at.seed))
	var argv []string
	for _, argument := range command {
		argv = append(argv, fields.Replace(argument))
	}
	var output program.Tail
	var last lastLine
	err := program.Program{Argv: argv, Stdout: io.MultiWriter(&last, &output), Stderr: &output}.Run(ctx)
	if errors.Is(err, program.ErrCannotStart) {
		return nil, err
	}
	var numbers []float64
	if err == nil {
		numbers, err = parseNumbers(last.String())
	}
	if err != nil {
		shown := cmp.Or(output.String(), "(nothing)")
		return nil, exit.Failure(fmt.Errorf("the run %q failed: %w. It printed:\n%s", argv, err, shown))
	}
	return numbers, nil
}

// parseNumbers reads numbers between spaces, commas or semicolons, as a list or a tuple is printed too.
func parseNumbers(line string) (numbers []float64, err error) {
	for _, brackets := range []string{"[]", "()"} {
		if strings.HasPrefix(line, brackets[:1]) && strings.HasSuffix(line, brackets[1:]) {
			line = line[1 : len(line)-1]
		}
	}
	separates := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }
	for _, field := range strings.FieldsFunc(line, separates) {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil || !kernel.Finite(v) {
			return nil, fmt.Errorf("its last line must hold finite numbers alone, but has %.40q", field)
		}
		numbers = append(numbers, v)
	}
	if numbers == nil {
		return nil, errors.New("it printed no number on standard output")
	}
	return numbers, nil
}

// longestLine is the most bytes that a program may print on one line.
const longestLine = 64 << 20

// A lastLine keeps the last line written to it that is not blank.
type lastLine struct{ ended, open []byte }

func (l *lastLine) Write(text []byte) (int, error) {
	for rest := text; ; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			l.open = append(l.open, rest...)
			break
		}
		l.open = append(l.open, rest[:end]...)
		l.endLine()
		rest = rest[end+1:]
	}
	if len(l.open) > longestLine {
		return 0, fmt.Errorf("a line is longer than %d MiB", longestLine>>20)
	}
	return len(text), nil
}

func (l *lastLine) endLine() {
	if line := bytes.TrimSpace(l.open); len(line) > 0 {
		l.ended = append(l.ended[:0], line...)
	}
	l.open = l.open[:0]
}

func (l *lastLine) String() string {
	return cmp.Or(string(bytes.TrimSpace(l.open)), string(l.ended))
}
