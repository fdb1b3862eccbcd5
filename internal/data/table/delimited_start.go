package table

import (
	"slices"
	"strconv"
)

// This file finds the row at which the data starts. delimited_header.go then reads the names above it.

// firstDataRow returns the index of the first row below the titles and the header. A faulty row counts as data, so that it is refused and not lost.
func (s *sample) firstDataRow() int {
	last := len(s.rows) - 1 // the last regular row is data, whatever it holds
	for !s.regular(s.rows[last]) {
		last--
	}
	headed := false // the row above is full enough to be the header
	for i, r := range s.rows[:last] {
		below := s.rows[i+1:]
		if s.looksLikeData(r) && (headed || !s.namesColumns(r, below)) {
			return i
		}
		wordsOnly := len(r.cells) == s.width && r.numbers() == 0
		// A row of words is data if it stands between a header and columns of words, or if its words are categories.
		if wordsOnly && (headed && s.wordsAboveNumbers(r, below) == 0 || s.recurs(r, below)) {
			return i
		}
		headed = len(r.cells) == s.width && r.filled() >= max(2, s.width-1)
	}
	return last
}

// wordsAboveNumbers counts a row's words that stand above numbers.
func (s *sample) wordsAboveNumbers(r row, below []row) (n int) {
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

// namesColumns reports whether a row that holds numbers, such as years or pandas' 0, 1, 2, is a header or a title and not data.
func (s *sample) namesColumns(r row, below []row) bool {
	words := s.wordsAboveNumbers(r, below)
	if words == 0 {
		return s.numbersColumns(r, below)
	}
	if s.recurs(r, below) {
		return false
	}
	headerFollows := below[0].count[textual] == s.width
	moreThanATypo := words > 1 || r.filled() < s.width // one word in a full row may be a faulty cell
	if headerFollows || r.count[textual] >= r.numbers() && moreThanATypo {
		return true
	}
	// What is left is a name at either end of rising numbers, as in "country, 1990, 2000".
	var values []float64
	for j, cell := range s.cells(r.start) {
		if number, kind := s.interpret([]byte(cell)); kind == numeric {
			values = append(values, number)
		} else if j > 0 && j < len(r.cells)-1 {
			return false
		}
	}
	return len(values) > 1 && slices.IsSorted(values) && len(slices.Compact(values)) == r.numbers() // strictly rising
}

// What it takes for consecutive whole numbers to be names, and not data.
const (
	firstYear      = 1000 // the least that is taken for a year
	fewestOrdinals = 4    // of numbers such as 1, 2, 3, 4, since shorter runs come by chance
	fewestNumbered = 3    // beside other names, and in pandas' 0, 1, 2 above whole numbers
)

// numbersColumns recognises names that are consecutive whole numbers: pandas' 0, 1, 2, …, years, or 1, 2, 3, 4, ….
// Words may follow them, as in "0, 1, 2, target".
func (s *sample) numbersColumns(r row, below []row) bool {
	cells := s.cells(r.start)
	indexed := cells[0] == "" && below[0].cells[0] != empty // the first column holds row names
	if indexed {
		cells = cells[1:]
	}
	run := wholeRun(cells)
	n := len(run)
	consecutive := n > 0 && run[n-1]-run[0] == n-1
	restAreWords := n == r.numbers() && n+r.count[textual] == len(cells)
	switch hasWords := n < len(cells); {
	case !consecutive || !restAreWords:
		return false
	case indexed && run[0] == 0:
		return true
	case hasWords && (n < fewestNumbered || s.recurs(r, below)):
		return false
	}

	// The row is data if another is like it, or if it only begins a counter in the first column.
	beginsCounter := true
	wholeBelow, fractionBelow := false, make([]bool, n) // anywhere under the run, and under each of its numbers
	for i, other := range below {
		others := s.cells(other.start)
		anotherRun := run[0] > 0 && n >= fewestOrdinals && len(wholeRun(others)) == n
		if anotherRun || slices.Equal(others, cells) {
			return false
		}
		beginsCounter = beginsCounter && others[0] == strconv.Itoa(run[0]+i+1)
		for j, cell := range others[:min(n, len(others))] {
			wholeBelow = wholeBelow || isWhole(cell)
			fractionBelow[j] = fractionBelow[j] || other.cells[j] == numeric && !isWhole(cell)
		}
	}
	fromPandas := run[0] == 0 && (n >= fewestNumbered || !wholeBelow)
	years := run[0] >= firstYear && n > 1
	ordinals := n >= fewestOrdinals && !slices.Contains(fractionBelow, false) // each of their columns has a fraction
	return !beginsCounter && (fromPandas || years || ordinals)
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
