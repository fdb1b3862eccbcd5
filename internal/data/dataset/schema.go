package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
	"richex/internal/system/machine"
	"richex/internal/system/pages"
)

// A Schema says how a file's columns become features, and its target a number.
// It is learnt from the training rows, and applies to any other rows. Units say how the features are then scaled.
type Schema struct {
	Width      int      `json:"width"`                 // how many columns the features come from
	Columns    []Column `json:"columns,omitempty"`     // those; nil if they are the file's first, and unnamed numbers
	Unused     []Column `json:"unused,omitempty"`      // those that data.ignore leaves out
	RowNames   []string `json:"row_names,omitempty"`   // the names of those that were left out as row names
	Indexed    bool     `json:"indexed,omitempty"`     // the file is LIBSVM
	FirstIndex int      `json:"first_index,omitempty"` // of a LIBSVM file's first feature: 0 or 1
	Target     *Column  `json:"target,omitempty"`      // nil if the format keeps it apart
	Labels     []string `json:"labels,omitempty"`      // the classes, sorted; nil for regression
	Positive   string   `json:"positive,omitempty"`    // the class that is +1
}

// A Column is one of a file's.
type Column struct {
	Name       string   `json:"name,omitempty"`
	Place      int      `json:"place"` // from 1
	Kind       Kind     `json:"kind,omitempty"`
	Categories []string `json:"categories,omitempty"` // sorted
	Missing    string   `json:"missing,omitempty"`    // the category of missing values, if NA is another
}

// A Kind says how a column's cells become features.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"   // one feature; booleans and amounts are numbers too
	Category Kind = "category" // a feature of 0 or 1 for each category, all 0 for a cell that is none of them
)

// missingCategory stands for every mark of a missing value in a column of categories.
func (c Column) missingCategory() string { return cmp.Or(c.Missing, "NA") }

func columnOf(c table.Column) Column { return Column{Name: c.Name, Place: c.Place + 1} }

func (c Column) asInTable() table.Column { return table.Column{Name: c.Name, Place: c.Place - 1} }

// describeFeatures sets Width and Columns from the columns that were read.
func (s *Schema) describeFeatures(t *table.Table) {
	_, s.Width = t.Dims()
	plain := t.Words == nil
	for j := 0; plain && !s.Indexed && j < s.Width; j++ {
		plain = t.Column(j).Name == "" && t.Column(j).Place == j
	}
	for j := 0; !plain && j < s.Width; j++ {
		column := columnOf(t.Column(j))
		column.Kind = Number
		if t.HasWords(j) {
			column.Kind = Category
		}
		s.Columns = append(s.Columns, column)
	}
}

// Features names the features, such as area or region=north. It returns nil for x1, x2, ….
func (s *Schema) Features() (names []string) {
	for _, c := range s.Columns {
		label := c.asInTable().Label()
		if c.Kind == Number {
			names = append(names, label)
		}
		for _, category := range c.Categories {
			names = append(names, label+"="+category)
		}
	}
	return names
}

// learn finds the categories in some rows. Their columns of categories hold indices into words.
func (s *Schema) learn(a *matrix.Dense, words []table.Dictionary) {
	used := make([][]bool, a.Cols)
	for j := range used {
		used[j] = make([]bool, len(words[j].Words))
	}
	for row := range slices.Chunk(a.Data, a.Cols) {
		for j, v := range row {
			if len(used[j]) > 0 {
				used[j][int(v)] = true
			}
		}
	}
	for j := range s.Columns {
		names := map[string]bool{}
		for code, word := range words[j].Words {
			if used[j][code] {
				names[table.CategoryOf(word, words[j].Verbatim)] = true
			}
		}
		s.Columns[j].setCategories(names)
	}
}

// setCategories sorts numbers by value, and then words. The name "" stands for a missing value.
func (c *Column) setCategories(names map[string]bool) {
	for names[c.missingCategory()] {
		c.Missing = "<" + c.missingCategory() + ">"
	}
	var classes []class
	for name := range names {
		classes = append(classes, classOf(cmp.Or(name, c.missingCategory()), true))
	}
	slices.SortFunc(classes, numbersFirst)
	for _, class := range classes {
		c.Categories = append(c.Categories, class.name)
	}
}

