package npy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"richex/internal/system/machine"
	"richex/internal/system/pages"
	"richex/internal/system/parallel"
)

// blockLen is how many elements are converted at a time: few enough to stay in cache.
const blockLen = 1 << 15

// Read reads the array that comes next in a stream. The values are in row-major order, whatever the file's.
func Read(r io.Reader) (Header, []float64, error) {
	h, err := readHeader(r)
	if err != nil {
		return h, nil, err
	}
	values, err := (&Array{Header: h, stream: io.LimitReader(r, h.bytes())}).Values()
	return h, values, err
}

// Read fills dst with the elements that come next in r, in the file's order.
func (t Type) Read(dst []float64, r io.Reader) error {
	for block := range slices.Chunk(dst, blockLen) {
		if err := readFull(r, t.storage(block)); err != nil {
			return err
		}
		t.decode(block)
	}
	return nil
}

// An Array reads its elements on demand.
type Array struct {
	Header
	elements *io.SectionReader // nil for a stream
	stream   io.Reader
}

// Stream reads the header of the one array in r. Its elements can then be read once, in the file's order.
func Stream(r io.Reader) (*Array, error) {
	h, err := readHeader(r)
	return &Array{Header: h, stream: r}, err
}

// Open finds the arrays in a file of the given size, and checks that all their elements are there.
// There are several if numpy.save was called again on the open file.
func Open(r io.ReaderAt, size int64) (arrays []*Array, err error) {
	for offset := int64(0); offset < size || arrays == nil; {
		rest := io.NewSectionReader(r, offset, size-offset)
		h, err := readHeader(rest)
		start, _ := rest.Seek(0, io.SeekCurrent) // cannot fail
		if left := rest.Size() - start; err == nil && left < h.bytes() {
			err = fmt.Errorf("the shape %v takes %d bytes and there are %d: %w", h.Shape, h.bytes(), left, errCutOff)
		}
		if err != nil && arrays != nil {
			return nil, fmt.Errorf("after array %d, at byte %d: %w", len(arrays), offset, err)
		} else if err != nil {
			return nil, err
		}
		arrays = append(arrays, &Array{Header: h, elements: io.NewSectionReader(rest, start, h.bytes())})
		offset += start + h.bytes()
	}
	return arrays, nil
}

// readAt fills dst with the elements from position first on, in the file's order.
func (a *Array) readAt(dst []float64, first int) error {
	if a.stream == nil {
		size := int64(a.Type.Size())
		return a.Type.Read(dst, io.NewSectionReader(a.elements, int64(first)*size, int64(len(dst))*size))
	}
	if err := a.Type.Read(dst, a.stream); err != nil || first+len(dst) < a.Len() {
		return err
	}
	// Reading past the last element also makes a compressed stream check its sum.
	switch n, err := io.CopyN(io.Discard, a.stream, 1); {
	case n > 0:
		return errors.New("more follows its first array; arrays saved one after another must be the one file given, " +
			"and not compressed")
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("the file is damaged (%w); download or compress it again", err)
	}
	return nil
}

// ReadRows fills dst with whole rows of the matrix that Dims describes, from row first on.
// In Fortran order it makes one read a column, so ask for many rows at a time.
func (a *Array) ReadRows(dst []float64, first int) error {
	rows, cols := a.Dims()
	if first*cols+len(dst) > rows*cols {
		return fmt.Errorf("%d values from row %d on are outside the %d × %d array", len(dst), first, rows, cols)
	}
	if !a.Fortran || len(a.Shape) < 2 || len(dst) == 0 {
		return a.readAt(dst, first*cols)
	}
	column := make([]float64, len(dst)/cols)
	for stored := range cols {
		if err := a.readAt(column, stored*rows+first); err != nil {
			return err
		}
		j := a.fortranColumn(stored)
		for i, v := range column {
			dst[i*cols+j] = v
		}
	}
	return nil
}

// StreamsColumns says that no row is whole before the last column, so that the array must be read in one block.
func (a *Array) StreamsColumns() bool { return a.stream != nil && a.Fortran }

// ReadBlock fills dst with whole rows, from a position in row-major order on. The workers share the rows.
func (a *Array) ReadBlock(ctx context.Context, dst []float64, position int, pool *parallel.Pool) error {
	const shortestRead = 1024 // elements of a column, so that the calls to the system do not dominate
	_, cols := a.Dims()
	rowCost := cols
	switch {
	case a.StreamsColumns():
		return a.ReadRows(dst, 0)
	case a.stream != nil:
		pool = nil
	case a.Fortran:
		rowCost = min(cols, parallel.BlockEntries/shortestRead)
	}
	read := func(from, to int) error { return a.ReadRows(dst[from*cols:to*cols], position/cols+from) }
	return pool.Blocks(ctx, len(dst)/cols, rowCost, read)
}

// Values reads all the elements, in row-major order.
func (a *Array) Values() ([]float64, error) {
	if err := machine.Fits(fmt.Sprint("an array of shape ", a.Shape), 8*float64(a.Len())); err != nil {
		return nil, err
	}
	values := pages.Make[float64](a.Len(), a.Len())
	return values, a.ReadRows(values, 0)
}

// A Member is an array in a .npz archive, or a .npy file on its own.
type Member struct {
	Name string // without .npy
	Size uint64 // in bytes, with its header
	Open func() (io.Reader, error)
}

// Array starts to read the member, as a stream.
func (m Member) Array() (*Array, error) {
	r, err := m.Open()
	if err != nil {
		return nil, err
	}
	a, err := Stream(r)
	if err == nil && uint64(a.bytes()) > m.Size {
		err = fmt.Errorf("it is cut off: an array of shape %v does not fit in its %d bytes", a.Shape, m.Size)
	}
	return a, err
}
