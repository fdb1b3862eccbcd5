package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"

	"richex/internal/numeric/matrix"
)

// A label may be a list of classes, but a table's row with a date and a time is not a label and a pair.
var (
	labelShape = regexp.MustCompile(`^([^,;|]*|[\d,]*)$`)
	pairShape  = regexp.MustCompile(`^(-?[\d.]*|qid):[^:,;|]*$`)
)

// isLIBSVM tells whether at least half of what follows the first lines' labels looks like index:value.
func isLIBSVM(head []byte) bool {
	const (
		enough       = 1000 // words to judge by
		longestLabel = 100  // bytes. A longer one would be matched again for each word of its line
	)
	pairs, others := 0, 0
	for line := range bytes.Lines(head) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		var label []byte
		for word := range bytes.FieldsSeq(line) {
			switch {
			case label == nil:
				label = word
				if _, n := Number(word, '.'); n < len(word) && len(word) == len(bytes.TrimSpace(line)) {
					others++ // a table's row, without spaces
				}
			case len(label) < longestLabel && pairShape.Match(word) && labelShape.Match(label):
				pairs++
			default:
				others++
			}
			if pairs+others == enough {
				return pairs >= others
			}
		}
	}
	return pairs > 0 && pairs >= others
}

// sparseRows is some rows of a LIBSVM file, with its indices as written.
type sparseRows struct {
	ends    []int // of each row, in columns and values
	columns []int32
	values  []float64
	target  []float64
	words   [][]byte // where labels are words, one a row
	width   int      // the largest index, plus 1
}

// A libsvmParser reads lines of "label qid:n index:value … # comment".
type libsvmParser struct {
	*request
	wordLabels bool
}

// readLIBSVM gives each index the column of that number. The caller settles whether they count from 0 or from 1.
func readLIBSVM(ctx context.Context, r *request) error {
	parser := libsvmParser{r, (r.use == AsLabel || r.use == AsClass) && labelsAreWords(r.source.head)}
	t, a := r.table, &matrix.Sparse{Starts: []int{0}}
	t.Matrix = a
	return scan(ctx, r.source.File, r.pool, parser.parse, func(p *sparseRows, b Budget) error {
		a.Rows += len(p.ends)
		a.Cols = max(a.Cols, p.width)
		entries := len(a.Values) + len(p.values)
		if err := b.Fits(12*entries + 16*a.Rows); err != nil { // an index and a value; a start and a target
			return err
		}
		for i := range p.ends {
			p.ends[i] += len(a.Values)
		}
		for i, word := range p.words {
			p.target[i] = t.Labels.add(word, false)
		}
		if matrix.DenseIsSmaller(a.Rows, a.Cols, entries) { // leave room to spread the values in place
			a.Values = reserve(b, a.Values, a.Rows*a.Cols)
		}
		a.Starts = appendReserving(b, a.Starts, p.ends)
		a.Columns = appendReserving(b, a.Columns, p.columns)
		a.Values = appendReserving(b, a.Values, p.values)
		t.Target = appendReserving(b, t.Target, p.target)
		return nil
	})
}

// labelsAreWords tells whether most lines start with a word, such as M or R, and not with a number.
func labelsAreWords(head []byte) bool {
	balance := 0
	for line := range bytes.Lines(head) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			if _, n := Number(line, '.'); n > 0 {
				balance--
			} else {
				balance++
			}
		}
	}
	return balance > 0
}

func (p libsvmParser) parse(out *sparseRows, piece Piece) error {
	*out = sparseRows{
		ends: out.ends[:0], columns: out.columns[:0], values: out.values[:0],
		target: out.target[:0], words: out.words[:0],
	}
	return piece.eachLine(func(line []byte) error { return p.row(out, skipBlanks(line)) })
}

func endsRow(b byte) bool  { return b == '\n' || b == '#' }
func endsWord(b byte) bool { return isBlank(b) || endsRow(b) }