// apply turns rows, as learn takes them, into features, in their own memory.
// It also counts the cells that are in no category.
func (s *Schema) apply(a *matrix.Dense, words []table.Dictionary) (features *matrix.Sparse, unknown int) {
	first, featureOf, width := make([]int32, a.Cols), make([][]int32, a.Cols), int32(0)
	for j, c := range s.Columns {
		first[j] = width
		if c.Kind == Number {
			width++
			continue
		}
		places := make(map[string]int32, len(c.Categories))
		for _, category := range c.Categories {
			places[category] = width
			width++
		}
		for _, word := range words[j].Words {
			place, known := places[word] // a category that the training file declared, such as NA or 1.0
			if !known {                  // the training file may have been delimited text
				place, known = places[cmp.Or(table.CategoryOf(word, false), c.missingCategory())]
			}
			if !known {
				place = -1
			}
			featureOf[j] = append(featureOf[j], place)
		}
	}
	starts := make([]int, a.Rows+1)
	columns, values := pages.Make[int32](0, len(a.Data)+a.Rows), a.Data[:0] // with room for a bias column
	for i := range a.Rows {
		for j, v := range a.Data[i*a.Cols:][:a.Cols] {
			feature := first[j]
			if featureOf[j] != nil {
				feature, v = featureOf[j][int(v)], 1
			}
			if feature < 0 {
				unknown++
			} else if v != 0 {
				columns, values = append(columns, feature), append(values, v)
			}
		}
		starts[i+1] = len(values)
	}
	return &matrix.Sparse{Rows: a.Rows, Cols: int(width), Starts: starts, Columns: columns, Values: values}, unknown
}

// encodeCategories learns the categories from the training rows, and gives each a column in all rows.
func (d *Dataset) encodeCategories(mustBeDense bool) error {
	if d.words == nil {
		return nil
	}
	if err := machine.Fits("giving each category a column", 1.5*float64(d.A.Bytes())); err != nil {
		return err
	}
	d.Schema.learn(d.A.(*matrix.Dense), d.words)
	if err := table.CheckFeatures(len(d.Schema.Features())); err != nil {
		return err
	}
	d.noteCategories()
	for _, part := range d.parts() {
		a, unknown := d.Schema.apply(part.A.(*matrix.Dense), part.words)
		part.A, part.words = a, nil
		if unknown > 0 {
			d.Notes.Addf("Categories that only held-out rows have are all zeros (%s).", table.Count(unknown, "cell"))
		}
	}
	return d.chooseStorage(mustBeDense)
}

// alikeCategories finds two that differ only in letter case, width or a full stop, and so may be one that is mistyped.
func (c Column) alikeCategories() (a, b string, found bool) {
	seen := make(map[string]string, len(c.Categories))
	for _, category := range c.Categories {
		key := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(category), "."))
		if other, known := seen[key]; known {
			return other, category, true
		}
		seen[key] = category
	}
	return "", "", false
}

func (d *Dataset) noteCategories() {
	var sizes []string
	withGaps := map[string][]table.Column{} // by the category of missing values
	for _, c := range d.Schema.Columns {
		if c.Kind == Category {
			sizes = append(sizes, fmt.Sprintf("%s (%d)", table.Quote(c.asInTable().Label()), len(c.Categories)))
		}
		if name := c.missingCategory(); slices.Contains(c.Categories, name) {
			withGaps[name] = append(withGaps[name], c.asInTable())
		}
	}
	d.Notes.Addf("Each category has a 0/1 column: %s.", table.List(len(sizes), func(i int) string { return sizes[i] }))
	for _, c := range d.Schema.Columns {
		if a, b, found := c.alikeCategories(); found {
			d.Notes.Addf("%s and %s are different categories in %v.", table.Quote(a), table.Quote(b), c.asInTable())
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(withGaps)) {
		d.Notes.Addf("A missing value is the category %s in %s.", name, table.Names(withGaps[name]))
	}
}
