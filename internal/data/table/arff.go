package table

import (
	"bytes"
	"errors"
	"strings"
)

// openARFF reads Weka's header: one @attribute line for each column, and then @data.
func (s *Source) openARFF() error {
	for {
		line, err := s.takeLine()
		if err != nil {
			return err
		}
		keyword, rest, _ := nextARFFValue(line)
		switch strings.ToLower(string(keyword)) {
		case "@attribute":
			if err := s.addAttribute(rest); err != nil {
				return atLine(s.line-1, "%w", err)
			}
		case "@data":
			if s.Width == 0 {
				return atLine(s.line-1, "no @attribute comes before @data")
			}
			s.dialect = dialect{',', '.'}
			s.read = layout{file: s.File, cells: s.Width, rewrite: rewriteARFF}.read
			return nil
		}
		if len(line) == 0 {
			return errors.New("the ARFF file has no @data line; save or copy it again")
		}
	}
}

func (s *Source) addAttribute(declaration []byte) error {
	name, rest, _ := nextARFFValue(declaration)
	kind, _, _ := nextARFFValue(rest)
	c := Column{Place: s.Width, Name: Text(name), Categorical: bytes.HasPrefix(bytes.TrimSpace(rest), []byte("{"))}
	switch kind := strings.ToLower(string(kind)); {
	case c.Categorical || kind == "string":
		c.Verbatim, c.anyWords = true, true
	case kind == "date":
		c.Opaque = kind
	case !strings.HasPrefix(kind, "numeric") && !strings.HasPrefix(kind, "real") && !strings.HasPrefix(kind, "integer"):
		return errors.New("the attribute must be numeric, string, date or a list of values in { }")
	}
	s.Listed, s.Width = append(s.Listed, c), s.Width+1
	return checkColumns(s.Width)
}

// nextARFFValue takes a value off the start of text. It ends at a blank, a comma or a brace, unless it is quoted.
// There is none at the end of the line or at a comment.
func nextARFFValue(text []byte) (value, rest []byte, found bool) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] == '%' {
		return nil, nil, false
	}
	quote := text[0]
	if quote != '\'' && quote != '"' {
		end := bytes.IndexAny(text, " \t,{")
		if end < 0 {
			end = len(text)
		}
		return text[:end], text[end:], true
	}
	i := 1
	for ; i < len(text) && text[i] != quote; i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		value = append(value, text[i])
	}
	return value, text[min(i+1, len(text)):], true
}

// rewriteARFF writes a line of data as CSV. Values may be quoted either way, and are separated by commas or blanks.
// A bare ? is missing, and becomes an empty cell.
func rewriteARFF(dst, line []byte) ([]byte, error) {
	if !bytes.ContainsAny(line, "'\"%{# \t?") {
		return append(dst, line...), nil
	}
	for first := true; ; first = false {
		line = bytes.TrimSpace(line)
		value, rest, found := nextARFFValue(line)
		switch {
		case !found:
			return append(dst, '\n'), nil
		case line[0] == '{' && first:
			return nil, errors.New("the rows are sparse ARFF, which richex does not read; convert the file with Weka: " +
				"java weka.core.converters.LibSVMSaver -i data.arff -o data.libsvm")
		case line[0] == '{':
			return nil, errors.New("the row ends in an instance weight, and richex weighs all rows alike; " +
				"remove the weights in { }")
		case !first:
			dst = append(dst, ',')
		}
		if _, n := Number(value, '.'); n == len(value) {
			dst = append(dst, value...)
		} else if line[0] == '?' && len(value) == 1 {
			dst = append(dst, `""`...)
		} else {
			dst = appendQuoted(dst, string(value))
		}
		line = bytes.TrimPrefix(bytes.TrimSpace(rest), []byte{','})
	}
}

var cellEscapes = strings.NewReplacer(`"`, `""`, "\n", " ", "\r", " ")

// appendQuoted appends text as a cell of CSV, on one line.
func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	dst = append(dst, cellEscapes.Replace(text)...)
	return append(dst, '"')
}
