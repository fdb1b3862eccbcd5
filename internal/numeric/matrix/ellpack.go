package matrix

import (
	"slices"

	"richex/internal/numeric/kernel"
	"richex/internal/system/parallel"
)

// An ellpackPair holds a sparse matrix and its transpose in the sliced ELLPACK format, so that both products only
// gather. A slice is kernel.Width pieces of rows, stored side by side at one length.
// Entries that equal the commonest value, as in one-hot and bag-of-words data, take two bytes each.
type ellpackPair struct {
	rows, columns []band
}

// A band is some consecutive rows: one task.
type band struct {
	first, end int
	tiles      []tile
}

// A tile is the entries of a band in tileColumns consecutive columns.
type tile struct {
	firstColumn      int
	common           float64
	uniform, general kernel.Ellpack
}

const (
	tileColumns   = 1 << 13 // their part of x about fits the first-level cache
	maxBandRows   = 1 << 16
	minBandWork   = 20_000 // entries, below which a task is not worth starting
	maxPiece      = 128    // longer rows are cut, so that a few of them still fill slices
	ellpackBudget = 72e6   // bytes beyond the matrix's own, while the pair is built
)

// newEllpackPair returns nil if the copies would take too much memory.
func newEllpackPair(pool *parallel.Pool, a *Sparse) *ellpackPair {
	common, count := commonest(a.Values)
	copies := 2 * (2*a.Entries() + 8*(a.Entries()-count) + 3*(a.Rows+a.Cols))
	if copies+8*a.Cols > ellpackBudget || a.Rows > MaxParts*maxBandRows/2 {
		return nil
	}
	return &ellpackPair{cutIntoBands(pool, a, common), cutIntoBands(pool, a.Transpose().(*Sparse), common)}
}

// commonest returns the value that most entries have, if any does (Boyer and Moore's vote), and how many have it.
func commonest(values []float64) (common float64, count int) {
	lead := 0
	for _, v := range values {
		if lead == 0 {
			common = v
		}
		if v == common {
			lead++
		} else {
			lead--
		}
	}
	for _, v := range values {
		if v == common {
			count++
		}
	}
	return common, count
}

// cutIntoBands gives a as bands of about equal work.
func cutIntoBands(pool *parallel.Pool, a *Sparse, common float64) []band {
	const rowCost = 4 // in entries
	work := func(first, end int) int { return a.Starts[end] - a.Starts[first] + rowCost*(end-first) }
	share := max(work(0, a.Rows)/(MaxParts/2)+1, minBandWork)
	var bands []band
	for first, end := 0, 1; first < a.Rows; end++ {
		if end == a.Rows || end-first == maxBandRows || work(first, end) >= share {
			bands = append(bands, band{first: first, end: end})
			first = end
		}
	}
	pool.Do(len(bands), func(i int) { bands[i].fill(a, common) })
	return bands
}

// A piece is entries of one row in one tile, as indices into the matrix's.
type piece struct {
	row     uint16
	entries []int
}

func (b *band) fill(a *Sparse, common float64) {
	inTile := make([][]int, (a.Cols+tileColumns-1)/tileColumns)
	rowOf := make([]uint16, a.Starts[b.end]-a.Starts[b.first])
	for i := b.first; i < b.end; i++ {
		for e := a.Starts[i]; e < a.Starts[i+1]; e++ {
			t := a.Columns[e] / tileColumns
			inTile[t] = append(inTile[t], e)
			rowOf[e-a.Starts[b.first]] = uint16(i - b.first)
		}
	}
	row := func(e int) uint16 { return rowOf[e-a.Starts[b.first]] }
	for t, entries := range inTile {
		if len(entries) > 0 {
			b.tiles = append(b.tiles, newTile(a, t*tileColumns, common, entries, row))
		}
	}
}

