package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

func damagedParquet(cause any) error {
	return fmt.Errorf("the Parquet file is cut off or damaged (%v); save or copy it again", cause)
}

// guarded runs code that calls the Parquet library, which panics on some damaged files.
func guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = damagedParquet(cause)
		}
	}()
	return run()
}

// A parquetFile mends what the library misreads in files that other programs write.
type parquetFile struct {
	*parquet.File
	// DuckDB takes the differences of INT32 values in 64 bits, so they can be 33 bits wide, which the library's
	// 32-bit decoder turns into wrong values. The encoding is the same for both widths, so such chunks
	// are read from a view of the file that calls them INT64. It is nil if there are none.
	widened *parquet.File
}

func openParquetFile(stored *io.SectionReader) (f parquetFile, err error) {
	options := []parquet.FileOption{
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(
			emptyPages{&parquet.Snappy}, emptyPages{&parquet.Gzip}, emptyPages{&parquet.Brotli},
			emptyPages{&parquet.Zstd}, emptyPages{&parquet.Lz4Raw}),
	}
	if f.File, err = parquet.OpenFile(stored, stored.Size(), options...); err != nil {
		return f, err
	}
	metadata := *f.Metadata()
	hasDeltas := func(g format.RowGroup) bool { return slices.ContainsFunc(g.Columns, isInt32Deltas) }
	if !slices.ContainsFunc(metadata.RowGroups, hasDeltas) {
		return f, nil
	}
	metadata.Schema = slices.Clone(metadata.Schema)
	for i, element := range metadata.Schema {
		if element.Type.V == format.Int32 {
			metadata.Schema[i].Type.V = format.Int64
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &metadata)
	if err != nil {
		return f, err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...)
	f.widened, err = parquet.OpenFile(withFooter{stored, footer}, stored.Size()+int64(len(footer)), options...)
	return f, err
}

// isInt32Deltas tells whether all of a chunk's values are differences of INT32. RLE and BIT_PACKED are for its nulls.
func isInt32Deltas(chunk format.ColumnChunk) bool {
	encodings := slices.DeleteFunc(slices.Clone(chunk.MetaData.Encoding), func(e format.Encoding) bool {
		return e == format.RLE || e == format.BitPacked
	})
	return chunk.MetaData.Type == format.Int32 && slices.Equal(encodings, []format.Encoding{format.DeltaBinaryPacked})
}

// values reads a column of a row group. Those of a widened chunk are right in their low 32 bits.
func (f parquetFile) values(group, column int) parquet.ValueReader {
	file := f.File
	if isInt32Deltas(f.Metadata().RowGroups[group].Columns[column]) {
		file = f.widened
	}
	return parquet.NewColumnChunkValueReader(file.RowGroups()[group].ColumnChunks()[column])
}

// withFooter is a file followed by another footer.
type withFooter struct {
	file   *io.SectionReader
	footer []byte
}

func (w withFooter) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < w.file.Size() {
		return w.file.ReadAt(dst, offset)
	}
	return bytes.NewReader(w.footer).ReadAt(dst, offset-w.file.Size())
}

// emptyPages lets a codec take no bytes at all, which Arrow writes for a page of nulls.
type emptyPages struct{ compress.Codec }

func (e emptyPages) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return e.Codec.Decode(dst, src)
}

// A parquetType says how to read a column's values.
type parquetType struct {
	number   func(parquet.Value) float64 // nil for strings and booleans
	text     func(parquet.Value) []byte  // nil if number is exact
	isString bool
	opaque   string // its name, if it cannot be read
}

// cell writes a value as text. A null is empty.
func (t parquetType) cell(v parquet.Value) []byte {
	switch {
	case v.IsNull():
		return nil
	case t.text != nil:
		return t.text(v)
	}
	return strconv.AppendFloat(nil, t.number(v), 'f', -1, 64)
}

func typeOf(t parquet.Type) parquetType {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	plain := physicalTypes[t.Kind()]
	switch logical := logical.(type) {
	case nil:
		if t.Kind() != parquet.Int96 && t.Kind() != parquet.FixedLenByteArray {
			return plain
		}
	case *format.StringType, *format.EnumType, *format.NullType:
		return physicalTypes[parquet.ByteArray]
	case *format.IntType:
		if logical.IsSigned {
			return plain
		}
		return unsignedTypes[t.Kind()]
	case *format.DecimalType:
		if plain.number == nil {
			plain = bigEndianInteger
		}
		if logical.Scale == 0 {
			return plain
		}
		unit := math.Pow10(int(logical.Scale))
		return parquetType{number: func(v parquet.Value) float64 { return plain.number(v) / unit }}
	case *format.Float16Type:
		return parquetType{number: func(v parquet.Value) float64 {
			return float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32())
		}}
	}
	return parquetType{opaque: t.String()}
}

var (
	physicalTypes = map[parquet.Kind]parquetType{
		parquet.Boolean:   {text: func(v parquet.Value) []byte { return strconv.AppendBool(nil, v.Boolean()) }},
		parquet.ByteArray: {text: parquet.Value.ByteArray, isString: true},
		parquet.Double:    {number: parquet.Value.Double},
		parquet.Float:     {number: func(v parquet.Value) float64 { return float64(v.Float()) }},
		parquet.Int32:     {number: func(v parquet.Value) float64 { return float64(v.Int32()) }},
		parquet.Int64: {
			number: func(v parquet.Value) float64 { return float64(v.Int64()) },
			text:   func(v parquet.Value) []byte { return strconv.AppendInt(nil, v.Int64(), 10) },
		},
	}
	unsignedTypes = map[parquet.Kind]parquetType{
		parquet.Int32: {number: func(v parquet.Value) float64 { return float64(v.Uint32()) }},
		parquet.Int64: {
			number: func(v parquet.Value) float64 { return float64(v.Uint64()) },
			text:   func(v parquet.Value) []byte { return strconv.AppendUint(nil, v.Uint64(), 10) },
		},
	}
	bigEndianInteger = parquetType{
		number: func(v parquet.Value) float64 {
			x, _ := twosComplement(v.ByteArray()).Float64()
			return x
		},
		text: func(v parquet.Value) []byte { return twosComplement(v.ByteArray()).Append(nil, 10) },
	}
)

func twosComplement(bytes []byte) *big.Int {
	n := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return n
}
