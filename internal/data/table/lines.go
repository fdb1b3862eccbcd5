package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// pieceBytes is the text that a worker parses at once.
	pieceBytes = 128 << 10
	// MaxLineBytes limits a line, so that a file without line breaks cannot fill the memory.
	MaxLineBytes = 32 << 20
)

var newline = []byte{'\n'}

// A Piece is some whole lines of a file. Each ends in "\n", perhaps after a "\r".
type Piece struct {
	Text  []byte
	Line  int    // the number of the first
	last  bool   // of the file
	share Budget // of the file, up to here
}

// readHead starts to read text. It sets the head to the first lines, enough to tell their layout.
func (f *File) readHead() error {
	if err := f.decode(); err != nil {
		return err
	}
	// The head is a piece or more. It has enoughLines if it can, and fewestLines if they take more than longHead bytes.
	const enoughLines, fewestLines, longHead = 16, 3, 4 << 20
	for !f.ended && len(f.pending) < MaxLineBytes {
		lines := bytes.Count(f.pending, newline)
		if lines >= enoughLines || lines >= fewestLines && len(f.pending) >= longHead {
			break
		}
		if err := f.fill(); err != nil {
			return err
		}
		if at := bytes.IndexByte(f.pending, 0); at >= 0 {
			return fmt.Errorf("it is not text, as line %d has a NUL byte, nor a binary format that richex knows; "+
				"save it as CSV, Parquet or .npy, or set %s if it is UTF-16",
				1+bytes.Count(f.pending[:at], newline), f.options.setting("encoding", "utf-16le"))
		}
	}
	end, err := f.wholeLines()
	f.head = f.pending[:end]
	return err
}

var errEnd = errors.New("no text is left")

// next moves the next lines into p, or returns errEnd.
func (f *File) next(p *Piece) error {
	if len(f.pending) < pieceBytes && !f.ended {
		if err := f.fill(); err != nil {
			return err
		}
	}
	end, err := f.wholeLines()
	if end == 0 {
		return cmp.Or(err, errEnd)
	}
	if !f.ended {
		end = outsideQuotes(f.pending[:end])
	}
	p.Text = append(p.Text[:0], f.pending[:end]...)
	f.pending = slices.Delete(f.pending, 0, end)
	p.Line, p.last, p.share = f.line, f.ended, f.share(len(f.pending))
	f.line += bytes.Count(p.Text, newline)
	return nil
}

// takeLine removes the next line, and returns it with its "\n". It is empty at the end of the file.
func (f *File) takeLine() ([]byte, error) {
	end := bytes.IndexByte(f.pending, '\n') + 1
	if end == 0 {
		if _, err := f.wholeLines(); err != nil {
			return nil, err
		}
		end = bytes.IndexByte(f.pending, '\n') + 1
	}
	line := f.pending[:end]
	f.pending, f.line = f.pending[end:], f.line+1
	return line, nil
}

// wholeLines reads until a line is pending, and returns where the last whole one ends.
func (f *File) wholeLines() (int, error) {
	for searched := 0; ; {
		if last := bytes.LastIndexByte(f.pending[searched:], '\n'); last >= 0 || f.ended {
			return searched + last + 1, nil
		}
		if len(f.pending) > MaxLineBytes {
			return 0, atLine(f.line, "the line is longer than the limit of %d MiB; save such wide data as .npy",
				MaxLineBytes>>20)
		}
		searched = max(len(f.pending)-1, 0)
		if err := f.fill(); err != nil {
			return 0, err
		}
	}
}

// outsideQuotes returns the last line end in text that is not inside a quoted cell.
// If there is none, the odd quote is taken for an ordinary character.
func outsideQuotes(text []byte) int {
	end := len(text)
	for quotes := bytes.Count(text, []byte{'"'}); quotes%2 == 1; {
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		if start == 0 {
			return len(text)
		}
		quotes -= bytes.Count(text[start:end], []byte{'"'})
		end = start
	}
	return end
}

// fill reads more text, turns each lone "\r" into "\n", and ends the last line.
func (f *File) fill() error {
	old, text := len(f.pending), bytes.NewBuffer(f.pending)
	text.Grow(pieceBytes + peekBytes)
	if _, err := text.ReadFrom(io.LimitReader(f.content, pieceBytes)); err != nil {
		return f.unreadable(err)
	}
	// A short rest is taken too, so that the last piece holds all of a table's footer.
	if rest, err := f.content.Peek(peekBytes); errors.Is(err, io.EOF) {
		text.Write(rest)
		f.ended = true
	}
	f.pending = text.Bytes()
	f.textBytes += int64(len(f.pending) - old)
	if f.ended && len(f.pending) > 0 && !bytes.HasSuffix(f.pending, newline) {
		f.pending = append(f.pending, '\n')
	}
	replaceLoneReturns(f.pending[max(old-1, 0):])
	return nil
}

// replaceLoneReturns turns the "\r" that ends a line on old Macs into "\n". A last byte waits for the next call.
func replaceLoneReturns(text []byte) {
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 || i == len(text)-1 {
			return
		}
		if text[i+1] != '\n' && text[i+1] != '\r' {
			text[i] = '\n'
		}
		text = text[i+1:]
	}
}

// eachLine calls read on each line, and puts the line's number before its error.
func (p Piece) eachLine(read func(line []byte) error) error {
	number := p.Line
	for line := range bytes.Lines(p.Text) {
		if err := read(line); err != nil {
			return atLine(number, "%w", err)
		}
		number++
	}
	return nil
}
