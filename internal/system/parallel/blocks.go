package parallel

import (
	"cmp"
	"context"
)

// BlockEntries is the size of a task in Blocks. It is fixed, as results may depend on it.
const BlockEntries = 1 << 16

// Blocks cuts n items of size entries each into blocks, and calls task on each block until one fails.
// It returns the error of the first such block. A nil pool takes them in order.
func (p *Pool) Blocks(ctx context.Context, n, size int, task func(from, to int) error) error {
	const wave = 256 // blocks between two looks at the errors
	step := max(1, BlockEntries/max(size, 1))
	for first := 0; first < n; first += wave * step {
		errs := make([]error, min(wave, (n-first+step-1)/step))
		p.Do(len(errs), func(i int) {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = task(first+i*step, min(first+(i+1)*step, n))
			}
		})
		if err := cmp.Or(errs...); err != nil {
			return err
		}
	}
	return nil
}
