// Package table reads data files. Open tells a file's format and lists its columns, and Read reads a selection of them.
//
// Parquet, ARFF, JSON Lines and NumPy files say themselves what is missing, a category or an index.
// Only delimited text needs guesses, and the files named delimited*.go hold them all.
//
// Text is read in three stages. A File (file.go) unpacks and decodes it, and cuts it into pieces of whole lines (lines.go).
// scan (scan.go) has the pieces parsed side by side (rows.go, libsvm.go), and joins their rows in the file's order.
// A converter (convert.go) takes each cell that is not a plain number. ARFF and JSON Lines are first rewritten as CSV.
//
// A column has three indices. Its place counts all the cells of a row. Its position, often i, counts the columns
// of the source's Heading, which leaves out empty ones. Its index j counts the features of the Table that is read.
package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"richex/internal/data/npy"
	"richex/internal/system/parallel"
)

// Options settle what a file leaves open.
type Options struct {
	Purpose  Purpose
	Header   *bool  // whether the first row holds names; nil leaves it to the content
	Encoding string // of text without a byte-order mark; "" is UTF-8
	Targets  string // the array of targets in a .npz file; "" takes the usual names
	Indexed  bool   // LIBSVM is expected, so a row may start with index:value
}

// A Purpose is what the rows are read for.
type Purpose int

const (
	// Training reads rows with their targets.
	Training Purpose = iota
	// Prediction reads rows that may lack targets.
	Prediction
	// Terms reads a sequence. Text is then never LIBSVM, and arrays can be read by RowReader.
	Terms
)

// setting writes an option as the user would: as a key of a config, or as a flag.
func (o Options) setting(name, value string) string {
	if o.Purpose == Training {
		return fmt.Sprintf("data.%s: %s", name, value)
	}
	return fmt.Sprintf("--%s %s", name, value)
}

// A Source is an open file whose columns are known. Its rows can be read once. Close it when done.
type Source struct {
	*File
	Heading             // empty for LIBSVM, which shows its width only as it is read
	TargetsApart bool   // the targets are no column, but LIBSVM's labels or an array of their own
	Shape        []int  // of an array or a sparse matrix; else nil
	Notes        Notes  // on how the file is understood
	HeaderNote   string // the one among them on a header that is in doubt, or ""

	arrays  []*npy.Array                          // of a NumPy file
	targets *npy.Member                           // of a .npz file that keeps them apart
	dialect dialect                               // of its text
	read    func(context.Context, *request) error // fills the request's table
}

// Open opens path, or standard input for "-". Its errors name the file.
func Open(ctx context.Context, path string, options Options) (*Source, error) {
	f, err := OpenFile(path, options)
	if err != nil {
		return nil, err
	}
	s := &Source{File: f}
	switch f.Format {
	case Delimited:
		err = s.openDelimited()
	case ARFF:
		err = s.openARFF()
	case JSONLines:
		err = s.openJSONLines(ctx)
	case Parquet:
		err = guarded(func() error { return s.openParquet(ctx) })
	case LIBSVM:
		s.TargetsApart, s.read = true, readLIBSVM
	case NumPy:
		err = s.openNumPy(ctx)
	case Archive:
		err = s.openArchive(ctx)
	case Safetensors:
		err = errors.New("a checkpoint is one term; give extrapolate three or more, with their iteration counts in --at")
	}
	if err != nil {
		f.Close()
		return nil, f.Named(err)
	}
	return s, nil
}

// With opens a source, hands it to use, and closes it. All its errors name the file.
func With(ctx context.Context, path string, options Options, use func(*Source) error) error {
	s, err := Open(ctx, path, options)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Named(use(s))
}

// A Selection says what to read.
type Selection struct {
	Uses map[int]Use // by position in the heading, or Apart. Any other column is read AsNumber
	Mode Mode
}

// Apart stands for the target where that is not one of the columns: in a Table, and in a source with TargetsApart.
const Apart = -1

// A Use is what a column is read as. At most one may be a target.
type Use uint8

// The uses of a column: as a feature, not at all, or as the target.
const (
	AsNumber Use = iota
	AsCategory
	Skip
	AsQuantity // the target: numbers
	AsLabel    // the target: numbers, or words if the column starts with some
	AsClass    // the target: words, whatever they look like
)

func (u Use) isTarget() bool { return u == AsQuantity || u == AsLabel || u == AsClass }

// Skipping returns the uses that skip some columns, and read the others as numbers.
func (h Heading) Skipping(unwanted func(i int, c Column) bool) map[int]Use {
	uses := map[int]Use{}
	for i := range h.Width {
		if unwanted(i, h.Column(i)) {
			uses[i] = Skip
		}
	}
	return uses
}

// A Mode says what becomes of a cell that is not a number, outside the columns of categories and labels.
type Mode int

const (
	// Strict refuses it. Every value is then finite.
	Strict Mode = iota
	// DropGaps is Strict, but leaves out the rows with a missing value.
	DropGaps
	// KeepGaps is Strict, but reads a missing value as NaN.
	KeepGaps
	// Mixed keeps it as a word, even if it is empty: see WordCode. It is for sources that list their columns.
	Mixed
	// Log is Mixed, and also keeps a row of empty cells, and spares a last line that is cut off.
	Log
)

func (m Mode) keepsWords() bool { return m == Mixed || m == Log }

// A request is one reading of a source. The format's reader fills the table.
type request struct {
	Selection
	source *Source
	pool   *parallel.Pool
	table  *Table
	width  int // of the table, except for LIBSVM
	target int // its position in the heading; Apart if it has none, or is not read
	use    Use // of the target; Skip if it is not read

	hasCategories bool
}

// Read reads the selected columns, in the file's order.
func (s *Source) Read(ctx context.Context, selection Selection, pool *parallel.Pool) (*Table, error) {
	t := &Table{Notes: slices.Clone(s.Notes), heading: s.Heading, target: Column{Place: Apart}}
	r := &request{Selection: selection, source: s, pool: pool, table: t, target: Apart, use: Skip}
	for i, use := range selection.Uses {
		r.hasCategories = r.hasCategories || use == AsCategory
		if use.isTarget() {
			r.target, r.use, t.target = i, use, s.Column(i)
		}
		if (use == Skip || use.isTarget()) && i != Apart {
			t.omitted = append(t.omitted, i)
		}
	}
	slices.Sort(t.omitted)
	r.width = s.Width - len(t.omitted)
	if r.width == 0 && r.use != Skip && s.Format != LIBSVM {
		return nil, fmt.Errorf("there is no feature beside the target, %v; give at least two columns of data", t.target)
	}
	if s.targets != nil && r.use != Skip {
		if err := r.readTargets(); err != nil {
			return nil, fmt.Errorf("the targets, %s: %w", Quote(s.targets.Name), err)
		}
	}
	if err := s.read(ctx, r); err != nil {
		return nil, err
	}
	if t.Rows() == 0 {
		return nil, errors.New("it holds no rows of data")
	}
	t.noteEncoding(s.options)
	return t, t.settleGaps(selection.Mode)
}
