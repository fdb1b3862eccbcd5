package table

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A File is a stream of decompressed bytes, in which text has become UTF-8.
type File struct {
	Name   string // for messages
	Format Format

	options Options
	file    *os.File
	copies  []*os.File    // temporary ones
	size    int64         // 0 for a pipe
	raw     io.Seeker     // tells how many bytes have been read
	ahead   *bufio.Reader // holds those of them that are not yet used
	packed  bool          // by gzip, bzip2 or xz
	content *bufio.Reader

	head      []byte // the first lines of text, until they are read
	pending   []byte // text that has been read and not yet handed out
	line      int    // the number of pending's first line
	textBytes int64  // read so far
	ended     bool   // all of the text is in pending, or has been handed out
}

// OpenFile opens path, or standard input for "-", and tells its format. It may be compressed by gzip, bzip2 or xz.
func OpenFile(path string, options Options) (*File, error) {
	f := &File{Name: "standard input", options: options, file: os.Stdin, line: 1}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		f.Name, f.file = path, file
	}
	if info, err := f.file.Stat(); err == nil && info.Mode().IsRegular() {
		f.size = info.Size()
	}
	err := f.unpack()
	if err == nil {
		f.Format, err = f.tellFormat()
	}
	if err != nil {
		f.Close()
		return nil, f.Named(err)
	}
	return f, nil
}

// bzip2Start is the format's letters and block size, and the magic number of a block or of the end.
var bzip2Start = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

func (f *File) unpack() error {
	var r io.Reader
	raw := bufio.NewReaderSize(f.file, 32<<10)
	f.raw, f.ahead = f.file, raw
	start, err := raw.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	f.packed = true
	switch magic := string(start); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		r, err = gzip.NewReader(raw)
	case bzip2Start.Match(start):
		r, err = bzip2.NewReader(raw), nil
	case strings.HasPrefix(magic, "\xfd7zXZ\x00"):
		r, err = xz.NewReader(raw)
	default:
		r, err, f.packed = raw, nil, false
	}
	if err != nil {
		return f.unreadable(err)
	}
	f.content = bufio.NewReaderSize(r, peekBytes)
	return nil
}

// decode turns the content into UTF-8.
func (f *File) decode() error {
	decoder := transform.Transformer(transform.Nop)
	if name := f.options.Encoding; name != "" {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return fmt.Errorf("the encoding %.40q is unknown; "+
				"use a name such as latin1, windows-1252 or shift_jis", name)
		}
		decoder = encoding.NewDecoder()
	}
	f.content = bufio.NewReaderSize(transform.NewReader(f.content, unicode.BOMOverride(decoder)), peekBytes)
	return nil
}

// Close closes the file, unless it is standard input.
func (f *File) Close() {
	if f.file != os.Stdin {
		f.file.Close()
	}
	for _, file := range f.copies {
		file.Close()
		os.Remove(file.Name())
	}
}

// peekBytes is how far a File can look ahead.
const peekBytes = 4096

// isRandom reports whether the content can be read at any offset.
func (f *File) isRandom() bool { return f.size > 0 && !f.packed }

// Random gives random access to a binary file, before any reading. A pipe or a compressed file is first copied.
func (f *File) Random(ctx context.Context) (*io.SectionReader, error) {
	if f.isRandom() {
		return io.NewSectionReader(f.file, 0, f.size), nil
	}
	return f.spool(ctx, f.content)
}

// spool copies a stream to a temporary file, which Close removes.
func (f *File) spool(ctx context.Context, r io.Reader) (*io.SectionReader, error) {
	file, err := os.CreateTemp("", "richex-input")
	if err != nil {
		return nil, err
	}
	f.copies = append(f.copies, file)
	for size := int64(0); ctx.Err() == nil; {
		n, err := io.CopyN(file, r, 16<<20)
		size += n
		if errors.Is(err, io.EOF) {
			return io.NewSectionReader(file, 0, size), nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// Named puts the file's name before an error. It leaves nil as it is.
func (f *File) Named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

func atLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

func (f *File) unreadable(err error) error {
	if f.packed {
		return fmt.Errorf("the compressed file is cut off or damaged (%w); download or compress it again", err)
	}
	return err
}

// share is how much of the file has been read, not counting so many last bytes of the text, or 0 if its size is unknown.
func (f *File) share(last int) Budget {
	if f.size == 0 {
		return 0
	}
	read, _ := f.raw.Seek(0, io.SeekCurrent) // a file with a size has an offset
	used := read - int64(f.ahead.Buffered())
	return Budget(min(1, float64(used)/float64(f.size)) * (1 - float64(last)/float64(f.textBytes)))
}
