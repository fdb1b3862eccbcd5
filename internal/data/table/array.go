package table

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"richex/internal/data/npy"
	"richex/internal/numeric/kernel"
	"richex/internal/numeric/matrix"
	"richex/internal/system/machine"
	"richex/internal/system/pages"
	"richex/internal/system/parallel"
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

// allocate gives the table a dense matrix, with room for a bias column, and the targets if they are a column.
func (r *request) allocate(rows float64) error {
	if err := machine.Fits(fmt.Sprintf("a %.0f × %d array", rows, r.width), 8*rows*float64(r.width+1)); err != nil {
		return err
	}
	n := int(rows)
	r.table.Matrix = &matrix.Dense{Rows: n, Cols: r.width, Data: pages.Make[float64](n*r.width, n*(r.width+1))}
	if r.target != Apart {
		r.table.Target = make([]float64, n)
	}
	return nil
}

func readArrays(ctx context.Context, r *request) error {
	if err := CheckFeatures(r.width); err != nil {
		return err
	}
	rows, width := npy.Header{Shape: r.source.Shape}.Dims()
	if err := r.allocate(float64(rows)); err != nil {
		return err
	}
	top := 0
	for _, a := range r.source.arrays {
		if err := r.readArray(ctx, a, top); err != nil {
			return err
		}
		top += a.Len() / width
	}
	return nil
}

var blockBuffers = sync.Pool{New: func() any { return new([parallel.BlockEntries]float64) }}

// readArray reads an array into the table, from row top on, a block at a time.
func (r *request) readArray(ctx context.Context, a *npy.Array, top int) error {
	element := a.Type
	if r.hasCategories {
		a.Type = element.Undecoded() // so that identifiers past 2⁵³ stay apart
	}
	pool := r.pool
	if a.IsStream() {
		pool = nil
	}
	var gaps atomic.Bool
	err := pool.Blocks(ctx, a.Len(), 1, func(from, to int) error {
		buffer := blockBuffers.Get().(*[parallel.BlockEntries]float64)
		defer blockBuffers.Put(buffer)
		block := buffer[:to-from]
		if err := a.ReadAt(block, from); err != nil {
			return err
		}
		if !kernel.AllFinite(block) {
			gaps.Store(true)
		}
		if a.Fortran && len(a.Shape) > 1 {
			r.placeColumns(a.Header, block, from, top)
		} else {
			r.placeRows(block, top*r.source.Width+from)
		}
		return nil
	})
	r.mayHaveGaps = r.mayHaveGaps || gaps.Load()
	if err == nil && r.hasCategories {
		r.codeCategories(element, top, top+a.Len()/r.source.Width)
	}
	return err
}

// placeRows stores a block that starts at a position among all the rows' elements.
func (r *request) placeRows(block []float64, position int) {
	t, width := r.table, r.source.Width
	data := t.Dense().Data
	stops := append(slices.Clip(t.omitted), width) // where each stretch of features ends
	for i, j := position/width, position%width; len(block) > 0; i, j = i+1, 0 {
		from, end := j, min(width, j+len(block)) // the block has the columns j:end of row i
		for before := 0; from < end; before++ {  // a stretch moves left by the omitted columns before it
			if to := min(stops[before], end); from < to {
				copy(data[i*r.width+from-before:], block[from-j:to-j])
			}
			from = max(from, stops[before]+1)
		}
		if j <= r.target && r.target < end {
			t.Target[i] = block[r.target-j]
		}
		block = block[end-j:]
	}
}

// placeColumns stores a block that starts at a position in an array in Fortran order, whose first row is row top.
func (r *request) placeColumns(h npy.Header, block []float64, position, top int) {
	height, _ := h.Dims()
	for i, stored := position%height, position/height; len(block) > 0; i, stored = 0, stored+1 {
		part := block[:min(height-i, len(block))]
		block = block[len(part):]
		column := h.FortranColumn(stored)
		if j := r.table.position(column); j != Apart || column == r.target {
			values, stride := r.table.values(j)
			for k, v := range part {
				values[(top+i+k)*stride] = v
			}
		}
	}
}

// codeCategories finishes rows from:to, which hold undecoded elements. Categories become indices into words.
func (r *request) codeCategories(element npy.Type, from, to int) {
	for i := range r.source.Width {
		j := r.table.position(i)
		isCategory := r.Uses[i] == AsCategory
		if r.Uses[i] == Skip || !isCategory && element == element.Undecoded() {
			continue
		}
		values, stride := r.table.values(j)
		codes := map[uint64]float64{}
		for at := from * stride; at < to*stride; at += stride {
			if !isCategory {
				values[at] = element.Value(values[at])
				continue
			}
			bits := math.Float64bits(values[at])
			code, known := codes[bits]
			if !known {
				code = r.dictionary(j).add([]byte(element.Text(values[at])), false)
				codes[bits] = code
			}
			values[at] = code
		}
	}
}
