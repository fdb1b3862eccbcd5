package sequence

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/x448/float16"

	"richex/internal/table"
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

type codec struct {
	size   int64
	decode func([]byte) float64
	append func([]byte, float64) []byte
}

var little = binary.LittleEndian

var floatCodecs = map[string]codec{
	"F64": {8,
		func(b []byte) float64 { return math.Float64frombits(little.Uint64(b)) },
		func(b []byte, v float64) []byte { return little.AppendUint64(b, math.Float64bits(v)) }},
	"F32": {4,
		func(b []byte) float64 { return float64(math.Float32frombits(little.Uint32(b))) },
		func(b []byte, v float64) []byte { return little.AppendUint32(b, math.Float32bits(float32(v))) }},
	"F16": {2,
		func(b []byte) float64 { return float64(float16.Frombits(little.Uint16(b)).Float32()) },
		func(b []byte, v float64) []byte {
			return little.AppendUint16(b, float16.Fromfloat32(float32(v)).Bits())
		}},
	"BF16": {2, // the upper half of a float32, rounded to even
		func(b []byte) float64 { return float64(math.Float32frombits(uint32(little.Uint16(b)) << 16)) },
		func(b []byte, v float64) []byte {
			bits := math.Float32bits(float32(v))
			return little.AppendUint16(b, uint16((bits+0x7fff+bits>>16&1)>>16))
		}},
}

var integerTypes = []string{"BOOL", "U8", "I8", "U16", "I16", "U32", "I32", "U64", "I64"}

// chunk is how many numbers are converted at a time.
const chunk = 1 << 14

// isSafetensors goes by the name, since the format has no magic number.
func isSafetensors(f *table.File) bool {
	return strings.EqualFold(filepath.Ext(f.Name), ".safetensors")
}

func openSafetensors(file *stored) (*checkpoint, error) {
	entries, start, err := readEntries(file)
	if err != nil {
		return nil, err
	}
	c := &checkpoint{extension: ".safetensors", tensors: map[string]tensor{}}
	end := int64(0)
	for _, e := range entries {
		if e.Offsets[0] < end || e.Offsets[1] < e.Offsets[0] || e.Offsets[1] > file.size-start {
			return nil, fmt.Errorf("it is cut off or damaged: %s has no place of its own in the file", label(e.name))
		}
		end = e.Offsets[1]
		if c.tensors[e.name], err = e.tensor(io.NewSectionReader(file, start+e.Offsets[0], end-e.Offsets[0])); err != nil {
			return nil, fmt.Errorf("%s %w", label(e.name), err)
		}
	}
	c.rewrite = func(w io.Writer, values map[string][]float64) error {
		copied := int64(0)
		copyUpTo := func(end int64) error {
			_, err := io.Copy(w, io.NewSectionReader(file, copied, end-copied))
			return err
		}
		for _, e := range entries {
			if codec, ok := floatCodecs[e.Type]; ok {
				if err := errors.Join(copyUpTo(start+e.Offsets[0]), codec.write(w, values[e.name])); err != nil {
					return err
				}
				copied = start + e.Offsets[1]
			}
		}
		return copyUpTo(file.size)
	}
	return c, nil
}

// readEntries returns the tensors in the order of their bytes, and where those start.
func readEntries(file *stored) (entries []entry, start int64, err error) {
	var length int64
	if err := binary.Read(io.NewSectionReader(file, 0, 8), little, &length); err != nil || length < 0 || length > maxHeader {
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
	codec, ok := floatCodecs[e.Type]
	if !ok && !slices.Contains(integerTypes, e.Type) {
		return tensor{}, fmt.Errorf("has the type %q; save it as F64, F32, F16 or BF16", e.Type)
	}
	if !ok {
		return tensor{}, nil
	}
	size := 1.0 // a float cannot wrap round
	for _, n := range e.Shape {
		size *= float64(n)
	}
	if size*float64(codec.size) != float64(data.Size()) {
		return tensor{}, fmt.Errorf("has %d bytes, which do not fit its shape %v", data.Size(), e.Shape)
	}
	return tensor{e.Shape, int(size), func(dst []float64) error { return codec.read(dst, data) }}, nil
}

func (c codec) read(dst []float64, r io.Reader) error {
	buffer := make([]byte, int64(min(len(dst), chunk))*c.size)
	for part := range slices.Chunk(dst, chunk) {
		if _, err := io.ReadFull(r, buffer[:int64(len(part))*c.size]); err != nil {
			return err
		}
		for j := range part {
			part[j] = c.decode(buffer[int64(j)*c.size:])
		}
	}
	return nil
}

func (c codec) write(w io.Writer, values []float64) error {
	var buffer []byte
	for part := range slices.Chunk(values, chunk) {
		buffer = buffer[:0]
		for _, v := range part {
			buffer = c.append(buffer, v)
		}
		if _, err := w.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}
