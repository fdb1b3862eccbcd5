package sequence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"

	"richex/internal/data/table"
)

// statisticName matches what batch normalisation and Adam accumulate, as PyTorch, Keras and Flax name it.
// These are not iterates, and an extrapolated variance can be negative.
var statisticName = regexp.MustCompile(`(running|moving)_(mean|var|std)|batch_stats|exp_avg`)

// chooseTensors lays out the tensors of the latest checkpoint that are to be extrapolated, and notes the others.
func chooseTensors(ctx context.Context, c *checkpoint, paths []string) (l layout, notes table.Notes, err error) {
	var others, statistics []string
	l.latest = c
	for _, name := range slices.Sorted(maps.Keys(c.tensors)) {
		switch t := c.tensors[name]; {
		case t.read == nil || t.Len() == 0:
			others = append(others, name)
		case statisticName.MatchString(name):
			statistics = append(statistics, name)
		default:
			l.names = append(l.names, name)
		}
	}
	if l.names == nil {
		return l, nil, c.Named(errors.New("it holds no weights in F64, F32, F16 or BF16"))
	}
	constant, err := l.findConstant(ctx, paths)
	if len(constant) == len(l.names) { // then the limit is that constant
		constant = nil
	}
	l.names = slices.DeleteFunc(l.names, func(name string) bool {
		_, found := slices.BinarySearch(constant, name)
		return found
	})
	note := func(names []string, why string) {
		if len(names) > 0 {
			list := table.List(len(names), func(i int) string { return table.Quote(names[i]) })
			notes.Addf("Copied from %s, as %s: %s.", c.Name, why, list)
		}
	}
	note(constant, "never changing")
	note(statistics, "running statistics")
	note(others, "integers or other types that are not extrapolated")
	return l, notes, err
}

// findConstant returns, in order, the tensors that every file stores with the same bytes as the latest does.
// A tensor that changes is read only up to its first difference.
func (l layout) findConstant(ctx context.Context, paths []string) ([]string, error) {
	constant := slices.Clone(l.names)
	for _, path := range paths {
		if path == l.latest.Name || len(constant) == 0 {
			continue
		}
		err := l.with(ctx, path, func(other *checkpoint) (err error) {
			constant = slices.DeleteFunc(constant, func(name string) bool {
				same := false
				if err = cmp.Or(err, ctx.Err()); err == nil {
					same, err = sameBytes(l.latest.tensors[name], other.tensors[name])
				}
				return !same
			})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return constant, nil
}

func sameBytes(a, b tensor) (bool, error) {
	const blockBytes = 32 << 10
	first, errX := a.bytes()
	second, errY := b.bytes()
	var x, y bytes.Buffer
	for errX == nil && errY == nil {
		x.Reset()
		y.Reset()
		_, errX = x.ReadFrom(io.LimitReader(first, blockBytes))
		_, errY = y.ReadFrom(io.LimitReader(second, blockBytes))
		if same := bytes.Equal(x.Bytes(), y.Bytes()); !same || x.Len() == 0 {
			return same, cmp.Or(errX, errY)
		}
	}
	return false, cmp.Or(errX, errY)
}
