package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"richex/internal/numeric/matrix"
)

// A layout says how the rows of a table of text are written, beside the source's dialect.
type layout struct {
	file       *File
	cells      int    // that a row must have
	ragged     bool   // a row may leave off its empty last cells
	fullWidth  int    // the cells of most rows, with the empty ones at their ends
	headerLine []byte // skipped where it comes again

	// rewrite, if set, appends a line to dst in the dialect.
	rewrite func(dst, line []byte) ([]byte, error)
}

// A parser reads the rows of a table of text.
type parser struct {
	layout
	*converter
	mark     byte         // for plain numbers
	hashRows bool         // a line such as "#1004,0.5" is a row, since the first column need not hold numbers
	words    sync.RWMutex // guards the dictionaries
}

// A part is the rows of one piece.
type part struct {
	findings
	data, target []float64
	lines        []int
	rows         int
	remarks      map[remark][]int // the lines of each
	rewritten    []byte           // the piece, after layout.rewrite
}

// A remark tells the user of some kind of lines. It is a format, which takes their number and their place.
type remark string

const (
	commentedRow   remark = "Skipped %s with # in front (%s); to keep such rows, remove the #."
	hashRow        remark = `Read %s with # in front as data (%s); a comment starts with "# ".`
	repeatedHeader remark = "Skipped %s where the header comes again (%s)."
	totalRow       remark = "Left out %s of totals or averages (%s)."
	cutOffRow      remark = "Left out %s at the end, which is incomplete (%s)."
)

func (n *Notes) addRemark(r remark, lines []int) {
	place := fmt.Sprint("line ", lines[0])
	if len(lines) > 1 {
		place = "the first is " + place
	}
	n.Addf(string(r), Count(len(lines), "line"), place)
}

func newParser(l layout, r *request) (*parser, error) {
	c, err := newConverter(r, l.cells)
	if err != nil {
		return nil, err
	}
	p := &parser{layout: l, converter: c, mark: '.', hashRows: c.roles[0] != number}
	if d := r.source.dialect; d.mark == ',' && d.separator != ',' {
		p.mark = ','
	} else if d.mark == ',' {
		p.mark = 0 // the comma also separates cells, so only whole numbers can be unquoted
	}
	if r.Mode == Log {
		p.hashRows = r.source.Listed[0].mostlyWords
	}
	return p, nil
}

// wordBytes is about the memory that a word takes in a dictionary, beside its text.
const wordBytes = 80