func newTile(a *Sparse, firstColumn int, common float64, entries []int, row func(e int) uint16) tile {
	t := tile{firstColumn: firstColumn, common: common}
	var same, rest []int
	for _, e := range entries {
		if a.Values[e] == common {
			same = append(same, e)
		} else {
			rest = append(rest, e)
		}
	}
	// Uniform slices cannot be padded: each is as long as its shortest piece, and what is left over joins the rest.
	for group := range slices.Chunk(pieces(same, row), kernel.Width) {
		length := 0
		if len(group) == kernel.Width {
			length = len(group[kernel.Width-1].entries)
			t.uniform.Index = appendIndex(t.uniform.Index, a, group, length)
		}
		for _, p := range group {
			rest = append(rest, p.entries[length:]...)
		}
	}
	slices.Sort(rest)
	for group := range slices.Chunk(pieces(rest, row), kernel.Width) {
		length := len(group[0].entries)
		t.general.Index = appendIndex(t.general.Index, a, group, length)
		t.general.Values = append(t.general.Values, make([]kernel.Lanes, length)...)
		values := t.general.Values[len(t.general.Values)-length:]
		for lane, p := range group {
			for i, e := range p.entries {
				values[i][lane] = a.Values[e]
			}
		}
	}
	return t
}

// pieces cuts increasing entries by row, and returns the longest first.
func pieces(entries []int, row func(e int) uint16) []piece {
	var byLength [maxPiece + 1][]piece
	for len(entries) > 0 {
		n := 1
		for n < min(len(entries), maxPiece) && row(entries[n]) == row(entries[0]) {
			n++
		}
		byLength[maxPiece-n] = append(byLength[maxPiece-n], piece{row(entries[0]), entries[:n]})
		entries = entries[n:]
	}
	return slices.Concat(byLength[:]...)
}

func appendIndex(index [][kernel.Width]uint16, a *Sparse, group []piece, length int) [][kernel.Width]uint16 {
	index = append(index, make([][kernel.Width]uint16, 2+length)...)
	lines := index[len(index)-2-length:]
	lines[0][0] = uint16(length)
	for lane, p := range group {
		lines[1][lane] = p.row
		for i, e := range p.entries[:min(length, len(p.entries))] {
			lines[2+i][lane] = uint16(a.Columns[e] % tileColumns)
		}
	}
	return index
}

// product sets the band's rows of dst to those of A·x.
func (b *band) product(dst, x []float64) {
	dst = dst[b.first:b.end]
	clear(dst)
	for i := range b.tiles {
		t := &b.tiles[i]
		t.uniform.AddProduct(dst, t.common, x[t.firstColumn:])
		t.general.AddProduct(dst, 1, x[t.firstColumn:])
	}
}

// ellpackPass is Pass for a few vectors, each of which has its own reading of the matrix.
func (s Stack) ellpackPass(pool *parallel.Pool, g, x []float64, visit func(Block)) {
	rows, cols := s.op.a.Dims()
	byRows, byColumns, stride := s.op.ellpack.rows, s.op.ellpack.columns, s.blockSpace()
	space := borrow(&s.op.scratch, len(byRows)*stride+s.count*rows)
	defer s.op.scratch.Put(space)
	u := func(c int) []float64 { return (*space)[len(byRows)*stride+c*rows:][:rows] }
	pool.Do(len(byRows), func(part int) {
		b, own := &byRows[part], (*space)[part*stride:][:stride]
		for c := 0; c < s.count && x != nil; c++ {
			b.product(u(c), x[c*cols:][:cols])
		}
		for first := b.first; first < b.end; first += maxBlock {
			size := min(maxBlock, b.end-first)
			block := Block{part, first, size, own[maxBlock:][:size*s.count], own[:maxBlock]}
			for c := 0; c < s.count && x != nil; c++ {
				copy(block.U[c*size:][:size], u(c)[first:])
			}
			visit(block)
			for c := 0; c < s.count && g != nil; c++ {
				copy(u(c)[first:], block.U[c*size:][:size])
			}
		}
	})
	if g != nil {
		pool.Do(s.count*len(byColumns), func(i int) {
			c := i / len(byColumns)
			byColumns[i%len(byColumns)].product(g[c*cols:], u(c))
		})
	}
}
