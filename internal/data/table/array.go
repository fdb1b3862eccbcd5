package table

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"richex/internal/data/npy"
	"richex/internal/numeric/matrix"
	"richex/internal/system/machine"
	"richex/internal/system/pages"
)

// MaxFeatures limits the columns of a matrix.
const MaxFeatures = 1 << 27

// CheckFeatures refuses more than MaxFeatures.
func CheckFeatures(n int) error {
	if n > MaxFeatures {
		return fmt.Errorf("%d features are past the limit of %d (2^27); use fewer", n, MaxFeatures)
	}
	return nil
}

// openNumPy opens a .npy file, which holds several arrays if numpy.save was called on it in a loop.
func (s *Source) openNumPy(ctx context.Context) error {
	if s.isRandom() || s.options.Purpose == Terms {
		return s.openStored(s.Random(ctx))
	}
	a, err := npy.Stream(s.content)
	if err != nil {
		return err
	}
	return s.stack(a)
}

// openStored takes what Random or spool returns.
func (s *Source) openStored(file *io.SectionReader, err error) error {
	if err != nil {
		return err
	}
	arrays, err := npy.Open(file, file.Size())
	if err != nil {
		return err
	}
	return s.stack(arrays...)
}

// stack makes the source read the rows of some arrays, one after another.
// Among several arrays, a vector is one row, and so is a term of any shape.
func (s *Source) stack(arrays ...*npy.Array) error {
	first := arrays[0]
	s.arrays, s.Shape = arrays, slices.Clone(first.Shape)
	if len(arrays) > 1 {
		rowShape := func(a *npy.Array) []int {
			if s.options.Purpose == Terms || len(a.Shape) < 2 {
				return a.Shape
			}
			return a.Shape[1:]
		}
		s.Shape = append([]int{0}, rowShape(first)...)
		for i, a := range arrays {
			if len(a.Shape) != len(first.Shape) || !slices.Equal(rowShape(a), rowShape(first)) {
				return fmt.Errorf("its %d arrays do not stack, as array %d has the shape %v and the first has %v; "+
					`save rows of one shape, or features and targets with numpy.savez("data.npz", X=X, y=y)`,
					len(arrays), i+1, a.Shape, first.Shape)
			}
			s.Shape[0] += a.Len() / max(npy.Header{Shape: rowShape(a)}.Len(), 1)
		}
		s.Notes.Addf("The file's %d arrays are stacked.", len(arrays))
	}
	rows, width := npy.Header{Shape: s.Shape}.Dims()
	if rows == 0 || width == 0 {
		return fmt.Errorf("the array has the shape %v, and holds no numbers", s.Shape)
	}
	s.Width, s.read = width, readArrays
	return nil
}

// RowReader reads the rows of a NumPy file that was opened for Terms. A row is valid until the next call.
func (s *Source) RowReader() (func(i int) ([]float64, error), error) {
	first := s.arrays[0]
	height := 1 // the rows that are read at once
	if len(s.arrays) == 1 {
		blockBytes := 1 << 16
		if first.Fortran { // every block costs a read for each column
			blockBytes = max(32<<20, first.Len()*first.Type.Size()/4)
		}
		height = max(1, min(s.Shape[0], blockBytes/8/s.Width))
	}
	if err := machine.Fits("reading it", 8*float64(s.Width)*float64(height+1)); err != nil {
		return nil, err
	}
	block := make([]float64, height*s.Width)
	held := -1 // the block's first row
	return func(i int) (row []float64, err error) {
		top := i - i%height
		if len(s.arrays) > 1 {
			err = s.arrays[i].ReadRows(block, 0)
		} else if top != held {
			held = top
			err = first.ReadRows(block[:min(height, s.Shape[0]-top)*s.Width], top)
		}
		return block[(i-top)*s.Width:][:s.Width], err
	}, nil
}

// allocate gives the table a dense matrix, and the targets if they are a column.
// The matrix has room for so many columns, and for a bias column.
func (r *request) allocate(rows float64, room int) error {
	room = max(room, r.width+1)
	if err := machine.Fits(fmt.Sprintf("a %.0f × %d array", rows, r.width), 8*rows*float64(room)); err != nil {
		return err
	}
	n := int(rows)
	r.table.Matrix = &matrix.Dense{Rows: n, Cols: r.width, Data: pages.Make[float64](n*r.width, n*room)}
	if r.target != Apart {
		r.table.Target = make([]float64, n)
	}
	return nil
}

// readArrays reads as many whole rows as fit in the table's unused memory, closes them up, and repeats.
func readArrays(ctx context.Context, r *request) error {
	rows, width := npy.Header{Shape: r.source.Shape}.Dims()
	if err := CheckFeatures(r.width); err != nil {
		return err
	}
	room := min(width, 2*r.width+width/rows+1) // the features twice, and one whole row
	if r.source.arrays[0].StreamsColumns() {
		room = width
	}
	if err := r.allocate(float64(rows), room); err != nil {
		return err
	}
	top := 0 // the table's first empty row
	for _, a := range r.source.arrays {
		element := a.Type
		if r.hasCategories {
			a.Type = element.Undecoded() // so that identifiers past 2⁵³ stay apart
		}
		for done := 0; done < a.Len(); {
			unused := r.table.Dense().Data[top*r.width : rows*room]
			block := unused[:min(len(unused)/width*width, a.Len()-done)]
			if err := a.ReadBlock(ctx, block, done, r.pool); err != nil {
				return err
			}
			if r.hasCategories {
				r.codeCategories(element, block)
			}
			r.closeUp(block, top)
			done, top = done+len(block), top+len(block)/width
		}
	}
	return nil
}

// closeUp moves the features of some whole rows to the block's start, and their targets to the table from row top on.
func (r *request) closeUp(block []float64, top int) {
	features, width := block[:0], r.source.Width
	for i := 0; i < len(block)/width && r.width < width; i++ {
		row, from := block[i*width:][:width], 0
		if r.target != Apart {
			r.table.Target[top+i] = row[r.target]
		}
		for _, omitted := range r.table.omitted {
			features, from = append(features, row[from:omitted]...), omitted+1
		}
		features = append(features, row[from:]...)
	}
}

// codeCategories finishes some of the source's rows, which hold undecoded elements. Categories become indices into words.
func (r *request) codeCategories(element npy.Type, values []float64) {
	for i := range r.source.Width {
		isCategory, codes := r.Uses[i] == AsCategory, map[uint64]float64{}
		if !isCategory && element == element.Undecoded() {
			continue
		}
		for at := i; at < len(values); at += r.source.Width {
			if !isCategory {
				values[at] = element.Value(values[at])
				continue
			}
			bits := math.Float64bits(values[at])
			code, known := codes[bits]
			if !known {
				code = r.dictionary(r.table.position(i)).add([]byte(element.Text(values[at])), false)
				codes[bits] = code
			}
			values[at] = code
		}
	}
}
