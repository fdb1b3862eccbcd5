package table

import (
	"context"
	"unsafe"

	"richex/internal/system/machine"
	"richex/internal/system/pages"
	"richex/internal/system/parallel"
)

// batchBytes is the text parsed between two looks at the context.
const batchBytes = 2 << 20

// scan parses the rest of f on all workers. parse turns a piece into a part, which it may find
// used before. keep is then given each part in the file's order, one at a time.
// The error returned is that of the earliest piece, for any number of workers.
func scan[Part any](
	ctx context.Context, f *File, pool *parallel.Pool, parse func(*Part, Piece) error, keep func(*Part, Budget) error,
) error {
	// One batch is read while the one before is parsed and the one before that is kept.
	reading, parsing, keeping := new(batch[Part]), new(batch[Part]), new(batch[Part])
	parsing.read(f, pool.Workers())
	for parsing.used+keeping.used > 0 {
		err := ctx.Err()
		if err != nil {
			return err
		}
		pool.Do(2+parsing.used, func(i int) {
			switch i {
			case 0:
				reading.read(f, pool.Workers())
			case 1:
				err = keeping.keep(keep)
			default:
				if s := &parsing.slots[i-2]; s.err == nil {
					s.err = parse(&s.part, s.piece)
				}
			}
		})
		if err != nil {
			return err
		}
		reading, parsing, keeping = keeping, reading, parsing
	}
	return nil
}

// A batch is the pieces that are parsed side by side, with the part or the error that each gave.
type batch[Part any] struct {
	slots [batchBytes / pieceBytes]struct {
		piece Piece
		part  Part
		err   error
	}
	used int
}

// read fills the batch. Where lines are long, it goes past batchBytes to give each worker one.
func (b *batch[Part]) read(f *File, workers int) {
	b.used = 0
	for size := 0; b.used < len(b.slots); b.used++ {
		if size >= 2*batchBytes || size >= batchBytes && b.used >= workers {
			return
		}
		s := &b.slots[b.used]
		s.err = f.next(&s.piece)
		if s.err != nil {
			f.pending, f.ended = nil, true
		} else if len(s.piece.Text) == 0 {
			return
		}
		size += len(s.piece.Text)
	}
}

func (b *batch[Part]) keep(keep func(*Part, Budget) error) error {
	for i := range b.used {
		s := &b.slots[i]
		if s.err != nil {
			return s.err
		}
		if err := keep(&s.part, Budget(s.piece.share)); err != nil {
			return err
		}
	}
	return nil
}

// A Budget foresees the memory that a whole file needs from what its start has needed.
// It is the share of the file that has been read, or 0 if that is unknown.
type Budget float64

// trustedBytes is how much must be held before the rest of a file is judged by it.
const trustedBytes = 32 << 20

// Fits refuses the file if, having needed these bytes so far, it will outgrow the memory.
func (b Budget) Fits(bytes int) error {
	if b > 0 && bytes > trustedBytes {
		return machine.Fits("to judge by its start, it", float64(bytes)/float64(b))
	}
	return machine.Fits("it", 2*float64(bytes)) // growing takes a copy
}

// reserve returns s with room for n elements. If that takes a large copy, it makes room for
// the rest of the file too, so as to be the last. Pages that stay unused cost no memory.
func reserve[T any](b Budget, s []T, n int) []T {
	if n <= cap(s) {
		return s
	}
	const (
		margin      = 1.1  // the rest of the file may be denser than its start
		leastGrowth = 1.25 // so that forecasts which keep falling short still copy O(n) in all
	)
	size, room := float64(unsafe.Sizeof(s[0])), 2*float64(n)
	whole := float64(n) * (1 + margin*(1/float64(b)-1)) // the forecast for the file; +Inf if its size is unknown
	fileIsSmall := whole*size < trustedBytes
	copyIsLarge := room*size > trustedBytes/4
	if fileIsSmall || copyIsLarge && whole*size < machine.Memory()/2 {
		room = max(whole, leastGrowth*float64(cap(s)))
	}
	return append(pages.Make[T](0, int(room)), s...)
}

// appendReserving is append, with the growth of reserve.
func appendReserving[T any](b Budget, s, more []T) []T {
	return append(reserve(b, s, len(s)+len(more)), more...)
}