// read fills the request's table with the rest of the file.
func (l layout) read(ctx context.Context, r *request) error {
	p, err := newParser(l, r)
	if err != nil {
		return err
	}
	t, a := r.table, &matrix.Dense{Cols: r.width}
	t.Matrix = a
	remarks := map[remark][]int{}
	err = scan(ctx, l.file, r.pool, p.parse, func(part *part, b Budget) error {
		if err := p.keepWords(part); err != nil {
			return err
		}
		bytes := 8*(len(a.Data)+len(part.data)+len(t.Target)+len(t.lines)) + wordBytes*len(t.Labels.Words)
		for j := range t.Words {
			bytes += wordBytes * len(t.Words[j].Words)
		}
		if err := b.Fits(bytes); err != nil {
			return err
		}
		a.Data, t.Target = appendReserving(b, a.Data, part.data), appendReserving(b, t.Target, part.target)
		t.lines = appendReserving(b, t.lines, part.lines)
		a.Rows += part.rows
		for r, lines := range part.remarks {
			remarks[r] = append(remarks[r], lines...)
		}
		p.gather(&part.findings)
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range slices.Sorted(maps.Keys(remarks)) {
		t.Notes.addRemark(r, remarks[r])
	}
	if r.source.Format == Delimited {
		t.dropSums()
	}
	return p.noteSigns()
}

// keepWords adds a part's new words to the dictionaries, while other parts are being parsed.
func (p *parser) keepWords(part *part) error {
	if len(part.newWords) == 0 {
		return nil
	}
	p.words.Lock()
	defer p.words.Unlock()
	rows := &Table{Matrix: &matrix.Dense{Rows: part.rows, Cols: p.width, Data: part.data}, Target: part.target}
	return p.addWords(&part.findings, rows)
}

// parse reads the rows of a piece into out, whose memory it reuses.
func (p *parser) parse(out *part, piece Piece) error {
	*out = part{
		findings: findings{newWords: out.newWords[:0], signs: map[signedColumn]int{}}, remarks: map[remark][]int{},
		data: out.data[:0], target: out.target[:0], lines: out.lines[:0], rewritten: out.rewritten[:0],
	}
	if p.rewrite != nil {
		err := piece.eachLine(func(line []byte) (err error) {
			out.rewritten, err = p.rewrite(out.rewritten, line)
			return err
		})
		if err != nil {
			return err
		}
		piece.Text = out.rewritten
	}
	p.words.RLock()
	defer p.words.RUnlock()
	totals := p.totalRows(piece)
	c := &cursor{dialect: p.source.dialect, text: piece.Text}
	line, counted := piece.Line, 0
	lineAt := func(position int) int { // positions never fall, so no text is counted twice
		line, counted = line+bytes.Count(c.text[counted:position], newline), position
		return line
	}
	for c.at < len(c.text) {
		c.skipBlanks()
		start, rows := c.at, out.rows
		var err error
		r, isAside := p.aside(c)
		switch {
		case totals[start]:
			r, c.inRow = totalRow, true
			c.skipRow()
		case isAside:
			c.skipLine()
		default:
			err = p.row(out, c, piece.last)
		}
		if errors.Is(err, errCutOff) {
			r = cutOffRow
		} else if err != nil {
			return atLine(lineAt(start), "%w", err)
		}
		if r != "" {
			out.remarks[r] = append(out.remarks[r], lineAt(start))
		}
		if out.rows > rows && p.Mode.keepsWords() {
			out.lines = append(out.lines, lineAt(start))
		}
	}
	return nil
}

// errCutOff marks the last row of a log that is still being written.
var errCutOff = errors.New("the row is cut off")

// row reads the row at the cursor, and settles what an empty or short one means.
func (p *parser) row(out *part, c *cursor, lastPiece bool) (err error) {
	start, words := c.at, len(out.newWords)
	cells := 0
	if !isDigit(c.text[start]) && c.atEmptyRow() {
		hasCells := c.text[c.at] != '\n' // pandas writes a missing term as "" or as commas
		c.skipLine()
		isRow := hasCells && (p.Mode == Log || p.source.Format != Delimited)
		if !isRow {
			return nil
		}
	} else if cells, err = p.convertCells(out, c); err != nil {
		return err
	}
	if 0 < cells && cells < p.cells && !p.ragged {
		switch {
		case p.Mode == Log && lastPiece && len(bytes.TrimSpace(c.text[c.at:])) == 0:
			out.data, out.newWords = out.data[:out.rows*p.width], out.newWords[:words]
			return errCutOff
		case p.Mode != Log || cells == 1 || slices.ContainsFunc(c.cellsAt(start)[1:], isNumber):
			// With a number in it, there is no telling which cell the row lacks.
			return fmt.Errorf("the row has only %d of the table's %d cells; complete it or remove it", cells, p.cells)
		}
	}
	for place := cells; place < p.cells; place++ { // the cells that the row lacks are empty
		if !p.roles[place].isRead() {
			continue
		}
		value, err := p.convert(&out.findings, nil, out.rows, place)
		if err != nil {
			return err
		}
		if p.columns[place] == Apart {
			out.target = append(out.target, value)
		} else {
			out.data = append(out.data, value)
		}
	}
	out.rows++
	return nil
}

// convertCells converts the cells of a row, and counts them.
func (p *parser) convertCells(out *part, c *cursor) (place int, err error) {
	data, targetPlace := out.data, p.table.target.Place
	for c.inRow = true; c.inRow; place++ {
		role := unused
		if place < len(p.roles) {
			role = p.roles[place]
		}
		value, plain := 0.0, false
		if role.takesNumbers() {
			value, plain = c.number(p.mark)
		}
		if !plain {
			cell := c.cell()
			if role == unused && len(cell) > 0 {
				return 0, fmt.Errorf("cell %d holds %.40q, outside the table's columns; "+
					"remove it, or quote the cell that holds a separator", place+1, cell)
			}
			if !role.isRead() {
				continue
			}
			if value, err = p.convert(&out.findings, cell, out.rows, place); err != nil {
				return 0, err
			}
		}
		if place == targetPlace {
			out.target = append(out.target, value)
		} else {
			data = append(data, value)
		}
	}
	out.data = data
	return place, nil
}
