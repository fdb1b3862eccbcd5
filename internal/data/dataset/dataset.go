// Package dataset turns files and generators into a matrix and its targets, ready for a problem.
package dataset

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// A Dataset is rows of features, each with a target. Every number is finite.
type Dataset struct {
	A        matrix.Matrix
	B        []float64       // for classification ±1, or with Classes an index into them
	Classes  []string        // the sorted labels, for a multiclass loss; else nil
	Features []string        // of the unscaled columns, so without the column of ones; nil stands for x1, x2, …
	Test     *Dataset        // held-out rows, or nil; only its A and B are set
	Truth    *Truth          // of synthetic data for a built-in regression loss, or nil
	Schema   *Schema         // how a file's columns became the features; nil for synthetic data
	Units    Units           // how scaling changed the rows
	Used     *matrix.Columns // those that A has, if empty ones were left out; else nil
	Hash     string          // of the numbers, the held-out ones included, before any columns were left out
	Notes    table.Notes     // on what was read and what was left out

	words []table.Dictionary // by column of A, while it still holds indices into them for categories
}

// Truth is the model behind the targets: B = A·W + Noise·N(0, I).
type Truth struct {
	W     []float64
	Noise float64
}

// Options are what loading needs beyond the config's data section.
type Options struct {
	Classify   bool
	Multiclass bool // with Classify: keep the classes apart
	// OwnProblem says that the user's formulas read the target, so its numbers stay as the file has them.
	// It becomes ±1 only if its labels are words, or data.positive names one.
	OwnProblem bool
	DropEmpty  bool // empty columns may be left out
	Seed       int64
	Repeat     int // each gives a fresh synthetic draw
	Pool       *parallel.Pool
}

// regresses reports whether the target is for a built-in regression loss, which depends only on the residual a·x − b.
func (o Options) regresses() bool { return !o.Classify && !o.OwnProblem }

// Load reads or generates the data, holds out rows, scales, and adds the bias column.
func Load(ctx context.Context, spec config.Data, opts Options) (*Dataset, error) {
	source := fromFiles
	if spec.Synthetic != nil {
		source = generate
	}
	if opts.OwnProblem && spec.Positive != "" {
		opts.Classify = true
	}
	d, err := source(ctx, spec, opts)
	if err != nil && opts.OwnProblem && !opts.Classify {
		if survey, _ := Inspect(ctx, spec, opts.Pool); survey.Words { // if it fails too, the first error stands
			opts.Classify = true
			d, err = source(ctx, spec, opts)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := d.prepare(spec, opts); err != nil {
		return nil, err
	}
	if spec.Synthetic == nil {
		d.Features = d.Schema.Features()
		d.noteSize(spec)
	}
	d.Hash = d.hash(opts.Pool)
	if opts.DropEmpty {
		d.dropEmptyColumns()
	}
	return d, ctx.Err()
}

// hash is a hash of the hashes of fixed blocks, so that workers can share them.
func (d *Dataset) hash(pool *parallel.Pool) string {
	const blockBytes = 4 << 20
	total := xxh3.New()
	for ; d != nil; d = d.Test {
		arrays := [][]byte{bytesOf(d.B)}
		switch a := d.A.(type) {
		case *matrix.Dense:
			arrays = append(arrays, bytesOf(a.Data))
		case *matrix.Sparse:
			arrays = append(arrays, bytesOf(a.Starts), bytesOf(a.Columns), bytesOf(a.Values))
		}
		rows, cols := d.A.Dims()
		fmt.Fprintln(total, rows, cols, len(arrays))
		for _, array := range arrays {
			sums := make([]xxh3.Uint128, (len(array)+blockBytes-1)/blockBytes)
			pool.Do(len(sums), func(i int) {
				sums[i] = xxh3.Hash128(array[i*blockBytes : min((i+1)*blockBytes, len(array))])
			})
			fmt.Fprintln(total, sums)
		}
	}
	return fmt.Sprintf("%x", total.Sum128().Bytes())
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}
