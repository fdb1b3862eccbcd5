package table

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"unsafe"

	"richex/internal/system/machine"
	"richex/internal/system/pages"
	"richex/internal/system/parallel"
)

// mostParsers bounds the pieces in memory at once. More workers would only wait for the reading.
const mostParsers = 16

// scan parses the rest of f on all workers. parse turns a piece into a part, which it may find
// used before. keep is then given each part in the file's order, one at a time.
// The error returned is that of the earliest piece, for any number of workers.
func scan[Part any](
	ctx context.Context, f *File, pool *parallel.Pool, parse func(*Part, Piece) error, keep func(*Part, Budget) error,
) error {
	var reading sync.Mutex
	latest := make(chan error, 1) // the outcome of all the pieces read so far, once they are kept
	latest <- nil
	// A worker waits only for one that already holds a piece, so the pool cannot deadlock.
	pool.Do(min(pool.Workers(), mostParsers), func(int) {
		var piece Piece
		var part Part
		for err := error(nil); err == nil; {
			reading.Lock()
			err = f.next(&piece)
			earlier, own := latest, make(chan error, 1)
			latest = own
			reading.Unlock()
			if err == nil {
				err = parse(&part, piece)
			}
			err = cmp.Or(<-earlier, ctx.Err(), err)
			if err == nil {
				err = keep(&part, piece.share)
			}
			own <- err
		}
	})
	if err := <-latest; !errors.Is(err, errEnd) {
		return err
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