// skipBlanks and firstWord rely on the "\n" that ends each line.
func skipBlanks(line []byte) []byte {
	for isBlank(line[0]) {
		line = line[1:]
	}
	return line
}

func firstWord(line []byte) []byte { return line[:slices.IndexFunc(line, endsWord)] }

// row appends a line's label and entries. It is one function because it runs for every entry of the file.
func (p libsvmParser) row(out *sparseRows, line []byte) error {
	if endsRow(line[0]) {
		return nil
	}
	word := firstWord(line)
	label, n := Number(word, '.')
	switch {
	case p.use == Skip: // a row may have any label, or none
		label = 0
		if bytes.IndexByte(word, ':') >= 0 {
			word = nil
		}
	case bytes.IndexByte(word, ':') >= 0:
		return fmt.Errorf("the row starts with %.40q and has no label; put one label before the features", word)
	case bytes.IndexByte(word, ',') >= 0:
		return fmt.Errorf("the row has several labels, %.40q; keep one label a row", word)
	case n < len(word) && !p.wordLabels:
		if err := p.gap("the label", word); err != nil {
			return err
		}
		label = math.NaN()
	}
	columns, values, first := out.columns, out.values, len(out.columns)
	sorted, previous := true, -1
	for line = skipBlanks(line[len(word):]); !endsRow(line[0]); line = skipBlanks(line) {
		index, i := 0, 0
		for ; isDigit(line[i]) && index <= MaxFeatures; i++ {
			index = 10*index + int(line[i]-'0')
		}
		if i == 0 || line[i] != ':' || index > MaxFeatures {
			if !bytes.HasPrefix(line, []byte("qid:")) {
				return badPair(firstWord(line), index)
			}
			line = line[len(firstWord(line)):]
			continue
		}
		line = skipBlanks(line[i+1:]) // fixed-width output pads the value
		value, n := Number(line, '.')
		if n == 0 || !endsWord(line[n]) {
			if err := p.gap(fmt.Sprintf("the value of feature %d", index), firstWord(line)); err != nil {
				return err
			}
			value, n = math.NaN(), len(firstWord(line))
		}
		line = line[n:]
		columns, values = append(columns, int32(index)), append(values, value)
		sorted, previous = sorted && index > previous, index
	}
	if !sorted {
		sortEntries(columns[first:], values[first:])
		for k := first + 1; k < len(columns); k++ {
			if columns[k] == columns[k-1] {
				return fmt.Errorf("the index %d appears twice; keep one value for it", columns[k])
			}
		}
	}
	if len(columns) > first {
		out.width = max(out.width, int(columns[len(columns)-1])+1)
	}
	if p.wordLabels {
		out.words = append(out.words, word)
	}
	out.columns, out.values = columns, values
	out.ends, out.target = append(out.ends, len(values)), append(out.target, label)
	return nil
}

func badPair(word []byte, index int) error {
	if index > MaxFeatures {
		return fmt.Errorf("the index in %.40q is past the limit of %d (2^27) features; "+
			"number the features from 1 without gaps", word, MaxFeatures)
	}
	return fmt.Errorf("%.40q is not index:value with a whole index from 0 up; "+
		"correct it, or start a comment with #", word)
}

// gap takes a word in place of a number. It is a fault, unless it is a missing value and those are allowed.
func (p libsvmParser) gap(what string, word []byte) error {
	switch {
	case len(word) == 0 || !IsMissing(string(word)):
		return fmt.Errorf("%s is %.40q, which is not a finite number; correct it or remove the row", what, word)
	case p.Mode == Strict:
		return fmt.Errorf("%s is %.40q, %w", what, word, ErrMissing)
	}
	return nil
}

// sortEntries puts a row's entries in the order of their columns.
func sortEntries(columns []int32, values []float64) {
	type entry struct {
		column int32
		value  float64
	}
	entries := make([]entry, len(columns))
	for k := range entries {
		entries[k] = entry{columns[k], values[k]}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.column, b.column) })
	for k, e := range entries {
		columns[k], values[k] = e.column, e.value
	}
}
