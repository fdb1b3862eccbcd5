package table

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// MaxColumns limits the columns that an ARFF, JSON Lines or Parquet file declares.
const MaxColumns = 1 << 20

func checkColumns(n int) error {
	if n > MaxColumns {
		return fmt.Errorf("it is past the limit of %d (2^20) columns; save such wide data as .npy or LIBSVM", MaxColumns)
	}
	return nil
}

// A Column is a column of a source.
type Column struct {
	Place       int    // from 0, among all the cells of a row
	Name        string // "" if it has none
	RowNames    bool   // it is the index of a data frame, and not data
	Categorical bool   // the file declares it as categories
	Verbatim    bool   // the file declares its cells as text, so that NA and 01 are words like any other
	Opaque      string // the type of a column that is neither numbers nor words, and cannot be read

	anyWords, mostlyWords bool // what its first rows hold
}

// String names the column in a message.
func (c Column) String() string {
	if c.Place == Apart {
		return "the target"
	}
	return "column " + c.Key()
}

// Key is the column's name in quotes, or else its place from 1.
func (c Column) Key() string {
	if c.Name == "" {
		return strconv.Itoa(c.Place + 1)
	}
	return Quote(c.Name)
}

var (
	capitalInWord = regexp.MustCompile(`(\p{Ll}|\d)(\p{Lu})`)
	nonLetters    = regexp.MustCompile(`[^\p{L}#]+`)
)

// NameWords returns the words of a name in lower case, without digits: "user id" for UserID and for user_id_2.
func NameWords(name string) string {
	name = capitalInWord.ReplaceAllString(name, "$1 $2")
	return strings.ToLower(strings.TrimSpace(nonLetters.ReplaceAllString(name, " ")))
}

// A Heading is the columns of a table or of an array. An array's, which may be millions, are not listed.
type Heading struct {
	Width  int
	Listed []Column // nil for an array
}

// HeadingOf is the heading of a table.
func HeadingOf(columns []Column) Heading { return Heading{len(columns), columns} }

// Column is the i-th column.
func (h Heading) Column(i int) Column {
	if h.Listed == nil {
		return Column{Place: i}
	}
	return h.Listed[i]
}

// Find returns the position of the column that a key refers to, as FindAll does.
func (h Heading) Find(key string) (int, error) {
	found, err := h.FindAll([]string{key})
	if err != nil {
		return 0, err
	}
	return found[0], nil
}

// FindAll returns the positions of columns. A key is a name, or else a name in another letter case,
// or else a place in the file from 1. Unnamed columns are also called x1, x2, … by their place.
func (h Heading) FindAll(keys []string) (found []int, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	byName, byLabel := map[string][]int{}, map[string][]int{}
	for i, c := range h.Listed {
		label := strings.ToLower(c.Label())
		byName[c.Name] = append(byName[c.Name], i)
		byLabel[label] = append(byLabel[label], i)
	}
	for _, key := range keys {
		key = Text([]byte(key))
		matches := byName[key]
		if matches == nil {
			matches = byLabel[strings.ToLower(key)]
		}
		if matches == nil {
			matches = h.atPlace(key)
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("there is no column %q; the columns of data are %s", key, h.describe())
		}
		if len(matches) > 1 {
			return nil, fmt.Errorf("columns %d and %d are both named %q; give the number of the one you mean",
				h.Listed[matches[0]].Place+1, h.Listed[matches[1]].Place+1, key)
		}
		found = append(found, matches[0])
	}
	return found, nil
}

// atPlace returns the column whose place from 1 is key, if there is one.
func (h Heading) atPlace(key string) []int {
	if h.Listed == nil {
		key = strings.TrimLeft(key, "xX")
	}
	place, _ := strconv.Atoi(key)
	if i, found := sort.Find(h.Width, func(i int) int { return place - 1 - h.Column(i).Place }); found {
		return []int{i}
	}
	return nil
}

func (h Heading) describe() string {
	last := h.Column(h.Width - 1)
	text := fmt.Sprintf("numbered %d to %d", h.Column(0).Place+1, last.Place+1)
	if last.Name != "" {
		text += " and named " + List(h.Width, func(i int) string { return Quote(h.Listed[i].Label()) })
	}
	return text
}

// Label is the column's name, or x1, x2, … by its place if it has none.
func (c Column) Label() string {
	if c.Name == "" {
		return "x" + strconv.Itoa(c.Place+1)
	}
	return c.Name
}
