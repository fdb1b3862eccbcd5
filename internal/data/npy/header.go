// Package npy reads and writes NumPy's .npy files, whole or in parts, as float64.
//
// The format is documented in numpy.lib.format. No size in a header is trusted before it is checked.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Magic is how every .npy file starts.
const Magic = "\x93NUMPY"

const (
	maxHeaderBytes = 1<<16 - 1
	maxElements    = 1 << 56 // so that byte offsets cannot overflow
)

var (
	errCutOff = errors.New("the .npy file is cut off; save or copy it again")
	errHeader = errors.New("the .npy header is damaged; save the array again with numpy.save")

	typeEntry  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

// A Header describes an array.
type Header struct {
	Type    Type
	Shape   []int
	Fortran bool // the first index varies fastest in the file
}

// Len counts the elements.
func (h Header) Len() int {
	rows, cols := h.Dims()
	return rows * cols
}

// Dims views the array as a matrix: the first axis by all the others.
func (h Header) Dims() (rows, cols int) {
	if len(h.Shape) == 0 {
		return 1, 1
	}
	cols = 1
	for _, n := range h.Shape[1:] {
		cols *= n
	}
	return h.Shape[0], cols
}

// bytes is the size of the elements.
func (h Header) bytes() int64 { return int64(h.Len()) * int64(h.Type.Size()) }

// fortranColumn is the column, as Dims counts them, that a file in Fortran order stores at a position.
func (h Header) fortranColumn(stored int) (j int) {
	for axis := 1; axis < len(h.Shape); axis++ {
		j = j*h.Shape[axis] + stored%h.Shape[axis]
		stored /= h.Shape[axis]
	}
	return j
}

// readHeader reads up to the first element. It refuses arrays of anything but real numbers.
func readHeader(r io.Reader) (Header, error) {
	var start [len(Magic) + 2]byte
	if err := readFull(r, start[:]); err != nil {
		return Header{}, err
	}
	if string(start[:len(Magic)]) != Magic {
		return Header{}, errors.New("it is not a .npy file; save the array with numpy.save")
	}
	version := start[len(Magic)]
	if version < 1 || version > 3 {
		return Header{}, fmt.Errorf("the .npy format has version %d, and only 1 to 3 are known", version)
	}
	var length [4]byte // 2 bytes in version 1
	if err := readFull(r, length[:min(2*version, 4)]); err != nil {
		return Header{}, err
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxHeaderBytes {
		return Header{}, errHeader
	}
	text := make([]byte, n)
	if err := readFull(r, text); err != nil {
		return Header{}, err
	}
	return parseHeader(string(text))
}

func parseHeader(text string) (Header, error) {
	descr := typeEntry.FindStringSubmatch(text)
	order := orderEntry.FindStringSubmatch(text)
	shape := shapeEntry.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return Header{}, errHeader
	}
	h := Header{Type: Type(descr[1]), Fortran: order[1] == "True"}
	if err := h.Type.check(); err != nil {
		return Header{}, err
	}
	elements := 1.0
	for field := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(field)
		elements *= float64(max(n, 1))
		if err != nil || elements > maxElements {
			return Header{}, fmt.Errorf("the shape (%.80s) is too large for any memory: %w", shape[1], errHeader)
		}
		h.Shape = append(h.Shape, n)
	}
	return h, nil
}

// encode writes the header in version 1, padded to 64 bytes as NumPy does.
func (h Header) encode() []byte {
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Shape), "[]"), " ", ", ")
	if len(h.Shape) == 1 {
		shape += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", h.Type, shape)
	text += strings.Repeat(" ", 63-(len(Magic)+4+len(text))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}

func readFull(r io.Reader, dst []byte) error {
	_, err := io.ReadFull(r, dst)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return err
}
