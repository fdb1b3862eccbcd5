package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// file builds a version 1 file without this package's writer.
func file(descr, fortran, shape string, order binary.ByteOrder, elements any) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	raw := append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(header))), header...)
	raw, _ = binary.Append(raw, order, elements)
	return raw
}

func open(raw []byte) (*Array, error) {
	arrays, err := Open(bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		return nil, err
	}
	return arrays[0], nil
}

func TestEveryTypeIsReadAndWritten(t *testing.T) {
	signed, unsigned := []float64{1, -2, 100}, []float64{1, 0, 200}
	for _, c := range []struct {
		kind     string
		elements any
		want     []float64
	}{
		{"f2", []uint16{0x3c00, 0xc000, 0x5640}, signed}, {"f4", []float32{1, -2, 100}, signed}, {"f8", signed, signed},
		{"i1", []int8{1, -2, 100}, signed}, {"i2", []int16{1, -2, 100}, signed}, {"i4", []int32{1, -2, 100}, signed}, {"i8", []int64{1, -2, 100}, signed},
		{"u1", []uint8{1, 0, 200}, unsigned}, {"u2", []uint16{1, 0, 200}, unsigned}, {"u4", []uint32{1, 0, 200}, unsigned}, {"u8", []uint64{1, 0, 200}, unsigned},
		{"b1", []bool{true, false, true}, []float64{1, 0, 1}},
	} {
		for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
			raw := file("'"+mark+c.kind+"'", "False", "3,", order, c.elements)
			h, got, err := Read(bytes.NewReader(raw))
			if err != nil || !slices.Equal(got, c.want) {
				t.Fatalf("%s%s: %v, %v", mark, c.kind, got, err)
			}
			var written bytes.Buffer
			if err := WriteAs(&written, h.Type, h.Shape, got); err != nil {
				t.Fatal(err)
			}
			if start := written.Len() - binary.Size(c.elements); start%64 != 0 || !bytes.HasSuffix(raw, written.Bytes()[start:]) || !strings.Contains(written.String(), "(3,)") {
				t.Errorf("%s was written as %q", h.Type, &written)
			}
		}
	}
}

func TestRowsInEitherOrder(t *testing.T) {
	const rows, middle, last = 7000, 2, 3 // more than one block of elements
	var rowMajor, columnMajor []float64
	for i := range rows * middle * last {
		rowMajor = append(rowMajor, float64(i))
		columnMajor = append(columnMajor, float64(i%rows*middle*last+i/rows%middle*last+i/rows/middle))
	}
	var plain bytes.Buffer
	if err := Write(&plain, []int{rows, middle, last}, rowMajor); err != nil {
		t.Fatal(err)
	}
	for _, raw := range [][]byte{plain.Bytes(), file("'<f8'", "True", "7000, 2, 3", binary.LittleEndian, columnMajor)} {
		if _, got, err := Read(bytes.NewReader(raw)); err != nil || !slices.Equal(got, rowMajor) {
			t.Fatal("the whole array differs: ", err)
		}
		a, err := open(raw)
		if err != nil {
			t.Fatal(err)
		}
		two := make([]float64, 12)
		if err := a.ReadRows(two, 5); err != nil || !slices.Equal(two, rowMajor[30:42]) {
			t.Error(two, err)
		}
		if a.ReadRows(two, rows-1) == nil {
			t.Error("a row past the end was read")
		}
	}
}

func TestRefusals(t *testing.T) {
	array := func(descr, shape string) string {
		return string(file(descr, "False", shape, binary.LittleEndian, []float64{1, 2}))
	}
	for raw, want := range map[string]string{
		array("'|O'", "2,"):                      "Python objects",
		array("[('a', '<f8')]", "2,"):            "records",
		array("'<c16'", "1,"):                    "<c16",
		array("'<f8'", "3,"):                     "cut off",
		array("'<f8'", "2,")[:20]:                "cut off",
		array("'<f8'", "-1, 2"):                  "damaged",
		array("'<f8'", "4294967296, 4294967296"): "too large",
		array("'<f8'", "10000000, 10000000"):     "10000000",
		Magic + "\x02\x00\xff\xff\xff\xff":       "damaged",
		Magic + "\x09\x00":                       "version 9",
		"1,2\n3,4\n":                             "not a .npy file",
	} {
		_, _, streamed := Read(strings.NewReader(raw))
		_, opened := open([]byte(raw))
		for _, err := range []error{streamed, opened} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: %v, want %s", raw, err, want)
			}
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(file("'>i2'", "True", "2, 1, 3", binary.BigEndian, []int16{1, 2, 3, 4, 5, 6}))
	f.Add(file("'<f2'", "False", "", binary.LittleEndian, []uint16{1}))
	f.Fuzz(func(t *testing.T, raw []byte) {
		a, err := open(raw)
		if err != nil {
			return
		}
		rows := make([]float64, a.Len())
		_, whole, err := Read(bytes.NewReader(raw))
		if err != nil || a.ReadRows(rows, 0) != nil || !bytes.Equal(view[byte](rows), view[byte](whole)) {
			t.Fatal(rows, whole, err)
		}
	})
}

func TestANumberIsNotWrittenAsAnInfinity(t *testing.T) {
	for kind, largest := range map[Type]float64{Float16: 65504, Float32: math.MaxFloat32} {
		var file bytes.Buffer
		if fits, beyond := kind.Write(&file, []float64{largest}), kind.Write(&file, []float64{-1.001 * largest}); fits != nil || beyond == nil {
			t.Errorf("%s: the largest gives %v, and a larger one %v", kind, fits, beyond)
		}
	}
}

func TestBFloat16RoundsToEvenUpToItsLargest(t *testing.T) {
	const limit = 0x1p128 - 0x1p119 - 0x1p103
	var file bytes.Buffer
	if err := BFloat16.Write(&file, []float64{1 + 0x1p-8, -1 - 0x3p-8, math.Nextafter(limit, 0)}); err != nil {
		t.Fatal(err)
	}
	got := make([]float64, 3)
	if err := BFloat16.Read(got, &file); err != nil || !slices.Equal(got, []float64{1, -1 - 0x1p-6, 0x1p128 - 0x1p120}) {
		t.Error(got, err)
	}
	if BFloat16.Write(&file, []float64{limit}) == nil {
		t.Error("a number was written as an infinity")
	}
}
