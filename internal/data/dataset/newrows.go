package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"richex/internal/config"
	"richex/internal/data/table"
	"richex/internal/numeric/matrix"
	"richex/internal/system/parallel"
)

// Read gives the rows of spec.File the features that the training rows had before scaling, with notes for the user.
// The file may lack the target. Every row is kept: with spec.Missing at drop, a missing number is NaN.
func (s *Schema) Read(ctx context.Context, spec config.Data, pool *parallel.Pool) (matrix.Matrix, []string, error) {
	options := table.Options{Purpose: table.Prediction, Header: spec.Header, Encoding: spec.Encoding, Indexed: s.Indexed}
	if spec.Header == nil && (s.named() || s.hasCategories()) {
		options.Header = new(s.named()) // a few rows, or rows of words, do not show whether the first holds names
	}
	selection := table.Selection{}
	if spec.Missing == "drop" {
		selection.Mode = table.KeepGaps
	}
	var t *table.Table
	err := table.With(ctx, spec.File, options, func(src *table.Source) (err error) {
		if src.Format != table.LIBSVM {
			t, err = s.readColumns(ctx, src, selection, pool)
			return err
		}
		if !s.Indexed {
			return errors.New("it is LIBSVM, and the training file was not; save it in that file's format")
		}
		if t, err = src.Read(ctx, selection, pool); err != nil {
			return err
		}
		return s.placeIndices(t.Matrix.(*matrix.Sparse))
	})
	if err != nil {
		return nil, nil, err
	}
	if !s.hasCategories() {
		return t.Matrix, t.Notes, nil
	}
	features, unknown := s.apply(t.Dense(), t.Words)
	if unknown > 0 {
		t.Notes.Addf("Categories that no training row had are all zeros (%s).", table.Count(unknown, "cell"))
	}
	return features, t.Notes, nil
}

// readColumns reads the features' columns, and puts them in the training file's order.
func (s *Schema) readColumns(
	ctx context.Context, src *table.Source, selection table.Selection, pool *parallel.Pool,
) (*table.Table, error) {
	found, err := s.locate(src)
	if err != nil {
		return nil, err
	}
	inFile := slices.Sorted(slices.Values(found))
	selection.Uses = src.Skipping(func(i int, _ table.Column) bool {
		_, isFeature := slices.BinarySearch(inFile, i)
		return !isFeature
	})
	for j, i := range found {
		if s.source(j).Kind == Category {
			selection.Uses[i] = table.AsCategory
		}
	}
	t, err := src.Read(ctx, selection, pool)
	if err != nil || slices.IsSorted(found) {
		return t, err
	}
	for j, i := range found {
		found[j], _ = slices.BinarySearch(inFile, i)
	}
	for row := range slices.Chunk(t.Dense().Data, s.Width) {
		reorder(row, found)
	}
	if t.Words != nil {
		reorder(t.Words, found)
	}
	return t, nil
}

// reorder sets each element j to the one that was at from[j].
func reorder[T any](elements []T, from []int) {
	old := slices.Clone(elements)
	for j, i := range from {
		elements[j] = old[i]
	}
}

// placeIndices turns the indices of LIBSVM rows, which count as the training file's do, into columns.
func (s *Schema) placeIndices(a *matrix.Sparse) error {
	for k, index := range a.Columns {
		j := int(index) - s.FirstIndex
		if j < 0 || j >= s.Width {
			row, _ := slices.BinarySearch(a.Starts, k+1)
			return fmt.Errorf("row %d has the index %d, and the training file had only %d to %d; leave it out",
				row, index, s.FirstIndex, s.FirstIndex+s.Width-1)
		}
		a.Columns[k] = int32(j)
	}
	a.Cols = s.Width
	return nil
}
