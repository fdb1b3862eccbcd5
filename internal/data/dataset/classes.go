package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"richex/internal/config"
	"richex/internal/data/table"
)

// A class is a label.
type class struct {
	name     string
	isNumber bool
	number   float64
}

// classOf takes "+1" and "1.0" for the class 1, unless the word is verbatim or has more digits than a float64.
func classOf(word string, verbatim bool) class {
	number, isNumber := table.Value(word)
	if isNumber && !verbatim && math.Abs(number) < 1<<53 {
		return numberClass(number)
	}
	return class{word, isNumber, number}
}

func numberClass(number float64) class {
	number += 0 // −0 + 0 is 0
	return class{config.FormatNumber(number), true, number}
}

// numbersFirst orders numbers by value, and puts words after them.
func numbersFirst(a, b class) int {
	switch {
	case a.isNumber == b.isNumber:
		return cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.name, b.name))
	case a.isNumber:
		return -1
	}
	return 1
}

// signsInOrder makes minus sort before plus, as it does not in Unicode.
var signsInOrder = strings.NewReplacer("-", "+", "−", "+", "+", "-")

// compareSigned orders two classes so that the larger is +1 by default. Two numbers are compared by value, and anything else as text.
func compareSigned(a, b class) int {
	if a.isNumber && b.isNumber {
		return numbersFirst(a, b)
	}
	return strings.Compare(signsInOrder.Replace(a.name), signsInOrder.Replace(b.name))
}

// maxClasses stops the count where the target is surely a quantity.
const maxClasses = 100_000

// classes are the labels of the training rows.
type classes struct {
	sorted   []class
	rows     map[class]int
	verbatim bool
}

func findClasses(t *table.Table) *classes {
	m := &classes{rows: map[class]int{}, verbatim: t.Labels.Verbatim}
	rows := map[uint64]int{} // by the target's bits, which hash fastest
	for _, target := range t.Target {
		rows[math.Float64bits(target)]++
		if len(rows) > maxClasses+1 { // 0 and −0 are one class
			break
		}
	}
	for bits, n := range rows {
		m.rows[m.classAt(t, math.Float64frombits(bits))] += n
	}
	m.sorted = slices.SortedFunc(maps.Keys(m.rows), numbersFirst)
	return m
}

func (m *classes) classAt(t *table.Table, target float64) class {
	if t.Labels.Words != nil {
		return classOf(t.Labels.Words[int(target)], m.verbatim)
	}
	return numberClass(target)
}

// rank finds a class among the sorted ones, or else the only one that is alike. It returns −1 for none.
func (m *classes) rank(c class, alike func(a, b class) bool) int {
	if rank, found := slices.BinarySearchFunc(m.sorted, c, numbersFirst); found {
		return rank
	}
	isAlike := func(other class) bool { return alike(c, other) }
	rank := slices.IndexFunc(m.sorted, isAlike)
	if slices.ContainsFunc(m.sorted[rank+1:], isAlike) {
		return -1
	}
	return rank
}

func sameNumber(a, b class) bool { return a.isNumber && b.isNumber && a.number == b.number }

// choosePositive returns the rank of the class that is +1.
func (m *classes) choosePositive(name string) (int, error) {
	switch n := len(m.sorted); {
	case name == "" && n > 2:
		return 0, fmt.Errorf("there are %d different labels (%s); "+
			"set data.positive to the one that stands against the rest, "+
			"or use the squared or absolute loss for a quantity", n, list(m.sorted))
	case name == "" && compareSigned(m.sorted[0], m.sorted[1]) > 0:
		return 0, nil
	case name == "":
		return 1, nil
	}
	rank := m.rank(classOf(strings.TrimSpace(name), m.verbatim), func(a, b class) bool {
		return sameNumber(a, b) || strings.EqualFold(a.name, b.name)
	})
	if rank < 0 {
		return 0, fmt.Errorf("no row has the label %q; set data.positive to one of %s", name, list(m.sorted))
	}
	return rank, nil
}

// encodeClasses turns the targets into ±1, or for a multiclass loss into their classes' ranks: 0, 1, ….
func (d *Dataset) encodeClasses(train, test *contents, spec config.Data, multiclass bool) error {
	m, most := findClasses(train.Table), maxClasses
	if multiclass {
		most = config.MaxClasses
	}
	switch {
	case len(m.sorted) == 1:
		return fmt.Errorf("%s: every row has the label %s, and classification needs two classes; check data.target",
			spec.File, m.sorted[0].name)
	case len(m.sorted) > most:
		return fmt.Errorf("%s: there are more than %d different labels; check data.target, "+
			"or use the squared or absolute loss for a quantity", spec.File, most)
	}
	for _, c := range m.sorted {
		d.Schema.Labels = append(d.Schema.Labels, c.name)
	}
	positive := allApart
	if multiclass {
		d.Classes = d.Schema.Labels
		d.Notes.Addf("There are %d classes, in this order: %s.", len(m.sorted), list(m.sorted))
	} else {
		var err error
		if positive, err = m.choosePositive(spec.Positive); err != nil {
			return fmt.Errorf("%s: %w", spec.File, err)
		}
		d.Schema.Positive = m.sorted[positive].name
		negatives, rows := slices.Delete(slices.Clone(m.sorted), positive, positive+1), m.rows[m.sorted[positive]]
		d.Notes.Addf("Labels: %s is +1 (%s); %s %s -1 (%s).", d.Schema.Positive, table.Count(rows, "row"),
			list(negatives), english.PluralWord(len(negatives), "is", "are"), table.Count(train.Rows()-rows, "row"))
	}
	if test != nil {
		if err := m.encode(test.Table, positive); err != nil {
			return fmt.Errorf("%s: %w", spec.TestFile, err)
		}
	}
	return m.encode(train.Table, positive)
}

// allApart, as the positive class, says that there is none, and each class keeps its rank.
const allApart = -1

// encode replaces a table's targets. An unknown label is a fault, unless it can be one of several that are −1.
func (m *classes) encode(t *table.Table, positive int) error {
	codes := map[uint64]float64{}
	for i, target := range t.Target {
		code, known := codes[math.Float64bits(target)]
		if !known {
			label := m.classAt(t, target)
			switch rank := m.rank(label, sameNumber); {
			case rank < 0 && (positive == allApart || len(m.sorted) == 2):
				return fmt.Errorf("the label %.40s is not among the training labels (%s); spell them alike in both files",
					label.name, list(m.sorted))
			case positive == allApart:
				code = float64(rank)
			case rank == positive:
				code = 1
			default:
				code = -1
			}
			codes[math.Float64bits(target)] = code
		}
		t.Target[i] = code
	}
	return nil
}

func list(classes []class) string {
	return table.List(len(classes), func(i int) string { return fmt.Sprintf("%.40s", classes[i].name) })
}
