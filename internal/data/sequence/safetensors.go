package sequence

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"richex/internal/data/npy"
)

// A safetensors file is the length of its header in 8 bytes, the header in JSON, and the tensors' bytes,
// little-endian and row-major.
type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"` // from the end of the header

	name string
}

// maxHeader is the format's own limit.
const maxHeader = 100_000_000

var floatTypes = map[string]npy.Type{"F64": npy.Float64, "F32": npy.Float32, "F16": npy.Float16, "BF16": npy.BFloat16}

func (c *checkpoint) openSafetensors(ctx context.Context) error {
	file, err := c.Random(ctx)
	if err != nil {
		return err
	}
	entries, start, err := readEntries(file)
	if err != nil {
		return err
	}
	c.extension = ".safetensors"
	end := int64(0)
	for _, e := range entries {
		if e.Offsets[0] < end || e.Offsets[1] < e.Offsets[0] || e.Offsets[1] > file.Size()-start {
			return fmt.Errorf("it is cut off or damaged: %s has no place of its own in the file", label(e.name))
		}
		end = e.Offsets[1]
		data := io.NewSectionReader(file, start+e.Offsets[0], end-e.Offsets[0])
		if c.tensors[e.name], err = e.tensor(data); err != nil {
			return fmt.Errorf("%s %w", label(e.name), err)
		}
	}
	c.rewrite = func(w io.Writer, values map[string][]float64) error {
		copied := int64(0)
		copyUpTo := func(end int64) error {
			_, err := io.Copy(w, io.NewSectionReader(file, copied, end-copied))
			return err
		}
		for _, e := range entries {
			if element := floatTypes[e.Type]; values[e.name] != nil {
				if err := errors.Join(copyUpTo(start+e.Offsets[0]), element.Write(w, values[e.name])); err != nil {
					return err
				}
				copied = start + e.Offsets[1]
			}
		}
		return copyUpTo(file.Size())
	}
	return nil
}

// readEntries returns the tensors in the order of their bytes, and where those start.
func readEntries(file *io.SectionReader) (entries []entry, start int64, err error) {
	var length int64
	err = binary.Read(io.NewSectionReader(file, 0, 8), binary.LittleEndian, &length)
	if err != nil || length < 0 || length > maxHeader {
		return nil, 0, errors.New("it does not start with the length of a safetensors header")
	}
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.NewSectionReader(file, 8, length)).Decode(&header); err != nil {
		return nil, 0, fmt.Errorf("its header is cut off or damaged: %w", err)
	}
	delete(header, "__metadata__")
	for name, text := range header {
		e := entry{name: name}
		if err := json.Unmarshal(text, &e); err != nil {
			return nil, 0, fmt.Errorf("its header is damaged at %s: %w", label(name), err)
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(slices.Compare(a.Offsets[:], b.Offsets[:]), cmp.Compare(a.name, b.name))
	})
	return entries, 8 + length, nil
}

func (e entry) tensor(data *io.SectionReader) (tensor, error) {
	element, ok := floatTypes[e.Type]
	if !ok {
		return tensor{}, nil
	}
	size := 1.0 // a float, so that a damaged header cannot overflow it
	for _, n := range e.Shape {
		size *= float64(n)
	}
	if size*float64(element.Size()) != float64(data.Size()) {
		return tensor{}, fmt.Errorf("has %d bytes, which do not fit its shape %v", data.Size(), e.Shape)
	}
	read := func(dst []float64) error { return element.Read(dst, data) }
	return tensor{npy.Header{Type: element, Shape: e.Shape}, read, section(data)}, nil
}
