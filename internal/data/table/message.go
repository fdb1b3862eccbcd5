package table

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Notes are sentences for the user, on what was read, assumed or left out.
type Notes []string

// Addf appends a note.
func (n *Notes) Addf(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// Count writes "1 row" or "2 rows".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// Quote puts a name or a word from a file in quotes, cut short if it is long.
func Quote(text string) string { return strings.ReplaceAll(fmt.Sprintf("%.60q", text), `\\x`, `\x`) }

// Names lists columns in a message.
func Names(columns []Column) string {
	list := List(len(columns), func(i int) string { return columns[i].Key() })
	return english.PluralWord(len(columns), "column", "") + " " + list
}

// List joins n items for a message, and cuts a long list short.
func List(n int, item func(i int) string) string {
	const most = 12
	items := make([]string, min(n, most))
	for i := range items {
		items[i] = item(i)
	}
	if n > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), n-most)
	}
	return strings.Join(items, ", ")
}
