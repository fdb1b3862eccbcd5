package npy

import (
	"fmt"
	"io"
	"slices"

	"richex/internal/machine"
)

// blockLen is how many elements are converted at a time: few enough to stay in cache.
const blockLen = 1 << 15

// Read reads a whole array from a stream. The values are in row-major order, whatever the file's.
func Read(r io.Reader) (Header, []float64, error) {
	h, err := ReadHeader(r)
	if err != nil {
		return h, nil, err
	}
	if err := machine.Fits(fmt.Sprint("an array of shape ", h.Shape), 8*float64(h.Len())); err != nil {
		return h, nil, err
	}
	values := make([]float64, h.Len())
	if !h.Fortran {
		return h, values, h.ReadNext(values, r)
	}
	reversed := slices.Clone(h.Shape)
	slices.Reverse(reversed)
	block := make([]float64, min(blockLen, len(values)))
	for first := 0; first < len(values); first += blockLen {
		block = block[:min(blockLen, len(values)-first)]
		if err := h.ReadNext(block, r); err != nil {
			return h, nil, err
		}
		for i, v := range block {
			values[transposed(first+i, reversed)] = v
		}
	}
	return h, values, nil
}

// ReadNext fills dst with the elements that come next in r, in the file's order.
func (h Header) ReadNext(dst []float64, r io.Reader) error {
	for block := range slices.Chunk(dst, blockLen) {
		if err := readFull(r, h.Type.storage(block)); err != nil {
			return err
		}
		h.Type.decode(block)
	}
	return nil
}

// transposed turns a row-major position in an array of the given shape into the column-major one.
func transposed(position int, shape []int) (result int) {
	for _, n := range slices.Backward(shape) {
		result = result*n + position%n
		position /= n
	}
	return result
}

// An Array reads parts of a file on demand. Several goroutines may use it at once.
type Array struct {
	Header
	elements *io.SectionReader
}

// Open reads the header of a file of the given size, and checks that all the elements are there.
func Open(r io.ReaderAt, size int64) (*Array, error) {
	file := io.NewSectionReader(r, 0, size)
	h, err := ReadHeader(file)
	if err != nil {
		return nil, err
	}
	start, _ := file.Seek(0, io.SeekCurrent) // cannot fail
	need := int64(h.Len()) * int64(h.Type.Size())
	if size-start < need {
		return nil, fmt.Errorf("the shape %v takes %d bytes and there are %d: %w", h.Shape, need, size-start, errCutOff)
	}
	return &Array{h, io.NewSectionReader(r, start, need)}, nil
}

// ReadAt fills dst with the elements from position first on, in the file's order.
func (a *Array) ReadAt(dst []float64, first int) error {
	size := int64(a.Type.Size())
	return a.ReadNext(dst, io.NewSectionReader(a.elements, int64(first)*size, int64(len(dst))*size))
}

// ReadRows fills dst with whole rows of the matrix that Dims describes, from row first on.
func (a *Array) ReadRows(dst []float64, first int) error {
	_, cols := a.Dims()
	return a.ReadBlock(dst, first, 0, cols)
}

// ReadBlock fills dst, in row-major order, with the len(dst)/cols × cols block that starts at (row, col).
// It makes one read a row, or one a column in Fortran order.
func (a *Array) ReadBlock(dst []float64, row, col, cols int) error {
	if len(dst) == 0 {
		return nil
	}
	height, width := a.Dims()
	rows := len(dst) / cols
	if row+rows > height || col+cols > width {
		return fmt.Errorf("a %d × %d block at (%d, %d) is outside the %d × %d array", rows, cols, row, col, height, width)
	}
	if a.Fortran && len(a.Shape) > 1 {
		return a.readColumns(dst, row, col, cols)
	}
	if cols == width {
		return a.ReadAt(dst, row*width)
	}
	for i := range rows {
		if err := a.ReadAt(dst[i*cols:][:cols], (row+i)*width+col); err != nil {
			return err
		}
	}
	return nil
}

func (a *Array) readColumns(dst []float64, row, col, cols int) error {
	column := make([]float64, len(dst)/cols)
	for j := range cols {
		if err := a.ReadAt(column, transposed(col+j, a.Shape[1:])*a.Shape[0]+row); err != nil {
			return err
		}
		for i, v := range column {
			dst[i*cols+j] = v
		}
	}
	return nil
}
