package matrix

import "richex/internal/numeric/kernel"

// One vector does so little with each entry that its pass waits for memory. A processor prefetches only a short way
// along each stream of addresses, so several long stretches of rows, read side by side, arrive faster than one.
const strands = 4

// stranded reports whether a pass is in strands: that of one vector, or of a few without a transposed product.
func (s Stack) stranded(width int, transposed bool) bool {
	const fewVectors = 4 // more are faster as a panel
	a, dense := s.op.a.(*Dense)
	large := dense && a.Bytes() > nearBytes
	return large && width == 1 && (s.count == 1 || s.count <= fewVectors && !transposed)
}

// passStrands is pass on the strands that start with block b. Each is b.gap rows long.
func (s Stack) passStrands(b Block, g, x []float64, visit func(Block)) {
	a := s.op.a.(*Dense)
	var rows [maxVectorRows]int // counted from a block's first
	for i := range rows {
		rows[i] = b.Row(i) - b.First
	}
	// With long rows, the next block pushes this one out of the first-level cache. In a cache of 48 KB, prefetching it
	// gains a fifth at 520 entries and still pays at 800, but loses at 1500. This limit allows for a cache of 32 KB.
	const longRow = 640
	ahead := 0
	if a.Cols <= longRow {
		ahead = b.Rows / strands * a.Cols
	}
	for end := b.First + b.gap; b.First < end; b.First += b.Rows / strands {
		b.Rows = min(b.Rows, (end-b.First)*strands)
		b.U = b.U[:b.Rows*s.count]
		data := a.Data[b.First*a.Cols:]
		for c := 0; c < s.count && x != nil; c++ {
			kernel.DotRows(b.U[c*b.Rows:][:b.Rows], data, rows[:], x[c*a.Cols:][:a.Cols])
		}
		visit(b)
		if g != nil {
			kernel.AddPickedRows(g[:a.Cols], data, rows[:], 1, b.U, ahead)
		}
	}
}
