package starter

import (
	"context"
	"math"
	"regexp"
	"strings"

	"gonum.org/v1/gonum/stat"

	"richex/internal/data/dataset"
	"richex/internal/data/table"
	"richex/internal/system/parallel"
)

// A profile counts what one column holds, over the whole file.
type profile struct {
	table.Column
	rows, width              int // of the table
	numbers, words, booleans int // cells; booleans are among the words
	withDigits, withHash     int // words that have a digit, and that start with #

	distinctNumbers int // counted until it is past mostCategories
	distinctWords   int
	whole           bool // every number is
	unique          bool // no whole number comes twice
	counter         bool // the numbers count the rows, from 0 or 1
	constant        bool // the numbers are equal but for rounding

	firstWord  string
	firstPlace string // of that word
	gaps       []int  // the rows that have no number and no word
}

func (p *profile) filled() int { return p.numbers + p.words }

// varies tells whether the cells that are not missing differ.
func (p *profile) varies() bool {
	return p.numbers > 0 && !p.constant || p.distinctWords+min(p.numbers, 1) > 1
}

// profiles reads a source, and describes each column.
func profiles(ctx context.Context, src *table.Source, pool *parallel.Pool) ([]profile, error) {
	uses := map[int]table.Use{}
	for i, column := range src.Listed {
		if column.Opaque != "" {
			uses[i] = table.Skip
		} else if column.Categorical || column.Verbatim {
			uses[i] = table.AsCategory
		}
	}
	t, err := src.Read(ctx, table.Selection{Uses: uses, Mode: table.Mixed}, pool)
	if err != nil {
		return nil, err
	}
	all, values, j := make([]profile, src.Width), make([]float64, 0, t.Rows()), 0
	for i, column := range src.Listed {
		all[i] = profile{Column: column, rows: t.Rows(), width: src.Width}
		if column.Opaque == "" {
			all[i].countNumbers(all[i].countWords(t, j, values))
			j++
		}
	}
	return all, nil
}

// countWords goes through column j, and appends its numbers to a buffer.
func (p *profile) countWords(t *table.Table, j int, numbers []float64) []float64 {
	a, words := t.Dense(), t.Words[j].Words
	counts, missing := make([]int, len(words)), make([]bool, len(words))
	for code, word := range words {
		missing[code] = word == "" || !p.Verbatim && table.IsMissing(word)
	}
	for i := range a.Rows {
		v := a.Data[i*a.Cols+j]
		code, isWord := table.WordCode(v)
		switch {
		case !isWord:
			numbers = append(numbers, v)
			continue
		case missing[code]:
			p.gaps = append(p.gaps, i)
		case p.firstWord == "":
			p.firstWord, p.firstPlace = words[code], t.Where(i)
		}
		counts[code]++
	}
	for code, word := range words {
		// In a column without numbers, "None" and "-" are words like any other.
		if n := counts[code]; n > 0 && (!missing[code] || len(numbers) == 0 && table.CategoryOf(word, t.Words[j].Verbatim) != "") {
			p.countWord(word, n)
		}
	}
	return numbers
}

func (p *profile) countWord(word string, n int) {
	p.words, p.distinctWords = p.words+n, p.distinctWords+1
	if _, ok := table.Boolean(word); ok {
		p.booleans += n
	}
	if strings.ContainsAny(word, "0123456789") {
		p.withDigits += n
	}
	if word[0] == '#' {
		p.withHash += n
	}
}

func (p *profile) countNumbers(numbers []float64) {
	p.numbers = len(numbers)
	if p.numbers == 0 {
		return
	}
	p.whole, p.counter = true, p.numbers == p.rows && (numbers[0] == 0 || numbers[0] == 1)
	seen := map[float64]bool{}
	for i, v := range numbers {
		p.whole = p.whole && v == math.Trunc(v)
		p.counter = p.counter && v == numbers[0]+float64(i)
		if len(seen) <= mostCategories {
			seen[v] = true
			p.unique = len(seen) == i+1
		}
	}
	p.distinctNumbers, p.unique = len(seen), p.unique && p.whole
	mean, deviation := stat.PopMeanStdDev(numbers, nil)
	p.constant = len(seen) == 1 || dataset.IsRounding(deviation, mean, numbers, 1)
}

var (
	// These match the words of a name, as table.NameWords gives them.
	identifierName = regexp.MustCompile(`^(id|uuid|guid) |(^| )(id|ids|uuid|guid)$|` +
		`^(#|index|idx|row|row ?(names?|number|no|num)|unnamed|s no|sl no|serial no)$`)
	serialName = regexp.MustCompile(`id$|(^| )(no|nr|num|number|code|key|serial|index|idx|identifier)$`)
	plainWord  = regexp.MustCompile(`(ac|pa|\ba|b|gr|val|flu|liqu|sol|lip|hum|\bm|br)id$`) // acid, paid, grid, …
)

// isIdentifier goes by the name, or by a likely name over whole numbers that all differ.
func (p *profile) isIdentifier() bool {
	name := table.NameWords(p.Name)
	const fewestRows, fewestColumns = 20, 4 // in a smaller table a feature may be 1, 2, 3, … by design
	unnamed := name == "" || p.Name == "X"  // R's name for row names that it reads back
	return identifierName.MatchString(name) ||
		p.unique && serialName.MatchString(name) && !plainWord.MatchString(name) ||
		p.counter && p.Place == 0 && unnamed && p.rows >= fewestRows && p.width >= fewestColumns
}
