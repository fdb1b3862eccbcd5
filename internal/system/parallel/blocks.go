package parallel

import (
	"cmp"
	"context"
)

// BlockEntries is the size of a task in Blocks. It is fixed, as results may depend on it.
const BlockEntries = 1 << 16

// Blocks cuts n items of size entries each into blocks, and calls task on each block until ctx ends.
// It returns the error of the first block that fails. A nil pool takes them in order.
func (p *Pool) Blocks(ctx context.Context, n, size int, task func(from, to int) error) error {
	step := max(1, BlockEntries/max(size, 1))
	errs := make([]error, (n+step-1)/step)
	p.Do(len(errs), func(i int) {
		errs[i] = ctx.Err()
		if errs[i] == nil {
			errs[i] = task(i*step, min((i+1)*step, n))
		}
	})
	return cmp.Or(errs...)
}
