package npy

import (
	"fmt"
	"io"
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

// Write writes elements, without a header.
func (t Type) Write(w io.Writer, data []float64) error {
	var scratch []float64
	for block := range slices.Chunk(data, blockLen) {
		scratch = append(scratch[:0], block...)
		if _, err := w.Write(t.encode(scratch)); err != nil {
			return err
		}
	}
	return nil
}
