// Package sequence reads the terms that another program saved, and saves their limit.
//
// One file holds a whole sequence, a row a term. Several files are checkpoints, each one term.
package sequence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"richex/internal/system/parallel"
)

// NoIndex, as Request.Index, says that every column is a coordinate, whatever it looks like.
const NoIndex = "none"

// A Request says where a sequence is.
type Request struct {
	Paths    []string  // "-" is standard input
	Index    string    // the column of indices, by name or place
	Columns  []string  // the columns of coordinates; if empty, all that hold results
	Stderr   string    // the column of standard errors, if there is one
	At       []float64 // the indices, if no column holds them
	Header   *bool     // whether a table's first row holds names; nil leaves it to the content
	Encoding string    // of a table's text; "" is UTF-8
	ToZero   bool      // the terms near their limit as the index falls, and an index may have several
}

func (r Request) hasIndex() bool { return r.Index != "" && r.Index != NoIndex }

// A Sequence gives its terms one at a time, in the order of its file or files. Close it when done.
type Sequence struct {
	Name      string // for messages
	Indices   []float64
	IndexName string    // of the column of indices; "" if there is none, or it has no name
	Stderr    []float64 // the standard error of each term; nil unless asked for
	Names     []string  // of the coordinates; nil if they have none
	Notes     []string  // how the input was understood

	Locate func(term, coordinate int) string // says where a number is stored
	Close  func()                            // releases the files

	paths     []string
	width     int
	read      func(i int, dst []float64) error
	extension string // of the files in which write saves the limit, in the terms' own shapes
	write     func(w io.Writer, limit []float64) error
}

// Open finds the sequence's shape and indices. Large binary files stay on disk.
func Open(ctx context.Context, r Request, pool *parallel.Pool) (*Sequence, error) {
	switch {
	case r.hasIndex() && r.At != nil:
		return nil, errors.New("--index and --at both give the indices; keep one")
	case r.ToZero && !r.hasIndex() && r.At == nil:
		return nil, errors.New("--to zero needs the step sizes: name their column with --index, or list them with --at")
	case len(r.Paths) > 1:
		return openCheckpoints(ctx, r)
	}
	return openRows(ctx, r, pool)
}

// Shape is the number of terms and of coordinates.
func (s *Sequence) Shape() (count, width int) { return len(s.Indices), s.width }

// Read sets dst to term i.
func (s *Sequence) Read(i int, dst []float64) error { return s.read(i, dst) }

func joinNumbers(numbers []float64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}

func sorted(numbers []float64) []float64 { return slices.Sorted(slices.Values(numbers)) }
