package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"
)

// A Type is NumPy's name for an element: byte order, kind and size, such as "<f8" or "|u1".
type Type string

// The little-endian floats.
const (
	Float16  Type = "<f2"
	Float32  Type = "<f4"
	Float64  Type = "<f8"
	BFloat16 Type = "<B2" // the upper half of a float32; safetensors has it, and NumPy does not
)

var (
	knownType       = regexp.MustCompile(`^[<>|=](f[248]|[iu][1248]|b1)$`)
	hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1
)

// ErrType marks an array of anything but real numbers.
var ErrType = errors.New("which cannot be read")

func (t Type) check() error {
	switch {
	case knownType.MatchString(string(t)):
		return nil
	case t == "":
		return fmt.Errorf("it is an array of records, %w; save a plain array of numbers", ErrType)
	case strings.Contains(string(t), "O"):
		return fmt.Errorf("it is an array of Python objects, %w; save array.astype(float)", ErrType)
	}
	return fmt.Errorf("its elements have the type %.20q, %w; save floats of up to 64 bits, integers or booleans",
		t, ErrType)
}

// Size is the bytes in an element.
func (t Type) Size() int { return int(t[2] - '0') }

// IsFloat tells floats from integers and booleans.
func (t Type) IsFloat() bool { return t[1] == 'f' }

// IsBoolean tells booleans from numbers.
func (t Type) IsBoolean() bool { return t[1] == 'b' }

// Undecoded is a type to read the same elements as, with nothing lost. A float64 cannot hold every 64-bit integer,
// so for those it holds the bits. Value and Text take what was read.
func (t Type) Undecoded() Type {
	if t.Size() == 8 {
		return t[:1] + "f8"
	}
	return t
}

// Value decodes an undecoded 64-bit integer.
func (t Type) Value(undecoded float64) float64 {
	if t[1] == 'u' {
		return float64(math.Float64bits(undecoded))
	}
	return float64(int64(math.Float64bits(undecoded)))
}

// Text writes an undecoded element exactly.
func (t Type) Text(undecoded float64) string {
	switch t[1:] {
	case "i8":
		return strconv.FormatInt(int64(math.Float64bits(undecoded)), 10)
	case "u8":
		return strconv.FormatUint(math.Float64bits(undecoded), 10)
	}
	return strconv.FormatFloat(undecoded, 'f', -1, 64)
}

// swap converts raw between the type's byte order and the host's.
func (t Type) swap(raw []byte) {
	if t[0] == '<' && hostIsBigEndian || t[0] == '>' && !hostIsBigEndian {
		for element := range slices.Chunk(raw, t.Size()) {
			slices.Reverse(element)
		}
	}
}

// storage is the first bytes of values, as many as its elements take in a file.
func (t Type) storage(values []float64) []byte { return view[byte](values)[:len(values)*t.Size()] }

// decode turns the file's bytes in t.storage(values) into values, in place.
func (t Type) decode(values []float64) {
	t.swap(t.storage(values))
	switch t[1:] {
	case "f2":
		for i, bits := range slices.Backward(view[uint16](values)[:len(values)]) {
			values[i] = float64(float16.Frombits(bits).Float32())
		}
	case "B2":
		for i, bits := range slices.Backward(view[uint16](values)[:len(values)]) {
			values[i] = float64(math.Float32frombits(uint32(bits) << 16))
		}
	case "f8":
	default:
		casts[t[1:]].widen(values)
	}
}

// encode undoes decode.
func (t Type) encode(values []float64) []byte {
	switch halves := view[uint16](values); t[1:] {
	case "f2":
		for i, v := range values {
			halves[i] = float16.Fromfloat32(float32(v)).Bits()
		}
	case "B2":
		for i, v := range values {
			bits := math.Float32bits(float32(v))
			halves[i] = uint16((bits + 0x7fff + bits>>16&1) >> 16) // rounded to even
		}
	case "f8":
	default:
		casts[t[1:]].narrow(values)
	}
	t.swap(t.storage(values))
	return t.storage(values)
}

type element interface {
	float32 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// A cast converts in place between float64s and the narrower elements packed at their start.
type cast struct{ widen, narrow func(values []float64) }

var casts = map[Type]cast{
	"f4": castOf[float32](), "b1": castOf[uint8](),
	"i1": castOf[int8](), "i2": castOf[int16](), "i4": castOf[int32](), "i8": castOf[int64](),
	"u1": castOf[uint8](), "u2": castOf[uint16](), "u4": castOf[uint32](), "u8": castOf[uint64](),
}

func castOf[T element]() cast {
	return cast{
		widen: func(values []float64) {
			packed := view[T](values)
			for i := len(values) - 1; i >= 0; i-- {
				values[i] = float64(packed[i])
			}
		},
		narrow: func(values []float64) {
			packed := view[T](values)
			for i, v := range values {
				packed[i] = T(v)
			}
		},
	}
}

// view reads the memory of values as Ts.
func view[T element](values []float64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*8/int(unsafe.Sizeof(T(0))))
}
