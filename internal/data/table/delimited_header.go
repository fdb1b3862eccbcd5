package table

import (
	"bytes"
	"slices"
	"strconv"
)

func (s *sample) line(at int) int { return 1 + bytes.Count(s.text[:at], newline) }

func (s *sample) indent(at int) int { return at - bytes.LastIndexByte(s.text[:at], '\n') - 1 }

// firstDataRow skips titles and the header. A faulty row counts as data, so that it is refused and not lost.
func (s *sample) firstDataRow() int {
	last := len(s.rows) - 1
	for !s.regular(s.rows[last]) {
		last--
	}
	headed := false
	for i, r := range s.rows[:last] {
		below := s.rows[i+1:]
		if s.looksLikeData(r) && (headed || !s.namesColumns(r, below)) {
			return i
		}
		wordsOnly := len(r.cells) == s.width && r.numbers() == 0
		if wordsOnly && (headed && s.misplaced(r, below) == 0 || s.recurs(r, below)) {
			return i
		}
		headed = len(r.cells) == s.width && r.filled() >= max(2, s.width-1)
	}
	return last
}

// misplaced counts a row's words that stand above numbers.
func (s *sample) misplaced(r row, below []row) (n int) {
	columns := s.columnKinds(below)
	for j, kind := range r.cells[:min(len(r.cells), s.width)] {
		if kind == textual && columns[j][numeric] > columns[j][textual] {
			n++
		}
	}
	return n
}

// recurs tells whether most of a row's words come again in their own columns, as categories do and names do not.
func (s *sample) recurs(r row, below []row) bool {
	if r.count[textual] == 0 {
		return false
	}
	cells, again := s.cells(r.start), map[int]bool{}
	for _, other := range below {
		if other.count[textual] == 0 || !s.regular(other) {
			continue
		}
		others := s.cells(other.start)
		if slices.Equal(cells, others) { // it may be the header again
			continue
		}
		for j := range min(len(cells), len(others)) {
			if r.cells[j] == textual && cells[j] == others[j] {
				again[j] = true
			}
		}
	}
	return 2*len(again) > r.count[textual]
}

// namesColumns tells a header or title that holds numbers, such as years or pandas' 0, 1, 2, from data.
func (s *sample) namesColumns(r row, below []row) bool {
	misplaced := s.misplaced(r, below)
	if misplaced == 0 {
		return s.countsColumns(r, below)
	}
	if s.recurs(r, below) {
		return false
	}
	headerFollows := below[0].count[textual] == s.width
	if headerFollows || r.count[textual] >= r.numbers() && (misplaced > 1 || r.filled() < s.width) {
		return true
	}
	var values []float64
	for j, cell := range s.cells(r.start) {
		if number, kind := s.interpret([]byte(cell)); kind == numeric {
			values = append(values, number)
		} else if j > 0 && j < len(r.cells)-1 {
			return false
		}
	}
	return len(values) > 1 && slices.IsSorted(values) && len(slices.Compact(values)) == r.numbers()
}

// What it takes for consecutive whole numbers to be names, and not data.
const (
	firstYear      = 1000 // the least that is taken for a year
	fewestOrdinals = 4    // of numbers such as 1, 2, 3, 4, since shorter runs come by chance
	fewestNumbered = 3    // beside other names, and in pandas' 0, 1, 2 above whole numbers
)

// countsColumns recognises names that are consecutive whole numbers: pandas' 0, 1, 2, …, years, or 1, 2, 3, 4, ….
func (s *sample) countsColumns(r row, below []row) bool {
	cells := s.cells(r.start)
	indexed := cells[0] == "" && below[0].cells[0] != empty
	if indexed {
		cells = cells[1:]
	}
	run := wholeRun(cells)
	n := len(run)
	consecutive := n > 0 && run[n-1]-run[0] == n-1
	switch {
	case !consecutive || n != r.numbers() || n+r.count[textual] != len(cells):
		return false
	case indexed && run[0] == 0:
		return true
	case n < len(cells) && (n < fewestNumbered || s.recurs(r, below)):
		return false
	}
	countsOn := true // the first column goes on counting from this row
	wholeBelow, fractionBelow := false, make([]bool, n)
	for i, other := range below {
		others := s.cells(other.start)
		anotherRun := run[0] > 0 && n >= fewestOrdinals && len(wholeRun(others)) == n
		if anotherRun || slices.Equal(others, cells) {
			return false
		}
		countsOn = countsOn && others[0] == strconv.Itoa(run[0]+i+1)
		for j, cell := range others[:min(n, len(others))] {
			wholeBelow = wholeBelow || isWhole(cell)
			fractionBelow[j] = fractionBelow[j] || other.cells[j] == numeric && !isWhole(cell)
		}
	}
	fromPandas := run[0] == 0 && (n >= fewestNumbered || !wholeBelow)
	years := run[0] >= firstYear && n > 1
	ordinals := n >= fewestOrdinals && !slices.Contains(fractionBelow, false)
	return !countsOn && (fromPandas || years || ordinals)
}

func isWhole(cell string) bool {
	_, err := strconv.Atoi(cell)
	return err == nil
}

// wholeRun returns, in rising order, the whole numbers that cells start with, if they rise or fall throughout.
func wholeRun(cells []string) (run []int) {
	for _, cell := range cells {
		n, err := strconv.Atoi(cell)
		if err != nil {
			break
		}
		run = append(run, n)
	}
	if len(run) > 1 && run[0] > run[1] {
		slices.Reverse(run)
	}
	if !slices.IsSorted(run) || len(slices.Compact(slices.Clone(run))) < len(run) {
		return nil
	}
	return run
}
