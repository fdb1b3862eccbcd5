package table

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"richex/internal/data/npy"
)

// Members lists the arrays of a .npz file, and refuses any other zip archive by its format's name.
func (f *File) Members(ctx context.Context) (members []npy.Member, files []*zip.File, err error) {
	file, err := f.Random(ctx)
	if err != nil {
		return nil, nil, err
	}
	zipped, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, nil, fmt.Errorf("the archive is cut off or damaged (%w); save or copy it again", err)
	}
	zipped.RegisterDecompressor(zip.Deflate, flate.NewReader) // faster than the standard library's
	for _, member := range zipped.File {
		if err := f.refuseForeign(foreignArchives, member.Name, strings.HasSuffix); err != nil {
			return nil, nil, err
		}
	}
	for _, member := range zipped.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			return nil, nil, fmt.Errorf("it is a zip archive, and its member %.60q is not a .npy array; "+
				"unpack it with unzip", name)
		}
		open := func() (io.Reader, error) { return member.Open() } // a member holds nothing that needs closing
		members = append(members, npy.Member{Name: name, Size: member.UncompressedSize64, Open: open})
	}
	return members, zipped.File, nil
}

// The usual names of the arrays in a .npz file, the likeliest first.
var (
	featureArrays = []string{"x", "x_train", "a", "data", "features", "arr_0"}
	targetArrays  = []string{"y", "y_train", "b", "target", "targets", "labels"}
)

// An archive is the arrays of a .npz file that have not been used yet.
type archive []npy.Member

// take removes the array with the first of the names that there is, in any letter case. It returns nil for none.
func (a *archive) take(names ...string) *npy.Member {
	for _, name := range names {
		i := slices.IndexFunc(*a, func(m npy.Member) bool { return strings.EqualFold(m.Name, name) })
		if i >= 0 {
			m := (*a)[i]
			*a = slices.Delete(*a, i, i+1)
			return &m
		}
	}
	return nil
}

func (a *archive) String() string {
	return List(len(*a), func(i int) string { return Quote((*a)[i].Name) })
}

// openArchive opens a .npz file: a matrix, dense or in SciPy's sparse layout, and perhaps the targets apart.
func (s *Source) openArchive(ctx context.Context) error {
	members, _, err := s.Members(ctx)
	if err != nil {
		return err
	}
	arrays := archive(members)
	if s.options.Purpose == Terms {
		return s.openOnlyMember(ctx, arrays)
	}
	unclear := fmt.Errorf("it holds the arrays %v; call them X and y, or name the targets' array as the target", &arrays)
	names := targetArrays
	if s.options.Targets != "" {
		names = []string{s.options.Targets}
	}
	y := arrays.take(names...)
	if isScipy(arrays) {
		err = s.openScipy(&arrays)
	} else {
		x := arrays.take(featureArrays...)
		if x == nil && (len(arrays) == 1 || len(arrays) == 2 && y == nil) { // under any other name, the features come first
			x = arrays.take(arrays[0].Name)
		}
		if y == nil && len(arrays) == 1 && s.options.Targets == "" { // as numpy.savez(file, X, y) leaves them
			y = arrays.take(arrays[0].Name)
		}
		targetsUnclear := y == nil && len(arrays) > 0 && s.options.Purpose == Training
		if x == nil || targetsUnclear {
			return unclear
		}
		err = s.openDense(x)
	}
	if err != nil {
		return err
	}
	s.targets, s.TargetsApart = y, y != nil
	if len(arrays) > 0 {
		s.Notes.Addf("Left out the other arrays: %v.", &arrays)
	}
	return nil
}

func (s *Source) openDense(x *npy.Member) error {
	a, err := x.Array()
	if err != nil {
		return fmt.Errorf("the array %s: %w", Quote(x.Name), err)
	}
	return s.stack(a)
}

// readTargets reads the array of targets that lies beside the matrix.
func (r *request) readTargets() error {
	y, matrixShape := r.source.targets, r.source.Shape
	a, err := y.Array()
	if err != nil {
		return err
	}
	isVector := len(a.Shape) > 0 && slices.Max(a.Shape) == a.Len() // of the shape (n), (n, 1) or (1, n)
	if !isVector || len(matrixShape) == 0 || a.Len() != matrixShape[0] {
		return fmt.Errorf("they have the shape %v, and the features %v; save one number for each row", a.Shape, matrixShape)
	}
	r.table.Target, err = a.Values()
	r.table.Notes = slices.Insert(r.table.Notes, 0, fmt.Sprintf("The target is the array %s.", Quote(y.Name)))
	return err
}

// openOnlyMember unpacks the one array of terms, so that its rows can be read in any order.
func (s *Source) openOnlyMember(ctx context.Context, arrays archive) error {
	if len(arrays) != 1 {
		return fmt.Errorf("it holds %d members (%v); save the terms as one array, or give one checkpoint for each term",
			len(arrays), &arrays)
	}
	member, err := arrays[0].Open()
	if err != nil {
		return err
	}
	return s.openStored(s.spool(ctx, member))
}
