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
	var pair ellpackPair
	pool.Do(2, func(side int) {
		if side == 0 {
			pair.columns = cutIntoBands(pool, a.Transpose().(*Sparse), common)
		} else {
			pair.rows = cutIntoBands(pool, a, common)
		}
	})
	return &pair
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

// A run is the entries of one row in one tile that have no slice yet.
type run struct {
	row            uint16
	from, to, same int32 // in a layout. The first same of them have the common value
}

// A layout is a band's entries, with those of the common value at the head of each run.
type layout struct {
	columns []uint16 // within their tile
	values  []float64
}

func (b *band) fill(a *Sparse, common float64) {
	first := a.Starts[b.first]
	size := a.Starts[b.end] - first
	l := layout{make([]uint16, size), make([]float64, size)}
	inTile := make([][]run, (a.Cols+tileColumns-1)/tileColumns)
	for i := b.first; i < b.end; i++ {
		for from, end := a.Starts[i], a.Starts[i+1]; from < end; {
			t, to := a.Columns[from]/tileColumns, from+1
			for to < end && a.Columns[to] < (t+1)*tileColumns {
				to++
			}
			same := l.place(from-first, a.Columns[from:to], a.Values[from:to], common)
			inTile[t] = append(inTile[t], run{uint16(i - b.first), int32(from - first), int32(to - first), int32(same)})
			from = to
		}
	}
	for t, runs := range inTile {
		if len(runs) > 0 {
			b.tiles = append(b.tiles, tile{t * tileColumns, common, l.uniformSlices(runs), l.generalSlices(runs)})
		}
	}
}

// place writes a run from at on, and returns how many of its entries have the common value.
func (l layout) place(at int, columns []int32, values []float64, common float64) (same int) {
	others := at + len(values)
	for e, v := range values {
		to := at + same
		if v == common {
			same++
		} else {
			others--
			to = others
		}
		l.columns[to], l.values[to] = uint16(columns[e]%tileColumns), v
	}
	return same
}

// A piece is so many of a run's entries.
type piece struct{ run, length int32 }

// pieces cuts so many entries of each run into pieces, and returns the longest first.
func pieces(runs []run, count func(run) int32) []piece {
	var next [maxPiece + 2]int // by how much a piece falls short of maxPiece
	each := func(use func(piece)) {
		for i, r := range runs {
			for left := count(r); left > 0; left -= maxPiece {
				use(piece{int32(i), min(left, maxPiece)})
			}
		}
	}
	each(func(p piece) { next[maxPiece-p.length+1]++ })
	for short := range maxPiece + 1 {
		next[short+1] += next[short]
	}
	sorted := make([]piece, next[maxPiece+1])
	each(func(p piece) {
		sorted[next[maxPiece-p.length]] = p
		next[maxPiece-p.length]++
	})
	return sorted
}

// uniformSlices cannot be padded: each is as long as its shortest piece, and what is left over stays in the runs.
func (l layout) uniformSlices(runs []run) kernel.Ellpack {
	all := pieces(runs, func(r run) int32 { return r.same })
	all = all[:len(all)/kernel.Width*kernel.Width]
	for i := range all {
		all[i].length = all[i|(kernel.Width-1)].length
	}
	return l.slices(runs, all, false)
}

func (l layout) generalSlices(runs []run) kernel.Ellpack {
	return l.slices(runs, pieces(runs, func(r run) int32 { return r.to - r.from }), true)
}

// slices takes the pieces from the heads of their runs. A slice is as long as its first piece.
func (l layout) slices(runs []run, all []piece, valued bool) (m kernel.Ellpack) {
	lines := 0
	for group := range slices.Chunk(all, kernel.Width) {
		lines += int(group[0].length)
	}
	m.Index = make([][kernel.Width]uint16, lines+2*kernel.Padded(len(all))/kernel.Width)
	if valued {
		m.Values = make([]kernel.Lanes, lines)
	}
	index, values := m.Index, m.Values
	for group := range slices.Chunk(all, kernel.Width) {
		length := group[0].length
		index[0][0] = uint16(length)
		for lane, p := range group {
			r := &runs[p.run]
			index[1][lane] = r.row
			for i, column := range l.columns[r.from:][:p.length] {
				index[2+i][lane] = column
			}
			for i := int32(0); valued && i < p.length; i++ {
				values[i][lane] = l.values[r.from+i]
			}
			r.from += p.length
		}
		index = index[2+length:]
		if valued {
			values = values[length:]
		}
	}
	return m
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
			block := Block{part, first, size, own[maxBlock:][:size*s.count], own[:maxBlock], 0}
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
