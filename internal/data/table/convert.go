package table

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A role is what becomes of the cells at one place in the rows.
type role uint8

const (
	unused role = iota // must be empty
	skipped
	category // any cell is a word
	label    // any cell but a missing one is a word
	number
	mixed // a number, or else a word
)

// The tests below compare in the order of the constants, since they run for every cell.

func (r role) isRead() bool       { return r > skipped }
func (r role) takesNumbers() bool { return r >= number }

// A converter turns the cells of a source that lists its columns into a table's values.
type converter struct {
	*request
	roles   []role  // by place
	columns []int32 // by place: the column in the table, or Apart for the target
	signs   map[signedColumn]int
}

// findings are what converting some cells has met.
type findings struct {
	newWords []newWord
	signs    map[signedColumn]int // how many cells have each
}

// A newWord is a cell that its column's dictionary did not have. Workers only read the dictionaries,
// and the new words are added afterwards in the file's order, so that their numbers do not depend on the workers.
type newWord struct {
	row, place int
	cell       []byte
}

// A signedColumn is a column together with a currency or percent sign that some of its nonzero cells have.
type signedColumn struct {
	place int
	sign  string // "" for true and false
}

// newConverter takes the number of cells in a row.
func newConverter(r *request, cells int) (*converter, error) {
	c := &converter{request: r, roles: make([]role, cells), columns: make([]int32, cells), signs: map[signedColumn]int{}}
	for i, column := range r.source.Listed {
		role, j := roleOf(column, r.Uses[i], r.Mode), r.table.position(i)
		c.roles[column.Place], c.columns[column.Place] = role, int32(j)
		if role != skipped && column.Opaque != "" {
			return nil, fmt.Errorf("%v has the type %s, which is %w", column, column.Opaque, ErrUnusable)
		}
		if role != skipped && role != number {
			r.dictionary(j).Verbatim = column.Verbatim
		}
	}
	return c, nil
}

func roleOf(column Column, use Use, mode Mode) role {
	switch {
	case use == Skip:
		return skipped
	case use == AsCategory:
		return category
	case use == AsClass, use == AsLabel && column.anyWords:
		return label
	case mode.keepsWords():
		return mixed
	}
	return number
}

// dictionary holds the words of the table's column j, or with Apart of its target.
func (r *request) dictionary(j int) *Dictionary {
	if j == Apart {
		return &r.table.Labels
	}
	if r.table.Words == nil {
		r.table.Words = make([]Dictionary, r.width)
	}
	return &r.table.Words[j]
}

// convert reads any cell but a plain number in a column of numbers, which callers read themselves.
// A new word gets the value 0, until addWords gives it its own.
// Where a number is asked for, text of any format is read as in a delimited file.
func (c *converter) convert(found *findings, cell []byte, row, place int) (float64, error) {
	role, j := c.roles[place], int(c.columns[place])
	if role != number {
		if value, known := c.dictionary(j).values[string(cell)]; known {
			return value, nil
		}
	}
	var value float64
	kind := textual
	if role.takesNumbers() {
		value, kind = c.source.dialect.interpret(cell)
	} else if role == label && CategoryOf(string(bytes.TrimSpace(cell)), c.table.Labels.Verbatim) == "" {
		kind = missing
	}
	switch {
	case kind == numeric:
		if sign, _ := splitAmount(cell); sign != nil && value != 0 {
			found.signs[signedColumn{place, string(sign)}]++
		}
		return value, nil
	case role == mixed || role != number && kind == textual:
		found.newWords = append(found.newWords, newWord{row, place, cell})
		return 0, nil
	case (kind == empty || kind == missing) && c.Mode != Strict:
		return math.NaN(), nil
	case j == Apart:
		return 0, fmt.Errorf("%w, %v, holds %.40q, which is %w", ErrTarget, c.table.target, cell, kind.fault())
	}
	if value, ok := Boolean(string(cell)); ok {
		found.signs[signedColumn{place, ""}]++
		return value, nil
	}
	return 0, fmt.Errorf("%v holds %.40q, which is %w", c.table.Column(j), cell, kind.fault())
}

// addWords adds the new words to the dictionaries, and stores their values in the rows that they came from.
func (c *converter) addWords(found *findings, rows *Table) error {
	for _, w := range found.newWords {
		j := int(c.columns[w.place])
		values, stride := rows.values(j)
		values[w.row*stride] = c.dictionary(j).add(w.cell, c.Mode.keepsWords())
		if !c.Mode.keepsWords() && j != Apart && len(c.dictionary(j).Words) > MaxCategories {
			return fmt.Errorf("%v is past the limit of %d categories, and so %w",
				c.table.Column(j), MaxCategories, ErrUnusable)
		}
	}
	found.newWords = found.newWords[:0]
	return nil
}

// gather adds the findings of some cells to the whole file's.
func (c *converter) gather(found *findings) {
	for key, count := range found.signs {
		c.signs[key] += count
	}
}

// noteSigns names the columns of booleans and of amounts, and refuses one whose amounts are in different units.
// Mixed mode only surveys, so it leaves that to a later reading.
func (c *converter) noteSigns() error {
	if c.Mode == Mixed {
		return nil
	}
	var booleans, amounts []Column
	signOf := map[int]string{}
	byPlace := func(a, b signedColumn) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.sign, b.sign)) }
	for _, key := range slices.SortedFunc(maps.Keys(c.signs), byPlace) {
		j := int(c.columns[key.place])
		switch column := c.table.Column(j); {
		case key.sign == "":
			booleans = append(booleans, column)
		case signOf[j] != "":
			return fmt.Errorf("%v holds amounts in both %s and %s, which are %w; convert them to one unit",
				column, signOf[j], key.sign, ErrUnusable)
		case key.sign == "%" && c.signs[key] < c.table.countNonzero(j):
			return fmt.Errorf("%v holds numbers with and without %%, which are %w together; write them all one way",
				column, ErrUnusable)
		default:
			signOf[j] = key.sign
			amounts = append(amounts, column)
		}
	}
	if booleans != nil {
		c.table.Notes.Addf("True is 1 and false is 0 in %s.", Names(booleans))
	}
	if amounts != nil {
		c.table.Notes.Addf("Amounts are read without their currency or percent sign in %s.", Names(amounts))
	}
	return nil
}

func (t *Table) countNonzero(j int) (n int) {
	values, stride := t.values(j)
	for i := range t.Rows() {
		if math.Abs(values[i*stride]) > 0 {
			n++
		}
	}
	return n
}
