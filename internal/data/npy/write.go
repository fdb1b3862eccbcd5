package npy

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Write writes row-major data as an array of float64.
func Write(w io.Writer, shape []int, data []float64) error { return WriteAs(w, Float64, shape, data) }

// WriteAs writes row-major data as an array of the given type.
func WriteAs(w io.Writer, t Type, shape []int, data []float64) error {
	h := Header{Type: t, Shape: shape}
	if err := t.check(); err != nil {
		return err
	}
	if h.Len() != len(data) {
		return fmt.Errorf("%d values do not fill the shape %v", len(data), shape)
	}
	if _, err := w.Write(h.encode()); err != nil {
		return err
	}
	return t.Write(w, data)
}

// overflows holds, for each narrow float, the least size that rounds to infinity in it. Those of 16 bits round by way of f4.
var overflows = map[Type]float64{"f2": 65520 - 0x1p-9, "B2": 0x1p128 - 0x1p119 - 0x1p103, "f4": 0x1p128 - 0x1p103}

// Write writes elements, without a header. It refuses a number that would turn into an infinity.
func (t Type) Write(w io.Writer, data []float64) error {
	if limit, narrow := overflows[t[1:]]; narrow {
		tooLarge := func(v float64) bool { return math.Abs(v) >= limit && !math.IsInf(v, 0) }
		if i := slices.IndexFunc(data, tooLarge); i >= 0 {
			return fmt.Errorf("%g is too large for a float of %d bits", data[i], 8*t.Size())
		}
	}
	var scratch []float64
	for block := range slices.Chunk(data, blockLen) {
		scratch = append(scratch[:0], block...)
		if _, err := w.Write(t.encode(scratch)); err != nil {
			return err
		}
	}
	return nil
}

// WriteCSR writes compressed rows as the .npz that scipy.sparse.load_npz reads.
func WriteCSR(w io.Writer, cols int, starts []int, columns []int32, values []float64) error {
	archive := zip.NewWriter(w)
	pointers := make([]int64, len(starts))
	for i, start := range starts {
		pointers[i] = int64(start)
	}
	return errors.Join(
		addArray(archive, "format", Header{Type: "|S3"}, []byte("csr")),
		addArray(archive, "shape", Header{Type: "<i8", Shape: []int{2}}, []int64{int64(len(starts) - 1), int64(cols)}),
		addArray(archive, "indptr", Header{Type: "<i8", Shape: []int{len(pointers)}}, pointers),
		addArray(archive, "indices", Header{Type: "<i4", Shape: []int{len(columns)}}, columns),
		addArray(archive, "data", Header{Type: Float64, Shape: []int{len(values)}}, values),
		archive.Close(),
	)
}

func addArray[T byte | int32 | int64 | float64](archive *zip.Writer, name string, h Header, elements []T) error {
	member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
	if err == nil {
		_, err = member.Write(h.encode())
	}
	for block := range slices.Chunk(elements, blockLen) {
		if err == nil {
			err = binary.Write(member, binary.LittleEndian, block)
		}
	}
	return err
}
